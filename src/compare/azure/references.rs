//! Compares how two versions of an object refer to definitions: the version pins, and the reference
//! ids. These count even where today's rules are the same.

use serde_json::Value;

use crate::decide::azure::Risk;
use crate::policy::azure::member::Library;
use crate::policy::azure::version::{fits, is_same_pin};
use crate::policy::azure::{Kind, Object, get, pruned, scope, text};
use crate::util::Pair;

/// Azure makes up a reference id of about 19 digits where none is given.
const MIN_GENERATED_DIGITS: usize = 12;

fn definition_id(part: &Value) -> String {
    text(part, "policyDefinitionId").to_lowercase()
}

fn reference_id(part: &Value) -> String {
    text(part, "policyDefinitionReferenceId").to_lowercase()
}

fn is_explicit(reference_id: &str) -> bool {
    let is_generated = reference_id.len() >= MIN_GENERATED_DIGITS
        && reference_id.bytes().all(|byte| byte.is_ascii_digit());
    !reference_id.is_empty() && !is_generated
}

/// The doubt that arises where a definition's pin changes, and one text stood for both versions.
pub fn unseen_version(
    [first, second]: Pair<&Object>,
    libraries: Pair<Library<'_>>,
) -> Option<String> {
    first.references().find_map(|(id, old)| {
        let same = second.references().filter(|(other, _)| other.eq_ignore_ascii_case(id));
        let pins: Vec<_> = same.map(|(_, pin)| pin).collect();
        if pins.iter().any(|new| fits(old, new) || fits(new, old)) {
            return None;
        }
        let new = pins.first()?;
        let [old_library, new_library] = libraries;
        (old_library(id, old)?.version() == new_library(id, new)?.version()).then(|| {
            format!("the version of {id} goes from {old} to {new}, and only one is at hand")
        })
    })
}

/// A note for each pin that changes. A pin also chooses among releases that no source holds.
pub fn changed_pins([first, second]: Pair<&Object>) -> Vec<(String, Risk)> {
    let mut changes = Vec::new();
    for old in first.referring_parts() {
        let parts =
            second.referring_parts().iter().filter(|new| definition_id(new) == definition_id(old));
        let mut counterparts: Vec<_> = parts.collect();
        if let Some(&same) = counterparts.iter().find(|new| reference_id(new) == reference_id(old))
        {
            counterparts = vec![same];
        }
        let old_pin = text(old, "definitionVersion");
        let pins: Vec<_> = counterparts.iter().map(|new| text(new, "definitionVersion")).collect();
        if let Some(new_pin) = pins.first()
            && !pins.iter().any(|pin| is_same_pin(old_pin, pin))
        {
            let name = scope::name(text(old, "policyDefinitionId"));
            changes.push((
                format!("the version pin of {name} goes from {old_pin} to {new_pin}"),
                Risk::MayWeaken,
            ));
        }
    }
    changes
}

/// A note for each reference id that no longer names its member. Exemptions and overrides select
/// members by these ids, so they then apply to other rules.
pub fn changed_reference_ids([first, second]: Pair<&Object>) -> Vec<(String, Risk)> {
    if first.kind != Kind::Initiative {
        return Vec::new();
    }
    let is_same_member = |a: &Value, b: &Value| {
        definition_id(a) == definition_id(b)
            && pruned(get(a, "parameters")) == pruned(get(b, "parameters"))
    };
    let has_id = |object: &Object, id: &str| {
        !id.is_empty() && object.referring_parts().iter().any(|part| reference_id(part) == id)
    };
    let mut changes = Vec::new();
    for old in first.referring_parts() {
        let (id, parts) = (reference_id(old), second.referring_parts());
        let name = scope::name(text(old, "policyDefinitionId"));
        let is_moved = match parts.iter().find(|new| !id.is_empty() && reference_id(new) == id) {
            Some(new) if is_same_member(old, new) => false,
            // New parameter values are for the rules to judge, unless they are another member's.
            Some(new) if scope::name(&definition_id(new)).eq_ignore_ascii_case(name) => {
                first.referring_parts().iter().any(|other| is_same_member(other, new))
            }
            Some(_) => true,
            None => {
                let is_renamed = |new: &Value| {
                    definition_id(new) == definition_id(old) && !has_id(first, &reference_id(new))
                };
                // A twin that stays keeps the rule, but exemptions may select that twin.
                is_explicit(&id)
                    && parts.iter().any(|new| is_renamed(new) || is_same_member(old, new))
            }
        };
        if is_moved {
            let written = text(old, "policyDefinitionReferenceId");
            let note = format!(
                "the reference id {written:?} no longer names the same member ({name}); exemptions and overrides select by it"
            );
            changes.push((note, Risk::MayWeaken));
        }
    }
    changes
}
