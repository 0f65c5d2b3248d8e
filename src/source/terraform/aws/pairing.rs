//! Makes the two sides of a plan pair as a reader would pair them.

use std::collections::BTreeSet;

use crate::inventory::aws::{AwsInventory, Claim, Content, Target, TargetType};

pub fn pair(before: &mut AwsInventory, after: &mut AwsInventory) {
    follow_replacements(before, after);
    judge_through_holders(before, after);
    judge_through_holders(after, before);
}

/// A replacement under a new name is no change in access just because its policy names it.
fn follow_replacements(before: &mut AwsInventory, after: &AwsInventory) {
    for (target, entry) in &mut before.entries {
        let Some(successor) = after.entries.get(target).filter(|successor| !successor.unnamed)
        else {
            continue;
        };
        let new = successor.arn.clone().or_else(|| target.arn(after.home.partition()));
        let is_resource =
            target.target_type.row().policy.is_some_and(|kind| kind.grants_to_principals());
        if let (Some(old), Some(new), Content::Policy(document), true) =
            (&entry.arn, new, &mut entry.content, is_resource)
            && Target::from_arn(target.target_type, old).is_some_and(|old| old.name != target.name)
        {
            let renamed = ["\"", "/"].iter().fold(document.text.to_string(), |text, end| {
                text.replace(&format!("{old}{end}"), &format!("{new}{end}"))
            });
            document.text = renamed.into();
        }
        if successor.arn.is_none()
            && entry
                .arn
                .as_ref()
                .and_then(|old| Target::from_arn(target.target_type, old))
                .is_some_and(|old| old.name != target.name)
        {
            entry.notes.extend(entry.arn.take().map(|old| format!("it replaces {old}")));
        }
    }
}

/// A policy that only `side` has gets no finding of its own if something there holds it.
fn judge_through_holders(side: &mut AwsInventory, other: &AwsInventory) {
    let mut held = BTreeSet::new();
    for entry in side.entries.values() {
        if let Some(identity) = entry.content.as_identity() {
            held.extend(identity.attached.items.keys().cloned());
            held.extend(identity.boundary.items.keys().cloned());
        }
        if let Some(level) = entry.content.as_guardrails() {
            held.extend(level.attached.items.keys().cloned());
        }
    }
    for policy in held {
        if policy.target_type != TargetType::Group
            && !other.entries.contains_key(&policy)
            && let Some(entry) = side.entries.get_mut(&policy)
        {
            entry.claim = Claim::Reference;
        }
    }
}
