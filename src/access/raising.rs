//! The hops that give an identity every right: the caller itself, or one that it can then act as.

use std::collections::{BTreeSet, VecDeque};

use super::caller::Caller;
use super::hops::{Climb, Hop, JOIN_GROUP, NEW_VERSION, raising_actions};
use super::policies::Held;
use crate::inventory::aws::{Target, TargetType};

pub fn raises_itself(climb: &Climb<'_>, caller: &Caller) -> Option<Hop> {
    raises(climb, caller, caller)
        .or_else(|| joins_group(climb, caller))
        .or_else(|| drops_boundary(climb, caller))
}

/// Gives another identity every right, and then acts as it.
pub fn raises_another(climb: &Climb<'_>, caller: &Caller) -> Option<Hop> {
    let writing = [TargetType::Role, TargetType::User, TargetType::Group].map(raising_actions);
    let mut actions = writing.as_flattened().iter().chain(&[NEW_VERSION]);
    let grants = &caller.holdings()?.grants;
    actions
        .find(|action| grants.iter().any(|held| held.may_allow(&action.to_ascii_lowercase())))?;
    climb.estate.identities_of(climb.account).iter().find_map(|other| {
        let raised = climb.estate.caller_of(other);
        if raised.is_service_linked() {
            return None;
        }
        let mut hop = raises(climb, caller, &raised)?;
        for (index, step) in way_to(climb, caller, other)?.into_iter().enumerate() {
            hop.words += if index == 0 { " and " } else { ", then " };
            hop.words += &step.words;
            hop.actions.extend(step.actions);
            hop.conditions.extend(step.conditions);
        }
        Some(hop)
    })
}

/// The hop by which `caller` makes an administrator of `raised`, through one of its policies.
fn raises(climb: &Climb<'_>, caller: &Caller, raised: &Caller) -> Option<Hop> {
    let (identity, holdings) = (raised.identity.as_ref()?, raised.holdings()?);
    // A policy that is written anew loses its Denies. `through` ends in the object that holds it.
    let by_writing = |action, object: &Target, is_overwritten: bool| {
        let hop = climb.by_any(caller, &[action], object, identity)?;
        let text = climb.estate.library.built_in("AdministratorAccess");
        let mut holdings = holdings.clone();
        holdings.grants.retain(|held| !(is_overwritten && held.through.last() == Some(object)));
        holdings.grants.push(Held { label: String::new(), through: Vec::new(), text });
        climb.administers(&raised.with_holdings(holdings)).map(|_| hop)
    };
    let mut holders = std::iter::once(identity).chain(&holdings.groups);
    let policies = holdings.grants.iter().flat_map(|policy| &policy.through);
    let mut editable = policies
        .filter(|own| own.target_type == TargetType::ManagedPolicy && !own.is_aws_managed());
    holders
        .find_map(|holder| {
            let [attach, put] = raising_actions(holder.target_type);
            by_writing(attach, holder, false).or_else(|| by_writing(put, holder, true))
        })
        .or_else(|| editable.find_map(|policy| by_writing(NEW_VERSION, policy, true)))
}

fn joins_group(climb: &Climb<'_>, caller: &Caller) -> Option<Hop> {
    let user = caller.identity.as_ref().filter(|own| own.target_type == TargetType::User)?;
    let groups = climb.estate.targets(TargetType::Group);
    groups.into_iter().filter(|group| group.account == user.account).find_map(|group| {
        let hop = climb.by_any(caller, &[JOIN_GROUP], group, user)?;
        let mut holdings = caller.holdings()?.clone();
        climb.estate.add_grants(group, &mut holdings.grants);
        climb.administers(&caller.with_holdings(holdings)).map(|_| hop)
    })
}

fn drops_boundary(climb: &Climb<'_>, caller: &Caller) -> Option<Hop> {
    let (identity, mut holdings) = (caller.identity.as_ref()?, caller.holdings()?.clone());
    holdings.boundary.take()?;
    let action = if identity.target_type == TargetType::Role {
        "iam:DeleteRolePermissionsBoundary"
    } else {
        "iam:DeleteUserPermissionsBoundary"
    };
    let hop = climb.by_any(caller, &[action], identity, identity)?;
    climb.administers(&caller.with_holdings(holdings)).map(|_| hop)
}

/// The fewest hops by which `caller` acts as `goal`. All but the first assume a role.
fn way_to(climb: &Climb<'_>, caller: &Caller, goal: &Target) -> Option<Vec<Hop>> {
    let mut seen = BTreeSet::from([goal.clone()]);
    let mut queue = VecDeque::from([(goal.clone(), Vec::new())]);
    while let Some((identity, rest)) = queue.pop_front() {
        if let Some(first) =
            climb.hops_to(&identity, |from| from.who == caller.who).into_iter().next()
        {
            return Some([vec![first], rest].concat());
        }
        for hop in climb.assumptions_of(&identity) {
            if let Some(earlier) = hop.from.identity.clone()
                && seen.insert(earlier.clone())
            {
                queue.push_back((earlier, [&[hop], &rest[..]].concat()));
            }
        }
    }
    None
}
