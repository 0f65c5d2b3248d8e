//! `poldrift.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use toml::Spanned;

use super::azure::AzureOptions;
use super::names;
use crate::compare::Settings;
use crate::decide::aws::Trusted;
use crate::fetch::AccountAccess;
use crate::finding::accept::Acceptance;
use crate::inventory::aws::organization::Rule;
use crate::inventory::azure::AzureInventory;
use crate::source;
use crate::source::Mapping;
use crate::source::input::Input;
use crate::source::terraform;
use crate::util::Problem;
use crate::util::json::TextError;

pub const FILE_NAME: &str = "poldrift.toml";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 4 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<u32>,
    pub regions: Vec<String>,
    /// Patterns of targets to leave out, as for `--exclude`.
    pub exclude: Vec<String>,
    pub profiles: Vec<String>,
    pub role: Option<String>,
    pub organization: bool,
    pub accounts: Vec<AccountAccess>,
    exclusive: Exclusive,
    pub guardrails: Vec<Rule>,
    quotas: Quotas,
    trusted: Trusted,
    pub files: Vec<Mapping>,
    variables: BTreeMap<String, toml::Value>,
    pub accept: Vec<Acceptance>,
    pub azure: super::azure::Settings,
    /// What the folders of Azure definitions hold.
    #[serde(skip)]
    pub definitions: std::sync::Arc<AzureInventory>,
    /// Those folders.
    #[serde(skip)]
    pub definition_folders: Vec<PathBuf>,
    /// Where it was read from.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

/// Which Terraform resources declare all that is attached to them.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Exclusive {
    #[default]
    All,
    /// Only those with an `*_exclusive` resource.
    Marked,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Quotas {
    scp: Option<std::num::NonZeroUsize>,
    rcp: Option<std::num::NonZeroUsize>,
}

impl Config {
    /// The named file, or the one in `POLDRIFT_CONFIG`, or the nearest `poldrift.toml`.
    pub fn locate(named: Option<PathBuf>) -> Option<PathBuf> {
        let from_environment = || {
            std::env::var_os("POLDRIFT_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from)
        };
        named.or_else(from_environment).or_else(nearest)
    }

    pub fn find(named: Option<PathBuf>) -> Result<Self> {
        Self::locate(named).map_or_else(|| Ok(Self::default()), Self::read)
    }

    /// Loads the Azure definitions in these folders, and in those that the settings name.
    pub fn with_definitions(mut self, folders: &[PathBuf]) -> Result<Self> {
        self.definition_folders = [folders, &self.azure.definitions].concat();
        let definitions =
            AzureOptions::default().definitions(&self.azure, &self.definition_folders)?;
        self.definitions = definitions.into();
        Ok(self)
    }

    pub fn read(path: PathBuf) -> Result<Self> {
        let Input { label, text } = Input::read_at_most(&path, MAX_BYTES)?;
        let located = |error: toml::de::Error| {
            anyhow!(
                TextError::at(
                    &text,
                    error.span().map_or(0, |span| span.start),
                    advice(&error, &text)
                )
                .in_place(&label)
            )
        };
        let table: toml::Table = toml::from_str(&text).map_err(located)?;
        if let Some(version) = table
            .get("version")
            .and_then(toml::Value::as_integer)
            .filter(|&version| version > VERSION.into())
        {
            bail!("{label} has version {version}, which needs a newer poldrift");
        }
        let mut config: Self = toml::from_str(&text).map_err(located)?;
        toml::from_str::<Names>(&text)
            .map_err(located)?
            .validate(&text)
            .map_err(|error| Problem::in_text(&label, error))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths = config
            .files
            .iter_mut()
            .map(|mapping| &mut mapping.path)
            .chain(&mut config.azure.definitions)
            .chain(&mut config.azure.landing_zones.libraries)
            .chain(&mut config.azure.landing_zones.inputs);
        for path in paths {
            *path = folder.join(&path);
        }
        tracing::info!("the settings are those in {label}");
        config.path = Some(path);
        Ok(config)
    }

    pub fn source_options(&self) -> source::Options {
        let text =
            |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        source::Options {
            variables: self
                .variables
                .iter()
                .map(|(name, value)| (name.clone(), text(value)))
                .collect(),
            mappings: self.files.clone(),
            azure: AzureOptions::default().source_options(&self.azure),
            terraform: terraform::Options {
                only_marked_exclusive: self.exclusive == Exclusive::Marked,
                ..Default::default()
            },
            ..source::Options::default()
        }
    }

    pub fn settings(&self, show_spelling: bool) -> Settings {
        let mut trusted = self.trusted.clone();
        trusted.accounts.extend(self.accounts.iter().map(|account| account.id.clone()));
        Settings {
            show_spelling,
            trusted,
            definitions: std::sync::Arc::clone(&self.definitions),
            now: jiff::Timestamp::now().as_second(),
            scp_quota: self.quotas.scp.map(Into::into),
            rcp_quota: self.quotas.rcp.map(Into::into),
            ..Settings::default()
        }
    }
}

/// The settings that must be well-formed names, each with its place in the file.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    regions: Vec<Spanned<String>>,
    accounts: Vec<Named>,
    trusted: TrustedNames,
    files: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "id", alias = "resource")]
    name: Spanned<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TrustedNames {
    accounts: Vec<Spanned<String>>,
}

impl Names {
    fn validate(&self, text: &str) -> Result<(), TextError> {
        let check = |value: &Spanned<String>, parse: fn(&str) -> Result<String, &'static str>| {
            parse(value.get_ref()).map_err(|why| {
                TextError::at(
                    text,
                    value.span().start,
                    format!("{:?} is not valid here\nhint: {why}", value.get_ref()),
                )
            })
        };
        for account in
            self.accounts.iter().map(|account| &account.name).chain(&self.trusted.accounts)
        {
            check(account, names::account_id)?;
        }
        for region in &self.regions {
            check(region, names::region_or_all)?;
        }
        for file in &self.files {
            check(&file.name, names::arn)?;
        }
        Ok(())
    }
}

/// How many folders up the repository's root is. Outside a repository the current folder stands
/// for it, so that no stranger's settings are picked up.
pub fn levels_to_root() -> usize {
    let Ok(here) = std::env::current_dir() else { return 0 };
    here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0)
}

fn nearest() -> Option<PathBuf> {
    (0..=levels_to_root())
        .map(|level| std::iter::repeat_n("..", level).chain([FILE_NAME]).collect::<PathBuf>())
        .find(|path| path.exists())
}

/// serde lists the valid names in backquotes after the unknown one.
fn advice(error: &toml::de::Error, text: &str) -> String {
    let message = error.message().trim();
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let line = error
        .span()
        .and_then(|span| text.get(span.start..))
        .and_then(|rest| rest.lines().next())
        .unwrap_or_default();
    match names.split_first() {
        Some((unknown, valid)) if message.starts_with("unknown ") => {
            let noun = if message.starts_with("unknown field") { "setting" } else { "value" };
            format!(
                "unknown {noun} {unknown:?}\nhint: {}",
                crate::util::text::suggest(unknown, valid)
            )
        }
        _ if line.contains(['“', '”', '‘', '’']) => {
            format!("{message}\nhint: replace the curly quotes with straight ones (\")")
        }
        _ if message.ends_with("expected struct AccountAccess") => {
            "`accounts` is not a list of ids here\nhint: put trusted accounts below a line [trusted], \
             and each account to read in an [[accounts]] table"
                .to_owned()
        }
        _ if message.ends_with("expected a string") => format!("{message}\nhint: put it in quotes"),
        _ if message.starts_with("missing field") => format!("{message}\nhint: add it to this table"),
        _ if message.starts_with("carriage return") => {
            format!("{message}\nhint: save the file with Unix or Windows line endings")
        }
        _ => {
            let hint = crate::util::hint::for_pasted(text)
                .unwrap_or("docs/reference/settings.md shows the form of each setting");
            format!("{message}\nhint: {hint}")
        }
    }
}
