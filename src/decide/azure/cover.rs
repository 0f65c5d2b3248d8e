//! Whether the other side's rules cover one rule. An initiative has hundreds of rules, and a search
//! through all of them at once is slow, so what both sides share is cancelled first.

use super::search::{Answer, Search};
use crate::policy::azure::formula::{Formula, Subject, Test};
use crate::policy::azure::rule::Rule;

/// Looks for a resource that `rule` matches, and none of the `others` that `covers` accepts.
pub fn uncovered(
    rule: &Rule,
    others: &[Rule],
    covers: &dyn Fn(&Rule) -> bool,
    search: &Search<'_>,
) -> Answer {
    let own = &rule.condition;
    let candidates: Vec<_> = others
        .iter()
        .filter(|other| covers(other) && !are_disjoint(own, &other.condition))
        .collect();
    if candidates.iter().any(|other| asks_no_more(&other.condition, own)) {
        return Answer::Never;
    }
    let outside = |covers: Vec<Formula>| {
        search.find(&Formula::all([own.clone(), Formula::any(covers).negated()]))
    };
    let conditions = |rules: &[&Rule]| rules.iter().map(|rule| rule.condition.clone()).collect();
    if let [first, rest @ ..] = &candidates[..]
        && !rest.is_empty()
    {
        // A rule is mostly covered by the rules of its own definition.
        let mut related = candidates.clone();
        related.retain(|other| other.definition == rule.definition);
        if related.len() < candidates.len()
            && let Answer::Never = search.budget.question(|| outside(conditions(&related)))
        {
            return Answer::Never;
        }
        // What all covers ask for, such as not being in an excluded scope, rules them out at once.
        let is_shared =
            |part: &&Formula| rest.iter().all(|other| other.condition.conjuncts().contains(part));
        let shared = Formula::all(first.condition.conjuncts().iter().filter(is_shared).cloned());
        if let found @ Answer::Found(_) = search.budget.question(|| outside(vec![shared])) {
            return found;
        }
    }
    search.budget.question(|| outside(conditions(&candidates)))
}

/// Whether each part of `wide` is a part of `narrow` too.
fn asks_no_more(wide: &Formula, narrow: &Formula) -> bool {
    wide.conjuncts().iter().all(|part| narrow.conjuncts().contains(part))
}

/// Whether the two ask for different values of one field, as rules for different resource types do.
fn are_disjoint(a: &Formula, b: &Formula) -> bool {
    listed_values(a).any(|(field, values)| {
        listed_values(b).any(|(other_field, others)| {
            field == other_field && !values.iter().any(|value| others.contains(value))
        })
    })
}

/// Each field that must have one of some values, with those values.
fn listed_values(formula: &Formula) -> impl Iterator<Item = (&String, &Vec<String>)> {
    formula.conjuncts().iter().filter_map(|part| {
        let Formula::Test(Subject::One(field), Test::In(values), true) = part else { return None };
        Some((field, values))
    })
}
