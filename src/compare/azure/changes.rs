//! The properties whose text differs, for a reader. They decide nothing.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::finding::Change;
use crate::policy::azure::{get, is_blank, pruned};

const NOT_SHOWN: [&str; 6] =
    ["displayname", "description", "metadata", "version", "principalid", "tenantid"];

pub fn between(first: &Value, second: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    walk("", first, second, &mut changes);
    changes
}

fn walk(path: &str, first: &Value, second: &Value, changes: &mut Vec<Change>) {
    if pruned(first) == pruned(second) {
        return;
    }
    match (first, second) {
        (Value::Object(old), Value::Object(new)) => {
            let removed =
                old.keys().filter(|name| get(second, name).is_null() && !new.contains_key(*name));
            for name in new.keys().chain(removed) {
                if !NOT_SHOWN.contains(&name.to_lowercase().as_str()) {
                    let path =
                        if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                    walk(&path, get(first, name), get(second, name), changes);
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let (removed, added) = (without(old, new), without(new, old));
            for position in 0..removed.len().max(added.len()) {
                let [old, new] = [&removed, &added]
                    .map(|list| list.get(position).copied().unwrap_or(&Value::Null));
                walk(path, old, new, changes);
            }
        }
        _ if is_blank(first) && is_blank(second) => {}
        _ => changes.push(Change {
            source: Some(path.to_owned()),
            first: shown(first).map(Into::into),
            second: shown(second).map(Into::into),
        }),
    }
}

/// The items of `list` that `other` does not have.
fn without<'a>(list: &'a [Value], other: &[Value]) -> Vec<&'a Value> {
    let other: BTreeSet<_> = other.iter().map(|item| pruned(item).to_string()).collect();
    list.iter().filter(|item| !other.contains(&pruned(item).to_string())).collect()
}

fn shown(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::String(_) => Some(value.clone()),
        _ => Some(value.to_string().into()),
    }
}
