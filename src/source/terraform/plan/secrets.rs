//! Gathers the strings that a plan or state marks as sensitive.

use std::collections::BTreeSet;

use super::values::is_marked;
use crate::util::json::Node;

/// Terraform marks whole blocks of a policy document, and these parts of one are never the secret.
const VOCABULARY: [&str; 6] = ["test", "variable", "type", "effect", "actions", "not_actions"];
/// Deeper than any provider's schema.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Secrets(pub BTreeSet<String>);

impl Secrets {
    /// Adds the parts of `value` for which `marks`, a tree of the same shape, says `true`.
    pub fn add_marked(&mut self, value: Option<Node<'_>>, marks: Option<Node<'_>>) {
        if let (Some(value), Some(marks)) = (value, marks) {
            self.walk(value, marks, MAX_DEPTH);
        }
    }

    fn walk(&mut self, value: Node<'_>, marks: Node<'_>, depth: usize) {
        if marks.is_true() || depth == 0 {
            self.add_all(value);
        } else if !is_marked(marks) {
        } else if let (Some(values), Some(marks)) = (value.items(), marks.items()) {
            for (value, marks) in values.into_iter().zip(marks) {
                self.walk(value, marks, depth - 1);
            }
        } else {
            for member in marks
                .members()
                .unwrap_or_default()
                .into_iter()
                .filter(|member| is_marked(member.value))
            {
                if let Some(value) = value.get(&member.key) {
                    self.walk(value, member.value, depth - 1);
                }
            }
        }
    }

    pub fn add_all(&mut self, value: Node<'_>) {
        let mut pending = vec![(value, 0)];
        while let Some((value, depth)) = pending.pop() {
            let members = value.members().unwrap_or_default();
            let is_statement_block = members
                .iter()
                .any(|member| matches!(&*member.key, "test" | "identifiers" | "not_actions"));
            let parts = members
                .iter()
                .filter(|member| !(is_statement_block && VOCABULARY.contains(&&*member.key)));
            let parts = parts.map(|member| member.value).chain(value.items().unwrap_or_default());
            if depth < MAX_DEPTH {
                pending.extend(parts.map(|part| (part, depth + 1)));
            }
            // A policy that is marked whole is masked value by value, where it is compared.
            let is_secret = |text: &std::borrow::Cow<'_, str>| {
                !matches!(&**text, "" | "true" | "false") && !text.contains("\"Statement\"")
            };
            self.0.extend(value.scalar().filter(is_secret).map(String::from));
        }
    }
}
