//! The JSON format. It is written as it is made, so a large report is never in memory as text.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

use crate::util::json::{Node, Tokens, without_spaces};
use crate::util::text::{starts_log_command, steers};

const BUFFER_BYTES: usize = 64 << 10;
const INDENT: &[u8] = b"  ";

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
    page: Page,
}

/// The part of a document that is laid out, and not yet written.
///
/// Its pieces are short. To copy a block of a fixed size and cut off the excess is quicker than to
/// copy just the piece.
#[derive(Default)]
struct Page(Vec<u8>);

impl Page {
    const BLOCK_BYTES: usize = 64;

    /// Adds the first `length` of `bytes`.
    #[inline(always)]
    fn push_start(&mut self, bytes: &[u8], length: usize) {
        match bytes.first_chunk::<{ Self::BLOCK_BYTES }>() {
            Some(block) if length <= block.len() => {
                let end = self.0.len() + length;
                self.0.extend_from_slice(block);
                self.0.truncate(end);
            }
            _ => self.0.extend_from_slice(&bytes[..length]),
        }
    }

    #[inline(always)]
    fn new_line(&mut self, indent: usize) {
        self.0.push(b'\n');
        let end = self.0.len() + indent;
        self.0.extend_from_slice(&[b' '; Self::BLOCK_BYTES]);
        self.0.resize(end, b' ');
    }

    fn move_to<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(&self.0)?;
        self.0.clear();
        Ok(())
    }
}

/// Whether a text needs no escape, and has none.
fn is_plain(text: &[u8]) -> bool {
    // With no early exit, many bytes are tested at once.
    text.iter()
        .fold(true, |so_far, &byte| so_far & (byte <= b'~') & (byte != b'#') & (byte != b'\\'))
}

impl ForTerminal {
    fn new() -> Self {
        Self { separator: b",\n".to_vec(), has_items: false, page: Page::default() }
    }

    /// A scalar in the one way in which its value is written.
    fn respelled(token: &str) -> io::Result<Vec<u8>> {
        let mut serializer = Serializer::with_formatter(Vec::new(), Self::new());
        Node::of_checked(token).to_value().serialize(&mut serializer)?;
        Ok(serializer.into_inner())
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.separator.extend(INDENT);
        self.has_items = false;
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.separator.truncate(self.separator.len() - INDENT.len());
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
        let (is_plain, page) = (is_plain(json), &mut self.page);
        let mut indent = self.separator.len() - b",\n".len();
        let mut follows_opening = false;
        let mut tokens = Tokens::of(json);
        while let Some(token) = tokens.next() {
            let (first, punctuation) = (json[token.start], tokens.punctuation_after(&token));
            let (opens, closes) = (matches!(first, b'[' | b'{'), matches!(first, b']' | b'}'));
            if closes {
                indent -= INDENT.len();
            }
            // An empty list or object stays on its line.
            if follows_opening != closes {
                page.new_line(indent);
            }
            if opens || closes || (first == b'"' && is_plain) {
                page.push_start(&json[token.start..], token.len());
            } else {
                page.0.extend(Self::respelled(document(&json[token])?)?);
            }
            if opens {
                indent += INDENT.len();
            }
            follows_opening = opens;
            match punctuation {
                Some(b':') => page.0.extend_from_slice(b": "),
                Some(comma) => {
                    page.0.push(comma);
                    page.new_line(indent);
                }
                None => {}
            }
            if page.0.len() > BUFFER_BYTES {
                page.move_to(out)?;
            }
        }
        page.move_to(out)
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
            &format!("{}\"{}\",1{}", "[".repeat(50), "long ".repeat(20), "]".repeat(50)),
            &format!("[{}0]", "\"a\",".repeat(BUFFER_BYTES / 4)),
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
