//! Changes in who can act as an identity that is there already: a workload gets another role, or a
//! user gets a key or a password. No policy changes, and yet the identity's rights are handed out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::identities::{ACCESS_KEY, INSTANCE_PROFILE};
use super::resources::{Evaluation, Resource};
use super::symbol::GENERATED;
use super::template::members;
use crate::inventory::{Attribute, Bearing, OtherChange, Risk};
use crate::util::{Pair, Which};

pub fn changes([old, new]: Pair<&Evaluation>) -> Vec<OtherChange> {
    let by_id: BTreeMap<_, _> = old.resources.iter().map(|own| (&own.id, own)).collect();
    let by_arn: BTreeMap<_, _> =
        old.resources.iter().filter_map(|own| Some((&own.names.as_ref()?.arn, own))).collect();
    // A resource that keeps its name is the same one, under whatever id and in whatever stack.
    let namesake = |resource: &Resource| by_arn.get(&resource.names.as_ref()?.arn).copied();

    // An identity that is new has a finding of its own, which lists all that it may do.
    let new_names = new.resources.iter().filter(|own| namesake(own).is_none());
    let mut created: BTreeSet<_> = new_names
        .filter_map(|resource| resource.names.as_ref())
        .flat_map(|names| [names.name.clone(), names.arn.clone()])
        .collect();
    for profile in new.resources.iter().filter(|own| own.type_name == INSTANCE_PROFILE) {
        if !by_id.contains_key(&profile.id) && is_among(&profile.acts_as, &created) {
            created.extend(["", ".Arn"].map(|part| format!("{}{part}{GENERATED}", profile.id)));
        }
    }

    let each = new.resources.iter().filter_map(|resource| {
        let before = by_id.get(&resource.id).copied().or_else(|| namesake(resource));
        // A new workload runs the template's own code, and whatever lets others call it has a finding.
        let is_new =
            before.is_none() && old.passed_over.get(&resource.id) != Some(&resource.type_name);
        (!is_new || resource.type_name == ACCESS_KEY).then_some((before, resource))
    });
    each.filter_map(|(old, new)| change(old, new, &created)).collect()
}

/// Whether every identity that a value names is in `created`.
fn is_among(value: &Value, created: &BTreeSet<String>) -> bool {
    match value {
        // A made-up ARN ends in the stand-in for its resource.
        Value::String(name) => {
            created.contains(name)
                || name.rsplit(':').next().is_some_and(|end| created.contains(end))
        }
        Value::Array(items) => items.iter().all(|item| is_among(item, created)),
        Value::Object(members) => members.values().all(|member| is_among(member, created)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn change(
    old: Option<&Resource>,
    new: &Resource,
    created: &BTreeSet<String>,
) -> Option<OtherChange> {
    let attributes: Vec<_> = members(&new.acts_as)
        .map(|(name, value)| Attribute {
            name: name.clone(),
            values: [old.map_or(Value::Null, |old| old.acts_as[name].clone()), value.clone()],
            is_sensitive: false,
            inputs: String::new(),
        })
        .filter(|attribute| {
            attribute.differs() && !is_among(&attribute.values[Which::Second], created)
        })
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
