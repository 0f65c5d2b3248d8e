//! A line of words, with the emphasis of each part. Formats turn emphasis into colour or markup.

use super::new_ids::in_plain_words;
use crate::finding::{Finding, Status};
use crate::util::hint;
use crate::util::text::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Added,
    Removed,
}

/// Its text is printable: it holds no control character.
#[derive(Clone, Debug)]
pub struct Line {
    pub indent: usize,
    pub spans: Vec<(Tone, String)>,
    /// Whether it is there to be pasted, so that it must not be broken.
    pub is_verbatim: bool,
}

impl Line {
    pub fn new(indent: usize, tone: Tone, text: impl AsRef<str>) -> Self {
        Self { indent, spans: Vec::new(), is_verbatim: false }.and(tone, text)
    }

    pub fn verbatim(text: impl AsRef<str>) -> Self {
        Self { is_verbatim: true, ..Self::new(4, Tone::Plain, text) }
    }

    pub fn and(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        self.push(tone, text);
        self
    }

    pub fn push(&mut self, tone: Tone, text: impl AsRef<str>) {
        if !text.as_ref().is_empty() {
            self.spans.push((tone, printable(&in_plain_words(text.as_ref()))));
        }
    }

    /// Without the indent.
    pub fn text(&self) -> String {
        self.spans.iter().map(|(_, text)| text.as_str()).collect()
    }
}

/// A note, warning or error of a finding: its cause after `lead`, and each hint on its own line.
pub fn remark(lead: &str, message: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for text in message.lines() {
        lines.push(match text.strip_prefix(hint::LEAD) {
            Some(advice) => Line::new(2, Tone::Faint, hint::LEAD).and(Tone::Plain, advice),
            None if lines.is_empty() => Line::new(2, Tone::Faint, lead).and(Tone::Plain, text),
            // This is a command or code, indented so that it cannot pass for a headline.
            None => Line::verbatim(text),
        });
    }
    lines
}

/// A finding's notes, each once. The first note of an error is the error.
pub fn notes(finding: &Finding) -> Vec<Line> {
    let mut lines = Vec::new();
    for own in finding.notes.chunk_by(|a, b| a == b) {
        let is_error = finding.status == Status::Error && lines.is_empty();
        lines.extend(remark(if is_error { "error: " } else { "note: " }, &own[0]));
    }
    lines
}
