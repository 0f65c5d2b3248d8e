//! The targets that `--exclude` and the setting `exclude` leave out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::aws::{Area, Target};
use crate::policy::aws::Pattern;

/// It remembers all that it leaves out, so that nothing is excluded without being counted. Clones
/// share that memory.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    patterns: Vec<String>,
    left_out: Arc<Mutex<LeftOut>>,
}

#[derive(Debug, Default)]
struct LeftOut {
    /// Each with its name in a report.
    aws: BTreeMap<Target, String>,
    others: BTreeSet<String>,
}

impl Exclusions {
    pub fn new(patterns: Vec<String>) -> Self {
        Self { patterns, left_out: Arc::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn left_out(&self) -> MutexGuard<'_, LeftOut> {
        self.left_out.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn matches(&self, names: &[&str]) -> bool {
        let mut patterns = self.patterns.iter().map(|pattern| Pattern::glob(pattern));
        patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
    }

    /// Whether the thing with these names is left out. The first is its name in a report.
    pub fn leaves_out(&self, names: &[&str]) -> bool {
        let is_match = self.matches(names);
        if is_match {
            self.left_out().others.insert(names[0].to_owned());
        }
        is_match
    }

    /// A target that one side leaves out, say by its Terraform address, is left out on both.
    pub fn leaves_out_target(&self, target: &Target, names: &[&str]) -> bool {
        let mut left_out = self.left_out();
        let is_match = left_out.aws.contains_key(target) || self.matches(names);
        if is_match {
            left_out.aws.insert(target.clone(), names[0].to_owned());
        }
        is_match
    }

    /// All that has been left out, as a report would have named it.
    pub fn names(&self) -> BTreeSet<String> {
        let left_out = self.left_out();
        left_out.aws.values().chain(&left_out.others).cloned().collect()
    }

    /// The areas from which a target has been left out.
    pub fn areas(&self) -> BTreeSet<Area> {
        self.left_out().aws.keys().map(Area::of).collect()
    }
}
