//! Roots, OUs and accounts, judged by the union of the SCPs or RCPs attached to them.
//!
//! A *level* is a root, an OU or an account. Its *guardrails* are its SCPs, or its RCPs.

use std::collections::BTreeSet;

use super::context::Context;
use super::judge::judge;
use super::link::Link;
use super::parser::Keep;
use super::side::Side;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Document, Guardrails, Target, TargetType};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Effect, Kind, Scope};
use crate::util::text::count;
use crate::util::{Pair, Which};

const MAX_NAMED_ACCOUNTS: usize = 10;
/// These stand in where no member account is known.
const EXAMPLE_ACCOUNTS: [&str; 2] = ["111122223333", "444455556666"];

pub(super) fn compare_level(
    cx: &Context<'_>,
    level: &Target,
    pair: Pair<&Guardrails>,
    scope: &Scope,
) -> Comparison {
    let policy_type = level.target_type.guardrail().unwrap_or(TargetType::Scp);
    let judge_sets = |sets: &Pair<BTreeSet<Target>>| {
        let sides = Which::BOTH.map(|which| side(cx, which, &sets[which], pair[which]));
        judge(cx, sides.each_ref(), scope)
    };
    let sets = expected_policies(cx, policy_type, pair);
    let mut comparison = judge_sets(&sets);
    if cx.pairing == Pairing::Plan {
        let (everything, _) = full_access(policy_type);
        if !comparison.evidence.shows_gain() && !sets[Which::First].contains(&everything) {
            // The plan cannot show that FullAWSAccess is detached, so a gain counts either way.
            let open = judge_sets(
                &sets.clone().map(|set| set.into_iter().chain([everything.clone()]).collect()),
            );
            if open.evidence.shows_gain() {
                comparison = open;
                comparison.note(format!("this holds if {} is still attached", everything.name));
            }
        }
        comparison.evidence.warnings.extend(obstacles_to_apply(cx, level, policy_type, &sets));
    }
    if comparison.differs() {
        if sets[Which::Second].iter().all(|policy| allows(cx, Which::Second, policy) == Some(false))
        {
            comparison
                .note("no policy attached here has an Allow, so this level allows nothing at all");
        }
        comparison.evidence.notes.extend(accounts_below(cx, &[level.name.as_str()]));
    }
    comparison
}

/// The policies on each side, by name, with the one that AWS attaches where it is expected.
pub fn expected_policies(
    cx: &Context<'_>,
    policy_type: TargetType,
    pair: Pair<&Guardrails>,
) -> Pair<BTreeSet<Target>> {
    let (everything, _) = full_access(policy_type);
    let mut sets = Which::BOTH.map(|which| {
        let attached = pair[which].attached.items.keys();
        let named = attached.map(|policy| find(cx, which, policy).map_or(policy, |(name, _)| name));
        named.cloned().collect::<BTreeSet<_>>()
    });
    for which in Which::BOTH {
        let has_allow_list =
            sets[which].iter().any(|policy| allows(cx, which, policy) == Some(true));
        let stays = which == Which::Second && sets[Which::First].contains(&everything);
        if policy_type == TargetType::Rcp
            || (pair[which].implies_full_access && (!has_allow_list || stays))
        {
            sets[which].insert(everything.clone());
        }
    }
    if !pair[Which::First].attached.exact && cx.pairing != Pairing::Plan {
        let [declared, found] = &mut sets;
        declared.extend(found.iter().filter(|policy| **policy != everything).cloned());
    }
    sets
}

/// A policy by its name or id: its name, and its content.
fn find<'a>(cx: &Context<'a>, which: Which, policy: &Target) -> Option<(&'a Target, &'a Content)> {
    let (name, entry) = cx.search_order(which).find_map(|inventory| inventory.guardrail(policy))?;
    Some((name, &entry.content))
}

pub(super) fn content(cx: &Context<'_>, which: Which, policy: &Target) -> Content {
    let (everything, text) = full_access(policy.target_type);
    if *policy == everything {
        return Content::Policy(Document::new(text, everything.name));
    }
    find(cx, which, policy).map_or(Content::TextNotGiven, |(_, content)| content.clone())
}

/// Whether a policy has a statement with this effect. `None` if its text is not known.
pub fn has_effect(cx: &Context<'_>, which: Which, policy: &Target, effect: Effect) -> Option<bool> {
    let Content::Policy(document) = content(cx, which, policy) else { return None };
    let parsed = cx.parser.parse(&document, Some(Kind::Scp), Keep::AtOnce, None).ok()?;
    Some(parsed.policy.statements.iter().any(|statement| statement.effect == effect))
}

fn allows(cx: &Context<'_>, which: Which, policy: &Target) -> Option<bool> {
    has_effect(cx, which, policy, Effect::Allow)
}

fn side(
    cx: &Context<'_>,
    which: Which,
    policies: &BTreeSet<Target>,
    declared: &Guardrails,
) -> Side {
    let mut side = Side {
        is_bounded: true,
        only_limits: true,
        unknown: declared.unknown.clone(),
        ..Side::default()
    };
    for policy in policies {
        let counterpart = content(cx, which.other(), policy);
        side.add(Some(Link::guardrail(policy)), &content(cx, which, policy), Some(&counterpart));
    }
    side
}

/// Warnings about what the apply will run into, given all that is really attached.
fn obstacles_to_apply(
    cx: &Context<'_>,
    level: &Target,
    policy_type: TargetType,
    [before, after]: &Pair<BTreeSet<Target>>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    let live = cx.library.and_then(|live| live.entries.get(level)?.content.as_guardrails());
    let Some(live) = live else { return warnings };
    let (everything, _) = full_access(policy_type);
    let kept = live.attached.items.keys().filter(|policy| {
        !before.contains(policy) || after.contains(policy) || **policy == everything
    });
    let result: BTreeSet<_> =
        kept.chain(after.iter().filter(|policy| **policy != everything)).collect();
    let allow_list = after
        .iter()
        .find(|policy| **policy != everything && allows(cx, Which::Second, policy) == Some(true));
    if let Some(policy) = allow_list
        && result.contains(&everything)
    {
        warnings.push(format!(
            "{} is attached too, which voids the allow list in {}\nhint: detach it",
            everything.name, policy.name
        ));
    }
    let quota = cx.settings.quota(policy_type);
    if result.len() > quota {
        warnings.push(format!(
            "the apply will fail: it needs {} policies attached here, and the quota is {quota}",
            result.len()
        ));
    } else if result.is_empty() {
        warnings.push("the apply will fail: the last policy cannot be detached".to_owned());
    }
    warnings
}

/// A note on the accounts that a change to an SCP or RCP reaches.
pub(super) fn accounts_under_policy(cx: &Context<'_>, policy: &Target) -> Option<String> {
    accounts_below(cx, &holders(cx, policy))
}

/// For an SCP or a level's SCPs, an account that they bind, for witnesses to come from. Their ARN
/// names the management account, which no SCP binds.
pub(super) fn example_member<'a>(
    cx: &'a Context<'_>,
    target: &Target,
    arn: Option<&str>,
) -> Option<&'a str> {
    if ![TargetType::Scp, TargetType::ScpTarget].contains(&target.target_type) {
        return None;
    }
    let management = Arn::parse(arn?)?.account;
    let mut levels = holders(cx, target);
    levels.push(&target.name);
    let trees = || cx.search_order(Which::Second).map(|inventory| &inventory.tree);
    let bound = trees().flat_map(|tree| levels.iter().flat_map(|level| tree.below(level)));
    let members =
        bound.chain(trees().flat_map(|tree| &tree.0)).filter(|member| member.is_account());
    let mut ids = members.map(|member| member.id.as_str()).chain(EXAMPLE_ACCOUNTS);
    ids.find(|id| *id != management)
}

/// The ids of the levels that either side attaches the policy to.
fn holders<'a>(cx: &'a Context<'_>, policy: &Target) -> Vec<&'a str> {
    let level_type = if policy.target_type == TargetType::Rcp {
        TargetType::RcpTarget
    } else {
        TargetType::ScpTarget
    };
    let levels = cx.search_order(Which::First).flat_map(|inventory| inventory.of_type(level_type));
    let holders = levels.filter(|(_, entry)| {
        entry.content.as_guardrails().is_some_and(|held| held.attached.items.contains_key(policy))
    });
    holders.map(|(level, _)| level.name.as_str()).collect()
}

fn accounts_below(cx: &Context<'_>, levels: &[&str]) -> Option<String> {
    // Accounts are where the cloud has them, and a plan knows only a part of the tree.
    let tree = cx
        .library
        .into_iter()
        .chain(cx.search_order(Which::Second))
        .map(|inventory| &inventory.tree)
        .find(|tree| !tree.is_empty())?;
    let below =
        levels.iter().flat_map(|level| tree.below(level)).filter(|member| member.is_account());
    let accounts: BTreeSet<_> =
        below.map(|account| format!("{} ({})", account.id, account.name)).collect();
    if accounts.is_empty() {
        return None;
    }
    let named: Vec<_> = accounts.iter().take(MAX_NAMED_ACCOUNTS).map(String::as_str).collect();
    let more = if accounts.len() > named.len() { ", …" } else { "" };
    Some(format!("it reaches {}: {}{more}", count(accounts.len(), "account"), named.join(", ")))
}
