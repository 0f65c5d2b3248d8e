//! What is said about a finding, in lines that every format shares.

use super::line::{Line, Tone, notes, remark};
use super::names::Names;
use super::statement;
use crate::finding::{
    Cause, Change, Command, Direction, Finding, Novelty, Report, Status, Tally, Witness,
};
use crate::finding::{ChangedBy, Tag, Via};
use crate::util::text::{count, printable};

const MAX_CHANGES: usize = 25;

/// `WIDER, PUBLIC`.
pub fn verdict(finding: &Finding) -> String {
    let status = if finding.status == Status::Incomparable {
        "wider and narrower"
    } else {
        finding.status.name()
    };
    let mut words = vec![status];
    // One direction may be proved while the other is open.
    if finding.status == Status::Undecided && finding.has_witness(Direction::Wider) {
        words.push("at least wider");
    }
    words.extend(finding.tags.iter().map(|tag| tag.name()));
    if finding.has_effect(crate::finding::EffectState::Masked) {
        words.push("masked");
    } else if finding.tags.iter().any(|&tag| finding.masks(tag)) {
        words.push("partly masked");
    }
    words.join(", ").to_uppercase()
}

/// The target, with its kind where one target can have several findings.
pub fn subject(finding: &Finding) -> String {
    let aspect = match finding.kind.as_str() {
        "trust" => " (trust policy)",
        "s3-access" => " (ACL and public access block)",
        "scp" | "rcp" if finding.target.contains("policy/") => "",
        "scp" => " (SCPs)",
        "rcp" => " (RCPs)",
        "remediation-roles" => " (remediation roles)",
        _ => "",
    };
    printable(&format!("{}{aspect}", finding.target))
}

/// Where it is declared, unless the subject says that already.
pub fn whence(finding: &Finding) -> Option<String> {
    let origin = &finding.origin;
    let file = origin
        .source
        .as_ref()
        .map(|place| format!("{}:{}", place.file, place.line))
        .or_else(|| origin.file.clone());
    let parts: Vec<_> = [origin.address.clone(), file]
        .into_iter()
        .flatten()
        .filter(|part| *part != finding.target)
        .collect();
    (!parts.is_empty()).then(|| printable(&parts.join(" in ")))
}

/// The evidence for one finding.
pub fn body(finding: &Finding, report: &Report) -> Vec<Line> {
    let (command, names) = (report.command, Names(&report.coverage.tree));
    let mut lines = Vec::from_iter(
        finding.changed_by.as_ref().map(|write| Line::new(2, Tone::Plain, changed_by(write))),
    );
    if finding.warns {
        let text = "--warn-on picks this finding, which does not fail the gate";
        lines.extend(remark("warning: ", text));
    }
    let mut last_lead = "";
    for witness in &finding.witnesses {
        let lead = lead(finding, witness, command);
        if std::mem::replace(&mut last_lead, lead) != lead {
            lines.push(Line::new(2, Tone::Plain, lead));
        }
        lines.extend(example(witness, &finding.kind, names));
    }
    lines.extend(super::effect::lines(finding, |witness| example(witness, "", names)));
    lines.extend(tallies(finding).into_iter().map(|text| Line::new(2, Tone::Plain, text)));
    lines.extend(finding.warnings.iter().flat_map(|warning| remark("warning: ", warning)));
    lines.extend(notes(finding));
    // A plain revert is the outside edit read backwards, so that is shown alone.
    let own_changes = if finding.cause == Some(Cause::Revert) && !finding.outside_edit.is_empty() {
        &[][..]
    } else {
        &finding.changes
    };
    lines.extend(changes(own_changes));
    if !own_changes.is_empty() && finding.unchanged_statements > 0 {
        lines.push(Line::new(
            4,
            Tone::Faint,
            format!("({} unchanged)", count(finding.unchanged_statements, "statement")),
        ));
    }
    lines.extend(finding.cause.and_then(cause).map(|text| Line::new(2, Tone::Plain, text)));
    lines.extend(changes(&finding.outside_edit));
    for stored in &finding.stored {
        let of = stored.source.as_ref().map(|source| format!(" of {source}")).unwrap_or_default();
        lines.push(Line::new(
            2,
            Tone::Plain,
            format!("The policy differs only in spelling. The stored text{of}:"),
        ));
        lines.extend(stored.text.lines().map(|text| Line::verbatim(text.replace('\t', "  "))));
    }
    if let Some(history) = &finding.history {
        let text = match history.state {
            Novelty::New => "New since the last run.".to_owned(),
            Novelty::Changed => {
                format!("Changed since the last run; open since {}.", history.since)
            }
            Novelty::Open => format!("Still open since {}.", history.since),
        };
        lines.push(Line::new(2, Tone::Faint, text));
    }
    lines
}

fn changes(changes: &[Change]) -> Vec<Line> {
    let mut lines: Vec<_> = changes.iter().take(MAX_CHANGES).flat_map(statement::lines).collect();
    if changes.len() > MAX_CHANGES {
        lines.push(Line::new(
            4,
            Tone::Faint,
            format!("… {} more; --format json has them all", changes.len() - MAX_CHANGES),
        ));
    }
    lines
}

fn lead(finding: &Finding, witness: &Witness, command: Command) -> &'static str {
    let is_edit_outside = finding.cause == Some(Cause::Drift)
        || (finding.cause == Some(Cause::Stale) && finding.outside_edit.is_empty());
    match (if is_edit_outside { Command::Check } else { command }, witness.direction) {
        _ if witness.source.as_deref() == Some(Witness::CEILING) => "The ceiling does not allow:",
        (_, Direction::Wider) if finding.kind.starts_with("azure-") => {
            "Governance is weaker, for example:"
        }
        (_, Direction::Narrower) if finding.kind.starts_with("azure-") => {
            "Governance is stricter, for example:"
        }
        (_, Direction::Wider) if finding.status == Status::Unmanaged => {
            "No source declares this policy. It allows, for example:"
        }
        (_, Direction::Wider) if finding.status == Status::Unknown => {
            "Judging by the part that is known, the change newly allows, for example:"
        }
        (_, Direction::Narrower) if finding.status == Status::Unknown => {
            "Judging by the part that is known, the change no longer allows, for example:"
        }
        (Command::Check, Direction::Wider) => {
            "The live policy allows more than the declared one, for example:"
        }
        (Command::Check, Direction::Narrower) => {
            "The live policy allows less than the declared one, for example:"
        }
        (Command::Audit, _) => "The policy allows, for example:",
        (Command::Plan, Direction::Wider) => "The change would newly allow, for example:",
        (Command::Plan, Direction::Narrower) => "The change would no longer allow, for example:",
        (Command::Diff, Direction::Wider) => {
            "The second side allows more than the first, for example:"
        }
        (Command::Diff, Direction::Narrower) => {
            "The second side allows less than the first, for example:"
        }
    }
}

fn example(witness: &Witness, kind: &str, names: Names<'_>) -> Vec<Line> {
    // These policies name no principal: they are about whoever they are attached to.
    let principal = match witness.principal.as_str() {
        _ if matches!(kind, "identity" | "scp") => "",
        "*" => "anyone",
        named => named,
    };
    let principal = names
        .of_owner(principal)
        .map_or_else(|| principal.to_owned(), |account| format!("{principal} ({account})"));
    let parts: Vec<&str> = [principal.as_str(), &witness.action, &witness.resource]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    let mut lines = vec![Line::new(4, Tone::Strong, parts.join("  "))];
    lines
        .extend(witness.scope.iter().map(|scope| Line::new(6, Tone::Plain, format!("in {scope}"))));
    for (key, value) in &witness.context {
        let text = match value {
            crate::policy::aws::ContextValue::One(value) => value.clone(),
            crate::policy::aws::ContextValue::Many(values) => format!("[{}]", values.join(", ")),
        };
        lines.push(Line::new(6, Tone::Plain, format!("with {key} = {text}")));
    }
    let source = witness.source.as_ref().filter(|source| *source != Witness::CEILING);
    let through = source.map(|source| format!(", through {source}")).unwrap_or_default();
    lines.push(Line::new(6, Tone::Faint, format!("{} → {}{through}", witness.from, witness.to)));
    lines
}

/// `Gains s3:PutBucketPolicy, s3:PutObject and 12 more (2 of them permissions management).`
fn tallies(finding: &Finding) -> Vec<String> {
    let mut sentences = Vec::new();
    for (tally, grant, deny) in [
        (&finding.gained, "Gains", "Lifts a Deny from"),
        (&finding.lost, "Loses", "Adds a Deny to"),
    ] {
        if tally.actions > 0 {
            let managing = match tally.permissions_management {
                0 => String::new(),
                _ if tally.actions == 1 => " (permissions management)".to_owned(),
                number => format!(" ({number} of them permissions management)"),
            };
            sentences.push(format!(
                "{grant} {}{managing}.",
                actions(&tally.action_names, tally.actions, tally)
            ));
        }
        if tally.denies > 0 {
            sentences.push(format!("{deny} {}.", actions(&tally.deny_names, tally.denies, tally)));
        }
    }
    sentences
}

/// `names` are the worst of `total` actions. A report of the first release has none.
fn actions(names: &[String], total: usize, tally: &Tally) -> String {
    let at_least = if tally.partial { "at least " } else { "" };
    match total.saturating_sub(names.len()) {
        _ if names.is_empty() => format!("{at_least}{}", count(total, "action")),
        0 => format!("{at_least}{}", names.join(", ")),
        more => format!("{} and {at_least}{more} more", names.join(", ")),
    }
}

/// `Changed by ana@example.com in the console at 2026-03-03T14:22:37Z (PutBucketPolicy).`
pub fn changed_by(write: &ChangedBy) -> String {
    let tool = match write.via {
        Via::Console => " in the console",
        Via::Cli => " with the AWS CLI",
        Via::Terraform => " with Terraform",
        Via::Sdk => " with an SDK",
        Via::CloudFormation | Via::Service => "",
    };
    let role = write.role.as_ref().map(|role| format!(", as role {role}")).unwrap_or_default();
    format!("Changed by {}{tool} at {} ({}{role}).", write.actor, write.time, write.operation)
}

/// How many open findings have each tag, worst tag first.
pub fn tag_totals(report: &Report) -> Vec<(Tag, usize)> {
    let with = |tag| {
        report
            .findings
            .iter()
            .filter(|finding| finding.is_open() && finding.tags.contains(&tag))
            .count()
    };
    Tag::ALL.into_iter().map(|tag| (tag, with(tag))).filter(|&(_, total)| total > 0).collect()
}

fn cause(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::Code => "Why: the code changed.",
        Cause::Revert => "Why: the apply reverts this edit, made outside Terraform:",
        Cause::CodeAndRevert => {
            "Why: the code changed, and the apply reverts this edit, made outside Terraform:"
        }
        Cause::Drift => {
            "Why: the policy was edited outside Terraform, and the apply leaves that in place."
        }
        Cause::Stale => "The cloud has changed since the plan was made; plan again.",
        Cause::Spelling => return None,
    })
}

/// `1 wider, 41 in sync (6 of them differ only in spelling)`.
pub fn summary(report: &Report) -> String {
    let number = |test: &dyn Fn(&Finding) -> bool| {
        report.findings.iter().filter(|finding| test(finding)).count()
    };
    let mut statuses: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| finding.is_open())
        .map(|finding| finding.status)
        .collect();
    statuses.sort_unstable();
    let open = statuses.chunk_by(|a, b| a == b).map(|run| match run[0] {
        Status::Error => count(run.len(), "error"),
        Status::Wider if report.command == Command::Audit => count(run.len(), "finding"),
        Status::Incomparable => format!("{} both wider and narrower", run.len()),
        status => format!("{} {}", run.len(), status.name()),
    });
    let mut parts: Vec<_> = open.collect();
    let accepted = number(&|finding| finding.accepted.is_some());
    if accepted > 0 {
        parts.push(format!("{accepted} accepted"));
    }
    let in_sync = &report.findings.in_sync;
    let calm = in_sync.len() + number(&|finding| finding.status == Status::Equivalent);
    let respelled = in_sync.iter().filter(|finding| finding.spelling_only).count()
        + number(&|finding| finding.status == Status::Equivalent && finding.spelling_only);
    let spelling = match respelled {
        0 => String::new(),
        _ if calm == 1 => " (it differs only in spelling)".to_owned(),
        1 => " (1 of them differs only in spelling)".to_owned(),
        several => format!(" ({several} of them differ only in spelling)"),
    };
    let word = match report.command {
        Command::Check => "in sync",
        Command::Plan => "with no change in access",
        Command::Diff => "equivalent",
        Command::Audit => "with nothing to report",
    };
    if calm > 0 {
        parts.push(format!("{calm} {word}{spelling}"));
    }
    if !report.resolved.is_empty() {
        parts.push(format!("{} resolved", report.resolved.len()));
    }
    if !report.coverage.excluded.is_empty() {
        parts.push(format!("{} excluded", report.coverage.excluded.len()));
    }
    let gate = match number(&|finding| finding.fails) {
        0 => String::new(),
        1 => "; 1 fails the gate".to_owned(),
        several => format!("; {several} fail the gate"),
    };
    let warnings = match number(&|finding| finding.warns) {
        0 => String::new(),
        some => format!("; {}", count(some, "warning")),
    };
    let tags: Vec<_> =
        tag_totals(report).iter().map(|(tag, total)| format!("{total} {}", tag.name())).collect();
    let tags =
        if tags.is_empty() { String::new() } else { format!("; tagged: {}", tags.join(", ")) };
    match report.command {
        _ if !parts.is_empty() => parts.join(", ") + &gate + &warnings + &tags,
        Command::Audit => "No findings".to_owned(),
        Command::Check | Command::Plan | Command::Diff => "No policies to compare".to_owned(),
    }
}

pub fn resolved(report: &Report) -> impl Iterator<Item = String> {
    report.resolved.iter().map(|gone| {
        printable(&format!("{} ({}), open since {}", gone.target, gone.kind, gone.since))
    })
}

/// The line that says in which regions a run listed what there is, if it listed any.
pub fn regions_read<'a>(regions: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let names: Vec<_> = regions.into_iter().map(|name| printable(name)).collect();
    if names.is_empty() {
        return None;
    }
    Some(format!("Regions read: {} (--region names others)", names.join(", ")))
}
