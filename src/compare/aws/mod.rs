//! Compares AWS targets.
//!
//! - A *side* is all the documents that govern one target, before or after.
//! - A *link* says how a document comes to be among them: as an inline policy, an attached policy,
//!   a boundary, an SCP or RCP, or through a group.
//! - A link is *unread* if the source names its policy and does not give the text.
//! - An *opening* is a way in that no policy document states, such as a grant in a bucket's ACL.
//!
//! For example, `targets` finds that both inventories have the user `dev`. `identity` gathers a
//! side from the user's policies and those of its groups, and `judge` has the two sides decided.

mod access;
mod changes;
mod context;
mod decided;
mod endpoint;
mod gather;
pub mod guardrails;
mod guess;
mod identity;
mod judge;
mod link;
mod moves;
mod openings;
mod organization_blocks;
mod own;
mod parser;
mod regrouped;
mod resource;
mod settle;
mod side;
mod strength;
mod targets;
mod unseen;
#[cfg(test)]
mod unseen_properties;
mod witness;

pub use context::Context;
pub use judge::SAME_ACCESS;
pub use moves::{LEVEL_TYPES, levels_around_moves};
pub use openings::is_exact;
pub use settle::{Outside, settle};
pub use targets::{add_moves, compare_documents, finding, findings};
