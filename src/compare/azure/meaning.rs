//! Decides how two versions of one definition, initiative, assignment or exemption stand to each other.

use super::{references, remainder};
use crate::decide::azure::{Decision, Place, Risk, Search, decide};
use crate::decide::budget::Budget;
use crate::finding::{Direction, Status};
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::formula::Formula;
use crate::policy::azure::member::{Library, Parameters, Winner, members, own_parameters};
use crate::policy::azure::rule::{Rule, rules};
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
        if let Some(doubt) = references::unseen_version([first, second], self.libraries) {
            decision.doubts.push((Direction::Wider, doubt));
        }
        if decision.status() == Status::Equivalent && first.kind.is_assignable() {
            decision.changes.extend(self.differences_for_other_values([first, second])?);
        }
        self.judge_scopes(first.kind, &mut decision);
        // A new pin whose rules show a direction needs no further remark.
        if decision.witnesses.is_empty() {
            decision.changes.extend(references::changed_pins([first, second]));
        }
        decision.changes.extend(references::changed_reference_ids([first, second]));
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

    /// The two scopes, where two files give different ones.
    fn different_scopes(&self) -> Option<Pair<String>> {
        let [Some(first), Some(second)] = self.objects else { return None };
        let keys = [first, second].map(|object| scope::key(object.scope()));
        let [old, new] = &keys;
        (!old.is_empty() && !new.is_empty() && old != new).then_some(keys)
    }

    fn judge_scopes(&self, kind: Kind, decision: &mut Decision) {
        let Some([old, new]) = self.different_scopes() else { return };
        if kind.is_assignable() {
            decision.changes.insert((
                format!("the definition is kept in {new}, and no longer in {old}"),
                Risk::Harmless,
            ));
            return;
        }
        let nestings = [(&old, &new), (&new, &old)]
            .map(|(inner, outer)| self.hierarchy.ancestry(inner).is_within(outer));
        if nestings.contains(&None) && !nestings.contains(&Some(true)) {
            decision.witnesses.clear();
            let doubt = format!(
                "the scope goes from {old} to {new}, and no source says whether one holds the other\nhint: pass a snapshot with --definitions"
            );
            decision.doubts.push((Direction::Wider, doubt));
        }
    }

    fn own_scope(&self) -> Option<&str> {
        self.present().map(Object::scope).find(|scope| !scope.is_empty())
    }

    /// The places that the two versions can tell apart.
    fn places(&self) -> Vec<Place> {
        let ancestry = |key: &str| self.hierarchy.ancestry(key);
        let mut keys = match self.different_scopes() {
            Some(both) => both.to_vec(),
            None => vec![scope::key(self.own_scope().unwrap_or("its scope"))],
        };
        let own_keys = keys.clone();
        // An excluded scope changes nothing if the tree shows it in another branch.
        let is_elsewhere = |excluded: &String| {
            let above = ancestry(excluded);
            own_keys.iter().all(|own| {
                scope::group(own).is_some()
                    && above.is_within(own) == Some(false)
                    && ancestry(own).scopes.iter().any(|shared| above.scopes.contains(shared))
            })
        };
        let excluded = self.present().flat_map(|object| texts(&object.body, "notScopes"));
        keys.extend(excluded.map(scope::key).filter(|key| !is_elsewhere(key)));
        keys.iter().map(|key| ancestry(key).scopes).collect()
    }

    fn rules_of(
        &self,
        side: Which,
        takes_default: TakesDefault<'_>,
        winner: Winner,
    ) -> Result<Vec<Rule>, Invalid> {
        let Some(object) = self.objects[side] else { return Ok(Vec::new()) };
        let library = self.libraries[side];
        let mut rules = match object.kind {
            Kind::Definition | Kind::Initiative => rules(
                &members(object, own_parameters(object, takes_default), library),
                None,
                winner,
            ),
            Kind::Assignment => {
                rules(&members(object, Parameters::new(), library), Some(object), winner)
            }
            Kind::Exemption => Ok(vec![exemption::rule(object, self.now)?]),
        }?;
        if self.different_scopes().is_some() && !object.kind.is_assignable() {
            for rule in &mut rules {
                rule.condition =
                    Formula::all([rule.condition.clone(), Formula::within(object.scope())]);
            }
        }
        Ok(rules)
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
