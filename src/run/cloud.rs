//! The side that is found rather than declared: the cloud, or a folder that stands in for it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::config::Config;
use crate::compare::Settings;
use crate::compare::aws::LEVEL_TYPES;
use crate::fetch::Access;
#[cfg(feature = "aws")]
pub use crate::fetch::aws::Aws;
use crate::fetch::azure::Extent;
use crate::finding::Coverage;
use crate::inventory::Inventory;
use crate::inventory::aws::Home;
use crate::inventory::azure::AzureInventory;
use crate::inventory::{ALL_REGIONS, Selection};
use crate::policy::aws::arn::partition_of_region;
use crate::source;
use crate::util::Pair;
use crate::util::text::some_of;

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
    /// The settings of a comparison, with the built-ins of the cloud that the flags name.
    pub fn settings(&self, config: &Config, show_spelling: bool) -> Result<Settings> {
        let mut settings = config.settings(show_spelling);
        if self.azure.changes_edition(&config.azure) {
            settings.definitions =
                self.azure.definitions(&config.azure, &config.definition_folders)?.into();
        }
        Ok(settings)
    }

    pub fn read_azure(
        &self,
        config: &Config,
        sources: &[&AzureInventory],
        extent: Extent,
    ) -> Result<AzureInventory> {
        self.azure.read(&config.azure, self.timeout, sources, &config.definitions, extent)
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
                .named_regions()
                .next()
                .cloned()
                .or_else(environment_region)
                .or_else(|| config.regions.iter().find(|region| *region != ALL_REGIONS).cloned()),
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

/// The AWS regions in which something was listed.
pub fn regions_listed(found: &Inventory) -> BTreeSet<String> {
    let areas = found.aws.listed.iter().flat_map(|areas| areas.keys());
    areas.filter_map(|area| area.region.clone()).collect()
}

/// The regions to list.
pub fn regions<'a>(selection: &'a Selection, config: &'a Config) -> &'a [String] {
    if selection.regions.is_empty() { &config.regions } else { &selection.regions }
}

/// Reads the folder of `--against`. Its home gives way to flags, since a snapshot can span several.
pub fn snapshot(folder: &Path, selection: &Selection, config: &Config) -> Result<Inventory> {
    let options = snapshot_options(config);
    let mut found = if folder.is_dir() {
        source::folder::read(folder, &options)?
    } else {
        let not_one = || {
            anyhow!(
                "{} is not a snapshot\nhint: pass a folder that `poldrift pull` wrote",
                folder.display()
            )
        };
        let input = source::input::Input::read(folder)?;
        source::many_targets(&input, &source::detect::format(&input), &options)
            .ok_or_else(not_one)??
    };
    found.aws.home = home_by_flags(selection).or(&found.aws.home);
    Ok(found)
}

pub fn snapshot_options(config: &Config) -> source::Options {
    source::Options { mappings: Vec::new(), trust: source::Trust::Live, ..config.source_options() }
}

pub fn home_by_flags(selection: &Selection) -> Home {
    let region = selection.named_regions().next().cloned();
    let partition = region.as_deref().map(|region| partition_of_region(region).to_owned());
    Home { partition, account: selection.only_account(), region }
}

/// Warnings about what could not be compared because the snapshot on the second side lacks it.
pub fn what_snapshot_lacks(
    snapshot: &Path,
    coverage: &Coverage,
    [first, second]: Pair<&Inventory>,
    selection: &Selection,
) -> Vec<String> {
    let (snapshot, mut warnings) = (snapshot.display(), Vec::new());
    if !coverage.unlisted.is_empty() {
        let (kinds, areas): (Vec<_>, Vec<_>) =
            coverage.unlisted.iter().partition(|gap| gap.is_whole_kind());
        let mut names: Vec<_> = kinds.iter().map(ToString::to_string).collect();
        if !areas.is_empty() {
            names.push(some_of(&areas.iter().map(ToString::to_string).collect::<Vec<_>>()));
        }
        warnings.push(format!(
"{snapshot} does not cover these, so it cannot show what is unmanaged or gone among them: \
             {}\nhint: pull it again without --target or --kind", names.join(", ")));
    }
    if !first.aws.tree.is_empty()
        && second.aws.tree.is_empty()
        && LEVEL_TYPES.iter().any(|&level| selection.has_type(level))
    {
        warnings.push(format!(
"{snapshot} has no org/tree.json, so it cannot show whether an account has moved\nhint: pull it \
             again with --kind scp"));
    }
    warnings
}

/// Stands in where the network code is left out.
#[cfg(not(feature = "aws"))]
pub enum Aws {}

#[cfg(not(feature = "aws"))]
impl Aws {
    fn connect(_: Access) -> Result<Self> {
        anyhow::bail!(
            "this poldrift was built without the `aws` feature\nhint: install it with the default \
             features, or use --against DIR"
        )
    }

    pub fn home(&self) -> &Home {
        match *self {}
    }

    pub fn events(
        &self,
        _: Option<&str>,
        _: &str,
        _: &str,
        _: Option<jiff::Timestamp>,
    ) -> Result<(Vec<String>, bool)> {
        match *self {}
    }

    pub fn tree(&self) -> Result<crate::inventory::OrgTree> {
        match *self {}
    }

    pub fn read(&self, _: &crate::fetch::FetchRequest<'_>) -> Result<Inventory> {
        match *self {}
    }
}
