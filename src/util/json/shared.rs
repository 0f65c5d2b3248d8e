//! A JSON value that is kept as the text it was read from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::cursor::Node;
use super::tokens::{Tokens, without_spaces};

/// A policy that 300 roles hold is in 300 findings, and in memory once.
#[derive(Clone, Debug)]
pub struct Json(Form);

#[derive(Clone, Debug)]
enum Form {
    /// A well-formed part of a text.
    Text(Arc<str>, Range<usize>),
    Object(Vec<(String, Json)>),
    Value(Box<Value>),
}

impl Json {
    /// The value at `span` of a text that has been parsed without a fault.
    pub fn in_text(text: &Arc<str>, span: Range<usize>) -> Self {
        Self(Form::Text(Arc::clone(text), span))
    }

    /// All of a text that has been parsed without a fault.
    pub fn of_text(text: &Arc<str>) -> Self {
        Self::in_text(text, text.len() - text.trim_start().len()..text.trim_end().len())
    }

    pub fn object(members: Vec<(String, Self)>) -> Self {
        Self(Form::Object(members))
    }

    pub fn null() -> Self {
        Value::Null.into()
    }

    pub fn value(&self) -> Cow<'_, Value> {
        match &self.0 {
            Form::Value(value) => Cow::Borrowed(value),
            Form::Text(text, span) => Cow::Owned(Node::of_checked(&text[span.clone()]).to_value()),
            Form::Object(members) => {
                let each = members.iter().map(|(name, member)| (name, member.value().into_owned()));
                Cow::Owned(each.collect())
            }
        }
    }

    pub fn is_null(&self) -> bool {
        match &self.0 {
            Form::Text(text, span) => &text[span.clone()] == "null",
            Form::Object(_) => false,
            Form::Value(value) => value.is_null(),
        }
    }

    /// `false` only if `test` fails on all of its text. That spares most values a closer look.
    pub fn may_hold(&self, test: &impl Fn(&str) -> bool) -> bool {
        match &self.0 {
            Form::Text(text, span) => test(&text[span.clone()]),
            Form::Object(members) => {
                members.iter().any(|(name, member)| test(name) || member.may_hold(test))
            }
            Form::Value(_) => true,
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(Form::Value(Box::new(value)))
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl Eq for Json {}

/// Only for the writers of `report::json`, which take bytes for a text of JSON and lay that out.
/// A `RawValue` would be checked again, which takes longer than to write it.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Text(text, span) => serializer.serialize_bytes(text[span.clone()].as_bytes()),
            Form::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, member)| (name, member)))
            }
            Form::Value(value) => value.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        if depth(raw.get()) > MAX_DEPTH {
            return Err(serde::de::Error::custom("a document is nested too deeply"));
        }
        Ok(Self::of_text(&without_spaces(raw.get()).into()))
    }
}

/// The limit of `serde_json`. Making a value takes a stack frame for each level.
const MAX_DEPTH: usize = 128;

fn depth(text: &str) -> usize {
    let (mut now, mut deepest) = (0usize, 0);
    for token in Tokens::of(text) {
        match &text[token] {
            "[" | "{" => now += 1,
            "]" | "}" => now = now.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(now);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_is_too_deep() {
        let text = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(serde_json::from_str::<Json>(&text).is_err());
    }
}
