//! The report as SARIF 2.1.0, within the subset that GitHub reads.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::RenderOptions;
use super::groups::Group;
use super::json::{Streamed, write_json};
use crate::finding::{Finding, Report, Status, Tag};
use crate::inventory::STDIN_LABEL;
use serde::Serialize;
use std::io::{self, Write};

const MAX_RESULTS: usize = 25_000;
const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn level(finding: &Finding) -> &'static str {
    match finding.status {
        _ if finding.fails => "error",
        Status::Error => "error",
        _ if finding.warns => "warning",
        Status::Narrower | Status::Changed | Status::Equivalent => "note",
        _ => "warning",
    }
}

/// The file and line to pin a finding to, relative to the current folder where it is below that.
pub fn place(finding: &Finding, look: &RenderOptions) -> Option<(String, usize)> {
    let own = finding.origin.in_repository.as_ref().or(finding.origin.source.as_ref());
    let own = own.map(|place| (&place.file, place.line));
    let file =
        finding.origin.file.as_ref().filter(|file| *file != STDIN_LABEL).or(look.anchor.as_ref());
    let (file, line) = own.or(file.map(|file| (file, 1)))?;
    let relative = look.root.as_ref().and_then(|root| Path::new(file).strip_prefix(root).ok());
    let file = relative.map_or(file.clone(), |path| path.display().to_string()).replace('\\', "/");
    Some((file.trim_start_matches("./").to_owned(), line))
}

/// The id, severity and description of a finding's rule. Severity is per rule, so the worst tag names it.
fn rule(finding: &Finding) -> (&'static str, &'static str, &'static str) {
    let (severity, description) = match (finding.tags.first(), finding.status) {
        (Some(Tag::Public), _) => ("9.5", "A resource is newly reachable by anyone"),
        (Some(Tag::External), _) => ("8.0", "Somebody who is not trusted gains access"),
        (Some(Tag::Admin), _) => ("8.5", "Permissions management or every action is gained"),
        (Some(Tag::Escalation), _) => ("9.0", "A caller can get more access than it was granted"),
        (Some(Tag::BroadData), _) => ("8.0", "The data of every resource of a service can be read"),
        (Some(Tag::DenyLifted), _) => ("7.0", "An explicit Deny no longer applies"),
        (Some(Tag::MissingRole), _) => {
            ("6.0", "A policy assignment lacks a role that its remediation needs")
        }
        (None, Status::Wider) => ("6.0", "A policy lets more through"),
        (None, Status::Incomparable) => {
            ("6.0", "A policy lets more through in one place and less in another")
        }
        (None, Status::Unmanaged) => ("5.0", "A policy is declared nowhere"),
        (None, Status::Undecided) => ("5.0", "A policy differs in a way that could not be decided"),
        (None, Status::Unknown) => ("5.0", "A policy is known only after apply"),
        (None, Status::Unchecked) => ("5.0", "A policy of a type that is not covered changes"),
        (None, Status::Error) => ("5.0", "A policy could not be read"),
        (None, Status::Missing) => ("4.0", "A declared resource is not there"),
        (None, Status::Narrower) => ("2.0", "A policy lets less through"),
        (None, Status::Changed) => ("2.0", "A policy differs, with no direction"),
        (None, Status::Equivalent) => ("1.0", "A policy means the same, but has a remark"),
    };
    (finding.tags.first().map_or(finding.status.name(), |tag| tag.name()), severity, description)
}

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    // An upload replaces the last one, so it must hold old findings too, or they would count as fixed.
    let mut findings = report.notable(false);
    findings.truncate(MAX_RESULTS);
    let rules: BTreeMap<_, _> =
        findings.iter().map(|finding| rule(finding)).map(|rule| (rule.0, rule)).collect();
    let rules = rules.into_values().map(|(id, severity, description)| {
        json!({
            "id": id,
            "shortDescription": { "text": description },
            "fullDescription": {
                "text": format!("{description}. The two sides were compared by meaning, not by text."),
            },
            "help": {
                "text": "Restore what is declared, declare what is there, or accept the finding in poldrift.toml with a reason.",
            },
            "properties": { "tags": ["security"], "security-severity": severity },
        })
    });
    let result = |finding: &&Finding| {
        let (file, line) = place(finding, look).unwrap_or_else(|| ("poldrift.toml".to_owned(), 1));
        json!({
            "ruleId": rule(finding).0,
            "level": level(finding),
            "message": { "text": inert(&Group::alone(finding).plain(report)) },
            "locations": [{
                "physicalLocation": {
                    "artifactLocation": { "uri": utf8_percent_encode(&file, NOT_IN_PATH).to_string() },
                    "region": { "startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2 },
                },
                "logicalLocations": [{ "fullyQualifiedName": finding.target, "kind": "resource" }],
            }],
            "partialFingerprints": { "primaryLocationLineHash": finding.fingerprint },
        })
    };
    let driver = json!({
        "name": "poldrift",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Vec<_>>(),
    });
    let run = Run {
        tool: json!({ "driver": driver }),
        invocations: json!([{ "executionSuccessful": !report.has_error() }]),
        results: Streamed(|| findings.iter().map(result)),
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    write_json(&Log { schema, version: "2.1.0", runs: [run] }, out)
}

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
struct Run<Results> {
    tool: Value,
    invocations: Value,
    results: Results,
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn inert(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}
