//! The api-versions to ask for. The clouds get new versions at different times, so each collection
//! has a list, and the client moves down it when ARM refuses a version.

use crate::fetch::azure::request::Cloud;
use crate::policy::azure::Kind;

/// Each list has only versions that Microsoft's specification publishes for the collection.
const DEFINITIONS: [&str; 5] =
    ["2026-06-01", "2025-11-01", "2025-03-01", "2023-04-01", "2021-06-01"];
/// Versions before 2022-06-01 lack overrides and resource selectors, so they would hide drift.
const ASSIGNMENTS: [&str; 5] =
    ["2026-06-01", "2025-11-01", "2025-03-01", "2023-04-01", "2022-06-01"];
const EXEMPTIONS: [&str; 3] = ["2025-12-01-preview", "2024-12-01-preview", "2022-07-01-preview"];
/// The first version that tells which version of a definition is in force.
const FIRST_WITH_EXPAND: &str = "2023-04-01";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collection {
    Policy(Kind),
    RoleAssignments,
    RoleDefinitions,
    ManagementGroups,
    Subscriptions,
}

impl Collection {
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [
            Self::RoleAssignments,
            Self::RoleDefinitions,
            Self::ManagementGroups,
            Self::Subscriptions,
        ];
        Kind::ALL.map(Self::Policy).into_iter().chain(others)
    }

    /// Its key under `api_versions` in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Policy(kind) => kind.collection(),
            Self::RoleAssignments => "roleAssignments",
            Self::RoleDefinitions => "roleDefinitions",
            Self::ManagementGroups => "managementGroups",
            Self::Subscriptions => "subscriptions",
        }
    }

    /// The versions to try, the newest first. Outside the public cloud, the list starts at the
    /// version that Microsoft's own EPAC uses there.
    pub fn versions(self, cloud: Cloud) -> Vec<&'static str> {
        let kind = match self {
            Self::Policy(kind) => kind,
            Self::RoleAssignments | Self::RoleDefinitions => return vec!["2022-04-01"],
            Self::ManagementGroups => return vec!["2023-04-01", "2021-04-01"],
            Self::Subscriptions => return vec!["2022-12-01"],
        };
        let all: &[_] = match kind {
            Kind::Definition | Kind::Initiative => &DEFINITIONS,
            Kind::Assignment => &ASSIGNMENTS,
            Kind::Exemption => &EXEMPTIONS,
        };
        let newest = match (cloud, kind) {
            (Cloud::Public, _) => all[0],
            (Cloud::UsGovernment, Kind::Exemption) => "2024-12-01-preview",
            (Cloud::China | Cloud::Bleu, Kind::Exemption) => "2022-07-01-preview",
            (Cloud::China, Kind::Definition) => "2021-06-01",
            (Cloud::China, Kind::Assignment) => "2022-06-01",
            (Cloud::China, Kind::Initiative) | (Cloud::UsGovernment | Cloud::Bleu, _) => {
                "2023-04-01"
            }
        };
        all.iter().copied().filter(|version| *version <= newest).collect()
    }

    /// Whether ARM can add the version in force of each definition that such an object refers to.
    pub fn expands_versions(self, api_version: &str) -> bool {
        matches!(self, Self::Policy(Kind::Assignment | Kind::Initiative))
            && api_version >= FIRST_WITH_EXPAND
    }
}
