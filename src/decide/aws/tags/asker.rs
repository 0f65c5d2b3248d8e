//! Puts a question to the action groups that gain, and finds the best witness for it.

use super::witness::{best_action, polish};
use crate::decide::aws::action_groups::{ActionGroup, NamedAction};
use crate::decide::aws::one_way::{Gain, Gains, OneWaySearch, Proof};
use crate::decide::aws::solve::{Answer, Query};
use crate::policy::aws::Outcome;

/// What a tag asks of a gain.
pub trait Question {
    /// `false` rules a group out without a search.
    fn concerns(&self, _group: &ActionGroup<'_>) -> bool {
        true
    }

    /// Whether `action` can be the witness.
    fn accepts(&self, _action: &NamedAction<'_>) -> bool {
        true
    }

    /// The lowest new outcome that counts. `None` passes over the gain.
    fn outcome(&self, _gain: &Gain<'_>) -> Option<Outcome> {
        Some(Outcome::Allow)
    }

    /// Whether `restrict` adds anything. If not, a group's own proof answers the question.
    fn is_restricted(&self) -> bool {
        true
    }

    /// Keeps `query` to the requests that the question is about.
    fn restrict<'q>(&'q self, _query: &mut Query<'q>, _group: &'q ActionGroup<'_>) {}
}

#[derive(Clone, Copy)]
pub struct Asker<'t, 'a> {
    pub search: &'t OneWaySearch<'a>,
    pub gains: &'t Gains<'a>,
}

impl<'a> Asker<'_, 'a> {
    /// Asks `question` of each group, the most dangerous first, until one answers it.
    pub fn best(&self, question: &dyn Question) -> Answer<Proof> {
        let scope = self.search.context.scope;
        let mut ranked = Vec::new();
        for gain in self.gains.action_groups.iter().filter(|gain| question.concerns(&gain.group)) {
            let outcome = gain.proof.as_ref().map_or(Outcome::None, |proof| proof.new);
            let (rank, action) =
                best_action(&gain.group, outcome, scope, |action| question.accepts(action));
            ranked.push((rank, action, gain));
        }
        ranked.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
        Answer::first(ranked.into_iter().map(|(_, action, gain)| self.ask(question, gain, action)))
    }

    /// Asks `question` of one group. `action` is `None` where the group names none.
    pub fn ask(
        &self,
        question: &dyn Question,
        gain: &Gain<'a>,
        action: Option<NamedAction<'_>>,
    ) -> Answer<Proof> {
        let Some(outcome) = question.outcome(gain) else { return Answer::Impossible };
        let query = || {
            let mut query = self.search.query(&gain.group, outcome);
            question.restrict(&mut query, &gain.group);
            query
        };
        let answer = match &gain.proof {
            Some(proof) if proof.new >= outcome && !question.is_restricted() => {
                Answer::Found(proof.clone())
            }
            Some(_) | None => self.search.ask(&query(), action, outcome),
        };
        match answer {
            Answer::Found(proof) => Answer::Found(polish(self.search, query, action, proof)),
            Answer::Unsure(_) | Answer::Impossible => answer,
        }
    }
}
