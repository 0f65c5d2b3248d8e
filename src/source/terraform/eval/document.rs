//! Evaluates an `aws_iam_policy_document` that is read only during the apply.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::evaluator::Evaluator;
use super::functions::go_escaped;
use super::value::{OPEN, Outcome, Value, stuck};
use crate::source::terraform::plan::InstanceId;
use crate::source::terraform::policy_document::{self, MERGED, merge, statements_of};

fn member<'v>(block: &'v Value, name: &str) -> &'v Value {
    if let Value::Map(members) = block {
        members.get(name).unwrap_or(&Value::Null)
    } else {
        &Value::Null
    }
}

fn listed<'v>(block: &'v Value, name: &str) -> Outcome<&'v [Value]> {
    match member(block, name) {
        Value::Null => Ok(&[]),
        list => list.items(),
    }
}

fn optional(block: &Value, name: &str) -> Outcome<Option<String>> {
    Ok(Some(member(block, name))
        .filter(|value| **value != Value::Null)
        .map(Value::text)
        .transpose()?
        .filter(|text| !text.is_empty()))
}

fn strings(json: &Json, found: &mut BTreeSet<String>) {
    match json {
        Json::String(text) => found.extend([text.clone()]),
        Json::Array(items) => {
            for item in items {
                strings(item, found);
            }
        }
        Json::Object(members) => {
            for member in members.values() {
                strings(member, found);
            }
        }
        Json::Null => {}
        other => found.extend([other.to_string()]),
    }
}

impl Evaluator<'_, '_> {
    pub(super) fn policy_document(&self, id: InstanceId, is_indented: bool) -> Outcome<String> {
        let block = self.within(id, |body, scope| self.body(body, scope))?;
        self.hold_against_plan(id, member(&block, "statement"))?;
        let mut version = optional(&block, "version")?.unwrap_or_else(|| "2012-10-17".to_owned());
        let mut merged = Vec::new();
        let [sources, overrides] = MERGED;
        for list in [sources, "statement", overrides] {
            for item in listed(&block, list)?
                .iter()
                .filter(|item| **item != Value::Null && **item != "".into())
            {
                self.spend(merged.len())?;
                if list == "statement" {
                    merge(&mut merged, self.statement(item)?);
                    continue;
                }
                let Ok(document @ Json::Object(_)) = serde_json::from_str(&item.known()?.text()?)
                else {
                    return stuck("a document that it merges is not JSON");
                };
                version = version.max(
                    document.get("Version").and_then(Json::as_str).unwrap_or_default().to_owned(),
                );
                for statement in statements_of(&document).iter().filter(|own| own.is_object()) {
                    merge(&mut merged, statement.clone());
                }
            }
        }
        let mut document = json!({
            "Version": version,
            "Id": optional(&block, "policy_id")?,
            "Statement": (!merged.is_empty()).then_some(merged),
        });
        if let Json::Object(members) = &mut document {
            members.retain(|_, member| !member.is_null());
        }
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
        let json = block.known()?.to_json(&|why| self.loose(why))?;
        if let Some(statement) = policy_document::statement(&json, |text| text.contains(OPEN)) {
            return Ok(statement);
        }
        // The part that is not known says best why.
        for name in ["effect", "condition"] {
            member(block, name).known()?;
        }
        stuck("the effect, an operator or the type of a principal is known only after apply")
    }
}
