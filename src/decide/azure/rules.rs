//! Decides how one set of rules stands to another. Wider is weaker governance.

use std::collections::BTreeSet;

use super::cover::uncovered;
use super::decision::{Decision, Risk};
use super::search::{Answer, Search};
use super::witness::{describe, witness};
use crate::policy::azure::formula::{Resource, Subject};
use crate::policy::azure::rule::Rule;
use crate::util::{Pair, Which};
use crate::verdict::Direction;

/// `no_effect` names what a resource gets that no rule matches.
pub fn decide(rules: Pair<&[Rule]>, search: &Search<'_>, no_effect: &str) -> Decision {
    let mut decision = Decision::default();
    let mut examples = Vec::new();
    for (direction, side) in
        [(Direction::Wider, Which::First), (Direction::Narrower, Which::Second)]
    {
        search.budget.start_phase();
        let others = rules[side.other()];
        let mut doubt = None;
        for rule in rules[side].iter().filter(|rule| !others.contains(rule)) {
            let covers = |other: &Rule| is_as_strong(other, rule) || is_unordered(other, rule);
            match uncovered(rule, others, &covers, search) {
                Answer::Found(resource) => {
                    let weaker = others.iter().find(|other| {
                        other.definition == rule.definition && other.condition.holds(&resource)
                    });
                    let mut effects = Pair::<String>::default();
                    effects[side] = rule.effect.to_string();
                    effects[side.other()] =
                        weaker.map_or_else(|| no_effect.to_owned(), |rule| rule.effect.to_string());
                    decision.witnesses.push(witness(
                        direction,
                        &resource,
                        effects,
                        &rule.definition,
                    ));
                    examples.push(resource);
                    doubt = None;
                    break;
                }
                Answer::Doubt(reason) => doubt = Some(reason),
                Answer::Never => decision.changes.extend(change_in_kind(rule, others, search)),
            }
        }
        if let Some(reason) = doubt {
            decision.doubts.push((direction, reason.to_owned()));
        }
    }
    if let Some(subject) = possibly_shared_test(rules, &examples) {
        decision.witnesses.clear();
        decision
            .doubts
            .push((Direction::Wider, format!("the answer depends on {}", describe(subject))));
    }
    decision
}

fn is_as_strong(cover: &Rule, rule: &Rule) -> bool {
    cover.effect.is_at_least(&rule.effect)
}

/// Effects that have no order stand in for each other within one definition.
fn is_unordered(a: &Rule, b: &Rule) -> bool {
    a.definition == b.definition && !is_as_strong(a, b) && !is_as_strong(b, a)
}

/// For a rule that is covered: the difference, if part of the cover acts in another way.
fn change_in_kind(rule: &Rule, others: &[Rule], search: &Search<'_>) -> Option<(String, Risk)> {
    let is_strong = |other: &Rule| is_as_strong(other, rule);
    let acts_alike = |other: &Rule| {
        is_strong(other) && (!other.has_details_like(rule) || other.details == rule.details)
    };
    let leaves_some = |covers: &dyn Fn(&Rule) -> bool| {
        !matches!(uncovered(rule, others, covers, search), Answer::Never)
    };
    if others.iter().any(|other| is_unordered(rule, other)) && leaves_some(&is_strong) {
        let change = "the effect changes to one that is neither weaker nor stronger";
        return Some((change.to_owned(), Risk::MayWeaken));
    }
    if others.iter().any(|other| is_strong(other) && !acts_alike(other)) && leaves_some(&acts_alike)
    {
        let enforces_alike = |other: &Rule| {
            is_strong(other)
                && (!other.has_details_like(rule)
                    || other.enforced_details() == rule.enforced_details())
        };
        let risk = if leaves_some(&enforces_alike) { Risk::MayWeaken } else { Risk::Harmless };
        return Some((format!("the details of the effect {} differ", rule.effect), risk));
    }
    None
}

/// Two tests that cannot be looked into, one on each side, may be the same test. Then neither of
/// the two examples exists. Returns the second side's such test.
fn possibly_shared_test<'r>(rules: Pair<&'r [Rule]>, examples: &[Resource]) -> Option<&'r Subject> {
    if examples.len() < 2 {
        return None;
    }
    let subjects = rules.map(|rules| {
        let each = rules.iter().flat_map(|rule| rule.condition.tests_by_subject().into_keys());
        each.collect::<BTreeSet<_>>()
    });
    let is_blind = |subject: &Subject| match subject {
        Subject::Opaque(_) | Subject::Count(..) | Subject::Ordered(..) => true,
        Subject::One(name) => name.starts_with('['),
        Subject::Each(_) | Subject::Fact(_) | Subject::Scope => false,
    };
    let [first, second] = Which::BOTH.map(|side| {
        subjects[side].difference(&subjects[side.other()]).copied().find(|subject| {
            is_blind(subject) && examples.iter().any(|resource| resource.contains_key(subject))
        })
    });
    first.and(second)
}
