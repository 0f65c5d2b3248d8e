//! `[azure.landing_zones]`: the module's inputs, or the files that hold them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(super) architecture: Option<String>,
    /// The libraries that the source depends on.
    pub libraries: Vec<PathBuf>,
    /// Plans and variable files that hold the module's inputs. The other settings outrank them.
    pub inputs: Vec<PathBuf>,
    /// The existing management group that the roots go under.
    pub(super) parent: Option<String>,
    pub(super) location: Option<String>,
    pub(super) defaults: BTreeMap<String, Value>,
    /// By `group/assignment`.
    pub(super) assignments: BTreeMap<String, Modification>,
    /// The general non-compliance message, where it is not the module's default.
    pub(super) default_message: Option<String>,
    /// The management group of each subscription, by the subscription's id.
    pub(super) subscriptions: BTreeMap<String, String>,
}

/// Changes to one assignment. The properties are in ARM's shape.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Modification {
    pub parameters: BTreeMap<String, Value>,
    pub enforcement_mode: Option<Value>,
    pub not_scopes: Option<Value>,
    pub overrides: Option<Value>,
    pub resource_selectors: Option<Value>,
    pub non_compliance_messages: Option<Value>,
    pub identity: Option<Value>,
    /// `false` leaves the assignment out.
    pub creation_enabled: Option<bool>,
}

impl Modification {
    /// Each property that is replaced, with its new value.
    pub fn properties(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let all = [
            ("enforcementMode", &self.enforcement_mode),
            ("notScopes", &self.not_scopes),
            ("overrides", &self.overrides),
            ("resourceSelectors", &self.resource_selectors),
            ("nonComplianceMessages", &self.non_compliance_messages),
            ("identity", &self.identity),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }
}
