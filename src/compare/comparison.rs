//! What a comparator returns.

use crate::finding::{Change, Direction, Finding, Status, Stored, Tag, Tally, Witness};
use crate::finding::{Difference, Move, SharedCause};
use crate::util::Pair;
use crate::util::json::Json;

/// How the second side stands to the first. It has no `Default`: every comparator states its status.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub status: Status,
    pub evidence: Evidence,
    /// The content of each side, free of spelling. Fingerprints are stored, so these must not change.
    pub canonical: Pair<Vec<u8>>,
}

/// What backs a status. [`Finding`] describes each field.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub tags: Vec<Tag>,
    pub possible_tags: Vec<Tag>,
    /// Whether all that leaves the status `undecided` can earn no tag but the possible ones.
    pub doubts_are_bounded: bool,
    pub witnesses: Vec<Witness>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub documents: Option<Pair<Json>>,
    pub not_wider: bool,
    pub gained: Tally,
    pub lost: Tally,
    pub unchanged_statements: usize,
    pub spelling_only: bool,
    pub stored: Vec<Stored>,
    pub within_ceiling: Option<bool>,
    pub sensitive: bool,
    pub differences: Vec<Difference>,
    pub moved: Option<Move>,
}

impl Evidence {
    pub fn tag(&mut self, tag: Tag) {
        self.possible_tags.retain(|&possible| possible != tag);
        if let Err(place) = self.tags.binary_search(&tag) {
            self.tags.insert(place, tag);
        }
    }

    /// Notes tags that were neither shown nor ruled out.
    pub fn may_earn(&mut self, tags: &[Tag]) {
        self.possible_tags.extend(tags.iter().filter(|tag| !self.tags.contains(tag)));
        self.possible_tags.sort_unstable();
        self.possible_tags.dedup();
    }

    pub fn shows_gain(&self) -> bool {
        self.witnesses.iter().any(|witness| witness.direction == Direction::Wider)
    }
}

impl Comparison {
    pub fn new(status: Status) -> Self {
        Self { status, evidence: Evidence::default(), canonical: Default::default() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        let mut comparison = Self::new(Status::Error);
        comparison.note(message);
        comparison
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.evidence.notes.push(note.into());
    }

    /// Whether the sides could be read, and were not proved to mean the same.
    pub fn differs(&self) -> bool {
        !matches!(self.status, Status::Equivalent | Status::Error)
    }

    /// The finding has its fingerprint, and no origin yet.
    pub fn into_finding(self, target: impl Into<String>, kind: &str) -> Finding {
        let Self { status, evidence, canonical } = self;
        let [first, second] = evidence.documents.map_or([None, None], |pair| pair.map(Some));
        let mut finding = Finding {
            tags: evidence.tags,
            possible_tags: evidence.possible_tags,
            tags_bounded: status == Status::Undecided && evidence.doubts_are_bounded,
            witnesses: evidence.witnesses,
            changes: evidence.changes,
            notes: evidence.notes,
            warnings: evidence.warnings,
            not_wider: evidence.not_wider,
            gained: evidence.gained,
            lost: evidence.lost,
            unchanged_statements: evidence.unchanged_statements,
            spelling_only: evidence.spelling_only,
            stored: evidence.stored,
            within_ceiling: evidence.within_ceiling,
            sensitive: evidence.sensitive,
            shared_cause: SharedCause::behind(&evidence.differences),
            differences: evidence.differences,
            moved: evidence.moved,
            first,
            second,
            ..Finding::new(target, kind, status)
        };
        finding.seal(&canonical);
        finding
    }
}
