//! What the solver found out about two sets of rules.

use std::collections::BTreeSet;

use crate::verdict::{Direction, Status, Witness};

/// Whether a difference that has no direction could let more through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    MayWeaken,
    Harmless,
}

#[derive(Default)]
pub struct Decision {
    pub witnesses: Vec<Witness>,
    /// Why a direction is neither shown nor ruled out.
    pub doubts: Vec<(Direction, String)>,
    /// The differences that have no direction, in words.
    pub changes: BTreeSet<(String, Risk)>,
}

impl Decision {
    fn shows(&self, direction: Direction) -> bool {
        self.witnesses.iter().any(|witness| witness.direction == direction)
    }

    pub fn status(&self) -> Status {
        if !self.doubts.is_empty() {
            return Status::Undecided;
        }
        match (self.shows(Direction::Wider), self.shows(Direction::Narrower)) {
            (true, true) => Status::Incomparable,
            (true, false) => Status::Wider,
            (false, true) => Status::Narrower,
            (false, false) if self.changes.is_empty() => Status::Equivalent,
            (false, false) => Status::Changed,
        }
    }

    pub fn may_weaken(&self) -> bool {
        self.shows(Direction::Wider)
            || self.doubts.iter().any(|(direction, _)| *direction == Direction::Wider)
            || self.changes.iter().any(|(_, risk)| *risk == Risk::MayWeaken)
    }
}
