//! The flags of `poldrift report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::publish;
use crate::finding::Command;
use crate::run::config::Config;
use crate::run::merge;

#[derive(clap::Args)]
pub struct Args {
    /// Reports saved with `--format json`. Without --fail-on, what failed then fails now
    #[arg(value_name = "REPORT.json", required = true, value_hint = ValueHint::FilePath)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    publish::publish(Command::Check, args.report, config, |publisher| {
        merge::run(&args.reports, publisher)
    })
}
