//! `aws_iam_policy_document`, as the provider renders it.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};

use super::evaluator::Evaluator;
use super::functions::go_escaped;
use super::value::{Outcome, Value, stuck};
use crate::source::terraform::plan::InstanceId;

fn member<'v>(block: &'v Value, name: &str) -> &'v Value {
    if let Value::Map(members) = block {
        members.get(name).unwrap_or(&Value::Null)
    } else {
        &Value::Null
    }
}

fn listed<'v>(block: &'v Value, name: &str) -> Outcome<&'v [Value]> {
    Some(member(block, name)).filter(|list| **list != Value::Null).map_or(Ok(&[]), Value::items)
}

fn optional(block: &Value, name: &str) -> Outcome<Option<String>> {
    Ok(Some(member(block, name))
        .filter(|value| **value != Value::Null)
        .map(Value::text)
        .transpose()?
        .filter(|text| !text.is_empty()))
}

/// One entry stands by itself.
fn one_or_many(mut entries: Vec<String>) -> Json {
    if entries.len() == 1 { entries.remove(0).into() } else { entries.into() }
}

fn strings(json: &Json, found: &mut BTreeSet<String>) {
    match json {
        Json::String(text) => found.extend([text.clone()]),
        Json::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Json::Object(members) => members.values().for_each(|member| strings(member, found)),
        Json::Null => {}
        other => found.extend([other.to_string()]),
    }
}

/// A statement with a Sid replaces the earlier one of that Sid, in its place.
fn merge(merged: &mut Vec<Json>, statements: impl IntoIterator<Item = Json>) {
    for statement in statements {
        let sid = statement["Sid"].as_str().filter(|sid| !sid.is_empty());
        match merged.iter_mut().find(|earlier| sid.is_some() && earlier["Sid"].as_str() == sid) {
            Some(earlier) => *earlier = statement,
            None => merged.push(statement),
        }
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn policy_document(&self, id: InstanceId, is_indented: bool) -> Outcome<String> {
        let block = self.within(id, |body, scope| self.body(body, scope))?;
        self.hold_against_plan(id, member(&block, "statement"))?;
        let mut version = optional(&block, "version")?.unwrap_or_else(|| "2012-10-17".to_owned());
        let mut merged = Vec::new();
        for list in ["source_policy_documents", "statement", "override_policy_documents"] {
            for item in listed(&block, list)?
                .iter()
                .filter(|item| **item != Value::Null && **item != "".into())
            {
                self.spend(merged.len())?;
                if list == "statement" {
                    merge(&mut merged, [self.statement(item)?]);
                    continue;
                }
                let Ok(mut document) = serde_json::from_str::<Map<_, _>>(&item.known()?.text()?)
                else {
                    return stuck("a document that it merges is not JSON");
                };
                version = version.max(
                    document.get("Version").and_then(Json::as_str).unwrap_or_default().to_owned(),
                );
                match document.remove("Statement").unwrap_or_default() {
                    Json::Array(statements) => merge(&mut merged, statements),
                    one => merge(&mut merged, Some(one).filter(Json::is_object)),
                }
            }
        }
        let mut document = json!({
            "Version": version,
            "Id": optional(&block, "policy_id")?,
            "Statement": (!merged.is_empty()).then_some(merged),
        });
        document
            .as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(|_, member| !member.is_null()));
        Ok(go_escaped(&if is_indented { format!("{document:#}") } else { document.to_string() }))
    }

    /// The plan keeps the known parts of each statement. Locals are not in it, so this is how an
    /// edit to one since the plan shows.
    fn hold_against_plan(&self, id: InstanceId, statements: &Value) -> Outcome<()> {
        let planned = self.instance(id).after.as_ref().and_then(|values| values.get("statement"));
        let [mut theirs, mut ours] = [BTreeSet::new(), BTreeSet::new()];
        strings(
            &planned.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default(),
            &mut theirs,
        );
        strings(&statements.to_json(&|_| "\0".to_owned())?, &mut ours);
        if theirs.is_subset(&ours)
            || ours.iter().any(|text| text == "\0" || text.contains(super::value::LOOSE))
        {
            return Ok(());
        }
        let why = format!("the statements of {} are not as in the plan", self.instance(id).address);
        self.mismatch.replace(Some(why.clone()));
        stuck(&why)
    }

    fn statement(&self, block: &Value) -> Outcome<Json> {
        // `&{` is how a configuration writes a policy variable.
        let entries = |block: &Value, name: &str| {
            let items = if let Value::Unknown(_) = member(block, name) {
                std::slice::from_ref(member(block, name))
            } else {
                listed(block, name)?
            };
            items
                .iter()
                .filter(|item| **item != Value::Null)
                .map(|item| Ok(self.interpolated(item)?.replace("&{", "${")))
                .collect::<Outcome<Vec<_>>>()
        };
        let sorted = |entries: Vec<String>| {
            one_or_many(BTreeSet::from_iter(entries).into_iter().rev().collect())
        };
        let mut statement = Map::new();
        statement.extend(optional(block, "sid")?.map(|sid| ("Sid".to_owned(), sid.into())));
        statement.insert(
            "Effect".to_owned(),
            optional(block, "effect")?.unwrap_or_else(|| "Allow".to_owned()).into(),
        );
        for (element, name) in [
            ("Action", "actions"),
            ("NotAction", "not_actions"),
            ("Resource", "resources"),
            ("NotResource", "not_resources"),
        ] {
            statement.extend(
                Some(entries(block, name)?)
                    .filter(|entries| !entries.is_empty())
                    .map(|entries| (element.to_owned(), sorted(entries))),
            );
        }
        for (element, name) in [("Principal", "principals"), ("NotPrincipal", "not_principals")] {
            let mut by_type = std::collections::BTreeMap::<_, Vec<_>>::new();
            for principal in listed(block, name)? {
                by_type
                    .entry(member(principal, "type").plain()?)
                    .or_default()
                    .extend(entries(principal, "identifiers")?);
            }
            let principals: Json =
                by_type.into_iter().map(|(of, identifiers)| (of, sorted(identifiers))).collect();
            statement.extend((principals != json!({})).then(|| {
                (
                    element.to_owned(),
                    if principals == json!({ "*": "*" }) { "*".into() } else { principals },
                )
            }));
        }
        let mut conditions = std::collections::BTreeMap::<_, Vec<_>>::new();
        for condition in listed(block, "condition")? {
            conditions
                .entry((member(condition, "test").plain()?, member(condition, "variable").text()?))
                .or_default()
                .extend(entries(condition, "values")?);
        }
        let mut statement = Json::from(statement);
        for ((test, key), values) in conditions {
            statement["Condition"][test][key] = one_or_many(values);
        }
        Ok(statement)
    }
}
