//! The flags and settings for Azure.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueHint;
use serde::Deserialize;

use super::config::Config;
use crate::fetch::{AzureAccess, AzureFetchRequest, Cloud};
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::scope;
use crate::source::azure::landing_zones;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Azure Resource Manager's URL, where it is not the cloud's own
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    azure_endpoint: Option<String>,
    /// The Azure cloud [default: public]
    #[arg(long, value_name = "NAME")]
    azure_cloud: Option<Cloud>,
    /// A management group, subscription or other scope to list, with all that is below it
    #[arg(long, value_name = "SCOPE")]
    azure_scope: Vec<String>,
    /// Sign in as this machine's managed identity
    #[arg(long)]
    azure_managed_identity: bool,
}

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

impl Args {
    pub fn is_asked_for(&self, config: &Config) -> bool {
        self.azure_endpoint.is_some()
            || self.azure_cloud.is_some()
            || !self.azure_scope.is_empty()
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
            cloud: self.azure_cloud.unwrap_or(settings.cloud),
            // Not a setting, so that a pull request cannot send the token elsewhere.
            endpoint: self.azure_endpoint.clone().or_else(|| {
                std::env::var("POLDRIFT_AZURE_ENDPOINT").ok().filter(|url| !url.is_empty())
            }),
            managed_identity: self.azure_managed_identity || settings.managed_identity,
            api_versions: settings.api_versions.clone(),
            timeout,
        };
        let scopes: Vec<_> =
            if self.azure_scope.is_empty() { &settings.scopes } else { &self.azure_scope }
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
