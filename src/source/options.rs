//! What a run tells the readers of sources.

use std::path::{Path, PathBuf};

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

impl Options {
    pub(super) fn mapping_of(&self, path: &Path) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| is_same_file(&mapping.path, path))
    }
}
