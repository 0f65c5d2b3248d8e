//! The text of a JSON document.

use std::sync::Arc;

use super::cursor::Node;
use super::error::TextError;
use super::scan::joined_lines;

/// A text that is meant to be JSON. It remembers whether it is well-formed, so that it is checked once.
#[derive(Clone, Debug)]
pub struct JsonText {
    text: Arc<str>,
    is_checked: bool,
}

impl JsonText {
    /// `text` is all that `root` was parsed from.
    pub fn around(root: Node<'_>, text: &str) -> Self {
        Self { is_checked: std::ptr::eq(root.text(), text.trim_ascii()), text: text.into() }
    }

    pub fn shared(&self) -> &Arc<str> {
        &self.text
    }

    pub fn root(&self) -> Result<Node<'_>, TextError> {
        if self.is_checked {
            Ok(Node::of_checked(self.text.trim_ascii()))
        } else {
            Node::parse(&self.text)
        }
    }

    /// The same value on one line. A well-formed text has no line break inside a string.
    pub fn on_one_line(&self) -> Self {
        let line = joined_lines(&self.text);
        Self { text: line.into(), is_checked: self.is_checked }
    }
}

impl<T: Into<Arc<str>>> From<T> for JsonText {
    fn from(text: T) -> Self {
        Self { text: text.into(), is_checked: false }
    }
}

impl std::ops::Deref for JsonText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for JsonText {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for JsonText {}

impl std::hash::Hash for JsonText {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_text_that_was_parsed_counts_as_checked() {
        let text = " [1]\n";
        let root = Node::parse(text).unwrap();
        assert_eq!(JsonText::around(root, text).root().unwrap().text(), "[1]");
        assert!(JsonText::around(root, " [1\n").root().is_err());
        assert!(JsonText::from("[1").root().is_err());
    }

    #[test]
    fn one_line_keeps_the_spaces_inside_strings() {
        let text = JsonText::from("{\r\n\t\" a \": [\n    \" é\\n \" ,\n    1\n  ]\n}\n");
        assert_eq!(&*text.on_one_line(), "{\" a \": [\" é\\n \" ,1]}");
    }
}
