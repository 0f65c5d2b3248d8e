//! The flags and output of `poldrift log`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use jiff::Timestamp;
use serde_json::json;

use super::output;
use crate::finding::state::{Event, Happening};
use crate::report::{wording, write_json};
use crate::run::history;
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The state file of `check --state`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    state: PathBuf,
    /// Only what happened in this time, such as 30d, 12h or 2w, or since this date
    #[arg(long, value_name = "WHEN", value_parser = history::start_time)]
    since: Option<Timestamp>,
    /// The format on standard output
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    format: String,
}

pub fn run(args: &Args) -> Result<u8> {
    let events = history::events(&args.state, args.since)?;
    output::print(|out| {
        if args.format == "json" {
            return write_json(&json!({ "version": 1, "events": events }), out);
        }
        if events.is_empty() {
            writeln!(out, "No finding appeared, changed or was resolved in that time.")?;
        }
        for Event { time, event, record } in &events {
            let word = match event {
                Happening::Appeared => "appeared",
                Happening::Changed => "changed",
                Happening::Accepted => "accepted",
                Happening::Resolved => "resolved",
            };
            let tags = record.tags.iter().map(|tag| tag.name());
            let verdict =
                [record.status.name()].into_iter().chain(tags).collect::<Vec<_>>().join(", ");
            writeln!(
                out,
                "{}",
                printable(&format!(
                    "{time}  {word:<8}  {} ({}): {verdict}",
                    record.target, record.kind
                ))
            )?;
            if matches!(event, Happening::Appeared | Happening::Changed) {
                let who = record.changed_by.as_ref().map(wording::changed_by);
                for line in record.headline.iter().chain(&who) {
                    writeln!(out, "    {}", printable(line))?;
                }
            }
        }
        Ok(())
    })?;
    Ok(0)
}
