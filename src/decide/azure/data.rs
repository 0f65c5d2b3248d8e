//! For one subject, a datum for each way in which its tests can come out.

use std::collections::{BTreeSet, VecDeque};

use crate::decide::budget::{Budget, Metered};
use crate::policy::azure::formula::{Datum, Subject, Test, Token, UNIT};

/// A datum, and whether the way it comes out rests on a rule that Azure does not document.
pub type Case = (Datum, bool);

fn spelled(millionths: i128) -> String {
    (millionths as f64 / UNIT as f64).to_string()
}

/// `places` has each scope that matters, with all that it lies in.
pub fn cases(
    subject: &Subject,
    tests: &[&Test],
    places: &[Vec<String>],
    budget: &Budget,
) -> Metered<Vec<Case>> {
    let sure = |text: String| (Datum::Text(text), false);
    let cases = match subject {
        Subject::Fact(_) | Subject::Opaque(_) => {
            ["false", "true"].map(|truth| sure(truth.to_owned())).into()
        }
        Subject::Scope => places.iter().map(|place| (Datum::Place(place.clone()), false)).collect(),
        Subject::Count(..) => {
            std::iter::once(0).chain(bounds(tests)).map(|bound| sure(spelled(bound))).collect()
        }
        Subject::One(_) | Subject::Ordered(..) => values(tests, budget)?,
        Subject::Each(_) => {
            let elements = distinct(values(tests, budget)?, tests, budget)?;
            let mut lists = vec![(Datum::List(Vec::new()), false)];
            for (element, is_doubtful) in elements {
                let longer = lists.iter().filter_map(|(list, doubt)| {
                    let Datum::List(held) = list else { return None };
                    Some((
                        Datum::List([&held[..], std::slice::from_ref(&element)].concat()),
                        *doubt || is_doubtful,
                    ))
                });
                lists = distinct(lists.iter().cloned().chain(longer).collect(), tests, budget)?;
            }
            lists
        }
    };
    distinct(cases, tests, budget)
}

fn distinct(mut cases: Vec<Case>, tests: &[&Test], budget: &Budget) -> Metered<Vec<Case>> {
    budget.spend(cases.len() * tests.len() * 16)?;
    cases.sort_by_key(|(_, is_doubtful)| *is_doubtful);
    let mut seen = BTreeSet::new();
    cases.retain(|(datum, _)| {
        seen.insert(tests.iter().map(|test| test.holds(datum)).collect::<Vec<_>>())
    });
    Ok(cases)
}

fn positive(test: &Test) -> &Test {
    if let Test::Not(inner) = test { inner } else { test }
}

fn bounds(tests: &[&Test]) -> BTreeSet<i128> {
    tests
        .iter()
        .filter_map(|test| {
            if let Test::Less(bound, _) | Test::Greater(bound, _) = positive(test) {
                Some(*bound)
            } else {
                None
            }
        })
        .collect()
}

fn values(tests: &[&Test], budget: &Budget) -> Metered<Vec<Case>> {
    let lists = tests
        .iter()
        .filter_map(|test| if let Test::In(values) = positive(test) { Some(values) } else { None });
    let literals: BTreeSet<_> = lists.flatten().collect();
    let patterns: Vec<_> = tests
        .iter()
        .filter_map(|test| {
            if let Test::Pattern(tokens) = positive(test) { Some(tokens.clone()) } else { None }
        })
        .collect();
    let mut bounds = bounds(tests);
    let is_ordered = !bounds.is_empty();
    bounds.extend(
        literals
            .iter()
            .filter(|_| is_ordered)
            .filter_map(|text| crate::policy::azure::formula::number(text)),
    );
    let around =
        bounds.iter().flat_map(|bound| [0, UNIT, -UNIT, 1, -1].map(|step| spelled(bound + step)));
    let fresh = (0..)
        .map(|number| format!("other{}", "x".repeat(number)))
        .find(|text| !literals.contains(text));
    let mut texts: Vec<_> = literals.iter().copied().cloned().chain(around).chain(fresh).collect();
    if !patterns.is_empty() {
        let as_tokens = literals
            .iter()
            .map(|text| text.chars().map(|letter| Token::Char(letter, false)).collect());
        texts.extend(strings(&patterns.into_iter().chain(as_tokens).collect::<Vec<_>>(), budget)?);
    }
    // An ordering test fails on what is not a number, and what follows from that is not documented.
    let is_doubtful = |text: &str| is_ordered && text.parse::<f64>().is_err();
    let present = texts.into_iter().map(|text| (Datum::Text(text.clone()), is_doubtful(&text)));
    Ok(present
        .chain([
            (
                Datum::Absent,
                is_ordered && !tests.iter().any(|test| *positive(test) == Test::Exists),
            ),
            (Datum::Blank, true),
        ])
        .collect())
}

/// A shortest string for each set of patterns that some string matches: a walk through their product.
fn strings(patterns: &[Vec<Token>], budget: &Budget) -> Metered<Vec<String>> {
    let with_skips = |positions: &mut dyn Iterator<Item = (usize, usize)>| {
        let skips = |(pattern, at): (usize, usize)| {
            let stars =
                patterns[pattern][at..].iter().take_while(|&&token| token == Token::Star).count();
            (at..=at + stars).map(move |at| (pattern, at))
        };
        positions.flat_map(skips).collect::<BTreeSet<_>>()
    };
    let start = with_skips(&mut (0..patterns.len()).map(|pattern| (pattern, 0)));
    let (mut seen, mut pending) =
        (BTreeSet::from([start.clone()]), VecDeque::from([(start, String::new())]));
    let (mut outcomes, mut found) = (BTreeSet::new(), Vec::new());
    while let Some((state, text)) = pending.pop_front() {
        let matched: Vec<_> = state
            .iter()
            .filter(|&&(pattern, at)| at == patterns[pattern].len())
            .map(|&(pattern, _)| pattern)
            .collect();
        let next = || {
            state
                .iter()
                .filter_map(|&(pattern, at)| Some((pattern, at, *patterns[pattern].get(at)?)))
        };
        let named =
            next().filter_map(
                |(.., token)| if let Token::Char(letter, _) = token { Some(letter) } else { None },
            );
        let named: BTreeSet<_> = named
            .flat_map(|letter| letter.to_lowercase().chain(letter.to_uppercase()).chain([letter]))
            .collect();
        let unnamed = ["xyzqwjkvéßø", "0123456789", "-_~ +!%"]
            .map(|class| class.chars().find(|letter| !named.contains(letter)));
        for letter in unnamed.into_iter().flatten().chain(named.iter().rev().copied()) {
            budget.spend(state.len() * 8 + text.len())?;
            let after = with_skips(
                &mut next()
                    .filter(|(.., token)| token.takes(letter))
                    .map(|(pattern, at, token)| (pattern, at + usize::from(token != Token::Star))),
            );
            if seen.insert(after.clone()) {
                pending.push_back((after, format!("{text}{letter}")));
            }
        }
        if outcomes.insert(matched) {
            found.push(text);
        }
    }
    Ok(found)
}
