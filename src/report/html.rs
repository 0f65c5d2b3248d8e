//! The report as one self-contained page. The findings travel as JSON, and the script puts them
//! into the page as text only.

use std::io::{self, Write};

use base64::Engine;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use similar::{DiffTag, TextDiff};

use super::wording;
use super::wording::Tone;
use crate::finding::{Command, Finding, Report};
use crate::util::text::printable;

const PAGE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/style.css");
const SCRIPT: &str = include_str!("html/script.js");
/// Unchanged lines that are kept around each change.
const CONTEXT_LINES: usize = 8;
/// Longer documents are not aligned, since that takes quadratic time.
const MAX_ALIGNED_LINES: usize = 20_000;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut findings = report.notable(false);
    let is_notable: foldhash::HashSet<_> =
        findings.iter().map(|&finding| std::ptr::from_ref(finding)).collect();
    findings.extend(
        report
            .findings
            .iter()
            .filter(|&finding| !is_notable.contains(&std::ptr::from_ref(finding))),
    );
    let data = json!({
        "command": report.command,
        "summary": wording::summary(report),
        "sides": match report.command {
            Command::Check => ["Declared", "Live"],
            Command::Plan => ["Before", "After"],
            Command::Diff => ["First", "Second"],
        },
        "remarks": report.warnings.iter().map(|warning| printable(warning))
            .chain(wording::resolved(report).map(|gone| format!("Resolved: {gone}")))
            .collect::<Vec<_>>(),
        "tree": report.coverage.tree,
        "findings": findings.iter().map(|finding| row(finding, report.command)).collect::<Vec<_>>(),
    });
    // A checkout may have turned line ends, and browsers hash what is left after undoing that.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
    let hash = |text: &str| base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'",
        hash(&style),
        hash(&script)
    );
    // The data goes in last, so that nothing in it can be taken for a slot.
    let page =
        PAGE.replace("@POLICY@", &policy).replace("@STYLE@", &style).replace("@SCRIPT@", &script);
    out.write_all(page.replace("@DATA@", &data.to_string().replace('<', "\\u003c")).as_bytes())
}

fn row(finding: &Finding, command: Command) -> Value {
    let lines = wording::body(finding, command).into_iter().map(|line| {
        let spans = line.spans.into_iter().map(|(tone, text)| json!([class(tone), text]));
        json!([line.indent - 2, spans.collect::<Vec<_>>()])
    });
    json!({
        "verdict": wording::verdict(finding),
        "status": if finding.accepted.is_some() { "accepted" } else { finding.status.name() },
        "subject": wording::subject(finding),
        "target": printable(&finding.target),
        "whence": wording::whence(finding),
        "kind": printable(&finding.kind),
        "account": finding.account.as_deref().map(printable),
        "open": finding.is_open(),
        "fails": finding.fails,
        "accepted": finding.accepted.as_deref().map(printable),
        "fingerprint": finding.fingerprint,
        "lines": lines.collect::<Vec<_>>(),
        "diff": side_by_side(finding),
    })
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Strong => "strong",
        Tone::Faint => "faint",
        Tone::Added => "added",
        Tone::Removed => "removed",
    }
}

/// Rows of a left and a right line, and whether they differ. A null row stands for lines left out.
fn side_by_side(finding: &Finding) -> Vec<Value> {
    let is_statement = |side: &Value| side.get("Effect").is_some();
    let mut sides =
        finding.changes.iter().flat_map(|change| change.first.iter().chain(&change.second));
    if !sides.any(is_statement) {
        return aligned([finding.first.clone(), finding.second.clone()]);
    }
    // Whole policies would bring back the reordering and respelling that means nothing.
    let changes = finding.changes.iter().map(|change| {
        aligned([&change.first, &change.second].map(|side| side.clone().map(as_sets)))
    });
    changes.collect::<Vec<_>>().join(&Value::Null)
}

/// A statement with its lists sorted, and a list of one as its entry.
fn as_sets(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| (name, as_sets(value))).collect()
        }
        Value::Array(mut items) if items.len() == 1 => items.remove(0),
        Value::Array(mut items) => {
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        scalar => scalar,
    }
}

fn aligned(documents: [Option<Value>; 2]) -> Vec<Value> {
    let [first, second] = documents.map(|document| {
        let mut document = document.filter(|document| !document.is_null());
        document.iter_mut().for_each(Value::sort_all_objects);
        let text = document
            .and_then(|document| serde_json::to_string_pretty(&document).ok())
            .unwrap_or_default();
        text.lines().take(MAX_ALIGNED_LINES).map(printable).collect::<Vec<_>>()
    });
    let [first, second] =
        [&first, &second].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff =
        TextDiff::configure().algorithm(similar::Algorithm::Patience).diff_slices(&first, &second);
    let mut rows = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        rows.extend((!rows.is_empty()).then_some(Value::Null));
        for (tag, old, new) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            let (old, new) = (&first[old], &second[new]);
            rows.extend(
                (0..old.len().max(new.len()))
                    .map(|index| json!([old.get(index), new.get(index), tag != DiffTag::Equal])),
            );
        }
    }
    rows
}
