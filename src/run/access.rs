//! `poldrift can` and `poldrift who-can`, and the estate that they and `audit` read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::cloud::{self, CloudOptions};
use super::config::Config;
use crate::access::{self, Estate, Library};
use crate::fetch::FetchRequest;
use crate::finding::mask::Secrets;
use crate::inventory::aws::{AwsInventory, Claim, Excused, Extent, Home, Target, TargetType};
use crate::inventory::{Inventory, Selection};
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::policy::aws::{ContextValue, Key, Principal, Request, catalog};
use crate::source;
use crate::util::text::nearest;

pub enum Asked {
    /// A file that holds the request.
    File(PathBuf),
    Words {
        principal: String,
        action: String,
        resource: String,
    },
}

pub struct Question {
    pub asked: Asked,
    /// A key that is given twice has two values.
    pub context: Vec<(String, String)>,
    /// A snapshot that stands in for the cloud.
    pub against: Option<PathBuf>,
    pub cloud: CloudOptions,
    pub show_sensitive: bool,
}

/// An answer as JSON, with its secrets masked.
pub struct Reply {
    pub answer: Value,
    pub warnings: Vec<String>,
}

/// Also returns whether the request is allowed.
pub fn can(question: &Question, config: &Config) -> Result<(Reply, bool)> {
    let request = request(question)?;
    ensure_is_caller(&request.principal)?;
    let identity = access::can::identity_of(&request.principal);
    let resources = access::targets_at(&request.action, &request.resource);
    let is_needed = |target: &Target| {
        let is_it = |wanted: &Target| {
            wanted.name == target.name
                && (wanted.account.is_none()
                    || target.account.is_none()
                    || wanted.account == target.account)
        };
        target.target_type.row().extent == Extent::Organization
            || matches!(target.target_type, TargetType::AccountBlock | TargetType::EbsBlock)
            || identity.iter().chain(&resources).any(is_it)
    };
    let found = read_estate(question, &request, config, Some(&is_needed))?;
    let library = Library::new([&found.aws]);
    let answer = access::can::can(&Estate::new(&library, &found.aws), &request);
    let is_allowed = answer.decision == access::can::Decision::Allowed;
    Ok((reply(question, &request, &found, &answer)?, is_allowed))
}

pub fn who_can(question: &Question, config: &Config) -> Result<Reply> {
    let request = request(question)?;
    let found = read_estate(question, &request, config, None)?;
    let library = Library::new([&found.aws]);
    let answer = access::who_can::who_can(&Estate::new(&library, &found.aws), &request);
    reply(question, &request, &found, &answer)
}

fn request(question: &Question) -> Result<Request> {
    let mut request = match &question.asked {
        Asked::File(path) => super::eval::request(path, None)?,
        Asked::Words { principal, action, resource } => Request {
            principal: Principal::caller(principal),
            action: action.clone(),
            resource: resource.clone(),
            context: Default::default(),
        },
    };
    let Request { action, resource, .. } = &request;
    ensure!(
        action
            .split_once(':')
            .is_some_and(|(service, name)| !service.is_empty() && !name.is_empty())
            && !action.contains(['*', '?', '/'])
            && Arn::parse(action).is_none(),
        "{action:?} is not one action\nhint: write one such as s3:GetObject, with no wildcard"
    );
    ensure!(
        resource == "*" || Arn::parse(resource).is_some(),
        "{resource:?} is not an ARN\n\
         hint: write one such as arn:aws:s3:::bucket/key, or * for an action that takes no \
         resource"
    );
    for (name, _) in &question.context {
        let given = question.context.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        let mut values: Vec<_> = given.map(|(_, value)| value.clone()).collect();
        let value = if values.len() == 1 {
            ContextValue::One(values.remove(0))
        } else {
            ContextValue::Many(values)
        };
        request.context.insert(Key::new(name), value);
    }
    Ok(request)
}

fn ensure_is_caller(principal: &Principal) -> Result<()> {
    let is_valid = match principal {
        Principal::Account(id) => is_account_id(id),
        Principal::Aws(_) => principal.arn().is_some_and(|arn| {
            matches!(arn.service, "iam" | "sts") && !arn.resource.starts_with("group/")
        }),
        Principal::Anyone
        | Principal::Service(_)
        | Principal::Federated(_)
        | Principal::CanonicalUser(_) => true,
    };
    if !is_valid {
        bail!(
            "{:?} is not a caller\n\
             hint: write the ARN of a user, role, session or provider, an account id, a service \
             such as sns.amazonaws.com, or * for an anonymous caller",
            principal.account().map_or_else(|| principal.spell("aws"), str::to_owned)
        );
    }
    Ok(())
}

fn read_estate(
    question: &Question,
    request: &Request,
    config: &Config,
    is_needed: Option<&dyn Fn(&Target) -> bool>,
) -> Result<Inventory> {
    let resource = Arn::parse(&request.resource);
    let region = resource.map(|arn| arn.region).filter(|region| !region.is_empty());
    let mut found = match (&question.against, is_needed) {
        (Some(folder), Some(is_needed)) if folder.is_dir() => read_part(folder, config, is_needed)?,
        (Some(folder), _) => cloud::snapshot(folder, &Selection::default(), config)?,
        (None, _) => {
            let mut types =
                vec![TargetType::Role, TargetType::Trust, TargetType::Scp, TargetType::Rcp];
            for target in access::targets_at(&request.action, &request.resource) {
                types.push(target.target_type);
                if target.target_type == TargetType::Bucket {
                    types.extend([TargetType::BucketAccess, TargetType::AccountBlock]);
                } else if target.target_type == TargetType::Key {
                    types.push(TargetType::KeyGrants);
                } else if target.target_type == TargetType::EbsSnapshot {
                    types.push(TargetType::EbsBlock);
                }
            }
            let selection = Selection {
                kinds: types.iter().map(|own| own.row().kind.to_owned()).collect(),
                regions: Vec::from_iter(region.map(str::to_owned)),
                ..Selection::default()
            };
            list_cloud(&question.cloud, &selection, config)?
        }
    };
    // A policy folder need not name its account or region, and the request does.
    let account = resource.map(|arn| arn.account).filter(|id| is_account_id(id));
    let asked = Home {
        partition: None,
        account: account.or(request.principal.account()).map(str::to_owned),
        region: region.map(str::to_owned),
    };
    if found.aws.listed.is_none() {
        let home = found.aws.home.clone().or(&asked);
        found.aws.locate(&home, &AwsInventory::default());
    }
    Ok(found)
}

fn read_part(
    folder: &Path,
    config: &Config,
    is_needed: &dyn Fn(&Target) -> bool,
) -> Result<Inventory> {
    let options = source::Options {
        mappings: Vec::new(),
        trust: source::Trust::Live,
        ..config.source_options()
    };
    Ok(source::folder::read_part(folder, &options, is_needed)?)
}

/// Everything in AWS that the selection names.
pub fn list_cloud(
    options: &CloudOptions,
    selection: &Selection,
    config: &Config,
) -> Result<Inventory> {
    let order = FetchRequest {
        sources: &[],
        listing: Some(selection),
        regions: cloud::regions(selection, config),
    };
    let mut found = options.connect(selection, config)?.read(&order)?;
    let excused = Excused::new(&found.aws, &[], Claim::Explicit, &selection.kinds);
    excused.forgive(&mut found.aws);
    found.warnings.extend(excused.warnings());
    Ok(found)
}

fn reply(
    question: &Question,
    request: &Request,
    found: &Inventory,
    answer: &impl Serialize,
) -> Result<Reply> {
    let mut answer = serde_json::to_value(answer)?;
    if !question.show_sensitive {
        let mut secrets = Secrets::default();
        secrets.add_inventory(found);
        secrets.mask_json(&mut answer);
    }
    let mut warnings = found.warnings.clone();
    warnings.extend(found.faults.iter().map(|(_, fault)| fault.clone()));
    warnings.extend(doubt_about(request));
    Ok(Reply { answer, warnings })
}

/// A warning about a request that AWS would never see. The set of actions is open, so it is no error.
fn doubt_about(request: &Request) -> Option<String> {
    let Request { action, resource, .. } = request;
    let lower = action.to_ascii_lowercase();
    if catalog::action(&lower).is_none() {
        let known = catalog::actions_starting(lower.split_inclusive(':').next()?.as_bytes());
        let hint = nearest(action, known.map(|known| known.name))
            .map(|meant| format!("\nhint: did you mean {meant}?"));
        return Some(format!(
            "{action} is not an action that poldrift knows{}",
            hint.unwrap_or_default()
        ));
    }
    let is_seen = crate::policy::aws::Scope::default().sees(&lower, resource);
    (!is_seen).then(|| {
        format!(
            "S3 never asks about {action} on {resource}\n\
             hint: an object's ARN has a key after the bucket, and a bucket's has none"
        )
    })
}
