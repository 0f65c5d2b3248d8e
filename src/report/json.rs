//! The JSON format. It is written as it is made, so a large report is never in memory as text.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::util::text::{starts_log_command, steers};

const BUFFER_BYTES: usize = 64 << 10;

/// Indented JSON that is safe to show in a terminal.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write_with(ForTerminal { line_start: b"\n".to_vec(), has_items: false }, value, out)?;
    writeln!(out)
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
}

/// Indents by two spaces, and escapes what could steer a terminal or a CI runner.
struct ForTerminal {
    /// A line break, and the spaces of the current depth.
    line_start: Vec<u8>,
    has_items: bool,
}

impl ForTerminal {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.line_start.extend(b"  ");
        self.has_items = false;
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.line_start.truncate(self.line_start.len() - 2);
        if self.has_items {
            out.write_all(&self.line_start)?;
        }
        self.has_items = true;
        out.write_all(&[bracket])
    }

    fn item<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        if !is_first {
            out.write_all(b",")?;
        }
        self.has_items = true;
        out.write_all(&self.line_start)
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

    /// JSON escapes the C0 controls by itself, so none is in a fragment.
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().fold(true, |is_plain, byte| is_plain & (byte <= b'~') & (byte != b'#')) {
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
