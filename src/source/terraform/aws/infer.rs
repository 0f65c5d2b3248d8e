//! Rebuilds a policy that is known only after apply from the `aws_iam_policy_document` behind it.
//!
//! The plan keeps references and not expressions, so the text may be changed on its way. The result
//! is a guess.

use serde_json::{Map, Value, json};

use super::types::POLICY_DOCUMENT;
use crate::inventory::aws::{Content, Document, Guess, PLACEHOLDER};
use crate::source::terraform::plan::{File, InstanceId, References, Referent, Values};

const MERGED: [&str; 2] = ["source_policy_documents", "override_policy_documents"];
/// How many documents one guess may be built from.
const MAX_DOCUMENTS: usize = 64;

struct Rebuilder<'f, 'a> {
    file: &'f File<'a>,
    references: &'f References<'f, 'a>,
    visited: Vec<InstanceId>,
    partial: bool,
}

/// A guess at the unknown policy in `attribute` of an instance.
pub fn guess(
    file: &File<'_>,
    references: &References<'_, '_>,
    id: InstanceId,
    attribute: &str,
) -> Option<Guess> {
    let mut rebuilder = Rebuilder { file, references, visited: Vec::new(), partial: false };
    let instance = &file.instances[id];
    let referents = references.referents(id, attribute);
    let mut documents = rebuilder.documents(references.referred(id, attribute));
    rebuilder.partial = referents.len() != 1;
    if documents.is_empty()
        && !instance.module.is_empty()
        && referents.iter().all(|referent| matches!(referent, Referent::Opaque { .. }))
    {
        // A local hides the way. In a module, the one document that feeds no other is the likely one.
        let all = rebuilder.documents(references.in_module(&instance.module));
        let merged: Vec<_> = all
            .iter()
            .take(MAX_DOCUMENTS)
            .flat_map(|&document| MERGED.map(|list| references.referred(document, list)))
            .flatten()
            .collect();
        documents = all.into_iter().filter(|document| !merged.contains(document)).collect();
        rebuilder.partial = true;
    }
    let [only] = documents[..] else { return None };
    let mut statements = Value::Array(rebuilder.statements(only));
    if rebuilder.partial {
        blank_markers(&mut statements);
    }
    let text = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
    // What cannot be parsed is no use as a guess, and is not the user's error either.
    crate::policy::aws::Policy::parse(&text, None).ok()?;
    let sensitive = instance.after.as_ref().is_some_and(|values| values.is_sensitive(attribute));
    let document = Document {
        sensitive,
        ..Document::new(text, format!("the document behind {}", instance.address))
    };
    Some(Guess { content: Content::Policy(document), partial: rebuilder.partial, only_ids: false })
}

impl Rebuilder<'_, '_> {
    fn documents(&self, referred: Vec<InstanceId>) -> Vec<InstanceId> {
        referred
            .into_iter()
            .filter(|&id| self.file.instances[id].resource_type == POLICY_DOCUMENT)
            .collect()
    }

    fn statements(&mut self, id: InstanceId) -> Vec<Value> {
        let values = self.file.instances[id].after.as_deref();
        let Some(values) =
            values.filter(|_| !self.visited.contains(&id) && self.visited.len() < MAX_DOCUMENTS)
        else {
            self.partial = true;
            return Vec::new();
        };
        self.visited.push(id);
        if let Some(text) = values.text("json") {
            return statements_of(&text);
        }
        let [sources, overrides] = MERGED.map(|list| {
            let mut statements: Vec<_> =
                values.texts(list).iter().flat_map(|text| statements_of(text)).collect();
            if values.is_unknown(list) {
                self.partial = true;
                for document in self.documents(self.references.referred(id, list)) {
                    statements.extend(self.statements(document));
                }
            }
            statements
        });
        self.partial |= values.has_unknown_items("statement");
        let own: Vec<_> = values.blocks("statement").iter().map(statement).collect();
        self.partial |= own.contains(&None);
        let mut merged: Vec<Value> = Vec::new();
        for statement in sources.into_iter().chain(own.into_iter().flatten()).chain(overrides) {
            merged.retain(|earlier| {
                statement.get("Sid").is_none_or(|sid| sid == "" || earlier.get("Sid") != Some(sid))
            });
            merged.push(statement);
        }
        merged
    }
}

fn statements_of(text: &str) -> Vec<Value> {
    match serde_json::from_str::<Value>(text)
        .ok()
        .and_then(|mut root| root.get_mut("Statement").map(Value::take))
    {
        Some(Value::Array(statements)) => statements,
        other => other.into_iter().collect(),
    }
}

/// A list's known entries, with a placeholder for the unknown ones. `&{` is the provider's `${`.
fn entries(block: &Values<'_>, name: &str) -> Vec<Value> {
    let known = block.texts(name).into_iter().map(|text| text.replace("&{", "${"));
    known.chain(block.is_unknown(name).then(|| PLACEHOLDER.to_owned())).map(Value::from).collect()
}

/// `None` if so much is unknown that the statement could mean anything.
fn statement(block: &Values<'_>) -> Option<Value> {
    if block.is_unknown("effect") || block.has_unknown_items("condition") {
        return None;
    }
    let mut statement = Map::new();
    statement.extend(block.text("sid").map(|sid| ("Sid".to_owned(), sid.into())));
    statement.insert("Effect".to_owned(), block.text("effect").unwrap_or("Allow".into()).into());
    for (element, name) in [("Principal", "principals"), ("NotPrincipal", "not_principals")] {
        let mut principals = Map::new();
        for principal in block.blocks(name) {
            let of = principal.text("type")?;
            extend(
                &mut principals,
                if of == "*" { "AWS" } else { &of },
                entries(&principal, "identifiers"),
            );
        }
        if block.has_unknown_items(name) {
            extend(&mut principals, "AWS", vec![PLACEHOLDER.into()]);
        }
        if !principals.is_empty() {
            statement.insert(element.to_owned(), principals.into());
        }
    }
    for (element, name) in [
        ("Action", "actions"),
        ("NotAction", "not_actions"),
        ("Resource", "resources"),
        ("NotResource", "not_resources"),
    ] {
        extend(&mut statement, element, entries(block, name));
    }
    for condition in block.blocks("condition") {
        let operators =
            statement.entry("Condition").or_insert_with(|| json!({})).as_object_mut()?;
        let keys = operators
            .entry(condition.text("test")?)
            .or_insert_with(|| json!({}))
            .as_object_mut()?;
        extend(keys, &condition.text("variable")?, entries(&condition, "values"));
    }
    Some(statement.into())
}

fn extend(object: &mut Map<String, Value>, name: &str, entries: Vec<Value>) {
    if !entries.is_empty()
        && let Value::Array(list) = object.entry(name).or_insert_with(|| json!([]))
    {
        list.extend(entries);
    }
}

/// Modules replace markers such as `_S3_BUCKET_ARN_` in the documents that they are given.
fn blank_markers(value: &mut Value) {
    let has_marker = |text: &str| {
        let mut words = text.split(|letter: char| {
            !(letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_')
        });
        words.any(|word| word.len() > 4 && word.starts_with('_') && word.ends_with('_'))
    };
    match value {
        Value::String(text) if has_marker(text) => PLACEHOLDER.clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(blank_markers),
        Value::Object(members) => members.values_mut().for_each(blank_markers),
        _ => {}
    }
}
