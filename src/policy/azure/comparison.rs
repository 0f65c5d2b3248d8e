//! The operator and operand of one condition, such as `"notLike": "prod-*"`, as a test.

use std::collections::BTreeSet;

use serde_json::Value;

use super::formula::{Bound, Formula, Subject, Test, Token, number, shape_and_digits};
use super::strings::{is_expression, is_open, literal};
use super::{canonical, scope};

/// The text that a value is compared by. Lists, objects and expressions have none.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !is_expression(text) => Some(literal(text).to_owned()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// What Azure ignores when it compares two texts.
#[derive(Clone, Copy)]
pub enum Folding {
    Case,
    /// Case and spaces: `East US 2` is `eastus2`.
    Location,
}

impl Folding {
    fn apply(self, text: &str) -> String {
        match self {
            Self::Case => text.to_lowercase(),
            Self::Location => scope::location(text),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    /// The operator in lower case, without a leading `not`.
    pub name: &'a str,
    pub is_negated: bool,
    pub operand: &'a Value,
}

/// The pattern of a `match` condition. `plain` makes the token of a letter that stands for itself.
fn match_pattern(pattern: &str, plain: fn(char) -> Token) -> Test {
    let token = |letter| match letter {
        '#' => Token::Digit,
        '?' => Token::Letter,
        '.' => Token::AnyOne,
        _ => plain(letter),
    };
    Test::Pattern(pattern.chars().map(token).collect())
}

impl Comparison<'_> {
    /// The test, and the result that it must have. Returns `None` if there is no such test.
    pub fn test(self, folding: Folding) -> Option<(Test, bool)> {
        let operand = || scalar(self.operand);
        let folded = |value: &Value| Some(folding.apply(&scalar(value)?));
        // Strings are ordered as text or as dates, even if they look like numbers.
        let limit = || number(&self.operand.as_number()?.to_string());
        let test = match self.name {
            "exists" => {
                let must_exist = operand()?.to_lowercase().parse::<bool>().ok()?;
                return Some((Test::Exists, must_exist != self.is_negated));
            }
            "equals" => Test::In(vec![folded(self.operand)?]),
            "in" => {
                let values: Option<BTreeSet<_>> =
                    self.operand.as_array()?.iter().map(folded).collect();
                Test::In(Vec::from_iter(values?))
            }
            "like" => Test::Pattern(Token::glob(&folded(self.operand)?)),
            "contains" => {
                let part = folded(self.operand)?.chars().map(Token::AnyCase).collect();
                Test::Pattern([vec![Token::Star], part, vec![Token::Star]].concat())
            }
            "match" => match_pattern(&operand()?, Token::Exact),
            "matchinsensitively" => match_pattern(&operand()?.to_lowercase(), Token::AnyCase),
            "less" => Test::Less(limit()?, Bound::Excluded),
            "lessorequals" => Test::Less(limit()?, Bound::Included),
            "greater" => Test::Greater(limit()?, Bound::Excluded),
            "greaterorequals" => Test::Greater(limit()?, Bound::Included),
            _ => return None,
        };
        Some((test, !self.is_negated))
    }

    /// An ordering test against a text such as `TLS1_2`, as a test of that text's digits.
    pub fn in_text_order(self, subject: &str) -> Option<Formula> {
        let (shape, digits) = shape_and_digits(&scalar(self.operand)?.to_lowercase())?;
        let by_digits = Comparison { operand: &digits.into(), ..self };
        let (test @ (Test::Less(..) | Test::Greater(..)), wanted) =
            by_digits.test(Folding::Case)?
        else {
            return None;
        };
        Some(Formula::Test(Subject::Ordered(subject.to_owned(), shape), test, wanted))
    }

    /// The comparison as a test that equals only its own copies.
    pub fn opaque(self, subject: &str) -> Formula {
        let mut operand = canonical(self.operand).to_string();
        if !is_open(self.operand) {
            operand = operand.to_lowercase();
        }
        let subject = Subject::Opaque(format!("{subject} {} {operand}", self.name));
        Formula::Test(subject, Test::Holds, !self.is_negated)
    }

    /// The comparison of a count. A count is an integer, so it is made of "at least so many".
    pub fn of_count(self, at_least: &dyn Fn(i128) -> Option<Formula>) -> Option<Formula> {
        let integer = |value: &Value| scalar(value)?.parse::<i64>().ok().map(i128::from);
        let exactly = |value: &Value| {
            let count = integer(value)?;
            Some(Formula::all([at_least(count)?, at_least(count + 1)?.negated()]))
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
