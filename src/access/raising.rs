//! The hops that give an identity every right: the caller itself, or one that it can then act as.

use std::cell::LazyCell;
use std::iter::successors;

use super::caller::Caller;
use super::hops::{
    Climb, Hop, JOIN_GROUP, NEW_VERSION, may_allow_any, raising_actions, writing_actions,
};
use super::policies::Held;
use crate::inventory::aws::{Target, TargetType};

pub fn raises_itself(climb: &Climb<'_>, caller: &Caller) -> Option<Hop> {
    raises(climb, caller, caller)
        .or_else(|| joins_group(climb, caller))
        .or_else(|| drops_boundary(climb, caller))
}

/// For each of `callers` that has one, a hop that gives another identity every right, and then
/// acts as it.
pub fn raise_others(climb: &Climb<'_>, mut callers: Vec<&Caller>) -> Vec<Hop> {
    callers.retain(|caller| {
        caller.holdings().is_some_and(|own| may_allow_any(&own.grants, writing_actions()))
    });
    let mut hops = Vec::new();
    for goal in climb.estate.identities_of(climb.account) {
        if callers.is_empty() {
            break;
        }
        let raised = climb.estate.caller_of(goal);
        if raised.is_service_linked() {
            continue;
        }
        let chains = LazyCell::new(|| climb.chains_to(goal));
        callers.retain(|caller| {
            let Some(raise) = raises(climb, caller, &raised) else { return true };
            let mut way = climb.hops_to(goal, |from| from.who == caller.who);
            way.truncate(1);
            if way.is_empty() {
                let next = |hop: &&Hop| chains.get(&climb.estate.caller_of(&hop.to).who);
                way.extend(successors(chains.get(&caller.who), next).cloned());
            }
            let has_way = !way.is_empty();
            hops.extend(has_way.then(|| joined(raise, way)));
            !has_way
        });
    }
    hops
}

fn joined(mut raise: Hop, way: Vec<Hop>) -> Hop {
    for (index, step) in way.into_iter().enumerate() {
        raise.words += if index == 0 { " and " } else { ", then " };
        raise.words += &step.words;
        raise.actions.extend(step.actions);
        raise.conditions.extend(step.conditions);
        if step.to != raise.to {
            raise.via.push(step.to);
        }
    }
    raise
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
