//! Wording shared by messages and reports.

use std::borrow::Cow;
use std::ffi::OsStr;

/// A name or path as text. `to_string_lossy` alone is slow where there is nothing to repair.
pub fn os_text(name: &OsStr) -> Cow<'_, str> {
    name.to_str().map_or_else(|| name.to_string_lossy(), Cow::Borrowed)
}

/// `split_once` for an ASCII separator. On a short text it is quicker.
#[inline]
pub fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// The candidate that `word` is probably a slip for.
pub fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let close =
        candidates.into_iter().filter(|other| other.as_ref().len().abs_diff(word.len()) <= 2);
    let scored =
        close.map(|other| (strsim::osa_distance(&word, &other.as_ref().to_lowercase()), other));
    scored.filter(|(edits, _)| *edits <= 2).min_by_key(|(edits, _)| *edits).map(|(_, other)| other)
}

/// Advice for a name that is not among `valid`.
pub fn suggest(word: &str, valid: &[&str]) -> String {
    match nearest(word, valid) {
        Some(meant) => format!("did you mean {meant:?}?"),
        None => format!("the valid names are {}", valid.join(", ")),
    }
}

/// `1 action`, `2 actions`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a character controls a terminal or the direction of text, cannot be seen, or is not
/// allowed in XML.
pub fn steers(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// Whether `text` starts with `##[` or `##vso[`. A CI runner obeys those anywhere in a line of a log.
pub fn starts_log_command(text: &str) -> bool {
    text.strip_prefix("##").is_some_and(|rest| {
        rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).starts_with('[')
    })
}

/// `text`, cut to at most `letters` characters.
pub fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters.saturating_sub(1)) {
        Some((end, _)) if text[end..].chars().nth(1).is_some() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// Spells out control and direction characters, so that foreign text cannot steer a terminal
/// or a CI runner.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'#') {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        if steers(letter) {
            safe.extend(letter.escape_default());
        } else if letter == '#' && starts_log_command(&text[at..]) {
            safe.extend(letter.escape_unicode());
        } else {
            safe.push(letter);
        }
    }
    safe
}

/// Single quotes leave nothing for a shell to expand.
pub fn shell_quoted(value: &str) -> String {
    format!("'{}'", value.replace('\'', r"'\''"))
}

/// IAM returns documents percent-encoded. A policy may itself hold `%3A`, so decode only once.
pub fn percent_decoded(text: &str) -> String {
    match text.trim() {
        encoded if encoded.starts_with('%') => {
            percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned()
        }
        _ => text.to_owned(),
    }
}

/// `a, b, c, d, e and 2 more`.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const MAX_NAMED: usize = 5;
    let named = names.iter().take(MAX_NAMED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MAX_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// `value` as one word of a command that a reader may paste, in quotes only if it needs them.
pub fn shell_word(value: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-./,:=@".contains(letter);
    if !value.is_empty() && value.chars().all(is_plain) {
        value.to_owned()
    } else {
        shell_quoted(value)
    }
}
