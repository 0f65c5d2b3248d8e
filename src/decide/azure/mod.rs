//! The solver for Azure Policy: does one set of rules govern less than another?
//!
//! - A rule is *covered* if every resource that it matches gets an effect at least as strong from
//!   the other side. The second side is wider if some rule of the first is not covered.
//! - A *case* is a value of one subject that stands for all values which pass the same tests.
//! - The *search* tries the cases of one subject after another, until a formula holds or cannot.
//! - A *doubt* is a reason why a direction is neither shown nor ruled out.
//!
//! For example, the first side denies `location notIn ["a"]` and the second `location notIn
//! ["a", "b"]`. The cases of `location` are `a`, `b` and any other. The search finds that `b` meets
//! the first rule and not the second, so the second side is wider, and `b` is the witness.

pub mod access;
mod cases;
mod cover;
mod decision;
mod relations;
mod rules;
mod search;
mod witness;

pub use decision::{Decision, Risk};
pub use rules::decide;
pub use search::{Place, Search};
