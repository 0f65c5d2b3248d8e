//! Rebuilds a policy that is known only after apply from the `aws_iam_policy_document` behind it.
//!
//! The plan keeps references and not expressions, so the text may be changed on its way. The result
//! is a guess.

use serde_json::{Value, json};

use crate::inventory::aws::{Content, Document, Guess, PLACEHOLDER};
use crate::source::terraform::plan::{File, InstanceId, References, Referent};
use crate::source::terraform::policy_document::{self, MERGED, POLICY_DOCUMENT, merge};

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
        let is_new = !self.visited.contains(&id) && self.visited.len() < MAX_DOCUMENTS;
        let (Some(values), true) = (values, is_new) else {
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
        let blocks = values.json("statement", PLACEHOLDER);
        let own: Vec<_> = match &blocks {
            Value::Array(blocks) => blocks
                .iter()
                .map(|block| policy_document::statement(block, |text| text == PLACEHOLDER))
                .collect(),
            Value::Null => Vec::new(),
            _ => vec![None],
        };
        self.partial |= own.contains(&None);
        let mut merged = Vec::new();
        for statement in sources.into_iter().chain(own.into_iter().flatten()).chain(overrides) {
            merge(&mut merged, statement);
        }
        merged
    }
}

fn statements_of(text: &str) -> Vec<Value> {
    policy_document::statements_of(&serde_json::from_str(text).unwrap_or_default()).to_vec()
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
        Value::Array(items) => {
            for item in items {
                blank_markers(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                blank_markers(member);
            }
        }
        _ => {}
    }
}
