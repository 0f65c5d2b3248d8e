//! Reads a rule's condition as a formula.

use serde_json::Value;

use super::comparison::{Comparison, Folding, scalar};
use super::expression::{self, Lookup};
use super::formula::{Bound, Datum, Formula, Subject, Test, UNIT};
use super::strings::is_expression;
use super::{Invalid, canonical, get, text};
use crate::util::text::nearest;

/// A count over a list of values is written out only up to this many tests.
const MAX_EXPANDED: usize = 4096;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub lookup: Lookup<'a>,
    /// The text that is put before the fields of a related resource.
    pub prefix: &'a str,
    /// The arrays that enclosing counts go through: there, `[*]` is the current element.
    pub counted: &'a [String],
    /// How many copies of this condition enclosing counts make.
    pub copies: usize,
}

const OPERATORS: [&str; 12] = [
    "equals",
    "like",
    "match",
    "matchinsensitively",
    "contains",
    "in",
    "containskey",
    "less",
    "lessorequals",
    "greater",
    "greaterorequals",
    "exists",
];

impl<'a> Reader<'a> {
    pub fn new(lookup: Lookup<'a>) -> Self {
        Self { lookup, prefix: "", counted: &[], copies: 1 }
    }

    fn resolve(&self, value: &Value) -> Value {
        expression::resolve(value, self.lookup)
    }

    fn opaque(&self, condition: &Value) -> Formula {
        Formula::opaque(format!("{}{}", self.prefix, canonical(&self.resolve(condition))))
    }

    pub fn formula(&self, condition: &Value) -> Result<Formula, Invalid> {
        let members =
            condition.as_object().ok_or_else(|| Invalid::NotACondition(condition.clone()))?;
        let members: Vec<_> = members
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.to_lowercase(), value))
            .collect();
        let parts = |list: &Value| {
            let list = list.as_array().ok_or(Invalid::NotAList)?;
            list.iter().map(|part| self.formula(part)).collect::<Result<Vec<_>, _>>()
        };
        let is_subject = |name: &str| matches!(name, "field" | "value" | "count" | "source");
        match &members[..] {
            [(name, list)] if name == "allof" => Ok(Formula::all(parts(list)?)),
            [(name, list)] if name == "anyof" => Ok(Formula::any(parts(list)?)),
            [(name, inner)] if name == "not" => Ok(self.formula(inner)?.negated()),
            [subject, operator] | [operator, subject] if is_subject(&subject.0) => {
                let (name, is_negated) = operator
                    .0
                    .strip_prefix("not")
                    .map_or((operator.0.as_str(), false), |name| (name, true));
                if let Some(meant) = nearest(name, OPERATORS)
                    && meant != name
                {
                    return Err(Invalid::UnknownOperator { given: operator.0.clone(), meant });
                }
                let test = Comparison { name, is_negated, operand: &self.resolve(operator.1) };
                Ok(self
                    .comparison(&subject.0, subject.1, test)?
                    .unwrap_or_else(|| self.opaque(condition)))
            }
            _ => Ok(self.opaque(condition)),
        }
    }

    /// The formula for one test of a subject. Returns `None` if the test cannot be looked into.
    fn comparison(
        &self,
        kind: &str,
        written: &Value,
        comparison: Comparison<'_>,
    ) -> Result<Option<Formula>, Invalid> {
        if kind == "count" {
            return self.count(written, comparison);
        }
        let value = self.resolve(written);
        // Where a field is absent `field()` is empty, which only some tests can tell.
        if let ("value", Some(field)) = (kind, value.as_str().and_then(field_called))
            && let name = self.field(field)
            && name != "location"
            && !name.contains("[*]")
            && !name.contains("[current]")
            && let Some((test @ (Test::In(_) | Test::Pattern(_)), wanted)) =
                comparison.test(Folding::Case)
            && !test.holds(&Datum::Blank)
        {
            return Ok(Some(Formula::Test(Subject::One(name), test, wanted)));
        }
        let name = match (kind, value.as_str()) {
            // As a field, the expression names what is tested. As a value, it is what is tested.
            ("field", Some(name)) if is_expression(name) => format!("[the field {}", &name[1..]),
            ("field", Some(name)) => self.field(name),
            ("value", Some(name)) if is_expression(name) => name.to_owned(),
            ("source", Some(name)) => format!("source {}", name.to_lowercase()),
            ("value", _) => {
                let known = scalar(&value).zip(comparison.test(Folding::Case));
                return Ok(known.map(|(text, (test, wanted))| {
                    Formula::constant(test.holds(&Datum::Text(text)) == wanted)
                }));
            }
            _ => return Ok(None),
        };
        let is_each = kind == "field" && name.contains("[*]");
        if let ("tags", "containskey", Some(tag)) =
            (name.as_str(), comparison.name, scalar(comparison.operand))
        {
            return Ok(Some(Formula::Test(
                Subject::One(format!("{}tags[{}]", self.prefix, tag.to_lowercase())),
                Test::Exists,
                !comparison.is_negated,
            )));
        }
        let own_name =
            if kind == "field" { format!("{}{name}", self.prefix) } else { name.clone() };
        let folding = if name == "location" { Folding::Location } else { Folding::Case };
        Ok(match comparison.test(folding) {
            Some((test, wanted)) if is_each => Some(Formula::Test(
                Subject::Each(own_name),
                if wanted { test } else { Test::Not(Box::new(test)) },
                true,
            )),
            Some((test, wanted)) => Some(Formula::Test(Subject::One(own_name), test, wanted)),
            None if is_each => None,
            None => {
                comparison.in_text_order(&own_name).or_else(|| Some(comparison.opaque(&own_name)))
            }
        })
    }

    /// A field's name in one spelling.
    fn field(&self, written: &str) -> String {
        let mut name = written.to_lowercase();
        if let Some(tag) =
            name.strip_prefix("tags.").or_else(|| name.strip_prefix("tags[")?.strip_suffix(']'))
        {
            let unquoted = tag
                .strip_prefix('\'')
                .and_then(|tag| tag.strip_suffix('\''))
                .map(|tag| tag.replace("''", "'"));
            return format!("tags[{}]", unquoted.as_deref().unwrap_or(tag));
        }
        for array in self.counted {
            if let Some(rest) = name.strip_prefix(array) {
                name = format!("{}[current]{rest}", array.trim_end_matches("[*]"));
            }
        }
        name
    }

    fn count(&self, count: &Value, comparison: Comparison<'_>) -> Result<Option<Formula>, Invalid> {
        let condition = get(count, "where");
        let read = |reader: Reader<'_>| {
            if condition.is_null() { Ok(Formula::TRUE) } else { reader.formula(condition) }
        };
        if let Some(field) = self.resolve(get(count, "field")).as_str() {
            let array = self.field(field);
            let inner = read(Reader {
                counted: &[self.counted, std::slice::from_ref(&array)].concat(),
                ..*self
            })?;
            let subject = Subject::Count(format!("{}{array}", self.prefix), Box::new(inner));
            let at_least = |least: i128| {
                Some(if least <= 0 {
                    Formula::TRUE
                } else {
                    Formula::Test(
                        subject.clone(),
                        Test::Greater(least * UNIT, Bound::Included),
                        true,
                    )
                })
            };
            return Ok(comparison.of_count(&at_least));
        }
        let list = self.resolve(get(count, "value"));
        let Some(values) =
            list.as_array().filter(|values| values.len() * self.copies <= MAX_EXPANDED)
        else {
            return Ok(None);
        };
        let name = Some(text(count, "name")).filter(|name| !name.is_empty()).unwrap_or("default");
        let each = values.iter().map(|value| {
            let lookup = |function: &str, key: &str| {
                if function == "current" && key.eq_ignore_ascii_case(name) {
                    Some(value.clone())
                } else {
                    (self.lookup)(function, key)
                }
            };
            read(Reader { lookup: &lookup, copies: self.copies * values.len(), ..*self })
        });
        let each = each.collect::<Result<Vec<_>, _>>()?;
        Ok(comparison.of_count(&|least| match least {
            ..=0 => Some(Formula::TRUE),
            _ if least > each.len() as i128 => Some(Formula::FALSE),
            1 => Some(Formula::any(each.clone())),
            _ => (least == each.len() as i128).then(|| Formula::all(each.clone())),
        }))
    }
}

/// The name in `[field('name')]`.
fn field_called(expression: &str) -> Option<&str> {
    expression.strip_prefix("[field('")?.strip_suffix("')]").filter(|name| !name.contains('\''))
}
