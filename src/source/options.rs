//! What a run tells the readers of sources.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::azure;
use super::template::Variables;
use super::terraform;
use super::walk::is_same_file;

/// A policy file that is kept outside the folder layout, and what it is attached to.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    pub path: PathBuf,
    pub resource: String,
    /// The name of the inline policy, if it is one.
    pub inline: Option<String>,
}

/// What to make of a snapshot whose files are no longer those that `pull` wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// The folder says what should be, and editing it is how users declare that.
    #[default]
    Declared,
    /// The folder is a side of `diff`, which may be either. Edits are named in a warning.
    Either,
    /// The folder stands in for the cloud, so an edited or lost file is an error.
    Live,
}

#[derive(Clone, Default)]
pub struct Options {
    pub variables: Variables,
    pub mappings: Vec<Mapping>,
    pub trust: Trust,
    pub terraform: terraform::Options,
    pub azure: azure::Options,
}

/// The files of the `[[files]]` settings, told quickly from the many others of a folder.
pub(super) struct MappedFiles(foldhash::HashMap<Stamp, Vec<PathBuf>>);

/// A file's size and time of change. Every path to one file gives the same.
type Stamp = (u64, Option<SystemTime>);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl MappedFiles {
    pub fn new(mappings: &[Mapping]) -> Self {
        let mut by_stamp = foldhash::HashMap::<_, Vec<_>>::default();
        for Mapping { path, .. } in mappings {
            if let (Some(stamp), Ok(real)) = (stamp(path), path.canonicalize()) {
                by_stamp.entry(stamp).or_default().push(real);
            }
        }
        Self(by_stamp)
    }

    pub fn has(&self, path: &Path) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let alike = stamp(path).and_then(|stamp| self.0.get(&stamp));
        alike.is_some_and(|alike| path.canonicalize().is_ok_and(|real| alike.contains(&real)))
    }
}

impl Options {
    pub(super) fn mapping_of(&self, path: &Path) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| is_same_file(&mapping.path, path))
    }
}
