//! One policy file, attached to what `--resource` or a `[[files]]` setting names.

use std::path::Path;

use super::aws::policy_file;
use super::input::Input;
use super::options::{Mapping, Options};
use super::template;
use crate::inventory::aws::{Content, Entry, Extent, Identity, Target, TargetType};
use crate::inventory::{Inventory, Origin};
use crate::policy::aws::Policy;
use crate::policy::aws::arn::Arn;
use crate::util::Problem;

pub fn read_mapped(mapping: &Mapping, options: &Options) -> Result<Inventory, Problem> {
    read(Input::read(&mapping.path)?, &mapping.resource, mapping.inline.as_deref(), options)
}

/// A file on a role is its trust policy if it names principals. Otherwise, and on a user or group,
/// it is the inline policy called `inline`, or failing that, all of its inline policies.
pub fn read(
    input: Input,
    resource: &str,
    inline: Option<&str>,
    options: &Options,
) -> Result<Inventory, Problem> {
    tracing::info!("{} is taken for the policy of {resource}", input.label);
    let origin = Origin::file(&input.label);
    let stem =
        Path::new(&input.label).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut content = template::render(input, &options.variables)
        .and_then(|input| policy_file::content(&input))
        .unwrap_or_else(Content::from);
    let names_nobody = match &content {
        Content::Policy(document) => {
            Policy::parse(&document.text, None).is_ok_and(|policy| !policy.names_principals())
        }
        other => *other == Content::NoPolicy,
    };
    let may_be_trust = inline.is_none() && !names_nobody;
    let target = TargetType::ALL
        .into_iter()
        .filter(|&target_type| {
            target_type.row().policy.is_some() && (may_be_trust || target_type != TargetType::Trust)
        })
        .find_map(|target_type| match target_type.row().extent {
            Extent::Organization => guardrail(target_type, resource),
            Extent::Account | Extent::Region => Target::from_arn(target_type, resource),
        });
    let Some(target) = target else {
        return Err(Problem::about(
            format!("{resource:?}"),
            "is not the ARN of something that has a policy",
            "write one such as arn:aws:s3:::BUCKET or arn:aws:iam::ACCOUNT:role/NAME",
        ));
    };
    if target.target_type.is_identity() {
        let mut identity = Identity::default();
        identity.inline.exact = inline.is_none();
        if content != Content::NoPolicy {
            identity.inline.items.insert(inline.unwrap_or(&stem).to_owned(), content);
        }
        content = Content::Identity(Box::new(identity));
    }
    let mut inventory = Inventory::default();
    inventory.aws.home.partition = Arn::parse(resource).map(|arn| arn.partition.to_owned());
    inventory
        .aws
        .declare(target, Entry { origin, ..Entry::from(content).with_arn(Some(resource)) });
    Ok(inventory)
}

/// An organization's policy, named by its id until its name is known.
fn guardrail(target_type: TargetType, arn: &str) -> Option<Target> {
    let word = match target_type {
        TargetType::Scp => "/service_control_policy/",
        TargetType::Rcp => "/resource_control_policy/",
        _ => return None,
    };
    Some(Target::new(target_type, arn.split_once(word)?.1, None, None))
}
