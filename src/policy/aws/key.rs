//! The names of context keys.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// The name of a context key. Case is kept for display and ignored otherwise.
#[derive(Clone, Debug)]
pub struct Key {
    /// The name in lower case, then as written: one allocation for both.
    both: Box<str>,
}

impl Key {
    pub fn new(name: &str) -> Self {
        let mut both = name.repeat(2);
        both[..name.len()].make_ascii_lowercase();
        Self { both: both.into() }
    }

    /// The name in lower case.
    pub fn id(&self) -> &str {
        &self.both[..self.both.len() / 2]
    }

    pub fn spelling(&self) -> &str {
        &self.both[self.both.len() / 2..]
    }
}

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        self.id()
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id().cmp(other.id())
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}
