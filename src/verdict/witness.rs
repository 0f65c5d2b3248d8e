//! The evidence for a status: example requests, and counts of actions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::policy::aws::ContextValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Wider,
    Narrower,
}

/// A request that the two sides answer differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    pub direction: Direction,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub principal: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub action: String,
    pub resource: String,
    pub context: BTreeMap<String, ContextValue>,
    /// The outcome on AWS, and the effect on Azure.
    pub from: String,
    pub to: String,
    /// Where the example resource is, on Azure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The inline policy, attachment, membership, boundary or setting behind it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Witness {
    /// The `source` of a witness whose `from` is the outcome under the ceiling of `--within`.
    pub const CEILING: &str = "outside the ceiling";
}

/// How many known actions a change in one direction touches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Allowed in some request on one side only.
    pub actions: usize,
    pub permissions_management: usize,
    /// Denied in some request on one side only, and not allowed on the other.
    pub denies: usize,
    /// The most dangerous of `actions`, worst first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub action_names: Vec<String>,
    /// The same for `denies`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deny_names: Vec<String>,
    /// Whether there may be more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

/// Stands for an account that has nothing to do with the owner.
pub const STRANGER_ACCOUNT: &str = "999900001234";
