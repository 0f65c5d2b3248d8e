//! Shares, grants, access entries and blocks. Each side's set is written as the policy that would do
//! the same, and the two policies are judged.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::Context;
use super::identity::compare_identity;
use super::judge::judge;
use super::side::Side;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::finding::{Change, Status, Tag};
use crate::inventory::aws::{Content, Document, Openings, Target};
use crate::policy::aws::Scope;
use crate::service::{Opening, Share, Shared};
use crate::util::{Pair, Which};

/// Stands in for an owner that is not known, so that every account that is named is a stranger.
const SOME_OWNER: &str = "000000000000";

/// `None` is a resource that does not exist.
pub fn compare_openings(
    cx: &Context<'_>,
    target: &Target,
    share: &Share,
    pair: Pair<Option<&Openings>>,
    scope: &Scope,
) -> Comparison {
    let owner = scope.owner().unwrap_or(SOME_OWNER);
    let arn = scope.resource().map_or_else(|| made_up_arn(target, owner), str::to_owned);
    let mut sets = Which::BOTH.map(|which| completed(cx, pair, which));
    let mut notes = Vec::new();
    if cx.pairing != Pairing::Plan {
        for set in &mut sets {
            for kept in set.extract_if(.., |opening| (share.is_automatic)(opening, owner)) {
                notes.push(format!(
                    "not compared, since AWS's services keep such for themselves: {kept}"
                ));
            }
        }
    }
    let mut unknown: Vec<_> = pair.iter().flatten().flat_map(|side| side.unknown.clone()).collect();
    let mut sides =
        Which::BOTH.map(|which| Side { is_nothing: pair[which].is_none(), ..Side::default() });
    for which in Which::BOTH {
        let openings: Vec<_> = sets[which].iter().copied().collect();
        let shared = Shared { arn: &arn, owner, openings: &openings };
        let mut statements = Vec::new();
        for opening in &openings {
            match (share.statements)(opening, &shared) {
                Some(own) => statements.extend(own),
                None if !unknown.is_empty() => {}
                None => {
                    return Comparison::error(format!(
                        "{} is not understood\nhint: write a list of objects such as {}",
                        json!(opening),
                        share.example
                    ));
                }
            }
        }
        sides[which].add(None, &policy(statements), None);
    }
    let scope = Scope::new(None, Some(&arn), Some(owner));
    let mut comparison = judge(cx, sides.each_ref(), &scope);
    if comparison.status != Status::Error {
        show_as_sets(&mut comparison, &sets, pair.iter().all(Option::is_some));
        tag_gains(cx, target, share, &sets, &mut comparison);
        if cx.pairing == Pairing::Plan
            && pair[Which::First].is_some()
            && comparison.evidence.shows_gain()
            && !(share.tells_whom)(&Vec::from_iter(sets[Which::Second].iter().copied()))
        {
            unknown.push("the plan does not tell whom it is shared with".to_owned());
        }
        if !unknown.is_empty() {
            comparison.status = Status::Unknown;
            comparison.evidence.not_wider = false;
            comparison.evidence.notes.splice(0..0, unknown);
        }
    }
    comparison.evidence.notes.extend(notes);
    comparison
}

/// A side's openings, with those of the other side if it leaves room for more.
fn completed<'a>(
    cx: &Context<'_>,
    pair: Pair<Option<&'a Openings>>,
    which: Which,
) -> BTreeSet<&'a Opening> {
    let Some(own) = pair[which] else { return BTreeSet::new() };
    let mut all: BTreeSet<_> = own.set.items.keys().collect();
    if let Some(other) = pair[which.other()]
        && !is_exact(cx, own)
    {
        all.extend(other.set.items.keys());
    }
    all
}

/// Whether an opening that the set lacks is a difference. A plan's sides are both partial, and
/// `--unmanaged` asks for all that no source declares.
pub fn is_exact(cx: &Context<'_>, openings: &Openings) -> bool {
    openings.set.exact || matches!(cx.pairing, Pairing::Plan | Pairing::Check { unmanaged: true })
}

fn made_up_arn(target: &Target, owner: &str) -> String {
    let region = target.region.as_deref().unwrap_or("us-east-1");
    target.target_type.row().arn.example(owner, region)
}

fn policy(statements: Vec<Value>) -> Content {
    if statements.is_empty() {
        return Content::NoPolicy;
    }
    let text = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
    Content::Policy(Document::new(text, "the policy that the set amounts to"))
}

/// Replaces the evidence about the statements, which nobody wrote, with the openings themselves.
fn show_as_sets(comparison: &mut Comparison, sets: &Pair<BTreeSet<&Opening>>, both_exist: bool) {
    let [first, second] = sets;
    comparison.canonical = sets.each_ref().map(|set| json!(set).to_string().into_bytes());
    let evidence = &mut comparison.evidence;
    (evidence.spelling_only, evidence.unchanged_statements) = (false, 0);
    (evidence.gained, evidence.lost) = Default::default();
    evidence.stored.clear();
    evidence.warnings.clear();
    if comparison.status == Status::Equivalent && first != second && both_exist {
        comparison.status = Status::Changed;
        evidence.not_wider = true;
    }
    if comparison.status != Status::Equivalent {
        let removed = first.difference(second).map(|opening| Change::removed(opening.to_string()));
        let added = second.difference(first).map(|opening| Change::added(opening.to_string()));
        evidence.changes = removed.chain(added).collect();
        evidence.documents = Some(sets.each_ref().map(|set| json!(set).into()));
    }
}

/// Adds the tags that the statements cannot show.
fn tag_gains(
    cx: &Context<'_>,
    target: &Target,
    share: &Share,
    [first, second]: &Pair<BTreeSet<&Opening>>,
    comparison: &mut Comparison,
) {
    if !comparison.evidence.shows_gain() {
        return;
    }
    if second.difference(first).any(|opening| (share.is_admin)(opening)) {
        comparison.evidence.tag(Tag::Admin);
    }
    // Whoever is let into an identity gains all that it can do.
    let whole = target.as_type(target.target_type.whole());
    if !whole.target_type.is_identity() {
        return;
    }
    let Some(identity) = cx.referred(Which::Second, &whole).and_then(Content::as_identity) else {
        let noun = whole.target_type.row().noun;
        comparison.status = Status::Undecided;
        // Who is let in is known, so only the tags of what an identity can do are open.
        comparison.evidence.possible_tags = vec![Tag::Admin, Tag::Escalation, Tag::BroadData];
        comparison.evidence.doubts_are_bounded = true;
        return comparison.note(format!(
            "someone new can hold a {noun} whose policies are in no source\nhint: declare that too, or \
             read it with --live"
        ));
    };
    let scope = Scope::new(whole.target_type.row().policy, None, whole.owner());
    let held = compare_identity(cx, [None, Some(identity)], &scope);
    for tag in held.evidence.tags {
        comparison.evidence.tag(tag);
    }
    if matches!(held.status, Status::Undecided | Status::Unknown) {
        comparison.status = held.status;
        comparison.evidence.doubts_are_bounded = false;
        comparison.evidence.notes.extend(held.evidence.notes);
    }
}
