//! `aws_iam_policy_document`, as the provider renders it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

pub const POLICY_DOCUMENT: &str = "aws_iam_policy_document";

/// The lists of documents that are merged before a document's own statements, and after them.
pub const MERGED: [&str; 2] = ["source_policy_documents", "override_policy_documents"];

/// The statements of a policy, be they one or a list.
pub fn statements_of(policy: &Value) -> &[Value] {
    many(&policy["Statement"])
}

/// A statement with a Sid replaces the earlier one of that Sid, in its place.
pub fn merge(merged: &mut Vec<Value>, statement: Value) {
    let sid = statement["Sid"].as_str().filter(|sid| !sid.is_empty());
    match merged.iter_mut().find(|earlier| sid.is_some() && earlier["Sid"].as_str() == sid) {
        Some(earlier) => *earlier = statement,
        None => merged.push(statement),
    }
}

/// Renders a `statement` block. In it, a text for which `is_open` holds stands for what is not
/// known. Returns `None` if so much is open that the statement could mean anything.
pub fn statement(block: &Value, is_open: fn(&str) -> bool) -> Option<Value> {
    let known = |value: &Value| Some(value.as_str().filter(|text| !is_open(text))?.to_owned());
    let mut statement = Map::new();
    if let Some(sid) = entries(&block["sid"]).pop().filter(|sid| !sid.is_empty()) {
        statement.insert("Sid".to_owned(), sid.into());
    }
    let is_default = block.is_object() && (block["effect"].is_null() || block["effect"] == "");
    let effect = if is_default { "Allow".to_owned() } else { known(&block["effect"])? };
    statement.insert("Effect".to_owned(), effect.into());
    for (element, name) in [
        ("Action", "actions"),
        ("NotAction", "not_actions"),
        ("Resource", "resources"),
        ("NotResource", "not_resources"),
    ] {
        let entries = entries(&block[name]);
        if !entries.is_empty() {
            statement.insert(element.to_owned(), sorted(entries));
        }
    }
    for (element, name) in [("Principal", "principals"), ("NotPrincipal", "not_principals")] {
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        for principal in many(&block[name]) {
            let (principal_type, identifiers) = match principal {
                Value::String(_) => ("AWS".to_owned(), principal),
                _ => (known(&principal["type"])?, &principal["identifiers"]),
            };
            by_type.entry(principal_type).or_default().extend(entries(identifiers));
        }
        let principals: Value =
            by_type.into_iter().map(|(name, own)| (name, sorted(own))).collect();
        if principals == json!({ "*": "*" }) {
            statement.insert(element.to_owned(), "*".into());
        } else if principals != json!({}) {
            statement.insert(element.to_owned(), principals);
        }
    }
    let mut conditions = BTreeMap::<_, Vec<_>>::new();
    for condition in many(&block["condition"]) {
        let key = (known(&condition["test"])?, condition["variable"].as_str()?);
        conditions.entry(key).or_default().extend(entries(&condition["values"]));
    }
    let mut statement = Value::from(statement);
    for ((test, key), values) in conditions {
        statement["Condition"][test][key] = one_or_many(values);
    }
    Some(statement)
}

fn many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

/// `&{` is how a configuration writes a policy variable.
fn entries(list: &Value) -> Vec<String> {
    let given = many(list).iter().filter(|entry| !entry.is_null());
    given
        .map(|entry| entry.as_str().map_or(entry.to_string(), |text| text.replace("&{", "${")))
        .collect()
}

/// The provider sorts a set from Z to A.
fn sorted(entries: Vec<String>) -> Value {
    one_or_many(BTreeSet::from_iter(entries).into_iter().rev().collect())
}

/// One entry stands by itself.
fn one_or_many(mut entries: Vec<String>) -> Value {
    if entries.len() == 1 { entries.remove(0).into() } else { entries.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(block: Value) -> Option<Value> {
        statement(&block, |text| text == "?")
    }

    #[test]
    fn a_block_is_rendered_as_the_provider_does() {
        let block = json!({
            "actions": ["s3:Get*", "s3:List*"],
            "resources": ["arn:aws:s3:::b/&{aws:username}"],
            "principals": [{ "type": "*", "identifiers": ["*"] }],
            "condition": [{ "test": "Bool", "variable": "aws:SecureTransport", "values": [true] }],
        });
        let expected = json!({
            "Effect": "Allow",
            "Action": ["s3:List*", "s3:Get*"],
            "Resource": "arn:aws:s3:::b/${aws:username}",
            "Principal": "*",
            "Condition": { "Bool": { "aws:SecureTransport": "true" } },
        });
        assert_eq!(rendered(block), Some(expected));
    }

    #[test]
    fn an_open_effect_or_condition_could_mean_anything() {
        assert_eq!(rendered(json!("?")), None);
        assert_eq!(rendered(json!({ "effect": "?" })), None);
        assert_eq!(rendered(json!({ "condition": "?" })), None);
        let principals = rendered(json!({ "principals": "?" })).unwrap();
        assert_eq!(principals["Principal"], json!({ "AWS": "?" }));
    }
}
