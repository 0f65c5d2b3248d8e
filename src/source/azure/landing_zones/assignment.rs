//! Fills in an assignment of a library as the landing zones module does.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::inputs::is_unfilled;
use super::library::Library;
use super::settings::{Modification, Settings};
use crate::inventory::azure::{Item, path};
use crate::policy::azure::needs::NO_SUBSCRIPTION;
use crate::policy::azure::{entries, get, items, text};

/// Since version 0.20, the module writes this in place of every assignment's general message.
const MODULE_MESSAGE: &str =
    "This resource {enforcementMode} be compliant with the assigned policy";

fn is_placeholder(value: &Value) -> bool {
    let text = value.to_string();
    is_unfilled(value) || text.contains(NO_SUBSCRIPTION) || text.contains("placeholder")
}

/// Overwrites an assignment's placeholders. What nobody supplied is marked as not known.
pub fn fill(
    item: &mut Item,
    library: &Library,
    settings: &Settings,
    modification: Option<&Modification>,
) {
    item.has_placeholders = true;
    fill_parameters(item, library, settings, modification);
    let Item { object, unknown, tooling, .. } = item;
    for (name, value) in modification.into_iter().flat_map(Modification::properties) {
        object.set(&[name], value.clone());
        if is_unfilled(value) {
            unknown.push(path(&[name]));
        }
    }
    match &settings.location {
        Some(location) => object.set(&["location"], location.as_str().into()),
        None if object.has_identity() && is_placeholder(object.get("location")) => {
            unknown.push(path(&["location"]))
        }
        None => {}
    }
    // The library does not say which version of the module deploys it, so both messages are right.
    let of_members = items(&object.body, "nonComplianceMessages")
        .iter()
        .filter(|entry| !text(entry, "policyDefinitionReferenceId").is_empty());
    let general =
        json!({ "message": settings.default_message.as_deref().unwrap_or(MODULE_MESSAGE) });
    tooling.other_messages = Some(of_members.cloned().chain([general]).collect());
}

fn fill_parameters(
    item: &mut Item,
    library: &Library,
    settings: &Settings,
    modification: Option<&Modification>,
) {
    let mut open = BTreeSet::new();
    let mut supplied = Vec::new();
    for (name, parameter) in entries(item.object.get("parameters")) {
        if let Some(location) = &settings.location
            && get(parameter, "value") == "${default_location}"
        {
            supplied.push((name.clone(), json!(location)));
        } else if !get(parameter, "value").is_null() && is_placeholder(parameter) {
            open.insert(name.to_lowercase());
        }
    }
    for fed in library.fed_parameters.iter().filter(|fed| fed.assignment == item.object.name) {
        match settings.defaults.get(&fed.default_name) {
            Some(value) => supplied.push((fed.parameter.clone(), value.clone())),
            None => _ = open.insert(fed.parameter.to_lowercase()),
        }
    }
    supplied
        .extend(modification.into_iter().flat_map(|modification| modification.parameters.clone()));
    for (name, value) in supplied {
        if is_unfilled(&value) {
            open.insert(name.to_lowercase());
        } else {
            open.remove(&name.to_lowercase());
        }
        item.object.set(&["parameters", &name], json!({ "value": value }));
    }
    item.unknown.extend(open.iter().map(|name| path(&["parameters", name])));
}
