//! Keeps the statements that a RAM share adds apart from a resource's own.
//!
//! A shared key or secret has a second, read-only policy. Both count, so they are compared and
//! stored as one document. In it, each statement of a share has a Sid that starts with `RamShare`,
//! so that the fix script never writes it into the resource's own policy.

use serde_json::Value;

use crate::util::json::Node;

const SID_PREFIX: &str = "RamShare";

fn statements(policy: &str) -> Option<Vec<&str>> {
    let statements = Node::parse(policy).ok()?.get("Statement")?.one_or_many();
    Some(statements.iter().map(|statement| statement.text()).collect())
}

fn document(statements: &[impl std::borrow::Borrow<str>]) -> String {
    format!(r#"{{"Version":"2012-10-17","Statement":[{}]}}"#, statements.join(","))
}

/// `None` if a text is not a policy document.
#[cfg_attr(not(feature = "aws"), allow(dead_code, reason = "only the fetcher merges"))]
pub fn merged<'a>(own: Option<&str>, shares: impl Iterator<Item = &'a str>) -> Option<String> {
    let own = own.map_or(Some(Vec::new()), statements)?;
    let mut all: Vec<_> = own.into_iter().map(str::to_owned).collect();
    for (number, text) in (1..).zip(shares.map(statements).collect::<Option<Vec<_>>>()?.concat()) {
        let mut statement: Value = serde_json::from_str(text).ok()?;
        statement.as_object_mut()?.insert("Sid".to_owned(), format!("{SID_PREFIX}{number}").into());
        all.push(statement.to_string());
    }
    Some(document(&all))
}

/// Whether a statement is a share's, by its Sid.
fn is_marked(statement: &Value) -> bool {
    let number = statement["Sid"].as_str().and_then(|sid| sid.strip_prefix(SID_PREFIX));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

fn without_sid(mut statement: Value) -> Value {
    if let Some(fields) = statement.as_object_mut() {
        fields.remove("Sid");
    }
    statement
}

/// What is left of a policy without the statements of shares.
#[derive(Debug, PartialEq, Eq)]
pub enum OwnPart {
    /// No statement is a share's.
    Whole,
    Rest(String),
    Nothing,
}

/// Snapshots of poldrift 0.1.0 have no marks, so a statement is also a share's if it equals one
/// that is marked in `live`.
pub fn own_part(policy: &str, live: Option<&str>) -> OwnPart {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
    let in_live = live.and_then(statements).unwrap_or_default().into_iter().map(parsed);
    let shared: Vec<_> = in_live.filter(is_marked).map(without_sid).collect();
    let all = statements(policy).unwrap_or_default();
    let mut own = all.clone();
    own.retain(|text| !is_marked(&parsed(text)) && !shared.contains(&without_sid(parsed(text))));
    if own.len() == all.len() {
        OwnPart::Whole
    } else if own.is_empty() {
        OwnPart::Nothing
    } else {
        OwnPart::Rest(document(&own))
    }
}
