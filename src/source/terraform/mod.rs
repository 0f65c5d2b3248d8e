//! Terraform's and OpenTofu's plans and states.

mod aws;
mod azure;
mod eval;
mod hierarchy;
mod names;
mod plan;
mod view;

use std::collections::BTreeSet;

use anyhow::{Result, bail};

pub use aws::lambda::CONDITIONS as LAMBDA_CONDITIONS;

use self::eval::{Evaluator, Trouble};
use self::names::Names;
use self::plan::file::{File, Form};
use self::plan::schema;
use self::view::{InventoryBuilder, PlanStage};
use super::Options;
use super::input::Input;
use crate::inventory::aws::{Claim, Content, Target, TargetType};
use crate::inventory::{Inventory, Timeline, Unchecked};
use crate::policy::aws::arn::{Arn, partition_of_region};

pub const HOW_TO_PLAN: &str =
    "run `terraform plan -out plan.bin`, then `terraform show -json plan.bin`";

/// The folder of a plan's root module.
#[derive(Clone)]
pub struct Module {
    folder: std::path::PathBuf,
    /// Whether the user named it, so that it must be of use.
    is_named: bool,
}

impl Module {
    /// By default the current folder, if it has Terraform files.
    pub fn at(named: Option<&std::path::Path>) -> Option<Self> {
        let module =
            Self { folder: named.unwrap_or(".".as_ref()).to_owned(), is_named: named.is_some() };
        (module.is_named || !eval::files_in(&module.folder).is_empty()).then_some(module)
    }
}

/// Whether the text is, or was meant to be, something that Terraform wrote.
pub fn is_terraform(text: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "\"format_version\"",
        "\"terraform_version\"",
        "\"lineage\"",
        "\"@level\"",
        " will perform the following actions",
        "No changes. ",
    ];
    // In a policy such a word could only be a value, and then no colon follows it.
    SIGNS.iter().any(|sign| {
        let is_key = |(at, _): (usize, &str)| {
            !sign.starts_with('"') || text[at + sign.len()..].trim_start().starts_with(':')
        };
        text.match_indices(sign).any(is_key)
            && (sign.starts_with('"') || !text.trim_start().starts_with('{'))
    })
}

/// Whether a file in a folder of plans is one, or failed to be one. States and other JSON are not.
pub fn is_meant_as_plan(text: &str) -> bool {
    let is_state = |members: Vec<crate::util::json::Member<'_>>| {
        members
            .iter()
            .all(|member| !schema::PLAN_MEMBERS.contains(&&*member.key) && member.key != "@level")
    };
    text.trim().is_empty()
        || (is_terraform(text)
            && !crate::util::json::Node::parse(text)
                .ok()
                .and_then(crate::util::json::Node::members)
                .is_some_and(is_state))
}

/// What a plan or state declares.
pub fn declared(input: &Input, options: &Options) -> Result<Inventory> {
    let file = File::read(input, options.module.is_some())?;
    let names = Names::new(&file, options.account.as_deref());
    let (source, remark) = source(&file, &names, options)?;
    let mut inventory = build(&file, &names, source.as_ref(), options, PlanStage::Declared);
    ensure_match(&file, source)?;
    inventory.warnings.extend(remark);
    let types: BTreeSet<_> = file.uncovered.iter().map(|(_, of, _)| of.as_str()).collect();
    if !types.is_empty() {
        let types = types.into_iter().collect::<Vec<_>>().join(", ");
        inventory.warnings.push(format!(
            "{} has policies of types that are not covered, and so not checked: {types}",
            file.label
        ));
    }
    inventory.warnings.extend(file.escapes.iter().map(|Unchecked { address, reason, .. }| {
        format!("{address} is not as declared, which is not checked: at the next apply, {reason}")
    }));
    inventory.warnings.extend(warning(&file));
    inventory.secrets = file.secrets.0;
    Ok(inventory)
}

/// What a plan changes. With `for_live`, also what it found in the cloud, to hold against it again.
pub fn timeline(
    input: &Input,
    options: &Options,
    for_live: bool,
) -> Result<(Timeline, Option<Inventory>)> {
    let file = File::read(input, options.module.is_some())?;
    if file.form == Form::State {
        bail!(
            "{} is a state, which changes nothing; use `poldrift check`, or {HOW_TO_PLAN}",
            file.label
        );
    }
    let names = Names::new(&file, options.account.as_deref());
    let (source, remark) = source(&file, &names, options)?;
    let view = |view| build(&file, &names, source.as_ref(), options, view);
    let sides = if file.form == Form::RefreshOnly {
        [PlanStage::Applied, PlanStage::Refreshed]
    } else {
        [PlanStage::Before, PlanStage::After]
    };
    let [mut before, mut after] = sides.map(view);
    follow_replacements(&mut before, &after);
    judge_through_holders(&mut before, &mut after);
    let has_drift = file.instances.iter().any(|instance| instance.applied.is_some());
    let drift = has_drift.then(|| [PlanStage::Applied, PlanStage::Refreshed].map(view));
    let current = for_live.then(|| view(PlanStage::Current));
    ensure_match(&file, source)?;
    after.warnings.extend(warning(&file).into_iter().chain(remark));
    let unchecked = file
        .uncovered
        .into_iter()
        .filter(|&(.., changes)| changes)
        .map(|(address, of, _)| Unchecked {
            reason: format!("{of} can change access, and is not covered"),
            address,
            of,
        })
        .chain(file.escapes)
        .collect();
    after.secrets = file.secrets.0;
    Ok((Timeline { before, after, drift, unchecked, file: input.label.clone() }, current))
}

/// The evaluator of the plan's source, where there is one; or a remark on why it is not used.
fn source<'f, 'a>(
    file: &'f File<'a>,
    names: &'f Names<'f, 'a>,
    options: &Options,
) -> Result<(Option<Evaluator<'f, 'a>>, Option<String>)> {
    let Some(Module { folder, is_named }) =
        options.module.as_ref().filter(|_| file.configuration.is_some())
    else {
        return Ok((None, None));
    };
    match Evaluator::new(folder, file, names) {
        Ok(evaluator) => Ok((Some(evaluator), None)),
        Err(Trouble::Mismatch(difference)) if *is_named => bail!(mismatch(file, &difference)),
        Err(trouble) if *is_named => bail!(
            "cannot use --module: {trouble}; name the root module's folder, or leave the flag out"
        ),
        Err(trouble) => Ok((
            None,
            Some(format!("the .tf files here are not used for {}: {trouble}", file.label)),
        )),
    }
}

fn mismatch(file: &File<'_>, difference: &str) -> String {
    format!(
        "the Terraform source does not match {}: {difference}; plan again, name the right folder \
         with --module, or pass --no-module",
        file.label
    )
}

fn ensure_match(file: &File<'_>, source: Option<Evaluator<'_, '_>>) -> Result<()> {
    source
        .and_then(|source| source.mismatch())
        .map_or(Ok(()), |difference| bail!(mismatch(file, &difference)))
}

fn build<'f, 'a>(
    file: &'f File<'a>,
    names: &'f Names<'f, 'a>,
    source: Option<&'f Evaluator<'f, 'a>>,
    options: &'f Options,
    view: PlanStage,
) -> Inventory {
    let mut inventory = Inventory::default();
    inventory.aws.home.account = names.only_account().map(str::to_owned);
    inventory.aws.home.partition =
        file.instances.iter().enumerate().find_map(|(index, instance)| {
            let values = instance.naming_values(names::Time::After)?;
            let of_arn =
                values.text("arn").and_then(|arn| Some(Arn::parse(&arn)?.partition.to_owned()));
            of_arn.or_else(|| Some(partition_of_region(&names.region(index, values)?).to_owned()))
        });
    InventoryBuilder { file, names, source, options, view, inventory }.build()
}

fn warning(file: &File<'_>) -> Option<String> {
    let what = match file.form {
        Form::Plan => return None,
        Form::State => {
            "is a state, not intent: state absorbs drift at each refresh, and then hides it; pass \
             a plan to be sure"
        }
        Form::Targeted => {
            "is partial: it was planned with -target, or has deferred changes, so the other \
             resources are only as the state has them"
        }
        Form::RefreshOnly => {
            "is partial: a refresh-only plan holds no changes to the code, so the last applied \
             state stands in for what is declared"
        }
    };
    Some(format!("{} {what}", file.label))
}

/// A replacement under a new name is no change in access just because its policy names it.
fn follow_replacements(before: &mut Inventory, after: &Inventory) {
    for (target, entry) in &mut before.aws.entries {
        let Some(successor) = after.aws.entries.get(target).filter(|successor| !successor.unnamed)
        else {
            continue;
        };
        let new = successor.arn.clone().or_else(|| target.arn(after.aws.home.partition()));
        let is_resource =
            target.target_type.row().policy.is_some_and(|kind| kind.service().is_some());
        if let (Some(old), Some(new), Content::Policy(document), true) =
            (&entry.arn, new, &mut entry.content, is_resource)
            && Target::from_arn(target.target_type, old).is_some_and(|old| old.name != target.name)
        {
            let renamed = ["\"", "/"].iter().fold(document.text.to_string(), |text, end| {
                text.replace(&format!("{old}{end}"), &format!("{new}{end}"))
            });
            document.text = renamed.into();
        }
        if successor.arn.is_none()
            && entry
                .arn
                .as_ref()
                .and_then(|old| Target::from_arn(target.target_type, old))
                .is_some_and(|old| old.name != target.name)
        {
            entry.notes.extend(entry.arn.take().map(|old| format!("it replaces {old}")));
        }
    }
}

/// A policy that is created or destroyed gets no finding of its own if something holds it.
fn judge_through_holders(before: &mut Inventory, after: &mut Inventory) {
    fn demote(side: &mut Inventory, other: &Inventory) {
        let mut held = BTreeSet::new();
        for entry in side.aws.entries.values() {
            held.extend(
                entry
                    .content
                    .as_identity()
                    .into_iter()
                    .flat_map(|identity| {
                        identity.attached.items.keys().chain(identity.boundary.items.keys())
                    })
                    .cloned(),
            );
            held.extend(
                entry
                    .content
                    .as_guardrails()
                    .into_iter()
                    .flat_map(|level| level.attached.items.keys())
                    .cloned(),
            );
        }
        for policy in held.iter().filter(|policy| {
            policy.target_type != TargetType::Group && !other.aws.entries.contains_key(policy)
        }) {
            side.aws
                .entries
                .entry(policy.clone())
                .and_modify(|entry| entry.claim = Claim::Reference);
        }
    }
    demote(before, after);
    demote(after, before);
}
