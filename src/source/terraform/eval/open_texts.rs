//! The functions on strings that hold the placeholder of an id.
//!
//! An id stays an id whatever is cut off it or changed in it: it is still not known, and still
//! holds no wildcard.

use super::encodings;
use super::value::{CLOSE, LOOSE, OPEN, Outcome, Value};

/// Each known part of a text, with the placeholder that follows it, if one does.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_inclusive(CLOSE).map(|piece| piece.split_at(piece.find(OPEN).unwrap_or(piece.len())))
}

/// The placeholder of something that is made from the first id in `text`, and is not that id.
pub fn derived(text: &str, function: &str) -> String {
    let (_, first) = pieces(text).next().unwrap_or_default();
    format!("{}.{function}{CLOSE}", first.trim_end_matches(CLOSE))
}

/// `None` if the first argument holds no id, or the result cannot be told.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    let [Value::Text(text), rest @ ..] = arguments else { return Ok(None) };
    let (Some(start), Some(end), false) =
        (text.find(OPEN), text.rfind(CLOSE), text.contains(LOOSE))
    else {
        return Ok(None);
    };
    let (head, tail) = (&text[..start], &text[end + CLOSE.len_utf8()..]);
    let each = |convert: fn(&str) -> String| -> String {
        pieces(text).flat_map(|(known, id)| [convert(known), id.to_owned()]).collect()
    };
    let result = match (name, rest) {
        ("lower", []) => each(str::to_lowercase),
        ("upper", []) => each(str::to_uppercase),
        ("trimspace", []) => text.trim().to_owned(),
        ("chomp", []) => text.trim_end_matches(['\r', '\n']).to_owned(),
        // An id is taken not to start or end with what is trimmed.
        ("trimprefix", [part]) => text.strip_prefix(&part.plain()?).unwrap_or(text).to_owned(),
        ("trimsuffix", [part]) => text.strip_suffix(&part.plain()?).unwrap_or(text).to_owned(),
        ("startswith", [part]) if part.plain()?.len() <= head.len() => {
            return Ok(Some(Value::Bool(head.starts_with(&part.plain()?))));
        }
        ("endswith", [part]) if part.plain()?.len() <= tail.len() => {
            return Ok(Some(Value::Bool(tail.ends_with(&part.plain()?))));
        }
        ("substr", [offset, length]) if head.is_ascii() && !text.contains(['*', '?']) => {
            let (Ok(offset), Ok(length)) = (offset.position(), length.position()) else {
                return Ok(None);
            };
            match head.get(offset..offset.saturating_add(length)) {
                Some(known) => known.to_owned(),
                None => head.get(offset..).unwrap_or_default().to_owned() + &derived(text, name),
            }
        }
        (_, []) if encodings::hashed(name, b"").is_some() => derived(text, name),
        _ => return Ok(None),
    };
    Ok(Some(result.into()))
}
