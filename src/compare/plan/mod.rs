//! What an apply does to access, and why.

mod bounds;
mod other;

use std::collections::BTreeSet;

use super::aws;
use super::azure::is_about_object;
use super::{Comparer, Pairing, Settings};
use crate::finding::{Cause, Change, Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::Timeline;
use crate::inventory::aws::{Claim, Content};
use crate::inventory::azure::HIERARCHY_KIND;

impl Timeline {
    /// `library` holds what the plan does not: attached documents, and policies about to be replaced.
    pub fn findings(&mut self, settings: &Settings, library: Option<&Inventory>) -> Vec<Finding> {
        if let Some(library) = library {
            self.fill_unknown_past(library);
        }
        let comparer =
            |first, second| Comparer::new(settings, Pairing::Plan, [first, second], library);
        let apply = comparer(&self.before, &self.after);
        let history = self.drift.as_ref().map(|[applied, refreshed]| {
            [
                comparer(applied, refreshed),
                comparer(applied, &self.after),
                comparer(refreshed, &self.after),
            ]
        });
        let targets: BTreeSet<_> = self
            .before
            .aws
            .declared()
            .chain(self.after.aws.declared())
            .map(|(target, _)| target)
            .collect();
        let mut findings = Vec::with_capacity(targets.len());
        for target in targets {
            findings.push(explained(
                aws::finding(&apply.aws, target),
                history.as_ref(),
                &|comparer| aws::finding(&comparer.aws, target),
            ));
        }
        aws::add_moves(&apply.aws, &mut findings);
        bounds::bound_unknown(&mut findings, [&self.before, &self.after], settings, library);
        for finding in apply.azure().findings() {
            let key = finding.target.to_lowercase();
            let again = |comparer: &Comparer<'_>| {
                comparer
                    .azure()
                    .pair(&key, comparer.inventories.map(|side| side.azure.items.get(&key)))
            };
            findings.push(if !is_about_object(&finding) {
                finding
            } else {
                explained(finding, history.as_ref(), &again)
            });
        }
        // A moved management group or subscription is unchecked only where it could not be judged.
        let moves = findings.iter().filter(|finding| finding.kind == HIERARCHY_KIND);
        let judged: Vec<_> = moves.filter_map(|finding| finding.origin.address.clone()).collect();
        let unjudged = self.other_changes.iter().filter(|change| {
            change.origin.address.as_ref().is_none_or(|address| !judged.contains(address))
        });
        findings.extend(unjudged.map(|change| other::finding(&apply.aws, change)));
        findings
    }

    fn fill_unknown_past(&mut self, library: &Inventory) {
        for (target, entry) in &mut self.before.aws.entries {
            if matches!(entry.content, Content::Unknown { .. })
                && (library.aws.entries.contains_key(target) || library.aws.listed.is_some())
            {
                entry.content = library.aws.lookup(target).into_owned().content;
            }
        }
    }
}

/// Sets the cause of a change. `again` compares the same target between two other states.
fn explained(
    mut finding: Finding,
    history: Option<&[Comparer<'_>; 3]>,
    again: &dyn Fn(&Comparer<'_>) -> Finding,
) -> Finding {
    let (Some([outside, net, applied]), false) =
        (history, matches!(finding.status, Status::Error | Status::Equivalent))
    else {
        finding.cause = match finding.status {
            Status::Error => None,
            Status::Equivalent => finding.spelling_only.then_some(Cause::Spelling),
            _ => Some(Cause::Code),
        };
        return finding;
    };
    let mut edit = again(outside);
    let is_same = |comparer: &Comparer<'_>| again(comparer).status == Status::Equivalent;
    let undoes = |change: &Change| {
        edit.changes.iter().any(|edit| {
            (edit.second.is_some() && edit.second == change.first)
                || (edit.first.is_some() && edit.first == change.second)
        })
    };
    // Where other drift stays, the apply does not lead back to the last applied state.
    let mirrors = |edit: &Change, change: &Change| {
        (&edit.first, &edit.second) == (&change.second, &change.first)
    };
    let only_undoes = !finding.changes.is_empty()
        && finding.status != Status::Unknown
        && finding
            .changes
            .iter()
            .all(|change| edit.changes.iter().any(|edit| mirrors(edit, change)));
    let cause = match edit.status {
        Status::Equivalent | Status::Error | Status::Unknown => Cause::Code,
        _ if is_same(net) => Cause::Revert,
        _ if is_same(applied) => Cause::Drift,
        _ if only_undoes => {
            edit.changes.retain(|edit| finding.changes.iter().any(|change| mirrors(edit, change)));
            Cause::Revert
        }
        _ if finding.status == Status::Unknown || finding.changes.iter().any(undoes) => {
            Cause::CodeAndRevert
        }
        _ => Cause::Code,
    };
    finding.cause = Some(cause);
    if matches!(cause, Cause::Revert | Cause::CodeAndRevert) {
        finding.sensitive |= edit.sensitive;
        finding.outside_edit = edit.changes;
    }
    finding
}

/// Marks the findings whose targets are no longer as `refreshed` has them. One that the apply
/// would not change gives way to the change in the cloud.
pub fn mark_stale(
    findings: &mut Vec<Finding>,
    refreshed: &Inventory,
    live: &Inventory,
    settings: &Settings,
) {
    let comparer =
        Comparer::new(settings, Pairing::Check { unmanaged: false }, [refreshed, live], None);
    let is_known = |content: &Content| !matches!(content, Content::Unknown { .. });
    let targets = refreshed
        .aws
        .entries
        .iter()
        .filter(|(_, entry)| entry.claim != Claim::Reference && is_known(&entry.content));
    let of_azure = comparer.azure().findings().into_iter().filter(is_about_object);
    for mut moved in targets
        .map(|(target, _)| aws::finding(&comparer.aws, target))
        .chain(of_azure)
        .filter(|finding| finding.status != Status::Equivalent)
    {
        let planned = findings.iter().position(|planned| {
            planned.kind == moved.kind
                && (planned.target == moved.target
                    || (planned.origin == moved.origin && moved.origin.address.is_some()))
        });
        if moved.status != Status::Error {
            moved.cause = Some(Cause::Stale);
        }
        match planned.map(|index| &mut findings[index]) {
            Some(planned)
                if planned.status == Status::Equivalent || moved.status == Status::Error =>
            {
                *planned = moved
            }
            Some(planned) => {
                planned.sensitive |= moved.sensitive;
                (planned.cause, planned.outside_edit) = (moved.cause, moved.changes);
            }
            None => findings.push(moved),
        }
    }
}
