//! Fills in what one side of a pair leaves open.

use serde_json::{Value, json};

use crate::inventory::azure::Item;
use crate::policy::azure::expression::symbol;
use crate::policy::azure::{Kind, Object, get, get_at, items, text};

pub struct Completed {
    pub object: Object,
    /// The properties that were not known, such as `parameters.effect`.
    pub unknown: Vec<String>,
}

/// The object with a symbol for each parameter that is not known, so that none takes its default.
pub fn with_symbols(item: &Item) -> Object {
    let mut object = item.object.clone();
    if object.kind != Kind::Assignment {
        return object;
    }
    for path in &item.unknown {
        match &path[..] {
            [all] if all == "parameters" => object.set(path, json!("unknown")),
            [all, name] if all == "parameters" => {
                object.set(path, json!({ "value": symbol("unknown", name) }));
            }
            _ => {}
        }
    }
    object
}

/// Takes what `item` does not know to be as in `other`, so that a difference that remains is real.
pub fn complete(item: &Item, other: Option<&Item>) -> Completed {
    let Some(Item { object: other, .. }) = other else {
        let unknown = item.unknown.iter().map(|path| path.join(".")).collect();
        return Completed { object: with_symbols(item), unknown };
    };
    let (mut object, mut unknown) = (item.object.clone(), Vec::new());
    for path in &item.unknown {
        let theirs = get_at(&other.body, path);
        let is_deployed_as_written =
            item.has_placeholders && get_at(&item.object.body, path) == theirs;
        if !is_deployed_as_written {
            unknown.push(path.join("."));
            object.set(path, theirs.clone());
        }
    }
    fill_version(&mut object.body, &other.body);
    let mut members = items(&object.body, "policyDefinitions").to_vec();
    for member in &mut members {
        for theirs in items(&other.body, "policyDefinitions") {
            fill_version(member, theirs);
        }
    }
    if !members.is_empty() {
        object.set(&["policyDefinitions"], members.into());
    }
    Completed { object, unknown }
}

/// Azure fills in the version of an assignment or of an initiative's member where none is given.
fn fill_version(own: &mut Value, theirs: &Value) {
    let id = text(own, "policyDefinitionId");
    if !own.is_object() || !id.eq_ignore_ascii_case(text(theirs, "policyDefinitionId")) {
        return;
    }
    let their_pin = text(theirs, "definitionVersion");
    if text(own, "definitionVersion").is_empty() && !their_pin.is_empty() {
        own["definitionVersion"] = their_pin.into();
    }
    let effective = get(theirs, "effectiveDefinitionVersion");
    if !effective.is_null()
        && get(own, "effectiveDefinitionVersion").is_null()
        && text(own, "definitionVersion") == their_pin
    {
        own["effectiveDefinitionVersion"] = effective.clone();
    }
}
