//! The side that is found rather than declared: the cloud, or a folder that stands in for it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::config::Config;
#[cfg(feature = "aws")]
pub use crate::fetch::aws::Aws;
use crate::fetch::{Access, ORGANIZATION_ROLE, role_name};
use crate::inventory::Inventory;
use crate::inventory::Selection;
use crate::inventory::aws::Home;
use crate::inventory::azure::AzureInventory;
use crate::policy::aws::arn::partition_of_region;
use crate::source;

/// How to reach the clouds. These outrank the settings.
pub struct CloudOptions {
    pub profiles: Vec<String>,
    pub assume_role: Option<String>,
    pub organization: bool,
    /// For one attempt at one request.
    pub timeout: Duration,
    pub azure: super::azure::AzureOptions,
}

impl CloudOptions {
    pub fn read_azure(
        &self,
        config: &Config,
        sources: &[&AzureInventory],
        lists: bool,
    ) -> Result<AzureInventory> {
        self.azure.read(config, self.timeout, sources, lists)
    }

    /// Whether a flag or a setting speaks of AWS.
    pub fn names_aws(&self, selection: &Selection, config: &Config) -> bool {
        let lists = [
            &self.profiles,
            &config.profiles,
            &config.regions,
            &selection.regions,
            &selection.accounts,
        ];
        lists.iter().any(|list| !list.is_empty())
            || !config.accounts.is_empty()
            || self.organization
            || config.organization
    }
    pub fn connect(&self, selection: &Selection, config: &Config) -> Result<Aws> {
        let access = Access {
            profiles: if self.profiles.is_empty() {
                config.profiles.clone()
            } else {
                self.profiles.clone()
            },
            role: self.assume_role.clone().or_else(|| config.role.clone()),
            accounts: config.accounts.clone(),
            organization: self.organization || config.organization,
            region: selection
                .regions
                .first()
                .cloned()
                .or_else(environment_region)
                .or_else(|| config.regions.first().cloned()),
            timeout: self.timeout,
        };
        Aws::connect(access).map_err(anyhow::Error::msg)
    }
}

fn environment_region() -> Option<String> {
    ["AWS_REGION", "AWS_DEFAULT_REGION"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|region| !region.is_empty()))
}

/// The roles that the settings have us assume, as ARN patterns.
pub fn roles(config: &Config) -> std::collections::BTreeSet<String> {
    let arn = |account: &str, role: &str| format!("arn:*:iam::{account}:role/{}", role_name(role));
    let everywhere = config.role.as_deref().or(config.organization.then_some(ORGANIZATION_ROLE));
    let own = config.accounts.iter().filter_map(|account| match &account.role {
        Some(role) => Some(arn(&account.id, role)),
        None if account.profile.is_none() && everywhere.is_none() => {
            Some(arn(&account.id, ORGANIZATION_ROLE))
        }
        None => None,
    });
    own.chain(everywhere.map(|role| arn("*", role))).collect()
}

/// The regions to list.
pub fn regions<'a>(selection: &'a Selection, config: &'a Config) -> &'a [String] {
    if selection.regions.is_empty() { &config.regions } else { &selection.regions }
}

/// Reads the folder of `--against`. Its home gives way to flags, since a snapshot can span several.
pub fn snapshot(folder: &Path, selection: &Selection, config: &Config) -> Result<Inventory> {
    let options = source::Options { mappings: Vec::new(), ..config.source_options() };
    let mut found = if folder.is_dir() {
        source::folder::read(folder, &options)?
    } else {
        let not_one = || {
            anyhow!(
                "{} is not a snapshot; --against takes a folder that `poldrift pull` wrote",
                folder.display()
            )
        };
        source::many_targets(&source::input::Input::read(folder)?, &options)
            .ok_or_else(not_one)??
    };
    let region = selection.regions.first().cloned();
    let partition = region.as_deref().map(|region| partition_of_region(region).to_owned());
    found.aws.home =
        Home { partition, account: selection.only_account(), region }.or(&found.aws.home);
    Ok(found)
}

/// Stands in where the network code is left out.
#[cfg(not(feature = "aws"))]
pub enum Aws {}

#[cfg(not(feature = "aws"))]
impl Aws {
    fn connect(_: Access) -> Result<Self> {
        anyhow::bail!(
            "this poldrift was built without the `aws` feature; install it with the default \
             features, or use --against DIR"
        )
    }

    pub fn home(&self) -> &Home {
        match *self {}
    }

    pub fn tree(&self) -> Result<crate::inventory::OrgTree> {
        match *self {}
    }

    pub fn read(&self, _: &crate::fetch::FetchRequest<'_>) -> Result<Inventory> {
        match *self {}
    }
}
