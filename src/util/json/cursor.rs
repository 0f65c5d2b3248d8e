//! A cursor over JSON text. It reads only what is asked for, keeps numbers as written and
//! duplicate keys apart, and knows where each value stands.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::error::TextError;
use super::scan::{next_token, token_start, value_end};

/// One well-formed JSON value, as a slice of the text that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node<'a>(&'a str);

/// One `"key": value` of an object.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub key: Cow<'a, str>,
    pub key_node: Node<'a>,
    pub value: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn parse(text: &'a str) -> Result<Self, TextError> {
        // Reading a `RawValue` would check the text twice.
        match serde_json::from_str(text) {
            Ok(IgnoredAny) => Ok(Self(text.trim_ascii())),
            Err(error) => Err(TextError::from_serde(text, &error)),
        }
    }

    /// A value in a text that has been parsed without a fault.
    pub fn of_checked(value: &'a str) -> Self {
        Self(value)
    }

    /// The value as written.
    pub fn text(self) -> &'a str {
        self.0
    }

    /// Where the value starts in `whole`, the text that it was parsed from.
    pub fn offset_in(self, whole: &str) -> usize {
        self.0.as_ptr().addr().saturating_sub(whole.as_ptr().addr())
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    #[inline]
    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if has_escape(inner) {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(inner))
        }
    }

    /// The text of a key.
    pub fn name(self) -> Cow<'a, str> {
        self.string().unwrap_or(Cow::Borrowed(self.0))
    }

    /// A string, or a number or Boolean as written.
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        match self.0.as_bytes().first()? {
            b'"' => self.string(),
            b'[' | b'{' | b'n' => None,
            _ => Some(Cow::Borrowed(self.0)),
        }
    }

    pub fn items(self) -> Option<Vec<Self>> {
        self.is_array().then(|| self.children().collect())
    }

    /// The items of a list, or the value itself as a list of one.
    pub fn one_or_many(self) -> Vec<Self> {
        self.items().unwrap_or_else(|| vec![self])
    }

    pub fn members(self) -> Option<Vec<Member<'a>>> {
        self.is_object().then(|| self.each_member().collect())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.each_member().find(|member| member.key == key).map(|member| member.value)
    }

    /// Like [`Self::get`], but it does not look for the end of the key's value.
    pub fn has_key(self, key: &str) -> bool {
        let mut children = Children(if self.is_object() { &self.0[1..] } else { "" });
        while let Some(name) = children.next() {
            if name.string().is_some_and(|name| name == key) {
                return true;
            }
            children.next();
        }
        false
    }

    /// Nothing unless this is an object.
    pub fn each_member(self) -> impl Iterator<Item = Member<'a>> {
        let mut children = Children(if self.is_object() { &self.0[1..] } else { "" });
        std::iter::from_fn(move || Some(Member::new(children.next()?, children.next()?)))
    }

    /// What no value can hold, such as 1e999, becomes a string of what is written.
    pub fn to_value(self) -> Value {
        serde_json::from_str(self.0).unwrap_or_else(|_| {
            if self.is_array() {
                self.children().map(Self::to_value).collect()
            } else if self.is_object() {
                self.each_member().map(|member| (member.key, member.value.to_value())).collect()
            } else {
                self.0.into()
            }
        })
    }

    fn children(self) -> Children<'a> {
        Children(&self.0[1..])
    }
}

impl<'a> Member<'a> {
    fn new(key_node: Node<'a>, value: Node<'a>) -> Self {
        Self { key: key_node.name(), key_node, value }
    }
}

/// The rest of a list or object.
struct Children<'a>(&'a str);

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let bytes = self.0.as_bytes();
        let start = token_start(bytes, 0)?;
        let end = value_end(bytes, start)?;
        let child = Node(self.0.get(start..end)?);
        self.0 = self.0.get(end..)?;
        Some(child)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Node<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

/// The first key that an object has twice. Other readers silently keep only one of them.
pub fn first_duplicate(text: &str) -> Option<TextError> {
    let mut pending = vec![Node::parse(text).ok()?];
    while let Some(node) = pending.pop() {
        let members = node.members().unwrap_or_default();
        let mut seen = foldhash::HashSet::default();
        if let Some(twice) = members.iter().find(|member| !seen.insert(&member.key)) {
            return Some(TextError::at(
                text,
                twice.key_node.offset_in(text),
                format!("{:?} appears twice; merge the two", twice.key),
            ));
        }
        pending.extend(
            members.iter().map(|member| member.value).chain(node.items().unwrap_or_default()),
        );
    }
    None
}

pub(super) fn has_escape(text: &str) -> bool {
    memchr::memchr(b'\\', text.as_bytes()).is_some()
}

/// Whether a text may spell a letter as `\u0041`, which hides the word from a search.
pub fn has_unicode_escape(text: &str) -> bool {
    has_escape(text) && text.contains("\\u")
}

/// Whether two well-formed texts hold the same value. The order of an object's members does not
/// count, and no object has a key twice.
pub fn same_value(first: &str, second: &str) -> bool {
    // Most texts that differ do so in a list or a scalar, which the first unequal token shows.
    let mut rests = [first, second];
    let [after_first, after_second] = loop {
        match rests.map(next_token) {
            [Some((a, after_a)), Some((b, after_b))] if a == b => rests = [after_a, after_b],
            [Some((a, after_a)), Some((b, after_b))] => {
                if !same_scalar(a, b) {
                    break [after_a, after_b];
                }
                rests = [after_a, after_b];
            }
            [a, b] => return a.is_none() && b.is_none(),
        }
    };
    let are_keys =
        [after_first, after_second].iter().all(|rest| rest.trim_start().starts_with(':'));
    let [first, second] = [first, second].map(|text| Node(text.trim_ascii()));
    are_keys && same_member_by_member(first, second)
}

fn same_member_by_member(first: Node<'_>, second: Node<'_>) -> bool {
    if let (Some(mut own), Some(mut other)) = (first.members(), second.members()) {
        own.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        other.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        own.iter().map(|member| &member.key).eq(other.iter().map(|member| &member.key))
            && own.iter().zip(&other).all(|(a, b)| same_member_by_member(a.value, b.value))
    } else if first.is_array() && second.is_array() {
        let mut others = second.children();
        first.children().all(|own| others.next().is_some_and(|b| same_member_by_member(own, b)))
            && others.next().is_none()
    } else {
        let is_scalar = |node: Node<'_>| !node.is_array() && !node.is_object();
        first == second || (is_scalar(first) && is_scalar(second) && same_scalar(first.0, second.0))
    }
}

/// Only an escape or a number can be written in two ways.
fn same_scalar(first: &str, second: &str) -> bool {
    let has_other_spelling = |token: &str| {
        token.contains('\\')
            || token.starts_with(|start: char| start == '-' || start.is_ascii_digit())
    };
    let parsed = |token| serde_json::from_str::<Value>(token).ok();
    (has_other_spelling(first) || has_other_spelling(second)) && parsed(first) == parsed(second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_numbers_duplicates_and_places() {
        let text = r#" {"a": 1.10, "a": "x\ny"}"#;
        let members = Node::parse(text).unwrap().members().unwrap();
        let values: Vec<_> = members.iter().map(|member| member.value.scalar().unwrap()).collect();
        assert_eq!(values, ["1.10", "x\ny"]);
        assert_eq!(members[1].key_node.offset_in(text), 13);
    }

    #[test]
    fn children_end_where_serde_ends_them() {
        fn rebuilt(node: Node<'_>) -> serde_json::Value {
            match (node.items(), node.members()) {
                (Some(items), _) => items.into_iter().map(rebuilt).collect(),
                (_, Some(members)) => {
                    members.into_iter().map(|member| (member.key, rebuilt(member.value))).collect()
                }
                _ => serde_json::from_str(node.text()).unwrap(),
            }
        }
        let text =
            r#"{"a\\":[1,-2e3 ,[],{ },"]\"}",[["é\\\\"],null]] ,"":true,":":{"\"":"{"}, "n":0}"#;
        for text in [text, &text.replace(',', "\r\n\t, ")] {
            let expected: serde_json::Value = serde_json::from_str(text).unwrap();
            assert_eq!(rebuilt(Node::parse(text).unwrap()), expected);
        }
    }

    #[test]
    fn same_value_agrees_with_parsed_values() {
        let texts = [
            r#"{"a":["x","y"],"b":1.0}"#,
            r#"{ "b": 1.00, "a": [ "x", "y" ] }"#,
            r#"{"a":["\u0078","y"],"b":1e0}"#,
            r#"{"a":["y","x"],"b":1.0}"#,
            r#"{"a":"x","b":1.0}"#,
            r#"{"a":["x","y"]}"#,
            r#"{"a":["x","y"],"c":1.0}"#,
            r#"{"b":1,"a":["x","y","z"]}"#,
            r#"{"b":1.0,"a":[{"c":"x","d":[]}]}"#,
            r#"{"a":[{"d":[ ],"c":"x"}],"b":1.0}"#,
        ];
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            let [first, second] = [a, b].map(|text| serde_json::from_str::<Value>(text).unwrap());
            assert_eq!(same_value(a, b), first == second, "{a} and {b}");
            assert!(same_value(a, &first.to_string()));
            assert!(same_value(a, &crate::util::json::without_spaces(a)));
        }
    }

    #[test]
    fn what_no_value_can_hold_is_kept_as_written() {
        let value = Node::parse(r#"{"a": [1e999, "\ud800", 1]}"#).unwrap().to_value();
        assert_eq!(value, serde_json::json!({ "a": ["1e999", r#""\ud800""#, 1] }));
    }

    #[test]
    fn columns_count_characters() {
        let error = Node::parse("{\n\"é\": “x”}").unwrap_err();
        assert_eq!((error.line, error.column), (2, 6));
        assert!(error.message.contains("curly quotes"), "{error}");
    }
}
