//! Who is an administrator of an account, and who can become one.
//!
//! An *administrator* is a user or role whose own policies allow every action, and that no barrier
//! keeps from attaching policies to roles. A *route* leads from a caller to an administrator in
//! *hops*: assuming a role, taking over an identity, passing a role to a service, or raising one's
//! own rights. Every action of a hop is weighed through all layers.

use std::collections::{BTreeMap, VecDeque};

use super::caller::{Caller, Who};
use super::estate::Estate;
use super::hops::{Certainty, Climb, Hop};
use super::raising::{raise_others, raises_itself};
use crate::inventory::aws::Target;

#[derive(Clone)]
pub struct Route {
    pub caller: Caller,
    /// Empty for an administrator.
    pub hops: Vec<Hop>,
    /// The identity at the end.
    pub administrator: Target,
    /// What its own rights depend on.
    pub conditions: Vec<String>,
}

impl Route {
    pub fn is_conditional(&self) -> bool {
        !self.all_conditions().is_empty()
    }

    /// Those of its hops and its own, each once.
    pub fn all_conditions(&self) -> Vec<&str> {
        let mut all = Vec::new();
        for condition in self.hops.iter().flat_map(|hop| &hop.conditions).chain(&self.conditions) {
            if !all.contains(&condition.as_str()) {
                all.push(condition.as_str());
            }
        }
        all
    }

    /// Whether it has only some of the conditions of `other`.
    pub fn asks_less_than(&self, other: &Self) -> bool {
        let (own, theirs) = (self.all_conditions(), other.all_conditions());
        own.len() < theirs.len() && own.iter().all(|condition| theirs.contains(condition))
    }
}

impl Estate<'_> {
    /// The route of each caller that has one into `account`: the shortest that always works, or
    /// else the shortest.
    pub(super) fn routes(&self, account: &str) -> BTreeMap<Who, Route> {
        self.trim();
        let mut routes = shortest(&Climb::new(self, account, Certainty::Possible));
        if routes.values().any(Route::is_conditional) {
            for (who, certain) in shortest(&Climb::new(self, account, Certainty::Always)) {
                if routes.get(&who).is_none_or(|own| own.is_conditional() && !own.hops.is_empty()) {
                    routes.insert(who, certain);
                }
            }
        }
        routes
    }
}

fn shortest(climb: &Climb<'_>) -> BTreeMap<Who, Route> {
    let mut routes = BTreeMap::new();
    let mut queue = VecDeque::new();
    let mut others = Vec::new();
    for caller in &climb.iam_users {
        match (climb.administers(caller), caller.identity.clone()) {
            (Some(conditions), Some(administrator)) => {
                queue.push_back(Route {
                    caller: caller.clone(),
                    hops: Vec::new(),
                    administrator,
                    conditions,
                });
            }
            _ => others.push(caller),
        }
    }
    let mut raising = Vec::new();
    let mut weaker = Vec::new();
    for caller in others {
        match raises_itself(climb, caller) {
            Some(hop) => raising.push(hop),
            None => weaker.push(caller),
        }
    }
    raising.extend(raise_others(climb, weaker));
    queue.extend(raising.into_iter().map(|hop| Route {
        caller: hop.from.clone(),
        administrator: hop.to.clone(),
        hops: vec![hop],
        conditions: Vec::new(),
    }));
    for route in &queue {
        routes.insert(route.caller.who.clone(), route.clone());
    }
    while let Some(next) = queue.pop_front() {
        let Some(identity) = &next.caller.identity else { continue };
        for hop in climb.hops_to(identity, |caller| !routes.contains_key(&caller.who)) {
            if !routes.contains_key(&hop.from.who) {
                let caller = hop.from.clone();
                let route =
                    Route { caller, hops: [&[hop], &next.hops[..]].concat(), ..next.clone() };
                routes.insert(route.caller.who.clone(), route.clone());
                queue.push_back(route);
            }
        }
    }
    routes
}
