//! The attributes of one resource at one time: known, null or unknown, and perhaps sensitive.

use std::borrow::Cow;

use serde_json::Value;

use crate::util::json::Node;

#[derive(Debug, Default)]
pub struct Values<'a> {
    /// Without nulls.
    known: Box<[(&'a str, Node<'a>)]>,
    /// For each attribute that is partly or wholly unknown, `true` where it is.
    unknown: Box<[(&'a str, Node<'a>)]>,
    sensitive: Vec<Cow<'a, str>>,
    all_sensitive: bool,
}

fn attributes(
    object: Option<Node<'_>>,
    keep: impl Fn(Node<'_>) -> bool,
) -> Box<[(&str, Node<'_>)]> {
    let members = object
        .and_then(Node::members)
        .unwrap_or_default()
        .into_iter()
        .filter(|member| keep(member.value));
    members.map(|member| (member.key_node.text().trim_matches('"'), member.value)).collect()
}

/// Whether a tree of marks, as in `after_unknown`, has any `true`.
pub fn is_marked(marks: Node<'_>) -> bool {
    // A key such as a tag's name may hold the word too, but is followed by a quote or more text.
    let text = marks.text();
    text.match_indices("true").any(|(at, _)| {
        text[at + 4..]
            .trim_start()
            .chars()
            .next()
            .is_none_or(|next| matches!(next, ',' | '}' | ']'))
    })
}

impl<'a> Values<'a> {
    /// `None` if `values` is not an object: the resource does not exist then.
    pub fn new(
        values: Option<Node<'a>>,
        unknown: Option<Node<'a>>,
        sensitive: Option<Node<'a>>,
    ) -> Option<Self> {
        let marked = |marks: Option<Node<'a>>| {
            attributes(marks.filter(|&marks| is_marked(marks)), is_marked)
        };
        Some(Self {
            known: attributes(Some(values.filter(|values| values.is_object())?), |value| {
                !value.is_null()
            }),
            unknown: marked(unknown),
            sensitive: marked(sensitive).iter().map(|&(name, _)| name.into()).collect(),
            all_sensitive: sensitive.is_some_and(Node::is_true),
        })
    }

    pub fn mark_sensitive(&mut self, name: Cow<'a, str>) {
        self.sensitive.push(name);
    }

    pub fn known(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.known.iter().copied()
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.known().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// A string that is not empty.
    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.string().filter(|text| !text.is_empty())
    }

    pub fn items(&self, name: &str) -> Vec<Node<'a>> {
        self.get(name).and_then(Node::items).unwrap_or_default()
    }

    /// The known strings of a list.
    pub fn texts(&self, name: &str) -> Vec<Cow<'a, str>> {
        self.items(name).into_iter().filter_map(Node::string).collect()
    }

    /// The blocks of a list, each with its own unknowns.
    pub fn blocks(&self, name: &str) -> Vec<Self> {
        let marks = self.unknown_marks(name).and_then(Node::items).unwrap_or_default();
        let blocks = self.items(name).into_iter().enumerate();
        let mut blocks: Vec<_> = blocks
            .filter_map(|(index, block)| Self::new(Some(block), marks.get(index).copied(), None))
            .collect();
        for block in &mut blocks {
            block.all_sensitive = self.is_sensitive(name);
        }
        blocks
    }

    /// An attribute as JSON, with the text `unknown` for each part that is not known.
    pub fn json(&self, name: &str, unknown: &str) -> Value {
        fn fill(value: &mut Value, marks: &Value, unknown: &str) {
            match (value, marks) {
                (value, Value::Bool(true)) => *value = unknown.into(),
                (Value::Array(items), Value::Array(marks)) => {
                    for (item, marks) in items.iter_mut().zip(marks) {
                        fill(item, marks, unknown);
                    }
                }
                (value @ (Value::Object(_) | Value::Null), Value::Object(marks)) => {
                    for (name, marks) in marks {
                        fill(&mut value[name], marks, unknown);
                    }
                }
                _ => {}
            }
        }
        let [mut value, marks] = [self.get(name), self.unknown_marks(name)].map(|node| {
            node.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default()
        });
        fill(&mut value, &marks, unknown);
        value
    }

    pub fn unknown_marks(&self, name: &str) -> Option<Node<'a>> {
        self.unknown.iter().find(|(own, _)| *own == name).map(|&(_, marks)| marks)
    }

    /// Whether any part of the attribute is known only after apply.
    pub fn is_unknown(&self, name: &str) -> bool {
        self.unknown_marks(name).is_some()
    }

    /// Whether a list is unknown as a whole, or has items that are.
    pub fn has_unknown_items(&self, name: &str) -> bool {
        self.unknown_marks(name)
            .is_some_and(|marks| marks.one_or_many().into_iter().any(Node::is_true))
    }

    pub fn unknown_names(&self) -> impl Iterator<Item = &'a str> {
        self.unknown.iter().map(|&(name, _)| name)
    }

    pub fn is_sensitive(&self, name: &str) -> bool {
        self.all_sensitive || self.sensitive.iter().any(|own| own == name)
    }
}
