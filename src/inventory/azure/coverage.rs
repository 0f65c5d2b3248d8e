//! What was read from the cloud, and what could not be.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A snapshot stores this in its manifest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadCoverage {
    /// The keys of the scopes that were listed in full, and of the objects that were asked for.
    pub covered: BTreeSet<String>,
    /// Why something could not be read, by the key of an object or of a list, or by principal.
    pub failed: BTreeMap<String, String>,
    /// For a scope, the management groups that ARM has shown to be above it.
    pub above: BTreeMap<String, BTreeSet<String>>,
}
