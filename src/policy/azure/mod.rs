//! Azure Policy: its objects, its expressions, and what they amount to as rules.

mod condition;
pub mod expression;
pub mod formula;
mod object;
pub mod resolve;
pub mod roles;
pub mod scope;

pub use object::{Kind, Object, canonical, get, is_blank, items, text};
