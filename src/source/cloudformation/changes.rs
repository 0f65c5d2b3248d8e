//! The changes in what bears on access and gets no verdict.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::resources::Resource;
use super::template::members;
use crate::inventory::{Attribute, Bearing, OtherChange, Risk};
use crate::util::{Pair, Which};

pub fn unchecked(sides: Pair<&[Resource]>) -> Vec<OtherChange> {
    let mut pairs = BTreeMap::<&str, Pair<Option<&Resource>>>::new();
    for which in Which::BOTH {
        for resource in sides[which].iter().filter(|own| own.unjudged.is_some()) {
            pairs.entry(&resource.id).or_default()[which] = Some(resource);
        }
    }
    pairs.into_values().filter_map(change).collect()
}

fn change(pair @ [old, new]: Pair<Option<&Resource>>) -> Option<OtherChange> {
    let values = pair.map(|side| side.map_or(Value::Null, unjudged_values));
    let names: BTreeSet<_> = values.iter().flat_map(members).map(|(name, _)| name).collect();
    let attribute = |name: &String| Attribute {
        name: name.clone(),
        values: values.each_ref().map(|side| side[name].clone()),
        is_sensitive: false,
        inputs: String::new(),
    };
    let attributes: Vec<_> = names.into_iter().map(attribute).filter(Attribute::differs).collect();
    if attributes.is_empty() {
        return None;
    }
    let resource = new.or(old)?;
    let (reason, _) = resource.unjudged.as_ref()?;
    // An instance profile only hands a role, which has its own finding, to the account's instances.
    let risk = if resource.type_name == "AWS::IAM::InstanceProfile" {
        Risk::Inside
    } else {
        Risk::Anything
    };
    Some(OtherChange {
        name: resource.origin.address.clone()?,
        resource_type: resource.type_name.clone(),
        origin: resource.origin.clone(),
        account: Some(resource.account.clone()),
        attributes,
        bearing: Bearing::Unchecked {
            reason: reason.explanation(&resource.type_name),
            risks: vec![risk],
        },
    })
}

/// The unjudged properties, with the type and whatever decides that the resource exists.
fn unjudged_values(resource: &Resource) -> Value {
    let mut values = match &resource.unjudged {
        Some((_, properties @ Value::Object(_))) => properties.clone(),
        other => json!({ "Properties": other.as_ref().map(|(_, value)| value) }),
    };
    values["(type)"] = resource.type_name.as_str().into();
    if !resource.conditions.is_empty() {
        values["(condition)"] = resource.conditions.clone().into();
    }
    values
}
