//! The AWS policy language: how a policy is read, and what it says to one request.
//!
//! - A *request* is a caller, an action, a resource and a *context* of keys with their values.
//! - An *entry* is one item in a statement's list of actions, resources or condition values. Its
//!   [`Matcher`] says which values it accepts.
//! - A policy's *kind* says what it is attached to, such as a bucket or a role. Its *scope* is the
//!   set of requests that it is ever asked about: a queue's policy sees only that queue.
//! - A *layer* is a set of statements that count as one policy. A *grant* is a layer that gives
//!   access, and a *limit* is one that caps it, as a permissions boundary does. A *ruleset* is all
//!   the grants and limits of one target.
//! - The *outcome* of a request is `deny`, `none`, `delegated` or `allow`, in rising order.
//! - The *plain evaluator* finds the outcome of one request by the letter of AWS's rules.
//!
//! For example, a role is granted `s3:*`, and its boundary allows `s3:Get*`. Its ruleset has one
//! grant and one limit. The outcome of `s3:GetObject` is `allow`, and that of `s3:PutObject` is
//! `deny`, because the limit does not allow it.

pub mod arn;
pub mod catalog;
mod condition;
pub mod defaults;
mod digest;
mod document;
mod evaluate;
mod family;
pub mod format;
mod key;
mod kind;
pub mod managed;
mod matcher;
pub mod ordered;
mod parse;
mod pattern;
mod principal;
mod reordered;
mod request;
mod ruleset;
mod s3_level;
mod scope;
mod sorted;
mod sorted_lines;
mod template;
mod truth;

pub use condition::{Condition, Quantifier, Test};
pub use digest::Digests;
pub use document::{Effect, Element, Policy, Statement};
pub use evaluate::Outcome;
pub use family::Family;
pub use key::Key;
pub use kind::{Kind, ResourceKind, Sees};
pub use matcher::{Cause, Matcher};
pub use parse::Version;
pub use pattern::{Pattern, Token, fold_char};
pub use principal::{Principal, Reach};
pub use request::{ContextValue, Request};
pub use ruleset::{Layer, Ruleset};
pub use s3_level::S3Level;
pub use scope::Scope;
pub use truth::Truth;
