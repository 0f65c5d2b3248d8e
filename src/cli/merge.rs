//! `poldrift report`: saved reports, merged and drawn again.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::config::Config;
use super::publish;
use super::publish::Publisher;
use crate::finding::Report;
use crate::finding::mask::Secrets;
use crate::source::input::{Input, ensure_one_stdin};

#[derive(clap::Args)]
pub struct Args {
    /// Reports saved with `--format json`. Without --fail-on, what failed then fails now
    #[arg(value_name = "REPORT.json", required = true, value_hint = ValueHint::FilePath)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: &Args, config: &Config) -> Result<u8> {
    ensure_one_stdin(&args.reports)?;
    let publisher = Publisher::new(&args.report, config)?;
    let saved = args.reports.iter().map(|path| {
        let input = Input::read(path)?;
        let report: Report = crate::source::versioned(&input, "report", crate::finding::VERSION)?;
        Ok((input.label, report))
    });
    let mut report = crate::finding::merge(saved.collect::<Result<_>>()?)?;
    publisher.judge_again(&mut report);
    publisher.publish(report, Secrets::default())
}
