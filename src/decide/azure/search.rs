//! Finds a resource for which a formula holds, one subject at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::data::{Case, cases};
use super::relations;
use crate::decide::budget::{Budget, Exhausted, Metered};
use crate::policy::azure::formula::{Datum, Formula, Resource, Subject, Test};

/// Each subject is a level of recursion.
const MAX_SUBJECTS: usize = 1000;

pub enum Answer {
    Found(Resource),
    /// There may be one, for this reason.
    Doubt(&'static str),
    Never,
}

pub struct Search<'a> {
    /// Each scope that matters, with all that it lies in.
    pub places: &'a [Vec<String>],
    pub budget: &'a Budget,
}

impl Search<'_> {
    pub fn find(&self, formula: &Formula) -> Answer {
        let answer = || -> Metered<Answer> {
            let formula = Formula::all([formula.clone(), relations::within(formula, self)?]);
            let domains = self.domains(&formula)?;
            if let Some(resource) = self
                .assign(&formula, &domains, false, &mut BTreeSet::new(), 0)?
                .filter(|resource| formula.holds(resource))
            {
                return Ok(Answer::Found(resource));
            }
            let doubtful = self.assign(&formula, &domains, true, &mut BTreeSet::new(), 0)?;
            Ok(doubtful.map_or(Answer::Never, |_| {
                Answer::Doubt(
                    "it depends on how Azure tests a field that is absent or of another type",
                )
            }))
        };
        answer().unwrap_or(Answer::Doubt("the comparison ran out of its budget of steps"))
    }

    fn domains<'f>(&self, formula: &'f Formula) -> Metered<BTreeMap<&'f Subject, Vec<Case>>> {
        let each = tests_by_subject(formula).into_iter().map(|(subject, tests)| {
            Ok((subject, cases(subject, &Vec::from_iter(tests), self.places, self.budget)?))
        });
        each.collect()
    }

    /// `refuted` remembers the formulas that turned out to hold for nothing.
    fn assign(
        &self,
        formula: &Formula,
        domains: &BTreeMap<&Subject, Vec<Case>>,
        takes_doubtful: bool,
        refuted: &mut BTreeSet<Formula>,
        depth: usize,
    ) -> Metered<Option<Resource>> {
        let Some(subject) = next_subject(formula) else {
            return Ok((*formula == Formula::TRUE).then(Resource::new));
        };
        if depth > MAX_SUBJECTS {
            return Err(Exhausted);
        }
        for (datum, _) in
            domains[subject].iter().filter(|(_, is_doubtful)| takes_doubtful || !is_doubtful)
        {
            let rest = self.given(formula, subject, datum)?;
            if refuted.contains(&rest) {
                continue;
            }
            if let Some(mut resource) =
                self.assign(&rest, domains, takes_doubtful, refuted, depth + 1)?
            {
                resource.insert(subject.clone(), datum.clone());
                return Ok(Some(resource));
            }
            refuted.insert(rest);
        }
        Ok(None)
    }

    fn given(&self, formula: &Formula, subject: &Subject, datum: &Datum) -> Metered<Formula> {
        self.budget.spend(8)?;
        let each = |parts: &[Formula]| {
            parts.iter().map(|part| self.given(part, subject, datum)).collect::<Metered<Vec<_>>>()
        };
        Ok(match formula {
            Formula::All(parts) => Formula::all(each(parts)?),
            Formula::Any(parts) => Formula::any(each(parts)?),
            Formula::Test(own, test, wanted) if own == subject => {
                Formula::constant(test.holds(datum) == *wanted)
            }
            other => other.clone(),
        })
    }
}

pub fn tests_by_subject(formula: &Formula) -> BTreeMap<&Subject, BTreeSet<&Test>> {
    let mut tests = BTreeMap::<_, BTreeSet<_>>::new();
    formula.each_test(&mut |subject, test| tests.entry(subject).or_default().extend([test]));
    tests
}

/// A test that stands by itself decides the most, and those are sorted last.
fn next_subject(formula: &Formula) -> Option<&Subject> {
    match formula {
        Formula::All(parts) | Formula::Any(parts) => next_subject(parts.last()?),
        Formula::Test(subject, ..) => Some(subject),
    }
}
