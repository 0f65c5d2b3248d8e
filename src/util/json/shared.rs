//! A JSON value that is kept as the text it was read from.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::cursor::{Node, without_spaces};
use super::scan::{next_token, space_end};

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
            Form::Text(..) | Form::Object(_) => {
                Cow::Owned(serde_json::to_value(self).unwrap_or_default())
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

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Text(text, span) => {
                Tokens { rest: Cell::new(&text[span.clone()]) }.serialize(serializer)
            }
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

/// The limit of `serde_json`. Printing takes a stack frame for each level.
const MAX_DEPTH: usize = 128;

fn depth(mut text: &str) -> usize {
    let (mut now, mut deepest) = (0usize, 0);
    while let Some((token, rest)) = next_token(text) {
        match token {
            "[" | "{" => now += 1,
            "]" | "}" => now = now.saturating_sub(1),
            _ => {}
        }
        (deepest, text) = (deepest.max(now), rest);
    }
    deepest
}

/// Serializes the next value of a text, and moves past it.
struct Tokens<'a> {
    rest: Cell<&'a str>,
}

impl Tokens<'_> {
    /// Moves past the bracket, if the list or object ends here.
    fn closes(&self) -> bool {
        let bytes = self.rest.get().as_bytes();
        let start = space_end(bytes, 0).unwrap_or(bytes.len());
        let closes = matches!(bytes.get(start), None | Some(b']' | b'}'));
        let read = if closes { bytes.len().min(start + 1) } else { start };
        self.rest.set(&self.rest.get()[read..]);
        closes
    }
}

impl Serialize for Tokens<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (token, rest) = next_token(self.rest.get()).unwrap_or(("null", ""));
        self.rest.set(rest);
        match token {
            "{" => {
                let mut object = serializer.serialize_map(None)?;
                while !self.closes() {
                    object.serialize_key(self)?;
                    object.serialize_value(self)?;
                }
                object.end()
            }
            "[" => {
                let mut list = serializer.serialize_seq(None)?;
                while !self.closes() {
                    list.serialize_element(self)?;
                }
                list.end()
            }
            _ => match Node::of_checked(token).string() {
                Some(text) => serializer.serialize_str(&text),
                // What no value can hold, such as 1e999, is shown as it is written.
                None => match serde_json::from_str::<Value>(token) {
                    Ok(value) => value.serialize(serializer),
                    Err(_) => serializer.serialize_str(token),
                },
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_as_the_parsed_value_would() {
        let texts = [
            r#" {"a\\":[1,-2e3 ,[],{ },"]\"}",[["é\u0041"],null]] ,"":true,":":{"\"":"{"}, "n":1.10} "#,
            "null",
            "17",
            "[\r\n\t]",
        ];
        for text in texts {
            let value: Value = serde_json::from_str(text).unwrap();
            let saved: Json = serde_json::from_str(text).unwrap();
            for json in [Json::of_text(&text.into()), saved] {
                assert_eq!(serde_json::to_string_pretty(&json).unwrap(), format!("{value:#}"));
                assert_eq!(json.is_null(), value.is_null());
            }
        }
    }

    #[test]
    fn refuses_what_is_too_deep_to_print() {
        let text = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(serde_json::from_str::<Json>(&text).is_err());
    }
}
