//! Draws a report in each format.
//!
//! The report arrives with its secrets masked. Its words are made once for all formats:
//!
//! - A *headline* is one sentence that says who gains or loses what.
//! - A *group* is the findings that one change caused. Formats for people show a group once.
//! - A finding's *body* is its evidence, in lines (`wording`).
//!
//! Each format's file only lays those out and escapes them. For example, an edit to a policy that
//! 64 roles share is 65 findings in JSON. `text` prints one group, and `markdown` one table row.

pub mod chat;
mod effect;
mod github;
mod groups;
mod headline;
mod html;
mod json;
mod junit;
mod line;
mod markdown;
mod names;
mod new_ids;
mod options;
mod sarif;
mod statement;
mod text;
pub mod wording;

use std::io::{self, Write};

pub use headline::headline;
pub use json::{json_value, write_json};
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
        Format::Sarif => sarif::write(report, look, out),
        Format::Junit => junit::write(report, out),
        Format::Html => html::write(report, out),
        Format::Github => github::write(report, look, out),
    }
}
