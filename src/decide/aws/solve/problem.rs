//! Turns statements into formulas, and keeps track of the dimensions that they use.

use foldhash::{HashMap, HashSet};

use super::examples::Examples;
use super::formula::{Atom, Formula};
use crate::decide::budget::Budget;
use crate::policy::aws::{
    Cause, Condition, Family, Key, Matcher, Principal, Quantifier, Reach, Scope, Statement, Test,
    catalog,
};

pub(super) const ACTION: usize = 0;
pub(super) const RESOURCE: usize = 1;
pub(super) const CALLER: usize = 2;

/// What all problems of one comparison share.
pub struct SearchContext<'a> {
    pub scope: &'a Scope,
    pub budget: Budget,
    /// The keys that either side puts under a set operator.
    set_keys: HashSet<&'a str>,
}

impl<'a> SearchContext<'a> {
    pub fn new(scope: &'a Scope, statements: impl Iterator<Item = &'a Statement>) -> Self {
        let conditions = statements.flat_map(|statement| &statement.conditions);
        // By key: whether it is under a plain operator, under a positive ForAnyValue, and
        // under another set operator.
        let mut uses = HashMap::<&str, [bool; 3]>::default();
        for condition in conditions {
            if let Test::Values { quantifier, negated, .. } = condition.test {
                let is_other = quantifier == Quantifier::ForAllValues || negated;
                uses.entry(condition.key.id()).or_default()
                    [if quantifier == Quantifier::Plain { 0 } else { 1 + usize::from(is_other) }] =
                    true;
            }
        }
        // The catalog has every multi-valued key of the services that it knows. For another key of
        // theirs, ForAnyValue beside the plain operator is a habit, and no sign of several values.
        let is_of_known_service = |key: &str| {
            key.find(':').is_some_and(|end| {
                catalog::actions_starting(&key.as_bytes()[..=end]).next().is_some()
            })
        };
        // So is any set operator beside it on a token's subject or audience.
        let is_claim = |key: &str| key.ends_with(":sub") || key.ends_with(":aud");
        let holds_several = |&(key, [plain, any, other]): &(&str, [bool; 3])| {
            if plain {
                !is_claim(key) && (other || (any && !is_of_known_service(key)))
            } else {
                any || other
            }
        };
        let set_keys = uses.into_iter().filter(holds_several).map(|(key, _)| key).collect();
        Self { scope, budget: Budget::default(), set_keys }
    }
}

#[derive(Debug)]
pub(super) enum Dimension<'a> {
    Action,
    Resource,
    Caller,
    /// A key read as two types has a dimension for each. `family` is `None` until one is seen.
    Key {
        key: &'a Key,
        family: Option<Family>,
        multi: bool,
    },
    Flag,
}

/// An undocumented rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rule<'a> {
    Test(&'a Condition),
    PlainOperatorOnSeveral(&'a Key),
    AnyValueIfExists { negated: bool },
}

/// Which of a statement's action entries go into its formula.
#[derive(Clone, Copy)]
pub enum Actions<'p> {
    /// None: the action is fixed, and the statement is known to name it.
    Settled,
    /// Those that may match an action starting with this service and colon.
    Of(&'p [u8]),
    All,
}

pub struct Problem<'a> {
    pub(super) setting: &'a SearchContext<'a>,
    pub(super) dimensions: Vec<Dimension<'a>>,
    pub(super) goals: Vec<Formula<'a>>,
    /// Every set of values that a statement tests a dimension against.
    pub(super) tested: Vec<(usize, &'a [Matcher])>,
    pub(super) variables: Vec<&'a Key>,
    pub examples: Examples<'a>,
    key_dimensions: HashMap<&'a str, Vec<usize>>,
    flags: HashMap<Rule<'a>, usize>,
    undocumented: Option<String>,
}

impl<'a> Problem<'a> {
    pub fn new(setting: &'a SearchContext<'a>) -> Self {
        let mut problem = Self {
            setting,
            dimensions: vec![Dimension::Action, Dimension::Resource, Dimension::Caller],
            goals: Vec::new(),
            tested: Vec::new(),
            variables: Vec::new(),
            examples: Examples::new(setting.scope),
            key_dimensions: HashMap::default(),
            flags: HashMap::default(),
            undocumented: None,
        };
        problem.goals.extend(setting.scope.resources().map(Formula::resource_in));
        let assumed = setting.scope.assumption().map(|condition| problem.condition(condition, &[]));
        problem.goals.extend(assumed);
        problem
    }

    pub fn require(&mut self, goal: Formula<'a>) {
        self.goals.push(goal);
    }

    /// Holds for the requests that `statement` applies to.
    pub fn statement(
        &mut self,
        statement: &'a Statement,
        actions: Actions<'_>,
        reach: Reach<'a>,
    ) -> Formula<'a> {
        let mut parts = Vec::with_capacity(3 + statement.conditions.len());
        let entries = match actions {
            Actions::Settled => None,
            Actions::Of(service) => {
                Some([statement.actions_starting(service), statement.broad_actions()])
            }
            Actions::All => Some([&statement.action.entries[..], &[]]),
        };
        if let Some(sets) = entries {
            let sets = sets.into_iter().filter(|set| !set.is_empty());
            parts.push(
                Formula::any(sets.map(Formula::action_in)).negated_if(statement.action.negated),
            );
        }
        if let Some(principal) = &statement.principal {
            let reach = if principal.negated { Reach::Itself } else { reach };
            parts.push(Formula::caller_in(&principal.entries, reach).negated_if(principal.negated));
        }
        if let Some(resource) = &statement.resource {
            self.note(RESOURCE, &resource.entries, &statement.variables);
            let everything =
                resource.entries.iter().filter_map(Matcher::pattern).any(|p| p.is_everything());
            let named =
                if everything { Formula::TRUE } else { Formula::resource_in(&resource.entries) };
            parts.push(named.negated_if(resource.negated));
        }
        for condition in &statement.conditions {
            parts.push(self.condition(condition, &statement.variables));
        }
        Formula::all(parts)
    }

    /// Each entry that a statement tests a key against, with the formula "the key matches it".
    pub fn key_entries(&self) -> impl Iterator<Item = (&'a Key, &'a Matcher, Formula<'a>)> {
        self.tested.iter().flat_map(|&(dimension, set)| {
            let key = if let Dimension::Key { key, .. } = self.dimensions[dimension] {
                Some(key)
            } else {
                None
            };
            set.chunks(1).filter_map(move |entry| {
                Some((key?, &entry[0], some_value(dimension, entry, true)))
            })
        })
    }

    /// What stands between the hopeful and the strict reading.
    pub(super) fn obstacle(&self) -> String {
        match (&self.undocumented, self.variables.first()) {
            (Some(what), _) => format!("AWS does not document the meaning of {what}"),
            (None, Some(key)) => {
                format!("it depends on the value of the variable ${{{}}}", key.spelling())
            }
            (None, None) => "no example request could be confirmed".to_owned(),
        }
    }

    fn condition(&mut self, condition: &'a Condition, variables: &'a [Key]) -> Formula<'a> {
        let key = &condition.key;
        let (family, quantifier, negated, if_exists, set) = match &condition.test {
            Test::Unknown { what, .. } => return self.flag(Rule::Test(condition), what, key),
            Test::Null { when_absent: true, when_present: true } => return Formula::TRUE,
            Test::Null { when_absent, .. } => return self.present(key).negated_if(*when_absent),
            Test::Values { family, quantifier, negated, if_exists, values } => {
                (*family, *quantifier, *negated, *if_exists, &values[..])
            }
        };
        let dimension = self.dimension(key, Some(family));
        self.note(dimension, set, variables);
        let test = match quantifier {
            Quantifier::ForAnyValue => some_value(dimension, set, !negated),
            Quantifier::ForAllValues => !some_value(dimension, set, negated),
            Quantifier::Plain => {
                let parts =
                    [some_value(dimension, set, true), self.plain_operator_applies(dimension)];
                Formula::all(parts).negated_if(negated)
            }
        };
        if !if_exists {
            return test;
        }
        let mut absent = !is_present(dimension);
        // On a key with one value, a positive ForAnyValue is the plain operator.
        let is_plain =
            !negated && matches!(self.dimensions[dimension], Dimension::Key { multi: false, .. });
        if quantifier == Quantifier::ForAnyValue && !is_plain {
            let what = "ForAnyValue with IfExists on a missing key";
            absent =
                Formula::all([absent, self.flag(Rule::AnyValueIfExists { negated }, what, key)]);
        }
        Formula::any([test, absent])
    }

    fn plain_operator_applies(&mut self, dimension: usize) -> Formula<'a> {
        let Dimension::Key { key, multi: true, .. } = self.dimensions[dimension] else {
            return Formula::TRUE;
        };
        let what = "an operator without ForAnyValue or ForAllValues on several values";
        let anyway = self.flag(Rule::PlainOperatorOnSeveral(key), what, key);
        Formula::any([!Formula::atom(dimension, Atom::Several), anyway])
    }

    fn present(&mut self, key: &'a Key) -> Formula<'a> {
        is_present(self.dimension(key, None))
    }

    fn flag(&mut self, rule: Rule<'a>, what: &str, key: &Key) -> Formula<'a> {
        self.doubt(what, key);
        let dimension = *self.flags.entry(rule).or_insert_with(|| {
            self.dimensions.push(Dimension::Flag);
            self.dimensions.len() - 1
        });
        Formula::atom(dimension, Atom::Flag)
    }

    fn doubt(&mut self, what: &str, key: &Key) {
        self.undocumented.get_or_insert_with(|| format!("{what} ({})", key.spelling()));
    }

    fn dimension(&mut self, key: &'a Key, wanted: Option<Family>) -> usize {
        let known = self.key_dimensions.entry(key.id()).or_default();
        for &index in known.iter() {
            if let Dimension::Key { family, .. } = &mut self.dimensions[index] {
                match (*family, wanted) {
                    (None, _) | (Some(Family::Bool), Some(Family::Text)) => *family = wanted,
                    (_, None) | (Some(Family::Text), Some(Family::Bool)) => {}
                    (held, _) if held == wanted => {}
                    _ => continue,
                }
                return index;
            }
        }
        let index = self.dimensions.len();
        let multi = catalog::is_multi_valued(key.id())
            .unwrap_or_else(|| self.setting.set_keys.contains(key.id()));
        self.dimensions.push(Dimension::Key { key, family: wanted, multi });
        known.push(index);
        if let [first, _, ..] = known[..] {
            self.doubt("one key compared as two types", key);
            self.require(same(is_present(first), is_present(index)));
        }
        index
    }

    /// Records a tested set, and ties each entry with variables to the presence of their keys.
    fn note(&mut self, dimension: usize, set: &'a [Matcher], variables: &'a [Key]) {
        self.tested.push((dimension, set));
        for entry in set.chunks(1) {
            let Matcher::Open(open) = &entry[0] else { continue };
            let (template, when_unset, when_set) = match (&open.cause, &self.dimensions[dimension])
            {
                (Cause::Variables { template, when_unset, when_set, .. }, _) => {
                    (template, when_unset, when_set)
                }
                (Cause::Undocumented { what, .. }, &Dimension::Key { key, .. }) => {
                    self.doubt(what, key);
                    continue;
                }
                (Cause::Undocumented { .. }, _) => continue,
            };
            let matches = some_value(dimension, entry, true);
            let mut are_set = Vec::new();
            for variable in template.variables() {
                let Some(key) = variables.iter().find(|key| key.id() == variable.key) else {
                    continue;
                };
                if !self.variables.contains(&key) {
                    self.variables.push(key);
                }
                let present = self.present(key);
                match variable.default {
                    None => self.require(Formula::any([!matches.clone(), present])),
                    Some(_) => are_set.push(present),
                }
            }
            let cases =
                [(when_unset, Formula::any(are_set.clone())), (when_set, !Formula::all(are_set))];
            for (form, is_other_case) in cases {
                let form = form.as_slice();
                if let [entry] = form {
                    if matches!(entry, Matcher::Open(_)) {
                        self.note(dimension, form, variables);
                    }
                    let agrees = same(matches.clone(), some_value(dimension, form, true));
                    self.require(Formula::any([is_other_case, agrees]));
                }
            }
        }
    }
}

impl<'a> Formula<'a> {
    pub fn action_in(set: &'a [Matcher]) -> Self {
        some_value(ACTION, set, true)
    }

    pub fn resource_in(set: &'a [Matcher]) -> Self {
        some_value(RESOURCE, set, true)
    }

    pub fn caller_in(entries: &'a [Principal], reach: Reach<'a>) -> Self {
        Self::atom(CALLER, Atom::Caller { entries, reach })
    }
}

fn some_value(dimension: usize, set: &[Matcher], inside: bool) -> Formula<'_> {
    Formula::atom(dimension, Atom::Value { set, inside })
}

fn is_present<'a>(dimension: usize) -> Formula<'a> {
    some_value(dimension, &[], false)
}

fn same<'a>(a: Formula<'a>, b: Formula<'a>) -> Formula<'a> {
    Formula::any([Formula::all([a.clone(), b.clone()]), Formula::all([!a, !b])])
}
