//! Tells at a glance that a resource lets no outsider in, which spares an audit most of its proofs.

use super::bucket::is_for_all;
use super::estate::Estate;
use super::place::has_resource_policy;
use super::policies::Text;
use super::residue::owner_named;
use crate::inventory::aws::{Holds, Target};
use crate::policy::aws::{Condition, Effect, Principal, Quantifier, Statement, Test};

/// The keys that tell the caller's account or organization.
const CALLER_KEYS: [&str; 4] =
    ["aws:principalaccount", "aws:principalarn", "aws:principalorgid", "kms:calleraccount"];
/// The keys that tell whom a service acts for.
const SOURCE_KEYS: [&str; 3] = ["aws:sourceaccount", "aws:sourcearn", "aws:sourceorgid"];

impl Estate<'_> {
    /// `false` proves that the target lets in nobody from outside its account and organization.
    pub(super) fn may_admit_outsiders(&self, target: &Target) -> bool {
        if !has_resource_policy(target.target_type) {
            return matches!(
                target.target_type.row().holds,
                Holds::BucketAccess | Holds::Openings(_)
            );
        }
        let is_inside = |id: &str| {
            target.owner() == Some(id)
                || self.is_member(id)
                || self.organization().id.as_deref() == Some(id)
        };
        self.place(target).policy.iter().filter(|policy| !policy.is_share()).any(|policy| {
            let mut allows = policy.statements().iter().filter(|own| own.effect == Effect::Allow);
            matches!(policy.text, Text::Unread(_))
                || allows.any(|own| !stays_inside(own, &is_inside))
        })
    }
}

fn stays_inside(statement: &Statement, is_inside: &dyn Fn(&str) -> bool) -> bool {
    let is_fenced = |keys: &[&str]| {
        let mut conditions = statement.conditions.iter();
        conditions.any(|own| keys.contains(&own.key.id()) && names_only_insiders(own, is_inside))
    };
    if is_for_all(statement) {
        return is_fenced(&CALLER_KEYS);
    }
    statement.principal.iter().flat_map(|list| &list.entries).all(|entry| {
        if matches!(entry, Principal::Service(_)) {
            is_fenced(&SOURCE_KEYS)
        } else {
            entry.account().is_some_and(is_inside)
        }
    })
}

fn names_only_insiders(condition: &Condition, is_inside: &dyn Fn(&str) -> bool) -> bool {
    let Test::Values {
        negated: false,
        if_exists: false,
        quantifier: Quantifier::Plain,
        values,
        ..
    } = &condition.test
    else {
        return false;
    };
    values.iter().all(|value| owner_named(value).is_some_and(|id| is_inside(&id)))
}
