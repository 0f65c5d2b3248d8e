//! Runs the cases in `fixtures/faults/`: small inputs on which a release was wrong.
//!
//! A case is a folder with input files and a `case.json`, which gives the arguments and the right
//! result.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Room, Run, fixture, read_json, verdict};

#[derive(Deserialize)]
struct Case {
    args: Vec<String>,
    /// The exit code, or a list of those that are right.
    exit: Value,
    findings: Option<Vec<Wanted>>,
    /// The statuses that a finding may have if `findings` does not name it.
    others: Option<Vec<String>>,
    #[serde(default)]
    prints: Vec<String>,
    #[serde(default)]
    never_prints: Vec<String>,
}

/// A finding that the report must have.
#[derive(Debug, Deserialize)]
struct Wanted {
    /// A part of its target or address.
    target: String,
    kind: Option<String>,
    /// The statuses that are right.
    status: Option<Vec<String>>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    no_tags: Vec<String>,
}

impl Wanted {
    fn names(&self, finding: &Value) -> bool {
        let names = [&finding["target"], &finding["origin"]["address"]];
        names.iter().filter_map(|name| name.as_str()).any(|name| name.contains(&self.target))
            && self.kind.as_ref().is_none_or(|kind| finding["kind"] == *kind)
    }

    fn is_met_by(&self, finding: &Value) -> bool {
        let has = |tag: &String| finding["tags"].as_array().unwrap().iter().any(|own| own == tag);
        self.names(finding)
            && self.status.as_ref().is_none_or(|right| has_status(finding, right))
            && self.tags.iter().all(has)
            && !self.no_tags.iter().any(has)
    }
}

fn has_status(finding: &Value, statuses: &[String]) -> bool {
    statuses.iter().any(|status| finding["status"] == *status)
}

/// What is wrong with the result of one case.
fn mistakes(folder: &Path) -> Vec<String> {
    let case: Case = serde_json::from_value(read_json(folder.join("case.json"))).unwrap();
    let room = Room::new();
    room.copy_in(folder, "");
    std::fs::remove_file(room.path("case.json")).unwrap();
    let reads_report = case.findings.is_some() || case.others.is_some();
    let mut command = room.poldrift("");
    command.args(&case.args);
    if reads_report {
        command.args(["--format", "json"]);
    }
    let run = Run::of(&mut command, "");

    let mut mistakes = Vec::new();
    let codes = case.exit.as_array().map_or(std::slice::from_ref(&case.exit), Vec::as_slice);
    if !codes.contains(&run.code.into()) {
        mistakes.push(format!("exits {}: {}", run.code, run.stderr));
    }
    let printed = format!("{}{}", run.stdout, run.stderr);
    for text in case.prints.iter().filter(|text| !printed.contains(*text)) {
        mistakes.push(format!("does not print {text:?}"));
    }
    for text in case.never_prints.iter().filter(|text| printed.contains(*text)) {
        mistakes.push(format!("prints {text:?}"));
    }
    if !reads_report {
        return mistakes;
    }
    let (found, wanted) = (run.findings(), case.findings.unwrap_or_default());
    for want in wanted.iter().filter(|want| !found.iter().any(|one| want.is_met_by(one))) {
        mistakes.push(format!("lacks {want:?} among {:?}", run.verdicts()));
    }
    for other in found.iter().filter(|one| !wanted.iter().any(|want| want.names(one))) {
        if case.others.as_ref().is_some_and(|right| !has_status(other, right)) {
            mistakes.push(format!("also finds {}", verdict(other)));
        }
    }
    mistakes
}

#[test]
fn every_past_fault_gives_the_right_result() {
    let mut cases = 0;
    let mut wrong = Vec::new();
    for entry in walkdir::WalkDir::new(fixture("faults")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.ends_with("case.json") {
            let folder = path.parent().unwrap();
            let name = folder.file_name().unwrap().display();
            wrong.extend(mistakes(folder).iter().map(|mistake| format!("{name} {mistake}")));
            cases += 1;
        }
    }
    assert_ne!(cases, 0);
    assert!(wrong.is_empty(), "{wrong:#?}");
}
