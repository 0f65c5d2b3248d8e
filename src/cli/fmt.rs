//! The flags and output of `poldrift fmt`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;

use super::output::{self, ERROR};
use crate::run::fmt::{Formatted, policies_in};
use crate::source::input::{ensure_one_stdin, is_stdin};
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// Policy files or folders; `-` reads standard input and writes standard output
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,
    /// Change nothing: name the files that are not canonical, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<u8> {
    ensure_one_stdin(&args.files)?;
    let mut code = 0;
    for given in &args.files {
        let paths = if given.is_dir() { policies_in(given)? } else { vec![given.clone()] };
        for path in paths {
            code = code.max(format_file(&path, args.check).unwrap_or_else(|error| {
                output::error(&format!("{error:#}"));
                ERROR
            }));
        }
    }
    Ok(code)
}

fn format_file(path: &Path, only_check: bool) -> Result<u8> {
    let file = Formatted::read(path)?;
    if only_check {
        if file.differs {
            output::print(|out| writeln!(out, "{}", printable(&file.label)))?;
            return Ok(1);
        }
    } else if is_stdin(path) {
        output::print(|out| out.write_all(file.canonical.as_bytes()))?;
    } else if file.differs {
        file.save(path)?;
    }
    Ok(0)
}
