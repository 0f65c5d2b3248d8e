//! The statements of both sides, seen from one direction: what could let more through than before.

use std::sync::LazyLock;

use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::{Effect, Matcher, Ruleset, Statement};

static ALLOW_ALL: LazyLock<Statement> = LazyLock::new(Statement::allow_all);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    OldAllow,
    OldDeny,
    /// An Allow of the old boundary.
    OldBound,
    NewAllow,
    NewDeny,
    NewBound,
}

impl Role {
    /// For a role that can let more through, the role on the other side that cancels it.
    fn counterpart(self) -> Option<Self> {
        match self {
            Self::NewAllow => Some(Self::OldAllow),
            Self::OldDeny => Some(Self::NewDeny),
            Self::NewBound => Some(Self::OldBound),
            Self::OldAllow | Self::OldBound | Self::NewDeny => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub statement: &'a Statement,
    pub role: Role,
}

/// A rule that is new in a way that may let more through. Every gain lies inside some anchor.
pub struct Anchor<'a> {
    pub rule: Rule<'a>,
    /// The statements of the other side that differ from it in their actions only.
    twins: Vec<&'a Statement>,
}

impl<'a> Anchor<'a> {
    /// Those of `entries`, all of the service `prefix`, that no twin repeats.
    pub fn uncancelled(
        &self,
        prefix: &[u8],
        entries: &'a [Matcher],
        budget: &Budget,
    ) -> Metered<Vec<&'a Matcher>> {
        budget.spend(self.twins.len() * (4 + entries.len() / 4))?;
        let shared: Vec<_> = self.twins.iter().map(|twin| twin.actions_starting(prefix)).collect();
        if shared.contains(&entries) {
            return Ok(Vec::new());
        }
        Ok(entries
            .iter()
            .filter(|entry| shared.iter().all(|set| set.binary_search(entry).is_err()))
            .collect())
    }
}

pub struct Rules<'a> {
    pub all: Vec<Rule<'a>>,
    pub old_is_bounded: bool,
    pub new_is_bounded: bool,
}

impl<'a> Rules<'a> {
    pub fn new(old: &Ruleset<'a>, new: &Ruleset<'a>) -> Self {
        let mut all = Vec::with_capacity(old.statements.len() + new.statements.len());
        let mut add = |statements: &[&'a Statement], allow: Role, deny: Role| {
            all.extend(statements.iter().map(|&statement| Rule {
                statement,
                role: if statement.effect == Effect::Allow { allow } else { deny },
            }));
        };
        add(&old.statements, Role::OldAllow, Role::OldDeny);
        add(old.boundary.as_deref().unwrap_or_default(), Role::OldBound, Role::OldDeny);
        add(&new.statements, Role::NewAllow, Role::NewDeny);
        match (&new.boundary, &old.boundary) {
            (Some(boundary), _) => add(boundary, Role::NewBound, Role::NewDeny),
            // No boundary is the boundary that allows everything.
            (None, Some(_)) => add(&[&ALLOW_ALL], Role::NewBound, Role::NewDeny),
            (None, None) => {}
        }
        Self { all, old_is_bounded: old.boundary.is_some(), new_is_bounded: new.boundary.is_some() }
    }

    /// `None` if the rule cannot let more through, or the other side has the same statement.
    pub fn anchor(&self, rule: Rule<'a>, budget: &Budget) -> Metered<Option<Anchor<'a>>> {
        let counterpart =
            rule.role.counterpart().filter(|_| rule.role != Role::NewBound || self.old_is_bounded);
        let Some(counterpart) = counterpart else { return Ok(None) };
        budget.spend(self.all.len() / 16)?;
        let hash = rule.statement.rest_hash();
        let alike = self
            .all
            .iter()
            .filter(|other| other.role == counterpart && other.statement.rest_hash() == hash);
        let alike = alike.map(|other| other.statement);
        budget.spend(alike.clone().count())?;
        if alike.clone().any(|other| other == rule.statement) {
            return Ok(None);
        }
        let twins = alike
            .filter(|other| !other.action.negated && other.is_twin_of(rule.statement))
            .collect();
        Ok(Some(Anchor { rule, twins }))
    }
}
