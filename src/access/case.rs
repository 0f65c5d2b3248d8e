//! A caller, a place and a partly known request, and the context keys that follow from them.

use std::collections::{BTreeMap, BTreeSet};

use super::caller::{Caller, Who};
use super::estate::Estate;
use super::place::{Owner, Place};

use crate::inventory::aws::{PLACEHOLDER, Target, TargetType};
use crate::policy::aws::{ContextValue, Key, Principal, Request};

/// What becomes of a context key that has no value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Unstated {
    /// It may have any value, or none.
    #[default]
    Open,
    /// It is absent, unless AWS fills it in from something that was not read, such as a tag.
    AbsentUnlessUnread,
    /// It is absent, as in an example that the solver has found.
    Absent,
}

/// The known parts of a request. `None` is open.
#[derive(Clone, Default)]
pub struct Given {
    /// In lower case.
    pub action: Option<String>,
    pub resource: Option<String>,
    pub context: BTreeMap<Key, ContextValue>,
    pub unstated: Unstated,
}

impl Given {
    /// One action on one resource, in any context.
    pub fn doing(action: &str, resource: &str) -> Self {
        let action = Some(action.to_ascii_lowercase());
        Self { action, resource: Some(resource.to_owned()), ..Self::default() }
    }

    /// Any request at a place. One that has no parts is itself the resource.
    pub fn at(place: &Place) -> Self {
        let resource = match place.scope.resources() {
            Some([only]) => only.pattern().and_then(|pattern| pattern.as_literal()),
            Some(_) | None => None,
        };
        Self { resource: resource.map(str::to_owned), ..Self::default() }
    }

    pub fn exactly(request: &Request, unstated: Unstated) -> Self {
        let context = request.context.clone();
        Self { context, unstated, ..Self::doing(&request.action, &request.resource) }
    }
}

/// What is known of one context key.
pub enum Fact<'a> {
    Is(ContextValue),
    Absent,
    Open,
    /// Open, but its value is of none of these accounts.
    Outside(&'a BTreeSet<String>),
    /// Open, but its value is not of this organization.
    OtherThan(&'a str),
    /// Open, but its value is an ARN of this account.
    Inside(&'a str),
}

impl Fact<'_> {
    fn of(value: Option<&str>) -> Self {
        value.map_or(Self::Absent, |value| Self::Is(ContextValue::One(value.to_owned())))
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Is(_) | Self::Absent)
    }
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub estate: &'a Estate<'a>,
    pub caller: &'a Caller,
    pub place: &'a Place,
    pub given: &'a Given,
}

impl<'a> Case<'a> {
    /// The account that owns the resource, if that is known.
    pub fn owner(self) -> Option<&'a str> {
        if self.place.owner == Owner::Caller { self.caller.account() } else { self.place.account() }
    }

    /// `key` is in lower case.
    pub fn fact(self, key: &str) -> Fact<'a> {
        if let Some(value) = self.given.context.get(key) {
            return Fact::Is(value.clone());
        }
        match (self.filled_in(key), self.given.unstated) {
            (Some(fact), _) if fact.is_settled() => fact,
            (_, Unstated::Absent) | (None, Unstated::AbsentUnlessUnread) => Fact::Absent,
            (Some(fact), Unstated::Open | Unstated::AbsentUnlessUnread) => fact,
            (None, Unstated::Open) => Fact::Open,
        }
    }

    /// What AWS makes of a key that describes the caller or the resource. `None` for other keys.
    pub fn filled_in(self, key: &str) -> Option<Fact<'a>> {
        let caller = self.caller;
        if let Some(tag) = key.strip_prefix("aws:principaltag/") {
            return Some(self.principal_tag(tag));
        }
        if key.contains(":resourcetag/") {
            return Some(Fact::Open);
        }
        Some(match (key, &caller.who) {
            (
                "aws:principalaccount" | "kms:calleraccount" | "aws:principalarn",
                Who::Stranger(known),
            ) => Fact::Outside(known),
            ("aws:principalarn", Who::Member(account)) => Fact::Inside(account),
            ("aws:principalarn", _) => Fact::of(caller.arn.as_deref()),
            ("aws:principalaccount", Who::Named(Principal::Anyone)) => Fact::of(Some("anonymous")),
            ("aws:principalaccount", _) => Fact::of(caller.account()),
            ("kms:calleraccount", _) if !caller.is_service() => Fact::of(caller.account()),
            ("aws:principalorgid", _) => self.organization_id(caller.account()),
            ("aws:principalorgpaths", _) => self.organization_path(caller.account()),
            ("aws:principalisawsservice", _) if caller.is_service() => Fact::of(Some("true")),
            ("aws:principalisawsservice", _) => Fact::of(caller.account().map(|_| "false")),
            ("aws:principalservicename", Who::Named(Principal::Service(name))) => {
                Fact::of(Some(name))
            }
            ("aws:principalservicename" | "aws:principalservicenameslist", _) => {
                if caller.is_service() { Fact::Open } else { Fact::Absent }
            }
            ("aws:principaltype", _) => self.principal_type(),
            ("aws:username", Who::Member(_) | Who::Stranger(_)) => Fact::Open,
            ("aws:username", _) => Fact::of(self.user().map(|user| user.name.as_str())),
            ("aws:userid", Who::Named(Principal::Account(id))) => Fact::of(Some(id)),
            ("aws:userid", Who::Named(Principal::Anyone)) => Fact::of(Some("anonymous")),
            ("aws:userid", _) => Fact::Open,
            // Only a service, or a signed request that one forwards, has a source.
            (
                "aws:sourcearn" | "aws:sourceaccount" | "aws:sourceowner" | "aws:sourceorgid"
                | "aws:sourceorgpaths",
                Who::Named(Principal::Anyone),
            ) => Fact::Absent,
            (
                "aws:resourceaccount"
                | "s3:resourceaccount"
                | "aws:resourceorgid"
                | "aws:resourceorgpaths",
                _,
            ) if self.owner().is_none() => Fact::Open,
            ("aws:resourceaccount" | "s3:resourceaccount", _) => Fact::of(self.owner()),
            ("aws:resourceorgid", _) => self.organization_id(self.owner()),
            ("aws:resourceorgpaths", _) => self.organization_path(self.owner()),
            _ => return None,
        })
    }

    fn user(self) -> Option<&'a Target> {
        self.caller.identity.as_ref().filter(|identity| identity.target_type == TargetType::User)
    }

    fn principal_type(self) -> Fact<'a> {
        Fact::of(Some(match &self.caller.who {
            Who::Named(Principal::Anyone) => "Anonymous",
            Who::Named(Principal::Account(_)) => "Account",
            Who::Named(_) if self.user().is_some() => "User",
            Who::Named(_) if self.caller.identity.is_some() => "AssumedRole",
            Who::Named(_) | Who::Member(_) | Who::Stranger(_) | Who::OtherService => {
                return Fact::Open;
            }
        }))
    }

    fn principal_tag(self, name: &str) -> Fact<'a> {
        if self.caller.account().is_none() || self.caller.is_root() {
            return Fact::Absent;
        }
        let Some(identity) = &self.caller.identity else { return Fact::Open };
        let mut sides = self.estate.inventories();
        let Some(tags) = sides.find_map(|side| side.entries.get(identity)?.tags.as_ref()) else {
            return Fact::Open;
        };
        if self.given.unstated != Unstated::AbsentUnlessUnread && self.may_tag_sessions(identity) {
            return Fact::Open;
        }
        if tags.iter().any(|(key, value)| key.contains(PLACEHOLDER) || value.contains(PLACEHOLDER))
        {
            return Fact::Open;
        }
        Fact::of(
            tags.iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| value.as_str()),
        )
    }

    /// Whether whoever assumes the role may give the session tags of their own choosing.
    fn may_tag_sessions(self, identity: &Target) -> bool {
        if identity.target_type != TargetType::Role {
            return false;
        }
        let trust = self.estate.place(&identity.as_type(TargetType::Trust));
        trust.policy.iter().any(|policy| policy.may_allow("sts:tagsession"))
    }

    fn organization_id(self, account: Option<&str>) -> Fact<'a> {
        let Some(account) = account else { return Fact::Absent };
        match self.estate.organization().id.as_deref() {
            Some(id) if self.estate.is_member(account) => Fact::of(Some(id)),
            Some(id) if self.estate.has_tree() => Fact::OtherThan(id),
            // `can` takes an estate with no trace of an organization to have none, and says so.
            None if self.given.unstated != Unstated::Open && !self.estate.has_organization() => {
                Fact::Absent
            }
            Some(_) | None => Fact::Open,
        }
    }

    fn organization_path(self, account: Option<&str>) -> Fact<'a> {
        match (self.organization_id(account), account) {
            (Fact::Is(id), Some(account)) => {
                let levels = self.estate.path_to_root(account);
                let parts = id.as_slice().iter().chain(levels[1..].iter().rev());
                Fact::Is(ContextValue::Many(vec![parts.flat_map(|part| [part, "/"]).collect()]))
            }
            (fact, _) => fact,
        }
    }
}
