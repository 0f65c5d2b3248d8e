//! Managed policies and SCPs that a change creates or destroys are judged by what they are attached to.

use std::collections::BTreeSet;

use super::entry::Claim;
use super::targets::AwsInventory;

impl AwsInventory {
    /// A policy that only this side has gets no finding of its own if something here holds it.
    pub fn judge_through_holders(&mut self, other: &Self) {
        let mut held = BTreeSet::new();
        for entry in self.entries.values() {
            if let Some(identity) = entry.content.as_identity() {
                held.extend(identity.attached.items.keys().cloned());
                held.extend(identity.boundary.items.keys().cloned());
            }
            if let Some(level) = entry.content.as_guardrails() {
                held.extend(level.attached.items.keys().cloned());
            }
        }
        for policy in held {
            if !other.entries.contains_key(&policy)
                && let Some(entry) = self.entries.get_mut(&policy)
            {
                entry.claim = Claim::Reference;
            }
        }
    }
}
