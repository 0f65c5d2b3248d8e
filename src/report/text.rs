//! The report for a terminal. It always has colour codes; the stream strips them where they do not belong.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::groups::groups;
use super::line::{Line, Tone};
use super::{RenderOptions, wording};
use crate::finding::{Command, Finding, Report, Status};
use crate::util::text::count;

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(report, look.only_new);
    let (shown, left) = groups.split_at(look.max_shown.unwrap_or(usize::MAX).min(groups.len()));
    let is_brief = report.command == Command::Audit && look.max_shown.is_some();
    for group in shown {
        let colour = colour(&group.lead).on_default().bold();
        let subject = painted(Tone::Strong, &wording::subject(&group.lead));
        wrapped(
            &format!("{colour}{}{colour:#}  {subject}", wording::verdict(&group.lead)),
            0,
            look.width,
            out,
        )?;
        let whence = wording::whence(&group.lead).map(|place| Line::new(2, Tone::Faint, place));
        let body: Vec<_> = if is_brief {
            group.findings().flat_map(super::effect::brief).collect()
        } else {
            whence.into_iter().chain(group.body(report)).collect()
        };
        for line in [group.headline(report)].into_iter().chain(body) {
            wrapped(
                &line.spans.iter().map(|(tone, text)| painted(*tone, text)).collect::<String>(),
                line.indent,
                look.width.filter(|_| !line.is_verbatim),
                out,
            )?;
        }
        writeln!(out)?;
    }
    if !left.is_empty() {
        let findings =
            count(left.iter().map(|group| group.findings().count()).sum(), "more finding");
        wrapped(
            &format!("Not shown: {findings}, none worse than these. --all shows every one.\n"),
            0,
            look.width,
            out,
        )?;
    }
    if is_brief && !shown.is_empty() {
        let hint = "hint: --all adds an example request to each finding, and the command that accepts it\n";
        wrapped(hint, 0, look.width, out)?;
    }
    for gone in wording::resolved(report) {
        let colour = AnsiColor::Green.on_default().bold();
        wrapped(&format!("{colour}RESOLVED{colour:#}  {gone}"), 0, look.width, out)?;
        writeln!(out)?;
    }
    wrapped(&painted(Tone::Strong, &wording::summary(report)), 0, look.width, out)?;
    if let Some(regions) = wording::regions_read(&report.regions_listed) {
        writeln!(out, "{regions}")?;
    }
    Ok(())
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
