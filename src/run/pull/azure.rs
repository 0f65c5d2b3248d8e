//! Which of a folder's Azure files a pull changes: those in the scopes that it listed, and of the
//! objects that were selected.

use std::collections::BTreeSet;

use super::folder::Folder;
use crate::inventory::azure::{AzureInventory, ReadCoverage, add};
use crate::inventory::{Origin, Selection};
use crate::policy::azure::{Kind, scope};
use crate::source::azure::snapshot::{grants_path, item_path, tree_path};
use crate::source::folder::manifest::Manifest;
use crate::source::folder::snapshot::Snapshot;

pub struct Asked<'a> {
    /// What was read, narrowed to the selection.
    found: &'a AzureInventory,
    selection: &'a Selection,
    coverage: &'a ReadCoverage,
    /// Whether this pull reads all that earlier ones did, so that it replaces the Azure part.
    replaces_all: bool,
}

impl<'a> Asked<'a> {
    /// Returns `None` if Azure was not read.
    pub fn new(
        found: &'a AzureInventory,
        selection: &'a Selection,
        earlier: &Manifest,
    ) -> Option<Self> {
        let coverage = found.coverage.as_ref()?;
        let mut earlier_keys = earlier.azure.iter().flat_map(|earlier| &earlier.covered);
        let lists_as_much =
            earlier_keys.all(|key| Kind::split(key).is_some() || coverage.has_listed(key));
        let replaces_all = !is_filtered(selection) && lists_as_much && coverage.failed.is_empty();
        Some(Self { found, selection, coverage, replaces_all })
    }

    /// The paths of the grants of the selected assignments' identities.
    fn selected_grants(&self) -> BTreeSet<String> {
        let principals =
            self.found.declared_assignments().flat_map(|item| item.object.principals());
        let read = principals.filter(|principal| !self.coverage.failed.contains_key(principal));
        read.map(|principal| grants_path(&principal)).collect()
    }

    /// Under a filter, takes out of `snapshot` what was not asked for. What the selected objects
    /// refer to is written only where the folder lacks it. Returns the files that were taken out and
    /// that the folder has, each with its new text.
    pub fn drop_unasked(&self, folder: &Folder, snapshot: &mut Snapshot) -> Vec<(String, String)> {
        if !is_filtered(self.selection) {
            return Vec::new();
        }
        let (mut asked, mut referred) = (self.selected_grants(), BTreeSet::new());
        let mut pending: Vec<_> = self.found.declared().collect();
        while let Some(item) = pending.pop() {
            let targets =
                item.object.references().filter_map(|(id, pin)| self.found.definition(id, pin));
            pending.extend(targets.filter(|target| referred.insert(target.object.key())));
        }
        for (key, item) in &self.found.items {
            let path = item_path(key, item);
            if item.is_declared || (referred.contains(&item.object.key()) && !folder.has(&path)) {
                asked.insert(path);
            }
        }
        asked.extend(self.found.tree.0.iter().map(tree_path).filter(|path| !folder.has(path)));
        let unasked: Vec<_> = snapshot
            .files
            .keys()
            .filter(|path| path.starts_with("azure/") && !asked.contains(*path))
            .cloned()
            .collect();
        let removed = unasked.into_iter().filter_map(|path| Some((snapshot.remove(&path)?, path)));
        removed.filter(|(_, path)| folder.has(path)).map(|(text, path)| (path, text)).collect()
    }

    /// Whether this pull shows that what an earlier one wrote to `path` is no longer there.
    pub fn proves_gone(&self, folder: &Folder, path: &str) -> bool {
        if !path.starts_with("azure/") {
            return false;
        }
        if self.replaces_all || self.selected_grants().contains(path) {
            return true;
        }
        let mut held = AzureInventory::default();
        if let Some(value) = folder.read(path).and_then(|file| file.parse().ok()) {
            add(&mut held, value, &Origin::default());
        }
        held.narrow(self.selection);
        let mut objects = held.declared().map(|item| &item.object);
        objects.any(|object| {
            self.coverage.has_listed(&scope::key(object.scope()))
                && !self.found.items.contains_key(&object.key())
        })
    }

    /// The coverage of the whole folder after this pull.
    pub fn coverage(&self, earlier: Option<&ReadCoverage>) -> ReadCoverage {
        let mut all = self.coverage.clone();
        if is_filtered(self.selection) {
            // The folder does not get all that is in the listed scopes.
            all.covered = self.found.declared().map(|item| item.object.key()).collect();
            all.with_inherited.clear();
        }
        let (Some(earlier), false) = (earlier, self.replaces_all) else { return all };
        for (key, failure) in &earlier.failed {
            let list_scope =
                key.split_once("/providers/microsoft.authorization/").map(|(scope, _)| scope);
            let is_read_now = all.covered.contains(key)
                || list_scope.is_some_and(|scope| all.has_listed(scope))
                || key.strip_suffix("/descendants").is_some_and(|group| {
                    all.has_listed(group) && all.with_children.contains(group)
                })
                || self.selected_grants().contains(&grants_path(key));
            if !is_read_now {
                all.failed.entry(key.clone()).or_insert_with(|| failure.clone());
            }
        }
        all.covered.extend(earlier.covered.iter().cloned());
        all.with_inherited.extend(earlier.with_inherited.iter().cloned());
        all.with_children.extend(earlier.with_children.iter().cloned());
        for (key, groups) in &earlier.above {
            all.above.entry(key.clone()).or_insert_with(|| groups.clone());
        }
        all
    }
}

fn is_filtered(selection: &Selection) -> bool {
    !selection.patterns.is_empty() || !Kind::ALL.iter().all(|kind| selection.has_kind(kind.name()))
}
