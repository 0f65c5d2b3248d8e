//! The flags and output of `poldrift pull`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Filters;
use super::output::{self, ERROR};
use crate::run::config::Config;
use crate::run::pull;
use crate::util::text::{count, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write; one from an earlier pull is brought up to date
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
        selection: args.filters.into(),
        cloud: args.cloud.into(),
    };
    let pulled = pull::run(&request, config)?;
    for error in &pulled.errors {
        output::error(error);
    }
    if !args.quiet {
        let folder = printable(&request.folder.display().to_string());
        output::print(|out| writeln!(out, "Pulled {} into {folder}", count(pulled.files, "file")))?;
    }
    Ok(if pulled.errors.is_empty() { 0 } else { ERROR })
}
