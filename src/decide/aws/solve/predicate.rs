//! Predicates: statements about one request, put together freely, for rules that span layers.

use std::ops::Not;
use std::rc::Rc;

use super::context::SearchContext;
use super::dimension::RESOURCE;
use super::formula::Formula;
use super::query::Query;
use crate::policy::aws::{Condition, Matcher, Request, S3Level, Scope, Statement, catalog};

/// The constructors fold constants, so a predicate about a request that is known in full is
/// `TRUE`, `FALSE`, or made of unknowns.
#[derive(Clone, Debug)]
pub enum Predicate {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// Something that no request settles, such as a policy that was not read. The text says what.
    Unknown(String),
    /// The statement's `Action` or `NotAction` covers the action.
    Action(Rc<Statement>),
    /// The resource matches one of these entries of the statement.
    Resource(Rc<Statement>, Vec<Matcher>),
    /// This condition of the statement holds.
    Condition(Rc<Statement>, Condition),
    ActionIn(Vec<Matcher>),
    ResourceIn(Vec<Matcher>),
}

impl Predicate {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn is_true(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    pub fn is_false(&self) -> bool {
        matches!(self, Self::Any(parts) if parts.is_empty())
    }

    /// Takes no further part once one is false.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            if part.is_false() {
                return part;
            } else if !part.is_true() {
                kept.push(part);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self::All(kept) }
    }

    /// Takes no further part once one is true.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            if part.is_true() {
                return part;
            } else if !part.is_false() {
                kept.push(part);
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self::Any(kept) }
    }

    pub fn and(self, other: Self) -> Self {
        Self::all([self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Self::any([self, other])
    }

    /// The predicate with each unknown taken in its favour.
    pub fn possibly(&self) -> Self {
        self.with_unknowns(true)
    }

    /// The predicate with each unknown taken against it.
    pub fn surely(&self) -> Self {
        self.with_unknowns(false)
    }

    fn with_unknowns(&self, value: bool) -> Self {
        match self {
            Self::All(parts) => Self::all(parts.iter().map(|part| part.with_unknowns(value))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.with_unknowns(value))),
            Self::Not(inner) => !inner.with_unknowns(!value),
            Self::Unknown(_) => value.into(),
            Self::Action(_)
            | Self::Resource(..)
            | Self::Condition(..)
            | Self::ActionIn(_)
            | Self::ResourceIn(_) => self.clone(),
        }
    }

    /// The innermost parts, each with whether the whole needs it to hold or to fail.
    pub fn leaves(&self) -> Vec<(&Self, bool)> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) => {
                inner.leaves().into_iter().map(|(leaf, wanted)| (leaf, !wanted)).collect()
            }
            Self::Unknown(_)
            | Self::Action(_)
            | Self::Resource(..)
            | Self::Condition(..)
            | Self::ActionIn(_)
            | Self::ResourceIn(_) => vec![(self, true)],
        }
    }

    /// Whether it is proved that no request satisfies the predicate, whatever its unknowns are.
    pub fn is_impossible(&self) -> bool {
        let hoped = self.possibly();
        if hoped.is_true() || hoped.is_false() {
            return hoped.is_false();
        }
        hoped.with_query(&Scope::default(), |query| query.is_impossible())
    }

    /// Finds a request that satisfies the predicate whatever its unknowns are, and that `confirm`
    /// accepts. `scope` supplies the account and region of made-up names.
    pub fn find<T>(&self, scope: &Scope, confirm: impl Fn(Request) -> Option<T>) -> Option<T> {
        let needed = self.surely();
        if needed.is_false() {
            return None;
        }
        needed.with_query(scope, |query| query.solve(|request| Ok(confirm(request)))).found()
    }

    fn with_query<T>(&self, scope: &Scope, ask: impl FnOnce(&Query<'_>) -> T) -> T {
        let leaves = self.leaves();
        let statements = leaves.iter().filter_map(|(leaf, _)| {
            if let Self::Condition(statement, _) = leaf { Some(&**statement) } else { None }
        });
        let context = SearchContext::new(scope, statements);
        context.budget.start_phase();
        let mut query = Query::new(&context);
        let goal = self.formula(&mut query);
        query.require(goal);
        if leaves.iter().any(|(leaf, _)| matches!(leaf, Self::Action(_) | Self::ActionIn(_))) {
            require_s3_levels(&mut query);
        }
        ask(&query)
    }

    fn formula<'a>(&'a self, query: &mut Query<'a>) -> Formula<'a> {
        match self {
            Self::All(parts) => Formula::all(parts.iter().map(|part| part.formula(query))),
            Self::Any(parts) => Formula::any(parts.iter().map(|part| part.formula(query))),
            Self::Not(inner) => !inner.formula(query),
            // `possibly` and `surely` have taken these out.
            Self::Unknown(_) => Formula::TRUE,
            Self::Action(statement) => {
                Formula::action_in(&statement.action.entries).negated_if(statement.action.negated)
            }
            Self::Resource(statement, entries) => {
                query.note(RESOURCE, entries, &statement.variables);
                Formula::resource_in(entries)
            }
            Self::Condition(statement, condition) => {
                query.condition(condition, &statement.variables)
            }
            Self::ActionIn(entries) => Formula::action_in(entries),
            Self::ResourceIn(entries) => Formula::resource_in(entries),
        }
    }
}

/// Rules out an object's action on a bucket, and a bucket's action on an object.
fn require_s3_levels(query: &mut Query<'_>) {
    let (buckets_and_objects, objects) = S3Level::resources();
    for level in S3Level::BOTH {
        query.require(Formula::any([
            !Formula::resource_in(buckets_and_objects),
            Formula::resource_in(objects).negated_if(level == S3Level::Bucket),
            !Formula::action_in(catalog::s3_actions(level)),
        ]));
    }
}

impl From<bool> for Predicate {
    fn from(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

impl Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        if self.is_true() || self.is_false() {
            self.is_false().into()
        } else if let Self::Not(inner) = self {
            *inner
        } else {
            Self::Not(Box::new(self))
        }
    }
}
