//! Values worth trying for policy variables, to turn a hopeful candidate into a real request.

use super::assign::Model;
use super::dimension::{Dimension, DimensionId};
use super::query::Query;
use super::reading::Bindings;
use crate::decide::budget::Metered;
use crate::policy::aws::{Key, Matcher, Pattern};

const MAX_WORDS: usize = 12;
const MAX_CANDIDATES: usize = 96;

/// What is known about one variable.
struct Clues<'a> {
    key: &'a Key,
    /// Whether the hopeful candidate gave the key a value.
    is_set: bool,
    /// The candidate's value where conditions test the key, else one that equals no other.
    fresh: String,
    /// The part of a value that a pattern with this variable was assumed to match.
    captured: Option<String>,
    /// The policy's own words for the variable.
    words: Vec<String>,
}

/// The likeliest first: fresh values, values read off the candidate, equal values, none at all,
/// then one variable at a time left out or set to a word of the policy.
pub fn candidates<'a>(query: &Query<'a>, model: &Model<'_>) -> Metered<Vec<Bindings<'a>>> {
    let mut taken = Vec::new();
    let mut clues = Vec::new();
    for &key in &query.variables {
        let clue = gather(query, model, key, &taken)?;
        taken.push(clue.fresh.clone());
        clues.push(clue);
    }
    let each = |value: &dyn Fn(&Clues<'_>) -> Option<String>| -> Bindings<'a> {
        clues.iter().map(|clue| (clue.key, value(clue))).collect()
    };
    let as_hoped = |clue: &Clues<'_>| clue.is_set.then(|| clue.fresh.clone());
    let whole = [
        each(&as_hoped),
        each(&|clue| clue.captured.clone().or_else(|| as_hoped(clue))),
        each(&|clue| Some(clue.fresh.clone())),
        each(&|clue| clue.is_set.then(|| "same".to_owned())),
        each(&|_| None),
    ];
    let single_edits = clues.iter().flat_map(|edited| {
        let words = edited.captured.iter().chain(&edited.words).cloned().map(Some);
        let values = [None, Some(edited.fresh.clone())].into_iter().chain(words);
        values.map(|value| {
            each(&|clue| if clue.key == edited.key { value.clone() } else { as_hoped(clue) })
        })
    });
    let mut candidates = Vec::new();
    for candidate in whole.into_iter().chain(single_edits).take(MAX_CANDIDATES) {
        query.context.budget.spend(4 * candidate.len())?;
        if !candidates.contains(&candidate) {
            candidates.push(candidate);
        }
    }
    Ok(candidates)
}

fn gather<'a>(
    query: &Query<'_>,
    model: &Model<'_>,
    key: &'a Key,
    taken: &[String],
) -> Metered<Clues<'a>> {
    let budget = &query.context.budget;
    let is_own = |dimension: DimensionId| matches!(query.dimensions[dimension], Dimension::Key { key: own, .. } if own == key);
    let held = (0..model.0.len())
        .map(DimensionId)
        .filter(|&dimension| is_own(dimension))
        .find_map(|dimension| model.0[dimension].values.first());
    let is_tested = query.tested.iter().any(|&(dimension, _)| is_own(dimension));
    let uses_key = |entry: &&Matcher| {
        matches!(entry, Matcher::Open(_))
            && entry.template().is_some_and(|(template, _)| {
                template.variables().any(|variable| variable.key == key.id())
            })
    };
    let capture = |entry: &Matcher, text: &str| -> Metered<Option<String>> {
        let Some((template, _)) = entry.template() else { return Ok(None) };
        budget.spend(20 + text.len() * (text.len() + template.bytes().len()) / 16)?;
        Ok(template.capture(key.id(), text).map(str::to_owned))
    };

    let mut captured = None;
    for value in model.0.iter().flat_map(|held| &held.values) {
        if let Some(entry) = value.assumed.iter().copied().find(uses_key) {
            captured = captured.or(capture(entry, &value.text)?);
        }
    }
    let mut words = Vec::new();
    for &(dimension, set) in &query.tested {
        budget.spend(2 * set.len() + query.tested.len() / 4)?;
        let beside =
            query.tested.iter().filter(|(other, _)| *other == dimension).flat_map(|(_, set)| *set);
        if is_own(dimension) {
            words.extend(set.iter().filter_map(Matcher::pattern).map(plain_text));
        } else if let Some(entry) = set.iter().find(uses_key) {
            for pattern in
                beside.filter_map(Matcher::pattern).take(MAX_WORDS.saturating_sub(words.len()))
            {
                words.extend(capture(entry, &plain_text(pattern))?);
            }
        }
    }
    words.truncate(MAX_WORDS);
    let fresh = match held {
        Some(value) if is_tested => value.text.clone(),
        Some(_) | None => query.examples.for_variable(key, taken),
    };
    Ok(Clues { key, is_set: held.is_some(), fresh, captured, words })
}

/// The pattern without its wildcards.
fn plain_text(pattern: &Pattern) -> String {
    pattern.literal_runs().collect()
}
