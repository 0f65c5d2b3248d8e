//! A fault in a JSON text.

use std::fmt;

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
        if text.trim().is_empty() {
            let message = "the file is empty\nhint: check the command that wrote the file";
            return Self::at(text, offset, message);
        }
        let advice = syntax_advice(text, offset, error.is_eof());
        Self::at(text, offset, format!("not valid JSON ({cause})\nhint: {advice}"))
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
        _ if at_end => "the text ends early, so close every string, bracket and brace",
        Some('“' | '”' | '‘' | '’') => "replace the curly quotes with straight ones (\")",
        Some('\'') => "use double quotes",
        Some('`') => "remove the Markdown fence around the text",
        Some('\u{a0}') => "replace the no-break spaces (U+00A0) with plain spaces",
        Some('$' | '%') => "the file looks like a template, so render it first",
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
