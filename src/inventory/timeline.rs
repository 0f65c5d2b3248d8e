//! The inventories that a plan gives: before the apply, and after it.

use super::Inventory;

/// The states of the world that one plan tells of.
#[derive(Default)]
pub struct Timeline {
    /// Before the apply, but without the drift that the apply leaves in place.
    pub before: Inventory,
    pub after: Inventory,
    /// As of the last apply, and as refreshed, if the plan records drift.
    pub drift: Option<[Inventory; 2]>,
    pub unchecked: Vec<Unchecked>,
    pub file: String,
}

/// A change that bears on access and gets no verdict.
pub struct Unchecked {
    pub address: String,
    pub of: String,
    pub reason: String,
}

impl Timeline {
    pub fn sides(&mut self) -> impl Iterator<Item = &mut Inventory> {
        [&mut self.before, &mut self.after].into_iter().chain(self.drift.iter_mut().flatten())
    }
}
