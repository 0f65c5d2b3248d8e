//! What is said about a finding, in lines that every format shares.

use super::statement;
use crate::finding::{
    Cause, Change, Command, Direction, Finding, Novelty, Report, Status, Tally, Witness,
};
use crate::util::text::{count, printable};

const MAX_CHANGES: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Added,
    Removed,
}

/// Its text is printable: it holds no control character.
#[derive(Clone, Debug)]
pub struct Line {
    pub indent: usize,
    pub spans: Vec<(Tone, String)>,
    /// Whether it is there to be pasted, so that it must not be broken.
    pub is_verbatim: bool,
}

impl Line {
    pub fn new(indent: usize, tone: Tone, text: impl AsRef<str>) -> Self {
        Self { indent, spans: Vec::new(), is_verbatim: false }.and(tone, text)
    }

    fn verbatim(text: impl AsRef<str>) -> Self {
        Self { is_verbatim: true, ..Self::new(4, Tone::Plain, text) }
    }

    pub fn and(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        self.spans
            .extend(Some((tone, printable(text.as_ref()))).filter(|(_, text)| !text.is_empty()));
        self
    }

    /// Without the indent.
    pub fn text(&self) -> String {
        self.spans.iter().map(|(_, text)| text.as_str()).collect()
    }
}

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

/// The lines below the headline.
pub fn body(finding: &Finding, command: Command) -> Vec<Line> {
    let mut lines = Vec::new();
    if finding.warns {
        let text = "--warn-on names this finding. It does not fail the gate.";
        lines.push(Line::new(2, Tone::Strong, "Warning: ").and(Tone::Plain, text));
    }
    let mut last_lead = "";
    for witness in &finding.witnesses {
        let lead = lead(finding, witness, command);
        if std::mem::replace(&mut last_lead, lead) != lead {
            lines.push(Line::new(2, Tone::Plain, lead));
        }
        lines.extend(example(witness, &finding.kind));
    }
    lines.extend(tallies(finding).map(|text| Line::new(2, Tone::Plain, text)));
    lines.extend(
        finding
            .warnings
            .iter()
            .map(|warning| Line::new(2, Tone::Strong, "Warning: ").and(Tone::Plain, warning)),
    );
    for note in &finding.notes {
        // Further lines hold a command or code, indented so that none can pass for a headline.
        let mut own = note.lines();
        lines.extend(own.next().map(|first| Line::new(2, Tone::Plain, first)));
        lines.extend(own.map(Line::verbatim));
    }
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
            format!("It differs only in spelling. The stored text{of}:"),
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

/// The body as one text, without its outermost indent.
pub fn plain_body(finding: &Finding, command: Command) -> String {
    let lines = body(finding, command)
        .into_iter()
        .map(|line| format!("{}{}", " ".repeat(line.indent - 2), line.text()));
    lines.collect::<Vec<_>>().join("\n")
}

/// The headline and the body as one text.
pub fn plain(finding: &Finding, command: Command) -> String {
    let parts = [
        Some(format!("{}  {}", verdict(finding), subject(finding))),
        whence(finding),
        Some(plain_body(finding, command)),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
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
            "It is declared nowhere, and lets through, for example:"
        }
        (_, Direction::Wider) if finding.status == Status::Unknown => {
            "As far as can be told, it lets more through, for example:"
        }
        (_, Direction::Narrower) if finding.status == Status::Unknown => {
            "As far as can be told, it lets less through, for example:"
        }
        (Command::Check, Direction::Wider) => {
            "Live lets through what is not declared, for example:"
        }
        (Command::Check, Direction::Narrower) => "Live stops what is declared, for example:",
        (Command::Plan, Direction::Wider) => "The apply lets more through, for example:",
        (Command::Plan, Direction::Narrower) => "The apply lets less through, for example:",
        (Command::Diff, Direction::Wider) => {
            "The second lets through what the first does not, for example:"
        }
        (Command::Diff, Direction::Narrower) => {
            "The second stops what the first lets through, for example:"
        }
    }
}

fn example(witness: &Witness, kind: &str) -> Vec<Line> {
    // These policies name no principal: they are about whoever they are attached to.
    let principal = match witness.principal.as_str() {
        _ if matches!(kind, "identity" | "scp") => "",
        "*" => "anyone",
        named => named,
    };
    let parts: Vec<_> = [principal, &witness.action, &witness.resource]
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

/// `It gains 14 actions, 2 of them permissions management.`
fn tallies(finding: &Finding) -> Option<String> {
    let phrases = |tally: Tally, grant: &str, deny: &str| {
        let at_least = if tally.partial { "at least " } else { "" };
        let managing = match tally.permissions_management {
            0 => String::new(),
            _ if tally.actions == 1 => ", which is permissions management".to_owned(),
            number => format!(", {number} of them permissions management"),
        };
        [
            (tally.actions > 0)
                .then(|| format!("{grant} {at_least}{}{managing}", count(tally.actions, "action"))),
            (tally.denies > 0)
                .then(|| format!("{deny} {at_least}{}", count(tally.denies, "action"))),
        ]
    };
    let all = phrases(finding.gained, "gains", "lifts a Deny from").into_iter().chain(phrases(
        finding.lost,
        "loses",
        "adds a Deny to",
    ));
    let all: Vec<_> = all.flatten().collect();
    (!all.is_empty()).then(|| format!("It {}.", all.join("; ")))
}

fn cause(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::Code => "Why: the code changed.",
        Cause::Revert => "Why: the apply reverts this edit, made outside Terraform:",
        Cause::CodeAndRevert => {
            "Why: the code changed, and the apply reverts this edit, made outside Terraform:"
        }
        Cause::Drift => "Why: it was edited outside Terraform, and the apply leaves that in place.",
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
        Status::Incomparable => format!("{} both wider and narrower", run.len()),
        status => format!("{} {}", run.len(), status.name()),
    });
    let mut parts: Vec<_> = open.collect();
    let accepted = number(&|finding| finding.accepted.is_some());
    parts.extend((accepted > 0).then(|| format!("{accepted} accepted")));
    let calm = number(&|finding| finding.status == Status::Equivalent);
    let spelling =
        match number(&|finding| finding.status == Status::Equivalent && finding.spelling_only) {
            0 => String::new(),
            _ if calm == 1 => " (it differs only in spelling)".to_owned(),
            1 => " (1 of them differs only in spelling)".to_owned(),
            several => format!(" ({several} of them differ only in spelling)"),
        };
    let word = match report.command {
        Command::Check => "in sync",
        Command::Plan => "with no change in access",
        Command::Diff => "equivalent",
    };
    parts.extend((calm > 0).then(|| format!("{calm} {word}{spelling}")));
    parts.extend(
        (!report.resolved.is_empty()).then(|| format!("{} resolved", report.resolved.len())),
    );
    let gate = match number(&|finding| finding.fails) {
        0 => String::new(),
        1 => "; 1 fails the gate".to_owned(),
        several => format!("; {several} fail the gate"),
    };
    let warnings = match number(&|finding| finding.warns) {
        0 => String::new(),
        some => format!("; {}", count(some, "warning")),
    };
    if parts.is_empty() {
        "No policies to compare".to_owned()
    } else {
        parts.join(", ") + &gate + &warnings
    }
}

pub fn resolved(report: &Report) -> impl Iterator<Item = String> {
    report.resolved.iter().map(|gone| {
        printable(&format!("{} ({}), open since {}", gone.target, gone.kind, gone.since))
    })
}
