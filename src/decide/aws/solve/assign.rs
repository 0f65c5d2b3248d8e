//! Chooses what one dimension of the candidate request holds, given the facts asserted about it.

use std::sync::LazyLock;

use super::dimension::{ACTION, CALLER, Dimension, DimensionId, RESOURCE};
use super::formula::{Atom, Literal};
use super::query::Query;
use super::reading::Reading;
use super::{callers, points, strings};
use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::ordered::Range;
use crate::policy::aws::{ContextValue, Family, Key, Matcher, Pattern, Principal, Request, Truth};

/// One value must lie inside, or outside, this set.
type Demand<'s> = (&'s [Matcher], bool);

/// Stands for "any value" on every line, and for text.
static ANYTHING: LazyLock<Matcher> = LazyLock::new(|| Matcher::Like(Pattern::glob("*")));
static BOOLEANS: LazyLock<[Matcher; 2]> = LazyLock::new(|| ["true", "false"].map(Matcher::exactly));

#[derive(Clone, Debug, Default)]
pub struct Value<'s> {
    pub text: String,
    point: Option<Range>,
    /// The open entries that the hopeful reading takes to accept this value.
    pub assumed: Vec<&'s Matcher>,
}

#[derive(Clone, Debug, Default)]
pub struct Assignment<'s> {
    pub values: Vec<Value<'s>>,
    /// `None` is the anonymous caller.
    caller: Option<Principal>,
    /// The state of a flag, or that a key has several values.
    raised: bool,
}

impl Assignment<'_> {
    fn of_text(text: &str, family: Option<Family>) -> Self {
        let point = family.and_then(|family| family.point(text));
        Self {
            values: vec![Value { text: text.to_owned(), point, assumed: Vec::new() }],
            ..Self::default()
        }
    }
}

/// The candidate request: an assignment for each dimension.
pub struct Model<'s>(pub Vec<Assignment<'s>>);

impl Model<'_> {
    pub fn leans_on_variables(&self) -> bool {
        let mut assumed =
            self.0.iter().flat_map(|held| &held.values).flat_map(|value| &value.assumed);
        assumed.any(|entry| entry.template().is_some())
    }

    /// The request, or two of them where a key that is read as two types got two values.
    pub fn requests(&self, query: &Query<'_>) -> impl Iterator<Item = Request> {
        let text = |dimension: DimensionId| {
            self.0[dimension].values.first().map(|value| value.text.clone())
        };
        let mut request = Request {
            principal: self.0[CALLER].caller.clone().unwrap_or(Principal::Anyone),
            action: text(ACTION).unwrap_or_default(),
            resource: text(RESOURCE).unwrap_or_default(),
            context: Default::default(),
        };
        let mut displaced: Vec<(Key, ContextValue)> = Vec::new();
        for (dimension, held) in query.dimensions.iter().zip(&self.0) {
            let &Dimension::Key { key, multi, .. } = dimension else { continue };
            let value = match &held.values[..] {
                [] => continue,
                [only] if !multi => ContextValue::One(only.text.clone()),
                values => {
                    ContextValue::Many(values.iter().map(|value| value.text.clone()).collect())
                }
            };
            displaced.extend(
                request.context.insert(key.clone(), value).map(|earlier| (key.clone(), earlier)),
            );
        }
        let mut other = None;
        if !displaced.is_empty() {
            other.insert(request.clone()).context.extend(displaced);
        }
        std::iter::once(request).chain(other)
    }
}

#[derive(Clone, Copy)]
pub struct Chooser<'s> {
    pub query: &'s Query<'s>,
    pub reading: &'s Reading<'s>,
}

impl<'s> Chooser<'s> {
    fn budget(&self) -> &'s Budget {
        &self.query.context.budget
    }

    /// An anonymous request with no context but the variables that the reading sets.
    pub fn first_model(&self) -> Model<'s> {
        let first = |dimension: &Dimension<'_>| match dimension {
            Dimension::Action => Assignment::of_text("example:example", None),
            Dimension::Resource => Assignment::of_text("*", None),
            Dimension::Key { key, family, .. } => {
                let value = self.reading.fixed(key).flatten();
                value.map(|text| Assignment::of_text(text, *family)).unwrap_or_default()
            }
            Dimension::Caller | Dimension::Flag => Assignment::default(),
        };
        Model(self.query.dimensions.iter().map(first).collect())
    }

    pub fn truth(&self, held: &Assignment<'s>, (atom, holds): Literal<'s>) -> Metered<Truth> {
        self.budget().spend(1)?;
        let truth = match atom {
            Atom::Flag if self.reading.is_strict => Truth::Maybe,
            Atom::Flag | Atom::Several => held.raised.into(),
            Atom::Caller { entries, reach } => {
                self.budget().spend(2 * entries.len())?;
                let caller = held.caller.as_ref().unwrap_or(&Principal::Anyone);
                entries.iter().any(|entry| entry.reaches(caller, reach)).into()
            }
            Atom::Value { set, inside } => {
                let mut best = Truth::No;
                for value in &held.values {
                    best = best.max(self.lies_in(value, set)?.negated_if(!inside));
                }
                best
            }
        };
        Ok(truth.negated_if(!holds))
    }

    fn lies_in(&self, value: &Value<'s>, set: &'s [Matcher]) -> Metered<Truth> {
        let mut best = Truth::No;
        for entry in self.reading.entries(set) {
            let Matcher::Open(open) = entry else {
                if self.accepts(entry, value)? {
                    return Ok(Truth::Yes);
                }
                continue;
            };
            self.budget().spend(1)?;
            let surely =
                open.surely.as_ref().map_or(Ok(false), |sure| self.accepts(sure, value))?;
            let mut assumed = false;
            for taken in &value.assumed {
                assumed |= self.budget().any_includes([entry], taken)?;
            }
            if surely || assumed {
                return Ok(Truth::Yes);
            }
            if self.reading.is_strict && self.accepts(upper_bound(entry), value)? {
                best = Truth::Maybe;
            }
        }
        Ok(best)
    }

    fn accepts(&self, entry: &Matcher, value: &Value<'_>) -> Metered<bool> {
        self.budget().matching(|bytes| match entry {
            Matcher::Range(range) => value.point.is_some_and(|point| range.contains(&point)),
            Matcher::Like(_) | Matcher::Folded(_) | Matcher::Open(_) => {
                entry.accepts_text(&value.text, bytes)
            }
        })
    }

    /// An assignment under which all of `literals` hold.
    pub fn choose(
        &self,
        id: DimensionId,
        literals: &[Literal<'s>],
    ) -> Metered<Option<Assignment<'s>>> {
        self.budget().spend(10 + literals.len())?;
        let asserted = |holds: bool| {
            literals.iter().any(|literal| {
                matches!(literal.0, Atom::Flag | Atom::Several) && literal.1 == holds
            })
        };
        let (raised, lowered) = (asserted(true), asserted(false));
        let dimension = &self.query.dimensions[id];
        let values = match dimension {
            _ if raised && (lowered || self.reading.is_strict) => None,
            Dimension::Flag if self.reading.is_strict => None,
            Dimension::Flag => Some(Vec::new()),
            Dimension::Key { key, .. } if self.reading.fixed(key).is_some() => None,
            Dimension::Key { multi, .. } => self.values(dimension, literals, *multi && !lowered)?,
            Dimension::Action | Dimension::Resource => self.values(dimension, literals, false)?,
            Dimension::Caller => {
                let caller = callers::find(literals, &self.query.examples, self.budget())?;
                return Ok(caller
                    .map(|caller| Assignment { caller: Some(caller), ..Assignment::default() }));
            }
        };
        Ok(values.map(|values| Assignment {
            raised: raised || values.len() > 1,
            values,
            caller: None,
        }))
    }

    fn values(
        &self,
        dimension: &Dimension<'_>,
        literals: &[Literal<'s>],
        several: bool,
    ) -> Metered<Option<Vec<Value<'s>>>> {
        // "Some value is inside" needs a value of its own; its negation binds every value.
        let demands = |wanted: bool| {
            literals.iter().filter_map(move |&(atom, holds)| match atom {
                Atom::Value { set, inside } if holds == wanted => Some((set, inside == holds)),
                Atom::Value { .. } | Atom::Several | Atom::Caller { .. } | Atom::Flag => None,
            })
        };
        if matches!(dimension, Dimension::Key { .. }) && demands(true).next().is_none() {
            return Ok(Some(Vec::new()));
        }
        let one = self.value(dimension, demands(true).chain(demands(false)))?;
        if one.is_some() || !several {
            return Ok(one.map(|value| vec![value]));
        }
        let mut values: Vec<Value<'s>> = Vec::new();
        'demands: for (set, inside) in demands(true) {
            for value in &values {
                if self.lies_in(value, set)? == inside.into() {
                    continue 'demands;
                }
            }
            let Some(value) = self.value(dimension, demands(false).chain([(set, inside)]))? else {
                return Ok(None);
            };
            values.push(value);
        }
        Ok(Some(values))
    }

    fn value(
        &self,
        dimension: &Dimension<'_>,
        demands: impl Iterator<Item = Demand<'s>> + Clone,
    ) -> Metered<Option<Value<'s>>> {
        let strict = self.reading.is_strict;
        let sets = |wanted: bool| {
            demands.clone().filter(move |demand| demand.1 == wanted).map(|(set, _)| set)
        };
        let shunned: Vec<_> = sets(false).flat_map(|set| self.reading.entries(set)).collect();
        self.budget().spend(10 + shunned.len())?;
        let outside: Vec<_> = shunned
            .iter()
            .filter_map(|entry| if strict { Some(upper_bound(entry)) } else { lower_bound(entry) })
            .collect();
        let mut inside = Vec::new();
        let mut hoped_for = Vec::new();
        for set in sets(true) {
            self.budget().spend(2 + set.len())?;
            let mut options: Vec<_> = self.reading.entries(set).filter_map(lower_bound).collect();
            for entry in set.iter().filter(|entry| !strict && matches!(entry, Matcher::Open(_))) {
                if !self.budget().any_includes(shunned.iter().copied(), entry)? {
                    options.push(upper_bound(entry));
                    hoped_for.push((set, entry));
                }
            }
            inside.push(options);
        }
        let Some(mut value) = self.plain_value(dimension, inside, &outside)? else {
            return Ok(None);
        };
        for (set, entry) in hoped_for {
            if self.accepts(upper_bound(entry), &value)? && self.lies_in(&value, set)? != Truth::Yes
            {
                value.assumed.push(entry);
            }
        }
        Ok(Some(value))
    }

    /// A value that some entry of each list of `inside` accepts, and no entry of `outside`.
    fn plain_value(
        &self,
        dimension: &Dimension<'_>,
        mut inside: Vec<Vec<&'s Matcher>>,
        outside: &[&Matcher],
    ) -> Metered<Option<Value<'s>>> {
        let family = if let Dimension::Key { family, .. } = dimension { *family } else { None };
        if let Some(family @ (Family::Number | Family::Date | Family::Ip)) = family {
            let point = points::find(family, &inside, outside, self.budget())?;
            let text = point.and_then(|point| point.spell_low()).unwrap_or_default();
            return Ok(point.map(|_| Value { text, point, assumed: Vec::new() }));
        }
        if family == Some(Family::Bool) {
            inside.insert(0, BOOLEANS.iter().collect());
        } else if inside.is_empty() {
            inside.push(vec![&ANYTHING]);
        }
        let text =
            strings::find(&inside, outside, &self.query.examples.of(dimension), self.budget())?;
        Ok(text.map(|text| Value { text, ..Value::default() }))
    }
}

fn lower_bound(entry: &Matcher) -> Option<&Matcher> {
    if let Matcher::Open(open) = entry { open.surely.as_ref() } else { Some(entry) }
}

fn upper_bound(entry: &Matcher) -> &Matcher {
    if let Matcher::Open(open) = entry {
        open.possibly.as_ref().unwrap_or(&ANYTHING)
    } else {
        entry
    }
}
