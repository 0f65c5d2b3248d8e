//! Merges saved reports, such as those of the shards of one run.

use std::collections::{BTreeMap, BTreeSet};

use super::Finding;
use super::Report;
use crate::util::Problem;

/// More missing shards than this are counted, not named.
const MAX_NAMED_SHARDS: usize = 64;

/// Each report comes with the name of its file. A missing shard becomes an `error` finding.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report, Problem> {
    let Some((first_label, first)) = reports.first() else {
        return Err(Problem::about("no reports", "to merge", "name at least one"));
    };
    if let Some((label, _)) = reports.iter().find(|(_, other)| other.command != first.command) {
        return Err(Problem::about(
            format!("{first_label} and {label}"),
            "come from different commands, whose sides mean different things",
            "merge them apart",
        ));
    }
    let mut merged = Report::new(first.command, Vec::new(), Vec::new());
    merged.coverage.unmanaged = reports.iter().all(|(_, report)| report.coverage.unmanaged);
    merged.is_saved = true;
    if reports.iter().all(|(_, report)| report.rerun == first.rerun) {
        merged.rerun.clone_from(&first.rerun);
    }
    merged.time = reports.iter().filter_map(|(_, report)| report.time.clone()).max();
    drop_outdated(&mut reports);
    let mut shards = BTreeMap::<u64, BTreeSet<u64>>::new();
    let mut seen = BTreeSet::new();
    for (_, Report { coverage, findings, resolved, warnings, .. }) in reports {
        if let Some(shard) = coverage.shard {
            shards.entry(shard.total).or_default().insert(shard.index);
        }
        merged.coverage.accounts.extend(coverage.accounts);
        merged.coverage.regions.extend(coverage.regions);
        merged.coverage.kinds.extend(coverage.kinds);
        merged.coverage.excluded.extend(coverage.excluded);
        merged.coverage.tree.unite(coverage.tree);
        append_new(&mut merged.coverage.targets, coverage.targets);
        append_new(&mut merged.coverage.unlisted, coverage.unlisted);
        append_new(&mut merged.resolved, resolved);
        append_new(&mut merged.warnings, warnings);
        let is_new = |finding: &super::Finding| {
            seen.insert((
                finding.target.clone(),
                finding.fingerprint.clone(),
                finding.origin.file.clone(),
                finding.origin.address.clone(),
            ))
        };
        merged.findings.extend(findings.in_full.into_iter().filter(is_new));
        merged.findings.in_sync.extend(findings.in_sync);
    }
    for (total, present) in shards {
        let missing = (1..=total).filter(|index| !present.contains(index)).take(MAX_NAMED_SHARDS);
        let error = "the report of this shard is missing, so its accounts were not checked\nhint: run \
                     it, and pass its report too";
        merged.findings.extend(
            missing.map(|index| Finding::error(&format!("shard {index}/{total}"), "shard", error)),
        );
    }
    merged.findings.sort();
    merged.findings.in_sync.dedup_by(|a, b| a.identity() == b.identity());
    merged.sum_up();
    Ok(merged)
}

/// Where one run has a target open and another has resolved it, the later run stands. Of reports
/// with the same time or none, the one named later counts as later.
fn drop_outdated(reports: &mut [(String, Report)]) {
    let mut by_age: Vec<_> = reports.iter_mut().map(|(_, report)| report).collect();
    by_age.sort_by_key(|report| report.time.clone());
    let (mut open_later, mut resolved_later) = (BTreeSet::new(), BTreeSet::new());
    for report in by_age.into_iter().rev() {
        let key = |finding: &Finding| (finding.target.clone(), finding.kind.clone());
        report
            .findings
            .retain(|finding| !finding.is_open() || !resolved_later.contains(&key(finding)));
        report
            .resolved
            .retain(|gone| !open_later.contains(&(gone.target.clone(), gone.kind.clone())));
        open_later.extend(report.findings.iter().filter(|finding| finding.is_open()).map(key));
        resolved_later
            .extend(report.resolved.iter().map(|gone| (gone.target.clone(), gone.kind.clone())));
    }
}

fn append_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
