//! `can`: one request through every layer. Nothing is searched for: the rules fold to the answer.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::caller::{Rights, Who};
use super::case::{Case, Given, Unstated};
use super::estate::{Estate, Found};
use super::identity::named;
use super::weigh::{Cited, Layer, Weighing};
use crate::decide::aws::Predicate;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::{Effect, Principal, Request};
use crate::util::json::TextError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Denied,
    Undecided,
    Allowed,
}

#[derive(Serialize)]
pub struct Answer {
    pub decision: Decision,
    pub by: Vec<Reason>,
    /// Why the answer is undecided, and what it takes for granted.
    pub notes: Vec<String>,
}

/// A statement that decides, or a layer that decides without one.
#[derive(Serialize)]
pub struct Reason {
    pub layer: Layer,
    pub source: String,
    pub effect: Says,
    /// The file and line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Says {
    Allow,
    Deny,
    /// The layer must allow the request, and does not.
    NoAllow,
}

/// The user or role whose policies decide what `principal` may do.
pub fn identity_of(principal: &Principal) -> Option<Target> {
    super::caller::identity_of(principal)
}

pub fn can(estate: &Estate<'_>, request: &Request) -> Answer {
    let caller = estate.caller(Who::Named(request.principal.clone()));
    let owner = request.values("aws:resourceaccount").first().map(String::as_str);
    let place = estate.locate(&request.action, &request.resource, owner);
    let given = Given::exactly(request, Unstated::AbsentUnlessUnread);
    let case = Case { estate, caller: &caller, place: &place, given: &given };
    let weighing = case.weigh();
    let allowed = weighing.allowed();
    let decision = if allowed.is_true() {
        Decision::Allowed
    } else if allowed.is_false() {
        Decision::Denied
    } else {
        Decision::Undecided
    };
    let mut notes = obstacles(&allowed);
    if let (Rights::NoSuchIdentity, Some(identity)) = (&caller.rights, &caller.identity) {
        notes.push(format!(
            "account {} has no {}",
            identity.owner().unwrap_or_default(),
            named(identity)
        ));
    }
    notes.extend(case.about_place());
    if decision != Decision::Denied || !estate.has_organization() {
        notes.extend(case.assumptions());
    }
    if decision == Decision::Denied && weighing.passes().is_true() {
        notes.extend(case.about_grants());
    }
    if decision == Decision::Denied {
        notes.extend(absent_keys(case, &weighing));
    }
    let by = if decision == Decision::Denied {
        refusals(case, &weighing)
    } else {
        let is_relevant = |cited: &&Cited| {
            decision == Decision::Undecided || cited.statement.effect == Effect::Allow
        };
        weighing.cited.iter().filter(is_relevant).map(cite).collect()
    };
    Answer { decision, by, notes }
}

/// Says what is left of a predicate about a request that is known in full.
pub(super) fn obstacles(predicate: &Predicate) -> Vec<String> {
    let mut notes = Vec::new();
    for (leaf, _) in predicate.leaves() {
        let note = match leaf {
            Predicate::Unknown(why) => why.clone(),
            Predicate::Condition(_, condition) => format!(
                "a condition on {} needs a value that was not read\nhint: pass it with --context",
                condition.key.spelling()
            ),
            Predicate::Resource(..) => {
                "a Resource has a variable whose value was not read\nhint: pass it with --context"
                    .to_owned()
            }
            Predicate::All(_)
            | Predicate::Any(_)
            | Predicate::Not(_)
            | Predicate::Action(_)
            | Predicate::ActionIn(_)
            | Predicate::ResourceIn(_) => continue,
        };
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

/// A note if a Deny applies to a request that lacks a key which it tests, and which AWS may send.
fn absent_keys(case: Case<'_>, weighing: &Weighing) -> Option<String> {
    let denies = weighing.cited.iter().filter(|cited| cited.statement.effect == Effect::Deny);
    let keys = denies.flat_map(|cited| &cited.statement.conditions).map(|test| &test.key);
    let absent: BTreeSet<_> = keys
        .filter(|key| {
            !case.given.context.contains_key(key.id()) && case.filled_in(key.id()).is_none()
        })
        .map(|key| key.spelling())
        .collect();
    (!absent.is_empty()).then(|| {
        format!(
            "the request has no {}, which a Deny tests\nhint: pass what AWS would send with --context",
            Vec::from_iter(absent).join(" and no ")
        )
    })
}

fn refusals(case: Case<'_>, weighing: &Weighing) -> Vec<Reason> {
    let bare =
        |layer, source, effect| Reason { layer, source, effect, place: None, statement: None };
    let mut reasons = Vec::new();
    for barrier in weighing.barriers.iter().filter(|barrier| barrier.passes.is_false()) {
        let denies = weighing.cited.iter().filter(|cited| {
            !barrier.is_allow_list
                && cited.label == barrier.name
                && cited.statement.effect == Effect::Deny
        });
        let before = reasons.len();
        reasons.extend(denies.map(cite));
        if reasons.len() == before {
            let effect = if barrier.is_allow_list { Says::NoAllow } else { Says::Deny };
            reasons.push(bare(barrier.layer, barrier.name.clone(), effect));
        }
    }
    if reasons.is_empty() {
        let allows = |layer| {
            weighing
                .cited
                .iter()
                .any(|cited| cited.layer == layer && cited.statement.effect == Effect::Allow)
        };
        if let Some(identity) = &case.caller.identity
            && !allows(Layer::Identity)
        {
            reasons.push(bare(
                Layer::Identity,
                format!("the policies of {}", named(identity)),
                Says::NoAllow,
            ));
        }
        if !allows(Layer::Resource)
            && let Some(target) = &case.place.target
        {
            reasons.push(bare(
                Layer::Resource,
                format!("the resource policy of {}", named(target)),
                Says::NoAllow,
            ));
        }
    }
    reasons
}

fn cite(cited: &Cited) -> Reason {
    let document = &cited.policy.document;
    let line = TextError::at(&document.text, cited.statement.span.start, "").line;
    Reason {
        layer: cited.layer,
        source: cited.label.clone(),
        effect: if cited.statement.effect == Effect::Allow { Says::Allow } else { Says::Deny },
        // Grants and shares are in no document.
        place: (!document.place.is_empty()).then(|| format!("{}:{line}", document.place)),
        statement: (!document.sensitive).then(|| cited.policy.written(&cited.statement)),
    }
}

impl Case<'_> {
    /// A note if the resource is one that the estate could hold, and does not.
    pub(super) fn about_place(self) -> Option<String> {
        let target = self.place.target.as_ref()?;
        (!self.place.exists)
            .then(|| format!("{} is not among the resources that were read", named(target)))
    }

    /// A note if the resource is a key whose grants no source covers.
    pub(super) fn about_grants(self) -> Option<String> {
        let key = self.place.target.as_ref().filter(|own| own.target_type == TargetType::Key)?;
        matches!(self.estate.find(&key.as_type(TargetType::KeyGrants)), Found::NotCovered)
            .then(|| "the key's grants were not read, so none is counted".to_owned())
    }

    /// The limits that no source covers, and that are taken not to be there.
    pub(super) fn assumptions(self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.estate.has_organization() {
            notes.push(
                "no organization was read, so no SCP, RCP or organization id is counted".to_owned(),
            );
        } else if self.estate.has_tree() && !self.estate.covers_levels(TargetType::RcpTarget) {
            notes.push("RCPs were not read, so none is counted".to_owned());
        }
        if self.bucket().is_some()
            && !self.restrictions().is_empty()
            && matches!(self.estate.find(&self.account_block()), Found::NotCovered)
        {
            notes.push(
                "the account's public access block was not read, so it is not counted".to_owned(),
            );
        }
        notes
    }
}
