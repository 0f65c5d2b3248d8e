//! How the targets of a type are listed and read. `fetch/aws/table.rs` makes the calls.

#![cfg_attr(not(feature = "aws"), allow(dead_code, reason = "only the fetcher makes the calls"))]

use serde_json::Value;

use super::Subject;
use crate::service::api::Api;

pub enum Fetch {
    /// A regular service, whose calls are all described here.
    Table(Calls),
    /// An irregular service, which has a file of its own in `fetch/aws/`.
    Code(Fetcher, Actions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetcher {
    S3,
    Efs,
    Sns,
    Sqs,
    Kms,
    Secrets,
    Lambda,
    Oidc,
    Iam,
    Organizations,
}

/// The IAM actions that a [`Fetcher`] needs. A test holds them against the calls that it makes.
pub struct Actions {
    pub service: &'static str,
    /// To read a target that is named.
    pub read: &'static [&'static str],
    /// Further, to list them all.
    pub list: &'static [&'static str],
}

pub struct Calls {
    /// Together these give every target of an account and region.
    pub list: &'static [Listing],
    pub read: Read,
}

pub struct Listing {
    pub api: &'static Api,
    pub operation: &'static str,
    pub input: fn(&Subject<'_>) -> Value,
    /// A JSON pointer to the items of a page.
    pub items: &'static str,
    /// Reads one item. `None` if it is malformed.
    pub item: fn(&Subject<'_>, &Value) -> Option<Item>,
}

/// A target that a listing gave.
#[derive(Clone)]
pub struct Item {
    pub name: String,
}

impl Item {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned() }
    }
}

pub enum Read {
    /// One call, whose reply has the policy at this JSON pointer.
    Policy(Step, &'static str),
}

/// One call about one target.
pub struct Step {
    pub api: &'static Api,
    pub operation: &'static str,
    pub input: fn(&Subject<'_>) -> Value,
    /// The error codes which say that the target has nothing of what is asked for.
    pub none: &'static [&'static str],
    /// The error codes which say that the target is not there.
    pub missing: &'static [&'static str],
}

/// What the replies say of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Policy(String),
    NoPolicy,
    Missing,
}

impl Fetch {
    /// The IAM actions that reading a named target takes.
    pub fn read_actions(&self) -> Vec<String> {
        match self {
            Self::Code(_, actions) => actions.qualified(actions.read),
            Self::Table(Calls { read: Read::Policy(step, _), .. }) => {
                action(step.api, step.operation).into_iter().collect()
            }
        }
    }

    /// The further IAM actions that listing all targets takes.
    pub fn list_actions(&self) -> Vec<String> {
        match self {
            Self::Code(_, actions) => actions.qualified(actions.list),
            Self::Table(calls) => calls
                .list
                .iter()
                .filter_map(|listing| action(listing.api, listing.operation))
                .collect(),
        }
    }
}

impl Actions {
    fn qualified(&self, names: &[&str]) -> Vec<String> {
        names.iter().map(|name| format!("{}:{name}", self.service)).collect()
    }
}

/// A test asserts that the table has every operation that a row names.
fn action(api: &Api, operation: &str) -> Option<String> {
    Some(api.operation(operation)?.action.to_owned())
}
