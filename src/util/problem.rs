//! The error that stops a file, a reply or a setting from being used.

use std::fmt::Display;

use super::json::TextError;

/// Something that the user can mend: where it is, what is wrong, and a hint at the way out.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The cause is a sentence of its own, as in `a.json: "x" is not an ARN`.
    #[error("{place}: {cause}\nhint: {hint}")]
    At { place: String, cause: String, hint: String },
    /// The place is the subject of the cause, as in `a.json is empty`.
    #[error("{place} {cause}\nhint: {hint}")]
    About { place: String, cause: String, hint: String },
    /// The text of a file is wrong at a line and column.
    #[error("{}", error.in_place(place))]
    InText { place: String, error: TextError },
    /// The bytes of a file are not text that can be read.
    #[error("cannot read {place}: {cause}\nhint: {hint}")]
    NotText { place: String, cause: String, hint: String },
    /// Another problem, with a further way out that only the caller knows.
    #[error("{problem}\nhint: {hint}")]
    WithHint { problem: Box<Problem>, hint: String },
    /// The system refused to read a file or folder, and its own words are the only advice.
    #[error("cannot read {place}: {error}")]
    Read { place: String, error: std::io::Error },
}

impl Problem {
    pub fn at(place: impl Display, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::At { place: place.to_string(), cause: cause.into(), hint: hint.into() }
    }

    pub fn about(place: impl Display, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::About { place: place.to_string(), cause: cause.into(), hint: hint.into() }
    }

    pub fn not_text(
        place: impl Display,
        cause: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self::NotText { place: place.to_string(), cause: cause.into(), hint: hint.into() }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self::WithHint { problem: Box::new(self), hint: hint.into() }
    }

    pub fn in_text(place: impl Display, error: TextError) -> Self {
        Self::InText { place: place.to_string(), error }
    }

    pub fn read(place: impl Display, error: impl Into<std::io::Error>) -> Self {
        Self::Read { place: place.to_string(), error: error.into() }
    }
}
