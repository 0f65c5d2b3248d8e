//! Finds where the tokens of a well-formed JSON text start and end.
//!
//! `serde_json` has checked the text, so nothing is checked here. Most runs of spaces and most
//! strings are too short for a call of `memchr` to pay, so this looks at one block of bytes in place.

use wide::u8x32 as Block;

const BLOCK_BYTES: usize = size_of::<Block>();

/// The place of the first byte from `at` on that `mark` marks. No mark may fall on a zero.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, mark: impl Fn(Block) -> Block) -> Option<usize> {
    while let Some(&block) = bytes.get(at..)?.first_chunk() {
        let marks = mark(Block::from_array(block)).to_bitmask();
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize);
        }
        at += BLOCK_BYTES;
    }
    let marks = mark(padded(&bytes[at..])).to_bitmask();
    (marks != 0).then(|| at + marks.trailing_zeros() as usize)
}

#[cold]
fn padded(rest: &[u8]) -> Block {
    let mut block = [0; BLOCK_BYTES];
    block[..rest.len()].copy_from_slice(rest);
    Block::from_array(block)
}

#[inline(always)]
fn equal(block: Block, byte: u8) -> Block {
    block.simd_eq(Block::splat(byte))
}

/// Marks what is neither a space nor a control character.
#[inline(always)]
fn visible(block: Block) -> Block {
    block.simd_eq(block.max(Block::splat(b'!')))
}

#[inline(always)]
pub(super) fn space_end(bytes: &[u8], at: usize) -> Option<usize> {
    find(bytes, at, visible)
}

#[inline(always)]
fn quote_or_backslash(bytes: &[u8], at: usize) -> Option<usize> {
    find(bytes, at, |block| equal(block, b'"') | equal(block, b'\\'))
}

/// The start of the first bracket or scalar from `at` on.
#[inline(always)]
pub(super) fn token_start(bytes: &[u8], at: usize) -> Option<usize> {
    find(bytes, at, |block| visible(block) & !(equal(block, b',') | equal(block, b':')))
}

/// The place after the string that opens at `start`.
#[inline(always)]
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = quote_or_backslash(bytes, at)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The place after the bracket or scalar at `start`.
#[inline(always)]
fn token_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes[start] {
        b'"' => string_end(bytes, start),
        b'[' | b'{' | b']' | b'}' => Some(start + 1),
        _ => Some(word_end(bytes, start)),
    }
}

/// The place after a number, `true`, `false` or `null`.
pub(super) fn word_end(bytes: &[u8], start: usize) -> usize {
    let ends = |&byte: &u8| byte <= b' ' || b",]}".contains(&byte);
    bytes[start..].iter().position(ends).map_or(bytes.len(), |length| start + length)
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

/// The text without its line breaks and indents.
pub(super) fn joined_lines(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut joined = String::with_capacity(text.len());
    let mut end = 0;
    while let Some(start) = space_end(bytes, end) {
        let is_break = |block| equal(block, b'\n') | equal(block, b'\r');
        end = find(bytes, start, is_break).unwrap_or(bytes.len());
        joined.push_str(&text[start..end]);
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_at_a_time_finds_what_a_byte_at_a_time_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"    \n\t\x00\x01,:!#\"\\]a\x7F\x80\xA0\xA2\xDC\xFF";
        for _ in 0..100_000 {
            let letters = &alphabet[..random.usize(1..=alphabet.len())];
            let length = random.usize(..3 * BLOCK_BYTES);
            let mut bytes: Vec<_> =
                (0..length).map(|_| letters[random.usize(..letters.len())]).collect();
            bytes[..random.usize(..=length)].fill(b' ');
            let at = random.usize(..=length + 1);
            let first = |test: fn(u8) -> bool| (at..length).find(|&place| test(bytes[place]));
            assert_eq!(space_end(&bytes, at), first(|byte| byte > b' '), "{bytes:?}");
            let expected = first(|byte| byte > b' ' && byte != b',' && byte != b':');
            assert_eq!(token_start(&bytes, at), expected, "{bytes:?}");
            let expected = first(|byte| byte == b'"' || byte == b'\\');
            assert_eq!(quote_or_backslash(&bytes, at), expected, "{bytes:?}");
        }
    }
}
