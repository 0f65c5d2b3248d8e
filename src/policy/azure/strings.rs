//! Tells the strings of a template or a policy apart: expressions, escaped text and stand-ins.

use serde_json::Value;

/// A *stand-in* is put where a template asks for a text that only its deployment knows. Unlike an
/// open expression, it can be joined with other text, and so hides only the value that it ends up in.
pub const DEPLOYMENT_LOCATION: &str = "<the deployment's location>";
pub const GROUP_NAME: &str = "<the management group>";

pub fn is_expression(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']') && !text.starts_with("[[")
}

/// Whether `test` holds for a string in `value`, or for the name of a member.
pub fn any_string(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_string(item, test)),
        Value::Object(members) => {
            members.iter().any(|(name, member)| test(name) || any_string(member, test))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Whether any part of a value is still an expression.
pub fn is_open(value: &Value) -> bool {
    any_string(value, &is_expression)
}

pub fn has_stand_in(value: &Value) -> bool {
    any_string(value, &|text| text.contains(DEPLOYMENT_LOCATION) || text.contains(GROUP_NAME))
}

/// The text that a string which is no expression stands for.
pub fn literal(text: &str) -> &str {
    if text.starts_with("[[") && text.ends_with(']') { &text[1..] } else { text }
}

/// `value` as a template deploys it: each `[[` that starts a string or a name loses a bracket.
pub fn unescaped(value: &Value) -> Value {
    match value {
        Value::String(text) => literal(text).into(),
        Value::Array(items) => items.iter().map(unescaped).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, member)| (literal(name), unescaped(member))).collect()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

/// Calls `change` on every string in `value`.
pub fn each_string(value: &mut Value, change: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => {
            for item in items {
                each_string(item, change);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                each_string(member, change);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
