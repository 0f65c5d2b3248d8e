//! The manifest that makes a policy folder a snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::inventory::Inventory;
use crate::inventory::aws::{Area, Content, Home, Route, Target};
use crate::source::input::Input;
use crate::util::Problem;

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
    /// How other accounts than the current one were reached, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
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
    /// The tags of a user or role, on the record of its `attached.json`. Absent if they were not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<BTreeMap<String, String>>,
    /// A key's alias.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_as: Option<String>,
}

/// Git may turn the line ends of a file, and that is no edit.
pub fn checksum(text: &str) -> String {
    let mut hash = Sha256::new();
    for piece in text.split('\r') {
        hash.update(piece);
    }
    hex::encode(hash.finalize())
}

impl FileRecord {
    /// Whether `text` is what `pull` wrote.
    pub fn matches(&self, text: &str) -> bool {
        self.sha256 == checksum(text) || self.sha256 == hex::encode(Sha256::digest(text))
    }
}

impl Manifest {
    /// `None` if the folder is not a snapshot.
    pub fn read(folder: &Path) -> Result<Option<Self>, Problem> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let manifest = Input::read(&path)?.parse_versioned("snapshot", VERSION);
        manifest
            .map(Some)
            .map_err(|problem| problem.with_hint("restore the file, or pull into a new folder"))
    }

    /// Tells the inventory of the snapshot's files what was listed, and what could not be read.
    pub fn apply(self, inventory: &mut Inventory) {
        inventory.azure.coverage = Some(self.azure.unwrap_or_default());
        let aws = &mut inventory.aws;
        aws.home = self.home;
        aws.route = self.route;
        aws.principal_ids = self.principal_ids;
        let mut listed: BTreeMap<_, _> =
            self.covered.into_iter().map(|area| (area, None)).collect();
        for failure in self.failed {
            let error =
                format!("it could not be read when the snapshot was taken: {}", failure.error);
            // A file that is there is from an earlier pull, and says nothing about this one.
            let is_stale = |target: &Target| {
                Area::of(target) == failure.area
                    && failure.name.as_ref().is_none_or(|name| *name == target.name)
            };
            aws.entries.retain(|target, _| !is_stale(target));
            if let Some(name) = &failure.name {
                aws.entries.insert(failure.area.target(name), Content::ReadFailed(error).into());
            } else {
                listed.insert(failure.area, Some(error));
            }
        }
        aws.listed = Some(listed);
    }
}
