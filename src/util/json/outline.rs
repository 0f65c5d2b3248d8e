//! The place of every value in a JSON text, found in one pass.
//!
//! A [`Node`] passes over a value once for each list or object around it. That suits a reader that
//! wants little of a text. One that reads all of it is quicker with an [`Outline`].

use super::cursor::Node;
use super::error::TextError;
use super::scan::{token_end, token_start};

/// Each key and value, in the order of the text.
pub struct Outline<'a>(Vec<Part<'a>>);

struct Part<'a> {
    node: Node<'a>,
    /// How many of the parts that follow it are inside it.
    inside: usize,
}

/// One value of an outline, with all that is inside it.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    node: Node<'a>,
    inside: &'a [Part<'a>],
}

impl<'a> Outline<'a> {
    pub fn parse(text: &'a str) -> Result<Self, TextError> {
        let text = Node::parse(text)?.text();
        let bytes = text.as_bytes();
        let mut parts: Vec<Part<'a>> = Vec::with_capacity(64);
        // For each list or object that has not ended yet, its part and its start.
        let mut open = Vec::with_capacity(8);
        let mut at = 0;
        while let Some(start) = token_start(bytes, at)
            && let Some(end) = token_end(bytes, start)
        {
            if matches!(bytes[start], b']' | b'}')
                && let Some((part, start)) = open.pop()
            {
                let inside = parts.len() - part - 1;
                parts[part] = Part { node: Node::of_checked(&text[start..end]), inside };
            } else {
                if matches!(bytes[start], b'[' | b'{') {
                    open.push((parts.len(), start));
                }
                parts.push(Part { node: Node::of_checked(&text[start..end]), inside: 0 });
            }
            at = end;
        }
        Ok(Self(parts))
    }

    pub fn root(&self) -> Branch<'_> {
        Branch { node: self.0[0].node, inside: &self.0[1..] }
    }
}

impl<'a> Branch<'a> {
    /// The items of a list, or the value itself as a list of one.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> + Clone {
        let (one, many) = if self.is_array() { (None, self.inside) } else { (Some(self), &[][..]) };
        one.into_iter().chain(Children(many))
    }

    /// Each key with its value. Nothing unless this is an object.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut children = Children(if self.is_object() { self.inside } else { &[] });
        std::iter::from_fn(move || Some((children.next()?, children.next()?)))
    }
}

impl<'a> std::ops::Deref for Branch<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        &self.node
    }
}

#[derive(Clone)]
struct Children<'a>(&'a [Part<'a>]);

impl<'a> Iterator for Children<'a> {
    type Item = Branch<'a>;

    fn next(&mut self) -> Option<Branch<'a>> {
        let (first, rest) = self.0.split_first()?;
        let inside;
        (inside, self.0) = rest.split_at(first.inside);
        Some(Branch { node: first.node, inside })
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
        for text in [nested, &nested.replace(',', "\r\n\t, "), " 17", "\"\"\n", "[]"] {
            let expected: Value = serde_json::from_str(text).unwrap();
            assert_eq!(rebuilt(Outline::parse(text).unwrap().root()), expected);
        }
    }
}
