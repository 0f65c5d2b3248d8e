//! The report, and one file for each format that it is drawn in.

mod github;
mod html;
mod junit;
mod markdown;
pub mod mask;
mod merge;
mod sarif;
mod statement;
pub mod story;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

pub use merge::merge;

use crate::compare::{Finding, Status};
use crate::inventory::organization::Tree;
use crate::inventory::{Inventory, Selection, Shard};

use crate::policy::azure;

pub const VERSION: u32 = 1;

/// The command that made a report. It names the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Check,
    Plan,
    Diff,
}

/// What was looked at.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    pub accounts: BTreeSet<String>,
    pub regions: BTreeSet<String>,
    pub kinds: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether what is declared nowhere was looked for.
    pub unmanaged: bool,
    /// The patterns that targets were limited to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// The organization, or the management groups.
    #[serde(skip_serializing_if = "Tree::is_empty")]
    pub tree: Tree,
}

impl Coverage {
    /// Records the filters, and what was listed on the side that was `found`.
    pub fn describe(&mut self, selection: &Selection, found: &Inventory, unmanaged: bool) {
        (self.shard, self.targets, self.unmanaged) =
            (selection.shard, selection.patterns.clone(), unmanaged);
        self.tree.unite(found.tree.clone());
        self.tree.unite(found.azure.tree.clone());
        if let Some(reach) =
            found.azure.reach.as_ref().filter(|reach| unmanaged && !reach.covered.is_empty())
        {
            self.kinds.extend(
                azure::Kind::ALL
                    .iter()
                    .map(|kind| kind.name())
                    .filter(|kind| selection.has_kind(kind))
                    .map(str::to_owned),
            );
            self.accounts.extend(
                reach
                    .covered
                    .iter()
                    .filter_map(|key| azure::scope::subscription(key))
                    .map(str::to_owned),
            );
        }
        for area in found
            .listed
            .iter()
            .flat_map(BTreeMap::keys)
            .filter(|area| unmanaged && selection.has_area(area))
        {
            self.accounts.extend(area.account.clone());
            self.regions.extend(area.region.clone());
            self.kinds.insert(area.of.row().kind.to_owned());
        }
    }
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
    #[serde(default)]
    pub coverage: Coverage,
    /// Findings by status. Accepted ones count under `accepted` instead.
    #[serde(default)]
    pub summary: BTreeMap<String, usize>,
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolved: Vec<Resolved>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
    Junit,
    Html,
    Github,
}

/// What a format needs besides the report.
#[derive(Clone, Default)]
pub struct Look {
    /// The columns to wrap text at.
    pub width: Option<usize>,
    /// Whether to leave out what earlier runs have reported.
    pub only_new: bool,
    /// A file to anchor findings to that have none of their own.
    pub anchor: Option<String>,
    /// The folder that paths in annotations are relative to.
    pub root: Option<std::path::PathBuf>,
}

impl Report {
    pub fn new(command: Command, findings: Vec<Finding>, warnings: Vec<String>) -> Self {
        Self {
            version: VERSION,
            command,
            coverage: Coverage::default(),
            summary: BTreeMap::new(),
            findings,
            resolved: Vec::new(),
            warnings,
        }
    }

    /// Brings the summary and the coverage up to date with the findings.
    pub fn sum_up(&mut self) {
        self.summary.clear();
        for finding in &self.findings {
            let name = if finding.accepted.is_some() { "accepted" } else { finding.status.name() };
            *self.summary.entry(name.to_owned()).or_default() += 1;
            self.coverage.accounts.extend(finding.account.clone());
            self.coverage.regions.extend(finding.region.clone());
            self.coverage.kinds.extend(Some(finding.kind.clone()).filter(|kind| kind != "file"));
        }
    }

    pub fn exit_code(&self) -> u8 {
        if self.findings.iter().any(|finding| finding.status == Status::Error) {
            2
        } else {
            self.findings.iter().any(|finding| finding.fails).into()
        }
    }

    /// The open findings that no earlier run has reported.
    pub fn news(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open() && !finding.is_known())
    }

    /// The findings that are worth a reader's time, worst first.
    pub fn notable(&self, look: &Look) -> Vec<&Finding> {
        let has_remark = |finding: &Finding| {
            finding.accepted.is_none()
                && !(finding.warnings.is_empty() && finding.stored.is_empty())
        };
        // An error decides the exit code however old it is, so it is always shown.
        let is_old = |finding: &Finding| {
            look.only_new && finding.is_known() && finding.status != Status::Error
        };
        let mut notable: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| (finding.is_open() || has_remark(finding)) && !is_old(finding))
            .collect();
        notable.sort_by_key(|finding| {
            (
                finding.status != Status::Error,
                !finding.fails,
                finding.tags.is_empty(),
                finding.tags.first().copied(),
                finding.status,
            )
        });
        notable
    }

    pub fn write(&self, format: Format, look: &Look, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, look, out),
            Format::Json => write_json(self, out),
            Format::Markdown => markdown::write(self, look, out),
            Format::Sarif => write_json(&sarif::log(self, look), out),
            Format::Junit => junit::write(self, out),
            Format::Html => html::write(self, out),
            Format::Github => github::write(self, look, out),
        }
    }
}

/// Indented JSON that is safe to show in a terminal.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    // JSON escapes the C0 controls by itself; the rest can only stand inside a string.
    let mut rest = text.as_str();
    while let Some((at, letter)) =
        rest.char_indices().find(|&(_, letter)| letter > '~' && crate::text::steers(letter))
    {
        write!(out, "{}\\u{:04x}", &rest[..at], u32::from(letter))?;
        rest = &rest[at + letter.len_utf8()..];
    }
    writeln!(out, "{rest}")
}
