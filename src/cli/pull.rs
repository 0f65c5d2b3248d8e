//! The flags and output of `poldrift pull`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Filters;
use super::output::{self, ERROR};
use crate::report::wording;
use crate::run::config::Config;
use crate::run::pull::{self, FileChange, Pulled};
use crate::util::text::{count, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write; a snapshot from an earlier pull is brought up to date
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Overwrite files that were edited since the last pull
    #[arg(long)]
    force: bool,
    /// Print nothing unless something goes wrong
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: super::cloud::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request = pull::Request {
        folder: args.folder,
        force: args.force,
        preview: !args.quiet,
        selection: args.filters.selection(config),
        cloud: args.cloud.into(),
    };
    let pulled = pull::run(&request, config)?;
    for warning in &pulled.warnings {
        output::warning(warning);
    }
    for error in &pulled.errors {
        output::error(error);
    }
    if !args.quiet {
        let folder = printable(&request.folder.display().to_string());
        output::print(|out| write_summary(&pulled, &folder, out))?;
    }
    Ok(if pulled.errors.is_empty() { 0 } else { ERROR })
}

fn write_summary(pulled: &Pulled, folder: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Pulled {} into {folder}", count(pulled.files, "file"))?;
    if !pulled.errors.is_empty() {
        writeln!(
            out,
            "The folder records what could not be read. Mend the errors, and pull into it again."
        )?;
    }
    if let Some(regions) = wording::regions_read(&pulled.regions) {
        writeln!(out, "{regions}")?;
    }
    if let Some(audit) = &pulled.audit {
        let (public, external) = (count(audit.public, "resource"), audit.external);
        let shown = match audit.administrators.map(|number| count(number, "principal")) {
            Some(principals) => format!(
                "{public} public, {external} open to outsiders, and {principals} with a way to \
                 administer an account"
            ),
            None => format!("{public} public and {external} open to outsiders; IAM was not read"),
        };
        writeln!(out, "An audit would show {shown}: poldrift audit {folder}")?;
    }
    if pulled.changes.as_ref().is_some_and(|changes| changes.is_empty()) {
        writeln!(out, "No file changed.")?;
    }
    if let Some(changes) = &pulled.changes {
        write_changes(changes, out)?;
    }
    if !pulled.left_alone.is_empty() {
        writeln!(
            out,
            "These files differ from the cloud too. They were not asked for, and are left alone:"
        )?;
    }
    for path in &pulled.left_alone {
        writeln!(out, "  {}", printable(path))?;
    }
    Ok(())
}

pub fn write_changes(
    changes: &BTreeMap<String, FileChange>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (path, change) in changes {
        let word = match change {
            FileChange::Added => "added",
            FileChange::Changed => "changed",
            FileChange::Removed => "removed",
        };
        writeln!(out, "  {word:<8}{}", printable(path))?;
    }
    Ok(())
}
