//! Finds a request that satisfies a formula over statements, or proves that there is none.
//!
//! - A *dimension* is one part of a request: its action, resource, caller or one context key.
//! - An *atom* is a fact about one dimension, and a *formula* joins atoms by "and", "or" and "not".
//! - A *query* is a list of formulas, its *goals*, that one request must satisfy together.
//! - The *model* is the candidate request that the search keeps mending.
//! - A *reading* says how policy variables and undocumented rules are taken. The *hopeful* reading
//!   lets them be whatever helps, so finding nothing under it is a proof. A *strict* reading fixes
//!   the variables and relies on no undocumented rule, so what it finds is real.
//!
//! For example, a query has the goals "the resource matches `logs/*`" and "the resource does not
//! match `logs/2025/*`". The first model breaks the first goal, so the search chooses the resource
//! `logs/example`. That breaks no goal, and is the answer.

mod assign;
mod bindings;
mod callers;
mod context;
mod dimension;
mod examples;
mod formula;
mod points;
mod predicate;
mod product;
mod query;
mod reading;
mod search;
mod strings;

pub use context::SearchContext;
pub use examples::STRANGER_ACCOUNT;
pub use formula::Formula;
pub use predicate::Predicate;
pub use query::{Actions, Query};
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
    /// The first of `answers` that is found. Failing that, one that is unsure.
    pub fn first(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::Impossible;
        for answer in answers {
            match answer {
                Self::Found(_) => return answer,
                Self::Unsure(_) => best = answer,
                Self::Impossible => {}
            }
        }
        best
    }

    pub fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

impl Query<'_> {
    /// `confirm` replays a candidate through the plain evaluator, and has the last word.
    pub fn solve<T>(&self, confirm: impl Fn(Request) -> Metered<Option<T>>) -> Answer<T> {
        let answer = self.context.budget.question(|| self.prove_or_refute(&confirm));
        answer.unwrap_or_else(|Exhausted| Answer::Unsure(OUT_OF_STEPS.to_owned()))
    }

    /// Whether it is proved that no request satisfies the query.
    pub fn is_impossible(&self) -> bool {
        let search = || search::run(self, &Reading::hopeful()).is_ok_and(|model| model.is_none());
        self.context.budget.question(search)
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
