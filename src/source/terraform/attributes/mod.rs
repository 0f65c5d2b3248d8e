//! The attributes that bear on access, and that no target of an inventory holds.
//!
//! - The *table* lists them by resource type, each with its *meaning*: a policy, a list of grants,
//!   a switch, and so on. An attribute that `aws/` maps is left to `aws/`.
//! - A change to one is an *other change* of the timeline. A policy is compared as a plain policy.
//!   Any other change either *closes* something, or is `unchecked`.
//! - Its *risk* says what an `unchecked` change could do at worst, and so which gates it fails.
//!
//! For example, `principals` of `aws_globalaccelerator_cross_account_attachment` is a list of
//! grants. A plan that takes an account out of it only closes. One that adds an account is
//! `unchecked`, and its risk is that the account is a stranger.

mod changes;
#[cfg(test)]
mod coverage;
mod reading;
mod table;

pub use changes::{bears_on_access, changes, is_set, placement};
