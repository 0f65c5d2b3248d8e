//! Searches a built-in table in place, so that there is nothing to set up.
//!
//! A table has one item on each line, sorted by the lower case of the line's first word.

use std::cmp::Ordering;

/// The line whose first word, in lower case, is `name`.
pub(super) fn line(file: &'static str, name: &str) -> Option<&'static str> {
    lines_from(file, name.as_bytes())
        .next()
        .filter(|line| order(line.as_bytes(), name.as_bytes()).is_eq())
}

/// The lines from the first whose name is not below `name`.
pub(super) fn lines_from(file: &'static str, name: &[u8]) -> std::str::Lines<'static> {
    let bytes = file.as_bytes();

    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let middle = low.midpoint(high);
        let start = memchr::memrchr(b'\n', &bytes[..middle]).map_or(0, |newline| newline + 1);
        if order(&bytes[start..], name).is_lt() {
            low = memchr::memchr(b'\n', &bytes[middle..]).map_or(high, |end| middle + end + 1);
        } else {
            high = start;
        }
    }
    file[low..].lines()
}

fn order(line: &[u8], name: &[u8]) -> Ordering {
    let first_word = line.iter().take_while(|&&byte| byte != b' ');
    first_word.map(u8::to_ascii_lowercase).cmp(name.iter().copied())
}
