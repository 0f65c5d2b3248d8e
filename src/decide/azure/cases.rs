//! The cases of one subject: a value for each way in which its tests can come out.

use std::collections::{BTreeSet, VecDeque};

use crate::decide::budget::{Budget, Metered};
use crate::policy::azure::formula::{Datum, Subject, Test, Token, UNIT, number};

/// Whether Azure documents how the tests come out for a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Documented,
    Doubtful,
}

#[derive(Clone)]
pub struct Case {
    pub datum: Datum,
    pub certainty: Certainty,
}

impl Case {
    fn sure(datum: Datum) -> Self {
        Self { datum, certainty: Certainty::Documented }
    }

    fn doubtful(datum: Datum) -> Self {
        Self { datum, certainty: Certainty::Doubtful }
    }
}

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
    let sure = |text: String| Case::sure(Datum::Text(text));
    let cases = match subject {
        Subject::Fact(_) | Subject::Opaque(_) => {
            ["false", "true"].map(|truth| sure(truth.to_owned())).into()
        }
        Subject::Scope => {
            places.iter().map(|place| Case::sure(Datum::Place(place.clone()))).collect()
        }
        Subject::Count(..) => {
            std::iter::once(0).chain(bounds(tests)).map(|bound| sure(spelled(bound))).collect()
        }
        Subject::One(_) | Subject::Ordered(..) => values(tests, budget)?,
        Subject::Each(_) => lists(tests, budget)?,
    };
    distinct(cases, tests, budget)
}

/// The cases of an array, built by adding one case of its elements after another.
fn lists(tests: &[&Test], budget: &Budget) -> Metered<Vec<Case>> {
    let mut lists = vec![Case::sure(Datum::List(Vec::new()))];
    for element in distinct(values(tests, budget)?, tests, budget)? {
        let mut longer = lists.clone();
        for list in &mut longer {
            if let Datum::List(held) = &mut list.datum {
                held.push(element.datum.clone());
            }
            list.certainty = list.certainty.max(element.certainty);
        }
        lists.append(&mut longer);
        lists = distinct(lists, tests, budget)?;
    }
    Ok(lists)
}

/// Keeps one case for each way in which the tests come out, a documented one where there is one.
fn distinct(mut cases: Vec<Case>, tests: &[&Test], budget: &Budget) -> Metered<Vec<Case>> {
    budget.spend(cases.len() * tests.len() * 16)?;
    cases.sort_by_key(|case| case.certainty);
    let mut seen = BTreeSet::new();
    cases.retain(|case| {
        seen.insert(tests.iter().map(|test| test.holds(&case.datum)).collect::<Vec<_>>())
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

/// The cases of a field that holds one value.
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
    if is_ordered {
        bounds.extend(literals.iter().filter_map(|text| number(text)));
    }
    let around =
        bounds.iter().flat_map(|bound| [0, UNIT, -UNIT, 1, -1].map(|step| spelled(bound + step)));
    let fresh = (0..)
        .map(|number| format!("other{}", "x".repeat(number)))
        .find(|text| !literals.contains(text));
    let mut texts: Vec<_> = literals.iter().copied().cloned().chain(around).chain(fresh).collect();
    if !patterns.is_empty() {
        let as_tokens = literals.iter().map(|text| text.chars().map(Token::AnyCase).collect());
        texts.extend(strings(&patterns.into_iter().chain(as_tokens).collect::<Vec<_>>(), budget)?);
    }
    // An ordering test fails on what is not a number, and what follows from that is not documented.
    let mut cases = Vec::new();
    for text in texts {
        let fails = is_ordered && text.parse::<f64>().is_err();
        let datum = Datum::Text(text);
        cases.push(if fails { Case::doubtful(datum) } else { Case::sure(datum) });
    }
    let absence_fails = is_ordered && !tests.iter().any(|test| *positive(test) == Test::Exists);
    cases.push(if absence_fails {
        Case::doubtful(Datum::Absent)
    } else {
        Case::sure(Datum::Absent)
    });
    cases.push(Case::doubtful(Datum::Blank));
    Ok(cases)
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
        let named = next().filter_map(|(.., token)| {
            if let Token::AnyCase(letter) | Token::Exact(letter) = token {
                Some(letter)
            } else {
                None
            }
        });
        let named: BTreeSet<_> = named
            .flat_map(|letter| letter.to_lowercase().chain(letter.to_uppercase()).chain([letter]))
            .collect();
        let unnamed = ["xyzqwjkvéßø", "0123456789", "-_~ +!%"]
            .map(|class| class.chars().find(|letter| !named.contains(letter)));
        for letter in unnamed.into_iter().flatten().chain(named.iter().rev().copied()) {
            budget.spend(state.len() * 8 + text.len())?;
            let after = with_skips(&mut next().filter(|(.., token)| token.takes(letter)).map(
                |(pattern, at, token)| (pattern, if token == Token::Star { at } else { at + 1 }),
            ));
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
