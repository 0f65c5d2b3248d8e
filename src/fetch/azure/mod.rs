//! Reads Azure Policy through the REST API of Azure Resource Manager (ARM).
//!
//! A read goes in five steps: the tree of management groups, the objects, the definitions that
//! those refer to, the grants of the assignments' identities, and the roles that those name.
//!
//! - The *extent* says how much is read besides what the sources declare.
//! - What cannot be read is recorded in the inventory's coverage, and the read goes on.
//!
//! For example, to check one assignment in the group `corp`, poldrift lists the descendants of
//! `corp`, gets the assignment by id, lists the exemptions of each descendant, gets the assigned
//! built-in, and lists the role assignments of the identity.

#[cfg(feature = "azure")]
mod read;
mod request;

#[cfg(feature = "azure")]
pub use read::read;
pub use request::{Access, Cloud, Extent, FetchRequest};
