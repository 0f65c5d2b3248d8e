//! Text to an inventory: policy files, policy folders, and Terraform's plans and states.

pub mod aws;
pub mod azure;
pub mod folder;
pub mod input;
pub mod layout;
pub mod terraform;
pub mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;

use self::aws::{authorization, policy_file};
use self::input::Input;
use crate::inventory::aws::{Content, Entry, Identity, Target, TargetType};
use crate::inventory::{Inventory, Origin};
use crate::policy::aws::Policy;

/// A policy file that is kept outside the folder layout, and what it is attached to.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    pub path: PathBuf,
    pub resource: String,
    /// The name of the inline policy, if it is one.
    pub inline: Option<String>,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Template variables. `None` where files are not templates.
    pub variables: Option<BTreeMap<String, String>>,
    pub mappings: Vec<Mapping>,
    /// Whether Terraform declares an exact set only through its `*_exclusive` resources.
    pub only_marked_exclusive: bool,
    /// Whether a bucket that declares neither an ACL nor a public access block is taken as private.
    pub all_bucket_access: bool,
    /// The account of resources that a plan gives none for.
    pub account: Option<String>,
    pub module: Option<terraform::Module>,
    pub landing_zones: azure::landing_zones::Settings,
}

impl Options {
    fn is_mapped(&self, path: &Path) -> bool {
        self.mappings.iter().any(|mapping| is_same_file(&mapping.path, path))
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// What one source declares. `resource` is what a bare policy file is attached to.
pub fn read(path: &Path, resource: Option<&str>, options: &Options) -> Result<Inventory> {
    if path.is_dir() {
        return folder::read(path, options);
    }
    let input = Input::read(path)?;
    if let Some(id) = resource.filter(|resource| resource.starts_with('/')) {
        return Ok(Inventory { azure: azure::read(&input, Some(id))?, ..Inventory::default() });
    }
    if let Some(inventory) = many_targets(&input, options) {
        return inventory;
    }
    let mapping = options.mappings.iter().find(|mapping| is_same_file(&mapping.path, path));
    match (resource, mapping) {
        (Some(resource), _) => attached_file(input, resource, None, options),
        (None, Some(mapping)) => {
            attached_file(input, &mapping.resource, mapping.inline.as_deref(), options)
        }
        (None, None) => match policy_file::read(&input) {
            Ok(Some(document)) if document.text.contains("Statement") => {
                bail!(
                    "{} is a single policy; say what it is attached to with --resource ARN",
                    input.label
                )
            }
            Ok(_) => bail!(
                "{} is neither a policy nor a plan or state; {}",
                input.label,
                terraform::HOW_TO_PLAN
            ),
            Err(error) => bail!("{error}"),
        },
    }
}

/// What a file holds that names its own targets. `None` for any other, such as a bare policy.
pub fn many_targets(input: &Input, options: &Options) -> Option<Result<Inventory>> {
    if terraform::is_terraform(&input.text) {
        Some(terraform::declared(input, options))
    } else if azure::is_azure(&input.text) {
        Some(azure::read(input, None).map(|azure| Inventory { azure, ..Inventory::default() }))
    } else {
        authorization::is_details(&input.text).then(|| authorization::read(input))
    }
}

pub fn read_mapped(mapping: &Mapping, options: &Options) -> Result<Inventory> {
    attached_file(
        Input::read(&mapping.path)?,
        &mapping.resource,
        mapping.inline.as_deref(),
        options,
    )
}

/// A file on a role is its trust policy if it names principals. Otherwise, and on a user or group,
/// it is the inline policy called `inline`, or failing that, all of its inline policies.
fn attached_file(
    input: Input,
    resource: &str,
    inline: Option<&str>,
    options: &Options,
) -> Result<Inventory> {
    let origin = Origin::file(&input.label);
    let stem = Path::new(&input.label)
        .file_stem()
        .map(|stem| stem.to_string_lossy().into_owned())
        .unwrap_or_default();
    let content =
        folder::policy(input, options.variables.as_ref()).unwrap_or_else(Content::ReadFailed);
    let names_nobody = match &content {
        Content::Policy(document) => {
            Policy::parse(&document.text, None).is_ok_and(|policy| !policy.names_principals())
        }
        other => *other == Content::NoPolicy,
    };
    let candidates = TargetType::ALL
        .into_iter()
        .filter(|&of| of != TargetType::Trust || (inline.is_none() && !names_nobody));
    let target =
        candidates.filter(|of| of.row().policy.is_some()).find_map(|of| match of.row().arn.0 {
            "organizations" => guardrail(of, resource),
            _ => Target::from_arn(of, resource),
        });
    let target = target.ok_or_else(|| {
        anyhow!(
            "{resource:?} is not the ARN of something that has a policy; write one such as \
             arn:aws:s3:::BUCKET or arn:aws:iam::ACCOUNT:role/NAME"
        )
    })?;
    let content = if target.target_type.is_identity() {
        let mut identity = Identity::default();
        identity.inline.exact = inline.is_none();
        identity.inline.items.extend(
            Some((inline.unwrap_or(&stem).to_owned(), content))
                .filter(|(_, content)| *content != Content::NoPolicy),
        );
        Content::Identity(Box::new(identity))
    } else {
        content
    };
    let mut inventory = Inventory::default();
    inventory.aws.home.partition =
        crate::policy::aws::arn::Arn::parse(resource).map(|arn| arn.partition.to_owned());
    inventory
        .aws
        .declare(target, Entry { origin, ..Entry::from(content).with_arn(Some(resource)) });
    Ok(inventory)
}

/// An organization's policy, named by its id until its name is known.
fn guardrail(of: TargetType, arn: &str) -> Option<Target> {
    let word = match of {
        TargetType::Scp => "/service_control_policy/",
        TargetType::Rcp => "/resource_control_policy/",
        _ => return None,
    };
    Some(Target::new(of, arn.split_once(word)?.1, None, None))
}

/// Reads a file of ours that has a `version`, unless a later release wrote it.
pub fn versioned<T: DeserializeOwned>(input: &Input, what: &str, newest: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: Option<serde_json::Value>,
    }
    match input
        .parse::<Versioned>()
        .map_err(|error| anyhow!(error))?
        .version
        .and_then(|version| version.as_u64())
    {
        None => bail!("{} is not a poldrift {what}: it has no version", input.label),
        Some(version) if version > newest.into() => {
            bail!("{} is a {what} of version {version}, which needs a newer poldrift", input.label)
        }
        Some(_) => input.parse().map_err(|error| anyhow!(error)),
    }
}
