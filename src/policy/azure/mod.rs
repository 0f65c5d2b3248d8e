//! The language of Azure Policy, and a plain evaluator for it.
//!
//! - An *object* is a definition, an initiative, an assignment or an exemption, as JSON.
//! - A *member* is one definition with the parameter values that it is given. An initiative has
//!   many members, and an assignment has the members of what it assigns.
//! - A *formula* says which resources a condition matches. It is made of *tests* on *subjects*,
//!   such as the test `equals "westeurope"` on the subject `location`.
//! - A *rule* is a formula with the effect that the matching resources get.
//!
//! For example, an assignment of "Allowed locations" with the value `["westeurope"]` has one
//! member. That member has one rule: the formula `location notIn ["westeurope"]`, with `deny`.

mod comparison;
mod condition;
pub mod effect;
pub mod exemption;
pub mod expression;
pub mod formula;
mod functions;
mod invalid;
mod json;
pub mod member;
pub mod messages;
pub mod needs;
mod object;
mod powershell;
pub mod roles;
pub mod rule;
pub mod scope;
pub mod selectors;
pub mod strings;
pub mod validity;
pub mod version;

pub use invalid::Invalid;
pub use json::{
    canonical, entries, get, get_at, is_blank, items, properties, pruned, set, text, texts,
};
pub use object::{Kind, Object};
