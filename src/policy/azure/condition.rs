//! A rule's condition as a formula over tests, and the plain evaluator of one resource.

use std::collections::BTreeMap;

use serde_json::Value;

use super::expression::{self, Lookup, is_expression, is_open, literal};
use super::{canonical, get, scope, text};

/// A count over a list of values is written out only up to this many tests.
const MAX_EXPANDED: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// With whether the test must hold or must not.
    Test(Subject, Test, bool),
}

/// Subjects are independent of each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A field, or the value of an expression.
    One(String),
    /// A field with `[*]`: a test holds if it does for every element.
    Each(String),
    /// How many elements of an array meet a condition.
    Count(String, Box<Formula>),
    /// A fact about the resource, such as whether its type has tags.
    Fact(String),
    /// A test that we cannot look into.
    Opaque(String),
    Scope,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    Holds,
    Exists,
    /// In lower case, and sorted.
    In(Vec<String>),
    Pattern(Vec<Token>),
    /// Against a number in millionths; `true` if equal is enough.
    Less(i128, bool),
    Greater(i128, bool),
    /// The key of a scope.
    Within(String),
    /// Only as the test of each element.
    Not(Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Token {
    /// With whether case counts. If not, it is in lower case.
    Char(char, bool),
    Digit,
    Letter,
    AnyOne,
    Star,
}

pub const UNIT: i128 = 1_000_000;

/// What a resource has for one subject.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Absent,
    /// Absent, where Azure takes that for an empty string. It does not say whether it does.
    Blank,
    Text(String),
    List(Vec<Self>),
    /// A scope, and all that it lies in.
    Place(Vec<String>),
}

pub type Resource = BTreeMap<Subject, Datum>;

pub fn number(text: &str) -> Option<i128> {
    text.parse::<f64>()
        .ok()
        .filter(|number| number.abs() < 1e15)
        .map(|number| (number * UNIT as f64).round() as i128)
}

impl Token {
    pub fn takes(self, letter: char) -> bool {
        match self {
            Self::Char(own, true) => own == letter,
            Self::Char(own, false) => letter.to_lowercase().eq([own]),
            Self::Digit => letter.is_ascii_digit(),
            Self::Letter => letter.is_alphabetic(),
            Self::AnyOne | Self::Star => true,
        }
    }
}

fn matches(tokens: &[Token], text: &str) -> bool {
    // `reached[n]`: whether the first n tokens match what has been read.
    let mut reached = vec![false; tokens.len() + 1];
    reached[0] = true;
    for letter in std::iter::once(None).chain(text.chars().map(Some)) {
        let before = reached.clone();
        reached[0] = letter.is_none();
        for (at, token) in tokens.iter().enumerate() {
            reached[at + 1] = if *token == Token::Star {
                reached[at] || before[at + 1]
            } else {
                before[at] && letter.is_some_and(|letter| token.takes(letter))
            };
        }
    }
    reached[tokens.len()]
}

impl Test {
    pub fn holds(&self, datum: &Datum) -> bool {
        let text = match (self, datum) {
            (_, Datum::List(elements)) => {
                return elements.iter().all(|element| self.holds(element));
            }
            (Self::Not(inner), _) => return !inner.holds(datum),
            (Self::Within(outer), Datum::Place(scopes)) => {
                return scopes.iter().any(|own| scope::is_within(own, outer));
            }
            (_, Datum::Text(text)) => text,
            (Self::In(_) | Self::Pattern(_), Datum::Blank) => "",
            _ => return false,
        };
        match *self {
            Self::Holds => text == "true",
            Self::In(ref values) => values.binary_search(&text.to_lowercase()).is_ok(),
            Self::Pattern(ref tokens) => matches(tokens, text),
            Self::Less(bound, or_equal) => {
                number(text).is_some_and(|own| own < bound + i128::from(or_equal))
            }
            Self::Greater(bound, or_equal) => {
                number(text).is_some_and(|own| own > bound - i128::from(or_equal))
            }
            _ => *self == Self::Exists,
        }
    }
}

impl Formula {
    pub const TRUE: Self = Self::All(Vec::new());
    pub const FALSE: Self = Self::Any(Vec::new());

    pub fn constant(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    /// Flattened and sorted, so that formulas which differ in order or nesting are equal.
    fn joined(parts: impl IntoIterator<Item = Self>, is_all: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (part, _) if part == Self::constant(!is_all) => return part,
                (part, _) => flat.push(part),
            }
        }
        flat.sort();
        flat.dedup();
        match (flat.len(), is_all) {
            (1, _) => flat.remove(0),
            (_, true) => Self::All(flat),
            (_, false) => Self::Any(flat),
        }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
            Self::Test(subject, test, wanted) => Self::Test(subject.clone(), test.clone(), !wanted),
        }
    }

    pub fn fact(name: impl Into<String>) -> Self {
        Self::Test(Subject::Fact(name.into()), Test::Holds, true)
    }

    pub fn opaque(name: impl Into<String>) -> Self {
        Self::Test(Subject::Opaque(name.into()), Test::Holds, true)
    }

    /// The plain evaluator. It shares no code with the search, which replays each witness here.
    pub fn holds(&self, resource: &Resource) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(resource)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(resource)),
            Self::Test(subject, test, wanted) => {
                test.holds(resource.get(subject).unwrap_or(&Datum::Absent)) == *wanted
            }
        }
    }

    pub fn each_test<'a>(&'a self, visit: &mut dyn FnMut(&'a Subject, &'a Test)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.each_test(visit))
            }
            Self::Test(subject, test, _) => visit(subject, test),
        }
    }
}

/// Turns conditions into formulas.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub lookup: Lookup<'a>,
    /// Put before the fields of a related resource.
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
        Formula::opaque(format!("{}{}", self.prefix, canonical(&self.resolve(condition), false)))
    }

    pub fn formula(&self, condition: &Value) -> Result<Formula, String> {
        let members = condition.as_object().ok_or_else(|| {
            format!("{condition} is not a condition; write an object with `field` and an operator")
        })?;
        let members: Vec<_> = members
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.to_lowercase(), value))
            .collect();
        let parts = |list: &Value| {
            let list = list.as_array().ok_or_else(|| {
                "allOf and anyOf take a list; put the conditions in brackets".to_owned()
            })?;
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
                if let Some(meant) =
                    crate::text::nearest(name, OPERATORS).filter(|meant| *meant != name)
                {
                    return Err(format!(
                        "unknown operator {:?}; did you mean {meant:?}?",
                        operator.0
                    ));
                }
                let test = Comparison { name, is_negated, operand: &self.resolve(operator.1) };
                Ok(self
                    .comparison(&subject.0, subject.1, test)?
                    .unwrap_or_else(|| self.opaque(condition)))
            }
            _ => Ok(self.opaque(condition)),
        }
    }

    /// `None` if it cannot be looked into.
    fn comparison(
        &self,
        kind: &str,
        written: &Value,
        comparison: Comparison<'_>,
    ) -> Result<Option<Formula>, String> {
        if kind == "count" {
            return self.count(written, comparison);
        }
        let value = self.resolve(written);
        let name = match (kind, value.as_str()) {
            ("field", Some(name)) if is_expression(name) => name.to_owned(),
            ("field", Some(name)) => self.field(name),
            ("value", Some(name)) if is_expression(name) => name.to_owned(),
            ("source", Some(name)) => format!("source {}", name.to_lowercase()),
            ("value", _) => {
                let known = scalar(&value).zip(comparison.test(false));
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
        Ok(match comparison.test(name == "location") {
            Some((test, wanted)) if is_each => Some(Formula::Test(
                Subject::Each(own_name),
                if wanted { test } else { Test::Not(Box::new(test)) },
                true,
            )),
            Some((test, wanted)) => Some(Formula::Test(Subject::One(own_name), test, wanted)),
            None if is_each => None,
            None => Some(comparison.opaque(&own_name)),
        })
    }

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

    fn count(&self, count: &Value, comparison: Comparison<'_>) -> Result<Option<Formula>, String> {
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
                    Formula::Test(subject.clone(), Test::Greater(least * UNIT, true), true)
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

/// A value as the text that it is compared by.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => (!is_expression(text)).then(|| literal(text).to_owned()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Comparison<'a> {
    name: &'a str,
    is_negated: bool,
    operand: &'a Value,
}

impl Comparison<'_> {
    /// The test, and whether it must hold.
    fn test(self, is_location: bool) -> Option<(Test, bool)> {
        let folded =
            |text: String| if is_location { scope::location(&text) } else { text.to_lowercase() };
        let chars =
            |text: &str| text.chars().map(|letter| Token::Char(letter, false)).collect::<Vec<_>>();
        let operand = || scalar(self.operand);
        let test = match self.name {
            "exists" => {
                return Some((
                    Test::Exists,
                    operand()?.to_lowercase().parse::<bool>().ok()? != self.is_negated,
                ));
            }
            "equals" => Test::In(vec![folded(operand()?)]),
            "in" => {
                let values = self.operand.as_array()?.iter().map(|value| scalar(value).map(folded));
                Test::In(
                    values
                        .collect::<Option<std::collections::BTreeSet<_>>>()?
                        .into_iter()
                        .collect(),
                )
            }
            "like" => Test::Pattern(
                chars(&folded(operand()?))
                    .into_iter()
                    .map(|token| if token == Token::Char('*', false) { Token::Star } else { token })
                    .collect(),
            ),
            "contains" => Test::Pattern(
                [vec![Token::Star], chars(&folded(operand()?)), vec![Token::Star]].concat(),
            ),
            "match" | "matchinsensitively" => {
                let (pattern, has_case) = (operand()?, self.name == "match");
                let token = |letter| match letter {
                    '#' => Token::Digit,
                    '?' => Token::Letter,
                    '.' => Token::AnyOne,
                    _ => Token::Char(letter, has_case),
                };
                Test::Pattern(
                    if has_case { pattern } else { pattern.to_lowercase() }
                        .chars()
                        .map(token)
                        .collect(),
                )
            }
            // Strings are ordered as text or as dates, even if they look like numbers.
            "less" | "lessorequals" if self.operand.is_number() => {
                Test::Less(number(&operand()?)?, self.name != "less")
            }
            "greater" | "greaterorequals" if self.operand.is_number() => {
                Test::Greater(number(&operand()?)?, self.name != "greater")
            }
            _ => return None,
        };
        Some((test, !self.is_negated))
    }

    fn opaque(self, subject: &str) -> Formula {
        let operand = if is_open(self.operand) {
            canonical(self.operand, false).to_string()
        } else {
            canonical(self.operand, false).to_string().to_lowercase()
        };
        Formula::Test(
            Subject::Opaque(format!("{subject} {} {operand}", self.name)),
            Test::Holds,
            !self.is_negated,
        )
    }

    /// A count is an integer, so each comparison is made of "at least so many".
    fn of_count(self, at_least: &dyn Fn(i128) -> Option<Formula>) -> Option<Formula> {
        let integer = |value: &Value| scalar(value)?.parse::<i64>().ok().map(i128::from);
        let exactly = |value: &Value| {
            Some(Formula::all([
                at_least(integer(value)?)?,
                at_least(integer(value)? + 1)?.negated(),
            ]))
        };
        let formula = match self.name {
            "greaterorequals" => at_least(integer(self.operand)?)?,
            "greater" => at_least(integer(self.operand)? + 1)?,
            "less" => at_least(integer(self.operand)?)?.negated(),
            "lessorequals" => at_least(integer(self.operand)? + 1)?.negated(),
            "equals" => exactly(self.operand)?,
            "in" => Formula::any(
                self.operand.as_array()?.iter().map(exactly).collect::<Option<Vec<_>>>()?,
            ),
            _ => return None,
        };
        Some(if self.is_negated { formula.negated() } else { formula })
    }
}
