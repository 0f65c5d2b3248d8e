//! Compares AWS targets.

pub mod access;
pub mod changes;
pub mod guardrails;
pub mod guess;
pub mod identity;
pub mod judge;
pub mod resource;
pub mod side;
