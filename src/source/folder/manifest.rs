//! The manifest that makes a policy folder a snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::inventory::aws::{Area, Home};
use crate::source::input::Input;

pub const FILE_NAME: &str = "poldrift-snapshot.json";
/// While this folder exists inside a snapshot, `pull` is replacing its files.
pub const PENDING: &str = ".poldrift-pull";
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub taken_at: String,
    /// The account and region that stand in for those that a source does not name.
    pub home: Home,
    /// What was listed in full: whatever has no file here was not there.
    pub covered: Vec<Area>,
    pub failed: Vec<Failure>,
    /// By path, every file that `pull` wrote.
    pub files: BTreeMap<String, FileRecord>,
    /// Unique and canonical ids that were looked up: whose they are, or null if nobody's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub principal_ids: BTreeMap<String, Option<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub azure: Option<crate::inventory::azure::ReadCoverage>,
}

/// A target that could not be read, or without a name, an area that could not be listed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    #[serde(flatten)]
    pub area: Area,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub error: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileRecord {
    /// Tells whether someone has edited the file since.
    pub sha256: String,
    /// Given where the path does not tell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arn: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub aws_owned: bool,
}

impl Manifest {
    /// `None` if the folder is not a snapshot.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let input = Input::read(&path)?;
        match crate::source::versioned(&input, "snapshot", VERSION) {
            Ok(manifest) => Ok(Some(manifest)),
            Err(error) => bail!("{error}; restore the file, or pull into a new folder"),
        }
    }
}
