//! Judges a management group or subscription that has another parent, by the assignments that it
//! no longer inherits and by those that it newly does.

use serde_json::json;

use super::context::{Context, finding};
use super::item::comparison_of;
use crate::compare::Pairing;
use crate::compare::comparison::Comparison;
use crate::decide::azure::{Decision, Risk, Search, decide};
use crate::decide::budget::Budget;
use crate::finding::{Change, Direction, Finding, Status};
use crate::inventory::azure::{HIERARCHY_KIND, Item, Placement};
use crate::policy::azure::exemption::seconds_left;
use crate::policy::azure::member::{Parameters, Winner, members};
use crate::policy::azure::rule::{Rule, rules};
use crate::policy::azure::{Invalid, Kind, Object, scope, text, texts};
use crate::util::text::{count, shortened};
use crate::util::{Pair, Which};

struct Move<'a> {
    key: &'a str,
    placement: &'a Placement,
    /// The keys of the groups above the scope on each side, nearest first.
    ancestors: Pair<Vec<String>>,
}

pub fn findings(cx: &Context<'_>) -> Vec<Finding> {
    let placements = cx.inventories[Which::First].placements.iter();
    let moves: Vec<_> =
        placements.filter_map(|(key, placement)| Move::of(cx, key, placement)).collect();
    let mut findings = Vec::new();
    for one in &moves {
        let comparison =
            one.compare(cx).unwrap_or_else(|invalid| Comparison::error(invalid.to_string()));
        let Placement { scope, origin } = one.placement;
        let shares_resource =
            moves.iter().any(|other| other.key != one.key && other.placement.origin == *origin);
        // A plan need not hold every assignment. A move that it cannot judge stays `unchecked`.
        let is_judged = cx.pairing != Pairing::Plan
            || comparison.evidence.shows_gain()
            || (comparison.status == Status::Narrower
                && one.leaves_only_planned_groups(cx)
                && !shares_resource);
        if is_judged {
            findings.push(finding(comparison, scope, HIERARCHY_KIND, origin));
        }
    }
    findings
}

fn has_expired(cx: &Context<'_>, exemption: &Object) -> bool {
    matches!(seconds_left(exemption, cx.settings.now), Ok(Some(..=0)))
}

/// The assignments that a scope inherits on one side only.
fn own_assignments<'a>(inherited: &Pair<Vec<&'a Item>>, side: Which) -> Vec<&'a Object> {
    let is_shared =
        |own: &Object| inherited[side.other()].iter().any(|other| other.object.id == own.id);
    inherited[side].iter().map(|item| &item.object).filter(|own| !is_shared(own)).collect()
}

impl<'a> Move<'a> {
    /// Returns `None` if the scope has not moved, or the second side does not say where it is.
    fn of(cx: &Context<'_>, key: &'a str, placement: &'a Placement) -> Option<Self> {
        let [first, second] = cx.inventories;
        let old_parent = first.parent(key)?;
        let has_moved = match second.parent(key) {
            Some(new_parent) => new_parent != old_parent,
            // A subscription that is not among its group's children has left the tree that was read.
            None => {
                scope::subscription(key).is_some()
                    && second
                        .coverage
                        .as_ref()
                        .is_some_and(|read| read.with_children.contains(&old_parent))
            }
        };
        let mut ancestors = cx.inventories.map(|side| side.ancestry(key).scopes.split_off(1));
        // Where one side's tree ends, the other side may know what lies above.
        for side in Which::BOTH {
            let above =
                ancestors[side].last().map(|top| cx.inventories[side.other()].ancestry(top).scopes);
            ancestors[side].extend(above.into_iter().flatten().skip(1));
        }
        has_moved.then_some(Self { key, placement, ancestors })
    }

    /// The groups that are above the scope on this side only.
    fn own_groups(&self, side: Which) -> impl Iterator<Item = &String> {
        self.ancestors[side]
            .iter()
            .filter(move |group| !self.ancestors[side.other()].contains(group))
    }

    fn leaves_only_planned_groups(&self, cx: &Context<'_>) -> bool {
        self.own_groups(Which::First)
            .all(|group| cx.inventories[Which::First].tree_member(group).is_some())
    }

    /// The assignments that the scope inherits on one side. Those of a group that is above it on
    /// both sides are taken from the second, so that their own drift does not count here.
    fn inherited<'c>(&self, cx: &Context<'c>, side: Which) -> Vec<&'c Item> {
        let mut inherited = Vec::new();
        for group in &self.ancestors[side] {
            let is_shared = self.ancestors[side.other()].contains(group);
            let holder = cx.inventories[if is_shared { Which::Second } else { side }];
            inherited.extend(holder.items.values().filter(|Item { object, .. }| {
                let mut excluded = texts(&object.body, "notScopes").map(scope::key);
                object.kind == Kind::Assignment
                    && scope::key(object.scope()) == *group
                    && !excluded
                        .any(|outer| outer == self.key || self.ancestors[side].contains(&outer))
            }));
        }
        inherited
    }

    fn decide(&self, cx: &Context<'_>, inherited: &Pair<Vec<&Item>>) -> Result<Decision, Invalid> {
        let mut sides = Pair::<Vec<Rule>>::default();
        let mut places = vec![vec![self.key.to_owned()]];
        for side in Which::BOTH {
            for Item { object, .. } in &inherited[side] {
                let library =
                    |id: &str, pin: &str| Some(&cx.definition(Which::Second, id, pin)?.object);
                let members = members(object, Parameters::new(), &library);
                sides[side].extend(rules(&members, Some(object), Winner::FirstOverride)?);
                for excluded in texts(&object.body, "notScopes").map(scope::key) {
                    if cx.inventories[side].ancestry(&excluded).is_within(self.key) == Some(true) {
                        places.push(vec![excluded]);
                    }
                }
            }
        }
        let search = Search { places: &places, budget: &Budget::default() };
        let mut decision = decide(sides.each_ref().map(Vec::as_slice), &search, "none");
        let gains_roles = cx.inventories[Which::Second].grants.iter().any(|grant| {
            self.own_groups(Which::Second).any(|group| grant.scope.as_ref() == Some(group))
        });
        let gains_exemptions = cx.inventories[Which::Second].items.values().any(|item| {
            let own_scope = scope::key(item.object.scope());
            item.object.kind == Kind::Exemption
                && self.own_groups(Which::Second).any(|group| *group == own_scope)
                && !has_expired(cx, &item.object)
        });
        for (is_gained, what) in
            [(gains_roles, "role assignments"), (gains_exemptions, "exemptions")]
        {
            if is_gained {
                let note = format!("{} newly inherits {what}", scope::name(&self.placement.scope));
                decision.changes.insert((note, Risk::MayWeaken));
            }
        }
        if self.may_be_excused(cx, inherited) {
            let name = scope::name(&self.placement.scope);
            let note = format!("a part of {name} may be excused from what it newly inherits");
            decision.changes.insert((note, Risk::MayWeaken));
        }
        Ok(decision)
    }

    /// Whether a new assignment, which may stand in for one that is lost, may not reach all of the
    /// scope: by an exemption inside it, or by an exclusion whose place is not known.
    fn may_be_excused(&self, cx: &Context<'_>, inherited: &Pair<Vec<&Item>>) -> bool {
        let second = cx.inventories[Which::Second];
        let [lost, gained] = Which::BOTH.map(|side| own_assignments(inherited, side));
        let is_inside = |id: &str| second.ancestry(&scope::key(id)).is_within(self.key);
        let exempts = |exemption: &Object, assignment: &Object| {
            exemption.kind == Kind::Exemption
                && text(&exemption.body, "policyAssignmentId").eq_ignore_ascii_case(&assignment.id)
                && is_inside(exemption.scope()) != Some(false)
                && !has_expired(cx, exemption)
        };
        !lost.is_empty()
            && gained.iter().any(|assignment| {
                texts(&assignment.body, "notScopes").any(|id| is_inside(id).is_none())
                    || second.items.values().any(|item| exempts(&item.object, assignment))
            })
    }

    fn compare(&self, cx: &Context<'_>) -> Result<Comparison, Invalid> {
        let inherited = Which::BOTH.map(|side| self.inherited(cx, side));
        let mut comparison = comparison_of(self.decide(cx, &inherited)?);
        // The groups may have assignments that neither side holds, so a move is never proved idle.
        if comparison.status == Status::Equivalent {
            comparison.status = Status::Changed;
        }
        let evidence = &mut comparison.evidence;
        evidence.not_wider = false;
        for witness in &mut evidence.witnesses {
            witness.scope.get_or_insert_with(|| self.placement.scope.clone());
        }
        let own = Which::BOTH.map(|side| own_assignments(&inherited, side));
        for (side, verb) in
            [(Which::First, "no longer inherits"), (Which::Second, "newly inherits")]
        {
            if !own[side].is_empty() {
                let names: Vec<_> = own[side].iter().map(|object| object.name.as_str()).collect();
                let list = shortened(&names.join(", "), 600);
                evidence.notes.push(format!(
                    "{} {verb} {}: {list}",
                    scope::name(&self.placement.scope),
                    count(names.len(), "assignment")
                ));
            }
        }
        if !evidence.witnesses.iter().any(|witness| witness.direction == Direction::Wider) {
            evidence
                .notes
                .push("only the assignments that were declared or read are counted".to_owned());
        }
        let parents =
            self.ancestors.each_ref().map(|groups| groups.first().map(|key| scope::name(key)));
        let [first, second] = parents.map(|parent| parent.map(Into::into));
        evidence.changes.push(Change::of_values(Some("parent".to_owned()), [first, second]));
        let documents = Which::BOTH.map(|side| {
            let ids: Vec<_> = own[side].iter().map(|object| object.key()).collect();
            json!({ "parent": parents[side], "assignments": ids })
        });
        comparison.canonical =
            documents.each_ref().map(|document| document.to_string().into_bytes());
        evidence.documents = Some(documents.map(Into::into));
        if parents[Which::Second].is_none() {
            comparison.status = Status::Missing;
            evidence.witnesses.clear();
            evidence.notes.insert(
                0,
                "the subscription is not below any management group that was read".to_owned(),
            );
        }
        Ok(comparison)
    }
}
