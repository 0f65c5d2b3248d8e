//! Maps the `azurerm` and `azapi` resources that are about governance to ARM's objects.
//!
//! - A resource's *shape* says what it becomes: a policy object, a grant, a role, or a place in the
//!   tree of management groups.
//! - An id that the plan does not know yet is built from the resource's name and scope, so that new
//!   resources can refer to each other.
//!
//! For example, a new `azurerm_subscription_policy_assignment` has `policy_definition_id =
//! azurerm_policy_definition.tls.id`, which the plan shows as unknown. The reference leads to that
//! resource, whose name and subscription give the id that it will have.

mod access;
mod build;
mod ids;
mod objects;
mod shape;
mod tree;

pub use build::build;
pub use shape::is_mapped;
pub use tree::{escape, escape_by_creation};
