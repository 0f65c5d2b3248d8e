//! Terraform's values, some of which are not known yet.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value as Json;

use crate::source::terraform::plan::InstanceId;

/// Enclose, in a string, the name of an id that is known only after apply. It equals itself, is not
/// empty, and holds no wildcard.
pub const OPEN: char = '\u{f0000}';
pub const CLOSE: char = '\u{f0001}';
/// Follows `OPEN` where the value could be anything at all.
pub const LOOSE: char = '\u{f0002}';

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<[Self]>),
    /// Sorted, and without repeats.
    Set(Rc<[Self]>),
    Map(Rc<BTreeMap<String, Self>>),
    /// An instance in the plan. Its attributes are worked out when they are asked for.
    Resource(InstanceId),
    /// A module instance, by address. So are its outputs.
    Module(Rc<str>),
    /// With the expression and line that it is stuck on.
    Unknown(Rc<str>),
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// Terraform fails here too, so `try` moves on.
    Invalid(Reason),
    /// We cannot tell. It becomes an unknown value at the expression that is being evaluated.
    Stuck(String),
    /// An operand is unknown, and has the place already.
    Unknown(Rc<str>),
    /// A limit is passed, and the whole evaluation ends.
    Limit(Reason),
}

/// Why an expression failed. The innermost expression adds its own text and line, once.
#[derive(Clone, Debug)]
pub enum Reason {
    Bare(String),
    Located(String),
}

impl Fault {
    pub fn into_reason(self) -> String {
        match self {
            Self::Invalid(reason) | Self::Limit(reason) => {
                let (Reason::Bare(why) | Reason::Located(why)) = reason;
                why
            }
            Self::Stuck(why) => why,
            Self::Unknown(why) => why.to_string(),
        }
    }
}

pub type Outcome<T = Value> = Result<T, Fault>;

pub fn invalid<T>(why: &str) -> Outcome<T> {
    Err(Fault::Invalid(Reason::Bare(why.to_owned())))
}

pub fn stuck<T>(why: &str) -> Outcome<T> {
    Err(Fault::Stuck(why.to_owned()))
}

/// An address, cut down to what needs no escape in JSON and means nothing in an ARN.
pub fn plain_name(address: &str) -> String {
    let plain = |letter: char| {
        if letter.is_alphanumeric() || "._-[]".contains(letter) {
            letter.to_string()
        } else {
            format!("~{:x}", u32::from(letter))
        }
    };
    address.chars().filter(|&letter| letter != '"').map(plain).collect()
}

pub fn placeholder(name: &str) -> String {
    format!("{OPEN}{}{CLOSE}", plain_name(name))
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::Number(number.as_f64().unwrap_or_default()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items.iter().map(Self::from)),
            Json::Object(members) => {
                Self::map(members.iter().map(|(name, member)| (name.clone(), member.into())))
            }
        }
    }
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn set(items: impl IntoIterator<Item = Self>) -> Outcome {
        let mut items =
            items.into_iter().map(|item| item.known().cloned()).collect::<Outcome<Vec<_>>>()?;
        items.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        items.dedup();
        Ok(Self::Set(items.into()))
    }

    pub fn map(members: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Map(Rc::new(members.into_iter().collect()))
    }

    pub fn known(&self) -> Outcome<&Self> {
        match self {
            Self::Unknown(why) => Err(Fault::Unknown(Rc::clone(why))),
            Self::Text(text)
                if text.starts_with([OPEN]) && text.contains(LOOSE) && text.ends_with(CLOSE) =>
            {
                stuck("it is known only after apply")
            }
            known => Ok(known),
        }
    }

    /// As a string, which may hold placeholders.
    pub fn text(&self) -> Outcome<String> {
        match self {
            Self::Text(text) => Ok(text.to_string()),
            Self::Bool(truth) => Ok(truth.to_string()),
            // Terraform's numbers have far more digits than ours.
            Self::Number(number) if number.to_string().len() > 15 => {
                stuck("the number has too many digits")
            }
            Self::Number(number) => Ok(number.to_string()),
            other => other.known().and_then(|_| invalid("a string is needed")),
        }
    }

    /// As a string of which every character is known.
    pub fn plain(&self) -> Outcome<String> {
        let text = self.text()?;
        if text.contains(OPEN) {
            stuck("part of the string is known only after apply")
        } else {
            Ok(text)
        }
    }

    pub fn number(&self) -> Outcome<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(_) => self
                .plain()?
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map_or_else(|| invalid("a number is needed"), Ok),
            other => other.known().and_then(|_| invalid("a number is needed")),
        }
    }

    pub fn position(&self) -> Outcome<usize> {
        Some(self.number()?)
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map_or_else(|| invalid("a whole number is needed"), |number| Ok(number as usize))
    }

    pub fn truth(&self) -> Outcome<bool> {
        match self.known()? {
            Self::Bool(truth) => Ok(*truth),
            Self::Text(_) => self.plain()?.parse().or_else(|_| invalid("a Boolean is needed")),
            _ => invalid("a Boolean is needed"),
        }
    }

    pub fn items(&self) -> Outcome<&[Self]> {
        match self.known()? {
            Self::List(items) | Self::Set(items) => Ok(items),
            _ => invalid("a list is needed"),
        }
    }

    pub fn members(&self) -> Outcome<&BTreeMap<String, Self>> {
        match self.known()? {
            Self::Map(members) => Ok(members),
            Self::Resource(_) | Self::Module(_) => {
                stuck("a whole resource or module is used as a map")
            }
            _ => invalid("a map is needed"),
        }
    }

    /// What `for` goes through.
    pub fn entries(&self) -> Outcome<Vec<(Self, Self)>> {
        Ok(match self {
            Self::Set(items) => items.iter().map(|item| (item.clone(), item.clone())).collect(),
            Self::List(items) => items
                .iter()
                .enumerate()
                .map(|(position, item)| (Self::Number(position as f64), item.clone()))
                .collect(),
            other => other
                .members()?
                .iter()
                .map(|(name, member)| (name.as_str().into(), member.clone()))
                .collect(),
        })
    }

    pub fn equals(&self, other: &Self) -> Outcome<bool> {
        let is_open = |value: &Self| matches!(value, Self::Text(text) if text.contains(OPEN));
        match (self.known()?, other.known()?) {
            (Self::Text(a), Self::Text(b))
                if a != b
                    && (is_open(self) || is_open(other))
                    && !a.is_empty()
                    && !b.is_empty() =>
            {
                stuck("it compares a value that is known only after apply")
            }
            (Self::List(a) | Self::Set(a), Self::List(b) | Self::Set(b)) if a.len() != b.len() => {
                Ok(false)
            }
            (Self::Map(a), Self::Map(b)) if a.keys().ne(b.keys()) => Ok(false),
            // A list never equals a tuple in Terraform, and we do not tell those apart.
            (Self::List(_) | Self::Set(_), Self::List(_) | Self::Set(_))
            | (Self::Map(_), Self::Map(_)) => {
                stuck("it compares collections, which depends on their types")
            }
            (a, b) => Ok(a == b),
        }
    }

    /// `unknown` gives what stands for an unknown value.
    pub fn to_json(&self, unknown: &dyn Fn(&str) -> String) -> Outcome<Json> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Number(_) => serde_json::from_str(&self.text()?).unwrap_or_default(),
            Self::Text(text) => (**text).into(),
            Self::Unknown(why) => unknown(why).into(),
            Self::List(items) | Self::Set(items) => {
                items.iter().map(|item| item.to_json(unknown)).collect::<Outcome<_>>()?
            }
            other => other
                .members()?
                .iter()
                .map(|(name, member)| Ok((name.clone(), member.to_json(unknown)?)))
                .collect::<Outcome<_>>()?,
        })
    }
}
