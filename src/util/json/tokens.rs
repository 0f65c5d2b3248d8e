//! All the tokens of a well-formed JSON text, for a reader that goes through the whole of it.
//!
//! The bytes at which tokens start and end are marked for 64 bytes at a time, one bit for each.
//! That is quicker than to search from each token for the next.

use std::ops::Range;

use wide::u8x64 as Block;

use super::scan::{space_end, word_end};

const BLOCK_BYTES: usize = size_of::<Block>();

/// The span of each bracket and scalar.
pub struct Tokens<'a> {
    bytes: &'a [u8],
    /// Where the block after the current one starts.
    next_block: usize,
    /// What is left of the current block: its quotes, and outside strings, its brackets and the
    /// letters of its numbers and words.
    marks: u64,
    /// All ones if the next block starts inside a string.
    in_string: u64,
    /// Whether a backslash ends the current block and escapes what follows.
    escapes_next: bool,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { bytes: text.as_ref(), next_block: 0, marks: 0, in_string: 0, escapes_next: false }
    }

    /// The comma or colon that follows a token.
    #[inline]
    pub fn punctuation_after(&self, token: &Range<usize>) -> Option<u8> {
        let next = match *self.bytes.get(token.end)? {
            _ if matches!(self.bytes[token.start], b'[' | b'{') => return None,
            ..=b' ' => self.bytes[space_end(self.bytes, token.end)?],
            byte => byte,
        };
        matches!(next, b',' | b':').then_some(next)
    }

    #[inline(always)]
    fn next_mark(&mut self) -> Option<usize> {
        while self.marks == 0 {
            self.marks = self.mark_next_block()?;
        }
        let at = self.next_block - BLOCK_BYTES + self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        Some(at)
    }

    #[inline(always)]
    fn mark_next_block(&mut self) -> Option<u64> {
        let Classes { quotes, backslashes, letters } =
            Classes::of(self.bytes.get(self.next_block..)?);
        self.next_block += BLOCK_BYTES;
        let mut escaped = u64::from(std::mem::take(&mut self.escapes_next));
        let mut escaping = backslashes & !escaped;
        while escaping != 0 {
            let first = 1 << escaping.trailing_zeros();
            escaped |= first << 1;
            escaping &= !(first | escaped);
            self.escapes_next = first == 1 << 63;
        }
        let quotes = quotes & !escaped;
        // A byte is in a string if an odd number of quotes lies up to it.
        let odd = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, shift| odd ^ (odd << shift));
        let in_string = odd ^ self.in_string;
        self.in_string = (in_string >> 63).wrapping_neg();
        Some(quotes | (letters & !in_string))
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        let start = self.next_mark()?;
        let end = match self.bytes[start] {
            b'"' => self.next_mark()? + 1,
            b'[' | b'{' | b']' | b'}' => start + 1,
            _ => {
                let end = word_end(self.bytes, start);
                for _ in start + 1..end {
                    self.next_mark();
                }
                end
            }
        };
        Some(start..end)
    }
}

/// One bit for each byte of a block.
struct Classes {
    quotes: u64,
    backslashes: u64,
    /// All but spaces, commas and colons.
    letters: u64,
}

impl Classes {
    /// Of the block that starts `bytes`, which spaces fill up.
    #[inline(never)]
    fn of(bytes: &[u8]) -> Self {
        let block = Block::from_array(bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [b' '; BLOCK_BYTES];
            padded[..bytes.len()].copy_from_slice(bytes);
            padded
        }));
        let equal = |byte| block.simd_eq(Block::splat(byte));
        let visible = block.simd_eq(block.max(Block::splat(b'!')));
        Self {
            quotes: equal(b'"').to_bitmask(),
            backslashes: equal(b'\\').to_bitmask(),
            letters: (visible & !(equal(b',') | equal(b':'))).to_bitmask(),
        }
    }
}

/// A well-formed text without the white space between its tokens.
pub fn without_spaces(text: &str) -> String {
    let mut short = String::with_capacity(text.len());
    let mut tokens = Tokens::of(text);
    while let Some(token) = tokens.next() {
        let punctuation = tokens.punctuation_after(&token);
        short.push_str(&text[token]);
        short.extend(punctuation.map(char::from));
    }
    short
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Adds the tokens of a random value, and the punctuation between them.
    fn add_value(random: &mut Rng, depth: usize, pieces: &mut Vec<String>) {
        let string = |random: &mut Rng| {
            let letters = ["a", " ", "é", "\\\\", "\\\"", "\\n", "[", "}", ",", ":"];
            let letters = &letters[..random.usize(1..=letters.len())];
            let text = (0..random.usize(..70)).map(|_| letters[random.usize(..letters.len())]);
            format!("\"{}\"", String::from_iter(text))
        };
        match random.usize(..if depth == 0 { 2 } else { 4 }) {
            0 => pieces.push(string(random)),
            1 => pieces.push(random.choice(["0", "-12.5e+3", "true", "null"]).unwrap().to_owned()),
            sort => {
                pieces.push(if sort == 2 { "[" } else { "{" }.to_owned());
                for position in 0..random.usize(..4) {
                    pieces.extend((position > 0).then(|| ",".to_owned()));
                    if sort == 3 {
                        pieces.extend([string(random), ":".to_owned()]);
                    }
                    add_value(random, depth - 1, pieces);
                }
                pieces.push(if sort == 2 { "]" } else { "}" }.to_owned());
            }
        }
    }

    #[test]
    fn tokens_are_found_wherever_the_blocks_end() {
        let mut random = Rng::with_seed(1);
        for _ in 0..10_000 {
            let mut pieces = Vec::new();
            add_value(&mut random, 3, &mut pieces);
            let gaps = ["", "", " ", "\r\n\t", &" ".repeat(70)];
            let mut gap = || gaps[random.usize(..gaps.len())];
            let text =
                gap().to_owned() + &String::from_iter(pieces.iter().flat_map(|own| [own, gap()]));
            assert!(serde_json::from_str::<serde_json::Value>(&text).is_ok(), "{text}");
            let expected = pieces.iter().filter(|piece| *piece != "," && *piece != ":");
            assert!(Tokens::of(&text).map(|span| &text[span]).eq(expected), "{text}");
            assert_eq!(without_spaces(&text), pieces.concat());
        }
    }
}
