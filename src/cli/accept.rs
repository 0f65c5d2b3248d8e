//! The flags and output of `poldrift accept`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueHint;

use super::flags::Global;
use super::output;
use crate::run::config::Config;
use crate::run::{accept, names};
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The fingerprints of the findings, or their first digits
    #[arg(value_name = "FINGERPRINT", required = true, value_parser = names::fingerprint)]
    fingerprints: Vec<String>,
    /// Why the findings are acceptable
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The last day on which the acceptance holds, such as 2027-03-31
    #[arg(long, value_name = "DATE")]
    expires: Option<jiff::civil::Date>,
    /// Also accept the findings that the same change to a shared policy or group caused
    #[arg(long)]
    same_cause: bool,
    /// Look the whole fingerprints up in this state file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    state: Option<PathBuf>,
    /// Look the whole fingerprints up in this JSON report
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    report: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> Result<u8> {
    ensure!(!global.no_config, "`accept` writes to the settings file\nhint: leave out --no-config");
    let Args { fingerprints, reason, expires, same_cause, state, report } = args;
    let request =
        accept::Request { prefixes: fingerprints, reason, expires, same_cause, state, report };
    let accepted = accept::run(&request, Config::locate(global.config.clone()))?;
    let file = printable(&accepted.file.display().to_string());
    output::print(|out| {
        for fingerprint in &accepted.added {
            writeln!(out, "Accepted {fingerprint} in {file}")?;
        }
        for fingerprint in &accepted.known {
            writeln!(out, "{file} accepts {fingerprint} already")?;
        }
        if !accepted.added.is_empty() && !request.looks_up() {
            writeln!(out, "Run the check again to see that the digits fit a finding.")?;
        }
        Ok(())
    })?;
    Ok(0)
}
