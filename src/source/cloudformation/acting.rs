//! Changes in who can act as an identity that is there already: a workload gets another role, or a
//! user gets a key or a password. No policy changes, and yet the identity's rights are handed out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::identities::ACCESS_KEY;
use super::resources::Resource;
use super::template::members;
use crate::inventory::{Attribute, Bearing, OtherChange, Risk};
use crate::util::{Pair, Which};

pub fn changes([old, new]: Pair<&[Resource]>) -> Vec<OtherChange> {
    let before: BTreeMap<_, _> = old.iter().map(|resource| (&resource.id, resource)).collect();
    // An identity that is new has a finding of its own, which lists all that it may do.
    let created = new.iter().filter(|resource| !before.contains_key(&resource.id));
    let created: BTreeSet<_> = created
        .filter_map(|resource| resource.names.as_ref())
        .flat_map(|names| [names.name.as_str(), names.arn.as_str()])
        .collect();
    let each = new.iter().map(|resource| (before.get(&resource.id).copied(), resource));
    each.filter_map(|(old, new)| change(old, new, &created)).collect()
}

fn change(old: Option<&Resource>, new: &Resource, created: &BTreeSet<&str>) -> Option<OtherChange> {
    // A new workload runs the template's own code, and whatever lets others call it has a finding.
    if old.is_none() && new.type_name != ACCESS_KEY {
        return None;
    }
    let is_created = |value: &Value| {
        let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        names.iter().all(|name| name.as_str().is_some_and(|name| created.contains(name)))
    };
    let attributes: Vec<_> = members(&new.acts_as)
        .map(|(name, value)| Attribute {
            name: name.clone(),
            values: [old.map_or(Value::Null, |old| old.acts_as[name].clone()), value.clone()],
            is_sensitive: false,
            inputs: String::new(),
        })
        .filter(|attribute| attribute.differs() && !is_created(&attribute.values[Which::Second]))
        .collect();
    if attributes.is_empty() {
        return None;
    }
    Some(OtherChange {
        name: new.origin.address.clone()?,
        resource_type: new.type_name.clone(),
        origin: new.origin.clone(),
        account: Some(new.account.clone()),
        attributes,
        bearing: Bearing::Unchecked {
            reason: format!("{} hands out the rights of an existing role or user", new.type_name),
            risks: vec![Risk::Permissions],
        },
    })
}
