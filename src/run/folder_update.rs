//! Puts a snapshot into a folder, all or nothing, and loses no edit.
//!
//! The new files are first written aside. One rename then makes them the folder, or, where that
//! exists, its pending update. Readers refuse a folder with one, and the next pull finishes it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::inventory::aws::Area;
use crate::source::folder::manifest::Manifest;
use crate::source::folder::snapshot::{Snapshot, checksum};
use crate::source::folder::{layout, manifest};
use crate::util::json::pretty;

/// In a pending update: the paths to delete.
const REMOVALS: &str = "removals.txt";
const MAX_NAMED_FILES: usize = 5;

pub struct Folder {
    path: PathBuf,
    earlier: Manifest,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(
            path.is_dir() || !path.exists(),
            "{} is not a folder; name one to pull into",
            path.display()
        );
        if path.join(manifest::PENDING).exists() {
            finish(path)?;
        }
        Ok(Self { path: path.to_owned(), earlier: Manifest::read(path)?.unwrap_or_default() })
    }

    pub fn update(self, mut snapshot: Snapshot, force: bool) -> Result<()> {
        let removals = self.carry_over(&mut snapshot);
        let touched = snapshot
            .files
            .iter()
            .map(|(path, text)| (path, Some(text)))
            .chain(removals.iter().map(|path| (path, None)));
        let edited: Vec<_> = touched
            .filter(|&(path, text)| self.is_edited(path, text))
            .map(|(path, _)| path.as_str())
            .collect();
        if !edited.is_empty() && !force {
            let more = if edited.len() > MAX_NAMED_FILES { ", …" } else { "" };
            let names = edited[..edited.len().min(MAX_NAMED_FILES)].join(", ");
            bail!(
                "nothing was written, since that would overwrite edits in {}: {names}{more}; pull \
                 into another folder, or pass --force",
                self.path.display()
            );
        }
        self.write(&snapshot, &removals)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Keeps what an earlier pull holds of the areas that this one did not cover. Returns the files
    /// of what is gone. Azure is replaced as a whole.
    fn carry_over(&self, snapshot: &mut Snapshot) -> Vec<String> {
        let new = &mut snapshot.manifest;
        let covered: BTreeSet<_> = new.covered.iter().cloned().collect();
        let failed: BTreeSet<_> =
            new.failed.iter().map(|failure| (failure.area.clone(), failure.name.clone())).collect();
        let written: BTreeSet<_> =
            snapshot.files.keys().filter_map(|path| Some(layout::parse(path)?.0)).collect();
        let mut removals = Vec::new();
        for (path, record) in self
            .earlier
            .files
            .iter()
            .filter(|(path, _)| !snapshot.files.contains_key(*path) && is_inside(path))
        {
            let is_gone = layout::parse(path).is_some_and(|(target, _)| {
                let area = Area::of(&target);
                written.contains(&target)
                    || (covered.contains(&area) && !failed.contains(&(area, Some(target.name))))
            });
            if is_gone || (new.azure.is_some() && path.starts_with("azure/")) {
                removals.push(path.clone());
            } else {
                new.files.insert(path.clone(), record.clone());
            }
        }
        let is_untouched =
            |area: &Area| !covered.contains(area) && !failed.contains(&(area.clone(), None));
        new.covered.extend(self.earlier.covered.iter().filter(|area| is_untouched(area)).cloned());
        let still_failed = self.earlier.failed.iter().filter(|failure| {
            failure.name.as_ref().is_none_or(|name| !written.contains(&failure.area.target(name)))
        });
        new.failed.extend(still_failed.filter(|failure| is_untouched(&failure.area)).cloned());
        new.covered.sort();
        new.azure = new.azure.take().or_else(|| self.earlier.azure.clone());
        new.home = std::mem::take(&mut new.home).or(&self.earlier.home);
        for (id, owner) in &self.earlier.principal_ids {
            new.principal_ids.entry(id.clone()).or_insert_with(|| owner.clone());
        }
        removals
    }

    /// Whether the file holds something that neither the last pull wrote nor this one would.
    fn is_edited(&self, path: &str, new: Option<&String>) -> bool {
        let Ok(mut bytes) = fs::read(self.path.join(path)) else {
            return self.path.join(path).exists();
        };
        // Git may have turned the line ends.
        bytes.retain(|&byte| byte != b'\r');
        new.is_none_or(|new| new.as_bytes() != bytes)
            && self.earlier.files.get(path).is_none_or(|record| record.sha256 != checksum(&bytes))
    }

    fn write(&self, snapshot: &Snapshot, removals: &[String]) -> Result<()> {
        let is_new = !self.path.exists();
        let beside = if is_new {
            self.path
                .parent()
                .filter(|parent| !parent.as_os_str().is_empty())
                .unwrap_or(Path::new("."))
        } else {
            &self.path
        };
        fs::create_dir_all(beside)?;
        let scratch = tempfile::Builder::new().prefix(".poldrift-staging-").tempdir_in(beside)?;
        let staged = scratch.path().join("files");
        let manifest = pretty(&snapshot.manifest);
        for (path, text) in snapshot
            .files
            .iter()
            .map(|(path, text)| (path.as_str(), text))
            .chain([(manifest::FILE_NAME, &manifest)])
        {
            create_parent(&staged.join(path))?;
            fs::write(staged.join(path), text).with_context(|| path.to_owned())?;
        }
        if is_new {
            return Ok(fs::rename(staged, &self.path)?);
        }
        fs::write(staged.join(REMOVALS), removals.join("\n"))?;
        fs::rename(staged, self.path.join(manifest::PENDING))?;
        finish(&self.path)
    }
}

/// A manifest can be edited, so its paths are not trusted.
fn is_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.contains('\n')
        && Path::new(path).components().all(|component| matches!(component, Component::Normal(_)))
}

fn create_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Applies the pending update. It can be stopped at any point and run again.
fn finish(folder: &Path) -> Result<()> {
    let pending = folder.join(manifest::PENDING);
    for path in fs::read_to_string(pending.join(REMOVALS))
        .unwrap_or_default()
        .lines()
        .filter(|path| is_inside(path))
    {
        // What is already gone, and a folder that is not empty, are as they should be.
        drop(fs::remove_file(folder.join(path)));
        Path::new(path)
            .ancestors()
            .skip(1)
            .filter(|parent| !parent.as_os_str().is_empty())
            .for_each(|parent| drop(fs::remove_dir(folder.join(parent))));
    }
    drop(fs::remove_file(pending.join(REMOVALS)));
    for (path, relative) in crate::source::folder::files(&pending)? {
        create_parent(&folder.join(&relative))?;
        fs::rename(path, folder.join(&relative)).with_context(|| relative)?;
    }
    Ok(fs::remove_dir_all(pending)?)
}
