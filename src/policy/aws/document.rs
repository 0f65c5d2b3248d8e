//! A policy in canonical form: lists are sorted sets, and names are resolved to meanings.

use std::hash::{BuildHasher, Hash};

use super::condition::Condition;
use super::key::Key;
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::principal::Principal;
use super::sorted::sorted;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub statements: Vec<Statement>,
    pub ignored: Vec<Ignored>,
    /// Whether its `Version` makes `${…}` a variable.
    pub has_variables: bool,
}

/// A statement that its service stores, and that has no effect because it lacks an element.
#[derive(Clone, Debug)]
pub struct Ignored {
    pub lacks: &'static str,
    /// Where the statement stands in the text.
    pub span: std::ops::Range<usize>,
}

impl Policy {
    /// Whether a statement has a principal, as only in resource policies, trust policies and RCPs.
    pub fn names_principals(&self) -> bool {
        self.statements.iter().any(|statement| statement.principal.is_some())
    }

    /// Replaces each unique or canonical id that `owner_of` knows.
    pub fn rename_principals(&mut self, owner_of: impl Fn(&str) -> Option<Principal>) {
        for statement in &mut self.statements {
            let Some(list) = statement
                .principal
                .as_mut()
                .filter(|list| list.entries.iter().any(Principal::is_opaque_id))
            else {
                continue;
            };
            let renamed =
                list.entries.drain(..).map(|entry| owner_of(&entry.spell("")).unwrap_or(entry));
            list.entries = sorted(renamed.collect());
            *statement = statement.clone().sealed();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    Allow,
    Deny,
}

/// `Action` or `NotAction`, and their like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Element<T> {
    pub negated: bool,
    pub entries: Vec<T>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub effect: Effect,
    pub principal: Option<Element<Principal>>,
    /// Entries that name one service come first, sorted, so each service is one slice.
    pub action: Element<Matcher>,
    /// How many entries of `action` name one service.
    pub(super) single_service_count: usize,
    pub resource: Option<Element<Matcher>>,
    pub conditions: Vec<Condition>,
    /// The keys that its patterns use as variables.
    pub variables: Vec<Key>,
    /// Where the statement stands in the text. No part of its meaning.
    pub span: std::ops::Range<usize>,
    /// A hash of everything but the actions, to find twins quickly.
    pub(super) rest_hash: u64,
}

fn bytes(action: &Matcher) -> &[u8] {
    action.pattern().map_or(&[], Pattern::bytes)
}

impl Statement {
    /// The statement that allows every request.
    pub fn allow_all() -> Self {
        Self::new(Effect::Allow, vec![Matcher::Like(Pattern::glob("*"))]).sealed()
    }

    pub(super) fn new(effect: Effect, actions: Vec<Matcher>) -> Self {
        Self {
            effect,
            principal: None,
            action: Element { negated: false, entries: actions },
            single_service_count: 0,
            resource: None,
            conditions: Vec::new(),
            variables: Vec::new(),
            span: 0..0,
            rest_hash: 0,
        }
    }

    /// Puts the lists in canonical order and fills in the derived fields.
    pub(super) fn sealed(mut self) -> Self {
        let actions = &mut self.action.entries;
        // Every action is a pattern, so its bytes give its order.
        actions.sort_unstable_by(|a, b| bytes(a).cmp(bytes(b)));
        actions.dedup();
        let broad: Vec<_> = actions.extract_if(.., |action| action.service().is_none()).collect();
        self.single_service_count = actions.len();
        actions.extend(broad);
        self.conditions = sorted(self.conditions);
        self.rest_hash = foldhash::fast::FixedState::default().hash_one(self.rest());
        self
    }

    fn rest(&self) -> impl Hash + Ord {
        (self.effect, &self.principal, &self.resource, &self.conditions)
    }

    pub fn rest_hash(&self) -> u64 {
        self.rest_hash
    }

    /// Whether the two statements differ in their actions at most.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.rest_hash == other.rest_hash && self.rest() == other.rest()
    }

    /// The action entries that start with `prefix`, which is a service and its colon.
    pub fn actions_starting(&self, prefix: &[u8]) -> &[Matcher] {
        let entries = self.single_service_actions();
        // Most statements are about other services, which the first letters of their ends show.
        let letter = |action: &Matcher| bytes(action).first().copied();
        let [first, last] = [entries.first(), entries.last()].map(|end| end.and_then(letter));
        if !prefix.is_empty() && !(first..=last).contains(&prefix.first().copied()) {
            return &[];
        }
        let entries = &entries[entries.partition_point(|action| bytes(action) < prefix)..];
        &entries[..entries.partition_point(|action| bytes(action).starts_with(prefix))]
    }

    /// Whether `entry` is, word for word, one of its action entries.
    pub fn lists_action(&self, entry: &Matcher) -> bool {
        self.single_service_actions().binary_search(entry).is_ok()
            || self.broad_actions().binary_search(entry).is_ok()
    }

    /// The action entries that name one service each, sorted.
    pub fn single_service_actions(&self) -> &[Matcher] {
        &self.action.entries[..self.single_service_count]
    }

    /// The action entries that may reach several services.
    pub fn broad_actions(&self) -> &[Matcher] {
        &self.action.entries[self.single_service_count..]
    }
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.is_twin_of(other) && self.action == other.action
    }
}

impl Eq for Statement {}
