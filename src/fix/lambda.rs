//! Restores the policy of a function.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::repair::Repair;
use super::script::{Call, Steps};
use crate::inventory::aws::{Content, Document};
use crate::service::LAMBDA_CONDITIONS;

/// Lambda takes statements one at a time, and only in the shapes that `add-permission` builds.
pub fn function(repair: &Repair<'_>, steps: &mut Steps) {
    let (name, qualifier) = match repair.target.name.split_once(':') {
        Some((name, qualifier)) => (name, Some(qualifier)),
        None => (repair.target.name.as_str(), None),
    };
    let call = |words: &str, sid: &str| {
        let call = repair.call(words).with("function-name", name);
        call.maybe("qualifier", qualifier).with("statement-id", sid)
    };
    let [declared, live] = [&repair.declared.content, &repair.live.content].map(statements);
    for (sid, statement) in &live {
        let remove = call("lambda remove-permission", sid);
        match declared.get(sid) {
            Some(own) if are_alike(own, statement) => {}
            // A statement makes room only for a successor that can be added.
            Some(own) if permission(Call::new(""), own).is_some() => steps.call(remove),
            Some(_) => {}
            None if declared.values().any(|own| are_alike(own, statement)) => {}
            None => steps.call(repair.removal(remove)),
        }
    }
    for (sid, statement) in &declared {
        if live.values().any(|other| are_alike(statement, other)) {
            continue;
        }
        match permission(call("lambda add-permission", sid), statement) {
            Some(add) => steps.call(add),
            None => steps.comment(&format!(
                "Statement {sid} has a shape that add-permission cannot build; restore it by hand."
            )),
        }
    }
}

/// By Sid, which `add-permission` needs; a statement without one is given one.
pub fn statements(content: &Content) -> BTreeMap<String, Value> {
    let mut statements = Vec::new();
    content.each_document(&mut |document| match serde_json::from_str::<Value>(&document.text)
        .unwrap_or_default()
    {
        Value::Object(mut root) if root.contains_key("Statement") => match root["Statement"].take()
        {
            Value::Array(list) => statements.extend(list),
            one => statements.push(one),
        },
        one => statements.push(one),
    });
    let is_sid = |sid: &&str| {
        !sid.is_empty()
            && sid.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    let sid = |index: usize, statement: &Value| {
        statement["Sid"]
            .as_str()
            .filter(is_sid)
            .map_or_else(|| format!("restored-{index}"), str::to_owned)
    };
    statements
        .into_iter()
        .enumerate()
        .map(|(index, statement)| (sid(index, &statement), statement))
        .collect()
}

fn are_alike(a: &Value, b: &Value) -> bool {
    let [a, b] = [a, b].map(|statement| {
        Content::Policy(Document::new(json!({ "Statement": statement }).to_string(), ""))
    });
    a.is_alike(&b)
}

fn permission(mut call: Call, statement: &Value) -> Option<Call> {
    fn only(value: &Value) -> Option<&str> {
        value
            .as_array()
            .map_or(Some(value), |list| list.first().filter(|_| list.len() == 1))?
            .as_str()
    }
    let principal = &statement["Principal"];
    let principal = principal
        .as_object()
        .map_or(Some(principal), |types| types.values().next().filter(|_| types.len() == 1))?;
    call = call.with("action", only(&statement["Action"])?).with("principal", only(principal)?);
    for (operator, keys) in statement["Condition"].as_object().into_iter().flatten() {
        for (key, value) in keys.as_object()? {
            let is_it = |(_, own_operator, own_key): &&(_, &str, &str)| {
                own_operator == operator && own_key.eq_ignore_ascii_case(key)
            };
            let option = LAMBDA_CONDITIONS.iter().find(is_it)?.0.replace('_', "-");
            call = match only(value)? {
                "true" if operator == "Bool" => call.raw(&format!("--{option}")),
                value if operator != "Bool" => call.with(&option, value),
                _ => return None,
            };
        }
    }
    (statement["Effect"] == "Allow").then_some(call)
}
