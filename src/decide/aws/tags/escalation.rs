//! The `escalation` and `broad-data` tags: looks for the powers of the table among the gains.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::asker::{Asker, Question};
use super::powers::{Object, PASS_ROLE, POWERS, Power, ROLES, USERS};
use crate::decide::aws::action_groups::{ActionGroup, NamedAction};
use crate::decide::aws::one_way::{Gain, OneWaySearch, Proof};
use crate::decide::aws::solve::{Answer, Formula, OUT_OF_STEPS, Query};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Matcher, Pattern, Ruleset};
use crate::verdict::Tag;

/// Tells whether the role, user or group with an ARN is known not to be strong.
pub type IsWeak<'a> = &'a dyn Fn(&str) -> bool;

/// Keys that single out some resources of a service, by a part of their names.
const SELECTING_KEYS: [&str; 12] = [
    "resourcetag/",
    "s3:existingobjecttag/",
    "s3:buckettag/",
    "s3:dataaccesspoint",
    "s3:accessgrants",
    "secretsmanager:secretid",
    "kms:encryptioncontext:",
    "kms:grantisforawsresource",
    "kms:requestalias",
    "kms:resourcealiases",
    "lambda:principal",
    "aws:calledvia",
];

/// The actions of the table, as the catalog spells them.
pub static ACTIONS: LazyLock<Vec<NamedAction<'static>>> = LazyLock::new(|| {
    POWERS.iter().flat_map(|power| power.actions).map(|name| NamedAction::called(name)).collect()
});

/// For each of those actions, its place in `ACTIONS` and its power.
static POWER_OF: LazyLock<HashMap<&str, (usize, &Power)>> = LazyLock::new(|| {
    let powers = POWERS.iter().flat_map(|power| power.actions.iter().map(move |_| power));
    ACTIONS.iter().map(|action| action.name).zip(powers.enumerate()).collect()
});

/// Is an action newly allowed on one of these resources?
#[derive(Default)]
struct On {
    /// Empty for any resource.
    resources: Vec<Matcher>,
    except: Vec<Matcher>,
    /// Whether the request may not rely on a key or variable that singles out resources.
    is_unselective: bool,
    /// Whether the caller's own user is excepted, as in a policy that lets users rotate their keys.
    spares_own_user: bool,
    /// The service that a role is passed to, if that matters.
    passed_to: Option<[Matcher; 1]>,
}

impl On {
    fn pattern(text: &str) -> Self {
        Self { resources: vec![Matcher::Like(Pattern::arn(text))], ..Self::default() }
    }

    fn every(text: &str) -> Self {
        Self { is_unselective: true, ..Self::pattern(text) }
    }
}

impl Question for On {
    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        if !self.resources.is_empty() {
            query.require(Formula::resource_in(&self.resources));
        }
        query.require(!Formula::resource_in(&self.except));
        for tested in query.keys() {
            let key = tested.key.id();
            if self.is_unselective && SELECTING_KEYS.iter().any(|part| key.contains(part)) {
                query.require(tested.is_absent());
            }
            if let Some(service) = &self.passed_to
                && key == "iam:passedtoservice"
            {
                query.require(tested.is_in(service));
            }
        }
        let lists = group.live.iter().filter_map(|rule| rule.statement.resource.as_ref());
        for entry in lists.filter(|list| !list.negated).flat_map(|list| &list.entries) {
            let is_spared =
                self.spares_own_user && uses_variable(entry, |key| key == "aws:username");
            // A variable for the account or the region still leaves every resource there.
            let selects = self.is_unselective
                && uses_variable(entry, |key| {
                    !key.ends_with("account") && !key.ends_with("region")
                });
            if is_spared || selects {
                query.require(!Formula::resource_in(std::slice::from_ref(entry)));
            }
        }
    }
}

fn uses_variable(entry: &Matcher, is_wanted: impl Fn(&str) -> bool) -> bool {
    entry.template().is_some_and(|(pattern, _)| pattern.variables().any(|used| is_wanted(used.key)))
}

#[derive(Clone, Copy)]
pub struct PowerSearch<'t, 'a> {
    pub asker: Asker<'t, 'a>,
    pub is_weak: IsWeak<'t>,
}

impl<'a> PowerSearch<'_, 'a> {
    /// A gain that earns `tag`.
    pub fn find(&self, tag: Tag) -> Answer<Proof> {
        let mut candidates = Vec::new();
        for gain in &self.asker.gains.action_groups {
            for &action in gain.group.named_actions() {
                if let Some(&(place, power)) = POWER_OF.get(action.name)
                    && power.tag == tag
                {
                    candidates.push((place, power, gain, action));
                }
            }
        }
        candidates.sort_by_key(|(place, ..)| *place);
        Answer::first(
            candidates.into_iter().map(|(_, power, gain, action)| self.gains(power, gain, action)),
        )
    }

    fn gains(&self, power: &Power, gain: &Gain<'a>, action: NamedAction<'_>) -> Answer<Proof> {
        let ask = |on: &On| self.asker.ask(on, gain, Some(action));
        match power.object {
            Object::AnyOf(pattern) => ask(&On::pattern(pattern)),
            Object::Every(pattern) => ask(&On::every(pattern)),
            Object::EveryWith(pattern, second) => {
                let on = On::every(pattern);
                both(ask(&on), || self.new_side_allows(&[second], |asker| asker.best(&on)))
            }
            Object::PoliciesOf(pattern) => {
                let is_harmless = |arn: &str| !self.is_holder(arn) && self.stays_weak(arn);
                self.beyond_harmless(On::pattern(pattern), ask, is_harmless)
            }
            Object::Identity(pattern) => {
                let on = On { spares_own_user: pattern == USERS, ..On::pattern(pattern) };
                self.beyond_harmless(on, ask, |arn| self.is_holder(arn) || self.stays_weak(arn))
            }
            Object::WithPassedRole(service) => both(ask(&On::default()), || {
                self.new_side_allows(&[PASS_ROLE], |asker| {
                    let on =
                        On { passed_to: Some([Matcher::exactly(service)]), ..On::pattern(ROLES) };
                    let is_harmless = |arn: &str| self.is_holder(arn) || self.stays_weak(arn);
                    self.beyond_harmless(on, |on| asker.best(on), is_harmless)
                })
            }),
        }
    }

    /// Asks again, without each harmless identity that comes up, until another one does or none.
    fn beyond_harmless(
        &self,
        mut on: On,
        ask: impl Fn(&On) -> Answer<Proof>,
        is_harmless: impl Fn(&str) -> bool,
    ) -> Answer<Proof> {
        loop {
            match ask(&on) {
                Answer::Found(proof) if is_harmless(&proof.request.resource) => {
                    on.except.push(Matcher::exactly(&proof.request.resource));
                }
                answer => return answer,
            }
            if self.asker.search.charge_passes(8).is_err() {
                return Answer::Unsure(OUT_OF_STEPS.to_owned());
            }
        }
    }

    /// Whether `arn` is the role or user that has the policies.
    fn is_holder(&self, arn: &str) -> bool {
        let context = self.asker.search.context;
        context.rests_on_holder.set(true);
        let holder = context.scope.arn();
        holder.zip(Arn::parse(arn)).is_some_and(|(holder, other)| {
            let types = [holder, other].map(|arn| arn.resource.split('/').next());
            holder.account == other.account && holder.name() == other.name() && types[0] == types[1]
        })
    }

    /// Whether an identity is weak, and the new side cannot both raise it and act as it.
    fn stays_weak(&self, arn: &str) -> bool {
        let on = On { resources: vec![Matcher::exactly(arn)], ..On::default() };
        let may = |is_wanted: fn(Object) -> bool| {
            let powers = POWERS.iter().filter(|power| is_wanted(power.object));
            let actions: Vec<_> = powers.flat_map(|power| power.actions).copied().collect();
            !matches!(self.new_side_allows(&actions, |asker| asker.best(&on)), Answer::Impossible)
        };
        (self.is_weak)(arn)
            && !(may(|object| matches!(object, Object::PoliciesOf(_)))
                && may(|object| matches!(object, Object::Identity(_))))
    }

    /// Puts a question to all that the new side allows in `actions`, whether or not that is new.
    fn new_side_allows(
        &self,
        actions: &[&'static str],
        ask: impl FnOnce(Asker<'_, '_>) -> Answer<Proof>,
    ) -> Answer<Proof> {
        let nothing = Ruleset::default();
        let search =
            OneWaySearch::new(self.asker.search.context, &nothing, self.asker.search.new, true);
        let actions: Vec<_> = actions.iter().map(|name| NamedAction::called(name)).collect();
        let gains = search.gains_in(&actions);
        match ask(Asker { search: &search, gains: &gains }) {
            Answer::Impossible if gains.cut_short => Answer::Unsure(OUT_OF_STEPS.to_owned()),
            answer => answer,
        }
    }
}

/// The first answer, as far as the second bears it out.
fn both(first: Answer<Proof>, second: impl FnOnce() -> Answer<Proof>) -> Answer<Proof> {
    if matches!(first, Answer::Impossible) {
        return first;
    }
    match second() {
        Answer::Found(_) => first,
        other @ (Answer::Unsure(_) | Answer::Impossible) => other,
    }
}
