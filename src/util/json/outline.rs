//! The place of every value in a JSON text, found in one pass.
//!
//! A [`Node`] passes over a value once for each list or object around it. That suits a reader that
//! wants little of a text. One that reads all of it is quicker with an [`Outline`].

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::cursor::{Node, has_escape};
use super::tokens::Tokens;

/// Each key and value, in the order of the text.
#[derive(Default)]
pub struct Outline<'a>(SmallVec<[Part<'a>; 192]>);

struct Part<'a> {
    node: Node<'a>,
    /// How many of the parts that follow it are inside it.
    inside: usize,
    /// Whether it is a string in a text with no escape.
    is_plain_string: bool,
}

/// One value of an outline: its own part, and then those that are inside it.
#[derive(Clone, Copy)]
pub struct Branch<'a>(&'a [Part<'a>]);

impl<'a> Outline<'a> {
    /// Outlines `root` in place of what it held, which spares a copy of a large value.
    pub fn read(&mut self, root: Node<'a>) -> Branch<'_> {
        let text = root.text();
        let (bytes, is_plain) = (text.as_bytes(), !has_escape(text));
        let parts = &mut self.0;
        parts.clear();
        // For each list or object that has not ended yet, its part and its start.
        let mut open = SmallVec::<[_; 8]>::new();
        for Range { start, end } in Tokens::of(text) {
            if matches!(bytes[start], b']' | b'}')
                && let Some((part, start)) = open.pop()
            {
                let (node, inside) = (Node::of_checked(&text[start..end]), parts.len() - part - 1);
                parts[part] = Part { node, inside, is_plain_string: false };
                continue;
            }
            if matches!(bytes[start], b'[' | b'{') {
                open.push((parts.len(), start));
            }
            let is_plain_string = is_plain && bytes[start] == b'"';
            parts.push(Part {
                node: Node::of_checked(&text[start..end]),
                inside: 0,
                is_plain_string,
            });
        }
        Branch(parts)
    }
}

impl<'a> Branch<'a> {
    /// The items of a list, or the value itself as a list of one.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> + Clone {
        Children(if self.is_array() { &self.0[1..] } else { self.0 })
    }

    /// Each key with its value. Nothing unless this is an object.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut children = Children(if self.is_object() { &self.0[1..] } else { &[] });
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    #[inline]
    pub fn string(self) -> Option<Cow<'a, str>> {
        self.plain_string().or_else(|| self.0[0].node.string())
    }

    /// The text of a key.
    #[inline]
    pub fn name(self) -> Cow<'a, str> {
        self.plain_string().unwrap_or_else(|| self.0[0].node.name())
    }

    /// A string, or a number or Boolean as written.
    #[inline]
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        self.plain_string().or_else(|| self.0[0].node.scalar())
    }

    #[inline]
    fn plain_string(self) -> Option<Cow<'a, str>> {
        let text = self.0[0].node.text();
        self.0[0].is_plain_string.then(|| Cow::Borrowed(&text[1..text.len() - 1]))
    }
}

impl<'a> std::ops::Deref for Branch<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        &self.0[0].node
    }
}

#[derive(Clone)]
struct Children<'a>(&'a [Part<'a>]);

impl<'a> Iterator for Children<'a> {
    type Item = Branch<'a>;

    fn next(&mut self) -> Option<Branch<'a>> {
        let first;
        (first, self.0) = self.0.split_at(1 + self.0.first()?.inside);
        Some(Branch(first))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn rebuilt(branch: Branch<'_>) -> Value {
        let value = if branch.is_array() {
            branch.one_or_many().map(rebuilt).collect()
        } else if branch.is_object() {
            branch.members().map(|(key, value)| (key.name(), rebuilt(value))).collect()
        } else if let Some(text) = branch.string() {
            text.into()
        } else {
            serde_json::from_str(branch.text()).unwrap()
        };
        assert_eq!(value, serde_json::from_str::<Value>(branch.text()).unwrap());
        value
    }

    #[test]
    fn values_end_where_serde_ends_them() {
        let nested =
            r#"{"a\\":[1,-2e3 ,[],{ },"]\"}",[["é\\\\"],null]] ,"":true,":":{"\"":"{"}, "n":0}"#;
        for text in [nested, &nested.replace(',', "\r\n\t, "), " 17", "\"\"\n", "[\"é\",[]]"] {
            let expected: Value = serde_json::from_str(text).unwrap();
            assert_eq!(rebuilt(Outline::default().read(Node::parse(text).unwrap())), expected);
        }
    }
}
