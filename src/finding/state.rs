//! The findings that earlier runs have reported, and what is news against them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::FILE_KIND;
use super::mask::without_numbers;
use super::{ChangedBy, Tag};
use super::{Finding, History, InSync, Novelty, Report, Resolved, Status};

pub const VERSION: u32 = 1;
/// The history keeps this many events, and drops the oldest.
const MAX_EVENTS: usize = 5_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub version: u32,
    pub open: Vec<Record>,
    /// Oldest first. A state file of the first release has none.
    #[serde(default)]
    pub history: Option<Vec<Event>>,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Tag>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_by: Option<ChangedBy>,
}

/// Something that happened to a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// When the run that saw it began.
    pub time: String,
    pub event: Happening,
    #[serde(flatten)]
    pub record: Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Happening {
    Appeared,
    Changed,
    Accepted,
    Resolved,
}

impl Record {
    fn topic(&self) -> Topic {
        Topic::new(&self.target, &self.kind)
    }

    fn new(finding: &Finding, since: &str) -> Self {
        Self {
            target: finding.target.clone(),
            kind: finding.kind.clone(),
            status: finding.status,
            fingerprint: finding.fingerprint.clone(),
            since: since.to_owned(),
            account: finding.account.clone(),
            region: finding.region.clone(),
            tags: finding.tags.clone(),
            headline: finding.headline.clone(),
            changed_by: finding.changed_by.clone(),
        }
    }
}

impl Default for State {
    fn default() -> Self {
        Self { version: VERSION, open: Vec::new(), history: None }
    }
}

/// What a finding is about, from run to run. A mask's number is left out, since it depends on the
/// other findings of a run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Topic {
    target: String,
    kind: String,
}

impl Topic {
    fn new(target: &str, kind: &str) -> Self {
        Self { target: without_numbers(target), kind: kind.to_owned() }
    }
}

/// What has become of a record that no open finding continues.
enum Fate {
    Resolved,
    Accepted,
    /// It is an error that is over, which is no news.
    Dropped,
    /// The run did not show whether it is gone.
    Kept,
}

impl State {
    /// The history. Where the file has none, it is that each open finding appeared.
    pub fn events(&self) -> Vec<Event> {
        self.history.clone().unwrap_or_else(|| {
            let appeared = |record: &Record| Event {
                time: record.since.clone(),
                event: Happening::Appeared,
                record: record.clone(),
            };
            let mut events: Vec<_> = self.open.iter().map(appeared).collect();
            events.sort_by(|a, b| a.time.cmp(&b.time));
            events
        })
    }

    /// Gives the findings their history and the report what is resolved. Returns the next state.
    pub fn advance(&self, report: &mut Report, now: &str) -> Self {
        let by_fingerprint: BTreeMap<_, _> =
            self.open.iter().map(|record| (&record.fingerprint, record)).collect();
        let open = report.findings.iter().filter(|finding| finding.is_open());
        let unchanged: BTreeSet<_> = open.map(|finding| finding.fingerprint.clone()).collect();
        let gone = || self.open.iter().filter(|record| !unchanged.contains(&record.fingerprint));
        // A target's error is kept apart from its drift, so that neither replaces the other.
        let mut by_topic = BTreeMap::new();
        for record in gone() {
            by_topic.entry((record.topic(), record.status == Status::Error)).or_insert(record);
        }

        let mut next = Self::default();
        let mut events = self.events();
        let mut log = |event, record| events.push(Event { time: now.to_owned(), event, record });
        let mut changed = BTreeSet::new();
        for finding in report.findings.iter_mut().filter(|finding| finding.is_open()) {
            let key = (Topic::new(&finding.target, &finding.kind), finding.status == Status::Error);
            let (state, since) =
                match (by_fingerprint.get(&finding.fingerprint), by_topic.get(&key)) {
                    (Some(same), _) => (Novelty::Open, same.since.as_str()),
                    (None, Some(other)) => {
                        changed.insert(key);
                        (Novelty::Changed, other.since.as_str())
                    }
                    (None, None) => (Novelty::New, now),
                };
            if finding.changed_by.is_none() {
                finding.changed_by = by_fingerprint
                    .get(&finding.fingerprint)
                    .and_then(|same| same.changed_by.clone());
            }
            let record = Record::new(finding, since);
            match state {
                Novelty::New => log(Happening::Appeared, record.clone()),
                Novelty::Changed => log(Happening::Changed, record.clone()),
                Novelty::Open => {}
            }
            next.open.push(record);
            finding.history = Some(History { state, since: since.to_owned() });
        }

        let mut current = BTreeMap::<_, Vec<&Finding>>::new();
        let gone_targets: BTreeSet<_> = gone().map(|record| record.topic().target).collect();
        let in_sync = report.findings.in_sync.iter();
        let mended =
            in_sync.filter(|finding| gone_targets.contains(&without_numbers(finding.target())));
        let mended: Vec<_> = mended.map(InSync::to_finding).collect();
        for finding in report.findings.iter().chain(&mended) {
            current.entry(Topic::new(&finding.target, &finding.kind)).or_default().push(finding);
        }
        let mut resolved = Vec::new();
        for record in gone()
            .filter(|record| !changed.contains(&(record.topic(), record.status == Status::Error)))
        {
            match fate(record, current.get(&record.topic()).map_or(&[], Vec::as_slice), report) {
                Fate::Resolved => {
                    log(Happening::Resolved, record.clone());
                    let Record { target, kind, fingerprint, since, .. } = record.clone();
                    resolved.push(Resolved { target, kind, fingerprint, since });
                }
                Fate::Accepted => log(Happening::Accepted, record.clone()),
                Fate::Dropped if record.status == Status::Error => {
                    log(Happening::Resolved, record.clone())
                }
                Fate::Dropped => {}
                Fate::Kept => next.open.push(record.clone()),
            }
        }
        report.resolved = resolved;
        next.history = Some(events.split_off(events.len().saturating_sub(MAX_EVENTS)));
        next
    }
}

/// `findings` are those of this run on the record's topic.
fn fate(record: &Record, findings: &[&Finding], report: &Report) -> Fate {
    let was_error = record.status == Status::Error;
    if findings.is_empty() && !was_looked_for(record, report) {
        Fate::Kept
    } else if was_error {
        Fate::Dropped
    } else if findings.iter().any(|finding| finding.accepted.is_some()) {
        Fate::Accepted
    } else if findings.iter().any(|finding| finding.status == Status::Error) {
        Fate::Kept
    } else if findings.is_empty()
        || findings.iter().any(|finding| finding.status == Status::Equivalent)
    {
        Fate::Resolved
    } else {
        Fate::Dropped
    }
}

/// Whether the lack of a finding proves that the target is gone, and not just that it was not read.
fn was_looked_for(record: &Record, report: &Report) -> bool {
    let coverage = &report.coverage;
    let is_covered = |list: &BTreeSet<String>, value: &Option<String>| {
        value.as_ref().is_none_or(|value| list.contains(value))
    };
    let is_blind = report.findings.iter().any(|finding| {
        // One error stands for all kinds where a whole region cannot be listed.
        let is_about_its_region = finding.subject.is_none()
            && finding.region.is_some()
            && finding.region == record.region;
        finding.status == Status::Error
            && (finding.kind == record.kind || finding.is_file_error() || is_about_its_region)
    });
    let is_fault = record.status == Status::Error && record.kind == FILE_KIND;
    let is_unlisted = coverage
        .unlisted
        .iter()
        .any(|gap| gap.includes(&record.kind, record.account.as_deref(), record.region.as_deref()));
    !is_blind
        && !is_unlisted
        && !coverage.excluded.contains(&record.target)
        && coverage.targets.is_empty()
        && (is_fault || coverage.kinds.contains(&record.kind))
        && is_covered(&coverage.accounts, &record.account)
        && is_covered(&coverage.regions, &record.region)
        && (coverage.unmanaged || record.status == Status::Error)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Command;
    use crate::finding::coverage::Gap;

    fn finding(target: &str, status: Status, fingerprint: &str) -> Finding {
        Finding { fingerprint: fingerprint.to_owned(), ..Finding::new(target, "s3", status) }
    }

    /// A report of a run that listed every bucket.
    fn report(findings: Vec<Finding>) -> Report {
        let mut report = Report::new(Command::Check, findings, Vec::new());
        report.coverage.kinds.insert("s3".to_owned());
        report.coverage.unmanaged = true;
        report
    }

    fn state_with(target: &str) -> State {
        State::default().advance(&mut report(vec![finding(target, Status::Wider, "one")]), "Monday")
    }

    #[test]
    fn a_finding_is_news_unless_its_fingerprint_is_known() {
        let cases = [
            ("b", "b", "one", Novelty::Open, "Monday"),
            ("b", "b", "two", Novelty::Changed, "Monday"),
            ("b", "c", "two", Novelty::New, "Tuesday"),
            ("(sensitive 1)-b", "(sensitive 2)-b", "one", Novelty::Open, "Monday"),
            ("(sensitive 1)-b", "(sensitive 2)-b", "two", Novelty::Changed, "Monday"),
            ("secret-b", "(sensitive 1)-b", "one", Novelty::Open, "Monday"),
        ];
        for (earlier, target, fingerprint, state, since) in cases {
            let mut report = report(vec![finding(target, Status::Wider, fingerprint)]);
            let next = state_with(earlier).advance(&mut report, "Tuesday");
            assert_eq!(
                report.findings[0].history,
                Some(History { state, since: since.to_owned() }),
                "{target}"
            );
            assert_eq!(next.open.len(), 1, "{target}");
        }
    }

    #[test]
    fn a_finding_is_resolved_only_by_a_run_that_looked() {
        let mut unlisted = report(Vec::new());
        unlisted.coverage.unlisted.push(Gap { kind: "s3".to_owned(), account: None, region: None });
        let mut filtered = report(Vec::new());
        filtered.coverage.targets.push("other".to_owned());
        let cases = [
            ("in sync", report(vec![finding("b", Status::Equivalent, "two")]), true),
            ("gone", report(Vec::new()), true),
            ("unreadable", report(vec![finding("b", Status::Error, "two")]), false),
            ("listing failed", report(vec![finding("s3/*", Status::Error, "two")]), false),
            ("not listed", unlisted, false),
            ("filtered out", filtered, false),
        ];
        for (name, mut report, is_resolved) in cases {
            let next = state_with("b").advance(&mut report, "Tuesday");
            assert_eq!(!report.resolved.is_empty(), is_resolved, "{name}");
            assert_eq!(
                next.open.iter().all(|record| record.fingerprint != "one"),
                is_resolved,
                "{name}"
            );
        }
    }
}
