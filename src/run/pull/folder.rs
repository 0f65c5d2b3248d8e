//! Changes the files of a folder, all or nothing, and one pull at a time.
//!
//! The new files are first written aside. One rename then makes them the folder's pending update.
//! Readers refuse a folder that has one, and the next pull finishes it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::source::folder::manifest::{self, Manifest};
use crate::source::input::Input;
use crate::source::walk;
use crate::util::json::pretty;

/// In a pending update: the paths to delete.
const REMOVALS: &str = "removals.txt";
const STAGING_PREFIX: &str = ".poldrift-staging-";

pub struct Folder {
    path: PathBuf,
    /// What earlier pulls wrote. `None` if the folder is no snapshot yet.
    pub earlier: Option<Manifest>,
    /// The system drops the lock when the process ends, however it ends.
    _lock: File,
}

impl Folder {
    /// Finds out before the cloud is read whether the folder can take a snapshot.
    pub fn ensure_usable(path: &Path) -> Result<()> {
        ensure!(
            path.is_dir() || !path.exists(),
            "{} is not a folder\nhint: name one to pull into",
            path.display()
        );
        if path.exists() {
            Self::lock(path)?;
        }
        Ok(())
    }

    /// Waits for any other pull into the folder. The manifest is read only then, so that pulls
    /// that run at once, such as shards, each add to what the others wrote.
    pub fn lock(path: &Path) -> Result<Self> {
        let take_lock = || -> std::io::Result<File> {
            fs::create_dir_all(path)?;
            // Only Unix can lock a folder itself.
            let lock = if cfg!(unix) {
                File::open(path)?
            } else {
                File::create(path.join(".poldrift-lock"))?
            };
            lock.lock()?;
            // With the lock held, a staging folder is one that a stopped pull left behind.
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) {
                    fs::remove_dir_all(entry.path())?;
                }
            }
            Ok(lock)
        };
        let lock = take_lock().with_context(|| format!("cannot write {}", path.display()))?;
        if path.join(manifest::PENDING).exists() {
            finish(path)?;
        }
        Ok(Self { path: path.to_owned(), earlier: Manifest::read(path)?, _lock: lock })
    }

    pub fn has(&self, relative: &str) -> bool {
        self.path.join(relative).exists()
    }

    /// `None` if the file is not there, or is not text.
    pub fn read(&self, relative: &str) -> Option<Input> {
        Input::read(&self.path.join(relative)).ok()
    }

    pub fn write(
        &self,
        files: &BTreeMap<String, String>,
        removals: &[String],
        manifest: Option<&Manifest>,
    ) -> Result<()> {
        let write = || -> Result<()> {
            let scratch = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(&self.path)?;
            let staged = scratch.path().join("files");
            fs::create_dir(&staged)?;
            for (path, text) in files {
                create_parent(&staged.join(path))?;
                fs::write(staged.join(path), text).with_context(|| path.to_owned())?;
            }
            if let Some(manifest) = manifest {
                fs::write(staged.join(manifest::FILE_NAME), pretty(manifest))?;
            }
            fs::write(staged.join(REMOVALS), removals.join("\n"))?;
            fs::rename(staged, self.path.join(manifest::PENDING))?;
            finish(&self.path)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A manifest can be edited, so its paths are not trusted.
pub fn is_inside(path: &str) -> bool {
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
        for parent in Path::new(path).ancestors().skip(1) {
            if !parent.as_os_str().is_empty() {
                drop(fs::remove_dir(folder.join(parent)));
            }
        }
    }
    drop(fs::remove_file(pending.join(REMOVALS)));
    for (path, relative) in walk::all_files(&pending)? {
        create_parent(&folder.join(&relative))?;
        fs::rename(path, folder.join(&relative)).with_context(|| relative)?;
    }
    Ok(fs::remove_dir_all(pending)?)
}
