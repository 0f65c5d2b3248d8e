//! What was read from the cloud, and what could not be.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::policy::azure::{Kind, scope};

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
    /// The scopes whose inherited assignments and exemptions were read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub with_inherited: BTreeSet<String>,
    /// The management groups whose children were listed.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub with_children: BTreeSet<String>,
    /// The api-version that ARM answered to for each kind. A snapshot does not keep these.
    #[serde(skip)]
    pub api_versions: BTreeMap<Kind, String>,
}

impl ReadCoverage {
    /// Whether all objects in the scope with this key were listed.
    pub fn has_listed(&self, key: &str) -> bool {
        let holds_it =
            |outer: &String| scope::group(outer).is_none() && scope::is_within(key, outer);
        self.covered.contains(key) || self.covered.iter().any(holds_it)
    }

    /// The key under which the failure of a list is kept.
    pub fn list_key(scope_key: &str, kind: Kind) -> String {
        kind.id(scope_key, "").trim_end_matches('/').to_lowercase()
    }
}
