//! Follows an organization's policies across a change of name.

use std::collections::BTreeMap;

use super::{Content, Entry, Extent, Target};

type Entries = BTreeMap<Target, Box<Entry>>;

/// Gives each policy in `own` the name that `other` has for its ARN, where the old name is gone.
/// A new name means nothing, so the policy gets a note and is then compared as usual.
pub fn follow(own: &mut Entries, other: &Entries) {
    let is_policy = |target: &Target| {
        target.target_type.row().extent == Extent::Organization
            && target.target_type.guardrail().is_none()
    };
    let present = || other.iter().filter(|(_, entry)| entry.content != Content::Missing);
    let by_arn: BTreeMap<_, _> = present()
        .filter(|(target, _)| is_policy(target))
        .filter_map(|(target, entry)| Some((entry.arn.as_ref()?, target)))
        .collect();
    let mut renames = Vec::new();
    for (old, entry) in own.iter().filter(|(target, _)| is_policy(target)) {
        if let Some(&new) = entry.arn.as_ref().and_then(|arn| by_arn.get(arn))
            && !own.contains_key(new)
            && other.get(old).is_none_or(|entry| entry.content == Content::Missing)
        {
            renames.push((old.clone(), new.clone()));
        }
    }
    for (old, new) in renames {
        if let Some(mut entry) = own.remove(&old) {
            entry.notes.push(format!("the policy was renamed from {} to {}", old.name, new.name));
            own.insert(new.clone(), entry);
        }
        for entry in own.values_mut() {
            if let Content::Guardrails(level) = &mut entry.content
                && level.attached.items.remove(&old).is_some()
            {
                level.attached.items.insert(new.clone(), ());
            }
        }
    }
}
