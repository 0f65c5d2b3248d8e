//! The settings for Azure, and the steps of a run that only Azure has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::fetch::azure::{Access, Cloud, Extent, FetchRequest};
use crate::inventory::Inventory;
use crate::inventory::azure::{AzureInventory, Grant, Item};
use crate::policy::azure::scope;
use crate::source::azure::{self, Edition, landing_zones};
use crate::source::detect;
use crate::source::input::Input;
use crate::util::text::count;

/// `[azure]`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    cloud: Option<Cloud>,
    scopes: Vec<String>,
    managed_identity: bool,
    /// By collection, such as `policyAssignments`.
    api_versions: BTreeMap<String, String>,
    pub definitions: Vec<PathBuf>,
    epac_environment: Option<String>,
    pub landing_zones: landing_zones::Settings,
}

/// The flags for Azure. They outrank the settings.
#[derive(Default)]
pub struct AzureOptions {
    pub endpoint: Option<String>,
    pub cloud: Option<Cloud>,
    pub scopes: Vec<String>,
    pub managed_identity: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl AzureOptions {
    pub fn is_asked_for(&self, settings: &Settings) -> bool {
        self.endpoint.is_some() || self.cloud.is_some() || !self.scopes(settings).is_empty()
    }

    fn scopes<'a>(&'a self, settings: &'a Settings) -> &'a [String] {
        if self.scopes.is_empty() { &settings.scopes } else { &self.scopes }
    }

    fn cloud(&self, settings: &Settings) -> Cloud {
        let for_terraform = || match variable("ARM_ENVIRONMENT")?.to_lowercase().as_str() {
            "usgovernment" => Some(Cloud::UsGovernment),
            "china" => Some(Cloud::China),
            _ => None,
        };
        self.cloud.or(settings.cloud).or_else(for_terraform).unwrap_or_default()
    }

    fn edition(&self, settings: &Settings) -> Edition {
        match self.cloud(settings) {
            Cloud::UsGovernment => Edition::Government,
            Cloud::China => Edition::China,
            Cloud::Public | Cloud::Bleu => Edition::Public,
        }
    }

    /// Whether `--azure-cloud` asks for other built-ins than the settings do.
    pub fn changes_edition(&self, settings: &Settings) -> bool {
        self.edition(settings) != Self::default().edition(settings)
    }

    /// Loads the folders of `--definitions`.
    pub fn definitions(&self, settings: &Settings, folders: &[PathBuf]) -> Result<AzureInventory> {
        let mut library = AzureInventory::default();
        for folder in folders {
            azure::definitions(folder, self.edition(settings), &mut library)?;
        }
        Ok(library)
    }

    /// Objects without an id are placed only where exactly one scope is named.
    pub fn source_options(&self, settings: &Settings) -> azure::Options {
        azure::Options {
            scope: if let [only] = self.scopes(settings) {
                Some(scope::from_short_form(only))
            } else {
                None
            },
            edition: self.edition(settings),
            epac_environment: settings.epac_environment.clone(),
            landing_zones: settings.landing_zones.clone(),
        }
    }

    /// Reads the tenant. `library` holds the definitions of `--definitions`.
    pub fn read(
        &self,
        settings: &Settings,
        timeout: Duration,
        sources: &[&AzureInventory],
        library: &AzureInventory,
        extent: Extent,
    ) -> Result<AzureInventory> {
        if let Some(item) = sources
            .iter()
            .flat_map(|source| source.declared())
            .find(|item| item.object.id.is_empty())
        {
            bail!(
                "{} has no \"id\", so its place in Azure is not known\nhint: name one scope with --azure-scope, or pass --resource ID",
                item.origin
            );
        }
        let access = Access {
            cloud: self.cloud(settings),
            // Not a setting, so that a pull request cannot send the token elsewhere.
            endpoint: self.endpoint.clone().or_else(|| variable("POLDRIFT_AZURE_ENDPOINT")),
            managed_identity: self.managed_identity || settings.managed_identity,
            api_versions: settings.api_versions.clone(),
            timeout,
        };
        Ok(read(
            &access,
            &FetchRequest { sources, library, scopes: self.scopes(settings), extent },
        )?)
    }
}

#[cfg(feature = "azure")]
use crate::fetch::azure::read;

#[cfg(not(feature = "azure"))]
fn read(_: &Access, _: &FetchRequest<'_>) -> Result<AzureInventory, crate::util::Problem> {
    Err(crate::util::Problem::about(
        "this poldrift",
        "was built without the `azure` feature",
        "install it with the default features, or use --against DIR",
    ))
}

/// Expands the landing zones libraries among the sources of a check. They build on each other, so
/// they are expanded as one. Returns the sources that are left to read.
pub fn take_libraries<'a>(
    sources: &'a [PathBuf],
    options: &azure::Options,
) -> Result<(Inventory, Vec<&'a Path>)> {
    let (libraries, mut others): (Vec<_>, Vec<_>) =
        sources.iter().map(PathBuf::as_path).partition(|path| landing_zones::is_library(path));
    if libraries.is_empty() {
        return Ok((Inventory::default(), others));
    }
    let mut settings = options.landing_zones.clone();
    for &path in others.iter().filter(|path| path.is_file()) {
        if landing_zones::is_variable_file(path) || detect::terraform(&Input::read(path)?).is_some()
        {
            settings.inputs.push(path.to_owned());
        }
    }
    others.retain(|path| !landing_zones::is_variable_file(path));
    Ok((landing_zones::read(&libraries, &settings)?, others))
}

/// Adds the expanded libraries to what the other sources declare, and says what a check leaves out.
pub fn finish_declared(declared: &mut Inventory, mut libraries: Inventory) {
    // The module's own plan has each object exactly as it is deployed.
    libraries.azure.items.retain(|key, _| {
        declared.azure.items.get(key).is_none_or(|item| item.origin.address.is_none())
    });
    declared.unite(libraries);
    let roles = declared.azure.roles.values().filter(|item| item.is_declared).count();
    if roles > 0 {
        declared.warnings.push(format!("`check` does not compare custom roles, of which the sources have {roles}\nhint: `plan` and `diff` compare them"));
    }
    let identities: Vec<_> = declared.azure.items.values().flat_map(Item::all_principals).collect();
    let is_of_identity =
        |grant: &&Grant| grant.principal.as_ref().is_some_and(|own| identities.contains(own));
    let grants = declared.azure.grants.iter().filter(|grant| !is_of_identity(grant)).count();
    if grants > 0 {
        declared.warnings.push(format!(
            "`check` compares only the role assignments of remediation identities, and leaves out {}\n\
             hint: `plan` and `diff` compare them all",
            count(grants, "other role assignment")
        ));
    }
    let items = || declared.azure.items.values();
    let referred: Vec<_> = items()
        .flat_map(|item| item.object.references())
        .map(|(id, _)| id.to_lowercase())
        .collect();
    let is_idle = |key: String| !referred.contains(&key);
    let idle = items()
        .filter(|item| {
            item.object.is_built_in() && item.origin.address.is_none() && is_idle(item.object.key())
        })
        .count();
    if idle > 0 {
        declared.warnings.push(format!("the sources have {} with a built-in's id and no assignment; Azure keeps those, so they are not checked", count(idle, "definition")));
    }
}
