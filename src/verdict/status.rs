//! The status of a comparison.

use serde::{Deserialize, Serialize};

/// How the second side stands to the first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It could not be read or parsed.
    Error,
    /// It lets more through, and never less.
    Wider,
    /// It lets some requests through that the first does not, and the reverse.
    Incomparable,
    /// It is there, but declared nowhere.
    Unmanaged,
    /// It differs, and something is in the way of a proof.
    Undecided,
    /// It is known only after apply.
    Unknown,
    /// It is of a type that is not covered.
    Unchecked,
    /// It is declared, but not there.
    Missing,
    /// It lets less through, and never more.
    Narrower,
    /// It differs, with no direction.
    Changed,
    /// It is proved to mean the same.
    #[default]
    Equivalent,
}

impl Status {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Wider => "wider",
            Self::Incomparable => "incomparable",
            Self::Unmanaged => "unmanaged",
            Self::Undecided => "undecided",
            Self::Unknown => "unknown",
            Self::Unchecked => "unchecked",
            Self::Missing => "missing",
            Self::Narrower => "narrower",
            Self::Changed => "changed",
            Self::Equivalent => "equivalent",
        }
    }
}
