//! The `kind` of the findings that are not about one policy object.

use crate::policy::azure::Kind;

/// The roles that an assignment's identity needs for remediation.
pub const ROLES_KIND: &str = "remediation-roles";
/// A management group or subscription that has another parent.
pub const HIERARCHY_KIND: &str = "azure-hierarchy";
/// A role assignment in a plan.
pub const GRANT_KIND: &str = "role-assignment";
/// A custom role.
pub const CUSTOM_ROLE_KIND: &str = "role-definition";

/// Every kind that an Azure finding can have.
pub fn kind_names() -> impl Iterator<Item = &'static str> {
    let others = [ROLES_KIND, HIERARCHY_KIND, GRANT_KIND, CUSTOM_ROLE_KIND];
    Kind::ALL.map(Kind::name).into_iter().chain(others)
}
