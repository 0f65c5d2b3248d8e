//! How the accounts of an inventory were reached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A snapshot keeps this, so that checking it needs none of the flags that pulled it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    /// The account of the credentials. The route holds for no other.
    pub from: String,
    /// Whether every account of the organization was in scope.
    pub organization: bool,
    /// The role that was named for the other accounts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// By account, the profiles that were named after the first.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub profiles: BTreeMap<String, String>,
    /// By account, the ARN of each role that this run assumed.
    #[serde(skip)]
    pub assumed: BTreeMap<String, String>,
}

impl Route {
    /// Whether it leads to any account but the current one.
    pub fn leads_further(&self) -> bool {
        self.organization || self.role.is_some() || !self.profiles.is_empty()
    }
}
