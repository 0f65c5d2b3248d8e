//! Fills in what one side of a pair leaves open.

use serde_json::{Value, json};

use super::effect_table;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::Item;
use crate::policy::azure::expression::symbol;
use crate::policy::azure::member::Library;
use crate::policy::azure::{Kind, Object, get, get_at, items, messages, text, version};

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
            // The id of a new resource is known well enough to say where the resource lies.
            [_, _] if is_new_id(get(get_at(&object.body, path), "value")) => {}
            [all, name] if all == "parameters" => {
                object.set(path, json!({ "value": symbol("unknown", name) }));
            }
            _ => {}
        }
    }
    object
}

fn is_new_id(value: &Value) -> bool {
    value.as_str().is_some_and(|id| id.starts_with("/subscriptions/") && id.ends_with(PLACEHOLDER))
}

/// `item` as the tool that deploys it would write it.
fn as_deployed(item: &Item, other: Option<&Item>, library: Library<'_>) -> Item {
    let mut item = item.clone();
    let Item { object, unknown, tooling, .. } = &mut item;
    if let Some(overrides) =
        tooling.effects.as_ref().and_then(|table| effect_table::overrides(table, object, library))
    {
        object.set(&["overrides"], overrides);
        unknown.retain(|path| *path != ["overrides"]);
    }
    let Some(Item { object: other, .. }) = other else { return item };
    for path in &tooling.derived {
        let theirs = get_at(&other.body, path);
        if !text(theirs, "type").eq_ignore_ascii_case("UserAssigned") {
            object.set(path, theirs.clone());
        }
    }
    let their_messages = other.get("nonComplianceMessages");
    if tooling
        .other_messages
        .as_ref()
        .is_some_and(|own| messages::as_set(own) == messages::as_set(their_messages))
    {
        object.set(&["nonComplianceMessages"], their_messages.clone());
    }
    item
}

/// Takes what `item` does not know to be as in `other`, so that a difference that remains is real.
pub fn complete(item: &Item, other: Option<&Item>, library: Library<'_>) -> Completed {
    let item = &as_deployed(item, other, library);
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
        // One definition may be a member twice, so the member with the same reference id comes first.
        let mut candidates = Vec::from_iter(items(&other.body, "policyDefinitions"));
        let reference_id = |part: &Value| text(part, "policyDefinitionReferenceId").to_lowercase();
        let own_id = reference_id(member);
        candidates.retain(|theirs| {
            text(theirs, "policyDefinitionId")
                .eq_ignore_ascii_case(text(member, "policyDefinitionId"))
        });
        candidates.sort_by_key(|theirs| reference_id(theirs) != own_id);
        for theirs in candidates {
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
        // Azure fills in only a pin of the form `1.*.*`. A narrower one was set by somebody.
        let filled = if version::follows_major(their_pin) {
            their_pin.to_owned()
        } else {
            version::major_of(their_pin)
        };
        own["definitionVersion"] = filled.into();
    }
    let effective = get(theirs, "effectiveDefinitionVersion");
    if !effective.is_null()
        && get(own, "effectiveDefinitionVersion").is_null()
        && text(own, "definitionVersion") == their_pin
    {
        own["effectiveDefinitionVersion"] = effective.clone();
    }
}
