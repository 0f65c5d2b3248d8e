//! The report as a pull request comment. Foreign text stands only in code spans and fenced blocks,
//! where no markup, link or mention comes alive.

use std::io::{self, Write};

use super::{RenderOptions, wording};
use crate::finding::{Finding, Report};
use crate::util::text::{count, printable, shortened};

/// GitHub refuses a comment of more than 65,536 characters. Counting bytes is on the safe side.
const MAX_BYTES: usize = 65_000;
const MAX_BODY_LETTERS: usize = 6_000;
const MAX_NAME_LETTERS: usize = 500;

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let head = format!("## poldrift: {}\n", wording::summary(report));
    let warnings =
        report.warnings.iter().map(|warning| format!("\nWarning: {}\n", code(&printable(warning))));
    let findings =
        report.notable(look.only_new).into_iter().map(|finding| section(finding, report));
    let resolved =
        wording::resolved(report).map(|gone| format!("\n**RESOLVED** {}\n", code(&gone)));
    let mut parts = findings.chain(resolved).chain(warnings).peekable();
    let mut room = MAX_BYTES - head.len();
    out.write_all(head.as_bytes())?;
    while let Some(part) = parts.next_if(|part| part.len() <= room) {
        room -= part.len();
        out.write_all(part.as_bytes())?;
    }
    match parts.count() {
        0 => Ok(()),
        left => writeln!(
            out,
            "\n**Not shown, for lack of room: {}.** The HTML and JSON reports have everything.",
            count(left, "more finding")
        ),
    }
}

fn section(finding: &Finding, report: &Report) -> String {
    let whence =
        wording::whence(finding).map(|place| format!(" from {}", code(&place))).unwrap_or_default();
    let headline = format!(
        "\n**{}** {}{whence}\n",
        wording::verdict(finding),
        code(&wording::subject(finding))
    );
    let body = shortened(&wording::plain_body(finding, report.command), MAX_BODY_LETTERS);
    if body.is_empty() {
        return headline;
    }
    let fence = "`".repeat(longest_run_of_backticks(&body).max(2) + 1);
    format!(
        "{headline}\n<details><summary>Details</summary>\n\n{fence}diff\n{body}\n{fence}\n\n</\
         details>\n"
    )
}

fn code(text: &str) -> String {
    let text = shortened(text, MAX_NAME_LETTERS);
    let run = longest_run_of_backticks(&text);
    let (ticks, padding) = ("`".repeat(run + 1), if run > 0 || text.is_empty() { " " } else { "" });
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}
