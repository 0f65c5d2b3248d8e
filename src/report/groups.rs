//! Tells one change once. The findings that it caused become one entry for a reader.

use std::borrow::Cow;

use foldhash::HashMap;

use super::headline::headline;
use super::line::{Line, Tone};
use super::names::Names;
use super::wording;
use crate::finding::{Command, Finding, Report, SharedType, Status};
use crate::policy::aws::arn::Arn;
use crate::util::json::Json;
use crate::util::text::{count, shell_word, some_of};

/// What the findings of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bond<'a> {
    /// They failed with the same message, such as for a missing permission.
    Error(&'a [String]),
    /// They are about one resource that is new or gone, such as a role's trust and its policies.
    Resource(&'a str, Option<&'a str>),
    /// One change to a shared policy or group caused them.
    Cause((SharedType, &'a str, Option<&'a str>)),
}

impl<'a> Bond<'a> {
    fn of(finding: &'a Finding) -> Option<Self> {
        let is_nothing = |side: &Option<Json>| side.as_ref().is_some_and(Json::is_null);
        let is_new_or_gone = matches!(finding.status, Status::Unmanaged | Status::Missing)
            || (finding.cause.is_some()
                && (is_nothing(&finding.first) || is_nothing(&finding.second)));
        match finding.cause_key() {
            _ if finding.status == Status::Error => Some(Self::Error(&finding.notes)),
            _ if is_new_or_gone => {
                // Addresses repeat from plan to plan, so there the file is a part of the name.
                let plan = finding.origin.address.as_ref().and(finding.origin.file.as_deref());
                Some(Self::Resource(&finding.target, plan))
            }
            cause => cause.map(Self::Cause),
        }
    }
}

pub struct Group<'a> {
    /// The finding that is shown in full. It has the tags of all, and fails if any does.
    pub lead: Cow<'a, Finding>,
    pub others: Vec<&'a Finding>,
    bond: Option<Bond<'a>>,
}

/// The findings that are worth a reader's time, by cause, worst first.
pub fn groups(report: &Report, only_new: bool) -> Vec<Group<'_>> {
    let mut gathered: Vec<(Option<Bond<'_>>, Vec<&Finding>)> = Vec::new();
    let mut places = HashMap::default();
    for finding in report.notable(only_new) {
        let bond = Bond::of(finding);
        let place =
            bond.map_or(gathered.len(), |bond| *places.entry(bond).or_insert(gathered.len()));
        if place == gathered.len() {
            gathered.push((bond, Vec::new()));
        }
        gathered[place].1.push(finding);
    }
    gathered.into_iter().map(|(bond, findings)| Group::new(bond, findings)).collect()
}

impl<'a> Group<'a> {
    pub fn alone(finding: &'a Finding) -> Self {
        Self { lead: Cow::Borrowed(finding), others: Vec::new(), bond: None }
    }

    /// `findings` is not empty, and has the worst first.
    fn new(bond: Option<Bond<'a>>, mut findings: Vec<&'a Finding>) -> Self {
        let is_cause =
            |finding: &&Finding| finding.shared_cause.as_ref().is_some_and(|cause| cause.itself);
        let mut lead =
            Cow::Borrowed(findings.remove(findings.iter().position(is_cause).unwrap_or(0)));
        for other in &findings {
            let lead = lead.to_mut();
            lead.fails |= other.fails;
            lead.warns = !lead.fails && (lead.warns || other.warns);
            for &tag in &other.tags {
                lead.tag(tag);
            }
        }
        Self { lead, others: findings, bond }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        std::iter::once(&*self.lead).chain(self.others.iter().copied())
    }

    pub fn headline(&self, report: &Report) -> Line {
        let line = headline(&self.lead, report);
        match self.bond {
            _ if self.others.is_empty() => line,
            Some(Bond::Cause(_)) => {
                line.and(Tone::Plain, format!("; the change reaches {}", self.reach()))
            }
            Some(Bond::Error(_)) => {
                line.and(Tone::Plain, format!(", nor were {}", count(self.others.len(), "other")))
            }
            Some(Bond::Resource(..)) | None => self.others.iter().fold(line, |mut line, other| {
                // A new role is told by who can assume it, and by what it can do.
                if !other.witnesses.is_empty() {
                    line.push(Tone::Plain, ". ");
                    line.spans.extend(headline(other, report).spans);
                }
                line
            }),
        }
    }

    /// The targets that hold the shared policy or group.
    fn holders(&self) -> Vec<&Finding> {
        self.findings()
            .filter(|finding| finding.shared_cause.as_ref().is_some_and(|cause| !cause.itself))
            .collect()
    }

    /// `64 roles`.
    fn reach(&self) -> String {
        let holders = self.holders();
        let are_all = |prefix| {
            holders.iter().all(|holder| {
                Arn::parse(&holder.target).is_some_and(|arn| arn.resource.starts_with(prefix))
            })
        };
        let noun = if are_all("role/") {
            "role"
        } else if are_all("user/") {
            "user"
        } else {
            "target"
        };
        count(holders.len(), noun)
    }

    /// The lines below the headline.
    pub fn body(&self, report: &Report) -> Vec<Line> {
        let mut lines = wording::body(&self.lead, report);
        match self.bond {
            Some(Bond::Cause((shared_type, name, _))) if !self.others.is_empty() => {
                let names = Names(&report.coverage.tree);
                let holders: Vec<_> =
                    self.holders().into_iter().map(|holder| names.of_target(holder)).collect();
                let text = format!(
                    "The change to the {} {name} reaches {}: {}",
                    shared_type.noun(),
                    self.reach(),
                    some_of(&holders)
                );
                lines.push(Line::new(2, Tone::Plain, text));
            }
            Some(Bond::Error(_)) if !self.others.is_empty() => {
                let others: Vec<_> =
                    self.others.iter().map(|other| wording::subject(other)).collect();
                lines.push(Line::new(2, Tone::Plain, format!("The same for {}", some_of(&others))));
            }
            _ => {
                for other in &self.others {
                    lines.push(Line::new(2, Tone::Strong, format!("{}:", wording::subject(other))));
                    lines.extend(wording::body(other, report));
                }
            }
        }
        lines.extend(self.next_steps(report));
        lines
    }

    /// The commands that settle a failing finding.
    fn next_steps(&self, report: &Report) -> Vec<Line> {
        if !self.lead.fails {
            return Vec::new();
        }
        let which = match self.bond {
            Some(Bond::Cause(_)) if !self.others.is_empty() => {
                format!("{} --same-cause", self.lead.short_fingerprint())
            }
            _ => self.findings().map(Finding::short_fingerprint).collect::<Vec<_>>().join(" "),
        };
        let mut lines = vec![
            Line::new(
                2,
                Tone::Faint,
                match (report.command, &report.rerun) {
                    (Command::Check, _) if self.lead.status == Status::Unmanaged => {
                        "If this is intended, accept or declare it; if not, remove it:"
                    }
                    (Command::Check, Some(rerun)) if !rerun.sources.is_empty() => {
                        "If this is intended, accept or adopt it; if not, --fix-script undoes it:"
                    }
                    (Command::Check, _) => {
                        "If this is intended, accept it; if not, --fix-script undoes it:"
                    }
                    _ => "If this is intended, accept it:",
                },
            ),
            Line::verbatim(format!("poldrift accept {which} --reason TEXT")),
        ];
        if let Some(rerun) = &report.rerun {
            let file = self.lead.origin.file.as_deref().unwrap_or_default();
            let source = rerun
                .sources
                .iter()
                .find(|source| file.starts_with(*source))
                .or(rerun.sources.first());
            if let Some(source) = source {
                let flags: String =
                    rerun.flags.iter().map(|flag| format!(" {}", shell_word(flag))).collect();
                lines.push(Line::verbatim(format!(
                    "poldrift adopt {} {which}{flags}",
                    shell_word(source)
                )));
            }
        }
        lines
    }

    /// The body as one text, without its outermost indent.
    pub fn plain_body(&self, report: &Report) -> String {
        let lines = self
            .body(report)
            .into_iter()
            .map(|line| format!("{}{}", " ".repeat(line.indent - 2), line.text()));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The verdict, the headline and the body as one text.
    pub fn plain(&self, report: &Report) -> String {
        let parts = [
            Some(format!("{}  {}", wording::verdict(&self.lead), wording::subject(&self.lead))),
            Some(self.headline(report).text()),
            wording::whence(&self.lead),
            Some(self.plain_body(report)),
        ];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}
