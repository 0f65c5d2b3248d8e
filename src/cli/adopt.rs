//! The flags and output of `poldrift adopt`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::{Filters, Source};
use super::output;
use super::pull::write_changes;
use crate::report::{wording, write_json};
use crate::run::config::Config;
use crate::run::{adopt, check, names};
use crate::util::hint;
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// The policy folder. For a Terraform plan or state, the policy to paste is printed instead
    #[arg(value_name = "FOLDER", value_hint = ValueHint::AnyPath)]
    folder: PathBuf,
    /// The fingerprints of the findings, or their first digits
    #[arg(value_name = "FINGERPRINT", required = true, value_parser = names::fingerprint)]
    fingerprints: Vec<String>,
    /// Take the live policies from this snapshot, and do not read the cloud
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Also adopt the findings that the same change to a shared policy or group caused
    #[arg(long)]
    same_cause: bool,
    /// Do not mask sensitive values in a policy that is printed
    #[arg(long)]
    show_sensitive: bool,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: super::cloud::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let check = check::Request {
        against: args.against,
        module: args.source.module(),
        ..check::Request::of(
            vec![args.folder.clone()],
            args.filters.selection(config),
            args.cloud.into(),
        )
    };
    let request = adopt::Request {
        check,
        prefixes: args.fingerprints,
        same_cause: args.same_cause,
        show_sensitive: args.show_sensitive,
    };
    let adopted = adopt::run(request, &args.folder, config)?;
    output::print(|out| {
        if !adopted.changes.is_empty() {
            writeln!(out, "Adopted into {}", printable(&args.folder.display().to_string()))?;
            write_changes(&adopted.changes, out)?;
        }
        for (finding, reason) in &adopted.by_hand {
            writeln!(
                out,
                "No file was written for {}: {}.",
                wording::subject(finding),
                printable(&hint::on_one_line(reason))
            )?;
            let place = wording::whence(finding).unwrap_or_else(|| "your source".to_owned());
            match finding.second.as_ref().filter(|live| !live.is_null()) {
                Some(live) => {
                    // Azure's sources have many forms, and most spell an object in words of their own.
                    let advice = match finding.subject {
                        Some(_) => format!("Paste it into {place}"),
                        None => format!("Edit {place} to say the same, in that source's own terms"),
                    };
                    writeln!(out, "This is what is live. {advice}:")?;
                    write_json(live, out)?;
                }
                None => writeln!(out, "Nothing is live. Remove it from {place}.")?,
            }
        }
        Ok(())
    })?;
    Ok(0)
}
