//! What all the queries of one comparison share.

use std::cell::Cell;

use foldhash::{HashMap, HashSet};

use crate::decide::budget::Budget;
use crate::policy::aws::{Key, Quantifier, Scope, Statement, Test, catalog};

pub struct SearchContext<'a> {
    pub scope: &'a Scope,
    pub budget: Budget,
    /// Whether an answer has depended on which role or user has the policies.
    pub rests_on_holder: Cell<bool>,
    /// The keys that the policies treat as holding several values.
    set_keys: HashSet<&'a str>,
}

/// The operators that one key is tested with.
#[derive(Default)]
struct KeyUses {
    plain: bool,
    /// `ForAnyValue` with an operator that is not negated.
    any_value: bool,
    other_set_operator: bool,
}

impl<'a> SearchContext<'a> {
    pub fn new(scope: &'a Scope, statements: impl Iterator<Item = &'a Statement>) -> Self {
        let mut uses_by_key = HashMap::<&str, KeyUses>::default();
        for condition in statements.flat_map(|statement| &statement.conditions) {
            if let Test::Values { quantifier, negated, .. } = condition.test {
                let uses = uses_by_key.entry(condition.key.id()).or_default();
                match quantifier {
                    Quantifier::Plain => uses.plain = true,
                    Quantifier::ForAnyValue if !negated => uses.any_value = true,
                    Quantifier::ForAnyValue | Quantifier::ForAllValues => {
                        uses.other_set_operator = true
                    }
                }
            }
        }
        let sets = uses_by_key.into_iter().filter(|(key, uses)| uses.suggest_several_values(key));
        Self {
            scope,
            budget: Budget::default(),
            rests_on_holder: Cell::new(false),
            set_keys: sets.map(|(key, _)| key).collect(),
        }
    }

    pub(super) fn holds_several_values(&self, key: &Key) -> bool {
        catalog::is_multi_valued(key.id()).unwrap_or_else(|| self.set_keys.contains(key.id()))
    }
}

impl KeyUses {
    fn suggest_several_values(&self, key: &str) -> bool {
        if !self.plain {
            return self.any_value || self.other_set_operator;
        }
        // On a token's subject or audience, a set operator beside the plain one is only a habit.
        if key.ends_with(":sub") || key.ends_with(":aud") {
            return false;
        }
        // ForAnyValue is such a habit on the keys of a known service too, since the catalog lists
        // those of them that hold several values.
        self.other_set_operator || (self.any_value && !is_of_known_service(key))
    }
}

fn is_of_known_service(key: &str) -> bool {
    key.find(':')
        .is_some_and(|end| catalog::actions_starting(&key.as_bytes()[..=end]).next().is_some())
}
