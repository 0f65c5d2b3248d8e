//! Decides how one set of rules stands to another. Wider is weaker governance.

use std::collections::{BTreeMap, BTreeSet};

use super::search::{Answer, Search, tests_by_subject};
use crate::policy::aws::ContextValue;
use crate::policy::azure::formula::{Datum, Formula, Resource, Subject};
use crate::policy::azure::resolve::Rule;
use crate::verdict::{Direction, Status, Witness};

#[derive(Default)]
pub struct Decision {
    pub witnesses: Vec<Witness>,
    /// Why a direction is neither shown nor ruled out.
    pub doubts: Vec<(Direction, String)>,
    /// Differences that have no direction, each with whether it is known to weaken nothing.
    pub changes: BTreeSet<(String, bool)>,
}

impl Decision {
    pub fn status(&self) -> Status {
        let has = |direction| self.witnesses.iter().any(|witness| witness.direction == direction);
        match (has(Direction::Wider), has(Direction::Narrower)) {
            _ if !self.doubts.is_empty() => Status::Undecided,
            (true, true) => Status::Incomparable,
            (true, false) => Status::Wider,
            (false, true) => Status::Narrower,
            _ if self.changes.is_empty() => Status::Equivalent,
            _ => Status::Changed,
        }
    }

    pub fn may_weaken(&self) -> bool {
        let mut directions = self
            .witnesses
            .iter()
            .map(|witness| witness.direction)
            .chain(self.doubts.iter().map(|(direction, _)| *direction));
        directions.any(|direction| direction == Direction::Wider)
            || self.changes.iter().any(|(_, is_harmless)| !is_harmless)
    }
}

/// Effects that have no order stand in for each other within one definition.
fn is_unordered(a: &Rule, b: &Rule) -> bool {
    a.definition == b.definition
        && !a.effect.is_at_least(&b.effect)
        && !b.effect.is_at_least(&a.effect)
}

fn outside<'a>(rule: &Rule, others: impl Iterator<Item = &'a Rule>) -> Formula {
    Formula::all(others.map(|other| other.condition.negated()).chain([rule.condition.clone()]))
}

/// `none` is what a resource gets that no rule is for.
pub fn decide([first, second]: [&[Rule]; 2], search: &Search<'_>, none: &str) -> Decision {
    let mut decision = Decision::default();
    let mut examples = Vec::new();
    for (direction, own, other) in
        [(Direction::Wider, first, second), (Direction::Narrower, second, first)]
    {
        search.budget.start_phase();
        let mut doubt = None;
        let example = own.iter().filter(|rule| !other.contains(rule)).find_map(|rule| {
            let covers =
                |cover: &&Rule| cover.effect.is_at_least(&rule.effect) || is_unordered(rule, cover);
            match search.find(&outside(rule, other.iter().filter(covers))) {
                Answer::Found(resource) => return Some((rule, resource)),
                Answer::Doubt(reason) => doubt = Some(reason),
                Answer::Never => note_change(rule, other, search, &mut decision),
            }
            None
        });
        match example {
            Some((rule, resource)) => {
                let weaker = other.iter().find(|weaker| {
                    weaker.definition == rule.definition && weaker.condition.holds(&resource)
                });
                let mut effects = [
                    rule.effect.to_string(),
                    weaker.map_or_else(|| none.to_owned(), |weaker| weaker.effect.to_string()),
                ];
                effects.rotate_left((direction == Direction::Narrower).into());
                decision.witnesses.push(witness(direction, &resource, effects, &rule.definition));
                examples.push(resource);
            }
            None => decision.doubts.extend(doubt.map(|reason| (direction, reason.to_owned()))),
        }
    }
    // Two tests that we cannot look into may be the same test, and then neither example exists.
    let subjects = [first, second].map(|rules| {
        rules
            .iter()
            .flat_map(|rule| tests_by_subject(&rule.condition).into_keys())
            .collect::<BTreeSet<_>>()
    });
    let is_blind = |subject: &&Subject| {
        matches!(subject, Subject::Opaque(_) | Subject::Count(..) | Subject::Ordered(..))
            || matches!(subject, Subject::One(name) if name.starts_with('['))
    };
    let own_blind = |side: usize| {
        subjects[side]
            .difference(&subjects[1 - side])
            .copied()
            .filter(is_blind)
            .find(|subject| examples.iter().any(|resource| resource.contains_key(subject)))
    };
    if let (2, Some(_), Some(subject)) = (examples.len(), own_blind(0), own_blind(1)) {
        decision.witnesses.clear();
        decision.doubts.push((
            Direction::Wider,
            format!("it depends on {}", crate::util::text::shortened(&describe(subject), 300)),
        ));
    }
    decision
}

/// `rule` is covered on the other side. Notes whether that is by something that acts differently.
fn note_change(rule: &Rule, other: &[Rule], search: &Search<'_>, decision: &mut Decision) {
    let is_as_good = |cover: &&Rule| cover.effect.is_at_least(&rule.effect);
    let is_same = |cover: &&Rule| {
        is_as_good(cover)
            && (cover.effect.name != rule.effect.name || cover.details == rule.details)
    };
    let has_rest = |covers: &dyn Fn(&&Rule) -> bool| {
        !matches!(search.find(&outside(rule, other.iter().filter(covers))), Answer::Never)
    };
    if other.iter().any(|cover| is_unordered(rule, cover)) && has_rest(&is_as_good) {
        decision.changes.insert((
            "the effect changes to one that is neither weaker nor stronger".to_owned(),
            false,
        ));
    } else if other.iter().any(|cover| is_as_good(&cover) && !is_same(&cover)) && has_rest(&is_same)
    {
        // Only a remediation's details are known to say nothing of what is let through.
        let is_harmless = rule.effect.remediates() || rule.effect.name == "append";
        decision
            .changes
            .insert((format!("the details of the effect {} differ", rule.effect), is_harmless));
    }
}

fn describe(subject: &Subject) -> String {
    match subject {
        Subject::One(name)
        | Subject::Ordered(name, _)
        | Subject::Each(name)
        | Subject::Fact(name)
        | Subject::Opaque(name) => name.clone(),
        Subject::Count(array, inner) if **inner == Formula::TRUE => format!("count of {array}"),
        Subject::Count(array, _) => format!("count of {array} that meet the condition"),
        Subject::Scope => "scope".to_owned(),
    }
}

/// The text of this shape that has the digits of `place`, or one just after it.
fn text_at(place: &str, shape: &str) -> String {
    let width = shape.matches('#').count();
    let Some(place) = place.parse::<f64>().ok().filter(|place| *place >= 0.0) else {
        return String::new();
    };
    let whole = place.floor().min(10f64.powi(width as i32) - 1.0);
    let digits = format!("{whole:0width$}");
    let mut digits = digits.chars();
    let letters = shape
        .chars()
        .map(|letter| if letter == '#' { digits.next().unwrap_or('0') } else { letter });
    letters.chain((place > whole).then_some('0')).collect()
}

fn witness(
    direction: Direction,
    resource: &Resource,
    [from, to]: [String; 2],
    definition: &str,
) -> Witness {
    let text = |datum: &Datum| {
        if let Datum::Text(text) = datum { text.clone() } else { "(absent)".to_owned() }
    };
    let (mut context, mut scope) = (BTreeMap::new(), None);
    for (subject, datum) in resource {
        let mut name = crate::util::text::shortened(&describe(subject), 300);
        if let (Subject::Ordered(_, shape), Datum::Text(place)) = (subject, datum) {
            context.insert(name, ContextValue::One(text_at(place, shape)));
            continue;
        }
        while context.contains_key(&name) {
            name.push('′');
        }
        match datum {
            Datum::Place(scopes) => scope = scopes.first().cloned(),
            Datum::List(elements) => {
                context.extend([(name, ContextValue::Many(elements.iter().map(text).collect()))])
            }
            Datum::Text(value) => context.extend([(name, ContextValue::One(value.clone()))]),
            Datum::Absent | Datum::Blank => {}
        }
    }
    let own_type = context
        .get("type")
        .and_then(|value| value.as_slice().first())
        .filter(|name| name.contains('/'));
    let resource = own_type
        .map_or_else(|| "a resource".to_owned(), |name| format!("a resource of type {name}"));
    let source = Some(definition.to_owned()).filter(|name| !name.is_empty());
    Witness {
        direction,
        principal: String::new(),
        action: String::new(),
        resource,
        context,
        from,
        to,
        scope,
        source,
    }
}
