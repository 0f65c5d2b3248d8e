//! The JSON format. It is written as it is made, so a large report is never in memory as text.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

use crate::util::json::{Node, Tokens, without_spaces};
use crate::util::text::{starts_log_command, steers};

const BUFFER_BYTES: usize = 64 << 10;

/// Indented JSON that is safe to show in a terminal.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_with(ForTerminal::new(), value, out)?;
    writeln!(out)
}

/// What [`write_json`] would write, as a value.
pub fn json_value(value: &impl Serialize) -> io::Result<Value> {
    let mut json = Vec::new();
    write_json(value, &mut json)?;
    Ok(Node::of_checked(document(&json)?.trim_end()).to_value())
}

/// JSON that cannot end the `<script>` element that it stands in.
pub fn write_for_page(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_with(ForPage, value, out)
}

fn write_with(
    style: impl Formatter,
    value: &impl Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(BUFFER_BYTES, out);
    value.serialize(&mut Serializer::with_formatter(&mut buffer, style))?;
    buffer.flush()
}

/// A list whose items are made one at a time, while it is written.
pub struct Streamed<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// The only bytes in a report are the well-formed texts of [`Json`](crate::util::json::Json) values.
fn document(json: &[u8]) -> io::Result<&str> {
    str::from_utf8(json).map_err(io::Error::other)
}

struct ForPage;

impl Formatter for ForPage {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.contains('<') {
            return out.write_all(text.replace('<', "\\u003c").as_bytes());
        }
        out.write_all(text.as_bytes())
    }

    fn write_byte_array<W: Write + ?Sized>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        self.write_string_fragment(out, &without_spaces(document(json)?))
    }
}

/// Indents by two spaces, and escapes what could steer a terminal or a CI runner.
struct ForTerminal {
    /// A comma, a line break, and the spaces of the current depth.
    separator: Vec<u8>,
    has_items: bool,
}

/// Whether a text needs no escape, and has none.
fn is_plain(text: &[u8]) -> bool {
    // With no early exit, many bytes are tested at once.
    text.iter()
        .fold(true, |so_far, &byte| so_far & (byte <= b'~') & (byte != b'#') & (byte != b'\\'))
}

impl ForTerminal {
    fn new() -> Self {
        Self { separator: b",\n".to_vec(), has_items: false }
    }

    /// A scalar in the one way in which its value is written.
    fn respelled(token: &str) -> io::Result<Vec<u8>> {
        let mut serializer = Serializer::with_formatter(Vec::new(), Self::new());
        Node::of_checked(token).to_value().serialize(&mut serializer)?;
        Ok(serializer.into_inner())
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.separator.extend(b"  ");
        self.has_items = false;
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.separator.truncate(self.separator.len() - 2);
        if self.has_items {
            out.write_all(&self.separator[1..])?;
        }
        self.has_items = true;
        out.write_all(&[bracket])
    }

    fn item<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.has_items = true;
        out.write_all(&self.separator[usize::from(is_first)..])
    }
}

impl Formatter for ForTerminal {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b']')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b'}')
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    /// Lays a document out as its parsed value would be, without parsing it.
    fn write_byte_array<W: Write + ?Sized>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        let is_plain = is_plain(json);
        let mut follows_opening = false;
        let mut tokens = Tokens::of(json);
        while let Some(token) = tokens.next() {
            let (first, punctuation) = (json[token.start], tokens.punctuation_after(&token));
            if follows_opening && !matches!(first, b']' | b'}') {
                self.item(out, true)?;
            }
            follows_opening = matches!(first, b'[' | b'{');
            match first {
                b'"' if is_plain => out.write_all(&json[token])?,
                b'[' | b'{' => self.open(out, first)?,
                b']' | b'}' => self.close(out, first)?,
                _ => out.write_all(&Self::respelled(document(&json[token])?)?)?,
            }
            match punctuation {
                Some(b':') => self.begin_object_value(out)?,
                Some(_) => self.item(out, false)?,
                None => {}
            }
        }
        Ok(())
    }

    /// JSON escapes the C0 controls by itself, so none is in a fragment.
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if is_plain(text.as_bytes()) {
            return out.write_all(text.as_bytes());
        }
        let mut written = 0;
        for (at, letter) in text.char_indices() {
            if steers(letter) || (letter == '#' && starts_log_command(&text[at..])) {
                out.write_all(&text.as_bytes()[written..at])?;
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
                written = at + letter.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::json::Json;

    fn written(value: &impl Serialize) -> String {
        let mut out = Vec::new();
        write_json(&[value, value], &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_document_is_written_as_its_value_would_be() {
        let texts = [
            r#" {"a\\":[1,-2e3 ,[],{ },"]\"}",[["é\u0041"],null]] ,"":true,":":{"\"":"{"}, "n":1.10} "#,
            "{\"a\"\r\n:\t[ \"b, c\" , { \"d\" : [] } ] }",
            "[\"##[error]\", \"\u{7f}\u{202e}\", \"\\u001b\", \"</script>\"]",
            "null",
            "17",
            "[\r\n\t]",
        ];
        for text in texts {
            let value: Value = serde_json::from_str(text).unwrap();
            let saved: Json = serde_json::from_str(text).unwrap();
            for json in [Json::of_text(&text.into()), saved] {
                assert_eq!(written(&json), written(&value));
                assert_eq!((json.is_null(), &*json.value()), (value.is_null(), &value));
                assert_eq!(json_value(&json).unwrap(), value);
                let mut page = Vec::new();
                write_for_page(&json, &mut page).unwrap();
                assert!(!page.contains(&b'<'));
                assert_eq!(serde_json::from_slice::<Value>(&page).unwrap(), value);
            }
        }
    }

    #[test]
    fn the_layout_is_that_of_serde() {
        let value = serde_json::json!({ "a": [1, [], {}, { "b": null }] });
        assert_eq!(written(&value), format!("{:#}\n", serde_json::json!([value, value])));
    }
}
