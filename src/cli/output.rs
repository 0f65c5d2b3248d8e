//! Standard output, standard error and files.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use clap::ColorChoice;

use crate::util::hint;
use crate::util::text::printable;

/// The exit code of an error, of bad usage, and of a run that could not read something.
pub const ERROR: u8 = 2;

pub fn choose_colour(choice: ColorChoice) {
    let is_set =
        |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    let choice = match choice {
        ColorChoice::Never => anstream::ColorChoice::Never,
        ColorChoice::Auto if is_set("NO_COLOR") || !is_set("FORCE_COLOR") => {
            anstream::ColorChoice::Auto
        }
        ColorChoice::Auto | ColorChoice::Always => anstream::ColorChoice::Always,
    };
    choice.write_global();
}

/// The columns to wrap at. Text that goes to a pipe or a file is left on its line.
pub fn width() -> Option<usize> {
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || {
        if io::stdout().is_terminal() {
            terminal_size::terminal_size().map(|(width, _)| width.0.into())
        } else {
            None
        }
    };
    given.or_else(measured).filter(|&columns| columns >= 40)
}

/// Returns whether the reader took it all. A closed pipe is no error, and leaves the exit code alone.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    print_to(anstream::stdout().lock(), write)
}

/// Like [`print`], for output without colours. Looking for those takes as long as making JSON.
pub fn print_plain(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    print_to(io::stdout().lock(), write)
}

fn print_to(
    stream: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<bool> {
    let mut out = BufWriter::new(stream);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write to standard output"),
    }
}

fn remark(word: &str, colour: AnsiColor, message: &str) {
    let say = |word: &str, colour: AnsiColor, text: &str| {
        let style = colour.on_default().bold();
        drop(writeln!(anstream::stderr(), "{style}{word}:{style:#} {}", printable(text)));
    };
    let (cause, hints) = hint::split(message);
    say(word, colour, cause);
    for text in hints {
        say("hint", AnsiColor::Cyan, text);
    }
}

pub fn error(message: &str) {
    remark("error", AnsiColor::Red, message);
}

pub fn warning(message: &str) {
    remark("warning", AnsiColor::Yellow, message);
}
