//! Condition operators.

use std::cmp::Ordering;

use super::family::Family;
use super::key::Key;
use super::matcher::{Matcher, Relation};
use super::sorted::sorted;
use super::template::Syntax;
use crate::util::text::split_at_first;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantifier {
    Plain,
    ForAnyValue,
    ForAllValues,
}

/// One operator applied to one key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition {
    pub key: Key,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Test {
    Values {
        family: Family,
        quantifier: Quantifier,
        negated: bool,
        if_exists: bool,
        values: Vec<Matcher>,
    },
    Null {
        when_absent: bool,
        when_present: bool,
    },
    /// A test with no documented meaning. It equals only its own copies.
    Unknown {
        operator: String,
        values: Vec<String>,
        what: String,
    },
}

#[derive(Clone, Copy)]
enum Base {
    Text(Syntax),
    Ordered(Family, Relation),
    Bool,
    Binary,
    Ip,
    Null,
}

const fn ordered(family: Family, order: Ordering, or_equal: bool) -> Base {
    Base::Ordered(family, Relation { order, or_equal })
}

/// Name, meaning, and whether it is negated.
const OPERATORS: [(&str, Base, bool); 27] = [
    ("StringEquals", Base::Text(Syntax::Exact), false),
    ("StringLike", Base::Text(Syntax::Glob), false),
    ("StringNotEquals", Base::Text(Syntax::Exact), true),
    ("StringNotLike", Base::Text(Syntax::Glob), true),
    ("StringEqualsIgnoreCase", Base::Text(Syntax::IgnoreCase), false),
    ("StringNotEqualsIgnoreCase", Base::Text(Syntax::IgnoreCase), true),
    ("ArnEquals", Base::Text(Syntax::Arn), false),
    ("ArnLike", Base::Text(Syntax::Arn), false),
    ("ArnNotEquals", Base::Text(Syntax::Arn), true),
    ("ArnNotLike", Base::Text(Syntax::Arn), true),
    ("Null", Base::Null, false),
    ("Bool", Base::Bool, false),
    ("BinaryEquals", Base::Binary, false),
    ("IpAddress", Base::Ip, false),
    ("NotIpAddress", Base::Ip, true),
    ("NumericEquals", ordered(Family::Number, Ordering::Equal, true), false),
    ("NumericNotEquals", ordered(Family::Number, Ordering::Equal, true), true),
    ("NumericLessThan", ordered(Family::Number, Ordering::Less, false), false),
    ("NumericLessThanEquals", ordered(Family::Number, Ordering::Less, true), false),
    ("NumericGreaterThan", ordered(Family::Number, Ordering::Greater, false), false),
    ("NumericGreaterThanEquals", ordered(Family::Number, Ordering::Greater, true), false),
    ("DateEquals", ordered(Family::Date, Ordering::Equal, true), false),
    ("DateNotEquals", ordered(Family::Date, Ordering::Equal, true), true),
    ("DateLessThan", ordered(Family::Date, Ordering::Less, false), false),
    ("DateLessThanEquals", ordered(Family::Date, Ordering::Less, true), false),
    ("DateGreaterThan", ordered(Family::Date, Ordering::Greater, false), false),
    ("DateGreaterThanEquals", ordered(Family::Date, Ordering::Greater, true), false),
];

/// An operator's name, taken apart.
pub(super) struct Operator<'a> {
    name: &'a str,
    quantifier: Quantifier,
    if_exists: bool,
    base: Option<(Base, bool)>,
}

impl<'a> Operator<'a> {
    pub fn parse(name: &'a str) -> Self {
        let (quantifier, rest) = match split_at_first(name, b':') {
            Some(("ForAnyValue", rest)) => (Quantifier::ForAnyValue, rest),
            Some(("ForAllValues", rest)) => (Quantifier::ForAllValues, rest),
            _ => (Quantifier::Plain, name),
        };
        let stem = rest.strip_suffix("IfExists").unwrap_or(rest);
        let row = OPERATORS.iter().find(|(known, ..)| *known == stem);
        let base = row.map(|&(_, base, negated)| (base, negated));
        Self { name, quantifier, if_exists: stem != rest, base }
    }

    /// The valid name that an unknown one is probably a slip for.
    pub fn meant(&self) -> Option<String> {
        if self.base.is_some() {
            return None;
        }
        let names = OPERATORS.iter().flat_map(|(stem, ..)| {
            let prefixed = ["", "ForAnyValue:", "ForAllValues:"].map(|set| format!("{set}{stem}"));
            prefixed.into_iter().flat_map(|name| [format!("{name}IfExists"), name])
        });
        crate::util::text::nearest(self.name, names)
    }

    /// `variables` is `None` under a policy version that has none.
    pub fn test<S: AsRef<str>>(
        &self,
        key: &Key,
        texts: &[S],
        mut variables: Option<&mut Vec<Key>>,
    ) -> Test {
        let texts = texts.iter().map(AsRef::as_ref);
        let has_variables = variables.is_some();
        let unknown = |what: String| {
            let literal = |text: &str| text.replace("${", "${$}{");
            let spell = |text: &str| if has_variables { text.to_owned() } else { literal(text) };
            let values = sorted(texts.clone().map(spell).collect());
            Test::Unknown { operator: self.name.to_owned(), values, what }
        };
        let Some((base, negated)) = self.base else {
            return unknown(format!("the unknown operator {:?}", self.name));
        };
        if texts.len() == 0 {
            return unknown("an empty list of condition values".to_owned());
        }
        let reads_variables = matches!(base, Base::Text(_));
        if !reads_variables && texts.clone().any(|text| text.contains("${")) {
            return unknown(format!("a variable under {}", self.name));
        }
        let (family, values) = match base {
            Base::Text(Syntax::Arn) => {
                let read = |text| Matcher::arn(text, key, variables.as_deref_mut());
                (Family::Text, texts.map(read).collect())
            }
            Base::Text(syntax) => {
                let read = |text| Matcher::text(text, syntax, variables.as_deref_mut());
                (Family::Text, texts.map(read).collect())
            }
            Base::Ordered(family, relation) => {
                (family, texts.map(|text| Matcher::ordered(text, family, relation)).collect())
            }
            Base::Bool => (Family::Bool, texts.map(Matcher::boolean).collect()),
            Base::Binary => (Family::Binary, texts.map(Matcher::binary).collect()),
            Base::Ip => (Family::Ip, texts.map(Matcher::ip).collect()),
            Base::Null if self.name != "Null" => {
                return unknown(format!("the operator {}", self.name));
            }
            Base::Null if texts.clone().any(|text| !matches!(text, "true" | "false")) => {
                return unknown("a Null value other than \"true\" or \"false\"".to_owned());
            }
            Base::Null => {
                let has = |word| texts.clone().any(|text| text == word);
                return Test::Null { when_absent: has("true"), when_present: has("false") };
            }
        };
        // These hold on a missing key anyway.
        let implied = self.quantifier == Quantifier::ForAllValues
            || (negated && self.quantifier == Quantifier::Plain);
        Test::Values {
            family,
            quantifier: self.quantifier,
            negated,
            if_exists: self.if_exists && !implied,
            values: sorted(values),
        }
    }
}
