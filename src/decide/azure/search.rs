//! Finds a resource for which a formula holds, one subject at a time.

use std::collections::{BTreeMap, BTreeSet};

use super::cases::{Case, Certainty, cases};
use super::relations;
use crate::decide::budget::{Budget, Exhausted, Metered};
use crate::policy::azure::formula::{Datum, Formula, Resource, Subject};

/// Each subject is a level of recursion.
const MAX_SUBJECTS: usize = 1000;

pub enum Answer {
    Found(Resource),
    /// There may be such a resource, for this reason.
    Doubt(&'static str),
    Never,
}

/// A scope where a resource may be, followed by the management groups above it. All are keys.
pub type Place = Vec<String>;

pub struct Search<'a> {
    /// The places that the rules can tell apart.
    pub places: &'a [Place],
    pub budget: &'a Budget,
}

impl Search<'_> {
    pub(super) fn find(&self, formula: &Formula) -> Answer {
        let answer = || -> Metered<Answer> {
            let is_impossible = |part: &Formula| {
                self.budget.spend(64)?;
                Ok(matches!(self.find(part), Answer::Never))
            };
            let formula =
                Formula::all([formula.clone(), relations::within(formula, &is_impossible)?]);
            let domains = self.domains(&formula)?;
            if let Some(resource) = self
                .assign(&formula, &domains, Certainty::Documented, &mut BTreeSet::new(), 0)?
                .filter(|resource| formula.holds(resource))
            {
                return Ok(Answer::Found(resource));
            }
            let doubtful =
                self.assign(&formula, &domains, Certainty::Doubtful, &mut BTreeSet::new(), 0)?;
            Ok(doubtful.map_or(Answer::Never, |_| {
                Answer::Doubt(
                    "the answer depends on how Azure tests a field that is absent or of another type",
                )
            }))
        };
        answer().unwrap_or(Answer::Doubt("the comparison ran out of its budget of steps"))
    }

    fn domains<'f>(&self, formula: &'f Formula) -> Metered<BTreeMap<&'f Subject, Vec<Case>>> {
        let each = formula.tests_by_subject().into_iter().map(|(subject, tests)| {
            Ok((subject, cases(subject, &Vec::from_iter(tests), self.places, self.budget)?))
        });
        each.collect()
    }

    /// `refuted` remembers the formulas that turned out to hold for nothing.
    fn assign(
        &self,
        formula: &Formula,
        domains: &BTreeMap<&Subject, Vec<Case>>,
        least_certain: Certainty,
        refuted: &mut BTreeSet<Formula>,
        depth: usize,
    ) -> Metered<Option<Resource>> {
        let Some(subject) = next_subject(formula) else {
            return Ok((*formula == Formula::TRUE).then(Resource::new));
        };
        if depth > MAX_SUBJECTS {
            return Err(Exhausted);
        }
        for Case { datum, .. } in
            domains[subject].iter().filter(|case| case.certainty <= least_certain)
        {
            let rest = self.given(formula, subject, datum)?;
            if refuted.contains(&rest) {
                continue;
            }
            if let Some(mut resource) =
                self.assign(&rest, domains, least_certain, refuted, depth + 1)?
            {
                resource.insert(subject.clone(), datum.clone());
                return Ok(Some(resource));
            }
            refuted.insert(rest);
        }
        Ok(None)
    }

    /// What is left of `formula` once `subject` has the value `datum`.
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
            Formula::Test(..) => formula.clone(),
        })
    }
}

/// A test that stands by itself decides the most, and those are sorted last.
fn next_subject(formula: &Formula) -> Option<&Subject> {
    match formula {
        Formula::All(parts) | Formula::Any(parts) => next_subject(parts.last()?),
        Formula::Test(subject, ..) => Some(subject),
    }
}
