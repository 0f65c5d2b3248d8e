//! The AWS policy language.

pub mod arn;
pub mod catalog;
mod condition;
pub mod defaults;
mod digest;
mod document;
mod evaluate;
pub mod format;
mod kind;
mod matcher;
pub mod ordered;
mod parse;
mod pattern;
mod principal;
mod request;
mod scope;
mod template;

pub use condition::{Condition, Family, Key, Quantifier, Test};
pub use document::{Effect, Policy, Statement};
pub use evaluate::{Outcome, Ruleset, Truth};
pub use kind::Kind;
pub use matcher::{Cause, Matcher};
pub use pattern::{Pattern, Token, fold_char};
pub use principal::{Principal, Reach};
pub use request::{ContextValue, Request};
pub use scope::{S3Level, Scope};
