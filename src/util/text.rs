//! Wording shared by messages and reports.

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

/// Whether a character controls a terminal or the direction of text, or is not allowed in XML.
pub fn steers(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text`, cut to at most `letters` characters.
pub fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters.saturating_sub(1)) {
        Some((end, _)) if text[end..].chars().nth(1).is_some() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// Spells out control and direction characters, so that foreign text cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if steers(letter) {
            safe.extend(letter.escape_default());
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
