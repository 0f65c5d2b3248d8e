//! The texts of a finding, each offered for editing.

use serde_json::Value;

use super::words::MASK_START;
use crate::finding::{AccessPath, Finding, Witness};
use crate::util::json::Json;

/// The texts of a finding that are in none of its documents, witnesses and notes.
pub fn other_names(finding: &mut Finding) -> Vec<&mut String> {
    let mut names: Vec<_> = finding.name.iter_mut().collect();
    for tally in [&mut finding.gained, &mut finding.lost] {
        names.extend(tally.action_names.iter_mut().chain(&mut tally.deny_names));
    }
    names.extend(finding.shared_cause.as_mut().map(|cause| &mut cause.name));
    if let Some(moved) = &mut finding.moved {
        names.extend([&mut moved.account, &mut moved.from, &mut moved.to]);
    }
    names.extend(finding.paths.iter_mut().flat_map(AccessPath::texts));
    if let Some(effect) = &mut finding.effect {
        names.extend(effect.by.iter_mut().chain(&mut effect.reason));
        names.extend(effect.example.as_mut().and_then(|example| example.source.as_mut()));
    }
    if let Some(write) = &mut finding.changed_by {
        names.extend(write.role.iter_mut().chain([&mut write.actor]));
    }
    names
}

pub fn witnesses(finding: &mut Finding) -> impl Iterator<Item = &mut Witness> {
    let example = finding.effect.as_mut().and_then(|effect| effect.example.as_mut());
    finding.witnesses.iter_mut().chain(example)
}

pub fn documents(finding: &mut Finding) -> impl Iterator<Item = &mut Json> {
    let changes = finding
        .changes
        .iter_mut()
        .chain(&mut finding.outside_edit)
        .flat_map(|change| [&mut change.first, &mut change.second]);
    [&mut finding.first, &mut finding.second].into_iter().chain(changes).flatten()
}

/// Tells `edit` that a text is a member's name other than a condition key.
pub const NAME: &str = "\0name";

/// Marks the level below `Condition`, whose members' names are keys.
pub const OPERATOR: &str = "\0operator";

/// Calls `edit` with each string, number and name in `value`, and with the name that it stands under.
pub fn edit_strings(value: &mut Value, parent: &str, edit: &dyn Fn(&str, &mut String)) {
    match value {
        Value::String(text) => edit(parent, text),
        Value::Number(number) => {
            let mut text = number.to_string();
            edit(parent, &mut text);
            if text.starts_with(MASK_START) {
                *value = text.into();
            }
        }
        Value::Array(items) => {
            for item in items {
                edit_strings(item, parent, edit);
            }
        }
        Value::Object(members) => {
            for (mut name, mut member) in std::mem::take(members) {
                edit_strings(
                    &mut member,
                    if parent == "Condition" { OPERATOR } else { &name },
                    edit,
                );
                edit(if parent == OPERATOR { OPERATOR } else { NAME }, &mut name);
                members.insert(name, member);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// A text that holds nothing to edit keeps its spelling.
pub fn edit_json_text(text: &mut String, edit: &dyn Fn(&str, &mut String)) {
    let Ok(original) = serde_json::from_str::<Value>(text) else { return edit("", text) };
    let mut edited = original.clone();
    edit_strings(&mut edited, "", edit);
    if edited != original {
        *text = format!("{edited:#}");
    }
}

pub fn edit_witness(witness: &mut Witness, edit: &dyn Fn(&mut String)) {
    let request = [&mut witness.principal, &mut witness.action, &mut witness.resource];
    for text in request.into_iter().chain(&mut witness.scope) {
        edit(text);
    }
    for (mut key, mut value) in std::mem::take(&mut witness.context) {
        edit(&mut key);
        for text in value.as_mut_slice() {
            edit(text);
        }
        witness.context.insert(key, value);
    }
}
