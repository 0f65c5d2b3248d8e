//! The solver for Azure Policy rules.

mod data;
mod relations;
pub mod rules;
pub mod search;
