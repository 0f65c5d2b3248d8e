//! The side that is found rather than declared: the cloud, or a folder that stands in for it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::args::Filters;
use super::config::Config;
#[cfg(feature = "aws")]
pub use crate::fetch::aws::Aws;
use crate::fetch::{Access, ORGANIZATION_ROLE, role_name};
use crate::inventory::Inventory;
use crate::inventory::aws::Home;
use crate::inventory::azure::AzureInventory;
use crate::policy::aws::arn::partition_of_region;
use crate::source;

#[derive(clap::Args)]
#[command(next_help_heading = "Cloud")]
#[group(skip)]
pub struct Args {
    /// The AWS profiles to read with; the first gives the current account
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<String>,
    /// The role to assume in each account that no profile reaches
    #[arg(long, value_name = "NAME")]
    assume_role: Option<String>,
    /// Reach every account of the organization [role: OrganizationAccountAccessRole]
    #[arg(long)]
    organization: bool,
    /// How long to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    #[command(flatten)]
    pub azure: super::azure::Args,
}

impl Args {
    pub fn read_azure(
        &self,
        config: &Config,
        sources: &[&AzureInventory],
        lists: bool,
    ) -> Result<AzureInventory> {
        self.azure.read(config, Duration::from_secs(self.timeout.into()), sources, lists)
    }

    /// Whether a flag or a setting speaks of AWS.
    pub fn names_aws(&self, filters: &Filters, config: &Config) -> bool {
        let lists =
            [&self.profile, &config.profiles, &config.regions, &filters.region, &filters.account];
        lists.iter().any(|list| !list.is_empty())
            || !config.accounts.is_empty()
            || self.organization
            || config.organization
    }
    pub fn connect(&self, filters: &Filters, config: &Config) -> Result<Aws> {
        Aws::connect(Access {
            profiles: if self.profile.is_empty() {
                config.profiles.clone()
            } else {
                self.profile.clone()
            },
            role: self.assume_role.clone().or_else(|| config.role.clone()),
            accounts: config.accounts.clone(),
            organization: self.organization || config.organization,
            region: filters
                .region
                .first()
                .cloned()
                .or_else(environment_region)
                .or_else(|| config.regions.first().cloned()),
            timeout: Duration::from_secs(self.timeout.into()),
        })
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
    let own = config.accounts.iter().filter_map(|account| {
        let fallback =
            (account.profile.is_none() && everywhere.is_none()).then_some(ORGANIZATION_ROLE);
        Some(arn(&account.id, account.role.as_deref().or(fallback)?))
    });
    own.chain(everywhere.map(|role| arn("*", role))).collect()
}

/// The regions to list.
pub fn regions<'a>(filters: &'a Filters, config: &'a Config) -> &'a [String] {
    if filters.region.is_empty() { &config.regions } else { &filters.region }
}

/// Reads the folder of `--against`. Its home gives way to flags, since a snapshot can span several.
pub fn snapshot(folder: &Path, filters: &Filters, config: &Config) -> Result<Inventory> {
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
    let region = filters.region.first().cloned();
    let partition = region.as_deref().map(|region| partition_of_region(region).to_owned());
    found.aws.home =
        Home { partition, account: filters.only_account(), region }.or(&found.aws.home);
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
