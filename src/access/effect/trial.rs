//! Tries a change on one caller: proves that barriers stop its gain, or finds an example of it.

use std::collections::BTreeSet;

use super::gain::Change;
use crate::access::caller::{Caller, Rights, Who};
use crate::access::can::obstacles;
use crate::access::case::{Case, Given, Unstated};
use crate::access::place::Place;
use crate::access::weigh::{Barrier, Layer};
use crate::decide::aws::Predicate;
use crate::finding::{Direction, Witness};
use crate::inventory::aws::Target;
use crate::policy::aws::{
    ContextValue, Effect, Matcher, Outcome, Pattern, Principal, Request, Scope, catalog,
};
use crate::util::{Pair, Which};
use crate::verdict::STRANGER_ACCOUNT;

/// Tried where the gain covers every action, so that the solver could only make one up.
const FAMILIAR_ACTIONS: [&str; 4] =
    ["s3:GetObject", "ec2:TerminateInstances", "iam:CreateRole", "logs:PutLogEvents"];

/// How many real actions are tried in the place of one that the solver made up.
const MAX_REAL_ACTIONS: usize = 40;

/// What a change comes to for one caller.
pub enum Standing {
    Untouched,
    /// These barriers together stop all of the gain.
    Masked(Vec<String>),
    InForce(Box<Witness>),
    /// Neither was shown, for this reason.
    Unsure(String),
}

pub struct Trial<'a> {
    change: &'a Change<'a>,
    callers: Pair<Caller>,
    /// The finding's own witnesses, whose actions and resources make the best examples.
    hints: &'a [Witness],
}

impl<'a> Trial<'a> {
    pub fn new(change: &'a Change<'a>, who: &Who, hints: &'a [Witness]) -> Self {
        let known = change.estates[Which::Second].accounts();
        let callers = change.estates.map(|estate| {
            let mut caller = estate.caller(who.clone());
            // An outsider's own administrators can grant it whatever it is offered.
            if caller.account().is_some_and(|account| !known.contains(account)) {
                caller.rights = Rights::Everything;
            }
            caller
        });
        Self { change, callers, hints }
    }

    pub fn identity(&self) -> Option<&Target> {
        self.callers[Which::Second].identity.as_ref()
    }

    pub fn account(&self) -> Option<&str> {
        self.callers[Which::Second].account()
    }

    fn cases<'c>(&'c self, places: &'c Pair<Place>, given: &'c Given) -> Pair<Case<'c>> {
        Which::BOTH.map(|which| Case {
            estate: self.change.estates[which],
            caller: &self.callers[which],
            place: &places[which],
            given,
        })
    }

    /// The requests at `places` that gain.
    pub fn gain(&self, places: &Pair<Place>) -> Predicate {
        let given = Given::at(&places[Which::Second]);
        let cases = self.cases(places, &given);
        self.change.gain(cases).whole().and(cases[Which::Second].is_at_place())
    }

    /// `Err` holds the part of the gain that passes every barrier, which may be some request.
    pub fn prove(&self, places: &Pair<Place>) -> Result<Standing, Predicate> {
        let given = Given::at(&places[Which::Second]);
        let cases = self.cases(places, &given);
        let new = cases[Which::Second];
        let parts = self.change.gain(cases);
        let gain = parts.whole().and(new.is_at_place());
        if gain.is_impossible() {
            return Ok(Standing::Untouched);
        }
        let mut barriers = new.weigh().barriers;
        if new.place.target.is_none() {
            // The resource is open, and its policy may grant past the boundary.
            for barrier in
                barriers.iter_mut().filter(|own| own.layer == Layer::Boundary && own.is_allow_list)
            {
                barrier.passes = barrier.passes.clone().or(parts.freed.clone());
            }
        }
        let left = |barriers: &[Barrier]| {
            Predicate::all(barriers.iter().map(|barrier| barrier.passes.clone())).and(gain.clone())
        };
        if barriers.is_empty() || !left(&barriers).is_impossible() {
            return Err(left(&barriers));
        }
        // Leaves out each barrier that the proof can do without.
        for index in (0..barriers.len()).rev() {
            let barrier = barriers.remove(index);
            if barriers.is_empty() || !left(&barriers).is_impossible() {
                barriers.insert(index, barrier);
            }
        }
        Ok(Standing::Masked(barriers.into_iter().map(|barrier| barrier.name).collect()))
    }

    /// The standing at one resource, whose policy is known.
    pub fn at(&self, places: &Pair<Place>) -> Standing {
        self.prove(places).unwrap_or_else(|_| {
            let example = self.example_at(places);
            example
                .map_or_else(|| self.unsure(places), |example| Standing::InForce(Box::new(example)))
        })
    }

    pub fn unsure(&self, places: &Pair<Place>) -> Standing {
        let given = Given::at(&places[Which::Second]);
        let rises = rises(self.change, self.cases(places, &given));
        let unknowns =
            rises.leaves().into_iter().filter(|(leaf, _)| matches!(leaf, Predicate::Unknown(_)));
        let reason = unknowns.flat_map(|(leaf, _)| obstacles(leaf)).next();
        Standing::Unsure(reason.unwrap_or_else(|| {
            "no limit stops all of the gain, and no request was found that it lets through: what it \
             allows may have been allowed already, or may need another policy too"
                .to_owned()
        }))
    }

    fn example_at(&self, places: &Pair<Place>) -> Option<Witness> {
        let place = &places[Which::Second];
        let open = Given::at(place);
        let is_seen =
            |hint: &&Witness| place.scope.sees(&hint.action.to_ascii_lowercase(), &hint.resource);
        let mut hinted = self.hints.iter().filter(is_seen);
        if let Some(example) =
            hinted.find_map(|hint| self.example(places, &hint.action, &hint.resource))
        {
            return Some(example);
        }
        self.actions(places, &open).into_iter().find_map(|action| {
            let resource = self.resource(places, &action)?;
            self.example(places, &action, &resource)
        })
    }

    /// An example on a resource of the solver's choosing, in the caller's own account if it can be.
    pub fn example_anywhere(&self) -> Option<Witness> {
        let account = self.account()?;
        let at = |action: &str, resource: &str| {
            let places =
                self.change.estates.map(|estate| estate.locate(action, resource, Some(account)));
            self.example(&places, action, resource)
        };
        let own = Which::BOTH.map(|_| Place::in_account(account));
        let with_action = |action: &str| at(action, &self.resource(&own, action)?);
        (self.hints.iter().find_map(|hint| with_action(&hint.action))).or_else(|| {
            self.actions(&own, &Given::default()).iter().find_map(|action| with_action(action))
        })
    }

    fn find(&self, places: &Pair<Place>, given: &Given, extra: Predicate) -> Option<Request> {
        let cases = self.cases(places, given);
        let wanted =
            Predicate::all([rises(self.change, cases), cases[Which::Second].is_at_place(), extra]);
        wanted.find(&naming_scope(&places[Which::Second]), Some)
    }

    /// Actions that may have a request that rises, the real ones first.
    fn actions(&self, places: &Pair<Place>, given: &Given) -> Vec<String> {
        let Some(request) = self.find(places, given, Predicate::TRUE) else { return Vec::new() };
        if let Some(known) = catalog::action(&request.action) {
            return vec![known.name.to_owned()];
        }
        let stem = request.action.split("example").next().unwrap_or_default();
        let mut actions: Vec<_> = if stem.contains(':') {
            catalog::actions_starting(stem.as_bytes())
                .take(MAX_REAL_ACTIONS)
                .map(|known| known.name.to_owned())
                .collect()
        } else {
            FAMILIAR_ACTIONS.map(str::to_owned).into()
        };
        actions.push(request.action);
        actions
    }

    /// A resource that suits `action`, and on which a request may rise.
    fn resource(&self, places: &Pair<Place>, action: &str) -> Option<String> {
        let action = action.to_ascii_lowercase();
        let place = &places[Which::Second];
        let known = catalog::action(&action);
        let service = action.split(':').next().unwrap_or_default();
        let mut shapes = Vec::new();
        if place.target.is_none() && known.is_some_and(|known| !known.takes_resource()) {
            shapes.push(Matcher::exactly("*"));
        }
        let usual = known.and_then(|known| known.resource_pattern());
        shapes.extend(usual.map(|text| Matcher::Like(Pattern::arn(text))));
        let any =
            if place.target.is_some() { "*".to_owned() } else { format!("arn:*:{service}:*:*:?*") };
        shapes.push(Matcher::Like(Pattern::arn(&any)));
        let given = Given { action: Some(action.clone()), ..Given::at(place) };
        shapes.into_iter().find_map(|shape| {
            let resource = self.find(places, &given, Predicate::ResourceIn(vec![shape]))?.resource;
            place.scope.sees(&action, &resource).then_some(resource)
        })
    }

    /// Solves for a context in which this request rises, and replays it.
    pub fn example(&self, places: &Pair<Place>, action: &str, resource: &str) -> Option<Witness> {
        let given = Given::doing(action, resource);
        let cases = self.cases(places, &given);
        let new = cases[Which::Second];
        let wanted = rises(self.change, cases).and(new.is_at_place());
        wanted.find(&naming_scope(new.place), |mut request| {
            request.context.retain(|key, _| !new.fact(key.id()).is_settled());
            let exact =
                Given { context: request.context, unstated: Unstated::Absent, ..given.clone() };
            let replayed = self.cases(places, &exact);
            let does_rise = rises(self.change, replayed).surely().is_true();
            does_rise.then(|| witness(replayed, action, resource))
        })
    }
}

/// Holds for a request of the gain that all layers together denied, and now allow.
fn rises(change: &Change<'_>, cases: Pair<Case<'_>>) -> Predicate {
    let gain = change.gain(cases).whole();
    if gain.is_false() {
        return gain;
    }
    let [old, new] = cases;
    let is_allowed = new.allowed();
    if is_allowed.is_false() {
        return is_allowed;
    }
    Predicate::all([gain, is_allowed, !old.allowed()])
}

/// Tells the solver whose account to put in the names that it makes up.
fn naming_scope(place: &Place) -> Scope {
    Scope::new(None, None, place.account())
}

fn witness([old, new]: Pair<Case<'_>>, action: &str, resource: &str) -> Witness {
    let context = &new.given.context;
    let first =
        |key: &str| context.get(key).and_then(|value: &ContextValue| value.as_slice().first());
    let partition = new.estate.partition();
    let root = |account: &str| Principal::Account(account.to_owned()).spell(partition);
    let principal = match &new.caller.who {
        Who::Named(principal) => principal.spell(partition),
        Who::Member(account) => first("aws:principalarn").cloned().unwrap_or_else(|| root(account)),
        Who::Stranger(_) => first("aws:principalarn").cloned().unwrap_or_else(|| {
            let account = first("aws:principalaccount").or(first("kms:calleraccount"));
            root(account.map_or(STRANGER_ACCOUNT, String::as_str))
        }),
        Who::OtherService => first("aws:principalservicename")
            .map_or("example.amazonaws.com", String::as_str)
            .to_owned(),
    };
    let was_stopped = old.weigh().passes().is_false();
    let weighing = new.weigh();
    let grants = weighing.cited.iter().filter(|cited| {
        cited.statement.effect == Effect::Allow
            && matches!(cited.layer, Layer::Identity | Layer::Resource)
    });
    let sources: BTreeSet<_> = grants.map(|cited| cited.label.as_str()).collect();
    Witness {
        direction: Direction::Wider,
        principal,
        action: action.to_owned(),
        resource: resource.to_owned(),
        context: context
            .iter()
            .map(|(key, value)| (key.spelling().to_owned(), value.clone()))
            .collect(),
        from: if was_stopped { Outcome::Deny } else { Outcome::None }.name().to_owned(),
        to: Outcome::Allow.name().to_owned(),
        scope: None,
        source: (!sources.is_empty()).then(|| Vec::from_iter(sources).join(" and ")),
    }
}
