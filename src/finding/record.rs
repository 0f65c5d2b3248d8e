//! A finding, exactly as the JSON report has it. Fields may be added, never renamed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::difference::{ChangedBy, Difference, Move, SharedCause, SharedType};
use super::effect::{AccessPath, Effect};
use crate::inventory::Origin;
use crate::inventory::aws::Target;
use crate::util::json::Json;
use crate::verdict::{Direction, Status, Tag, Tally, Witness};

/// A statement that differs, as its author wrote it; or in words, an attachment or a setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub first: Option<Json>,
    pub second: Option<Json>,
}

impl Change {
    pub fn of_values(source: Option<String>, values: [Option<Value>; 2]) -> Self {
        let [first, second] = values.map(|value| value.map(Json::from));
        Self { source, first, second }
    }

    pub fn values(&self) -> [Option<Value>; 2] {
        [&self.first, &self.second].map(|side| Some(side.as_ref()?.value().into_owned()))
    }

    pub fn removed(what: String) -> Self {
        Self { source: None, first: Some(Value::from(what).into()), second: None }
    }

    pub fn added(what: String) -> Self {
        Self { source: None, first: None, second: Some(Value::from(what).into()) }
    }
}

/// Why a plan has a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Code,
    /// The apply undoes an edit made outside Terraform.
    Revert,
    CodeAndRevert,
    Spelling,
    /// An edit made outside Terraform that the apply leaves in place.
    Drift,
    /// The cloud has changed since the plan was made.
    Stale,
}

/// The text that the second side holds, where it differs from the first only in spelling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub text: String,
}

/// A finding's target, kind, file and address.
pub type Order<'a> = (&'a str, &'a str, Option<&'a str>, Option<&'a str>);

/// The `kind` of an error about a file that names no target.
pub const FILE_KIND: &str = "file";

/// The result for one target. It has no `Default`, so that no finding is `equivalent` by oversight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub target: String,
    pub kind: String,
    pub status: Status,
    pub tags: Vec<Tag>,
    pub fingerprint: String,
    pub origin: Origin,
    pub witnesses: Vec<Witness>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// Notes that are worth showing even if the finding is `equivalent`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Absent if the finding is `equivalent`; null if that side has no document.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub first: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub second: Option<Json>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// Tags that were neither shown nor ruled out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub possible_tags: Vec<Tag>,
    /// Set on an `undecided`, `unknown` or `unchecked` finding that can earn no tag besides its
    /// `tags` and `possible_tags`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags_bounded: bool,
    /// Set on an `undecided` or `changed` finding that is proved to let nothing more through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_wider: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gained: Tally,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost: Tally,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchanged_statements: usize,
    /// Set on an `equivalent` finding whose texts differ.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spelling_only: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stored: Vec<Stored>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// What was edited outside Terraform.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside_edit: Vec<Change>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within_ceiling: Option<bool>,
    /// Whether Terraform marks one of its documents as sensitive.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sensitive: bool,
    /// Set on a gap in remediation roles that a plan does not open.
    #[serde(default, skip_serializing_if = "is_default")]
    pub predates_plan: bool,
    /// Whether it fails the gate of the run that reports it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fails: bool,
    /// Whether `--warn-on` picks it, and it does not fail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warns: bool,
    /// The reason for which the settings accept it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// Who gains or loses what, in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    /// What people call a target whose own name is an id, such as a key's alias.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The one policy or group whose change is behind the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_cause: Option<SharedCause>,
    /// Set where the finding is about an account that has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<Move>,
    /// Outside the fingerprint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_by: Option<ChangedBy>,
    /// The attachments that differ, that of the first witness first. No part of the report.
    #[serde(skip)]
    pub differences: Vec<Difference>,
    /// Whether its gain holds once all layers are combined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The ways to become an administrator that it opens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<AccessPath>,
    /// Its key in the inventories. No part of the report.
    #[serde(skip)]
    pub subject: Option<Target>,
}

/// How a finding stands to those of earlier runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    pub state: Novelty,
    /// When the target first had a finding.
    pub since: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Novelty {
    New,
    Changed,
    Open,
}

impl Finding {
    pub fn new(target: impl Into<String>, kind: impl Into<String>, status: Status) -> Self {
        Self {
            target: target.into(),
            kind: kind.into(),
            status,
            tags: Vec::new(),
            fingerprint: String::new(),
            origin: Origin::default(),
            witnesses: Vec::new(),
            changes: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            first: None,
            second: None,
            account: None,
            region: None,
            possible_tags: Vec::new(),
            tags_bounded: false,
            not_wider: false,
            gained: Tally::default(),
            lost: Tally::default(),
            unchanged_statements: 0,
            spelling_only: false,
            stored: Vec::new(),
            cause: None,
            outside_edit: Vec::new(),
            within_ceiling: None,
            sensitive: false,
            predates_plan: false,
            fails: false,
            warns: false,
            accepted: None,
            history: None,
            headline: None,
            name: None,
            shared_cause: None,
            moved: None,
            changed_by: None,
            differences: Vec::new(),
            effect: None,
            paths: Vec::new(),
            subject: None,
        }
    }

    /// An error about something that is not one target, such as a listing or a shard.
    pub fn error(place: &str, kind: &str, message: &str) -> Self {
        let mut finding = Self::new(place, kind, Status::Error);
        finding.notes.push(message.to_owned());
        finding.seal(&Default::default());
        finding
    }

    /// An error about a file that names no target.
    pub fn file_error(file: &str, message: &str) -> Self {
        Self { origin: Origin::file(file), ..Self::error(file, FILE_KIND, message) }
    }

    /// Enough of the fingerprint for `accept` and `adopt`.
    pub fn short_fingerprint(&self) -> &str {
        self.fingerprint.get(..12).unwrap_or(&self.fingerprint)
    }

    /// Equal for the findings that one change to a shared policy or group has caused.
    pub fn cause_key(&self) -> Option<(SharedType, &str, Option<&str>)> {
        Some(self.shared_cause.as_ref()?.key(self.account.as_deref()))
    }

    pub fn is_file_error(&self) -> bool {
        self.kind == FILE_KIND
    }

    /// Sets the fingerprint from the target, the kind and both canonical forms.
    pub fn seal(&mut self, canonical: &[Vec<u8>; 2]) {
        let mut hash = Sha256::new();
        // Without the status, a target that is missing and one that cannot be read would hash alike.
        let absence = if matches!(self.status, Status::Error | Status::Missing | Status::Unknown) {
            self.status.name()
        } else {
            ""
        };
        for part in [
            self.target.as_bytes(),
            self.kind.as_bytes(),
            &canonical[0],
            &canonical[1],
            absence.as_bytes(),
        ] {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        // `hex::encode` goes letter by letter, which is slow.
        let mut digits = vec![0; 32];
        let _ = hex::encode_to_slice(&hash.finalize()[..16], &mut digits);
        self.fingerprint = String::from_utf8(digits).unwrap_or_default();
    }

    pub fn tag(&mut self, tag: Tag) {
        if let Err(place) = self.tags.binary_search(&tag) {
            self.tags.insert(place, tag);
        }
    }

    /// Whether another layer holds back all that earned it this tag.
    pub fn masks(&self, tag: Tag) -> bool {
        self.has_effect(super::EffectState::Masked)
            || self.effect.as_ref().is_some_and(|effect| effect.masked_tags.contains(&tag))
    }

    /// Its place in a report.
    pub fn order(&self) -> Order<'_> {
        (&self.target, &self.kind, self.origin.file.as_deref(), self.origin.address.as_deref())
    }

    /// Whether there is something to look into.
    pub fn is_open(&self) -> bool {
        self.status != Status::Equivalent && self.accepted.is_none()
    }

    /// Whether an earlier run has reported it as it is now.
    pub fn is_known(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.state == Novelty::Open)
    }

    pub fn has_effect(&self, state: super::effect::EffectState) -> bool {
        self.effect.as_ref().is_some_and(|effect| effect.state == state)
    }

    pub fn has_witness(&self, direction: Direction) -> bool {
        self.witnesses.iter().any(|witness| witness.direction == direction)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Keeps an explicit null, which `Option` would read as absent.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// The status that witnesses prove, where there is a witness for every direction that differs.
pub fn witnessed_status(witnesses: &[Witness]) -> Status {
    let has = |direction| witnesses.iter().any(|witness| witness.direction == direction);
    match (has(Direction::Wider), has(Direction::Narrower)) {
        (true, true) => Status::Incomparable,
        (true, false) => Status::Wider,
        (false, true) => Status::Narrower,
        (false, false) => Status::Equivalent,
    }
}
