//! What is known of Azure on one side of a comparison.
//!
//! - An *item* is a policy object with what its source says about it. A *declared* item gets a
//!   finding; the others are only referred to, as built-in definitions are.
//! - A *key* is an id or a scope in lower case. Azure ignores the case of ids.
//! - A *grant* is a role assignment: a principal, a role and a scope.
//! - The *tree* holds the management groups and subscriptions, each with its parent.
//! - The *coverage* says which scopes were read, so that "not read" is never taken for "not there".
//!
//! For example, a plan that assigns a built-in initiative to the group `corp` gives one declared
//! item. Reading the cloud adds the live assignment, the initiative and its definitions as items,
//! the grants of the assignment's identity, and the part of the tree around `corp`.

mod arm;
mod coverage;
mod grant;
mod item;
mod kinds;
mod side;

pub use arm::add;
pub use coverage::ReadCoverage;
pub use grant::{Grant, PlannedGrant, RoleItem};
pub use item::{EffectRow, EffectTable, Item, PropertyPath, Tooling, path};
pub use kinds::{CUSTOM_ROLE_KIND, GRANT_KIND, HIERARCHY_KIND, ROLES_KIND, kind_names};
pub use side::{AzureInventory, Placement};
