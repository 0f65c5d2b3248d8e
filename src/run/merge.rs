//! `poldrift report`: saved reports, merged and drawn again.

use std::path::PathBuf;

use anyhow::Result;

use super::publish::{Outcome, Publisher};
use crate::finding::Report;
use crate::finding::mask::Secrets;
use crate::source::input::{Input, ensure_one_stdin};

pub fn run(reports: &[PathBuf], publisher: &Publisher<'_>) -> Result<Outcome> {
    publisher.protect(reports, None)?;
    ensure_one_stdin(reports)?;
    let saved = reports.iter().map(|path| {
        let input = Input::read(path)?;
        let report: Report = input.parse_versioned("report", crate::finding::VERSION)?;
        Ok((input.label, report))
    });
    let mut report = crate::finding::merge(saved.collect::<Result<_>>()?)?;
    publisher.judge_again(&mut report);
    Ok(Outcome { report, secrets: Secrets::default() })
}
