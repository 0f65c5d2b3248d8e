//! Wildcard patterns over text.
//!
//! A pattern is UTF-8 in which bytes that UTF-8 never uses stand for wildcards and variables, so
//! a literal `*` differs from a wildcard, and a plain string is its own pattern.

use smallvec::SmallVec;

/// Most actions and condition values fit, and so need no allocation.
const INLINE_BYTES: usize = 32;

pub(super) type Bytes = SmallVec<[u8; INLINE_BYTES]>;

/// Any run of characters.
pub(super) const STAR: u8 = 0xFF;
/// Any one character.
pub(super) const ONE: u8 = 0xFE;
/// The same two within one part of an ARN: they do not match a colon.
pub(super) const PART_STAR: u8 = 0xFD;
pub(super) const PART_ONE: u8 = 0xFC;
/// Opens a variable: `VARIABLE name [DEFAULT text] END`.
pub(super) const VARIABLE: u8 = 0xFB;
pub(super) const PART_VARIABLE: u8 = 0xFA;
pub(super) const DEFAULT: u8 = 0xF9;
pub(super) const END: u8 = 0xF8;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    bytes: Bytes,
    literal: bool,
}

/// A `SmallVec` would clone its bytes one by one.
impl Clone for Pattern {
    fn clone(&self) -> Self {
        Self { bytes: Bytes::from_slice(&self.bytes), literal: self.literal }
    }
}

/// One element of a pattern without variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Char(char),
    One { colon: bool },
    Star { colon: bool },
}

impl Pattern {
    pub fn literal(text: &str) -> Self {
        Self { bytes: Bytes::from_slice(text.as_bytes()), literal: true }
    }

    /// `*` and `?` are wildcards.
    pub fn glob(text: &str) -> Self {
        Self::from_bytes(mapped(text, wildcard))
    }

    /// A glob that ignores case, as action names do. Subjects must be lower case.
    pub fn action(text: &str) -> Self {
        Self::from_bytes(mapped(text, |byte| wildcard(byte.to_ascii_lowercase())))
    }

    /// A glob that is matched part by part, if it is shaped like an ARN.
    pub fn arn(text: &str) -> Self {
        Self::from_bytes(confine_to_parts(mapped(text, wildcard)))
    }

    /// Every text that starts with `prefix`.
    pub fn starting_with(prefix: &str) -> Self {
        let mut bytes = Bytes::from_slice(prefix.as_bytes());
        bytes.push(STAR);
        Self::from_bytes(bytes)
    }

    /// Spells each run of wildcards one way: `**` as `*`, and `*?` as `?*`.
    #[inline]
    pub(super) fn from_bytes(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        if bytes.is_ascii() { Self { bytes, literal: true } } else { Self::from_other_bytes(bytes) }
    }

    fn from_other_bytes(mut bytes: Bytes) -> Self {
        let literal = bytes.iter().fold(0, |most, &byte| byte.max(most)) < END;
        let has_run = |pair: &[u8]| pair[0].min(pair[1]) >= PART_ONE;
        if !literal && bytes.windows(2).fold(false, |found, pair| found | has_run(pair)) {
            let mut kept = 0;
            for index in 0..bytes.len() {
                let byte = bytes[index];
                match (bytes[..kept].last().copied(), byte) {
                    (Some(STAR), STAR) | (Some(PART_STAR), PART_STAR) => continue,
                    (Some(star @ STAR), ONE) | (Some(star @ PART_STAR), PART_ONE) => {
                        (bytes[kept - 1], bytes[kept]) = (byte, star);
                    }
                    _ => bytes[kept] = byte,
                }
                kept += 1;
            }
            bytes.truncate(kept);
        }
        Self { bytes, literal }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_literal(&self) -> bool {
        self.literal
    }

    pub fn as_literal(&self) -> Option<&str> {
        if self.literal { str::from_utf8(&self.bytes).ok() } else { None }
    }

    pub fn is_everything(&self) -> bool {
        *self.bytes == [STAR]
    }

    /// What comes before the first wildcard or variable.
    pub fn prefix(&self) -> &[u8] {
        let end = if self.literal { None } else { self.bytes.iter().position(|&byte| byte >= END) };
        &self.bytes[..end.unwrap_or(self.bytes.len())]
    }

    /// The service of an action pattern, unless a wildcard lets it reach several.
    pub fn service(&self) -> Option<&[u8]> {
        let end = self.bytes.iter().position(|&byte| byte == b':' || byte >= END)?;
        (self.bytes[end] == b':').then(|| &self.bytes[..end])
    }

    /// The runs of plain text between wildcards and variables.
    pub fn literal_runs(&self) -> impl Iterator<Item = &str> {
        let outside_variables = self.bytes.split(|&byte| byte == END).filter_map(|piece| {
            piece.split(|&byte| matches!(byte, VARIABLE | PART_VARIABLE)).next()
        });
        outside_variables.flat_map(<[u8]>::utf8_chunks).map(|chunk| chunk.valid())
    }

    pub fn tokens(&self) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(self.bytes.len());
        for chunk in self.bytes.utf8_chunks() {
            tokens.extend(chunk.valid().chars().map(Token::Char));
            tokens.extend(chunk.invalid().iter().map(|&byte| match byte {
                ONE | PART_ONE => Token::One { colon: byte == ONE },
                _ => Token::Star { colon: byte != PART_STAR },
            }));
        }
        tokens
    }

    pub fn matches(&self, text: &str) -> bool {
        self.covers(text.as_bytes(), &mut 0)
    }

    /// Whether the pattern matches `subject`, which is text or the bytes of another pattern.
    ///
    /// For a pattern, `true` proves that it matches nothing that this one does not, whatever the
    /// variables hold; `false` proves nothing. `work` grows by the number of bytes looked at.
    #[inline]
    pub fn covers(&self, subject: &[u8], work: &mut u64) -> bool {
        if self.literal { *self.bytes == *subject } else { self.wildcards_cover(subject, work) }
    }

    fn wildcards_cover(&self, subject: &[u8], work: &mut u64) -> bool {
        let pattern = &*self.bytes;
        let (mut p, mut s) = (0, 0);
        // Where to resume if the latest star of each kind has to take one more character.
        let (mut star, mut part_star) = (None, None);
        loop {
            let shared = shared_ascii(&pattern[p..], &subject[s..]);
            (p, s) = (p + shared, s + shared);
            *work += 1 + shared as u64;
            match (pattern.get(p).copied(), subject.get(s).copied()) {
                (None, None) => return true,
                (Some(STAR), _) if p + 1 == pattern.len() => return true,
                (Some(STAR), _) => {
                    p += 1;
                    (star, part_star) = (Some((p, s)), None);
                }
                (Some(PART_STAR), _) => {
                    p += 1;
                    part_star = Some((p, s));
                }
                (Some(one @ (ONE | PART_ONE)), Some(byte))
                    if is_one_character(byte) && (one == ONE || is_colon_free(byte)) =>
                {
                    p += 1;
                    s += unit_length(&subject[s..]);
                }
                (Some(expected), Some(byte)) if expected == byte => (p, s) = (p + 1, s + 1),
                _ => {
                    let in_part = |at: usize| subject.get(at).copied().is_some_and(is_colon_free);
                    part_star = part_star.filter(|&(_, at)| in_part(at));
                    let resume = part_star.as_mut().or(star.as_mut());
                    let Some((after_star, at)) = resume.filter(|(_, at)| *at < subject.len())
                    else {
                        return false;
                    };
                    *at += unit_length(&subject[*at..]);
                    // No match starts at a letter other than the one that follows the star.
                    if let Some(next) = pattern.get(*after_star).filter(|next| next.is_ascii()) {
                        let is_other =
                            |byte: &&u8| *byte != next && byte.is_ascii() && **byte != b':';
                        let passed = subject[*at..].iter().take_while(is_other).count();
                        *at += passed;
                        *work += passed as u64;
                    }
                    (p, s) = (*after_star, *at);
                }
            }
        }
    }
}

/// How many bytes at the start of both are ASCII and the same. It compares eight at a time.
#[inline]
fn shared_ascii(a: &[u8], b: &[u8]) -> usize {
    const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);
    let mut shared = 0;
    for (&own, &other) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let (own, other) = (u64::from_le_bytes(own), u64::from_le_bytes(other));
        let stops = (own ^ other) | (own & HIGH_BITS);
        if stops != 0 {
            return shared + stops.trailing_zeros() as usize / 8;
        }
        shared += 8;
    }
    let rest = a[shared..].iter().zip(&b[shared..]);
    shared + rest.take_while(|(own, other)| own == other && own.is_ascii()).count()
}

#[inline]
pub(super) fn mapped(text: &str, map: impl Fn(u8) -> u8) -> Bytes {
    if text.len() > INLINE_BYTES {
        return Bytes::from_vec(text.bytes().map(map).collect());
    }
    // A whole buffer is mapped in a few instructions, and a part of it byte by byte.
    let mut buffer = [0; INLINE_BYTES];
    buffer[..text.len()].copy_from_slice(text.as_bytes());
    Bytes::from_buf_and_len(buffer.map(map), text.len())
}

pub(super) fn wildcard(byte: u8) -> u8 {
    match byte {
        b'*' => STAR,
        b'?' => ONE,
        other => other,
    }
}

fn is_one_character(first_byte: u8) -> bool {
    first_byte < END || matches!(first_byte, ONE | PART_ONE)
}

fn is_colon_free(first_byte: u8) -> bool {
    !matches!(first_byte, b':' | STAR | ONE | VARIABLE)
}

/// The length of the character, wildcard or variable that starts `bytes`.
pub(super) fn unit_length(bytes: &[u8]) -> usize {
    match bytes.first() {
        Some(0xC0..=0xDF) => 2,
        Some(0xE0..=0xEF) => 3,
        Some(0xF0..=0xF7) => 4,
        Some(&(VARIABLE | PART_VARIABLE)) => {
            bytes.iter().position(|&byte| byte == END).map_or(bytes.len(), |end| end + 1)
        }
        _ => 1,
    }
}

/// Applies the ARN rules: wildcards stay within the first five parts, and short ARNs are padded.
pub(super) fn confine_to_parts(mut bytes: Bytes) -> Bytes {
    // Most ARNs have all their parts before their first wildcard.
    if memchr::memchr_iter(b':', &bytes[..shared_ascii(&bytes, &bytes)]).count() >= 5 {
        return bytes;
    }
    let (mut colons, mut head) = (0, 0);
    while head < bytes.len() && colons < 5 {
        colons += usize::from(bytes[head] == b':');
        head += if bytes[head].is_ascii() { 1 } else { unit_length(&bytes[head..]) };
    }
    let short = colons < 5 || skips_a_part(&bytes[..head]);
    // A variable in a short pattern may bring the missing parts with it.
    if short && (!bytes.starts_with(b"arn:") || bytes.contains(&VARIABLE)) {
        return bytes;
    }
    // Stars that end a short pattern mean the same as padding; an earlier one crosses colons.
    let open_tail = bytes.iter().rposition(|&byte| byte != STAR && byte != b':').unwrap_or(0);
    let mut crosses = false;
    for index in 0..head {
        let ends_part = bytes.get(index + 1).is_none_or(|&next| next == b':');
        let stays_open = crosses || index < open_tail || bytes.last() != Some(&STAR);
        match bytes[index] {
            STAR if short && ends_part && stays_open => crosses = true,
            STAR => bytes[index] = PART_STAR,
            ONE => bytes[index] = PART_ONE,
            VARIABLE => bytes[index] = PART_VARIABLE,
            _ => {}
        }
    }
    if colons < 5 && !crosses {
        bytes.extend([b':', PART_STAR].repeat(4 - colons));
        bytes.extend([b':', STAR]);
    }
    bytes
}

/// Whether the first five parts of a pattern, as in `arn:aws:secretsmanager:*:secret:`, end in
/// something that is no account, after a star that can stand for the part that is missing.
fn skips_a_part(head: &[u8]) -> bool {
    let mut parts = head.rsplit(|&byte| byte == b':').skip(1);
    let fifth = parts.next().unwrap_or_default();
    let may_be_account = !fifth.iter().any(u8::is_ascii_lowercase)
        || fifth.starts_with(b"aws")
        || fifth == b"cloudfront";
    !may_be_account && !head.contains(&VARIABLE) && parts.any(|part| part.ends_with(&[STAR]))
}

/// Lower case, for the letters that have exactly two forms.
pub fn fold_char(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let lower = letter.to_lowercase().next().unwrap_or(letter);
    if lower.to_uppercase().eq([letter]) { lower } else { letter }
}

pub(super) fn fold(text: &str) -> String {
    text.chars().map(fold_char).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(tokens: &[Token], text: &[char]) -> bool {
        let takes = |colon: bool| text.first().is_some_and(|&first| colon || first != ':');
        match tokens.first() {
            None => text.is_empty(),
            Some(Token::Char(c)) => {
                text.first() == Some(c) && by_definition(&tokens[1..], &text[1..])
            }
            Some(&Token::One { colon }) => takes(colon) && by_definition(&tokens[1..], &text[1..]),
            Some(&Token::Star { colon }) => {
                by_definition(&tokens[1..], text)
                    || takes(colon) && by_definition(tokens, &text[1..])
            }
        }
    }

    #[test]
    fn matching_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        let units: [&[u8]; 7] =
            [b"a", b":", "é".as_bytes(), &[STAR], &[ONE], &[PART_STAR], &[PART_ONE]];
        for _ in 0..100_000 {
            let bytes: Vec<u8> =
                (0..random.usize(..7)).flat_map(|_| units[random.usize(..7)].to_vec()).collect();
            // In an ARN, the wildcards that keep to a part all come before a `?` that does not.
            if bytes.iter().skip_while(|&&byte| byte != ONE).any(|&byte| byte == PART_STAR) {
                continue;
            }
            let written = Pattern { bytes: bytes.clone().into(), literal: false }.tokens();
            let text: Vec<char> =
                (0..random.usize(..7)).map(|_| ['a', ':', 'é'][random.usize(..3)]).collect();
            let matched = Pattern::from_bytes(bytes).matches(&String::from_iter(&text));
            assert_eq!(matched, by_definition(&written, &text), "{written:?} on {text:?}");
        }
    }

    #[test]
    fn long_patterns_agree_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let text: Vec<char> = (0..random.usize(..40))
                .map(|_| ['a', 'a', 'b', 'c', ':', 'é'][random.usize(..6)])
                .collect();
            let mut written = text.clone();
            for _ in 0..random.usize(..4) {
                let start = random.usize(..=written.len());
                let end = written.len().min(start + random.usize(..12));
                written.splice(start..end, [['*', '*', '?', 'b'][random.usize(..4)]]);
            }
            let (start, text) = ("arn:a:", String::from_iter(text));
            let pattern = Pattern::arn(&format!("{start}{}", String::from_iter(written)));
            let subject = format!("{start}{text}");
            let expected = by_definition(&pattern.tokens(), &Vec::from_iter(subject.chars()));
            assert_eq!(pattern.matches(&subject), expected, "{pattern:?} on {subject}");
        }
    }

    #[test]
    fn arns_match_part_by_part() {
        assert!(!Pattern::arn("arn:aws:sns:*:1:t").matches("arn:aws:sns:r:2:x:1:t"));
        assert!(Pattern::arn("arn:aws:s3:::a*b").matches("arn:aws:s3:::a:/b"));
        assert!(Pattern::arn("arn:aws:*:t").matches("arn:aws:sns:r:1:t"));
        let skipping = Pattern::arn("arn:aws:secretsmanager:*:secret:db-*");
        assert!(skipping.matches("arn:aws:secretsmanager:r:1:secret:db-1"));
        assert!(!Pattern::arn("arn:aws:iam:*:aws:policy/*").matches("arn:aws:iam::1:aws:policy/p"));
        for short in ["arn:aws:sqs", "arn:aws:sqs:*", "arn:aws:sqs:*:*"] {
            assert_eq!(Pattern::arn(short), Pattern::arn("arn:aws:sqs:*:*:*"), "{short}");
        }
    }
}
