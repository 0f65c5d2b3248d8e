//! The changes in what bears on access and gets no verdict.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::anonymous;
use super::resources::Resource;
use super::template::{members, one_or_many};
use super::unjudged::Reason;
use crate::inventory::{Attribute, Bearing, OtherChange, Risk};
use crate::util::{Pair, Which};

/// The attribute that holds a resource's type.
const TYPE: &str = "(type)";

/// The properties of SAM's resources that say what runs, and of which SAM makes no permission.
const SERVERLESS_RUNTIME: [&str; 12] = [
    "Architectures",
    "CodeUri",
    "ContentUri",
    "Description",
    "Environment",
    "Handler",
    "ImageUri",
    "InlineCode",
    "Layers",
    "MemorySize",
    "Runtime",
    "Timeout",
];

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
    let bearing = bearing(pair, *reason, &resource.type_name, &attributes)?;
    Some(OtherChange {
        name: resource.origin.address.clone()?,
        resource_type: resource.type_name.clone(),
        origin: resource.origin.clone(),
        account: Some(resource.account.clone()),
        attributes,
        bearing,
    })
}

/// `None` for a change that has no bearing on access.
fn bearing(
    [old, new]: Pair<Option<&Resource>>,
    reason: Reason,
    type_name: &str,
    changed: &[Attribute],
) -> Option<Bearing> {
    let is_update = old.is_some() && new.is_some();
    let are_all_among = |is_among: fn(&str) -> bool| {
        let mut own = changed.iter().filter(|attribute| is_update || attribute.name != TYPE);
        own.all(|attribute| is_among(&attribute.name))
    };
    let risk = match reason {
        Reason::NotCovered if new.is_none() && are_all_among(anonymous::is_way_in) => {
            return Some(Bearing::Closes);
        }
        Reason::NotCovered if changed.iter().all(only_closes_operations) => {
            return Some(Bearing::Closes);
        }
        Reason::CdkHelper => Risk::Inside,
        Reason::Serverless
            if is_update && are_all_among(|name| SERVERLESS_RUNTIME.contains(&name)) =>
        {
            Risk::Inside
        }
        Reason::NotCovered
        | Reason::Serverless
        | Reason::CustomResource
        | Reason::Macro
        | Reason::UnreadStack => Risk::Anything,
    };
    Some(Bearing::Unchecked { reason: reason.explanation(type_name), risks: vec![risk] })
}

fn only_closes_operations(attribute: &Attribute) -> bool {
    let [before, after] = attribute.values.each_ref().map(one_or_many);
    attribute.name == anonymous::OPEN_OPERATIONS && after.iter().all(|own| before.contains(own))
}

/// The unjudged properties, with the type and whatever decides that the resource exists.
fn unjudged_values(resource: &Resource) -> Value {
    let mut values = match &resource.unjudged {
        Some((_, properties @ Value::Object(_))) => properties.clone(),
        other => json!({ "Properties": other.as_ref().map(|(_, value)| value) }),
    };
    values[TYPE] = resource.type_name.as_str().into();
    if !resource.conditions.is_empty() {
        values["(condition)"] = resource.conditions.clone().into();
    }
    values
}
