//! Standard output, standard error and files.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use clap::ColorChoice;

use crate::util::text::printable;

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
        terminal_size::terminal_size()
            .filter(|_| io::stdout().is_terminal())
            .map(|(width, _)| width.0.into())
    };
    given.or_else(measured).filter(|&columns| columns >= 40)
}

/// Returns whether the reader took it all. A closed pipe is no error, and leaves the exit code alone.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write to standard output"),
    }
}

fn remark(word: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    drop(writeln!(anstream::stderr(), "{style}{word}:{style:#} {}", printable(message)));
}

pub fn error(message: &str) {
    remark("error", AnsiColor::Red, message);
}

pub fn warning(message: &str) {
    remark("warning", AnsiColor::Yellow, message);
}

/// Replaces a file in one step, so that it is never seen half-written. It keeps its permissions,
/// and a link keeps pointing to it. `mode` is for a new file, before the umask.
pub fn write_file(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        let existing = std::fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        #[cfg(not(unix))]
        let _ = mode;
        let mut file = builder.prefix(".poldrift-").tempfile_in(folder)?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
