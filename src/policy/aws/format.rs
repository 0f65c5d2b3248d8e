//! One spelling for each policy: the layout that `fmt` writes and fingerprints hash.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::catalog;
use super::document::Policy;
use super::parse::{DOCUMENT_ELEMENTS, STATEMENT_ELEMENTS};
use super::sorted::sorted;
use crate::util::json::{Node, TextError};

/// The policy with its elements in one order, its lists sorted and its names spelled as AWS does.
pub fn canonical(text: &str) -> Result<Value, TextError> {
    let root = Node::parse(text)?;
    // Only KMS accepts statements with no action, and `fmt` is not told the kind.
    Policy::parse(text, None)
        .or_else(|error| Policy::parse(text, Some(super::Kind::Kms)).map_err(|_| error))?;
    Ok(object(root, |name, value| match name {
        "Statement" => {
            let mut statements: Vec<_> = value.one_or_many().into_iter().map(statement).collect();
            statements.sort_by_cached_key(|one| (one["Effect"].to_string(), one.to_string()));
            statements.dedup();
            Some(statements.into())
        }
        _ => as_written(value),
    }))
}

fn as_written(node: Node<'_>) -> Option<Value> {
    serde_json::from_str(node.text()).ok()
}

fn object(node: Node<'_>, convert: impl Fn(&str, Node<'_>) -> Option<Value>) -> Value {
    let mut members = node.members().unwrap_or_default();
    members.sort_by_key(|member| {
        let mut order = DOCUMENT_ELEMENTS.iter().chain(&STATEMENT_ELEMENTS);
        (order.position(|name| *name == member.key), member.key.clone())
    });
    let converted = members
        .iter()
        .filter_map(|member| Some((member.key.to_string(), convert(&member.key, member.value)?)));
    Value::Object(converted.collect())
}

fn statement(node: Node<'_>) -> Value {
    let unless_empty =
        |value: Value| Some(value).filter(|value| *value != Value::Object(Map::new()));
    object(node, |name, value| match name {
        "Sid" => as_written(value).filter(|sid| sid != ""),
        "Action" | "NotAction" => Some(set(value, action_spelling)),
        "Principal" | "NotPrincipal" if value.is_object() => {
            Some(object(value, |_, entries| Some(set(entries, str::to_owned))))
        }
        "Condition" => unless_empty(object(value, |_, keys| unless_empty(condition_keys(keys)))),
        _ => Some(set(value, str::to_owned)),
    })
}

fn condition_keys(node: Node<'_>) -> Value {
    let members = node.members().unwrap_or_default();
    let mut keys = BTreeMap::new();
    for member in &members {
        let id = member.key.to_ascii_lowercase();
        // Two spellings of one key are two tests, and must stay two members.
        let alone = members.iter().filter(|other| other.key.eq_ignore_ascii_case(&id)).count() == 1;
        let official = if alone { catalog::key_spelling(&id) } else { None };
        let name = official.unwrap_or(&member.key).to_owned();
        keys.insert((id, name), set(member.value, str::to_owned));
    }
    Value::Object(keys.into_iter().map(|((_, name), values)| (name, values)).collect())
}

fn action_spelling(text: &str) -> String {
    let known = catalog::action(&text.to_ascii_lowercase());
    match (known, text.split_once(':')) {
        (Some(action), _) => action.name.to_owned(),
        (None, Some((service, name))) => format!("{}:{name}", service.to_ascii_lowercase()),
        (None, None) => text.to_owned(),
    }
}

/// A sorted list of distinct strings, or the string itself if it is alone.
fn set(node: Node<'_>, spell: impl Fn(&str) -> String) -> Value {
    let entries = node.one_or_many().into_iter().filter_map(Node::scalar).map(|text| spell(&text));
    let mut entries = sorted(entries.collect());
    if entries.len() == 1 { entries.remove(0).into() } else { entries.into() }
}
