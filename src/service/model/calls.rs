//! The requests that a row asks for, and what it makes of their replies.
//!
//! Inputs and replies are JSON, with the names that the AWS CLI uses. A function that reads a reply
//! returns `None` if the reply is malformed.

#![cfg_attr(not(feature = "aws"), allow(dead_code, reason = "only the fetcher makes the calls"))]

use serde_json::{Value, json};

use super::{Opening, Subject};
use crate::service::api::Api;

/// One operation, with all its pages.
pub struct Step {
    pub api: &'static Api,
    pub operation: &'static str,
    pub input: Input,
    /// The error codes which say that the target has nothing of what is asked for.
    pub none: &'static [&'static str],
    /// The error codes which say that the target is not there. Where one is also in `none`, the
    /// listing tells which is meant.
    pub missing: &'static [&'static str],
    /// Whether an emulator that lacks the operation is taken to say "none".
    pub none_if_unsupported: bool,
    pub denial: Denial,
    /// The only region that serves the operation, if there is one.
    pub region: Option<&'static str>,
}

/// What "access denied" says when it is the answer to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// The credentials may not make the call.
    MeansDenied,
    /// That, or the target is not there. The listing tells which.
    MayMeanMissing,
    /// The account has no part in what is asked for.
    MeansNone,
}

pub enum Input {
    One(fn(&Subject<'_>) -> Value),
    /// A request for each thing that earlier steps found.
    Each(fn(&Subject<'_>, &Replies) -> Option<Vec<Value>>),
}

impl Step {
    pub const fn new(
        api: &'static Api,
        operation: &'static str,
        input: fn(&Subject<'_>) -> Value,
    ) -> Self {
        Self {
            api,
            operation,
            input: Input::One(input),
            none: &[],
            missing: &[],
            none_if_unsupported: false,
            denial: Denial::MeansDenied,
            region: None,
        }
    }

    /// An operation that takes no input.
    pub const fn plain(api: &'static Api, operation: &'static str) -> Self {
        Self::new(api, operation, |_| json!({}))
    }

    pub const fn each(
        api: &'static Api,
        operation: &'static str,
        inputs: fn(&Subject<'_>, &Replies) -> Option<Vec<Value>>,
    ) -> Self {
        Self { input: Input::Each(inputs), ..Self::plain(api, operation) }
    }

    pub const fn none(self, none: &'static [&'static str]) -> Self {
        Self { none, ..self }
    }

    pub const fn missing(self, missing: &'static [&'static str]) -> Self {
        Self { missing, ..self }
    }

    /// For a service that gives one error for no policy and for no resource.
    pub const fn none_or_missing(self, codes: &'static [&'static str]) -> Self {
        self.none(codes).missing(codes)
    }

    pub const fn none_if_unsupported(self) -> Self {
        Self { none_if_unsupported: true, ..self }
    }

    pub const fn if_denied(self, denial: Denial) -> Self {
        Self { denial, ..self }
    }

    pub const fn in_region(self, region: &'static str) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Whether some answer leaves open if the target is there.
    pub fn is_ambiguous(&self) -> bool {
        self.denial == Denial::MayMeanMissing
            || self.none.iter().any(|code| self.missing.contains(code))
    }

    /// A test asserts that the generated table has every operation that a row names.
    pub fn action(&self) -> Option<&'static str> {
        Some(self.api.operation(self.operation)?.action)
    }
}

pub struct Listing {
    pub step: Step,
    pub items: Items,
    /// Reads one item. Its subject is that of the request.
    pub item: fn(&Subject<'_>, &Value) -> Option<Item>,
    /// The listing for each of whose items the request is made, as for each layer's versions.
    pub within: Option<&'static Listing>,
    /// Whether it finds what another account owns. It is then made only for the current account,
    /// and not when the whole organization is read, since that takes in the owner.
    pub is_for_lone_account: bool,
}

/// Where a page has its items, as a JSON pointer.
#[derive(Clone, Copy)]
pub enum Items {
    List(&'static str),
    /// A list that the service may leave out when it is empty.
    Sparse(&'static str),
    /// A map that may be left out. Each item is the pair `[key, value]`.
    Map(&'static str),
}

impl Items {
    pub fn of(self, page: &Value) -> Option<Vec<Value>> {
        let (Self::List(pointer) | Self::Sparse(pointer) | Self::Map(pointer)) = self;
        match (self, page.pointer(pointer).unwrap_or(&Value::Null)) {
            (Self::List(_) | Self::Sparse(_), Value::Array(items)) => Some(items.clone()),
            (Self::Map(_), Value::Object(map)) => {
                Some(map.iter().map(|pair| json!(pair)).collect())
            }
            (Self::Sparse(_) | Self::Map(_), Value::Null) => Some(Vec::new()),
            _ => None,
        }
    }
}

impl Listing {
    pub const fn new(
        step: Step,
        items: Items,
        item: fn(&Subject<'_>, &Value) -> Option<Item>,
    ) -> Self {
        Self { step, items, item, within: None, is_for_lone_account: false }
    }

    pub const fn within(self, outer: &'static Self) -> Self {
        Self { within: Some(outer), ..self }
    }

    pub const fn only_in_lone_account(self) -> Self {
        Self { is_for_lone_account: true, ..self }
    }
}

/// What a listing says of one thing.
#[derive(Clone, Debug)]
pub enum Item {
    /// A target, with its content if the listing holds that.
    Target { name: String, found: Option<Found> },
    /// A target that AWS or one of its services keeps. It is read only if a source declares it.
    AwsOwned { name: String, found: Option<Found> },
    /// A backup that a schedule makes and deletes. It is read, and counts only if it is shared or
    /// declared, so that its going is no drift.
    Scheduled { name: String },
    /// Something that is no target, such as a resource of another account.
    Other,
}

impl Item {
    /// The target whose name is this string of the reply.
    pub fn named(name: &Value) -> Option<Self> {
        Some(Self::called(name.as_str()?))
    }

    /// The target whose name follows `marker` in this ARN, or else is the whole ARN.
    pub fn named_after(marker: &str, arn: &Value) -> Option<Self> {
        let arn = arn.as_str()?;
        Some(Self::called(arn.split_once(marker).map_or(arn, |(_, name)| name)))
    }

    /// For a listing that may also hold what other accounts own.
    pub fn named_if_owned(subject: &Subject<'_>, owner: &Value, name: &Value) -> Option<Self> {
        if owner.as_str()? == subject.account { Self::named(name) } else { Some(Self::Other) }
    }

    /// For a listing that holds the policies.
    pub fn with_policy(name: &Value, policy: &Value) -> Option<Self> {
        Some(Self::holding(name.as_str()?, Found::optional_policy(policy)?))
    }

    pub fn called(name: impl Into<String>) -> Self {
        Self::Target { name: name.into(), found: None }
    }

    pub fn holding(name: impl Into<String>, found: Found) -> Self {
        Self::Target { name: name.into(), found: Some(found) }
    }

    pub fn aws_owned_if(self, is_owned: bool) -> Self {
        match self {
            Self::Target { name, found } if is_owned => Self::AwsOwned { name, found },
            Self::Target { .. } | Self::AwsOwned { .. } | Self::Scheduled { .. } | Self::Other => {
                self
            }
        }
    }

    /// A snapshot or an image, which EC2 lists with its owner and its tags. Only AWS can set a tag
    /// that starts with `aws:`.
    pub fn of_ec2_backup(subject: &Subject<'_>, backup: &Value, id: &Value) -> Option<Self> {
        let tags = backup["Tags"].as_array().into_iter().flatten();
        let mut keys = tags.filter_map(|tag| tag["Key"].as_str());
        let is_scheduled =
            keys.any(|key| key.starts_with("aws:backup:") || key.starts_with("aws:dlm:"));
        Some(match Self::named_if_owned(subject, &backup["OwnerId"], id)? {
            Self::Target { name, .. } if is_scheduled => Self::Scheduled { name },
            item => item,
        })
    }
}

/// What the replies say of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Policy(String),
    NoPolicy,
    /// Each opening, with the id by which the service removes it, if it has one.
    Openings(Vec<(Opening, Option<String>)>),
    PermissionSet(PermissionSet),
    Missing,
}

/// What a permission set's one inline policy is called, since it has no name.
pub const PERMISSION_SET_INLINE: &str = "policy";

/// The Identity Center instance that a permission set's ARN belongs to.
pub fn permission_set_instance(arn: &str) -> String {
    let without_set = arn.rsplit_once('/').map_or(arn, |(start, _)| start);
    without_set.replacen(":permissionSet/", ":instance/", 1)
}

/// Policies are given by their ARNs. One that each account has for itself has the account `*`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PermissionSet {
    pub inline: Option<String>,
    pub attached: Vec<String>,
    pub boundary: Option<String>,
}

impl Found {
    /// The policy in a field that is absent, blank or `{}` where there is none.
    pub fn optional_policy(field: &Value) -> Option<Self> {
        match field {
            Value::Null => Some(Self::NoPolicy),
            Value::String(text) if matches!(text.trim(), "" | "{}") => Some(Self::NoPolicy),
            Value::String(text) => Some(Self::Policy(text.clone())),
            _ => None,
        }
    }

    /// An opening for each item.
    pub fn openings<'a>(
        items: impl IntoIterator<Item = &'a Value>,
        read: impl Fn(&Value) -> Option<Opening>,
    ) -> Option<Self> {
        items.into_iter().map(read).collect::<Option<Vec<_>>>().map(Self::set)
    }

    pub fn block_state(state: &Value) -> Option<Self> {
        state.is_string().then(|| Self::set(Opening::block_state(state)))
    }

    pub fn set(openings: impl IntoIterator<Item = Opening>) -> Self {
        Self::Openings(openings.into_iter().map(|opening| (opening, None)).collect())
    }
}

/// The pages that the steps of one target have got so far, each with its operation.
#[derive(Default)]
pub struct Replies(pub Vec<(&'static str, Value)>);

impl Replies {
    pub fn pages(&self, operation: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |(own, _)| *own == operation).map(|(_, page)| page)
    }

    /// The reply to an operation that is sent once. It is null if the service said "none".
    pub fn one(&self, operation: &str) -> &Value {
        self.pages(operation).next().unwrap_or(&Value::Null)
    }

    pub fn items(&self, operation: &str, items: Items) -> Option<Vec<Value>> {
        let pages: Option<Vec<_>> = self.pages(operation).map(|page| items.of(page)).collect();
        Some(pages?.concat())
    }
}
