//! Reads a folder: a policy folder, a snapshot, or a tree of Terraform plans and states.

pub use super::layout;
pub use super::walk::{files, is_yaml};
pub mod manifest;
pub mod snapshot;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};

use self::layout::Part;
use self::manifest::Manifest;
use super::aws::policy_file;
use super::azure::landing_zones;
use super::input::{Input, without_comments};
use super::{Options, terraform};
use crate::inventory::aws::{
    Content, DeclaredSet, Entry, Guardrails, Identity, Target, TargetType,
};
use crate::inventory::{Inventory, Origin};

pub fn read(folder: &Path, options: &Options) -> Result<Inventory> {
    if folder.join(manifest::PENDING).exists() {
        bail!(
            "a pull into {0} was interrupted; finish it with `poldrift pull {0}`",
            folder.display()
        );
    }
    let manifest = Manifest::read(folder)?;
    if manifest.is_none() && landing_zones::is_library(folder) {
        return Ok(Inventory {
            azure: landing_zones::expand(&[folder], &options.landing_zones)?,
            ..Inventory::default()
        });
    }
    // What was pulled is no template, whatever it looks like.
    let variables = options.variables.as_ref().filter(|_| manifest.is_none());
    let mut inventory = Inventory::default();
    let (mut strays, mut has_terraform) = (Vec::new(), false);
    for (path, relative) in files(folder)? {
        if relative == manifest::FILE_NAME || options.is_mapped(&path) {
            continue;
        }
        let label = super::input::label(&path);
        let input = Input::read(&path).map_err(|error| format!("{error:#}"));
        let slot = layout::parse(&relative);
        match (input, slot) {
            (Ok(input), _) if let Some(declared) = super::many_targets(&input, options) => {
                has_terraform |= terraform::is_terraform(&input.text);
                match declared {
                    Ok(declared) => inventory.unite(declared),
                    Err(error) => inventory.faults.push((label, format!("{error:#}"))),
                }
            }
            // A repository has YAML for many purposes, and only a policy among it is a stray.
            (Ok(input), None) if is_yaml(&path) => {
                strays.extend(input.text.contains("Statement:").then_some(label))
            }
            (input, Some((target, part))) => {
                let content = input.and_then(|input| content(input, &target, &part, variables));
                let mut entry = Entry::from(content.unwrap_or_else(Content::ReadFailed));
                let file = if target.target_type.is_identity() {
                    identity_folder(&label, &part)
                } else {
                    label
                };
                entry.origin = Origin::file(file);
                if let Some(record) =
                    manifest.as_ref().and_then(|manifest| manifest.files.get(&relative))
                {
                    (entry.arn, entry.aws_owned) = (record.arn.clone(), record.aws_owned);
                }
                if target.is_aws_managed() {
                    entry.claim = crate::inventory::aws::Claim::Reference;
                }
                inventory.aws.declare(target, entry);
            }
            (Ok(input), None) if layout::split_account(&relative).0 == layout::TREE => {
                match input.parse() {
                    Ok(tree) => inventory.aws.tree = tree,
                    Err(error) => inventory.faults.push((label, error.to_string())),
                }
            }
            (Ok(input), None) => {
                match crate::util::json::Node::parse(&without_comments(&input.text)) {
                    Ok(_) => strays.push(label),
                    Err(error) => inventory.faults.push((label, error.in_place(&input.label))),
                }
            }
            (Err(error), None) => inventory.faults.push((label, error)),
        }
    }
    // Beside plans, other JSON is normal. In a policy folder it is a policy that nobody checks.
    for label in strays.into_iter().filter(|_| !has_terraform) {
        let error = format!(
            "{label} maps to no resource; move it to a path such as s3/<bucket>.json, or map it \
             under [[files]] in poldrift.toml"
        );
        inventory.faults.push((label, error));
    }
    if let Some(manifest) = manifest {
        apply_manifest(manifest, &mut inventory);
    }
    Ok(inventory)
}

fn identity_folder(file: &str, part: &Part) -> String {
    let levels = if matches!(part, Part::Inline(_)) { 2 } else { 1 };
    Path::new(file)
        .ancestors()
        .nth(levels)
        .map_or_else(|| file.to_owned(), |folder| folder.display().to_string())
}

fn apply_manifest(manifest: Manifest, inventory: &mut Inventory) {
    inventory.aws.home = manifest.home;
    inventory.azure.reach = Some(manifest.azure.unwrap_or_default());
    inventory.aws.principal_ids = manifest.principal_ids;
    let mut listed: BTreeMap<_, _> =
        manifest.covered.into_iter().map(|area| (area, None)).collect();
    for failure in manifest.failed {
        let error = format!("it could not be read when the snapshot was taken: {}", failure.error);
        // A file that is there is from an earlier pull, and says nothing about this one.
        let is_stale = |target: &Target| {
            crate::inventory::aws::Area::of(target) == failure.area
                && failure.name.as_ref().is_none_or(|name| *name == target.name)
        };
        inventory.aws.entries.retain(|target, _| !is_stale(target));
        match &failure.name {
            Some(name) => drop(
                inventory
                    .aws
                    .entries
                    .insert(failure.area.target(name), Content::ReadFailed(error).into()),
            ),
            None => drop(listed.insert(failure.area, Some(error))),
        }
    }
    inventory.aws.listed = Some(listed);
}

/// A policy file's content. `variables` is `None` where the text is no template.
pub fn policy(
    mut input: Input,
    variables: Option<&BTreeMap<String, String>>,
) -> Result<Content, String> {
    if let Some(variables) = variables {
        policy_file::fill_template(&mut input, variables)?;
    }
    Ok(policy_file::read(&input)?.map_or(Content::NoPolicy, Content::Policy))
}

fn content(
    mut input: Input,
    target: &Target,
    part: &Part,
    variables: Option<&BTreeMap<String, String>>,
) -> Result<Content, String> {
    if let Some(variables) = variables {
        policy_file::fill_template(&mut input, variables)?;
    }
    let names = || {
        input
            .parse::<Option<BTreeSet<String>>>()
            .map(Option::unwrap_or_default)
            .map_err(|error| error.to_string())
    };
    let policies = |arns: BTreeSet<String>| {
        let each =
            arns.into_iter().map(|arn| match Target::from_arn(TargetType::ManagedPolicy, &arn) {
                Some(policy) => Ok((policy, Some(arn))),
                None => Err(format!(
                    "{}: {arn:?} is not a policy's ARN; write arn:aws:iam::ACCOUNT:policy/NAME",
                    input.label
                )),
            });
        each.collect::<Result<Vec<_>, _>>().map(DeclaredSet::exactly)
    };
    let named = |of: TargetType| {
        Ok::<_, String>(DeclaredSet::exactly(
            names()?
                .into_iter()
                .map(|name| (Target { target_type: of, name, ..target.clone() }, ())),
        ))
    };
    let mut identity = Identity { inline: DeclaredSet::exactly([]), ..Identity::default() };
    match (part, target.target_type) {
        (Part::Whole, TargetType::BucketAccess) => {
            return Ok(Content::BucketAccess(
                input
                    .parse::<Option<_>>()
                    .map_err(|error| error.to_string())?
                    .unwrap_or_else(no_access),
            ));
        }
        (Part::Whole, TargetType::OidcProvider) => return oidc_clients(&input),
        (Part::Whole, TargetType::ScpTarget | TargetType::RcpTarget) => {
            let attached = named(target.target_type.guardrail().unwrap_or(TargetType::Scp))?;
            return Ok(Content::Guardrails(Guardrails { attached, ..Guardrails::default() }));
        }
        (Part::Whole, _) => return policy(input, None),
        (Part::Inline(name), _) => {
            let document =
                Some(policy(input, None)?).filter(|content| *content != Content::NoPolicy);
            identity.inline.items.extend(document.map(|document| (name.clone(), document)));
        }
        (Part::Attached, _) => identity.attached = policies(names()?)?,
        (Part::Groups, _) => identity.groups = named(TargetType::Group)?,
        (Part::Boundary, _) => {
            let arn = input.parse::<Option<String>>().or_else(|error| {
                input.parse::<[String; 0]>().map(|_| None).or(Err(error.to_string()))
            })?;
            identity.boundary = policies(arn.into_iter().collect())?;
        }
    }
    Ok(Content::Identity(Box::new(identity)))
}

fn no_access() -> crate::inventory::aws::BucketAccess {
    crate::inventory::aws::BucketAccess {
        grants: Some(BTreeSet::new()),
        public_access_block: Some(Default::default()),
    }
}

/// A list of client ids, bare or as `aws iam get-open-id-connect-provider` prints it.
fn oidc_clients(input: &Input) -> Result<Content, String> {
    #[derive(serde::Deserialize)]
    struct Provider {
        #[serde(rename = "ClientIDList")]
        clients: BTreeSet<String>,
    }
    let clients = if without_comments(&input.text).trim_start().starts_with('{') {
        input.parse::<Provider>().map_err(|error| error.to_string())?.clients
    } else {
        input.parse::<Option<_>>().map_err(|error| error.to_string())?.unwrap_or_default()
    };
    Ok(Content::OidcClients(clients))
}
