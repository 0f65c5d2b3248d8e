//! Searches a built-in table in place, so that there is nothing to set up.
//!
//! A table has one item on each line, sorted by the lower case of the line's first word.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The line whose first word, in lower case, is `name`.
pub(super) fn line(file: &'static str, name: &str) -> Option<&'static str> {
    /// Where names were last found, by their hashes. An estate names the same actions many times.
    static HINTS: [AtomicUsize; 2048] = [const { AtomicUsize::new(0) }; _];
    let hash = foldhash::fast::FixedState::default().hash_one((file.len(), name));
    let hint = &HINTS[hash as usize % HINTS.len()];
    let line_at = |start: usize| {
        let (before, rest) = file.split_at_checked(start)?;
        let is_it = (before.is_empty() || before.ends_with('\n'))
            && order(rest.as_bytes(), name.as_bytes()).is_eq();
        is_it.then(|| rest.lines().next()).flatten()
    };
    line_at(hint.load(Relaxed)).or_else(|| {
        let start = first_not_below(file.as_bytes(), name.as_bytes());
        hint.store(start, Relaxed);
        line_at(start)
    })
}

/// The lines from the first whose name is not below `name`.
pub(super) fn lines_from(file: &'static str, name: &[u8]) -> std::str::Lines<'static> {
    file[first_not_below(file.as_bytes(), name)..].lines()
}

fn first_not_below(bytes: &[u8], name: &[u8]) -> usize {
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
    low
}

fn order(line: &[u8], name: &[u8]) -> Ordering {
    let first_word = line.iter().take_while(|&&byte| byte != b' ');
    first_word.map(u8::to_ascii_lowercase).cmp(name.iter().copied())
}
