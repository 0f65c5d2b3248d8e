//! The findings that earlier runs have reported, and what is news against them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::FILE_KIND;
use super::{Finding, History, Novelty, Report, Resolved, Status};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub version: u32,
    pub open: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub target: String,
    pub kind: String,
    pub status: Status,
    pub fingerprint: String,
    pub since: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
}

impl Record {
    fn new(finding: &Finding, since: &str) -> Self {
        let Finding { target, kind, status, fingerprint, account, region, .. } = finding.clone();
        Self { target, kind, status, fingerprint, since: since.to_owned(), account, region }
    }
}

/// A target's error is kept apart from its drift, so that neither replaces the other.
type Key<'a> = (&'a str, &'a str, bool);

impl Default for State {
    fn default() -> Self {
        Self { version: VERSION, open: Vec::new() }
    }
}

impl State {
    /// Gives the findings their history and the report what is resolved. Returns the next state.
    pub fn advance(&self, report: &mut Report, now: &str) -> Self {
        let mut earlier = BTreeMap::<Key<'_>, Vec<&Record>>::new();
        for record in &self.open {
            earlier
                .entry((&record.target, &record.kind, record.status == Status::Error))
                .or_default()
                .push(record);
        }
        let mut next = Self::default();
        for finding in report.findings.iter_mut().filter(|finding| finding.is_open()) {
            let records =
                earlier.get(&(&finding.target, &finding.kind, finding.status == Status::Error));
            let (state, since) = match records.map(|records| {
                (
                    records.iter().find(|record| record.fingerprint == finding.fingerprint),
                    records[0],
                )
            }) {
                Some((Some(same), _)) => (Novelty::Open, same.since.as_str()),
                Some((None, other)) => (Novelty::Changed, other.since.as_str()),
                None => (Novelty::New, now),
            };
            next.open.push(Record::new(finding, since));
            finding.history = Some(History { state, since: since.to_owned() });
        }
        let mut current = BTreeMap::<_, Vec<&Finding>>::new();
        for finding in &report.findings {
            current
                .entry((finding.target.as_str(), finding.kind.as_str()))
                .or_default()
                .push(finding);
        }
        let still_open: BTreeSet<_> = next
            .open
            .iter()
            .map(|record| {
                (record.target.clone(), record.kind.clone(), record.status == Status::Error)
            })
            .collect();
        let mut resolved = Vec::new();
        for record in self.open.iter().filter(|record| {
            !still_open.contains(&(
                record.target.clone(),
                record.kind.clone(),
                record.status == Status::Error,
            ))
        }) {
            let findings = current.get(&(record.target.as_str(), record.kind.as_str()));
            let is_gone = match findings {
                // That it can be read again is no news.
                Some(_) if record.status == Status::Error => continue,
                Some(findings) if findings.iter().any(|finding| finding.accepted.is_some()) => {
                    continue;
                }
                Some(findings) => {
                    findings.iter().all(|finding| finding.status == Status::Equivalent)
                }
                None if record.status == Status::Error && was_looked_for(record, report) => {
                    continue;
                }
                None => was_looked_for(record, report),
            };
            if is_gone {
                let Record { target, kind, fingerprint, since, .. } = record.clone();
                resolved.push(Resolved { target, kind, fingerprint, since });
            } else {
                next.open.push(record.clone());
            }
        }
        report.resolved = resolved;
        next
    }
}

/// Whether the lack of a finding proves that the target is gone, and not just that it was not read.
fn was_looked_for(record: &Record, report: &Report) -> bool {
    let coverage = &report.coverage;
    let is_covered = |list: &BTreeSet<String>, value: &Option<String>| {
        value.as_ref().is_none_or(|value| list.contains(value))
    };
    let is_blind = report.findings.iter().any(|finding| {
        finding.status == Status::Error && (finding.kind == record.kind || finding.is_file_error())
    });
    let is_fault = record.status == Status::Error && record.kind == FILE_KIND;
    !is_blind
        && coverage.targets.is_empty()
        && (is_fault || coverage.kinds.contains(&record.kind))
        && is_covered(&coverage.accounts, &record.account)
        && is_covered(&coverage.regions, &record.region)
        && (coverage.unmanaged || record.status == Status::Error)
}
