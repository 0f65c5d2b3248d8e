//! `poldrift pull`: the live policies as a policy folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::args::Filters;
use super::config::Config;
use super::folder_update::Folder;
use super::{ERROR, live, output};
use crate::fetch::FetchRequest;
use crate::inventory::Inventory;
use crate::inventory::aws::TargetType;
use crate::policy::azure::Kind;
use crate::source::folder::snapshot::Snapshot;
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
    cloud: live::Args,
}

pub fn run(args: &Args, config: &Config) -> Result<u8> {
    let folder = Folder::open(&args.folder)?;
    let selection = args.filters.selection();
    let taken_at = format!("{:.0}", jiff::Timestamp::now());
    let has_aws_kind = TargetType::ALL.into_iter().any(|of| selection.has_type(of));
    let has_azure_kind = Kind::ALL.iter().any(|kind| selection.has_kind(kind.name()));
    let is_chosen = !selection.kinds.is_empty();
    let takes_azure = has_azure_kind && (is_chosen || args.cloud.azure.is_asked_for(config));
    let mut found = Inventory::default();
    if has_aws_kind && (is_chosen || !takes_azure || args.cloud.names_aws(&args.filters, config)) {
        let order = FetchRequest {
            sources: &[],
            listing: Some(&selection),
            regions: live::regions(&args.filters, config),
        };
        found = args.cloud.connect(&args.filters, config)?.read(&order)?;
        selection.narrow(&mut [&mut found]);
    }
    if takes_azure {
        found.azure = args.cloud.read_azure(config, &[], true)?;
    }
    let snapshot = Snapshot::of(&found, taken_at, selection.patterns.is_empty());

    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for failure in &snapshot.manifest.failed {
        let what = failure.name.as_ref().map_or_else(
            || failure.area.to_string(),
            |name| failure.area.to_string().replace('*', name),
        );
        failures.entry(failure.error.clone()).or_default().push(what);
    }
    for (what, error) in snapshot.manifest.azure.iter().flat_map(|reach| &reach.failed) {
        failures.entry(error.clone()).or_default().push(what.clone());
    }
    let files = snapshot.files.len();
    folder.update(snapshot, args.force)?;
    for (error, places) in &failures {
        let others = if places.len() > 1 {
            format!(" and {} more", places.len() - 1)
        } else {
            String::new()
        };
        output::error(&format!("could not read {}{others}: {error}", places[0]));
    }
    if !args.quiet {
        output::print(|out| {
            writeln!(
                out,
                "Pulled {} into {}",
                count(files, "file"),
                printable(&args.folder.display().to_string())
            )
        })?;
    }
    Ok(if failures.is_empty() { 0 } else { ERROR })
}
