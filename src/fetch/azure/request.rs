//! How to reach Azure, and what to read of it.
#![cfg_attr(not(feature = "azure"), expect(dead_code, reason = "only the fetcher reads these"))]

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::inventory::azure::AzureInventory;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cloud {
    #[default]
    Public,
    UsGovernment,
    China,
    Bleu,
}

impl Cloud {
    pub(super) fn arm_host(self) -> &'static str {
        match self {
            Self::Public => "management.azure.com",
            Self::UsGovernment => "management.usgovcloudapi.net",
            Self::China => "management.chinacloudapi.cn",
            Self::Bleu => "management.sovcloud-api.fr",
        }
    }

    pub(super) fn login_host(self) -> &'static str {
        match self {
            Self::Public => "login.microsoftonline.com",
            Self::UsGovernment => "login.microsoftonline.us",
            Self::China => "login.chinacloudapi.cn",
            Self::Bleu => "login.sovcloud-identity.fr",
        }
    }
}

pub struct Access {
    pub cloud: Cloud,
    pub endpoint: Option<String>,
    pub managed_identity: bool,
    /// By collection, such as `policyAssignments`.
    pub api_versions: BTreeMap<String, String>,
    /// For one attempt at one request.
    pub timeout: Duration,
}

/// How much is read besides the objects that the sources declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Declared,
    /// Also the exemptions at and below the scopes of the declared assignments.
    WithExemptions,
    /// All that is at and below the named scopes and those of the sources.
    Everything,
}

pub struct FetchRequest<'a> {
    /// Their declared objects are read, with all that those refer to and the grants of their identities.
    pub sources: &'a [&'a AzureInventory],
    /// Stands in for definitions that ARM does not have, in working out which grants to read.
    pub library: &'a AzureInventory,
    /// As the user wrote them: ids, names of management groups, or GUIDs.
    pub scopes: &'a [String],
    pub extent: Extent,
}
