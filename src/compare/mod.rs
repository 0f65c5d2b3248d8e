//! Pairs the targets of two inventories and makes a finding of each pair. Nothing here touches the
//! network, the clock or a file.
//!
//! - The *first side* is what is declared, or what is there before an apply. The *second side* is
//!   what is live, or what is there after it.
//! - The *pairing* says what it means when only one side has a target.
//! - The *library* is a third inventory, with documents that both sides refer to and neither holds.
//! - A *comparison* is what a comparator returns: a status, its evidence, and the *canonical form*
//!   of each side, from which the fingerprint is made.
//!
//! For example, both sides have the role `ci`, and only the second attaches the policy `deploy`.
//! `aws::identity` gathers each side's documents, `decide/` finds a request that only the second
//! allows, and the comparison becomes a `wider` finding on the role's ARN.

pub mod aws;
pub mod azure;
mod comparer;
mod comparison;
pub mod plan;
mod settings;

pub use comparer::Comparer;
pub use settings::{Pairing, Settings};
