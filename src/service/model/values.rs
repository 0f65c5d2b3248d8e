//! Small readers for the JSON of replies and of Terraform's attributes.

use serde_json::Value;

/// Stands for a value that is known only after apply.
pub const PLACEHOLDER: &str = "(known after apply)";

/// A string, or the strings of a list. Empty ones are left out.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).filter(|text| !text.is_empty())
}

/// The name that several strings make, with `/` between them.
pub fn joined(parts: &[&Value]) -> Option<String> {
    let parts: Option<Vec<_>> = parts.iter().map(|part| part.as_str()).collect();
    Some(parts?.join("/"))
}
