//! Goes through the callers and resources that a change can reach, until one is found to gain.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::gain::{Change, PATH_KEY_END, Subject, tests_path};
use super::trial::{Standing, Trial};
use crate::access::bucket::is_for_all;
use crate::access::caller::{Who, identity_of, is_session};
use crate::access::case::{Case, Given};
use crate::access::estate::Estate;
use crate::access::place::{Place, kind_of, resource_types};
use crate::access::policies::Held;
use crate::access::residue::owner_named;
use crate::decide::aws::Predicate;
use crate::finding::{Direction, Effect, EffectState, Finding, Tag, Witness};
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::arn::is_account_id;
use crate::policy::aws::{Effect as StatementEffect, Principal, Scope, Test};
use crate::util::{Pair, Which};

/// How many pairs of a caller and a resource are tried for one finding.
const MAX_TRIALS: usize = 8000;
/// How many resources a proof for one caller may rule out one by one.
const MAX_PLACES_IN_PROOF: usize = 32;

/// Breaks with the example, or with none once the trials are used up.
type Step = ControlFlow<Option<Box<Witness>>>;

/// How far from the owner a caller is. The furthest are tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Public,
    External,
    Inside,
}

pub struct Search<'a> {
    change: &'a Change<'a>,
    new: &'a Estate<'a>,
    /// The accounts that the settings trust.
    trusted: &'a [String],
    tags: &'a [Tag],
    hints: Rc<[Witness]>,
    trials: usize,
    masks: BTreeSet<String>,
    /// Why the gain is not proved to be masked for some caller.
    doubt: Option<String>,
    /// The furthest caller of a resource whose gain is not masked.
    furthest: Distance,
}

impl<'a> Search<'a> {
    pub fn new(change: &'a Change<'a>, trusted: &'a [String], finding: &'a Finding) -> Self {
        let wider = finding.witnesses.iter().filter(|own| own.direction == Direction::Wider);
        Self {
            change,
            new: change.estates[Which::Second],
            trusted,
            tags: &finding.tags,
            hints: wider.cloned().collect(),
            trials: 0,
            masks: BTreeSet::new(),
            doubt: None,
            furthest: Distance::Inside,
        }
    }

    pub fn effect(mut self) -> Effect {
        let step = match &self.change.subject {
            Subject::Identity(target) => self.holders(target),
            Subject::Resource(target) if target.target_type == TargetType::KeyGrants => {
                self.resource(&target.as_type(TargetType::Key))
            }
            Subject::Resource(target) => self.resource(target),
            Subject::Block(target) if target.target_type == TargetType::BucketAccess => {
                self.resource(&target.as_type(TargetType::Bucket))
            }
            Subject::Block(target) => self.under_block(target),
            Subject::Guardrail { level_type, target } => {
                self.accounts(*level_type, &self.accounts_under(*level_type, target))
            }
            Subject::Move { level_type, account } => self.moved(*level_type, account),
        };
        let mut effect = match (step, self.doubt.take()) {
            (Step::Break(Some(example)), _) => {
                Effect { example: Some(*example), ..Effect::new(EffectState::InForce) }
            }
            (Step::Break(None), _) => {
                return Effect::unknown(
                    "the change reaches too many callers and resources to try all",
                );
            }
            (Step::Continue(()), Some(reason)) => Effect::unknown(reason),
            (Step::Continue(()), None) if self.masks.is_empty() => {
                return Effect::unknown("no caller that is known gains by it now");
            }
            (Step::Continue(()), None) => Effect::new(EffectState::Masked),
        };
        let is_resource = matches!(self.change.subject, Subject::Resource(_) | Subject::Block(_));
        if is_resource && effect.state != EffectState::Masked && !self.masks.is_empty() {
            for (tag, distance) in
                [(Tag::Public, Distance::Public), (Tag::External, Distance::External)]
            {
                if self.furthest > distance && self.tags.contains(&tag) {
                    effect.masked_tags.push(tag);
                }
            }
        }
        effect.by = self.masks.into_iter().collect();
        effect
    }

    fn record(&mut self, standing: Standing) -> Step {
        self.trials += 1;
        match standing {
            Standing::InForce(example) => return Step::Break(Some(example)),
            Standing::Untouched => {}
            Standing::Masked(barriers) => self.masks.extend(barriers),
            Standing::Unsure(reason) => drop(self.doubt.get_or_insert(reason)),
        }
        if self.trials > MAX_TRIALS { Step::Break(None) } else { Step::Continue(()) }
    }

    fn places(&self, target: &Target) -> Pair<Place> {
        self.change.estates.map(|estate| estate.place(target))
    }

    fn who(&self, identity: &Target) -> Who {
        Who::Named(Principal::Aws(self.new.arn_of(identity).unwrap_or_default()))
    }

    /// The users and roles of an account, then its root user.
    fn members(&self, account: &str) -> Vec<Who> {
        let identities = self.new.identities_of(account).iter().map(|identity| self.who(identity));
        let rest = if self.new.lists_identities(account) {
            Who::Named(Principal::Account(account.to_owned()))
        } else {
            Who::Member(account.to_owned())
        };
        identities.chain([rest]).collect()
    }

    /// Tries the buckets of an account, or the snapshots of a region.
    fn under_block(&mut self, block: &Target) -> Step {
        let is_for_buckets = block.target_type == TargetType::AccountBlock;
        let blocked = if is_for_buckets { TargetType::Bucket } else { TargetType::EbsSnapshot };
        self.doubt = Some(format!("no {} that was read is opened by it now", blocked.row().noun));
        for target in self.new.targets(blocked) {
            if (&target.account, &target.region) == (&block.account, &block.region) {
                self.resource(target)?;
            }
        }
        Step::Continue(())
    }

    /// Tries everyone whom a resource's policy may let in.
    fn resource(&mut self, target: &Target) -> Step {
        let places = self.places(target);
        let parties = self.new.parties(&places.each_ref());
        let owner = places[Which::Second].account();
        let serves_outsider = self.names_outside_source(&places[Which::Second]);
        let (services, named): (Vec<_>, Vec<_>) =
            parties.singles.iter().cloned().partition(|who| *who == Who::OtherService);
        // What a narrower policy releases matters most where it goes to a named outsider.
        let distances = if self.hints.is_empty() {
            [Distance::External, Distance::Public, Distance::Inside]
        } else {
            [Distance::Public, Distance::External, Distance::Inside]
        };
        for distance in distances {
            let members = parties.accounts().cloned().map(Who::Member);
            // A real identity makes a better example than a service that no policy names.
            for class in named.iter().cloned().chain(members).chain(services.iter().cloned()) {
                let own = if class == Who::OtherService && serves_outsider {
                    Distance::External
                } else {
                    self.distance(&class, owner)
                };
                if own == distance {
                    self.class_at(&class, distance, &places)?;
                }
            }
        }
        Step::Continue(())
    }

    /// Whether a policy lets any service in that acts for an outside account.
    fn names_outside_source(&self, place: &Place) -> bool {
        let statements = place.policy.iter().flat_map(Held::statements);
        let grants =
            statements.filter(|own| own.effect == StatementEffect::Allow && is_for_all(own));
        let tests = grants.flat_map(|own| &own.conditions);
        let mut sources =
            tests.filter(|own| own.key.id().starts_with("aws:source")).flat_map(|own| {
                if let Test::Values { values, .. } = &own.test { &values[..] } else { &[] }
            });
        sources.any(|source| {
            owner_named(source).filter(|id| is_account_id(id)).is_some_and(|id| {
                self.distance(&Who::Member(id), place.account()) == Distance::External
            })
        })
    }

    /// Tries one caller, or each member of an account.
    fn class_at(&mut self, class: &Who, distance: Distance, places: &Pair<Place>) -> Step {
        let hints = Rc::clone(&self.hints);
        let callers = if let Who::Member(account) = class {
            // What holds for any member holds for each, unless SCPs and RCPs spare it.
            match Trial::new(self.change, class, &hints).prove(places) {
                Ok(standing @ Standing::Masked(_)) => {
                    self.record(standing)?;
                    self.members(account).into_iter().filter(is_service_linked).collect()
                }
                Ok(standing) => return self.record(standing),
                Err(_) => self.members(account),
            }
        } else {
            vec![class.clone()]
        };
        for who in callers {
            let standing = Trial::new(self.change, &who, &hints).at(places);
            if matches!(standing, Standing::InForce(_) | Standing::Unsure(_)) {
                self.furthest = self.furthest.min(distance);
            }
            self.record(standing)?;
        }
        Step::Continue(())
    }

    fn distance(&self, who: &Who, owner: Option<&str>) -> Distance {
        let account = match who {
            Who::Stranger(_) | Who::Named(Principal::Anyone | Principal::Federated(_)) => {
                return Distance::Public;
            }
            // Under a grant that is not public, a service is let in for whom a condition names.
            Who::OtherService if self.tags.contains(&Tag::Public) => return Distance::Inside,
            Who::OtherService => None,
            Who::Named(principal) => principal.account(),
            Who::Member(account) => Some(account.as_str()),
        };
        let is_trusted = |id: &str| self.trusted.iter().any(|own| own == id);
        if account.is_some_and(|id| Some(id) == owner || self.new.is_member(id) || is_trusted(id)) {
            Distance::Inside
        } else {
            Distance::External
        }
    }

    /// Tries the identity, or each one that has the group or managed policy.
    fn holders(&mut self, target: &Target) -> Step {
        if matches!(target.target_type, TargetType::Role | TargetType::User) {
            return self.callers(&[self.who(target)]);
        }
        let accounts = match target.owner() {
            Some(owner) => vec![owner.to_owned()],
            None => self.new.accounts().iter().cloned().collect(),
        };
        let mut holders = Vec::new();
        for account in &accounts {
            if !self.new.lists_identities(account) {
                self.doubt.get_or_insert(format!(
                    "the users and roles of account {account} were not all read"
                ));
            }
            for identity in self.new.identities_of(account) {
                if self.change.estates.iter().any(|estate| estate.refers_to(identity, target)) {
                    holders.push(self.who(identity));
                }
            }
        }
        self.callers(&holders)
    }

    /// Tries each caller on whatever resources it gains.
    fn callers(&mut self, callers: &[Who]) -> Step {
        let hints = Rc::clone(&self.hints);
        let mut unsettled = Vec::new();
        for who in callers {
            let trial = Trial::new(self.change, who, &hints);
            if !self.settle(&trial)? {
                unsettled.push(trial);
            }
        }
        // What is left may need a resource whose own policy lets the caller in.
        for trial in &unsettled {
            for target in self.new.resources_for(trial.account()) {
                let kind = kind_of(target.target_type);
                let scope = Scope::new(kind, self.new.arn_of(target).as_deref(), target.owner());
                let outlines =
                    Which::BOTH.map(|_| Place { scope: scope.clone(), ..Place::default() });
                if trial.gain(&outlines).is_false() {
                    self.record(Standing::Untouched)?;
                } else {
                    self.caller_at(trial, target)?;
                }
            }
        }
        Step::Continue(())
    }

    /// Continues with whether the caller's gain is proved to be masked, or to be nothing.
    fn settle(&mut self, trial: &Trial<'_>) -> ControlFlow<Option<Box<Witness>>, bool> {
        let anywhere = Pair::<Place>::default();
        let mut left = match trial.prove(&anywhere) {
            Ok(standing) => return self.record(standing).map_continue(|()| true),
            Err(left) => left,
        };
        if let Some(example) = trial.example_anywhere() {
            return ControlFlow::Break(Some(Box::new(example)));
        }
        // The gain may lie on a few resources, each with barriers of its own.
        for _ in 0..MAX_PLACES_IN_PROOF {
            let Some(request) = left.possibly().find(&Scope::default(), Some) else { break };
            let place = self.new.locate(&request.action, &request.resource, None);
            let Some(target) = place.target.as_ref().filter(|_| place.exists) else { break };
            self.caller_at(trial, target)?;
            left = left.and(!self.requests_at(&place));
        }
        let is_settled = left.is_impossible();
        if !is_settled {
            self.record(trial.unsure(&anywhere))?;
        }
        ControlFlow::Continue(is_settled)
    }

    /// Tries a caller on one resource, and each session of it that the resource's policy names.
    fn caller_at(&mut self, trial: &Trial<'_>, target: &Target) -> Step {
        let places = self.places(target);
        self.record(trial.at(&places))?;
        for who in self.new.parties(&places.each_ref()).singles {
            if let Who::Named(principal) = &who
                && is_session(principal)
                && identity_of(principal).as_ref() == trial.identity()
            {
                self.record(Trial::new(self.change, &who, &[]).at(&places))?;
            }
        }
        Step::Continue(())
    }

    fn requests_at(&self, place: &Place) -> Predicate {
        let caller = self.new.caller(Who::OtherService);
        Case { estate: self.new, caller: &caller, place, given: &Given::default() }.is_at_place()
    }

    /// The accounts that an SCP or RCP, or one level's list of them, binds on either side.
    fn accounts_under(&self, level_type: TargetType, target: &Target) -> Vec<String> {
        let is_under = |account: &&String| {
            self.change.estates.iter().any(|estate| {
                estate.levels(level_type, account).iter().any(|level| {
                    (target.target_type == level_type && level.id == target.name)
                        || level.policies.iter().any(|policy| policy.through.contains(target))
                })
            })
        };
        self.new.accounts().iter().filter(is_under).cloned().collect()
    }

    /// Tries what the account's new guardrails allow, and each resource that tests its path.
    fn moved(&mut self, level_type: TargetType, account: &str) -> Step {
        self.accounts(level_type, &[account.to_owned()])?;
        if level_type == TargetType::RcpTarget {
            return Step::Continue(());
        }
        for target in resource_types().flat_map(|own| self.new.targets(own)) {
            if self.may_test_path(target) {
                self.resource(target)?;
            }
        }
        Step::Continue(())
    }

    /// Whether a resource's policy, or an RCP that binds it, may test a path in the organization.
    fn may_test_path(&self, target: &Target) -> bool {
        let mut is_found = false;
        if let Some(content) = self.new.find(target).content() {
            content.each_document(&mut |document| {
                is_found |= document.text.to_ascii_lowercase().contains(PATH_KEY_END);
            });
        }
        let rcps = target.owner().map(|owner| self.new.levels(TargetType::RcpTarget, owner));
        let policies = rcps.iter().flat_map(|levels| levels.iter()).flat_map(|own| &own.policies);
        is_found || policies.flat_map(Held::statements).any(|statement| tests_path(statement))
    }

    fn accounts(&mut self, level_type: TargetType, accounts: &[String]) -> Step {
        let management = self.new.organization().management_account.as_ref();
        if !self.new.has_tree() {
            self.doubt.get_or_insert("the organization's accounts were not read".to_owned());
        }
        for account in accounts.iter().filter(|account| Some(*account) != management) {
            if level_type == TargetType::ScpTarget {
                self.callers_in(account)?;
            } else {
                self.resources_in(account)?;
            }
        }
        Step::Continue(())
    }

    fn callers_in(&mut self, account: &str) -> Step {
        let member = Trial::new(self.change, &Who::Member(account.to_owned()), &[]);
        match member.prove(&Pair::default()) {
            Ok(standing) => self.record(standing),
            Err(_) => {
                let mut members = self.members(account);
                members.retain(|who| !is_service_linked(who));
                self.callers(&members)
            }
        }
    }

    fn resources_in(&mut self, account: &str) -> Step {
        let known = self.new.accounts();
        let without_account =
            [Principal::Anyone, Principal::Federated(String::new())].map(Who::Named);
        let classes = (without_account.into_iter())
            .chain([Who::Stranger(Rc::clone(known)), Who::OtherService])
            .chain(known.iter().cloned().map(Who::Member));
        let places = Which::BOTH.map(|_| Place::in_account(account));
        let mut is_proved = true;
        for class in classes {
            let trial = Trial::new(self.change, &class, &[]);
            let standing = trial.prove(&places).unwrap_or_else(|_| {
                is_proved = false;
                trial.unsure(&places)
            });
            self.record(standing)?;
        }
        if is_proved {
            return Step::Continue(());
        }
        for target in resource_types().flat_map(|own| self.new.targets(own)) {
            if target.owner() == Some(account) {
                self.resource(target)?;
            }
        }
        self.callers(&self.members(account))
    }
}

fn is_service_linked(who: &Who) -> bool {
    matches!(who, Who::Named(Principal::Aws(arn)) if crate::access::caller::is_service_linked(arn))
}
