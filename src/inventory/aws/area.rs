//! Where targets are: the current account and region, and the areas that are listed.

use serde::{Deserialize, Serialize};

use super::{Target, TargetType};

/// The current account and region, which stand in where a source names none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub region: Option<String>,
}

impl Home {
    pub fn or(self, other: &Self) -> Self {
        Self {
            partition: self.partition.or_else(|| other.partition.clone()),
            account: self.account.or_else(|| other.account.clone()),
            region: self.region.or_else(|| other.region.clone()),
        }
    }

    pub fn partition(&self) -> &str {
        self.partition.as_deref().unwrap_or("aws")
    }
}

/// All targets of one type in one account and region.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Area {
    #[serde(rename = "type")]
    pub target_type: TargetType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
}

/// Why the cloud would not tell of an area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "aws"), expect(dead_code, reason = "only the fetcher meets one"))]
pub enum Refusal {
    /// The credentials lack this IAM action.
    Denied(&'static str),
    /// A service control policy denies this IAM action.
    DeniedByScp(&'static str),
    /// The region or the endpoint does not have the service.
    NotOffered,
}

impl Area {
    pub fn of(target: &Target) -> Self {
        Self {
            target_type: target.target_type,
            account: target.account.as_deref().map(str::to_owned),
            region: target.region.as_deref().map(str::to_owned),
        }
    }

    pub fn target(&self, name: &str) -> Target {
        Target::new(self.target_type, name, self.account.as_deref(), self.region.as_deref())
    }
}

impl std::fmt::Display for Area {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            self.account.as_deref(),
            Some(self.target_type.row().folder),
            self.region.as_deref(),
            Some("*"),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join("/"))
    }
}
