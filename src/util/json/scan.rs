//! Finds where the tokens of a well-formed JSON text start and end.
//!
//! `serde_json` has checked the text, so nothing is checked here. Most runs of spaces and most
//! strings are too short for a call of `memchr` to pay, so this looks at eight bytes at a time.

const ONES: u64 = u64::from_le_bytes([0x01; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// Sets the high bit of the first byte of `word` that equals `byte`, and of none before it.
fn mark_equal(word: u64, byte: u8) -> u64 {
    let difference = word ^ (ONES * u64::from(byte));
    difference.wrapping_sub(ONES) & !difference & HIGH_BITS
}

/// The same for the first byte that is neither a space nor a control character.
fn mark_visible(word: u64) -> u64 {
    (word.wrapping_add(ONES * u64::from(0x7F - b' ')) | word) & HIGH_BITS
}

/// The place of the first byte from `at` on that `mark` marks. No mark may fall on a zero.
#[inline]
fn find(bytes: &[u8], mut at: usize, mark: impl Fn(u64) -> u64) -> Option<usize> {
    let first = |word: [u8; 8]| {
        let marks = mark(u64::from_le_bytes(word));
        (marks != 0).then(|| marks.trailing_zeros() as usize / 8)
    };
    while let Some(&word) = bytes.get(at..)?.first_chunk() {
        if let Some(offset) = first(word) {
            return Some(at + offset);
        }
        at += 8;
    }
    let mut last = [0; 8];
    last[..bytes.len() - at].copy_from_slice(&bytes[at..]);
    Some(at + first(last)?)
}

#[inline]
pub(super) fn space_end(bytes: &[u8], at: usize) -> Option<usize> {
    find(bytes, at, mark_visible)
}

/// The start of the first bracket or scalar from `at` on.
#[inline]
pub(super) fn token_start(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += usize::from(matches!(bytes.get(at)?, b',' | b':'));
        at = space_end(bytes, at)?;
        if !matches!(bytes[at], b',' | b':') {
            return Some(at);
        }
    }
}

/// The place after the string that opens at `start`.
#[inline]
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = quote_or_backslash(bytes, at)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

#[inline]
pub(super) fn has_backslash(bytes: &[u8]) -> bool {
    let has = |word: &[u8; 8]| mark_equal(u64::from_le_bytes(*word), b'\\') != 0;
    match bytes.last_chunk() {
        Some(last) => has(last) || bytes.as_chunks().0.iter().any(has),
        None => bytes.contains(&b'\\'),
    }
}

#[inline]
fn quote_or_backslash(bytes: &[u8], at: usize) -> Option<usize> {
    find(bytes, at, |word| mark_equal(word, b'"') | mark_equal(word, b'\\'))
}

/// The place after the bracket or scalar at `start`.
#[inline]
pub(super) fn token_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes[start] {
        b'"' => string_end(bytes, start),
        b'[' | b'{' | b']' | b'}' => Some(start + 1),
        _ => {
            let ends = |&byte: &u8| byte <= b' ' || b",]}".contains(&byte);
            Some(bytes[start..].iter().position(ends).map_or(bytes.len(), |length| start + length))
        }
    }
}

/// The place after the whole value at `start`, which may be a list or an object.
pub(super) fn value_end(bytes: &[u8], mut start: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        match bytes[start] {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        let end = token_end(bytes, start)?;
        if depth == 0 {
            return Some(end);
        }
        start = token_start(bytes, end)?;
    }
}

/// The next bracket or scalar, and what follows it.
#[inline]
pub(super) fn next_token(text: &str) -> Option<(&str, &str)> {
    let start = token_start(text.as_bytes(), 0)?;
    let end = token_end(text.as_bytes(), start)?;
    Some((text.get(start..end)?, text.get(end..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bytes_at_a_time_find_what_one_at_a_time_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"    \n\t\x00\x01!#\"\\]a\x7F\x80\xA0\xA2\xDC\xFF";
        for _ in 0..100_000 {
            let letters = &alphabet[..random.usize(1..=alphabet.len())];
            let length = random.usize(..30);
            let bytes: Vec<_> =
                (0..length).map(|_| letters[random.usize(..letters.len())]).collect();
            let at = random.usize(..=length + 1);
            let first = |test: fn(u8) -> bool| (at..length).find(|&place| test(bytes[place]));
            assert_eq!(has_backslash(&bytes), bytes.contains(&b'\\'), "{bytes:?}");
            assert_eq!(space_end(&bytes, at), first(|byte| byte > b' '), "{bytes:?}");
            let expected = first(|byte| byte == b'"' || byte == b'\\');
            assert_eq!(quote_or_backslash(&bytes, at), expected, "{bytes:?}");
        }
    }
}
