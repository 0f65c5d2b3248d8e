//! Turns a resource that the search found into a witness that a reader can check.

use std::collections::BTreeMap;

use crate::policy::aws::ContextValue;
use crate::policy::azure::formula::{Datum, Formula, Resource, Subject};
use crate::util::Pair;
use crate::util::text::shortened;
use crate::verdict::{Direction, Witness};

const MAX_SUBJECT_LETTERS: usize = 300;

pub fn describe(subject: &Subject) -> String {
    let name = match subject {
        Subject::One(name)
        | Subject::Ordered(name, _)
        | Subject::Each(name)
        | Subject::Fact(name)
        | Subject::Opaque(name) => name.clone(),
        Subject::Count(array, inner) if **inner == Formula::TRUE => format!("count of {array}"),
        Subject::Count(array, _) => format!("count of {array} that meet the condition"),
        Subject::Scope => "scope".to_owned(),
    };
    shortened(&name, MAX_SUBJECT_LETTERS)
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
    let mut text: String = shape
        .chars()
        .map(|letter| if letter == '#' { digits.next().unwrap_or('0') } else { letter })
        .collect();
    if place > whole {
        text.push('0');
    }
    text
}

fn element_text(datum: &Datum) -> String {
    if let Datum::Text(text) = datum { text.clone() } else { "(absent)".to_owned() }
}

/// `effects` are what `resource` gets on each side, and `definition` is the one that gives them.
pub fn witness(
    direction: Direction,
    resource: &Resource,
    effects: Pair<String>,
    definition: &str,
) -> Witness {
    let (mut context, mut scope) = (BTreeMap::new(), None);
    for (subject, datum) in resource {
        let mut name = describe(subject);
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
                context
                    .insert(name, ContextValue::Many(elements.iter().map(element_text).collect()));
            }
            Datum::Text(value) => _ = context.insert(name, ContextValue::One(value.clone())),
            Datum::Absent | Datum::Blank => {}
        }
    }
    let resource = match context.get("type").and_then(|value| value.as_slice().first()) {
        Some(name) if name.contains('/') => format!("a resource of type {name}"),
        _ => "a resource".to_owned(),
    };
    let [from, to] = effects;
    Witness {
        direction,
        principal: String::new(),
        action: String::new(),
        resource,
        context,
        from,
        to,
        scope,
        source: (!definition.is_empty()).then(|| definition.to_owned()),
    }
}
