//! What is left of a statement once the known parts of a request are filled in.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::case::{Case, Fact};
use super::policies::covers_action;
use crate::decide::aws::Predicate;
use crate::policy::aws::{
    Condition, ContextValue, Key, Matcher, Pattern, Principal, Request, Statement, Test, Token,
    Truth,
};

impl Case<'_> {
    /// Holds if the statement's actions, resources and conditions cover the request.
    pub fn covered_by(self, statement: &Rc<Statement>) -> Predicate {
        let action = self.action_of(statement);
        if action.is_false() {
            return action;
        }
        let covered = action.and(self.resource_of(statement));
        if covered.is_false() { covered } else { covered.and(self.meets_conditions(statement)) }
    }

    pub fn meets_conditions(self, statement: &Rc<Statement>) -> Predicate {
        Predicate::all(statement.conditions.iter().map(|one| self.condition(statement, one)))
    }

    /// Holds if the action matches one of `patterns`.
    pub fn action_is(self, patterns: &[&str]) -> Predicate {
        let entries = patterns.iter().map(|text| Matcher::Like(Pattern::action(text)));
        match &self.given.action {
            Some(action) => {
                entries.into_iter().any(|entry| entry.accepts_text(action, &mut 0)).into()
            }
            None => Predicate::ActionIn(entries.collect()),
        }
    }

    /// Holds for the requests that the place's own policy is asked about.
    pub fn is_at_place(self) -> Predicate {
        let scope = &self.place.scope;
        let mut parts = Vec::new();
        if self.given.action.is_none() {
            parts.extend(scope.actions().map(|own| Predicate::ActionIn(own.to_vec())));
        }
        match &self.given.resource {
            Some(resource) => parts.push(Predicate::ResourceIn(vec![Matcher::exactly(resource)])),
            None => parts.extend(scope.resources().map(|own| Predicate::ResourceIn(own.to_vec()))),
        }
        Predicate::all(parts)
    }

    fn action_of(self, statement: &Rc<Statement>) -> Predicate {
        if let Some(action) = &self.given.action {
            return covers_action(statement, action).into();
        }
        let negated = statement.action.negated;
        let names = |service: &str| {
            !statement.broad_actions().is_empty()
                || !statement.actions_starting(format!("{service}:").as_bytes()).is_empty()
        };
        if has_everything(statement.broad_actions()) {
            return (!negated).into();
        }
        match self.place.scope.service() {
            Some(service) if !names(service) => negated.into(),
            Some(_) | None => Predicate::Action(Rc::clone(statement)),
        }
    }

    fn resource_of(self, statement: &Rc<Statement>) -> Predicate {
        let Some(list) = &statement.resource else { return Predicate::TRUE };
        let mut open = Vec::new();
        let mut is_named = has_everything(&list.entries);
        for entry in &list.entries {
            let bound;
            let entry = if matches!(entry, Matcher::Open(_)) {
                bound = self.bound(entry);
                let Some(entry) = &bound else { continue };
                entry
            } else {
                entry
            };
            match (&self.given.resource, entry) {
                (Some(resource), Matcher::Like(_)) => {
                    is_named |= entry.accepts_text(resource, &mut 0)
                }
                _ if self.may_reach(entry) => open.push(entry.clone()),
                _ => {}
            }
        }
        let named = if is_named || open.is_empty() {
            is_named.into()
        } else {
            Predicate::Resource(Rc::clone(statement), open)
        };
        if list.negated { !named } else { named }
    }

    /// `false` if the start of a resource entry shows that it names something else.
    fn may_reach(self, entry: &Matcher) -> bool {
        let scope = &self.place.scope;
        let confined = scope.resource().filter(|own| {
            let mut seen = scope.resources().into_iter().flatten().filter_map(Matcher::pattern);
            seen.next().is_some_and(|first| first.as_literal() == Some(own))
        });
        match (self.given.resource.as_deref().or(confined), entry.template()) {
            (Some(own), Some((pattern, _))) => {
                own.bytes().zip(pattern.prefix()).all(|(a, b)| a == *b)
            }
            _ => true,
        }
    }

    /// The entry with its variables filled in, if all are known. `None` if it matches nothing.
    fn bound(self, entry: &Matcher) -> Option<Matcher> {
        let (Matcher::Open(_), Some((template, _))) = (entry, entry.template()) else {
            return Some(entry.clone());
        };
        let mut values = BTreeMap::new();
        for variable in template.variables() {
            match self.fact(variable.key) {
                Fact::Is(value) => match value.as_slice() {
                    [only] if !only.contains(['*', '?']) => {
                        values.insert(variable.key, only.clone())
                    }
                    _ => return Some(entry.clone()),
                },
                Fact::Absent => continue,
                Fact::Open | Fact::Outside(_) | Fact::OtherThan(_) | Fact::Inside(_) => {
                    return Some(entry.clone());
                }
            };
        }
        entry.bind(|key| values.get(key).map(String::as_str))
    }

    fn condition(self, statement: &Rc<Statement>, written: &Condition) -> Predicate {
        let fact = self.fact(written.key.id());
        let mut condition = written.clone();
        let (mut has_variables, mut names_no_value) = (false, false);
        if let Test::Values { values, .. } = &mut condition.test {
            *values = values.iter().filter_map(|entry| self.bound(entry)).collect();
            values.retain(|entry| may_match(&fact, entry));
            has_variables =
                values.iter().any(|entry| entry.pattern().is_none() && entry.template().is_some());
            names_no_value = values.is_empty();
        }
        let truth = match fact {
            Fact::Is(value) if !has_variables => Some(holds(&condition, Some(value))),
            Fact::Absent => Some(holds(&condition, None)),
            // With no value left to match, only the key's presence can matter.
            Fact::Open | Fact::Outside(_) | Fact::OtherThan(_) | Fact::Inside(_)
                if names_no_value =>
            {
                let present = holds(&condition, Some(ContextValue::One(String::new())));
                (present == holds(&condition, None)).then_some(present)
            }
            Fact::Is(_) | Fact::Open | Fact::Outside(_) | Fact::OtherThan(_) | Fact::Inside(_) => {
                None
            }
        };
        match truth {
            Some(Truth::Yes) => Predicate::TRUE,
            Some(Truth::No) => Predicate::FALSE,
            Some(Truth::Maybe) => Predicate::Unknown(format!(
                "AWS does not document how a condition on {} is decided here",
                written.key.spelling()
            )),
            None => Predicate::Condition(Rc::clone(statement), condition),
        }
    }
}

fn has_everything(entries: &[Matcher]) -> bool {
    entries.iter().filter_map(Matcher::pattern).any(Pattern::is_everything)
}

fn holds(condition: &Condition, value: Option<ContextValue>) -> Truth {
    let context: BTreeMap<Key, _> =
        value.map(|value| (condition.key.clone(), value)).into_iter().collect();
    let (action, resource) = (String::new(), String::new());
    condition.holds(&Request { principal: Principal::Anyone, action, resource, context })
}

fn may_match(fact: &Fact<'_>, entry: &Matcher) -> bool {
    match fact {
        Fact::Outside(ids) => owner_named(entry).is_none_or(|id| !ids.contains(id.as_str())),
        Fact::OtherThan(own) => owner_named(entry).is_none_or(|id| id != *own),
        Fact::Inside(account) => owner_named(entry).is_none_or(|id| id == *account),
        Fact::Is(_) | Fact::Absent | Fact::Open => true,
    }
}

/// The account or organization that every value which matches `entry` belongs to.
pub fn owner_named(entry: &Matcher) -> Option<String> {
    let mut text = String::new();
    for token in entry.pattern()?.tokens() {
        match token {
            Token::Char(letter) => text.push(letter),
            Token::One { colon } | Token::Star { colon } => {
                text.push('*');
                // Past a wildcard that crosses colons, the parts of an ARN cannot be counted.
                if colon {
                    break;
                }
            }
        }
    }
    let id = if text.starts_with("arn:") { text.split(':').nth(4) } else { text.split('/').next() };
    id.filter(|id| !id.contains('*')).map(str::to_owned)
}
