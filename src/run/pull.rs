//! `poldrift pull`: the live policies as a policy folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::cloud;
use super::cloud::CloudOptions;
use super::config::Config;
use super::folder_update::Folder;
use crate::fetch::FetchRequest;
use crate::inventory::Inventory;
use crate::inventory::Selection;
use crate::inventory::aws::TargetType;
use crate::policy::azure::Kind;
use crate::source::folder::snapshot::Snapshot;

pub struct Request {
    pub folder: PathBuf,
    /// Whether to overwrite files that were edited since the last pull.
    pub force: bool,
    pub selection: Selection,
    pub cloud: CloudOptions,
}

pub struct Pulled {
    pub files: usize,
    /// What could not be read, one message for each cause.
    pub errors: Vec<String>,
}

pub fn run(request: &Request, config: &Config) -> Result<Pulled> {
    let folder = Folder::open(&request.folder)?;
    let selection = &request.selection;
    let taken_at = format!("{:.0}", jiff::Timestamp::now());
    let has_aws_kind = TargetType::ALL.into_iter().any(|of| selection.has_type(of));
    let has_azure_kind = Kind::ALL.iter().any(|kind| selection.has_kind(kind.name()));
    let is_chosen = !selection.kinds.is_empty();
    let takes_azure = has_azure_kind && (is_chosen || request.cloud.azure.is_asked_for(config));
    let mut found = Inventory::default();
    if has_aws_kind
        && (is_chosen || !takes_azure || request.cloud.names_aws(&request.selection, config))
    {
        let order = FetchRequest {
            sources: &[],
            listing: Some(selection),
            regions: cloud::regions(&request.selection, config),
        };
        found = request.cloud.connect(&request.selection, config)?.read(&order)?;
        selection.narrow(&mut [&mut found]);
    }
    if takes_azure {
        found.azure = request.cloud.read_azure(config, &[], true)?;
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
    folder.update(snapshot, request.force)?;
    let mut errors = Vec::new();
    for (error, places) in &failures {
        let others = if places.len() > 1 {
            format!(" and {} more", places.len() - 1)
        } else {
            String::new()
        };
        errors.push(format!("could not read {}{others}: {error}", places[0]));
    }
    Ok(Pulled { files, errors })
}
