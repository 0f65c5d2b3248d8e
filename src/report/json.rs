//! The JSON format.

use std::io::{self, Write};

use serde::Serialize;

/// Indented JSON that is safe to show in a terminal.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    // JSON escapes the C0 controls by itself; the rest can only stand inside a string.
    let mut rest = text.as_str();
    while let Some((at, letter)) =
        rest.char_indices().find(|&(_, letter)| letter > '~' && crate::util::text::steers(letter))
    {
        write!(out, "{}\\u{:04x}", &rest[..at], u32::from(letter))?;
        rest = &rest[at + letter.len_utf8()..];
    }
    writeln!(out, "{rest}")
}
