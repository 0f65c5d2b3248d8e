//! Azure Policy: pairs the objects of two inventories, and makes a finding of each pair.
//!
//! - An object is *completed* before it is compared: what one side does not know, or what Azure
//!   fills in by itself, is taken from the other side, so that a difference that remains is real.
//! - The *remainder* of an object is all that its rules do not account for, such as its identity.
//!   It is compared as text.
//! - A *gap* is a role that an assignment's identity needs for remediation and does not hold.
//!
//! For example, an assignment is declared with no `enforcementMode` and is live with
//! `DoNotEnforce`. Both sides come down to the same formula, with the effects `deny` and `deny (not
//! enforced)`. The solver finds a resource that the formula matches, so the finding is `wider`.

mod access;
mod advice;
mod changes;
mod completion;
mod context;
mod effect_table;
mod findings;
mod fingerprint;
mod grant_sets;
mod hierarchy;
mod item;
mod meaning;
#[cfg(test)]
mod properties;
mod references;
mod remainder;
mod remediation;
mod tooling;

pub use context::Context;
pub use findings::is_about_object;
