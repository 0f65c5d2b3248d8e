//! Role assignments and custom roles.

use crate::inventory::Origin;
use crate::policy::azure::roles::Role;

/// A role assignment. A part that is `None` is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    /// An id in lower case, or the Terraform address of the resource whose identity it will be.
    pub principal: Option<String>,
    /// Whether the principal is only a guess from equal `for_each` keys.
    pub is_guess: bool,
    /// The role's GUID. Where a plan does not tell that, the role's name or Terraform address.
    pub role: Option<String>,
    /// The scope's key.
    pub scope: Option<String>,
    /// The text of the grant's condition. It is empty if there is none.
    pub condition: String,
}

impl Grant {
    /// What early snapshots hold in place of a condition's text.
    pub const CONDITION_NOT_KEPT: &str = "(not kept)";

    pub fn is_conditional(&self) -> bool {
        !self.condition.is_empty()
    }
}

/// A grant that a Terraform resource makes.
#[derive(Clone, Debug)]
pub struct PlannedGrant {
    pub grant: Grant,
    pub origin: Origin,
    /// Whether the grant gets a finding when it changes.
    pub is_declared: bool,
}

#[derive(Clone, Debug)]
pub struct RoleItem {
    pub role: Role,
    pub origin: Origin,
    /// Whether the role gets a finding, and is not only referred to.
    pub is_declared: bool,
}
