//! One side of a comparison, over both clouds.

use std::collections::BTreeSet;

use super::OrgTree;
use super::Selection;
use super::aws::organization::Rule;
use super::aws::{AwsInventory, Claim, Target};
use super::azure::AzureInventory;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub aws: AwsInventory,
    pub azure: AzureInventory,
    /// Files that could not be read and that name no target: where, and why.
    pub faults: Vec<(String, String)>,
    /// The strings that a source marks as sensitive.
    pub secrets: BTreeSet<String>,
    pub warnings: Vec<String>,
    /// The plans among the sources that have changes to access pending.
    pub pending_plans: Vec<String>,
}

impl Inventory {
    /// Declares what the `[[guardrails]]` rules say of the levels in `tree`.
    pub fn apply_rules(&mut self, rules: &[Rule], tree: &OrgTree) {
        let remarks = self.aws.apply_rules(rules, tree);
        self.faults.extend(remarks.faults);
        self.warnings.extend(remarks.overrides);
    }

    pub fn unite(&mut self, other: Self) {
        self.aws.unite(other.aws);
        self.azure.unite(other.azure);
        self.faults.extend(other.faults);
        self.secrets.extend(other.secrets);
        self.warnings.extend(other.warnings);
        self.pending_plans.extend(other.pending_plans);
    }
}

impl Selection {
    /// Leaves findings to the targets that either side has in the selection. The others can still
    /// be referred to.
    pub fn narrow(&self, sides: &mut [&mut Inventory]) {
        let is_selected = |target: &Target| {
            sides.iter().any(|side| {
                side.aws
                    .entries
                    .get(target)
                    .is_some_and(|entry| self.has(target, entry, side.aws.home.partition()))
            })
        };
        let targets = sides.iter().flat_map(|side| side.aws.entries.keys());
        let mut left_out = Vec::new();
        if !(self.has_every_account() && self.has_every_target() && self.exclusions.is_empty()) {
            left_out.extend(targets.filter(|target| !is_selected(target)).cloned());
        }
        for side in sides {
            side.azure.narrow(self);
            for target in &left_out {
                if let Some(entry) = side.aws.entries.get_mut(target) {
                    entry.claim = Claim::Reference;
                }
            }
            if let Some(listed) = &mut side.aws.listed {
                listed.retain(|area, error| error.is_none() || self.has_area(area));
            }
        }
    }
}
