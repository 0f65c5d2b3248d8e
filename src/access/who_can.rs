//! `who-can`: every caller that can make a request, itself or through roles that it can assume.
//!
//! The context stays open. For each caller the solver proves that no context allows the request,
//! or that every context does. Failing both, the caller is listed with the conditions that decide.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use serde::Serialize;

use super::caller::{Caller, Who};
use super::case::{Case, Given};
use super::estate::Estate;
use super::place::Place;
use super::weigh::Weighing;
use crate::decide::aws::Predicate;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::{Key, Principal, Request, Statement};

#[derive(Serialize)]
pub struct Answer {
    pub principals: Vec<Entry>,
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    pub principal: String,
    /// The roles that it assumes on the way, in order.
    pub via: Vec<String>,
    /// What the access depends on. Empty if it holds in every context.
    pub conditions: Vec<String>,
}

/// A caller that can make one request, and the conditions on that.
#[derive(Clone)]
pub(super) struct Admitted {
    pub caller: Caller,
    /// `false` if only a policy of the estate that was not read could grant the request.
    pub is_granted: bool,
    pub conditions: Vec<String>,
}

/// The principal of `request` is ignored.
pub fn who_can(estate: &Estate<'_>, request: &Request) -> Answer {
    let owner = request.values("aws:resourceaccount").first().map(String::as_str);
    let place = estate.locate(&request.action, &request.resource, owner);
    let given = Given {
        context: request.context.clone(),
        ..Given::doing(&request.action, &request.resource)
    };
    let direct = estate.admitted(&place, |_| given.clone());

    // What is given about the resource says nothing of the roles on the way.
    let mut on_the_way = given.clone();
    on_the_way.context.retain(|key, _| !key.id().contains(":resource"));
    let mut chains = Chains { estate, given: on_the_way, assumers: BTreeMap::new() };
    // A longer way that always works says more than a shorter one that may.
    let mut entries = chains.follow(&direct, |conditions| conditions.is_empty());
    for (name, entry) in chains.follow(&direct, |_| true) {
        entries.entry(name).or_insert(entry);
    }
    let mut principals: Vec<_> = entries.into_values().collect();
    principals.sort_by_key(|entry| entry.via.len());

    let anonymous = estate.caller(Who::Named(Principal::Anyone));
    let case = Case { estate, caller: &anonymous, place: &place, given: &given };
    let notes = case.about_place().into_iter().chain(case.about_grants());
    let notes = notes.chain(case.about_acl()).chain(case.assumptions()).collect();
    Answer { principals, notes }
}

struct Chains<'a> {
    estate: &'a Estate<'a>,
    given: Given,
    assumers: BTreeMap<Target, Vec<Admitted>>,
}

impl Chains<'_> {
    /// Walks back from the callers in `direct`, breadth first, over the steps that `counts` takes.
    fn follow(
        &mut self,
        direct: &[Admitted],
        counts: fn(&[String]) -> bool,
    ) -> BTreeMap<String, Entry> {
        let estate = self.estate;
        let mut entries = BTreeMap::new();
        let mut queue = VecDeque::new();
        let mut add = |step: &Admitted, next: Option<&Entry>, queue: &mut VecDeque<_>| {
            let principal = step.caller.spell(estate.partition());
            if !counts(&step.conditions) || entries.contains_key(&principal) {
                return;
            }
            let mut entry =
                Entry { principal, via: Vec::new(), conditions: step.conditions.clone() };
            if let Some(next) = next {
                entry.via = [std::slice::from_ref(&next.principal), &next.via].concat();
                let further = next.conditions.iter().filter(|one| !step.conditions.contains(one));
                entry.conditions.extend(further.cloned());
            }
            if let Some(role) =
                step.caller.identity.clone().filter(|own| own.target_type == TargetType::Role)
            {
                queue.push_back((role, entry.clone()));
            }
            entries.insert(entry.principal.clone(), entry);
        };
        for step in direct {
            add(step, None, &mut queue);
        }
        while let Some((role, next)) = queue.pop_front() {
            let assumers = self
                .assumers
                .entry(role)
                .or_insert_with_key(|role| estate.assumers(role, &self.given));
            for step in assumers {
                add(step, Some(&next), &mut queue);
            }
        }
        entries
    }
}

impl Estate<'_> {
    /// The callers that can assume `role`. Of `given`, only the context counts.
    pub(super) fn assumers(&self, role: &Target, given: &Given) -> Vec<Admitted> {
        let place = self.place(&role.as_type(TargetType::Trust));
        if !place.exists {
            return Vec::new();
        }
        let arn = self.arn_of(role).unwrap_or_default();
        self.admitted(&place, |caller| Given {
            context: given.context.clone(),
            ..Given::doing(assuming_action(caller), &arn)
        })
    }

    /// Everyone who can make the request that `request_of` gives for them.
    fn admitted(&self, place: &Place, request_of: impl Fn(&Caller) -> Given) -> Vec<Admitted> {
        let parties = self.parties(&[place]);
        let mut admitted = Vec::new();
        let mut seen = BTreeSet::new();
        let mut try_caller = |caller: Caller| {
            let given = request_of(&caller);
            let case = Case { estate: self, caller: &caller, place, given: &given };
            let Some(weighing) = case.weigh_if_granted() else { return };
            if !seen.insert(caller.who.clone()) {
                return;
            }
            let Some(mut conditions) = case.conditions(&weighing) else { return };
            if matches!(caller.who, Who::Stranger(_)) {
                conditions.insert(0, "the request is signed, by any AWS account".to_owned());
            }
            let is_granted = conditions.is_empty() || case.is_granted(&weighing);
            admitted.push(Admitted { caller, is_granted, conditions });
        };
        for who in &parties.singles {
            try_caller(self.caller(who.clone()));
        }
        for (position, account) in parties.accounts().enumerate() {
            let member = self.caller(Who::Member(account.clone()));
            // No identity has more than a member whose own policies allow everything.
            let given = request_of(&member);
            let case = Case { estate: self, caller: &member, place, given: &given };
            if !case.may_be_granted() {
                continue;
            }
            // Most roles are assumed from one or two accounts, whose policies are worth keeping.
            if position > 1 {
                self.trim();
            }
            for identity in self.identities_of(account) {
                try_caller(self.caller_of(identity));
            }
            if !self.lists_identities(account) {
                try_caller(member);
            }
        }
        admitted
    }
}

pub(super) fn assuming_action(caller: &Caller) -> &'static str {
    match caller.principal() {
        Some(Principal::Federated(name)) if name.contains(":saml-provider/") => {
            "sts:AssumeRoleWithSAML"
        }
        Some(Principal::Federated(_)) => "sts:AssumeRoleWithWebIdentity",
        Some(_) | None => "sts:AssumeRole",
    }
}

impl Case<'_> {
    /// Whether a policy that was read grants the request, or an outsider's own policies could.
    fn is_granted(self, weighing: &Weighing) -> bool {
        let is_outside =
            self.caller.account().is_some_and(|id| !self.estate.accounts().contains(id));
        is_outside || !weighing.granted.surely().is_false()
    }

    /// Like `conditions`, but `None` also where no policy that was read grants the request.
    pub(super) fn granted_on(self) -> Option<Vec<String>> {
        let weighing = self.weigh_if_granted()?;
        if self.is_granted(&weighing) { self.conditions(&weighing) } else { None }
    }

    /// What the request depends on. `None` if it is proved to be denied in every context.
    fn conditions(self, weighing: &Weighing) -> Option<Vec<String>> {
        let allowed = weighing.allowed();
        if allowed.is_false() || allowed.is_true() {
            return allowed.is_true().then(Vec::new);
        }
        if self.is_at_place().and(allowed.clone()).is_impossible() {
            return None;
        }
        if self.is_at_place().and(!allowed.clone()).is_impossible() {
            return Some(Vec::new());
        }
        Some(phrases(&allowed, true, weighing))
    }
}

/// Words for "`predicate` is `wanted`", as a list of phrases that must all hold.
fn phrases(predicate: &Predicate, wanted: bool, weighing: &Weighing) -> Vec<String> {
    let negation = if wanted { "" } else { "not " };
    let phrase = match (predicate, wanted) {
        (Predicate::Not(inner), _) => return phrases(inner, !wanted, weighing),
        (Predicate::All(parts), true) | (Predicate::Any(parts), false) => {
            return distinct(parts.iter().flat_map(|part| phrases(part, wanted, weighing)));
        }
        (Predicate::All(parts) | Predicate::Any(parts), _) => {
            let options = parts.iter().map(|part| match &phrases(part, wanted, weighing)[..] {
                [only] => only.clone(),
                several => format!("({})", several.join(" and ")),
            });
            match &distinct(options)[..] {
                [only] => only.clone(),
                several => format!("either {}", several.join(" or ")),
            }
        }
        (Predicate::Unknown(why), _) => format!("not known: {why}"),
        (Predicate::Condition(statement, condition), _) => {
            format!("{negation}{}", condition_text(statement, &condition.key, weighing))
        }
        (Predicate::Resource(statement, _), _) => {
            let keys: Vec<_> = statement.variables.iter().map(Key::spelling).collect();
            format!("{negation}the resource is the one that {} selects", keys.join(" and "))
        }
        (Predicate::Action(_) | Predicate::ActionIn(_) | Predicate::ResourceIn(_), _) => {
            format!("{negation}a certain action or resource")
        }
    };
    vec![phrase]
}

fn distinct(phrases: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    phrases.filter(|phrase| seen.insert(phrase.clone())).collect()
}

/// The statement's tests of one key, as its author wrote them: `aws:SourceVpce StringEquals "vpce-1"`.
fn condition_text(statement: &Rc<Statement>, key: &Key, weighing: &Weighing) -> String {
    let cited = weighing.cited.iter().find(|cited| Rc::ptr_eq(&cited.statement, statement));
    let Some(cited) = cited.filter(|cited| !cited.policy.document.sensitive) else {
        return format!("a condition on {}", key.spelling());
    };
    let written = cited.policy.written(statement);
    let mut tests = Vec::new();
    for (operator, keys) in written["Condition"].as_object().into_iter().flatten() {
        for (name, values) in keys.as_object().into_iter().flatten() {
            if name.eq_ignore_ascii_case(key.id()) {
                tests.push(format!("{name} {operator} {values}"));
            }
        }
    }
    if tests.len() == 1 { tests.remove(0) } else { format!("({})", tests.join(" and ")) }
}
