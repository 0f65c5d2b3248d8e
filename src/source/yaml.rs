//! YAML as JSON. A number keeps its digits: in a policy, `1.10` is text, and is not `1.1`.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

use crate::util::{Problem, hint};

pub fn to_json(text: &str, label: &str) -> Result<Value, Problem> {
    let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false, null_as_string: true, reject_unsupported_tags: true };
    let root: Spanned<Yaml> =
        serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let (line, column) =
                error.location().map_or((1, 1), |place| (place.line(), place.column()));
            let full = error.to_string();
            let cause = full
                .split(" at line ")
                .next()
                .unwrap_or(&full)
                .split(", set ")
                .next()
                .unwrap_or(&full);
            let place = format!("{label}:{line}:{column}");
            if matches!(error.without_snippet(), serde_saphyr::Error::UnsupportedTag { .. }) {
                // Without its tag, what is left of `!If [a, b, c]` would be compared as a list.
                return Problem::at(
                    place,
                    format!("a YAML tag makes this value an expression ({cause})"),
                    "write the value that it stands for",
                );
            }
            Problem::at(
                place,
                format!("not valid YAML ({cause})"),
                hint::for_pasted(text)
                    .unwrap_or("check the indentation, and put values such as * in quotes"),
            )
        })?;
    Ok(json(root, text))
}

/// A YAML value whose parts know where they are written.
enum Yaml {
    Scalar(Value),
    List(Vec<Spanned<Yaml>>),
    Map(Vec<(String, Spanned<Yaml>)>),
}

fn json(Spanned { value, defined, .. }: Spanned<Yaml>, text: &str) -> Value {
    match value {
        Yaml::Scalar(number) if number.is_f64() => {
            let span = defined.span();
            let written = span
                .byte_offset()
                .zip(span.byte_len())
                .and_then(|(start, length)| text.get(start as usize..(start + length) as usize));
            match written {
                Some(written) if number.to_string().as_str() != written => written.into(),
                _ => number,
            }
        }
        Yaml::Scalar(scalar) => scalar,
        Yaml::List(items) => items.into_iter().map(|item| json(item, text)).collect(),
        Yaml::Map(members) => {
            members.into_iter().map(|(key, member)| (key, json(member, text))).collect()
        }
    }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::Map)
    }
}
