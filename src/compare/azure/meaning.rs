//! Decides how two versions of one definition, initiative, assignment or exemption stand to each other.

use super::remainder;
use crate::decide::azure::{Decision, Place, Risk, Search, decide};
use crate::decide::budget::Budget;
use crate::finding::{Direction, Status};
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::member::{Library, Parameters, Winner, members, own_parameters};
use crate::policy::azure::rule::{Rule, rules};
use crate::policy::azure::version::fits;
use crate::policy::azure::{Invalid, Kind, Object, exemption, items, scope, texts};
use crate::util::{Pair, Which};

/// Says for a parameter's name whether the parameter takes its default, or stands for every value.
type TakesDefault<'a> = &'a dyn Fn(&str) -> bool;

pub struct Versions<'a> {
    /// `None` on a side where the object does not exist.
    pub objects: Pair<Option<&'a Object>>,
    pub libraries: Pair<Library<'a>>,
    /// The inventory whose tree says where a scope lies.
    pub hierarchy: &'a AzureInventory,
    /// In seconds since 1970.
    pub now: i64,
}

impl Versions<'_> {
    pub fn decide(&self) -> Result<Decision, Invalid> {
        let mut decision = self.decide_rules(&|_| true, Winner::FirstOverride)?;
        if self.present().any(|object| items(&object.body, "overrides").len() > 1)
            && self.decide_rules(&|_| true, Winner::LastOverride)?.status() != decision.status()
        {
            let doubt = "Azure does not say which of two overrides wins";
            decision.doubts.push((Direction::Wider, doubt.to_owned()));
        }
        let [Some(first), Some(second)] = self.objects else { return Ok(decision) };
        if let Some(doubt) = self.unseen_version(first, second) {
            decision.doubts.push((Direction::Wider, doubt));
        }
        if decision.status() == Status::Equivalent && first.kind.is_assignable() {
            decision.changes.extend(self.differences_for_other_values([first, second])?);
        }
        decision.changes.extend(remainder::differences([first, second]));
        Ok(decision)
    }

    fn present(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().flatten().copied()
    }

    /// Two definitions must agree for all parameter values. A default that changes must agree too,
    /// even where the other defaults hide it.
    fn differences_for_other_values(
        &self,
        objects: Pair<&Object>,
    ) -> Result<Vec<(String, Risk)>, Invalid> {
        let [old, new] = objects.map(|object| own_parameters(object, &|_| true));
        let mut decisions = vec![self.decide_rules(&|_| false, Winner::FirstOverride)?];
        for changed in old.keys().filter(|name| old.get(*name) != new.get(*name)) {
            decisions.push(self.decide_rules(&|name| name == changed, Winner::FirstOverride)?);
        }
        decisions.retain(|decision| decision.status() != Status::Equivalent);
        let note = "they agree for the defaults, and may not for other parameter values";
        let risk = |one: &Decision| if one.may_weaken() { Risk::MayWeaken } else { Risk::Harmless };
        Ok(decisions.iter().map(|decision| (note.to_owned(), risk(decision))).collect())
    }

    /// The doubt that arises where a definition's pin changes, and one text stood for both versions.
    fn unseen_version(&self, first: &Object, second: &Object) -> Option<String> {
        first.references().find_map(|(id, old)| {
            let same = second.references().filter(|(other, _)| other.eq_ignore_ascii_case(id));
            let pins: Vec<_> = same.map(|(_, pin)| pin).collect();
            if pins.iter().any(|new| fits(old, new) || fits(new, old)) {
                return None;
            }
            let new = pins.first()?;
            let [old_library, new_library] = self.libraries;
            (old_library(id, old)?.version() == new_library(id, new)?.version()).then(|| {
                format!("the version of {id} goes from {old} to {new}, and only one is at hand")
            })
        })
    }

    fn own_scope(&self) -> Option<&str> {
        self.present().map(Object::scope).find(|scope| !scope.is_empty())
    }

    /// The places that the two versions can tell apart.
    fn places(&self) -> Vec<Place> {
        let excluded = self.present().flat_map(|object| texts(&object.body, "notScopes"));
        let scopes = [self.own_scope().unwrap_or("its scope")].into_iter().chain(excluded);
        scopes.map(|scope| self.hierarchy.ancestry(&scope::key(scope)).0).collect()
    }

    fn rules_of(
        &self,
        side: Which,
        takes_default: TakesDefault<'_>,
        winner: Winner,
    ) -> Result<Vec<Rule>, Invalid> {
        let Some(object) = self.objects[side] else { return Ok(Vec::new()) };
        let library = self.libraries[side];
        match object.kind {
            Kind::Definition | Kind::Initiative => rules(
                &members(object, own_parameters(object, takes_default), library),
                None,
                winner,
            ),
            Kind::Assignment => {
                rules(&members(object, Parameters::new(), library), Some(object), winner)
            }
            Kind::Exemption => Ok(vec![exemption::rule(object, self.now)?]),
        }
    }

    fn decide_rules(
        &self,
        takes_default: TakesDefault<'_>,
        winner: Winner,
    ) -> Result<Decision, Invalid> {
        let search = Search { places: &self.places(), budget: &Budget::default() };
        let [first, second] = Which::BOTH.map(|side| self.rules_of(side, takes_default, winner));
        let mut decision;
        if self.present().any(|object| object.kind == Kind::Exemption) {
            // More that is exempt is weaker, so the sides change places.
            decision = decide([&second?, &first?], &search, "in force");
            for witness in &mut decision.witnesses {
                std::mem::swap(&mut witness.from, &mut witness.to);
            }
        } else {
            decision = decide([&first?, &second?], &search, "none");
        }
        for witness in decision.witnesses.iter_mut().filter(|witness| witness.scope.is_none()) {
            witness.scope = self.own_scope().map(str::to_owned);
        }
        Ok(decision)
    }
}
