//! A cursor over JSON text. It reads only what is asked for, keeps numbers as written and
//! duplicate keys apart, and knows where each value stands.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::Deserializer;
use serde_json::value::RawValue;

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

/// A fault in a text, with its place and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl TextError {
    pub fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: message.into(),
        }
    }

    /// The message, led by `file:line:column` as editors and terminals expect.
    pub fn in_place(&self, place: &str) -> String {
        format!("{place}:{}:{}: {}", self.line, self.column, self.message)
    }

    /// Restates an error of `serde_json`, whose columns count bytes, with advice.
    pub fn from_serde(text: &str, error: &serde_json::Error) -> Self {
        let offset = offset_of(text, error);
        let full = error.to_string();
        let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
        if error.is_data() {
            return Self::at(text, offset, cause);
        }
        let advice = syntax_advice(text, offset, error.is_eof());
        Self::at(text, offset, format!("not valid JSON ({cause}); {advice}"))
    }
}

/// Where in `text` an error of `serde_json` lies.
pub fn offset_of(text: &str, error: &serde_json::Error) -> usize {
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    text.floor_char_boundary(offset)
}

fn syntax_advice(text: &str, offset: usize, at_end: bool) -> &'static str {
    let (before, after) = text.split_at(offset);
    match after.chars().next() {
        _ if text.trim().is_empty() => "it is empty: check the command or file that it came from",
        _ if at_end => "it ends early: close every string, bracket and brace",
        Some('“' | '”' | '‘' | '’') => "replace the curly quotes with straight ones (\")",
        Some('\'') => "use double quotes",
        Some('`') => "remove the Markdown fence around it",
        Some('$' | '%') => "this looks like a template: render it first",
        Some('}' | ']') if before.trim_end().ends_with(',') => "remove the comma before this",
        Some('"' | '{' | '[') => "a comma or colon is probably missing before this",
        _ => "check the commas, quotes and brackets here",
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for TextError {}

impl<'a> Node<'a> {
    pub fn parse(text: &'a str) -> Result<Self, TextError> {
        serde_json::from_str(text).map_err(|error| TextError::from_serde(text, &error))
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

    pub fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_some() {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(inner))
        }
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

    /// Nothing unless this is an object.
    pub fn each_member(self) -> impl Iterator<Item = Member<'a>> {
        let mut children = Children(if self.is_object() { &self.0[1..] } else { "" });
        std::iter::from_fn(move || Some(Member::new(children.next()?, children.next()?)))
    }

    fn children(self) -> Children<'a> {
        Children(&self.0[1..])
    }
}

impl<'a> Member<'a> {
    fn new(key_node: Node<'a>, value: Node<'a>) -> Self {
        Self { key: key_node.string().unwrap_or(Cow::Borrowed(key_node.0)), key_node, value }
    }
}

/// The rest of a list or object. `serde_json` has checked the text, so this only finds where each
/// key and value ends, which is several times faster than checking it again at every depth.
struct Children<'a>(&'a str);

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let bytes = self.0.as_bytes();
        let start = bytes.iter().position(|&byte| byte > b' ' && byte != b',' && byte != b':')?;
        let end = match bytes[start] {
            b']' | b'}' => return None,
            b'"' => string_end(bytes, start)?,
            b'[' | b'{' => container_end(bytes, start)?,
            _ => {
                start
                    + bytes[start..]
                        .iter()
                        .position(|&byte| byte <= b' ' || b",]}".contains(&byte))?
            }
        };
        let child = Node(self.0.get(start..end)?);
        self.0 = self.0.get(end..)?;
        Some(child)
    }
}

fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn container_end(bytes: &[u8], start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start + 1, 1usize);
    while depth > 0 {
        match bytes.get(at)? {
            b'"' => at = string_end(bytes, at)? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    Some(at)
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

/// Indented JSON with a final line break, as stored files have it.
pub fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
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
    fn columns_count_characters() {
        let error = Node::parse("{\n\"é\": “x”}").unwrap_err();
        assert_eq!((error.line, error.column), (2, 6));
        assert!(error.message.contains("curly quotes"), "{error}");
    }
}
