//! What ties together two subjects that speak of one field.

use super::search::tests_by_subject;
use crate::policy::azure::formula::{Formula, Subject, Test, UNIT, shape_and_digits};

/// Holds for every real resource.
pub fn between_subjects(formula: &Formula) -> Formula {
    let subjects = tests_by_subject(formula);
    let mut relations = Vec::new();
    for &subject in subjects.keys() {
        let test = |test| Formula::Test(subject.clone(), test, true);
        match subject {
            Subject::Count(array, inner) => {
                let some = some_element(array, inner).filter(|some| {
                    tests_by_subject(some).keys().any(|each| subjects.contains_key(each))
                });
                relations.extend(some.map(|some| same(test(Test::Greater(UNIT, true)), some)));
            }
            Subject::Ordered(name, shape) => {
                let field = Subject::One(name.clone());
                let lists = subjects.get(&field).into_iter().flatten();
                let texts = lists
                    .flat_map(|test| if let Test::In(texts) = test { &texts[..] } else { &[] });
                relations.extend(texts.filter_map(|text| {
                    let (_, digits) = shape_and_digits(text).filter(|(own, _)| own == shape)?;
                    let at = [Test::Less, Test::Greater]
                        .map(|bound| test(bound(i128::from(digits) * UNIT, true)));
                    Some(same(
                        Formula::all(at),
                        Formula::Test(field.clone(), Test::In(vec![text.clone()]), true),
                    ))
                }));
            }
            _ => {}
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
        _ => None,
    }
}
