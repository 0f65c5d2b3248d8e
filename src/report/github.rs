//! The report as annotations of a GitHub Actions step.

use std::io::{self, Write};

use super::groups::groups;
use super::sarif::{level, place};
use super::{RenderOptions, wording};
use crate::finding::Report;
use crate::util::text::{count, printable};

/// A step shows this many annotations of each level.
const MAX_PER_LEVEL: usize = 10;

pub fn write(report: &Report, look: &RenderOptions, out: &mut dyn Write) -> io::Result<()> {
    let (mut errors, mut warnings, mut left) = (0, 0, 0);
    for group in groups(report, look.only_new) {
        let finding = &*group.lead;
        let (command, shown) = if level(finding) == "error" {
            ("error", &mut errors)
        } else {
            ("warning", &mut warnings)
        };
        if *shown == MAX_PER_LEVEL {
            left += 1;
            continue;
        }
        *shown += 1;
        let place = place(finding, look)
            .map(|(file, line)| format!("file={},line={line},", property(&printable(&file))))
            .unwrap_or_default();
        let title = property(&format!("poldrift: {}", wording::verdict(finding)));
        writeln!(out, "::{command} {place}title={title}::{}", message(&group.plain(report)))?;
    }
    let rest = if left > 0 {
        format!(". Not annotated: {}; --format markdown lists them", count(left, "more finding"))
    } else {
        String::new()
    };
    writeln!(out, "::notice title=poldrift::{}{rest}", message(&wording::summary(report)))
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
