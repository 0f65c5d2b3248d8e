//! A message is a cause, and then any number of hints, each on a line that starts with `hint: `.
//!
//! For example, `"a.json is empty\nhint: write a policy"`. Any other line break in a message comes
//! from a user's text, and is not obeyed.

pub const LEAD: &str = "hint: ";
const BREAK: &str = "\nhint: ";

/// The cause of a message, and its hints without their lead.
pub fn split(message: &str) -> (&str, impl Iterator<Item = &str>) {
    let mut parts = message.split(BREAK);
    (parts.next().unwrap_or_default(), parts)
}

/// For a place that has room for one line only, such as a log or a table.
pub fn on_one_line(message: &str) -> String {
    message.replace(BREAK, "; ")
}

/// The way out, if a file that does not parse has what pasting from a web page leaves behind.
pub fn for_pasted(text: &str) -> Option<&'static str> {
    if text.trim_start().starts_with("```") {
        Some("remove the Markdown fence around the text")
    } else if text.contains('\u{a0}') {
        Some("replace the no-break spaces (U+00A0) with plain spaces")
    } else {
        None
    }
}
