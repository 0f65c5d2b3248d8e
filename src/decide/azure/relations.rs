//! What ties together two subjects that speak of one field.

use std::collections::{BTreeMap, BTreeSet};

use crate::decide::budget::Metered;
use crate::policy::azure::formula::{Bound, Formula, Subject, Test, UNIT, shape_and_digits};

/// Tells whether the search can prove that no resource meets a formula.
type IsImpossible<'a> = &'a dyn Fn(&Formula) -> Metered<bool>;
type Subjects<'f> = BTreeMap<&'f Subject, BTreeSet<&'f Test>>;

/// What holds between the subjects of `formula` for every real resource.
pub fn within(formula: &Formula, is_impossible: IsImpossible<'_>) -> Metered<Formula> {
    let subjects = formula.tests_by_subject();
    Ok(Formula::all([between_counts(&subjects, is_impossible)?, with_fields(&subjects)]))
}

/// Where one count's condition implies another's, over the same array, it is never the larger.
fn between_counts(subjects: &Subjects<'_>, is_impossible: IsImpossible<'_>) -> Metered<Formula> {
    let counts: Vec<_> = subjects
        .iter()
        .filter_map(|(&subject, tests)| {
            if let Subject::Count(array, inner) = subject {
                Some((subject, array, inner, tests))
            } else {
                None
            }
        })
        .collect();
    let mut relations = Vec::new();
    for (fewer, array, narrow, own_tests) in &counts {
        for (more, _, wide, tests) in
            counts.iter().filter(|(other, other_array, ..)| other != fewer && other_array == array)
        {
            if is_impossible(&Formula::all([(***narrow).clone(), wide.negated()]))? {
                let implies = |&test: &&Test| {
                    Formula::any([
                        Formula::Test((*fewer).clone(), test.clone(), false),
                        Formula::Test((*more).clone(), test.clone(), true),
                    ])
                };
                relations.extend(own_tests.iter().chain(*tests).map(implies));
            }
        }
    }
    Ok(Formula::all(relations))
}

/// Ties a count, or a place among ordered texts, to the plain tests of its field.
fn with_fields(subjects: &Subjects<'_>) -> Formula {
    let mut relations = Vec::new();
    for &subject in subjects.keys() {
        let test = |test| Formula::Test(subject.clone(), test, true);
        match subject {
            Subject::Count(array, inner) => {
                let some = some_element(array, inner).filter(|some| {
                    some.tests_by_subject().keys().any(|each| subjects.contains_key(each))
                });
                relations.extend(
                    some.map(|some| same(test(Test::Greater(UNIT, Bound::Included)), some)),
                );
            }
            Subject::Ordered(name, shape) => {
                let field = Subject::One(name.clone());
                let lists = subjects.get(&field).into_iter().flatten();
                let texts = lists
                    .flat_map(|test| if let Test::In(texts) = test { &texts[..] } else { &[] });
                relations.extend(texts.filter_map(|text| {
                    let (_, digits) = shape_and_digits(text).filter(|(own, _)| own == shape)?;
                    let at = [Test::Less, Test::Greater]
                        .map(|bound| test(bound(i128::from(digits) * UNIT, Bound::Included)));
                    Some(same(
                        Formula::all(at),
                        Formula::Test(field.clone(), Test::In(vec![text.clone()]), true),
                    ))
                }));
            }
            Subject::One(_)
            | Subject::Each(_)
            | Subject::Fact(_)
            | Subject::Opaque(_)
            | Subject::Scope => {}
        }
    }
    Formula::all(relations)
}

fn same(a: Formula, b: Formula) -> Formula {
    Formula::any([Formula::all([a.negated(), b.negated()]), Formula::all([a, b])])
}

/// "Some element of `array` meets `condition`", if tests of every element can say that.
fn some_element(array: &str, condition: &Formula) -> Option<Formula> {
    match condition {
        Formula::Any(parts) => parts
            .iter()
            .map(|part| some_element(array, part))
            .collect::<Option<Vec<_>>>()
            .map(Formula::any),
        Formula::Test(Subject::One(name), test, wanted) => {
            let rest = name.strip_prefix(array.strip_suffix("[*]")?)?.strip_prefix("[current]")?;
            let fails = if *wanted { Test::Not(Box::new(test.clone())) } else { test.clone() };
            Some(Formula::Test(Subject::Each(format!("{array}{rest}")), fails, false))
        }
        Formula::All(_) | Formula::Test(..) => None,
    }
}
