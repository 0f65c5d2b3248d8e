//! The api-versions to ask for. The clouds get new versions at different times, so each collection
//! has a list, and the client moves down it when ARM refuses a version.

use super::request::Cloud;
use crate::policy::azure::Kind;

const POLICY: [&str; 5] = ["2026-06-01", "2025-03-01", "2023-04-01", "2022-06-01", "2021-06-01"];
const EXEMPTIONS: [&str; 3] = ["2025-12-01-preview", "2024-12-01-preview", "2022-07-01-preview"];
/// The first version that tells which version of a definition is in force.
const FIRST_WITH_EXPAND: &str = "2023-04-01";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collection {
    Policy(Kind),
    RoleAssignments,
    ManagementGroups,
    Subscriptions,
}

impl Collection {
    /// Its key under `api_versions` in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Policy(kind) => kind.collection(),
            Self::RoleAssignments => "roleAssignments",
            Self::ManagementGroups => "managementGroups",
            Self::Subscriptions => "subscriptions",
        }
    }

    /// The versions to try, the newest first. Outside the public cloud, the list starts at the
    /// version that Microsoft's own EPAC uses there.
    pub fn versions(self, cloud: Cloud) -> Vec<&'static str> {
        let (all, newest): (&[_], _) = match (self, cloud) {
            (Self::RoleAssignments, _) => return vec!["2022-04-01"],
            (Self::ManagementGroups, _) => return vec!["2023-04-01", "2021-04-01"],
            (Self::Subscriptions, _) => return vec!["2022-12-01"],
            (Self::Policy(Kind::Exemption), Cloud::Public) => (&EXEMPTIONS, "2025-12-01-preview"),
            (Self::Policy(Kind::Exemption), Cloud::UsGovernment) => {
                (&EXEMPTIONS, "2024-12-01-preview")
            }
            (Self::Policy(Kind::Exemption), Cloud::China | Cloud::Bleu) => {
                (&EXEMPTIONS, "2022-07-01-preview")
            }
            (Self::Policy(_), Cloud::Public) => (&POLICY, "2026-06-01"),
            (Self::Policy(Kind::Definition), Cloud::China) => (&POLICY, "2021-06-01"),
            (Self::Policy(Kind::Assignment), Cloud::China) => (&POLICY, "2022-06-01"),
            (Self::Policy(_), Cloud::UsGovernment | Cloud::China | Cloud::Bleu) => {
                (&POLICY, "2023-04-01")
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
