//! `--who` and `--trail`: adds to each finding who made the change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::cloud::Aws;
use super::publish::Publisher;
use crate::finding::{Finding, Report, SharedType, Status};
use crate::inventory::aws::AwsInventory;
use crate::source::aws::trail_files;
use crate::trail::{Query, Record, Search, Trail, Unanswered};
use crate::util::Pair;
use crate::util::json::Node;
use crate::util::text::count;

/// How far back `LookupEvents` reaches.
const LOOKUP_PERIOD: SignedDuration = SignedDuration::from_hours(90 * 24);
/// CloudTrail may deliver a record late, so a write that was not found is looked for this long.
const DELIVERY_PERIOD: SignedDuration = SignedDuration::from_hours(24);

pub enum Who {
    CloudTrail,
    Files(PathBuf),
}

/// Whatever goes wrong here is a warning: it changes no verdict and no exit code.
pub fn attribute(
    source: &Who,
    connect: impl FnOnce() -> Result<Aws>,
    report: &mut Report,
    sides: Pair<&AwsInventory>,
    regions: &[String],
    publisher: &Publisher<'_>,
) {
    if !report.findings.iter().any(|finding| is_wanted(finding, Some(publisher))) {
        return;
    }
    match source {
        Who::Files(folder) => attribute_from_files(folder, report, sides, Some(publisher)),
        Who::CloudTrail => match connect() {
            Ok(aws) => {
                let regions = regions.iter().chain(&aws.home().region).cloned().collect();
                let since = publisher.now().saturating_sub(LOOKUP_PERIOD).unwrap_or(Timestamp::MIN);
                let mut trail =
                    Lookups { aws, since, answers: BTreeMap::new(), failures: BTreeMap::new() };
                search(&mut trail, report, sides, regions, Some(publisher));
            }
            Err(error) => {
                report.warnings.push(format!("who made the changes is not known: {error:#}"))
            }
        },
    }
}

pub fn attribute_from_files(
    folder: &Path,
    report: &mut Report,
    sides: Pair<&AwsInventory>,
    publisher: Option<&Publisher<'_>>,
) {
    let mut trail = Files::default();
    match trail_files::each_record(folder, &mut |record| trail.add(record)) {
        Ok(problems) => {
            if let Some(first) = problems.first() {
                report.warnings.push(format!(
                    "{} of the trail could not be read, such as this one: {first}",
                    count(problems.len(), "file")
                ));
            }
            if let Some(first) = trail.malformed.first() {
                report.warnings.push(format!(
                    "{} of the trail could not be read, such as the event {first:?}\n\
                     hint: pass the files as CloudTrail delivers them, with each eventTime in the \
                     form 2027-03-31T12:00:00Z",
                    count(trail.malformed.len(), "record")
                ));
            }
            search(&mut trail, report, sides, BTreeSet::new(), publisher);
        }
        Err(problem) => {
            report.warnings.push(format!("who made the changes is not known: {problem}"))
        }
    }
}

/// With a state, only news is looked up, and what is recent and was not found last time.
fn is_wanted(finding: &Finding, publisher: Option<&Publisher<'_>>) -> bool {
    let is_by_aws = finding
        .shared_cause
        .as_ref()
        .is_some_and(|cause| cause.shared_type == SharedType::AwsPolicy);
    if !finding.is_open()
        || finding.status == Status::Error
        || finding.subject.is_none()
        || is_by_aws
    {
        return false;
    }
    let Some((publisher, state)) =
        publisher.and_then(|publisher| Some((publisher, publisher.state()?)))
    else {
        return true;
    };
    state.open.iter().find(|record| record.fingerprint == finding.fingerprint).is_none_or(
        |record| {
            let is_recent = record
                .since
                .parse()
                .is_ok_and(|since| publisher.now().duration_since(since) < DELIVERY_PERIOD);
            record.changed_by.is_none() && is_recent
        },
    )
}

fn search(
    trail: &mut dyn Trail,
    report: &mut Report,
    sides: Pair<&AwsInventory>,
    mut regions: BTreeSet<String>,
    publisher: Option<&Publisher<'_>>,
) {
    for side in sides {
        regions.extend(
            side.entries
                .keys()
                .filter_map(|target| target.region.as_deref().map(str::to_owned))
                .chain(side.home.region.clone()),
        );
    }
    let mut search = Search { trail, inventories: sides, regions: regions.into_iter().collect() };
    let mut failures = BTreeMap::<Unanswered, usize>::new();
    for finding in report.findings.iter_mut().filter(|finding| is_wanted(finding, publisher)) {
        let Some(target) = &finding.subject else { continue };
        match search.changed_by(finding, target) {
            Ok(Some(write)) => finding.changed_by = Some(write),
            Ok(None) => finding.notes.push(match search.trail.reaches_back_to() {
                Some(start) => format!(
                    "who changed it: not found since {}\n\
                     hint: the change may be older, CloudTrail may not have delivered it yet, or \
                     the declared side changed",
                    start.strftime("%Y-%m-%d")
                ),
                None => "who changed it: not found, since the trail has no records".to_owned(),
            }),
            Err(failure) => *failures.entry(failure).or_default() += 1,
        }
    }
    for (failure, findings) in failures {
        report.warnings.push(format!(
            "who made the change is not known for {}: {failure}",
            count(findings, "finding")
        ));
    }
}

/// The writes and role sessions in a folder of trail files.
#[derive(Default)]
struct Files {
    by_operation: BTreeMap<String, Vec<Rc<Record>>>,
    oldest: Option<Timestamp>,
    /// The ids of the records that lack a valid time or another part, and so are left out.
    malformed: Vec<String>,
}

impl Files {
    fn add(&mut self, node: Node<'_>) {
        let text = |key| node.get(key).and_then(Node::string).unwrap_or_default();
        let time = text("eventTime").parse::<Timestamp>().ok();
        self.oldest = self.oldest.into_iter().chain(time).min();
        let only_reads = node.get("readOnly").is_some_and(Node::is_true)
            && !text("eventName").starts_with("AssumeRole");
        let is_data_event = node.get("managementEvent").is_some_and(|flag| !flag.is_true());
        if only_reads || is_data_event {
            return;
        }
        match serde_json::from_str::<Record>(node.text()) {
            Ok(record) if time.is_some() => {
                let alike = self.by_operation.entry(record.event_name.clone()).or_default();
                alike.push(Rc::new(record));
            }
            Ok(_) | Err(_) => self.malformed.push(text("eventID").into()),
        }
    }
}

impl Trail for Files {
    fn records(&mut self, query: &Query) -> Result<Vec<Rc<Record>>, Unanswered> {
        Ok(self.by_operation.get(&query.operation).cloned().unwrap_or_default())
    }

    fn reaches_back_to(&self) -> Option<Timestamp> {
        self.oldest
    }
}

/// CloudTrail's `LookupEvents`. It takes two calls a second, so findings share each answer.
struct Lookups {
    aws: Aws,
    since: Timestamp,
    /// By a query for one region.
    answers: BTreeMap<Query, Vec<Rc<Record>>>,
    /// By account and region. What was refused once is not asked again.
    failures: BTreeMap<(Option<String>, String), Unanswered>,
}

impl Lookups {
    fn in_region(&mut self, query: &Query, region: &str) -> Result<Vec<Rc<Record>>, Unanswered> {
        let query = Query { regions: vec![region.to_owned()], ..query.clone() };
        let place = (query.account.clone(), region.to_owned());
        if let Some(failure) = self.failures.get(&place) {
            return Err(failure.clone());
        }
        if let Some(records) = self.answers.get(&query) {
            return Ok(records.clone());
        }
        let (texts, is_cut_short) = self
            .aws
            .events(query.account.as_deref(), region, &query.operation, query.around)
            .map_err(|error| {
                self.failures.entry(place).or_insert(Unanswered(error.to_string())).clone()
            })?;
        let records: Vec<Rc<Record>> =
            texts.iter().filter_map(|text| serde_json::from_str(text).ok().map(Rc::new)).collect();
        if is_cut_short && query.around.is_none() {
            self.since = self
                .since
                .max(records.iter().filter_map(|record| record.time()).min().unwrap_or(self.since));
        }
        self.answers.insert(query, records.clone());
        Ok(records)
    }
}

impl Trail for Lookups {
    /// A region that refuses is an error only if no other has a record.
    fn records(&mut self, query: &Query) -> Result<Vec<Rc<Record>>, Unanswered> {
        let (mut records, mut failure) = (Vec::new(), None);
        for region in BTreeSet::from_iter(&query.regions) {
            match self.in_region(query, region) {
                Ok(found) => records.extend(found),
                Err(error) => failure = Some(error),
            }
        }
        match failure {
            Some(failure) if records.is_empty() => Err(failure),
            _ => Ok(records),
        }
    }

    fn reaches_back_to(&self) -> Option<Timestamp> {
        Some(self.since)
    }
}
