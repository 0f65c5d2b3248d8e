//! The report as one self-contained page. The findings travel as JSON, and the script puts them
//! into the page as text only.

use std::io::{self, Write};

use base64::Engine;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use similar::{DiffTag, TextDiff};

use super::groups::{Group, groups};
use super::json::{Streamed, write_for_page};
use super::line::{Line, Tone};
use super::names::Names;
use super::wording;
use crate::finding::{Change, Command, Finding, Report};
use crate::util::hint;
use crate::util::text::printable;

const PAGE: &str = include_str!("html/page.html");
const STYLE: &str = include_str!("html/style.css");
const SCRIPT: &str = include_str!("html/script.js");
/// Unchanged lines that are kept around each change.
const CONTEXT_LINES: usize = 8;
/// Longer documents are not aligned, since that takes quadratic time.
const MAX_ALIGNED_LINES: usize = 20_000;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(report, false);
    let is_notable: foldhash::HashSet<_> =
        report.notable(false).into_iter().map(std::ptr::from_ref).collect();
    let rows = || {
        let rest = report
            .findings
            .all()
            .filter(|finding| !is_notable.contains(&std::ptr::from_ref(&**finding)));
        let rest = rest.map(|finding| row(&Group::alone(&finding), report));
        groups.iter().map(|group| row(group, report)).chain(rest)
    };
    let tags: Vec<_> =
        wording::tag_totals(report).iter().map(|(tag, total)| json!([tag.name(), total])).collect();
    let head = json!({
        "command": report.command,
        "time": report.time.as_deref().map(printable),
        "summary": wording::summary(report),
        "tags": tags,
        "sides": match report.command {
            Command::Check => ["Declared", "Live"],
            Command::Plan => ["Before", "After"],
            Command::Diff => ["First", "Second"],
            Command::Audit => ["", "Live"],
        },
        "remarks": report.warnings.iter().map(|warning| printable(&hint::on_one_line(warning)))
            .chain(wording::resolved(report).map(|gone| format!("Resolved: {gone}")))
            .collect::<Vec<_>>(),
        "tree": report.coverage.tree,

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
    let (before, after) = page.split_once("@DATA@").unwrap_or((&page, ""));
    out.write_all(before.as_bytes())?;
    write_for_page(&Data { head, findings: Streamed(rows) }, out)?;
    out.write_all(after.as_bytes())
}

#[derive(Serialize)]
struct Data<Rows> {
    #[serde(flatten)]
    head: Value,
    findings: Rows,
}

fn row(group: &Group<'_>, report: &Report) -> Value {
    let (finding, names) = (&*group.lead, Names(&report.coverage.tree));
    let spans = |line: &Line| {
        Vec::from_iter(line.spans.iter().map(|(tone, text)| json!([class(*tone), text])))
    };
    let lines: Vec<_> =
        group.body(report).iter().map(|line| json!([line.indent - 2, spans(line)])).collect();
    let member = |member: &Finding| {
        json!({
            "target": printable(&member.target),
            "status": if member.accepted.is_some() { "accepted" } else { member.status.name() },
            "kind": printable(&member.kind),
            "account": member.account.as_deref().map(|id| printable(&names.with_id(id))),
            "accountId": member.account.as_deref().map(printable),
            "open": member.is_open(),
            "fails": member.fails,
        })
    };
    json!({
        "verdict": wording::verdict(finding),
        "headline": spans(&group.headline(report)),
        "tags": finding.tags,
        "subject": wording::subject(finding),
        "whence": wording::whence(finding),
        "who": finding.changed_by.as_ref().map(|write| printable(&wording::changed_by(write))),
        "accepted": finding.accepted.as_deref().map(printable),
        "fingerprint": finding.fingerprint,
        "members": group.findings().map(member).collect::<Vec<_>>(),
        "lines": lines,
        "paths": group.findings().flat_map(|member| &member.paths).map(chain).collect::<Vec<_>>(),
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
    let changes: Vec<_> = finding.changes.iter().map(Change::values).collect();
    if !changes.iter().flatten().flatten().any(is_statement) {
        let sides = [&finding.first, &finding.second];
        return aligned(sides.map(|side| Some(side.as_ref()?.value().into_owned())));
    }
    // Whole policies would bring back the reordering and respelling that means nothing.
    let changes = changes.into_iter().map(|sides| aligned(sides.map(|side| side.map(as_sets))));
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
    if documents == [None, None] {
        return Vec::new();
    }
    let [first, second] = documents.map(|document| {
        let mut document = document.filter(|document| !document.is_null());
        if let Some(document) = &mut document {
            document.sort_all_objects();
        }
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
        if !rows.is_empty() {
            rows.push(Value::Null);
        }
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

/// A path as the page draws it: each step's caller, its actions, and whom it then acts as.
fn chain(path: &crate::finding::AccessPath) -> Vec<[String; 3]> {
    let steps = path.steps.iter();
    steps.map(|step| [&step.from, &step.how, &step.to].map(|text| printable(text))).collect()
}
