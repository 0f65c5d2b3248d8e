//! JSON that stays text, since a tree of values takes ten times the memory and most of the time.
//!
//! - A [`JsonText`] is the whole text of a document.
//! - A [`Node`] is a cursor into a text. It reads only what is asked for.
//! - An [`Outline`] has the place of every value, for a reader that wants them all.
//! - A [`Json`] is a value that a report shows. It shares the text of the document that it is from.
//! - A [`TextError`] is a fault in a text, with its line and column.

mod cursor;
mod error;
mod outline;
mod scan;
mod shared;
mod text;
mod tokens;

pub use cursor::{Node, first_duplicate, has_unicode_escape, same_value};
pub use error::{TextError, offset_of};
pub use outline::{Branch, Outline};
pub use shared::Json;
pub use text::JsonText;
pub use tokens::{Tokens, without_spaces};

/// Indented JSON with a final line break, as stored files have it.
pub fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
