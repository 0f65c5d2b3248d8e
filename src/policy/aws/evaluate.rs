//! The plain evaluator: one request against policies, by the letter of the rules.
//!
//! It shares no search code with the comparator, which replays every witness through it.

use std::ops::{Not, RangeInclusive};

use super::condition::{Condition, Family, Quantifier, Test};
use super::document::{Effect, Element, Statement};
use super::matcher::Matcher;
use super::principal::Reach;
use super::request::Request;
use super::scope::Scope;

/// What policies say to a request, from the least access to the most.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Deny,
    None,
    /// Allowed through the caller's account, whose own policies must allow it too.
    Delegated,
    Allow,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::None => "none",
            Self::Delegated => "delegated",
            Self::Allow => "allow",
        }
    }
}

/// `Maybe` where AWS documents no rule. `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

impl Truth {
    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::No;
        for truth in truths {
            best = best.max(truth);
            if best == Self::Yes {
                break;
            }
        }
        best
    }

    pub fn all(truths: impl IntoIterator<Item = Self>) -> Self {
        !Self::any(truths.into_iter().map(Not::not))
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { !self } else { self }
    }
}

/// The statements that together govern one target.
#[derive(Clone, Debug, Default)]
pub struct Ruleset<'a> {
    pub statements: Vec<&'a Statement>,
    /// A permissions boundary: what it does not allow is denied.
    pub boundary: Option<Vec<&'a Statement>>,
}

impl<'a> Ruleset<'a> {
    pub fn of(policy: &'a super::Policy) -> Self {
        Self { statements: policy.statements.iter().collect(), boundary: None }
    }

    /// The statements, then those of the boundary.
    pub fn all(&self) -> impl Iterator<Item = &'a Statement> {
        self.statements.iter().chain(self.boundary.iter().flatten()).copied()
    }

    /// The lowest and highest outcome. They differ only where an undocumented rule decides.
    pub fn evaluate(&self, request: &Request, scope: &Scope) -> RangeInclusive<Outcome> {
        let action = request.action.to_ascii_lowercase();
        if !scope.sees(&action, &request.resource) {
            return Outcome::None..=Outcome::None;
        }
        let any = |statements: &[&Statement], effect: Effect, reach: Reach<'_>| {
            let of_effect = statements.iter().filter(|statement| statement.effect == effect);
            Truth::any(of_effect.map(|statement| statement.applies(request, &action, reach)))
        };
        let mut denied = any(&self.statements, Effect::Deny, Reach::Members);
        if let Some(boundary) = &self.boundary {
            let outside = !any(boundary, Effect::Allow, Reach::Members);
            denied = denied.max(outside).max(any(boundary, Effect::Deny, Reach::Members));
        }
        let allowed = any(&self.statements, Effect::Allow, Reach::Members);
        let granted =
            if allowed != Truth::No && self.statements.iter().any(|s| s.principal.is_some()) {
                any(&self.statements, Effect::Allow, Reach::Granted { owner: scope.owner() })
            } else {
                allowed
            };
        let outcome = |denies_at: Truth, allows_at: Truth| match () {
            () if denied >= denies_at => Outcome::Deny,
            () if granted >= allows_at => Outcome::Allow,
            () if allowed >= allows_at => Outcome::Delegated,
            () => Outcome::None,
        };
        outcome(Truth::Maybe, Truth::Yes)..=outcome(Truth::Yes, Truth::Maybe)
    }
}

impl Statement {
    /// `action` is the request's, in lower case.
    pub fn applies(&self, request: &Request, action: &str, reach: Reach<'_>) -> Truth {
        let named = self.action.entries.iter().any(|entry| entry.accepts_text(action, &mut 0));
        let reached = |Element { negated, entries }: &Element<super::Principal>| {
            let reach = if *negated { Reach::Itself } else { reach };
            entries.iter().any(|entry| entry.reaches(&request.principal, reach)) != *negated
        };
        if named == self.action.negated || !self.principal.as_ref().is_none_or(reached) {
            return Truth::No;
        }
        let resource = self.resource.iter().map(|Element { negated, entries }| {
            any_accepts(entries, &request.resource, Family::Text, request).negated_if(*negated)
        });
        Truth::all(resource.chain(self.conditions.iter().map(|condition| condition.holds(request))))
    }
}

fn any_accepts(entries: &[Matcher], value: &str, family: Family, request: &Request) -> Truth {
    Truth::any(entries.iter().map(|entry| entry.accepts(value, family, request)))
}

impl Condition {
    fn holds(&self, request: &Request) -> Truth {
        let given = request.values(self.key.id());
        match &self.test {
            Test::Unknown { .. } => Truth::Maybe,
            Test::Null { when_absent, .. } if given.is_empty() => (*when_absent).into(),
            Test::Null { when_present, .. } => (*when_present).into(),
            Test::Values { if_exists: true, quantifier, .. } if given.is_empty() => {
                match quantifier {
                    Quantifier::ForAnyValue => Truth::Maybe,
                    Quantifier::Plain | Quantifier::ForAllValues => Truth::Yes,
                }
            }
            Test::Values { family, quantifier, negated, values, .. } => {
                let matches =
                    given.iter().map(|value| any_accepts(values, value, *family, request));
                let passes = matches.clone().map(|truth| truth.negated_if(*negated));
                match quantifier {
                    Quantifier::ForAnyValue => Truth::any(passes),
                    Quantifier::ForAllValues => Truth::all(passes),
                    // AWS does not say what a plain operator makes of several values.
                    Quantifier::Plain if given.len() > 1 => {
                        Truth::any(matches).min(Truth::Maybe).negated_if(*negated)
                    }
                    Quantifier::Plain => Truth::any(matches).negated_if(*negated),
                }
            }
        }
    }
}
