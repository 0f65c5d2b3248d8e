//! Accounts that have moved in their organization.
//!
//! An account is bound by the SCPs and RCPs of every level above it. So a move changes what it may
//! do, though no policy and no attachment changes. The move is judged by all that is in force on
//! the account in its old place, against all that is in force in its new one.

use std::collections::BTreeSet;

use super::context::Context;
use super::guardrails::{content, expected_policies};
use super::judge::judge;
use super::link::Link;
use super::side::Side;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::Move;
use crate::finding::{Change, Status, Tag};
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Guardrails, Target, TargetType};
use crate::inventory::{Inventory, OrgTree, Selection};
use crate::policy::aws::Scope;
use crate::policy::aws::arn::is_account_id;
use crate::util::{Pair, Which};

/// The types of target that hold what is attached to a root, OU or account.
pub const LEVEL_TYPES: [TargetType; 2] = [TargetType::ScpTarget, TargetType::RcpTarget];

/// The levels that must be read from the cloud to judge the moves between two trees.
pub fn levels_around_moves([first, second]: Pair<&OrgTree>, selection: &Selection) -> Inventory {
    let mut wanted = Inventory::default();
    for account in first.moved_accounts(second) {
        for id in [vec![account.id.as_str()], first.above(&account.id), second.above(&account.id)]
            .concat()
        {
            for level_type in
                LEVEL_TYPES.into_iter().filter(|&level_type| selection.has_type(level_type))
            {
                let attached = Content::Guardrails(Guardrails::default());
                wanted.aws.declare(Target::new(level_type, id, None, None), attached.into());
            }
        }
    }
    wanted
}

/// The SCP and RCP targets of the selected accounts that have moved.
pub fn moved_targets(cx: &Context<'_>) -> BTreeSet<Target> {
    let [first, second] = cx.inventories.map(|side| &side.tree);
    let selection = &cx.settings.selection;
    let mut targets = BTreeSet::new();
    for account in first.moved_accounts(second) {
        for level_type in LEVEL_TYPES {
            if selection.has_type(level_type)
                && selection.has_account(None)
                && selection.has_level(level_type, account)
            {
                targets.insert(Target::new(level_type, &account.id, None, None));
            }
        }
    }
    targets
}

/// `None` for the RCPs of an account, if the move changes nothing about them: a move that changes
/// nothing at all is told once, with the SCPs.
pub fn compare_move(cx: &Context<'_>, account: &Target, scope: &Scope) -> Option<Comparison> {
    let is_rcp = account.target_type == TargetType::RcpTarget;
    let has_rcps = cx.search_order(Which::First).any(|inventory| {
        inventory.of_type(TargetType::RcpTarget).any(|(_, entry)| entry.content != Content::Missing)
    });
    if is_rcp && !has_rcps {
        return None;
    }
    let paths = Which::BOTH.map(|which| path_to_root(cx, which, &account.name));
    let mut sides =
        Which::BOTH.map(|_| Side { is_bounded: true, only_limits: true, ..Side::default() });
    // What the account leaves can only have held it back, and what it joins can only hold it back.
    let (mut left_unseen, mut joined_unseen) = (Vec::new(), Vec::new());
    for which in Which::BOTH {
        for &id in &paths[which] {
            let level = Target::new(account.target_type, id, None, None);
            let is_whole = add_level(cx, which, &level, &mut sides[which]);
            let is_shared = paths[which.other()].contains(&id);
            let top_is_open = paths[which].last() == Some(&id)
                && !id.starts_with("r-")
                && cx.pairing == Pairing::Plan;
            if !is_shared && (!is_whole || top_is_open) {
                let unseen =
                    if which == Which::First { &mut left_unseen } else { &mut joined_unseen };
                unseen.push(level_name(cx, id));
            }
        }
    }
    let mut comparison = judge(cx, sides.each_ref(), scope);
    let is_calm = matches!(comparison.status, Status::Equivalent | Status::Changed);
    if is_rcp && is_calm && left_unseen.is_empty() && joined_unseen.is_empty() {
        return None;
    }
    if is_calm {
        comparison.status = Status::Changed;
        comparison.evidence.not_wider = true;
    }
    account_for_unseen(cx, &left_unseen, &joined_unseen, &mut comparison);
    tell_move(cx, &paths, &sides, &mut comparison);
    Some(comparison)
}

/// An account that is gone from its organization is rid of every SCP and RCP that bound it.
pub fn account_for_leaving(cx: &Context<'_>, missing: &Target, comparison: &mut Comparison) {
    let Some(policy_type) =
        missing.target_type.guardrail().filter(|_| is_account_id(&missing.name))
    else {
        return;
    };
    let (everything, _) = full_access(policy_type);
    let levels = path_to_root(cx, Which::First, &missing.name).into_iter().filter_map(|id| {
        cx.referred(Which::First, &Target::new(missing.target_type, id, None, None))?
            .as_guardrails()
    });
    let policies = levels.flat_map(|level| level.attached.items.keys());
    let names: BTreeSet<_> = policies
        .filter(|policy| **policy != everything)
        .map(|policy| policy.name.as_str())
        .collect();
    if !names.is_empty() {
        let names = Vec::from_iter(names).join(", ");
        comparison.note(format!("unless the account was closed, it is no longer under {names}"));
        comparison.evidence.tag(Tag::DenyLifted);
    }
}

/// The account and each level above it. A plan holds a part of the tree, and the library the rest.
fn path_to_root<'a>(cx: &Context<'a>, which: Which, account: &'a str) -> Vec<&'a str> {
    let mut path = vec![account];
    for inventory in cx.search_order(which) {
        for level in inventory.tree.above(path[path.len() - 1]) {
            if !path.contains(&level) {
                path.push(level);
            }
        }
    }
    path
}

/// Adds the policies of one level to a side. Returns whether those are known to be all.
fn add_level(cx: &Context<'_>, which: Which, level: &Target, side: &mut Side) -> bool {
    let policy_type = level.target_type.guardrail().unwrap_or(TargetType::Scp);
    if let Some(Content::ReadFailed(error)) = cx.referred(which, level) {
        side.errors.push(error.clone());
    }
    let [Some(first), Some(second)] =
        Which::BOTH.map(|which| cx.referred(which, level).and_then(Content::as_guardrails))
    else {
        return false;
    };
    let pair = [first, second];
    let sets = expected_policies(cx, policy_type, pair);
    let mut policies = sets[which].clone();
    let live = cx.library.and_then(|live| live.entries.get(level)?.content.as_guardrails());
    if let Some(live) = live {
        // What is attached outside the plan stays attached.
        let is_outside = |policy: &&Target| sets.iter().all(|set| !set.contains(policy));
        policies.extend(live.attached.items.keys().filter(is_outside).cloned());
    }
    if policies.iter().any(|policy| content(cx, which, policy) == Content::TextNotGiven) {
        // The policy whose text is not given may be the one that allows.
        policies.insert(full_access(policy_type).0);
    }
    side.unknown.extend(pair[which].unknown.iter().cloned());
    let name = level_name(cx, &level.name);
    for policy in &policies {
        side.add(
            Some(Link::guardrail(policy).on_level(&name)),
            &content(cx, which, policy),
            Some(&content(cx, which.other(), policy)),
        );
    }
    pair[which].attached.exact
        || live.is_some()
        || (cx.pairing != Pairing::Plan && second.attached.exact)
}

/// Weakens the verdict for the levels whose policies are not all known.
fn account_for_unseen(
    cx: &Context<'_>,
    left: &[String],
    joined: &[String],
    comparison: &mut Comparison,
) {
    if (left.is_empty() && joined.is_empty()) || comparison.status == Status::Error {
        return;
    }
    let (status, way_out) = match cx.pairing {
        Pairing::Plan => (Status::Unknown, "pass --live, or a snapshot with --against"),
        Pairing::Check { .. } | Pairing::Diff => {
            (Status::Undecided, "pull the organization's policies")
        }
    };
    comparison.note(format!(
        "what is in force at {} is not all known\nhint: {way_out}",
        [left, joined].concat().join(" and ")
    ));
    let was_harmless = comparison.status == Status::Narrower || comparison.evidence.not_wider;
    if was_harmless && left.is_empty() {
        if comparison.status != Status::Narrower {
            comparison.status = Status::Undecided;
        }
    } else if !comparison.evidence.shows_gain() || !joined.is_empty() {
        comparison.status = status;
        comparison.evidence.not_wider = false;
        comparison.evidence.doubts_are_bounded = false;
    }
}

/// Names both places, and the policies that the account leaves and comes under.
fn tell_move(
    cx: &Context<'_>,
    paths: &Pair<Vec<&str>>,
    sides: &Pair<Side>,
    comparison: &mut Comparison,
) {
    // The places are the lowest levels that differ. That is the parent, unless an OU has moved.
    let shared = paths[Which::First]
        .iter()
        .zip(&paths[Which::Second])
        .take_while(|(old, new)| old == new)
        .count();
    let [from, to] = paths
        .each_ref()
        .map(|path| path.get(shared).map_or_else(String::new, |id| level_name(cx, id)));
    let account = level_name(cx, paths[Which::First][0]);
    let mut notes = vec![format!("the account {account} moved from {from} to {to}")];
    let names = sides
        .each_ref()
        .map(|side| side.links.iter().map(|link| link.name.as_str()).collect::<BTreeSet<_>>());
    for (which, words) in [(Which::First, "no longer"), (Which::Second, "now")] {
        let only: Vec<_> = names[which].difference(&names[which.other()]).copied().collect();
        if !only.is_empty() {
            notes.push(format!("the account is {words} under {}", only.join(", ")));
        }
    }
    let evidence = &mut comparison.evidence;
    evidence.notes.splice(0..0, notes);
    evidence.changes.splice(
        0..0,
        [Change::removed(format!("parent {from}")), Change::added(format!("parent {to}"))],
    );
    if comparison.status != Status::Error {
        evidence.documents.get_or_insert_with(|| sides.each_ref().map(Side::to_json));
    }
    evidence.spelling_only = false;
    evidence.differences.clear();
    let [from, to] =
        paths.each_ref().map(|path| path.get(shared).copied().unwrap_or_default().to_owned());
    evidence.moved = Some(Move { account: paths[Which::First][0].to_owned(), from, to });
    for which in Which::BOTH {
        comparison.canonical[which].extend(paths[which].join("/").bytes());
    }
}

/// `Workloads (ou-ab12-11111111)`.
fn level_name(cx: &Context<'_>, id: &str) -> String {
    let members = cx.search_order(Which::First).filter_map(|inventory| inventory.tree.member(id));
    match members.map(|member| &member.name).find(|name| !name.is_empty() && *name != id) {
        Some(name) => format!("{name} ({id})"),
        None => id.to_owned(),
    }
}
