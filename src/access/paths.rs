//! Tells the routes to an administrator that a change opens, each on the finding that opens it.

use std::collections::BTreeMap;

use super::caller::{Caller, Who};

use super::estate::Estate;
use super::identity::named;
use super::routes::Route;
use crate::finding::{AccessPath, Direction, EffectState, Finding, Step, Tag};
use crate::inventory::aws::{Holds, Target, TargetType};
use crate::policy::aws::Principal;
use crate::util::Pair;
use crate::util::text::count;

const MAX_PATHS_PER_FINDING: usize = 3;

pub fn add_paths([old, new]: Pair<&Estate<'_>>, findings: &mut [Finding]) {
    let changed: BTreeMap<_, _> = (findings.iter().enumerate())
        .filter(|(_, finding)| may_open_a_route(finding))
        .filter_map(|(index, finding)| Some((changed_target(finding)?, index)))
        .collect();
    if changed.is_empty() {
        return;
    }
    let mut opened = BTreeMap::<usize, Vec<(&str, Route)>>::new();
    for account in new.identities().keys() {
        let mut known = None;
        for (who, route) in new.routes(account) {
            let targets = new.targets_on(&route);
            let Some(&index) = targets.iter().find_map(|target| changed.get(target)) else {
                continue;
            };
            if route.hops.is_empty() {
                continue;
            }
            let before = known.get_or_insert_with(|| old.routes(account)).get(&who);
            if before.is_none_or(|before| route.asks_less_than(before)) {
                opened.entry(index).or_default().push((account, route));
            }
        }
    }
    for (index, routes) in opened {
        new.tell(routes, &mut findings[index]);
    }
}

fn may_open_a_route(finding: &Finding) -> bool {
    finding.has_witness(Direction::Wider)
        && finding.effect.as_ref().is_none_or(|effect| effect.state != EffectState::Masked)
}

fn changed_target(finding: &Finding) -> Option<Target> {
    if let Some(moved) = &finding.moved {
        return Some(Target::new(TargetType::ScpTarget, &moved.account, None, None));
    }
    let target = finding.subject.as_ref()?;
    // A change in a group or a policy also gives a finding on each identity or level that has it.
    let bears_on_routes = target.target_type.row().holds == Holds::Guardrails
        || matches!(target.target_type, TargetType::Trust | TargetType::Role | TargetType::User);
    bears_on_routes.then(|| target.clone())
}

impl Estate<'_> {
    /// The targets whose change could open the route, the likeliest first.
    fn targets_on(&self, route: &Route) -> Vec<Target> {
        let mut targets = Vec::new();
        let mut accounts = Vec::new();
        for hop in &route.hops {
            if hop.to.target_type == TargetType::Role {
                targets.push(hop.to.as_type(TargetType::Trust));
            }
            targets.extend(hop.from.identity.clone());
            for role in &hop.via {
                targets.extend([role.as_type(TargetType::Trust), role.clone()]);
            }
            accounts.extend(hop.from.account().into_iter().chain(hop.to.owner()));
        }
        targets.push(route.administrator.clone());
        for account in accounts {
            for level_type in [TargetType::ScpTarget, TargetType::RcpTarget] {
                for level in self.levels(level_type, account).iter() {
                    targets.push(Target::new(level_type, &level.id, None, None));
                }
            }
        }
        targets
    }

    /// Puts the routes on a finding, those of outsiders and the shortest first.
    pub(super) fn tell(&self, mut routes: Vec<(&str, Route)>, finding: &mut Finding) {
        routes.sort_by_key(|(_, route)| (!self.is_outsider(&route.caller), route.hops.len()));
        let told = routes.iter().take(MAX_PATHS_PER_FINDING);
        finding.paths.extend(told.map(|(account, route)| self.path(account, route)));
        if routes.len() > MAX_PATHS_PER_FINDING {
            let rest = count(routes.len() - MAX_PATHS_PER_FINDING, "more path");
            finding.notes.push(format!(
                "the change opens {rest} to an administrator\n\
                 hint: `poldrift audit` lists every caller"
            ));
        }
        finding.tag(Tag::Escalation);
        finding.possible_tags.retain(|tag| *tag != Tag::Escalation);
    }

    pub(super) fn is_outsider(&self, caller: &Caller) -> bool {
        caller.account().is_none_or(|account| !self.accounts().contains(account))
    }

    pub(super) fn path(&self, account: &str, route: &Route) -> AccessPath {
        let ways: Vec<_> = route.hops.iter().map(|hop| hop.words.as_str()).collect();
        let (who, place) = (self.in_words(&route.caller, account), self.level_name(account));
        let mut sentence = if ways.is_empty() {
            format!("{who} is an administrator of account {place}")
        } else {
            format!("{who} can become administrator of account {place} by {}", ways.join(", then "))
        };
        let conditions = route.all_conditions();
        if !conditions.is_empty() {
            sentence = format!("{sentence}, if {}", conditions.join(" and "));
        }
        let steps = route.hops.iter().map(|hop| Step {
            from: hop.from.spell(self.partition()),
            to: self.arn_of(&hop.to).unwrap_or_default(),
            how: hop.actions.join(" + "),
            conditions: hop.conditions.clone(),
        });
        AccessPath { sentence, steps: steps.collect() }
    }

    /// A caller as the subject of a sentence about the account `here`.
    fn in_words(&self, caller: &Caller, here: &str) -> String {
        let outside = if self.is_outsider(caller) { "outside " } else { "" };
        let account =
            format!("{outside}account {}", self.level_name(caller.account().unwrap_or_default()));
        match (&caller.who, &caller.identity) {
            (_, Some(identity)) if identity.owner() == Some(here) => named(identity),
            (_, Some(identity)) => format!("{} of {account}", named(identity)),
            (Who::Stranger(_), None) => "any AWS account".to_owned(),
            (Who::Member(_) | Who::Named(Principal::Account(_)), None) => account,
            (Who::Named(Principal::Federated(provider)), None) => {
                format!(
                    "a user of {}",
                    provider.split_once("-provider/").map_or(provider.as_str(), |(_, name)| name)
                )
            }
            (Who::Named(_) | Who::OtherService, None) => caller.spell(self.partition()),
        }
    }
}
