//! `poldrift pull`: the live policies as a policy folder.
//!
//! An *update* is the files that one pull adds, changes and removes. For example, after a role has
//! gained an inline policy, `poldrift pull policies --target worker` adds that one file. A managed
//! policy of the role's that has drifted too is left alone, so that `check` still reports it.

mod azure;
pub mod folder;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::cloud;
use super::cloud::CloudOptions;
use super::config::Config;
use crate::util::text::some_of;
pub use update::FileChange;

use self::folder::Folder;
use crate::fetch::FetchRequest;
use crate::fetch::azure::Extent;
use crate::inventory::Inventory;
use crate::inventory::Selection;
use crate::inventory::aws::{Claim, Excused, TargetType};
use crate::policy::azure::Kind;
use crate::source::folder::snapshot::Snapshot;

pub struct Request {
    pub folder: PathBuf,
    /// Whether to overwrite files that were edited since the last pull.
    pub force: bool,
    /// Whether to work out what an audit would show, which takes time.
    pub preview: bool,
    pub selection: Selection,
    pub cloud: CloudOptions,
}

pub struct Pulled {
    /// How many files show what was read, changed or not.
    pub files: usize,
    /// The files that this pull changed, by path. `None` for the first pull into a folder.
    pub changes: Option<BTreeMap<String, FileChange>>,
    /// The files that differ from the cloud, and that stay because they were not asked for.
    pub left_alone: Vec<String>,
    /// The AWS regions that were read.
    pub regions: BTreeSet<String>,
    /// What could not be read, one message for each cause.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    /// What an audit of the folder would show, if this pull has read all that is in it.
    pub audit: Option<super::audit::Preview>,
}

pub fn run(request: &Request, config: &Config) -> Result<Pulled> {
    Folder::ensure_usable(&request.folder)?;
    let selection = &request.selection;
    let taken_at = format!("{:.0}", jiff::Timestamp::now());
    let has_aws_kind = TargetType::ALL.into_iter().any(|of| selection.has_type(of));
    let has_azure_kind = Kind::ALL.iter().any(|kind| selection.has_kind(kind.name()));
    let is_chosen = !selection.kinds.is_empty();
    let takes_azure =
        has_azure_kind && (is_chosen || request.cloud.azure.is_asked_for(&config.azure));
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
        found.azure = request.cloud.read_azure(config, &[], Extent::Everything)?;
        found.azure.narrow(selection);
    }
    let excused = Excused::new(&found.aws, &[], Claim::Explicit, &selection.kinds);
    excused.forgive(&mut found.aws);
    let mut snapshot = Snapshot::of(&found, taken_at, selection.patterns.is_empty());
    // An excluded target has no file, and must not pass for one that is not there.
    let incomplete = selection.exclusions.areas();
    snapshot.manifest.covered.retain(|area| !incomplete.contains(area));
    let mut warnings = [found.warnings.clone(), excused.warnings()].concat();
    let excluded = Vec::from_iter(selection.exclusions.names());
    if !excluded.is_empty() {
        warnings.push(format!("{} excluded: {}", excluded.len(), some_of(&excluded)));
    }

    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for failure in &snapshot.manifest.failed {
        let what = failure.name.as_ref().map_or_else(
            || failure.area.to_string(),
            |name| failure.area.to_string().replace('*', name),
        );
        failures.entry(failure.error.clone()).or_default().push(what);
    }
    for (what, error) in snapshot.manifest.azure.iter().flat_map(|read| &read.failed) {
        failures.entry(error.clone()).or_default().push(what.clone());
    }
    let files = snapshot.files.len();
    let is_first =
        std::fs::read_dir(&request.folder).map_or(true, |mut entries| entries.next().is_none());
    let folder = Folder::lock(&request.folder)?;
    let update = update::work_out(&folder, snapshot, &found, selection);
    ensure!(
        update.edited.is_empty() || request.force,
        "nothing was written, since that would overwrite edits in {}: {}\nhint: pull into another \
         folder, or pass --force",
        request.folder.display(),
        some_of(&update.edited)
    );
    let removed = update.changes.iter().filter(|(_, change)| **change == FileChange::Removed);
    let removals: Vec<_> = removed.map(|(path, _)| path.clone()).collect();
    folder.write(&update.snapshot.files, &removals, Some(&update.snapshot.manifest))?;

    let mut errors = Vec::new();
    for (error, places) in &failures {
        let others = if places.len() > 1 {
            format!(" and {} more", places.len() - 1)
        } else {
            String::new()
        };
        errors.push(format!("could not read {}{others}: {error}", places[0]));
    }
    let Selection { kinds, patterns, accounts, regions, shard, .. } = selection;
    let is_unfiltered =
        kinds.is_empty() && accounts.is_empty() && regions.is_empty() && shard.is_none();
    let is_whole_folder = patterns.is_empty() && (is_first || is_unfiltered);
    let has_preview = request.preview && is_whole_folder && !found.aws.entries.is_empty();
    Ok(Pulled {
        audit: has_preview.then(|| super::audit::preview(&found, config)),
        files: files - update.left_alone.len(),
        changes: (!is_first).then_some(update.changes),
        left_alone: update.left_alone,
        regions: cloud::regions_listed(&found),
        errors,
        warnings,
    })
}
