//! Compares what two files tell the tool that deploys an object, beyond the object itself.

use super::context::Context;
use crate::decide::azure::{Decision, Risk};
use crate::finding::Change;
use crate::inventory::azure::Tooling;
use crate::policy::azure::needs::Need;
use crate::util::{Pair, Which};

/// The open expressions that only one of two templates has for an object.
pub fn differing_open_terms([first, second]: Pair<&Tooling>) -> Vec<String> {
    let (Some(old), Some(new)) = (&first.open_terms, &second.open_terms) else { return Vec::new() };
    let terms = old.iter().chain(new);
    terms.filter(|term| old.contains(term) != new.contains(term)).cloned().collect()
}

/// The changes in EPAC's `additionalRoleAssignments`. They are added to `decision` too.
pub fn changed_roles(
    cx: &Context<'_>,
    both: Pair<&Tooling>,
    decision: &mut Decision,
) -> Vec<Change> {
    let [Some(old), Some(new)] = both.map(|tooling| tooling.added_roles.as_ref()) else {
        return Vec::new();
    };
    let in_words = |need: &Need| {
        format!("{} at {}", cx.role_name(Which::Second, Some(&need.role)), need.scope)
    };
    let mut changes = Vec::new();
    for need in old.difference(new) {
        changes.push(Change::removed(in_words(need)));
        decision.changes.insert(("the identity loses a role".to_owned(), Risk::Harmless));
    }
    for need in new.difference(old) {
        changes.push(Change::added(in_words(need)));
        decision.changes.insert(("the identity gains a role".to_owned(), Risk::MayWeaken));
    }
    changes
}
