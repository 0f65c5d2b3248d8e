//! The functions of template expressions.
//!
//! Arguments and results are in the form that files have: a string in brackets is an expression
//! that is still open, and `[[` starts a text that merely looks like one.

use std::cmp::Ordering;

use serde_json::Value;

use super::strings::{each_string, has_stand_in, is_expression, is_open, literal};
use super::{entries, get, get_at, set};

/// Past this, a call is left unevaluated rather than let a value grow.
const MAX_VALUE_BYTES: usize = 1 << 20;
/// The functions that pass a text on without looking at it, so that it may hold a stand-in.
const PASSING_ON: [&str; 8] = [
    "coalesce",
    "concat",
    "extensionresourceid",
    "format",
    "json",
    "replace",
    "tenantresourceid",
    "tolower",
];

/// Calls a function. Returns `None` if poldrift lacks the function, or cannot tell its result.
pub fn apply(name: &str, arguments: &[Value]) -> Option<Value> {
    if let Some(result) = on_collections(name, arguments) {
        return Some(result);
    }
    let is_hidden =
        |value: &Value| is_open(value) || (!PASSING_ON.contains(&name) && has_stand_in(value));
    if arguments.iter().any(is_hidden) {
        return None;
    }
    on_values(name, arguments).or_else(|| {
        let texts = arguments.iter().map(|value| match value {
            Value::String(text) => Some(literal(text).to_owned()),
            other => Some(other.as_i64()?.to_string()),
        });
        on_texts(name, &texts.collect::<Option<Vec<_>>>()?)
    })
}

/// A text as a value that is never taken for an expression.
pub fn of_text(text: String) -> Value {
    if text.starts_with('[') && text.ends_with(']') { format!("[{text}") } else { text }.into()
}

/// The functions that look only at the outer list or object, whose items may still be open.
fn on_collections(name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("createarray", _) => arguments.into(),
        ("createobject", _) => {
            let member = |[name, value]: &[Value; 2]| {
                Some((name.as_str().filter(|name| !is_expression(name))?.to_owned(), value.clone()))
            };
            arguments.as_chunks().0.iter().map(member).collect::<Option<_>>()?
        }
        ("length", [Value::Array(items)]) => items.len().into(),
        ("empty", [Value::Array(items)]) => items.is_empty().into(),
        ("first", [Value::Array(items)]) => items.first()?.clone(),
        ("last", [Value::Array(items)]) => items.last()?.clone(),
        ("concat", [Value::Array(_), ..]) => {
            let lists = arguments.iter().map(|list| list.as_array().cloned());
            lists.collect::<Option<Vec<_>>>()?.concat().into()
        }
        _ => return None,
    })
}

fn on_values(name: &str, arguments: &[Value]) -> Option<Value> {
    let truths = || arguments.iter().map(Value::as_bool).collect::<Option<Vec<_>>>();
    let length = |value: &Value| match value {
        Value::Object(members) => Some(members.len()),
        other => Some(literal(other.as_str()?).chars().count()),
    };
    let order = |a: &Value, b: &Value| Some(a.as_i64()?.cmp(&b.as_i64()?));
    Some(match (name, arguments) {
        ("true" | "false", []) => (name == "true").into(),
        ("null", []) => Value::Null,
        ("equals", [a, b]) => (a == b).into(),
        ("not", [value]) => (!value.as_bool()?).into(),
        ("and", _) => truths()?.iter().all(|&holds| holds).into(),
        ("or", _) => truths()?.contains(&true).into(),
        ("less", [a, b]) => order(a, b).map(Ordering::is_lt)?.into(),
        ("lessorequals", [a, b]) => order(a, b).map(Ordering::is_le)?.into(),
        ("greater", [a, b]) => order(a, b).map(Ordering::is_gt)?.into(),
        ("greaterorequals", [a, b]) => order(a, b).map(Ordering::is_ge)?.into(),
        ("add", [a, b]) => a.as_i64()?.checked_add(b.as_i64()?)?.into(),
        ("sub", [a, b]) => a.as_i64()?.checked_sub(b.as_i64()?)?.into(),
        ("empty", [value]) => (value.is_null() || length(value)? == 0).into(),
        ("length", [value]) => length(value)?.into(),
        ("int", [value]) => value.as_i64().or_else(|| value.as_str()?.parse().ok())?.into(),
        ("json", [value]) => {
            // Nothing in the result is evaluated, and a `[[` in it still loses a bracket.
            let mut parsed = serde_json::from_str(literal(value.as_str()?)).ok()?;
            each_string(&mut parsed, &|text| {
                if is_expression(text) {
                    text.insert(0, '[');
                }
            });
            parsed
        }
        ("coalesce", _) => {
            arguments.iter().find(|value| !value.is_null()).cloned().unwrap_or_default()
        }
        ("tryget", [holder, names @ ..]) => {
            get_at(holder, &names.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?).clone()
        }
        ("contains", [Value::Array(items), item]) => items.contains(item).into(),
        ("contains", [Value::Object(members), Value::String(name)]) => {
            members.keys().any(|own| own.eq_ignore_ascii_case(name)).into()
        }
        ("union", [Value::Array(_), ..]) => {
            let mut all = Vec::new();
            for list in arguments {
                for item in list.as_array()? {
                    if !all.contains(item) {
                        all.push(item.clone());
                    }
                }
            }
            all.into()
        }
        ("union", [first, rest @ ..]) if arguments.iter().all(Value::is_object) => {
            rest.iter().fold(first.clone(), merged)
        }
        _ => return None,
    })
}

/// `base` with the members of `added`. Objects that both have are merged too, and lists are not.
fn merged(mut base: Value, added: &Value) -> Value {
    for (name, member) in entries(added) {
        let both = match (get(&base, name), member) {
            (own @ Value::Object(_), Value::Object(_)) => merged(own.clone(), member),
            _ => member.clone(),
        };
        set(&mut base, &[name], both);
    }
    base
}

fn on_texts(name: &str, texts: &[String]) -> Option<Value> {
    let total: usize = texts.iter().map(String::len).sum();
    let fits = |repeats: usize| total.saturating_mul(repeats + 1) <= MAX_VALUE_BYTES;
    Some(of_text(match (name, texts) {
        ("concat", _) if fits(0) => texts.concat(),
        ("tenantresourceid", [resource_type, name]) => format!("/providers/{resource_type}/{name}"),
        ("extensionresourceid", [scope, resource_type, name]) => {
            format!("{scope}/providers/{resource_type}/{name}")
        }
        ("tolower", [text]) => text.to_lowercase(),
        ("toupper", [text]) => text.to_uppercase(),
        ("trim", [text]) => text.trim().to_owned(),
        ("string", [text]) => text.clone(),
        ("take", [text, count]) => text.chars().take(count.parse().ok()?).collect(),
        ("replace", [text, old, new]) if !old.is_empty() => {
            let growth = text.matches(old).count().saturating_mul(new.len());
            if total.saturating_add(growth) > MAX_VALUE_BYTES {
                return None;
            }
            text.replace(old, new)
        }
        ("split", [text, separator]) if !separator.is_empty() && !text.contains('[') => {
            return Some(text.split(separator).collect());
        }
        ("format", [pattern, values @ ..]) if fits(pattern.matches('{').count()) => {
            let mut pieces = pattern.split('{');
            let start = pieces.next()?.to_owned();
            let filled = pieces.map(|piece| {
                let (slot, rest) = piece.split_once('}')?;
                Some(values.get(slot.parse::<usize>().ok()?)?.clone() + rest)
            });
            start + &filled.collect::<Option<String>>()?
        }
        _ => return None,
    }))
}
