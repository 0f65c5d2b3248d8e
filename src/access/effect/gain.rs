//! The requests to which one changed target gives a better answer than before.

use std::rc::Rc;

use crate::access::case::Case;
use crate::access::estate::{Estate, Holdings};
use crate::access::policies::{Held, Text};
use crate::access::weigh::Naming;
use crate::decide::aws::Predicate;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::{Effect, Statement};
use crate::util::{Pair, Which};

/// How `aws:PrincipalOrgPaths` and `aws:ResourceOrgPaths` end, in lower case.
pub const PATH_KEY_END: &str = "orgpaths";

/// What has changed.
pub enum Subject {
    /// A user, role, group or managed policy.
    Identity(Target),
    /// The policy, the grants or the shares of a resource.
    Resource(Target),
    /// The ACL and block of a bucket, or a block of all buckets or snapshots.
    Block(Target),
    /// An SCP or RCP, or the list of those on one level.
    Guardrail { level_type: TargetType, target: Target },
    /// The place of an account in its organization.
    Move { level_type: TargetType, account: String },
}

pub struct Change<'a> {
    pub estates: Pair<&'a Estate<'a>>,
    pub subject: Subject,
}

/// May hold for more requests than really gain, and never for fewer.
pub struct Gain {
    /// What the caller's own policies newly allow. A boundary limits that, whatever the resource.
    pub granted: Predicate,
    /// All else that is newly allowed, or no longer stopped.
    pub freed: Predicate,
}

impl Gain {
    pub fn whole(&self) -> Predicate {
        self.granted.clone().or(self.freed.clone())
    }
}

/// One layer on both sides, and which of its policies the change is about.
struct Versions<'a> {
    cases: Pair<Case<'a>>,
    policies: Pair<&'a [Held]>,
    /// `None` is all of them.
    only: Option<&'a Target>,
}

impl Change<'_> {
    pub fn gain(&self, cases: Pair<Case<'_>>) -> Gain {
        let freed = match &self.subject {
            Subject::Identity(target) => return identity_gain(cases, target),
            Subject::Resource(target) => {
                let policies = cases.map(|case| &case.place.policy[..]);
                let layer = Versions { cases, policies, only: Some(target) };
                let allowed = Predicate::any(Naming::ALL.map(|least| layer.newly_allowed(least)));
                Predicate::any([allowed, layer.no_longer_denied(), unrestricted(cases)])
            }
            Subject::Block(_) => {
                let [old, new] = cases.map(Case::acl_grants);
                new.and(!old).or(unrestricted(cases))
            }
            Subject::Guardrail { level_type, target } => {
                guardrail_gain(cases, *level_type, Some(target))
            }
            Subject::Move { level_type: TargetType::ScpTarget, .. } => {
                guardrail_gain(cases, TargetType::ScpTarget, None).or(path_gain(cases))
            }
            Subject::Move { level_type, .. } => guardrail_gain(cases, *level_type, None),
        };
        Gain { granted: Predicate::FALSE, freed }
    }
}

fn identity_gain(cases: Pair<Case<'_>>, target: &Target) -> Gain {
    let nothing = Holdings::default();
    let holdings = cases.map(|case| case.caller.holdings().unwrap_or(&nothing));
    // A user's own finding covers its groups too.
    let is_shared = matches!(target.target_type, TargetType::Group | TargetType::ManagedPolicy);
    let only = is_shared.then_some(target);
    let grants = Versions { cases, policies: holdings.map(|own| &own.grants[..]), only };
    let boundary = Versions { cases, policies: holdings.map(|own| own.boundary.as_slice()), only };
    let unbounded = match boundary.policies {
        [[], _] => Predicate::FALSE,
        [_, []] => (!is_shared).into(),
        [_, _] => boundary.newly_allowed(Naming::Account).or(boundary.no_longer_denied()),
    };
    Gain {
        granted: grants.newly_allowed(Naming::Account),
        freed: grants.no_longer_denied().or(unbounded),
    }
}

/// What a resource's policy allows, and a block of public access has stopped restricting.
fn unrestricted(cases: Pair<Case<'_>>) -> Predicate {
    let [was_shut_out, is_shut_out] = cases
        .map(|case| Predicate::any(case.restrictions().into_iter().map(|(_, applies)| applies)));
    if was_shut_out.is_false() {
        return was_shut_out;
    }
    let new = cases[Which::Second];
    Predicate::all([
        was_shut_out,
        !is_shut_out,
        new.says(&new.place.policy, Effect::Allow, Naming::Account),
    ])
}

fn guardrail_gain(
    cases: Pair<Case<'_>>,
    level_type: TargetType,
    only: Option<&Target>,
) -> Predicate {
    let new = cases[Which::Second];
    let account =
        if level_type == TargetType::ScpTarget { new.caller.account() } else { new.owner() };
    let Some(account) = account else { return Predicate::FALSE };
    let [old_levels, new_levels] = cases.map(|case| case.estate.levels(level_type, account));
    let mut parts = Vec::new();
    for old in old_levels.iter() {
        let same = new_levels.iter().find(|level| level.id == old.id);
        let policies = [&old.policies[..], same.map_or(&[][..], |level| &level.policies)];
        let level = Versions { cases, policies, only };
        parts.push(level.no_longer_denied());
        if level_type == TargetType::ScpTarget {
            parts.push(match same {
                Some(_) => level.newly_allowed(Naming::Account),
                None => !level.says(Which::First, Effect::Allow, Naming::Account),
            });
        }
    }
    Predicate::any(parts)
}

pub fn tests_path(statement: &Statement) -> bool {
    statement.conditions.iter().any(|condition| condition.key.id().ends_with(PATH_KEY_END))
}

/// What a statement newly allows or no longer denies, since a path in the organization has changed.
fn path_gain([old, new]: Pair<Case<'_>>) -> Predicate {
    let scps = new.caller.account().map(|id| new.estate.levels(TargetType::ScpTarget, id));
    let rcps = new.owner().map(|id| new.estate.levels(TargetType::RcpTarget, id));
    let levels = scps.iter().chain(&rcps).flat_map(|levels| levels.iter());
    let own =
        new.caller.holdings().into_iter().flat_map(|own| own.grants.iter().chain(&own.boundary));
    let policies = levels.flat_map(|level| &level.policies).chain(own).chain(&new.place.policy);
    let statements = policies.flat_map(Held::statements).filter(|statement| tests_path(statement));
    Predicate::any(statements.map(|statement| {
        let [before, after] = [old, new].map(|case| case.applies(statement, Naming::Account));
        if statement.effect == Effect::Allow { after.and(!before) } else { before.and(!after) }
    }))
}

impl Versions<'_> {
    fn says(&self, which: Which, effect: Effect, least: Naming) -> Predicate {
        self.cases[which].says(self.policies[which], effect, least)
    }

    fn changed_policies(&self, which: Which) -> Vec<Held> {
        let is_changed =
            |policy: &&Held| self.only.is_none_or(|target| policy.through.contains(target));
        self.policies[which].iter().filter(is_changed).cloned().collect()
    }

    /// Holds if a statement with this effect applies that only one side has.
    fn only_on(&self, which: Which, effect: Effect, least: Naming) -> Predicate {
        let others = self.policies[which.other()];
        let mut parts = Vec::new();
        for policy in self.changed_policies(which) {
            if let Text::Unread(why) = &policy.text {
                let is_same = |other: &Held| {
                    other.label == policy.label
                        && matches!(&other.text, Text::Unread(own) if own == why)
                };
                if !others.iter().any(is_same) {
                    parts.push(Predicate::Unknown(format!("{} {why}", policy.label)));
                }
            }
            for statement in policy.statements().iter().filter(|own| own.effect == effect) {
                let mut kept = others.iter().flat_map(Held::statements);
                if !kept.any(|other| Rc::ptr_eq(other, statement) || other == statement) {
                    parts.push(self.cases[which].applies(statement, least));
                }
            }
        }
        Predicate::any(parts)
    }

    /// Holds unless a Deny of the changed policies themselves applies. That is no mask.
    fn is_not_taken_back(&self) -> Predicate {
        let own = self.changed_policies(Which::Second);
        !self.cases[Which::Second].says(&own, Effect::Deny, Naming::Account)
    }

    fn newly_allowed(&self, least: Naming) -> Predicate {
        let added = self.only_on(Which::Second, Effect::Allow, least);
        if added.is_false() {
            return added;
        }
        Predicate::all([
            added,
            !self.says(Which::First, Effect::Allow, least),
            self.is_not_taken_back(),
        ])
    }

    fn no_longer_denied(&self) -> Predicate {
        let removed = self.only_on(Which::First, Effect::Deny, Naming::Account);
        if removed.is_false() { removed } else { removed.and(self.is_not_taken_back()) }
    }
}
