//! The tags that rank a gain in access.

use serde::{Deserialize, Serialize};

/// A kind of risk among the requests that the second side newly allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tag {
    Public,
    External,
    Admin,
    DenyLifted,
    MissingRole,
}

impl Tag {
    pub const ALL: [Self; 5] =
        [Self::Public, Self::External, Self::Admin, Self::DenyLifted, Self::MissingRole];

    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::External => "external",
            Self::Admin => "admin",
            Self::DenyLifted => "deny-lifted",
            Self::MissingRole => "missing-role",
        }
    }
}
