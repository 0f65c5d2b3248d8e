//! The report for a terminal. It always has colour codes; the stream strips them where they do not belong.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::wording::{Line, Tone};
use super::{RenderOptions, wording};
use crate::finding::{Finding, Report, Status};

const MAX_NAMED_TARGETS: usize = 5;

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let notable = report.notable(look.only_new);
    let mut shown = foldhash::HashSet::default();
    for finding in &notable {
        // One cause, such as a missing permission, is told once for all its targets.
        let is_error = finding.status == Status::Error;
        if is_error && !shown.insert(&finding.notes) {
            continue;
        }
        let colour = colour(finding).on_default().bold();
        let headline = format!(
            "{colour}{}{colour:#}  {}",
            wording::verdict(finding),
            painted(Tone::Strong, &wording::subject(finding))
        );
        wrapped(&headline, 0, look.width, out)?;
        let mut lines =
            Vec::from_iter(wording::whence(finding).map(|place| Line::new(2, Tone::Faint, place)));
        let alike = notable
            .iter()
            .take_while(|other| is_error && other.status == Status::Error)
            .filter(|other| other.notes == finding.notes);
        let others: Vec<_> = alike.skip(1).collect();
        lines.extend(
            others.iter().take(MAX_NAMED_TARGETS).map(|other| {
                Line::new(2, Tone::Strong, format!("and {}", wording::subject(other)))
            }),
        );
        lines.extend((others.len() > MAX_NAMED_TARGETS).then(|| {
            Line::new(2, Tone::Strong, format!("and {} more", others.len() - MAX_NAMED_TARGETS))
        }));
        lines.extend(wording::body(finding, report.command));
        for line in lines {
            wrapped(
                &line.spans.iter().map(|(tone, text)| painted(*tone, text)).collect::<String>(),
                line.indent,
                look.width.filter(|_| !line.is_verbatim),
                out,
            )?;
        }
        writeln!(out)?;
    }
    for gone in wording::resolved(report) {
        let colour = AnsiColor::Green.on_default().bold();
        wrapped(&format!("{colour}RESOLVED{colour:#}  {gone}"), 0, look.width, out)?;
        writeln!(out)?;
    }
    wrapped(&painted(Tone::Strong, &wording::summary(report)), 0, look.width, out)
}

fn colour(finding: &Finding) -> AnsiColor {
    match finding.status {
        _ if !finding.tags.is_empty() => AnsiColor::Red,
        Status::Error | Status::Wider | Status::Incomparable => AnsiColor::Red,
        Status::Narrower | Status::Changed => AnsiColor::Cyan,
        Status::Equivalent => AnsiColor::Green,
        _ => AnsiColor::Yellow,
    }
}

fn painted(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Added => AnsiColor::Green.on_default(),
        Tone::Removed => AnsiColor::Red.on_default(),
    };
    format!("{style}{text}{style:#}")
}

/// Breaks at spaces only, so that an ARN can be copied whole.
fn wrapped(text: &str, indent: usize, width: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let (first, later) = (" ".repeat(indent), " ".repeat(indent + 2));
    let Some(width) = width else { return writeln!(out, "{first}{text}") };
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(
        out,
        "{}",
        textwrap::fill(text, options.initial_indent(&first).subsequent_indent(&later))
    )
}
