//! Boolean formulas over the dimensions of a request.

use super::dimension::DimensionId;
use crate::policy::aws::{Matcher, Principal, Reach};

/// A fact about one dimension.
#[derive(Clone, Copy, Debug)]
pub enum Atom<'a> {
    /// Some value lies inside, or outside, the set.
    Value { set: &'a [Matcher], inside: bool },
    /// The key has more than one value.
    Several,
    /// One of the entries reaches the caller.
    Caller { entries: &'a [Principal], reach: Reach<'a> },
    /// An undocumented rule goes one way and not the other.
    Flag,
}

/// An atom, and whether it holds.
pub type Literal<'a> = (Atom<'a>, bool);

#[derive(Clone, Debug)]
pub enum Formula<'a> {
    Atom { dimension: DimensionId, atom: Atom<'a>, holds: bool },
    All(Vec<Formula<'a>>),
    Any(Vec<Formula<'a>>),
}

impl<'a> Formula<'a> {
    pub const TRUE: Self = Self::All(Vec::new());

    pub(super) fn atom(dimension: DimensionId, atom: Atom<'a>) -> Self {
        Self::Atom { dimension, atom, holds: true }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => flat.extend(inner),
                Self::Any(inner) if inner.is_empty() => return Self::Any(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::All(flat) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(|part| !part))
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { !self } else { self }
    }

    /// One bit for each dimension that the formula mentions. Dimensions may share a bit.
    pub(super) fn dimensions(&self) -> u128 {
        match self {
            Self::Atom { dimension, .. } => 1 << (dimension.0 % 128),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().fold(0, |bits, part| bits | part.dimensions())
            }
        }
    }
}

impl std::ops::Not for Formula<'_> {
    type Output = Self;

    fn not(self) -> Self {
        let negate = |parts: Vec<Self>| parts.into_iter().map(Self::not).collect();
        match self {
            Self::Atom { dimension, atom, holds } => Self::Atom { dimension, atom, holds: !holds },
            Self::All(parts) => Self::Any(negate(parts)),
            Self::Any(parts) => Self::All(negate(parts)),
        }
    }
}
