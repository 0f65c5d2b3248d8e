//! The manifest that makes a policy folder a snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::inventory::Inventory;
use crate::inventory::aws::{Area, AwsInventory, Content, Home, Route};
use crate::policy::aws::arn::is_account_id;
use crate::source::input::Input;
use crate::util::Problem;

pub const FILE_NAME: &str = "poldrift-snapshot.json";
/// While this folder exists inside a snapshot, `pull` is replacing its files.
pub const PENDING: &str = ".poldrift-pull";
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest<Files = BTreeMap<String, FileRecord>> {
    pub version: u32,
    pub taken_at: String,
    /// The account and region that stand in for those that a source does not name.
    pub home: Home,
    /// What was listed in full: whatever has no file here was not there.
    pub covered: Vec<Area>,
    pub failed: Vec<Failure>,
    /// By path, every file that `pull` wrote.
    pub files: Files,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

impl<Files: DeserializeOwned> Manifest<Files> {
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

    /// Forgets the accounts that `has_account` refuses, whose files will not be read.
    pub fn keep_accounts(&mut self, has_account: impl Fn(&str) -> bool) {
        let is_kept = |area: &Area| account_of(area).is_none_or(&has_account);
        self.covered.retain(is_kept);
        self.failed.retain(|failure| is_kept(&failure.area));
    }

    /// Tells the targets of one account, or of none, what could not be read.
    pub fn apply_failures(&self, account: Option<&str>, aws: &mut AwsInventory) {
        for failure in self.failed.iter().filter(|failure| account_of(&failure.area) == account) {
            // A file that is there is from an earlier pull, and says nothing about this one.
            match &failure.name {
                Some(name) => {
                    let unread = Content::ReadFailed(failure.message());
                    aws.set(failure.area.target(name), unread);
                }
                None => aws.entries.retain(|target, _| Area::of(target) != failure.area),
            }
        }
    }

    /// The accounts in which something could not be read.
    pub fn failed_accounts(&self) -> impl Iterator<Item = &str> {
        self.failed.iter().filter_map(|failure| account_of(&failure.area))
    }

    /// Tells the inventory of the snapshot's files what was listed.
    pub fn apply_coverage(self, inventory: &mut Inventory) {
        inventory.azure.coverage = Some(self.azure.unwrap_or_default());
        let aws = &mut inventory.aws;
        aws.home = self.home;
        aws.route = self.route;
        aws.principal_ids = self.principal_ids;
        let mut listed: BTreeMap<_, _> =
            self.covered.into_iter().map(|area| (area, None)).collect();
        for failure in self.failed.into_iter().filter(|failure| failure.name.is_none()) {
            listed.insert(failure.area.clone(), Some(failure.message()));
        }
        aws.listed = Some(listed);
    }
}

impl Failure {
    fn message(&self) -> String {
        format!("it could not be read when the snapshot was taken: {}", self.error)
    }
}

/// `None` also for AWS's managed policies.
fn account_of(area: &Area) -> Option<&str> {
    area.account.as_deref().filter(|id| is_account_id(id))
}
