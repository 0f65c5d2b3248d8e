//! `poldrift accept`: adds acceptances to the end of the settings file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;

use super::config::{Config, FILE_NAME};
use super::files::write_file;
use crate::finding::accept::{MIN_PREFIX, starts_with};
use crate::finding::state::{self, State};
use crate::finding::{self, Report, Status};
use crate::source::input::Input;
use crate::util::text::some_of;

pub struct Request {
    /// Fingerprints, or their starts.
    pub prefixes: Vec<String>,
    pub reason: String,
    pub expires: Option<Date>,
    pub same_cause: bool,
    /// A state file and a saved report, in which to look up the whole fingerprints.
    pub state: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

impl Request {
    /// Whether the fingerprints are held against real findings.
    pub fn looks_up(&self) -> bool {
        self.state.is_some() || self.report.is_some()
    }
}

pub struct Accepted {
    pub file: PathBuf,
    pub added: Vec<String>,
    /// The fingerprints that the file had already.
    pub known: Vec<String>,
}

/// `file` need not exist. With none, the settings are `poldrift.toml` in the current folder.
pub fn run(request: &Request, file: Option<PathBuf>) -> Result<Accepted> {
    ensure!(
        !request.reason.trim().is_empty(),
        "the reason is empty\nhint: say why this finding is acceptable"
    );
    let file = file.unwrap_or_else(|| FILE_NAME.into());
    let (mut text, config) = if file.exists() {
        (Input::read(&file)?.text, Config::read(file.clone())?)
    } else {
        ("version = 1\n".to_owned(), Config::default())
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let candidates = open_fingerprints(request)?;
    let mut accepted = Accepted { file, added: Vec::new(), known: Vec::new() };
    for prefix in &request.prefixes {
        let fingerprint = match &candidates {
            Some(candidates) => the_one(prefix, candidates.iter().map(String::as_str))?.to_owned(),
            None if prefix.len() >= MIN_PREFIX => prefix.to_ascii_lowercase(),
            None => bail!(
                "{prefix} is too short to stand for one finding\nhint: give at least {MIN_PREFIX} \
                 digits, or look it up with --state FILE or --report FILE"
            ),
        };
        if accepted.added.contains(&fingerprint)
            || config
                .accept
                .iter()
                .any(|held| held.is_same_as(&fingerprint, request.expires, request.same_cause))
        {
            accepted.known.push(fingerprint);
            continue;
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push_str(line_end);
        }
        text.push_str(&table(&fingerprint, request).replace('\n', line_end));
        accepted.added.push(fingerprint);
    }
    if !accepted.added.is_empty() {
        save(&accepted.file, &text)?;
    }
    Ok(accepted)
}

/// The one fingerprint that starts with `prefix`.
pub fn the_one<'a>(prefix: &str, fingerprints: impl Iterator<Item = &'a str>) -> Result<&'a str> {
    let fitting: BTreeSet<_> =
        fingerprints.filter(|fingerprint| starts_with(fingerprint, prefix)).collect();
    match Vec::from_iter(fitting)[..] {
        [only] => Ok(only),
        [] => bail!(
            "no open finding has a fingerprint that starts with {prefix}\nhint: the finding may have \
             changed since, so run the check again"
        ),
        ref several => bail!(
            "{prefix} is the start of several fingerprints: {}\nhint: give more digits",
            some_of(several)
        ),
    }
}

/// `None` if there is nowhere to look. An error cannot be accepted, so it is left out.
fn open_fingerprints(request: &Request) -> Result<Option<Vec<String>>> {
    let mut open = Vec::new();
    if let Some(path) = &request.state {
        let state: State = Input::read(path)?.parse_versioned("state file", state::VERSION)?;
        open.extend(state.open.into_iter().map(|record| (record.status, record.fingerprint)));
    }
    if let Some(path) = &request.report {
        let report: Report = Input::read(path)?.parse_versioned("report", finding::VERSION)?;
        open.extend(
            report
                .findings
                .in_full
                .into_iter()
                .map(|finding| (finding.status, finding.fingerprint)),
        );
    }
    open.retain(|(status, _)| !matches!(status, Status::Error | Status::Equivalent));
    Ok(request.looks_up().then(|| open.into_iter().map(|(_, fingerprint)| fingerprint).collect()))
}

fn table(fingerprint: &str, request: &Request) -> String {
    let reason = toml::Value::from(request.reason.as_str());
    let mut table = format!("\n[[accept]]\nfingerprint = \"{fingerprint}\"\nreason = {reason}\n");
    if let Some(date) = request.expires {
        table.push_str(&format!("expires = {date}\n"));
    }
    if request.same_cause {
        table.push_str("same_cause = true\n");
    }
    table
}

fn save(file: &Path, text: &str) -> Result<()> {
    toml::from_str::<toml::Table>(text).ok().with_context(|| {
        format!(
            "{} lists its acceptances as `accept = […]`, which takes no further table\nhint: write each as \
             an [[accept]] table", file.display()
        )
    })?;
    write_file(file, text.as_bytes(), 0o666)
}
