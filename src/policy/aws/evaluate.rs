//! The plain evaluator: one request against policies, by the letter of the rules.
//!
//! The evaluator shares no search code with the solver, which replays every witness through it.

use std::ops::RangeInclusive;

use super::condition::{Condition, Quantifier, Test};
use super::document::{Effect, Element, Statement};
use super::family::Family;
use super::matcher::Matcher;
use super::principal::Reach;
use super::request::Request;
use super::ruleset::{Layer, Ruleset};
use super::scope::Scope;
use super::truth::Truth;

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

impl Ruleset<'_> {
    /// The lowest and highest outcome. They differ only where an undocumented rule decides.
    pub fn evaluate(&self, request: &Request, scope: &Scope) -> RangeInclusive<Outcome> {
        let action = request.action.to_ascii_lowercase();
        if !scope.sees(&action, &request.resource) {
            return Outcome::None..=Outcome::None;
        }
        let is_asked =
            |layer: &&Layer<'_>| layer.scope.is_none_or(|own| own.sees(&action, &request.resource));
        let says = |layer: &Layer<'_>, effect: Effect, reach: Reach<'_>| {
            let of_effect = layer.statements.iter().filter(|statement| statement.effect == effect);
            Truth::any(of_effect.map(|statement| statement.applies(request, &action, reach)))
        };
        let (mut denied, mut allowed, mut granted) = (Truth::No, Truth::No, Truth::No);
        for limit in self.limits.iter().filter(is_asked) {
            let outside = !says(limit, Effect::Allow, Reach::Members);
            denied = denied.max(outside).max(says(limit, Effect::Deny, Reach::Members));
        }
        for grant in self.grants.iter().filter(is_asked) {
            denied = denied.max(says(grant, Effect::Deny, Reach::Members));
            let allows = says(grant, Effect::Allow, Reach::Members);
            allowed = allowed.max(allows);
            let may_delegate = allows != Truth::No
                && grant.statements.iter().any(|statement| statement.principal.is_some());
            granted = granted.max(if may_delegate {
                says(grant, Effect::Allow, Reach::Granted { owner: scope.owner() })
            } else {
                allows
            });
        }
        let outcome = |denies_at: Truth, allows_at: Truth| {
            if denied >= denies_at {
                Outcome::Deny
            } else if granted >= allows_at {
                Outcome::Allow
            } else if allowed >= allows_at {
                Outcome::Delegated
            } else {
                Outcome::None
            }
        };
        outcome(Truth::Maybe, Truth::Yes)..=outcome(Truth::Yes, Truth::Maybe)
    }
}

impl Statement {
    /// Whether the statement applies to `request`, whose action in lower case is `action`.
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
    pub fn holds(&self, request: &Request) -> Truth {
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
