//! Reads apps into an inventory, or two versions of them into a timeline.

use std::collections::BTreeSet;

use super::app::{App, NESTED_STACK};
use super::builder::{self, Draft};
use super::evaluator::{Counterpart, Given};
use super::parameters::Parameter;
use super::resources::{self, Evaluation, Resource};
use super::unjudged::Reason;
use super::{blanks, changes, limits, symbol, unknowns};
use crate::inventory::aws::{AwsInventory, Claim, Content, Entry, Holds, TargetType};
use crate::inventory::{Inventory, Timeline};
use crate::util::text::some_of;
use crate::util::{Pair, Problem};

/// What an app declares, to hold against the cloud or against `snapshot`.
pub fn declared(
    app: &App,
    parameters: &[Parameter],
    snapshot: Option<&AwsInventory>,
) -> Result<Inventory, Problem> {
    let evaluation =
        resources::evaluate(app, Given { parameters, counterpart: Counterpart::Cloud, snapshot })?;
    let mut draft = builder::build(&evaluation.resources, Counterpart::Cloud);
    unknowns::settle_alone(&mut draft);
    let unjudged = evaluation.resources.iter().filter(|own| own.unjudged.is_some());
    let types = Vec::from_iter(unjudged.map(|own| own.type_name.as_str()).collect::<BTreeSet<_>>());
    let mut inventory = inventory(draft, app, evaluation.defaults, evaluation.secrets);
    if !types.is_empty() {
        inventory.warnings.push(format!(
            "{} has resources that bear on access and are not checked: {}",
            app.label,
            types.join(", ")
        ));
    }
    Ok(inventory)
}

/// What changes when the second app is deployed over the first. Each has its own parameters.
pub fn timeline(apps: Pair<&App>, parameters: Pair<&[Parameter]>) -> Result<Timeline, Problem> {
    let evaluate = |app, parameters| {
        resources::evaluate(
            app,
            Given { parameters, counterpart: Counterpart::Templates, snapshot: None },
        )
    };
    let (mut old, mut new) = (evaluate(apps[0], parameters[0])?, evaluate(apps[1], parameters[1])?);
    forget_unread_stacks(&mut old, &new);
    forget_unread_stacks(&mut new, &old);
    let mut other_changes = changes::unchecked([&old.resources, &new.resources]);
    other_changes.extend(super::acting::changes([&old, &new]));
    keep_retained(&old.resources, &mut new.resources);
    let [mut before, mut after] =
        [&old, &new].map(|side| builder::build(&side.resources, Counterpart::Templates));
    add_counterparts(&mut before, &mut after);
    widen_scopes(&mut before, &mut after);
    unknowns::settle_pair(&mut before, &mut after);
    before.aws.judge_through_holders(&after.aws);
    after.aws.judge_through_holders(&before.aws);
    new.defaults.append(&mut old.defaults);
    Ok(Timeline {
        before: inventory(before, apps[0], BTreeSet::new(), old.secrets),
        after: inventory(after, apps[1], new.defaults, new.secrets),
        other_changes,
        drift: None,
    })
}

fn inventory(
    draft: Draft,
    app: &App,
    defaults: BTreeSet<String>,
    secrets: BTreeSet<String>,
) -> Inventory {
    let mut inventory = Inventory { aws: draft.aws, secrets, ..Inventory::default() };
    if !defaults.is_empty() {
        inventory.warnings.push(format!(
            "{} is judged with the defaults of these parameters: {}\n\
             hint: if its stack has other values, pass them with --parameter",
            app.label,
            some_of(&Vec::from_iter(defaults))
        ));
    }
    inventory
}

/// What is inside a nested stack that the other side cannot read has not been added or removed.
fn forget_unread_stacks(side: &mut Evaluation, other: &Evaluation) {
    for stack in &other.resources {
        if stack.type_name == NESTED_STACK
            && matches!(stack.unjudged, Some((Reason::UnreadStack, _)))
        {
            let inside = format!("{}.", stack.id);
            side.resources.retain(|own| !own.id.starts_with(&inside));
        }
    }
}

/// A retained resource is still there after it is removed from its template, or replaced.
fn keep_retained(before: &[Resource], after: &mut Vec<Resource>) {
    let identity = |own: &Resource| {
        (own.type_name.clone(), own.names.as_ref().map_or(&own.id, |names| &names.arn).clone())
    };
    let ids: BTreeSet<_> = after.iter().map(|own| own.id.clone()).collect();
    let identities: BTreeSet<_> = after.iter().map(identity).collect();
    let left = before.iter().filter(|own| {
        let stays = if ids.contains(&own.id) { own.outlives_replacement } else { own.is_retained };
        stays && !identities.contains(&identity(own))
    });
    after.extend(left.map(|own| Resource { is_left_over: true, ..own.clone() }));
}

/// A target that the templates do not create is there on both sides, also if only one bears on it.
fn add_counterparts(before: &mut Draft, after: &mut Draft) {
    let foreign = |side: &Draft, other: &Draft| -> Vec<_> {
        let entries = side.aws.entries.iter();
        let only_here = entries.filter(|(target, _)| {
            !side.created.contains(target) && !other.aws.entries.contains_key(target)
        });
        only_here.map(|(target, entry)| (target.clone(), entry.clone())).collect()
    };
    let (removed, added) = (foreign(before, after), foreign(after, before));
    for (target, entry) in removed {
        let content = blanks::without_additions(&entry.content).unwrap_or(Content::NoPolicy);
        after.aws.set(target, Entry { content, ..*entry });
    }
    for (target, entry) in added {
        let content = blanks::without_additions(&entry.content).unwrap_or_else(|| {
            Content::NoPolicy.into_guess(
                "no template holds the policy that this one replaces\n\
                 hint: read the old policy with `plan --live`",
            )
        });
        before.aws.set(target, Entry { content, ..*entry });
    }
}

/// A policy sees only its own resource. Where that one's ARN has a symbol, a statement that spells
/// an ARN out may mean it all the same, so the policy is taken to see every resource of its service.
fn widen_scopes(before: &mut Draft, after: &mut Draft) {
    let sides = [&before.aws, &after.aws];
    let arns: foldhash::HashSet<_> = sides
        .iter()
        .flat_map(|side| side.entries.values())
        .filter_map(|entry| entry.arn.as_deref())
        .collect();
    let mut widened = BTreeSet::new();
    for (target, entry) in sides.iter().flat_map(|side| &side.entries) {
        let has_own_resource = target.target_type.row().holds == Holds::Policy
            && !matches!(target.target_type, TargetType::ManagedPolicy | TargetType::Trust);
        let (true, Content::Policy(document), Claim::Explicit) =
            (has_own_resource, &entry.content, entry.claim)
        else {
            continue;
        };
        let Some(own) = entry.arn.clone().or_else(|| target.arn(after.aws.home.partition())) else {
            continue;
        };
        let is_clear = |named: &String| {
            !(named.starts_with("arn:") || symbol::has_unknown(named))
                || named.starts_with(&own)
                || arns.contains(named.split('/').next().unwrap_or(named))
                || arns.contains(named.as_str())
        };
        let may_be_own = |named: &String| {
            !is_clear(named) && (symbol::has_symbol(&own) || symbol::has_symbol(named))
        };
        if limits::resources_in(document).iter().any(may_be_own) {
            widened.insert(target.clone());
        }
    }
    for side in [before, after] {
        for target in &widened {
            if let Some(entry) = side.aws.entries.get_mut(target) {
                entry.unnamed = true;
            }
        }
    }
}
