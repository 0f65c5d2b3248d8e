//! The settings for Azure, and reading a tenant.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::config::Config;
use crate::fetch::{AzureAccess, AzureFetchRequest, Cloud};
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::scope;
use crate::source::azure::landing_zones;

/// `[azure]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    cloud: Cloud,
    scopes: Vec<String>,
    managed_identity: bool,
    /// By collection, such as `policyAssignments`.
    api_versions: BTreeMap<String, String>,
    pub definitions: Vec<PathBuf>,
    pub landing_zones: landing_zones::Settings,
}

/// A subscription's id and a management group's name stand for their scopes.
fn full_scope(given: &str) -> String {
    match given.split('-').map(str::len).collect::<Vec<_>>()[..] {
        _ if given.starts_with('/') => given.to_owned(),
        [8, 4, 4, 4, 12] => format!("/subscriptions/{given}"),
        _ => scope::of_group(given),
    }
}

/// How to reach Azure. These outrank the settings.
pub struct AzureOptions {
    pub endpoint: Option<String>,
    pub cloud: Option<Cloud>,
    pub scopes: Vec<String>,
    pub managed_identity: bool,
}

impl AzureOptions {
    pub fn is_asked_for(&self, config: &Config) -> bool {
        self.endpoint.is_some()
            || self.cloud.is_some()
            || !self.scopes.is_empty()
            || !config.azure.scopes.is_empty()
    }

    /// Reads what the sources declare, and with `lists` all that is at and below their scopes.
    pub fn read(
        &self,
        config: &Config,
        timeout: Duration,
        sources: &[&AzureInventory],
        lists: bool,
    ) -> Result<AzureInventory> {
        let settings = &config.azure;
        let access = AzureAccess {
            cloud: self.cloud.unwrap_or(settings.cloud),
            // Not a setting, so that a pull request cannot send the token elsewhere.
            endpoint: self.endpoint.clone().or_else(|| {
                std::env::var("POLDRIFT_AZURE_ENDPOINT").ok().filter(|url| !url.is_empty())
            }),
            managed_identity: self.managed_identity || settings.managed_identity,
            api_versions: settings.api_versions.clone(),
            timeout,
        };
        let scopes: Vec<_> = if self.scopes.is_empty() { &settings.scopes } else { &self.scopes }
            .iter()
            .map(|given| full_scope(given))
            .collect();
        read(
            &access,
            &AzureFetchRequest { sources, library: &config.definitions, scopes: &scopes, lists },
        )
    }
}

#[cfg(feature = "azure")]
use crate::fetch::azure::read;

#[cfg(not(feature = "azure"))]
fn read(_: &AzureAccess, _: &AzureFetchRequest<'_>) -> Result<AzureInventory> {
    anyhow::bail!(
        "this poldrift was built without the `azure` feature; install it with the default \
         features, or use --against DIR"
    )
}
