//! Draws a report in each format.
//!
//! The report arrives with its secrets masked. `wording` turns each finding into lines of plain
//! words, once for all formats. Each format's file then only lays those lines out and escapes them.
//!
//! For example, `wording` words a witness as `anyone  s3:GetObject  arn:aws:s3:::b/example`. `text`
//! indents and colours that line, and `markdown` puts it in a code block.

mod github;
mod html;
mod json;
mod junit;
mod markdown;
mod options;
mod sarif;
mod statement;
mod text;
pub mod wording;

use std::io::{self, Write};

pub use json::write_json;
pub use options::RenderOptions;

use crate::finding::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
    Junit,
    Html,
    Github,
}

impl Format {
    /// Each format, with its name.
    pub const NAMED: [(&str, Self); 7] = [
        ("text", Self::Text),
        ("json", Self::Json),
        ("markdown", Self::Markdown),
        ("sarif", Self::Sarif),
        ("junit", Self::Junit),
        ("html", Self::Html),
        ("github", Self::Github),
    ];
}

pub fn write(
    report: &Report,
    format: Format,
    look: &RenderOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => text::write(report, look, out),
        Format::Json => write_json(report, out),
        Format::Markdown => markdown::write(report, look, out),
        Format::Sarif => write_json(&sarif::log(report, look), out),
        Format::Junit => junit::write(report, out),
        Format::Html => html::write(report, out),
        Format::Github => github::write(report, look, out),
    }
}
