//! Findings that the settings accept.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::Deserialize;

use super::{Cause, Finding, Status, Tag};
use crate::policy::aws::Pattern;

/// The fewest digits of a fingerprint that an acceptance may have. With fewer, a later and
/// different finding could match by chance.
pub const MIN_PREFIX: usize = 8;

pub fn starts_with(fingerprint: &str, prefix: &str) -> bool {
    fingerprint.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// One `[[accept]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Acceptance {
    written: Written,
    expires: Option<Date>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    fingerprint: Option<String>,
    target: Option<String>,
    kind: Option<String>,
    status: Option<Status>,
    /// The tags that a finding matched by `target` may have.
    #[serde(default)]
    tags: Vec<Tag>,
    /// Whether it also covers the findings that have the same shared cause as the one that it names.
    #[serde(default)]
    same_cause: bool,
    reason: String,
    /// A TOML date, or one in a string.
    expires: Option<toml::Value>,
}

impl TryFrom<Written> for Acceptance {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        if written.fingerprint.is_none() && written.target.is_none() {
            return Err("an accepted finding needs a `fingerprint` or a `target`\n\
                 hint: copy one from the JSON report"
                .to_owned());
        }
        if written.reason.trim().is_empty() {
            return Err(
                "the `reason` is empty\nhint: say why this finding is acceptable".to_owned()
            );
        }
        let expires = written.expires.as_ref().map(|value| {
            let text = value
                .as_str()
                .map(str::to_owned)
                .or_else(|| Some(value.as_datetime()?.date?.to_string()));
            text.and_then(|text| text.parse().ok())
                .ok_or("`expires` is not a date\nhint: write one such as 2027-03-31")
        });
        Ok(Self { expires: expires.transpose()?, written })
    }
}

impl Acceptance {
    /// A fingerprint stands for one exact difference. A pattern stands for many, so it covers a
    /// tag only if it lists it: otherwise the next drift on that target could be a public one.
    fn covers(&self, finding: &Finding) -> bool {
        self.names(finding) && self.unlisted_tag(finding).is_none()
    }

    fn names(&self, finding: &Finding) -> bool {
        let Written { fingerprint, target, kind, status, .. } = &self.written;
        let names = [Some(&finding.target), finding.origin.address.as_ref()];
        let is_named = |pattern: &String| {
            names.iter().flatten().any(|name| Pattern::glob(pattern).matches(name))
        };
        fingerprint
            .as_ref()
            .is_none_or(|own| own.len() >= MIN_PREFIX && starts_with(&finding.fingerprint, own))
            && target.as_ref().is_none_or(is_named)
            && kind.as_ref().is_none_or(|kind| *kind == finding.kind)
            && status.is_none_or(|status| status == finding.status)
    }

    fn unlisted_tag(&self, finding: &Finding) -> Option<Tag> {
        let Written { fingerprint, tags, .. } = &self.written;
        let mut own = finding.tags.iter().chain(&finding.possible_tags).copied();
        own.find(|tag| fingerprint.is_none() && !tags.contains(tag))
    }

    /// Whether an acceptance of this fingerprint, on these terms, would add nothing.
    pub fn is_same_as(&self, fingerprint: &str, expires: Option<Date>, same_cause: bool) -> bool {
        self.written.fingerprint.as_deref() == Some(fingerprint)
            && self.expires == expires
            && self.written.same_cause == same_cause
    }

    /// The fingerprints of the findings that it covers through their cause.
    fn same_cause(&self, findings: &[Finding]) -> BTreeSet<String> {
        let named = findings.iter().find(|finding| self.written.same_cause && self.covers(finding));
        let Some(cause) = named.and_then(Finding::cause_key) else { return BTreeSet::new() };
        let alike = findings.iter().filter(|finding| finding.cause_key() == Some(cause));
        alike.map(|finding| finding.fingerprint.clone()).collect()
    }

    /// Whether its fingerprint is the start of several.
    fn is_ambiguous(&self, findings: &[Finding]) -> bool {
        let named = findings
            .iter()
            .filter(|finding| self.written.fingerprint.is_some() && self.names(finding));
        named.map(|finding| &finding.fingerprint).collect::<BTreeSet<_>>().len() > 1
    }

    /// Whether its fingerprint is the one that release 0.1.0 gave every `unchecked` change at the
    /// finding's address.
    fn is_outdated_for(&self, finding: &Finding) -> bool {
        let Some(own) = &self.written.fingerprint else { return false };
        let address = finding.origin.address.as_deref().unwrap_or_default();
        // The kind was the resource's type, which is one of the steps of its address.
        let mut former = address.split('.').map(|step| {
            let mut unchecked = Finding::new(address, step, Status::Unchecked);
            unchecked.seal(&Default::default());
            unchecked.fingerprint
        });
        former.any(|former| own.eq_ignore_ascii_case(&former))
    }

    fn name(&self) -> &str {
        self.written.fingerprint.as_deref().or(self.written.target.as_deref()).unwrap_or_default()
    }
}

/// Marks the accepted findings, and returns warnings about entries that are expired or unused.
/// What could not be read is never accepted.
pub fn apply(entries: &[Acceptance], findings: &mut [Finding], today: Date) -> Vec<String> {
    let mut warnings = Vec::new();
    for entry in entries {
        if let Some(expired) = entry.expires.filter(|&last_day| last_day < today) {
            warnings.push(format!(
                "the acceptance of {} expired on {expired}\nhint: renew or remove it",
                entry.name()
            ));
            continue;
        }
        if entry.is_ambiguous(findings) {
            warnings.push(format!(
                "the acceptance of {} fits several findings, and so accepts none\n\
                 hint: write more of the fingerprint",
                entry.name()
            ));
            continue;
        }
        let same_cause = entry.same_cause(findings);
        let mut is_used = false;
        for finding in findings
            .iter_mut()
            .filter(|finding| !matches!(finding.status, Status::Equivalent | Status::Error))
        {
            if finding.cause != Some(Cause::Stale)
                && (entry.covers(finding) || same_cause.contains(&finding.fingerprint))
            {
                finding.accepted.get_or_insert_with(|| entry.written.reason.clone());
                is_used = true;
            }
        }
        if !is_used {
            let mut named = findings.iter().filter(|finding| entry.names(finding));
            let why = if let Some(tag) = named.find_map(|finding| entry.unlisted_tag(finding)) {
                format!(
                    "its `tags` lack {:?}\nhint: accept that finding by its fingerprint",
                    tag.name()
                )
            } else if let Some(finding) = findings.iter().find(|own| entry.is_outdated_for(own)) {
                format!(
                    "that fingerprint stood for any change of {}, since it did not cover the \
                     values\n\
                     hint: review this change, and accept {} instead",
                    finding.origin.address.as_ref().unwrap_or(&finding.target),
                    finding.fingerprint
                )
            } else if entry.written.fingerprint.is_some()
                && findings.iter().any(|own| own.status == Status::Unknown)
            {
                "it matches no finding of this run\n\
                 hint: if it was made for an `unknown` one, note that such a fingerprint now \
                 covers what the unknown value is made from"
                    .to_owned()
            } else {
                "it matches no finding of this run".to_owned()
            };
            warnings.push(format!("the acceptance of {} is unused: {why}", entry.name()));
        }
    }
    warnings
}
