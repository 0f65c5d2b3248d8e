//! Follows a page of the manual as a reader would, and compares what its commands print.
//!
//! A page runs from top to bottom in one shell, in a folder that holds a copy of `examples/`.
//!
//! | On the page | What happens |
//! |---|---|
//! | A `console` block | Each `$ ` command is run, and must print the lines below it |
//! | An `sh` block | Each command is run, and must not end in an error |
//! | A block with `file=NAME` | Its text is written to that file |
//! | `<!-- setup: COMMANDS -->` | They are run unseen. `$FIXTURES` is `tests/fixtures` |
//! | `<!-- not run: REASON -->` | The next block is left out |
//! | `<!-- needs: WHAT -->` | The page is left to a test that has that server or tool |
//!
//! In an expected output, a line of `…` stands for any lines, and `…` within a line for any text.
//! `UPDATE_EXPECT=1` rewrites the outputs that differ, and keeps each `…` that still fits.

use std::ops::Range;

use super::{Room, Run, fixture, repository};

const ANYTHING: char = '…';
/// The shell prints this after each step, with the step's exit code.
const END_OF_STEP: char = '\u{1e}';

struct Step {
    /// The number of its first line on the page.
    line: usize,
    command: String,
    expectation: Expectation,
}

enum Expectation {
    Succeeds,
    /// Prints these lines of the page.
    Prints(Range<usize>),
}

/// What a page's `<!-- needs: WHAT -->` names.
pub fn needs(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("<!-- needs: ")?.strip_suffix(" -->"))
}

/// `page` is a path from the repository's root. `room` must have `poldrift` on its `PATH`, or no
/// `PATH` of its own.
pub fn follow(page: &str, room: &Room) {
    let path = repository().join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let lines: Vec<_> = text.lines().collect();
    let steps = steps(&lines);
    let results = run(&steps, room);

    let mut current: Vec<String> = Vec::new();
    let mut copied = 0;
    for (step, (output, code)) in steps.iter().zip(&results) {
        match &step.expectation {
            Expectation::Succeeds => {
                let is_finding = *code == 1 && step.command.contains("poldrift ");
                assert!(*code == 0 || is_finding, "{page}:{} exits {code}\n{output}", step.line);
            }
            Expectation::Prints(range) => {
                let printed: Vec<_> = output.trim_end().lines().map(str::trim_end).collect();
                current.extend(lines[copied..range.start].iter().map(|&line| line.to_owned()));
                current.extend(updated(&lines[range.clone()], &printed));
                copied = range.end;
            }
        }
    }
    current.extend(lines[copied..].iter().map(|&line| line.to_owned()));
    super::assert_file(&path, &(current.join("\n") + "\n"));
}

fn steps(lines: &[&str]) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut is_left_out = false;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let closed_by = |from: usize, is_end: fn(&str) -> bool| {
            let end = (from..lines.len()).find(|&end| is_end(lines[end]));
            end.unwrap_or_else(|| panic!("what line {} opens is never closed", at + 1))
        };
        let unseen = |command| Step { line: at + 1, command, expectation: Expectation::Succeeds };
        if line.starts_with("<!-- not run: ") {
            is_left_out = true;
        } else if line.starts_with("<!-- setup:") {
            let end = closed_by(at, |line| line.ends_with("-->"));
            let comment = lines[at..=end].join("\n");
            let commands = comment.trim_start_matches("<!-- setup:").trim_end_matches("-->");
            steps.push(unseen(commands.to_owned()));
            at = end;
        } else if let Some(label) = line.strip_prefix("```") {
            let block = at + 1..closed_by(at + 1, |line| line == "```");
            at = block.end;
            if std::mem::take(&mut is_left_out) {
                // The page says why.
            } else if let Some((_, name)) = label.split_once(" file=") {
                let text = lines[block.clone()].join("\n");
                steps.push(Step {
                    line: block.start,
                    command: format!(
                        "mkdir -p \"$(dirname '{name}')\" && cat >'{name}' <<'END'\n{text}\nEND"
                    ),
                    expectation: Expectation::Succeeds,
                });
            } else if label == "console" {
                steps.extend(session(lines, block));
            } else if label == "sh" {
                steps.extend(script(lines, block));
            }
        }
        at += 1;
    }
    steps
}

/// Where the command that starts at line `start` ends: after its quotes, pipes and backslashes.
fn end_of_command(lines: &[&str], start: usize, limit: usize) -> usize {
    let is_whole = |end: usize| {
        let command = lines[start..end].join("\n");
        !command.ends_with(['\\', '|']) && shlex::split(&command).is_some()
    };
    (start + 1..limit).find(|&end| is_whole(end)).unwrap_or(limit)
}

fn script(lines: &[&str], block: Range<usize>) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut start = block.start;
    while start < block.end {
        let end = end_of_command(lines, start, block.end);
        let command = lines[start..end].join("\n");
        if !command.is_empty() && !command.starts_with('#') {
            steps.push(Step { line: start + 1, command, expectation: Expectation::Succeeds });
        }
        start = end;
    }
    steps
}

fn session(lines: &[&str], block: Range<usize>) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut start = block.start;
    while start < block.end {
        assert!(lines[start].starts_with("$ "), "line {} is no command", start + 1);
        let end = end_of_command(lines, start, block.end);
        let next = (end..block.end).find(|&at| lines[at].starts_with("$ ")).unwrap_or(block.end);
        steps.push(Step {
            line: start + 1,
            command: lines[start..end].join("\n").split_off("$ ".len()),
            expectation: Expectation::Prints(end..next),
        });
        start = next;
    }
    steps
}

/// What each step printed on either stream, and its exit code.
fn run(steps: &[Step], room: &Room) -> Vec<(String, i32)> {
    room.copy_in(repository().join("examples"), "examples");
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_poldrift")).parent().unwrap();
    // `ended` keeps the exit code, so that a page can show it with `echo $?`.
    let mut script = format!(
        "exec 2>&1\nPATH=$BINARIES:$PATH\n\
         ended() {{ printf '{END_OF_STEP}%s{END_OF_STEP}' \"$1\"; return \"$1\"; }}\n"
    );
    for step in steps {
        script.push_str(&format!("{}\nended $?\n", step.command));
    }
    let mut shell = room.command("sh");
    shell.args(["-c", &script]).env("BINARIES", binaries).env("FIXTURES", fixture(""));
    let printed = Run::of(&mut shell, "").stdout;
    let parts: Vec<_> = printed.split(END_OF_STEP).collect();
    let (pairs, _) = parts.as_chunks();
    assert_eq!(pairs.len(), steps.len(), "the shell ended early:\n{printed}");
    pairs.iter().map(|[output, code]| ((*output).to_owned(), code.parse().unwrap())).collect()
}

fn is_gap(expected: &str) -> bool {
    expected.trim().chars().eq([ANYTHING])
}

fn line_fits(expected: &str, printed: &str) -> bool {
    let Some((start, rest)) = expected.split_once(ANYTHING) else { return expected == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    let mut cuts = (0..=printed.len()).filter_map(|cut| printed.get(cut..));
    cuts.any(|end| line_fits(rest, end))
}

pub fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        [gap, rest @ ..] if is_gap(gap) => (0..=printed.len()).any(|at| fits(rest, &printed[at..])),
        [line, rest @ ..] => {
            printed.first().is_some_and(|first| line_fits(line, first)) && fits(rest, &printed[1..])
        }
    }
}

/// The lines that the page should have. They are `expected` if, and only if, those fit.
pub fn updated(expected: &[&str], printed: &[&str]) -> Vec<String> {
    let owned = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    if fits(expected, printed) {
        return owned(expected);
    }
    let respelled = |&line: &&str| {
        let own = expected.iter().find(|own| !is_gap(own) && line_fits(own, line));
        own.map_or(line, |own| own).to_owned()
    };
    let new: Vec<String> = printed.iter().map(respelled).collect();
    let old: Vec<String> = owned(expected);
    let mut merged = Vec::new();
    for change in similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new) {
        let (before, after) = (&expected[change.old_range()], change.new_range());
        if before.iter().all(|line| is_gap(line)) && !before.is_empty() {
            merged.extend(before);
        } else {
            merged.extend(new[after].iter().map(String::as_str));
        }
    }
    owned(&merged)
}
