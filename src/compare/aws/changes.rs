//! Picks the statements to show: those that cause a difference in meaning, each beside its other
//! version. Statements that were merely respelled are left out.

use foldhash::HashSet;

use super::link::Link;
use super::side::{ParsedSide, Source};
use crate::finding::Change;
use crate::finding::{Difference, Witness};
use crate::policy::aws::Statement;
use crate::util::json::{Node, has_unicode_escape};
use std::borrow::Cow;

/// Pairing is quadratic; beyond this many pairs, statements are shown singly.
const MAX_PAIRS: usize = 40_000;

struct Edited<'a> {
    source: &'a Source,
    statement: &'a Statement,
    /// Unless it is empty.
    sid: Option<Cow<'a, str>>,
    is_cause: bool,
}

/// The changes, and how many statements of the second side they leave out.
pub fn statements(
    first: &ParsedSide<'_>,
    second: &ParsedSide<'_>,
    causes: &[&Statement],
) -> (Vec<Change>, usize) {
    let causes: HashSet<_> =
        causes.iter().map(|&statement| std::ptr::from_ref(statement)).collect();
    let (removed, added) = (edited(first, second, &causes), edited(second, first, &causes));
    let mut partner_of_added = vec![None; added.len()];
    let mut is_paired = vec![false; removed.len()];
    if removed.len() * added.len() <= MAX_PAIRS {
        let pairs = (0..removed.len()).flat_map(|old| (0..added.len()).map(move |new| (old, new)));
        let mut scored: Vec<_> = pairs
            .filter_map(|(old, new)| Some((likeness(&removed[old], &added[new])?, old, new)))
            .collect();
        scored.sort_by_key(|&(score, ..)| std::cmp::Reverse(score));
        for (_, old, new) in scored {
            if !is_paired[old] && partner_of_added[new].is_none() {
                (is_paired[old], partner_of_added[new]) = (true, Some(&removed[old]));
            }
        }
    }
    let change = |old: Option<&Edited<'_>>, new: Option<&Edited<'_>>| {
        let shown = old.into_iter().chain(new).find(|edited| edited.is_cause)?;
        let json = |edited: &Edited<'_>| edited.source.json_of(edited.statement);
        Some(Change { source: shown.source.label(), first: old.map(json), second: new.map(json) })
    };
    let dropped = removed
        .iter()
        .zip(is_paired)
        .filter(|(_, paired)| !paired)
        .filter_map(|(old, _)| change(Some(old), None));
    let present: Vec<_> = added
        .iter()
        .zip(partner_of_added)
        .filter_map(|(new, old)| change(old, Some(new)))
        .collect();
    let unchanged = second.statements().count() - present.len();
    let mut changes: Vec<_> = dropped.chain(present).collect();
    changes.sort_by(|a, b| a.source.cmp(&b.source));
    (changes, unchanged)
}

/// The statements of `side` that `other` does not have.
fn edited<'a>(
    side: &'a ParsedSide<'_>,
    other: &ParsedSide<'_>,
    causes: &HashSet<*const Statement>,
) -> Vec<Edited<'a>> {
    let theirs = other.statements().zip(other.statement_digests());
    let kept: HashSet<_> =
        theirs.map(|((source, _), digest)| (source.is_limit(), digest)).collect();
    let own = side.statements().zip(side.statement_digests());
    let own = own.filter(|&((source, _), digest)| !kept.contains(&(source.is_limit(), digest)));
    own.map(|((source, statement), _)| Edited {
        source,
        statement,
        sid: sid(&source.document.text[statement.span.clone()]),
        is_cause: causes.contains(&std::ptr::from_ref(statement)),
    })
    .collect()
}

fn sid(statement: &str) -> Option<Cow<'_, str>> {
    if !statement.contains("Sid") && !has_unicode_escape(statement) {
        return None;
    }
    Node::of_checked(statement).get("Sid")?.scalar().filter(|sid| !sid.is_empty())
}

/// `None` unless a reader would take one for an edit of the other.
fn likeness(old: &Edited<'_>, new: &Edited<'_>) -> Option<usize> {
    let (a, b) = (old.statement, new.statement);
    let same_sid = old.sid.is_some() && old.sid == new.sid;
    let alike = [
        a.effect == b.effect,
        a.principal == b.principal,
        a.action == b.action,
        a.resource == b.resource,
        a.conditions == b.conditions,
    ];
    let mut score = alike.iter().filter(|&&same| same).count();
    let shares_action =
        || a.action.entries.iter().take(16).any(|entry| b.action.entries.contains(entry));
    let is_edit = same_sid || score >= 4 || (score == 3 && a.effect == b.effect && shares_action());
    if !is_edit || old.source.link != new.source.link {
        return None;
    }
    if same_sid {
        score += alike.len();
    }
    if old.is_cause && new.is_cause {
        score += 1;
    }
    Some(score)
}

/// The links that only one side has, or whose documents differ. That of the first witness is first.
pub fn links([first, second]: [&ParsedSide<'_>; 2], witnesses: &[Witness]) -> Vec<Difference> {
    let digest = |side: &ParsedSide<'_>, link: &Link| {
        let mut documents = side.side.sources.iter().zip(&side.parsed);
        documents
            .find(|(source, _)| source.link.as_ref() == Some(link))
            .map(|(_, parsed)| parsed.digests.whole)
    };
    let one_sided =
        first.side.links.symmetric_difference(&second.side.links).map(|link| (link, false));
    let shared = first.side.links.intersection(&second.side.links);
    let edited =
        shared.filter(|link| digest(first, link) != digest(second, link)).map(|link| (link, true));
    let mut links: Vec<_> = one_sided.chain(edited).collect();
    let shown = witnesses.first().and_then(|witness| witness.source.as_ref());
    links.sort_by_cached_key(|(link, _)| Some(&link.to_string()) != shown);
    links.into_iter().map(|(link, is_edit)| link.difference(is_edit)).collect()
}
