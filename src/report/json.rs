//! The JSON format.

use std::io::{self, Write};

use serde::Serialize;

use crate::util::text::{starts_log_command, steers};

/// Indented JSON that is safe to show in a terminal.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    // JSON escapes the C0 controls by itself; the rest can only stand inside a string.
    let mut written = 0;
    for (at, letter) in text.char_indices() {
        if (letter > '~' && steers(letter)) || (letter == '#' && starts_log_command(&text[at..])) {
            out.write_all(&text.as_bytes()[written..at])?;
            for unit in letter.encode_utf16(&mut [0; 2]) {
                write!(out, "\\u{unit:04x}")?;
            }
            written = at + letter.len_utf8();
        }
    }
    writeln!(out, "{}", &text[written..])
}
