//! The two sides of a comparison.

use std::ops::{Index, IndexMut};

/// One side of a comparison. A status says how the second side stands to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    First,
    Second,
}

impl Which {
    pub const BOTH: Pair<Self> = [Self::First, Self::Second];

    pub fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

/// A value for each side, the first side's first. Index it with a [`Which`].
pub type Pair<T> = [T; 2];

impl<T> Index<Which> for Pair<T> {
    type Output = T;

    fn index(&self, which: Which) -> &T {
        let [first, second] = self;
        match which {
            Which::First => first,
            Which::Second => second,
        }
    }
}

impl<T> IndexMut<Which> for Pair<T> {
    fn index_mut(&mut self, which: Which) -> &mut T {
        let [first, second] = self;
        match which {
            Which::First => first,
            Which::Second => second,
        }
    }
}
