//! Finds a request that satisfies a formula over statements, or proves that there is none.
//!
//! Variables and undocumented rules are read twice. A hopeful reading lets them be whatever helps,
//! so finding nothing under it is a proof. A strict reading fixes the variables and relies on no
//! undocumented rule, so what it finds is real.

mod assign;
mod bindings;
mod callers;
mod examples;
mod formula;
mod points;
mod problem;
mod product;
mod reading;
mod search;
mod strings;

pub use examples::STRANGER_ACCOUNT;
pub use formula::Formula;
pub use problem::{Actions, Problem, SearchContext};
pub use strings::overlap;

use self::assign::Model;
use self::reading::Reading;
use crate::decide::budget::{Exhausted, Metered};
use crate::policy::aws::Request;

pub const OUT_OF_STEPS: &str = "the search ran out of its step budget";

pub enum Answer<T> {
    Impossible,
    Found(T),
    /// Neither proved nor refuted, and what is in the way.
    Unsure(String),
}

impl<T> Answer<T> {
    pub fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

impl Problem<'_> {
    /// `confirm` replays a candidate through the plain evaluator, and has the last word.
    pub fn solve<T>(&self, confirm: impl Fn(Request) -> Metered<Option<T>>) -> Answer<T> {
        let answer = self.setting.budget.question(|| self.prove_or_refute(&confirm));
        answer.unwrap_or_else(|Exhausted| Answer::Unsure(OUT_OF_STEPS.to_owned()))
    }

    /// Whether it is proved that no request satisfies the problem.
    pub fn is_impossible(&self) -> bool {
        let search = || search::run(self, &Reading::hopeful()).is_ok_and(|model| model.is_none());
        self.setting.budget.question(search)
    }

    fn prove_or_refute<T>(
        &self,
        confirm: &impl Fn(Request) -> Metered<Option<T>>,
    ) -> Metered<Answer<T>> {
        let confirmed = |model: &Model<'_>| -> Metered<Option<T>> {
            model.requests(self).find_map(|request| confirm(request).transpose()).transpose()
        };
        let hopeful = Reading::hopeful();
        let Some(model) = search::run(self, &hopeful)? else { return Ok(Answer::Impossible) };
        if !model.leans_on_variables()
            && let Some(found) = confirmed(&model)?
        {
            return Ok(Answer::Found(found));
        }
        for values in bindings::candidates(self, &model)? {
            let strict = Reading::strict(self, values)?;
            if let Some(model) = search::run(self, &strict)?
                && let Some(found) = confirmed(&model)?
            {
                return Ok(Answer::Found(found));
            }
        }
        Ok(Answer::Unsure(self.obstacle()))
    }
}
