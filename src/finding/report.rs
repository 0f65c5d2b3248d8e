//! The report of one run, exactly as the JSON format has it. Fields may be added, never renamed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Coverage;
use super::{Finding, Findings, Status};

pub const VERSION: u32 = 1;

/// The command that made a report. It names the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Check,
    Plan,
    Diff,
    /// It has one side, which it holds against nothing.
    Audit,
}

/// The arguments of a `check` that say what was compared with what.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rerun {
    pub sources: Vec<String>,
    pub flags: Vec<String>,
}

/// A finding of an earlier run that is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolved {
    pub target: String,
    pub kind: String,
    pub fingerprint: String,
    pub since: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub command: Command,
    /// When the run began. Reports of the first release have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// How `adopt` can find the findings of a `check` again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
    /// Whether it was read from saved reports, and not made by this run.
    #[serde(skip)]
    pub is_saved: bool,
    /// The AWS regions in which this run looked for what is declared nowhere.
    #[serde(skip)]
    pub regions_listed: Vec<String>,
    #[serde(default)]
    pub coverage: Coverage,
    /// Findings by status. Accepted ones count under `accepted` instead.
    #[serde(default)]
    pub summary: BTreeMap<String, usize>,
    pub findings: Findings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolved: Vec<Resolved>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Report {
    pub fn new(command: Command, findings: Vec<Finding>, warnings: Vec<String>) -> Self {
        Self {
            version: VERSION,
            command,
            time: None,
            rerun: None,
            is_saved: false,
            regions_listed: Vec::new(),
            coverage: Coverage::default(),
            summary: BTreeMap::new(),
            findings: findings.into(),
            resolved: Vec::new(),
            warnings,
        }
    }

    /// Brings the summary and the coverage up to date with the findings.
    pub fn sum_up(&mut self) {
        self.summary.clear();
        let Coverage { accounts, regions, kinds, .. } = &mut self.coverage;
        for finding in self.findings.iter() {
            let name = if finding.accepted.is_some() { "accepted" } else { finding.status.name() };
            *self.summary.entry(name.to_owned()).or_default() += 1;
            add(accounts, finding.account.as_deref());
            add(regions, finding.region.as_deref());
            if !finding.is_file_error() {
                add(kinds, Some(&finding.kind));
            }
        }
        let in_sync = self.findings.in_sync.iter();
        let places = in_sync.map(|own| (own.account(), own.region(), own.kind()));
        // Neighbours are mostly in one place.
        let mut last = None;
        for (account, region, kind) in places.filter(|&place| last.replace(place) != Some(place)) {
            add(accounts, account);
            add(regions, region);
            add(kinds, Some(kind));
        }
        if !self.findings.in_sync.is_empty() {
            let name = Status::Equivalent.name().to_owned();
            *self.summary.entry(name).or_default() += self.findings.in_sync.len();
        }
    }

    pub fn has_error(&self) -> bool {
        self.findings.iter().any(|finding| finding.status == Status::Error)
    }

    /// Whether a finding has appeared, changed or gone since the last run.
    pub fn has_news(&self) -> bool {
        self.news().next().is_some() || !self.resolved.is_empty()
    }

    /// The open findings that no earlier run has reported.
    pub fn news(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open() && !finding.is_known())
    }

    /// The findings that are worth a reader's time, worst first.
    pub fn notable(&self, only_new: bool) -> Vec<&Finding> {
        let has_remark = |finding: &Finding| {
            finding.accepted.is_none()
                && !(finding.warnings.is_empty() && finding.stored.is_empty())
        };
        // An error decides the exit code however old it is, so it is always shown.
        let is_old =
            |finding: &Finding| only_new && finding.is_known() && finding.status != Status::Error;
        let mut notable: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| (finding.is_open() || has_remark(finding)) && !is_old(finding))
            .collect();
        notable.sort_by_key(|finding| {
            let worst = finding.tags.iter().copied().find(|&tag| !finding.masks(tag));
            (
                finding.status != Status::Error,
                !finding.fails,
                worst.is_none(),
                worst,
                finding.status,
            )
        });
        notable
    }
}

fn add(names: &mut BTreeSet<String>, name: Option<&str>) {
    if let Some(name) = name
        && !names.contains(name)
    {
        names.insert(name.to_owned());
    }
}
