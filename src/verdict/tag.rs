//! The tags that rank a gain in access.

use serde::{Deserialize, Serialize};

/// A kind of risk among the requests that the second side newly allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tag {
    /// Anyone can make the request.
    Public,
    /// The request can be made by, or for, somebody who is not trusted.
    External,
    /// The request manages permissions, passes a role or takes over an identity.
    Admin,
    /// The request lets its caller get more than it was granted.
    Escalation,
    /// The request reads the data of any resource of a service.
    BroadData,
    /// The first side denies the request.
    DenyLifted,
    /// An Azure remediation lacks a role that it needs.
    MissingRole,
}

impl Tag {
    pub const ALL: [Self; 7] = [
        Self::Public,
        Self::External,
        Self::Admin,
        Self::Escalation,
        Self::BroadData,
        Self::DenyLifted,
        Self::MissingRole,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::External => "external",
            Self::Admin => "admin",
            Self::Escalation => "escalation",
            Self::BroadData => "broad-data",
            Self::DenyLifted => "deny-lifted",
            Self::MissingRole => "missing-role",
        }
    }
}
