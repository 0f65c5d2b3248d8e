//! The report as a pull request comment. Foreign text stands only in code spans and fenced blocks,
//! where no markup, link or mention comes alive.

use std::io::{self, Write};

use super::groups::{Group, groups};
use super::line::{Line, Tone};
use super::{RenderOptions, wording};
use crate::finding::{Report, Status};
use crate::util::hint;
use crate::util::text::{count, printable, shortened};

/// GitHub refuses a comment of more than 65,536 characters. Counting bytes is on the safe side.
const MAX_BYTES: usize = 65_000;
const MAX_BODY_LETTERS: usize = 6_000;
const MAX_NAME_LETTERS: usize = 500;

const MAX_ROWS: usize = 50;

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups(report, look.only_new);
    let head = format!("## poldrift: {}\n{}", wording::summary(report), table(&groups, report));
    let warnings = report
        .warnings
        .iter()
        .map(|warning| format!("\nWarning: {}\n", code(&printable(&hint::on_one_line(warning)))));
    let sections = groups.iter().map(|group| section(group, report));
    let resolved =
        wording::resolved(report).map(|gone| format!("\n**RESOLVED** {}\n", code(&gone)));
    let mut room = MAX_BYTES - head.len();
    let mut left = groups.len() + report.resolved.len() + report.warnings.len();
    out.write_all(head.as_bytes())?;
    for part in sections.chain(resolved).chain(warnings) {
        let Some(rest) = room.checked_sub(part.len()) else { break };
        out.write_all(part.as_bytes())?;
        (room, left) = (rest, left - 1);
    }
    if left > 0 {
        writeln!(
            out,
            "\n**Not shown, for lack of room: {}.** The HTML and JSON reports have everything.",
            count(left, "more finding")
        )?;
    }
    Ok(())
}

/// A row for each of the worst changes. The table takes at most half of the room.
fn table(groups: &[Group<'_>], report: &Report) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let mut table = "\n| Gate | Change | Tags | Place |\n|---|---|---|---|\n".to_owned();
    for (position, group) in groups.iter().enumerate() {
        let lead = &group.lead;
        let gate = match lead.status {
            Status::Error => "**error**",
            _ if lead.fails => "**fails**",
            _ if lead.warns => "warns",
            _ => "passes",
        };
        let tags: Vec<_> = lead.tags.iter().map(|tag| tag.name()).collect();
        let place = wording::whence(lead).unwrap_or_else(|| wording::subject(lead));
        let cells =
            [gate.to_owned(), sentence(&group.headline(report)), tags.join(", "), code(&place)];
        let row = format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        if position == MAX_ROWS || table.len() + row.len() > MAX_BYTES / 2 {
            return format!("{table}| | … and {} more | | |\n", groups.len() - position);
        }
        table.push_str(&row);
    }
    table
}

fn sentence(headline: &Line) -> String {
    let part = |(tone, text): &(Tone, String)| {
        if *tone == Tone::Plain { text.clone() } else { code(text) }
    };
    headline.spans.iter().map(part).collect()
}

fn section(group: &Group<'_>, report: &Report) -> String {
    let title = format!(
        "\n**{}** {}\n",
        wording::verdict(&group.lead),
        code(&wording::subject(&group.lead))
    );
    let body = shortened(&group.plain_body(report), MAX_BODY_LETTERS);
    if body.is_empty() {
        return title;
    }
    let fence = "`".repeat(longest_run_of_backticks(&body).max(2) + 1);
    format!(
        "{title}\n<details><summary>Details</summary>\n\n{fence}diff\n{body}\n{fence}\n\n</details>\n"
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
