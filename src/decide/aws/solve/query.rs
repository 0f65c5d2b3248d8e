//! Turns statements into formulas, and keeps track of the dimensions that they use.

use foldhash::HashMap;

use super::context::SearchContext;
use super::dimension::{ACTION, CALLER, Dimension, DimensionId, RESOURCE};
use super::examples::Examples;
use super::formula::{Atom, Formula};
use crate::policy::aws::{
    Cause, Condition, Family, Key, Matcher, Principal, Quantifier, Reach, S3Level, Statement, Test,
    catalog,
};

/// An undocumented rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Undocumented<'a> {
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

pub struct Query<'a> {
    pub(super) context: &'a SearchContext<'a>,
    pub(super) dimensions: Vec<Dimension<'a>>,
    pub(super) goals: Vec<Formula<'a>>,
    /// Every set of values that a statement tests a dimension against.
    pub(super) tested: Vec<(DimensionId, &'a [Matcher])>,
    pub(super) variables: Vec<&'a Key>,
    pub examples: Examples<'a>,
    key_dimensions: HashMap<&'a str, Vec<DimensionId>>,
    flags: HashMap<Undocumented<'a>, DimensionId>,
    undocumented: Option<String>,
}

impl<'a> Query<'a> {
    pub fn new(context: &'a SearchContext<'a>) -> Self {
        let mut query = Self {
            context,
            dimensions: vec![Dimension::Action, Dimension::Resource, Dimension::Caller],
            goals: Vec::new(),
            tested: Vec::new(),
            variables: Vec::new(),
            examples: Examples::new(context.scope),
            key_dimensions: HashMap::default(),
            flags: HashMap::default(),
            undocumented: None,
        };
        query.goals.extend(context.scope.resources().map(Formula::resource_in));
        let assumed = context.scope.assumption().map(|condition| query.condition(condition, &[]));
        query.goals.extend(assumed);
        query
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

    /// Each key that a statement tests or uses as a variable.
    pub fn keys(&self) -> Vec<TestedKey<'a>> {
        let mut keys = Vec::new();
        for (index, dimension) in self.dimensions.iter().enumerate() {
            if let &Dimension::Key { key, family, .. } = dimension {
                let is_text = matches!(family, None | Some(Family::Text | Family::Bool));
                keys.push(TestedKey { key, dimension: DimensionId(index), is_text });
            }
        }
        keys
    }

    /// What stands between the hopeful and the strict reading.
    pub(super) fn obstacle(&self) -> String {
        match (&self.undocumented, self.variables.first()) {
            (Some(what), _) => format!("AWS does not document the meaning of {what}"),
            (None, Some(key)) => {
                format!("the verdict depends on the value of the variable ${{{}}}", key.spelling())
            }
            (None, None) => "no example request could be confirmed".to_owned(),
        }
    }

    pub(super) fn condition(
        &mut self,
        condition: &'a Condition,
        variables: &'a [Key],
    ) -> Formula<'a> {
        let key = &condition.key;
        let (family, quantifier, negated, if_exists, set) = match &condition.test {
            Test::Unknown { what, .. } => {
                return self.flag(Undocumented::Test(condition), what, key);
            }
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
            absent = Formula::all([
                absent,
                self.flag(Undocumented::AnyValueIfExists { negated }, what, key),
            ]);
        }
        Formula::any([test, absent])
    }

    fn plain_operator_applies(&mut self, dimension: DimensionId) -> Formula<'a> {
        let Dimension::Key { key, multi: true, .. } = self.dimensions[dimension] else {
            return Formula::TRUE;
        };
        let what = "an operator without ForAnyValue or ForAllValues on several values";
        let anyway = self.flag(Undocumented::PlainOperatorOnSeveral(key), what, key);
        Formula::any([!Formula::atom(dimension, Atom::Several), anyway])
    }

    fn present(&mut self, key: &'a Key) -> Formula<'a> {
        is_present(self.dimension(key, None))
    }

    fn flag(&mut self, rule: Undocumented<'a>, what: &str, key: &Key) -> Formula<'a> {
        self.doubt(what, key);
        let dimension = *self.flags.entry(rule).or_insert_with(|| {
            self.dimensions.push(Dimension::Flag);
            DimensionId(self.dimensions.len() - 1)
        });
        Formula::atom(dimension, Atom::Flag)
    }

    fn doubt(&mut self, what: &str, key: &Key) {
        self.undocumented.get_or_insert_with(|| format!("{what} ({})", key.spelling()));
    }

    fn dimension(&mut self, key: &'a Key, wanted: Option<Family>) -> DimensionId {
        let known = self.key_dimensions.entry(key.id()).or_default();
        for &id in known.iter() {
            if let Dimension::Key { family, .. } = &mut self.dimensions[id] {
                match (*family, wanted) {
                    (None, _) | (Some(Family::Bool), Some(Family::Text)) => *family = wanted,
                    (_, None) | (Some(Family::Text), Some(Family::Bool)) => {}
                    (held, _) if held == wanted => {}
                    _ => continue,
                }
                return id;
            }
        }
        let id = DimensionId(self.dimensions.len());
        let multi = self.context.holds_several_values(key);
        self.dimensions.push(Dimension::Key { key, family: wanted, multi });
        known.push(id);
        if let [first, _, ..] = known[..] {
            self.doubt("one key compared as two types", key);
            self.require(same(is_present(first), is_present(id)));
        }
        id
    }

    /// Records a tested set, and ties each entry with variables to the presence of their keys.
    pub(super) fn note(
        &mut self,
        dimension: DimensionId,
        set: &'a [Matcher],
        variables: &'a [Key],
    ) {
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

/// A context key of a query, to put further demands on.
#[derive(Clone, Copy)]
pub struct TestedKey<'a> {
    pub key: &'a Key,
    dimension: DimensionId,
    is_text: bool,
}

impl TestedKey<'_> {
    pub fn is_absent<'f>(self) -> Formula<'f> {
        !is_present(self.dimension)
    }

    /// Holds if the key has a value in `set`. A key that is compared as a number, date or address
    /// is only required to be present.
    pub fn is_in(self, set: &[Matcher]) -> Formula<'_> {
        if self.is_text {
            some_value(self.dimension, set, true)
        } else {
            is_present(self.dimension)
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

    /// Holds unless the resource is a bucket or object of the other level.
    pub fn resource_suits(level: S3Level) -> Self {
        let (buckets_and_objects, objects) = S3Level::resources();
        let is_of_level = Self::resource_in(objects).negated_if(level == S3Level::Bucket);
        Self::any([is_of_level, !Self::resource_in(buckets_and_objects)])
    }

    /// Holds unless an S3 action meets a resource of the other level.
    pub fn s3_levels_agree() -> Self {
        let agrees = |level| {
            Self::any([!Self::action_in(catalog::s3_actions(level)), Self::resource_suits(level)])
        };
        Self::all(S3Level::BOTH.map(agrees))
    }

    pub fn caller_in(entries: &'a [Principal], reach: Reach<'a>) -> Self {
        Self::atom(CALLER, Atom::Caller { entries, reach })
    }
}

fn some_value(dimension: DimensionId, set: &[Matcher], inside: bool) -> Formula<'_> {
    Formula::atom(dimension, Atom::Value { set, inside })
}

fn is_present<'a>(dimension: DimensionId) -> Formula<'a> {
    some_value(dimension, &[], false)
}

fn same<'a>(a: Formula<'a>, b: Formula<'a>) -> Formula<'a> {
    Formula::any([Formula::all([a.clone(), b.clone()]), Formula::all([!a, !b])])
}
