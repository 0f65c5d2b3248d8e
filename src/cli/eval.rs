//! The flags and output of `poldrift eval`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use super::flags::Attachment;
use super::output;
use crate::run::eval::{self, Answer, Question};
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The policy; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    policy: PathBuf,
    /// A JSON object with action and resource, and optionally principal and context, such as a witness from a JSON report
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    request: PathBuf,
    #[command(flatten)]
    attachment: Attachment,
    /// Answer `none` in place of `deny`
    #[arg(long)]
    grants_only: bool,
    /// The format on standard output
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    format: String,
    /// Do not mask sensitive values
    #[arg(long)]
    show_sensitive: bool,
}

/// Exits 1 where an undocumented rule leaves the outcome open.
pub fn run(args: Args) -> Result<u8> {
    let Answer { lowest, highest, place, statements } = eval::run(&Question {
        policy: args.policy,
        request: args.request,
        grants_only: args.grants_only,
        show_sensitive: args.show_sensitive,
        attachment: args.attachment.into(),
    })?;
    let outcome = if lowest == highest { lowest.name() } else { "undecided" };
    output::print(|out| {
        if args.format == "json" {
            let statements: Vec<_> = statements
                .iter()
                .map(|(line, json)| json!({ "line": line, "statement": json }))
                .collect();
            return crate::report::write_json(
                &json!({
                    "version": 1,
                    "outcome": outcome,
                    "lowest": lowest,
                    "highest": highest,
                    "statements": statements,
                }),
                out,
            );
        }
        writeln!(out, "{outcome}")?;
        if lowest != highest {
            writeln!(
                out,
                "  It is between {} and {}: AWS does not document the rule that decides.",
                lowest.name(),
                highest.name()
            )?;
        } else if statements.is_empty() {
            writeln!(out, "  No statement applies.")?;
        }
        statements.iter().try_for_each(|(line, json)| {
            writeln!(out, "  {}", printable(&format!("{place}:{line}: {json}")))
        })
    })?;
    Ok(if lowest == highest { 0 } else { 1 })
}
