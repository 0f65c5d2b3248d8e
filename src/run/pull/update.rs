//! Works out which files a pull changes: those that were asked for, and no others.
//!
//! A policy folder says what should be, so each file that a pull rewrites approves some drift.

use std::collections::{BTreeMap, BTreeSet};

use super::azure::Asked;
use super::folder::{Folder, is_inside};
use crate::inventory::aws::{Area, AwsInventory, Claim, Content, Entry, Target, TargetType};
use crate::inventory::{Inventory, OrgTree, Selection};
use crate::source::folder::manifest::{FileRecord, Manifest, checksum};
use crate::source::folder::snapshot::Snapshot;
use crate::source::layout;
use crate::util::json::pretty;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange {
    Added,
    Changed,
    Removed,
}

pub struct Update {
    /// The manifest of the whole folder, and the files that are new or differ.
    pub snapshot: Snapshot,
    /// By path.
    pub changes: BTreeMap<String, FileChange>,
    /// The files that differ from the cloud, and that stay because they were not asked for.
    pub left_alone: Vec<String>,
    /// The files among `changes` that someone has edited since the last pull.
    pub edited: Vec<String>,
}

pub fn work_out(
    folder: &Folder,
    mut snapshot: Snapshot,
    Inventory { aws: found, azure, .. }: &Inventory,
    selection: &Selection,
) -> Update {
    let nothing = Manifest::default();
    let earlier = folder.earlier.as_ref().unwrap_or(&nothing);
    let mut left_alone = drop_unasked(folder, earlier, &mut snapshot, found, selection);
    left_alone.extend(limit_tree(folder, &mut snapshot, &found.tree, selection));
    let azure = Asked::new(azure, selection, earlier);
    if let Some(azure) = &azure {
        let unasked = azure.drop_unasked(folder, &mut snapshot).into_iter();
        left_alone.extend(
            unasked.filter(|(path, text)| !holds(folder, path, text)).map(|(path, _)| path),
        );
        snapshot.manifest.azure = Some(azure.coverage(earlier.azure.as_ref()));
    }
    let is_gone_from_azure =
        |path: &str| azure.as_ref().is_some_and(|azure| azure.proves_gone(folder, path));
    let gone = carry_over_files(earlier, &mut snapshot, found, selection, &is_gone_from_azure);
    carry_over_coverage(earlier, &mut snapshot, selection);

    let mut changes = BTreeMap::new();
    for (path, text) in &snapshot.files {
        if !folder.has(path) {
            changes.insert(path.clone(), FileChange::Added);
        } else if !holds(folder, path, text) {
            changes.insert(path.clone(), FileChange::Changed);
        }
    }
    snapshot.files.retain(|path, _| changes.contains_key(path));
    changes.extend(
        gone.into_iter().filter(|path| folder.has(path)).map(|path| (path, FileChange::Removed)),
    );
    let is_as_pulled = |path: &String| {
        let record_and_file = earlier.files.get(path).zip(folder.read(path));
        record_and_file.is_some_and(|(record, file)| record.sha256 == checksum(&file.text))
    };
    let edited =
        changes.keys().filter(|path| folder.has(path) && !is_as_pulled(path)).cloned().collect();
    Update { snapshot, changes, left_alone, edited }
}

fn holds(folder: &Folder, path: &str, text: &str) -> bool {
    folder.read(path).is_some_and(|file| checksum(&file.text) == checksum(text))
}

/// The policies and groups that the selected targets refer to are written only where the folder
/// says nothing of them yet. Returns the files that were left out and differ.
fn drop_unasked(
    folder: &Folder,
    earlier: &Manifest,
    snapshot: &mut Snapshot,
    found: &AwsInventory,
    selection: &Selection,
) -> Vec<String> {
    let mut differing = Vec::new();
    if selection.patterns.is_empty()
        && selection.accounts.is_empty()
        && selection.exclusions.is_empty()
    {
        return differing;
    }
    let mut paths_by_target = BTreeMap::<Target, Vec<String>>::new();
    for path in snapshot.files.keys() {
        if let Some((target, _)) = layout::parse(path)
            && found.entries.get(&target).is_some_and(|entry| entry.claim == Claim::Reference)
        {
            paths_by_target.entry(target).or_default().push(path.clone());
        }
    }
    for (target, paths) in paths_by_target {
        if earlier.covered.contains(&Area::of(&target)) || paths.iter().any(|path| folder.has(path))
        {
            for path in paths {
                if snapshot.remove(&path).is_some_and(|text| !holds(folder, &path, &text)) {
                    differing.push(path);
                }
            }
        }
    }
    differing
}

/// A folder's tree takes in only the moves of the accounts and OUs that were asked for. Returns its
/// path if it then differs from the cloud's.
fn limit_tree(
    folder: &Folder,
    snapshot: &mut Snapshot,
    live: &OrgTree,
    selection: &Selection,
) -> Option<String> {
    let has_levels =
        selection.has_type(TargetType::ScpTarget) || selection.has_type(TargetType::RcpTarget);
    if (has_levels && selection.patterns.is_empty()) || live.is_empty() {
        return None;
    }
    let held = folder.read(layout::TREE)?.parse::<OrgTree>().unwrap_or_default();
    snapshot.remove(layout::TREE);
    let mut tree = held.clone();
    for member in live
        .0
        .iter()
        .filter(|member| has_levels && selection.has_level(TargetType::ScpTarget, member))
    {
        tree.take_place_from(live, &member.id);
    }
    if tree != held {
        snapshot.add(layout::TREE.to_owned(), pretty(&tree), FileRecord::default());
    }
    let is_same =
        |own: &OrgTree, other: &OrgTree| own.0.iter().all(|member| other.0.contains(member));
    (!is_same(&tree, live) || !is_same(live, &tree)).then(|| layout::TREE.to_owned())
}

/// Keeps the records of the files that this pull says nothing about. Returns the files of what it
/// shows to be gone.
fn carry_over_files(
    earlier: &Manifest,
    snapshot: &mut Snapshot,
    found: &AwsInventory,
    selection: &Selection,
    is_gone_from_azure: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let written = snapshot.targets();
    let was_looked_for = |target: &Target, record: &FileRecord| {
        let is_listed =
            found.listed.as_ref().and_then(|listed| listed.get(&Area::of(target))) == Some(&None);
        let as_recorded = Entry::from(Content::Missing).with_arn(record.arn.as_deref());
        is_listed && selection.has(target, &as_recorded, found.home.partition())
    };
    let is_there = |target: &Target| {
        found.entries.get(target).is_some_and(|entry| entry.content != Content::Missing)
    };
    let mut gone = Vec::new();
    for (path, record) in &earlier.files {
        if snapshot.files.contains_key(path) || !is_inside(path) {
            continue;
        }
        let is_gone = match layout::parse(path) {
            Some((target, _)) => {
                written.contains(&target) || (was_looked_for(&target, record) && !is_there(&target))
            }
            None => is_gone_from_azure(path),
        };
        if is_gone {
            gone.push(path.clone());
        } else {
            snapshot.manifest.files.insert(path.clone(), record.clone());
        }
    }
    gone
}

/// Keeps what earlier pulls recorded of the areas that this one did not list.
fn carry_over_coverage(earlier: &Manifest, snapshot: &mut Snapshot, selection: &Selection) {
    let written = snapshot.targets();
    let new = &mut snapshot.manifest;
    let failed_lists =
        new.failed.iter().filter(|failure| failure.name.is_none()).map(|failure| &failure.area);
    let touched: BTreeSet<_> = new.covered.iter().chain(failed_lists).cloned().collect();
    new.covered.extend(earlier.covered.iter().filter(|area| !touched.contains(area)).cloned());
    new.covered.sort();
    for failure in &earlier.failed {
        let is_read_now =
            failure.name.as_ref().is_some_and(|name| written.contains(&failure.area.target(name)));
        if !is_read_now && !touched.contains(&failure.area) {
            new.failed.push(failure.clone());
        }
    }
    new.route = new.route.take().or_else(|| earlier.route.clone());
    new.azure = new.azure.take().or_else(|| earlier.azure.clone());
    // Pulling one more account or region does not make it the folder's current one.
    let is_partial = !selection.accounts.is_empty()
        || !selection.regions.is_empty()
        || !selection.patterns.is_empty();
    new.home = if is_partial {
        earlier.home.clone().or(&new.home)
    } else {
        new.home.clone().or(&earlier.home)
    };
    for (id, owner) in &earlier.principal_ids {
        new.principal_ids.entry(id.clone()).or_insert_with(|| owner.clone());
    }
}
