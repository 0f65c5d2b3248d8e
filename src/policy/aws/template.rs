//! Policy variables: `${aws:username}`, `${key, 'default'}` and the escapes `${*}`, `${?}`, `${$}`.

use super::key::Key;
use super::pattern::{
    Bytes, DEFAULT, END, PART_STAR, PART_VARIABLE, Pattern, STAR, VARIABLE, confine_to_parts, fold,
    mapped, unit_length, wildcard,
};

/// How the text of a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Exact,
    IgnoreCase,
    Glob,
    Arn,
}

/// A pattern whose variables have been filled in.
pub enum Binding {
    Pattern(Pattern),
    /// A variable has no value, so nothing matches.
    Unset,
    /// A value holds `*` or `?`. AWS does not say whether those act as wildcards; here they do not.
    Doubtful(Pattern),
}

/// Reads `text`. Variables are recognised only if there is a list to note their names in.
pub fn parse(text: &str, syntax: Syntax, variables: Option<&mut Vec<Key>>) -> Pattern {
    let bytes = match variables.filter(|_| memchr::memchr(b'$', text.as_bytes()).is_some()) {
        Some(names) => with_variables(text, syntax, names).into(),
        None => plain(text, syntax),
    };
    Pattern::from_bytes(if syntax == Syntax::Arn { confine_to_parts(bytes) } else { bytes })
}

fn with_variables(text: &str, syntax: Syntax, names: &mut Vec<Key>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((inside, after)) = split_variable(opened)
    {
        push_text(&mut bytes, before, syntax);
        push_variable(&mut bytes, inside, syntax, names);
        rest = after;
    }
    push_text(&mut bytes, rest, syntax);
    bytes
}

/// Splits at the closing brace, which is not one inside a quoted default.
fn split_variable(opened: &str) -> Option<(&str, &str)> {
    let mut quoted = false;
    let end = opened.find(|letter| {
        quoted ^= letter == '\'';
        letter == '}' && !quoted
    })?;
    Some((&opened[..end], &opened[end + 1..]))
}

fn plain(text: &str, syntax: Syntax) -> Bytes {
    match syntax {
        Syntax::Exact => Bytes::from_slice(text.as_bytes()),
        Syntax::IgnoreCase => fold(text).into_bytes().into(),
        Syntax::Glob | Syntax::Arn => mapped(text, wildcard),
    }
}

fn push_text(bytes: &mut Vec<u8>, text: &str, syntax: Syntax) {
    bytes.extend_from_slice(&plain(text, syntax));
}

fn push_variable(bytes: &mut Vec<u8>, inside: &str, syntax: Syntax, names: &mut Vec<Key>) {
    if matches!(inside, "*" | "?" | "$") {
        return bytes.extend(inside.bytes());
    }
    let default = inside.split_once(',').and_then(|(name, quoted)| {
        Some((name, quoted.trim().strip_prefix('\'')?.strip_suffix('\'')?))
    });
    let key = Key::new(default.map_or(inside, |(name, _)| name).trim());
    bytes.push(VARIABLE);
    bytes.extend(key.id().bytes());
    if let Some((_, text)) = default {
        bytes.push(DEFAULT);
        push_text(bytes, text, if syntax == Syntax::IgnoreCase { syntax } else { Syntax::Exact });
    }
    bytes.push(END);
    if !names.contains(&key) {
        names.push(key);
    }
}

/// One use of a variable in a pattern.
pub struct Variable<'a> {
    /// The key's name in lower case.
    pub key: &'a str,
    pub default: Option<&'a str>,
    within_part: bool,
}

impl Variable<'_> {
    fn has_doubtful_default(&self) -> bool {
        self.default.is_some_and(|text| {
            text.contains(['*', '?']) || (self.within_part && text.contains(':'))
        })
    }

    fn without_default(&self) -> impl Iterator<Item = u8> {
        let opener = if self.within_part { PART_VARIABLE } else { VARIABLE };
        [opener].into_iter().chain(self.key.bytes()).chain([END])
    }
}

enum Piece<'a> {
    Bytes(&'a [u8]),
    Variable(Variable<'a>),
}

impl Pattern {
    fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let opens = |byte: &u8| matches!(*byte, VARIABLE | PART_VARIABLE);
        let mut rest = self.bytes();
        std::iter::from_fn(move || {
            let plain = rest.iter().position(opens).unwrap_or(rest.len());
            let piece;
            (piece, rest) =
                rest.split_at_checked(if plain > 0 { plain } else { unit_length(rest) })?;
            if plain > 0 {
                return Some(Piece::Bytes(piece));
            }
            let mut fields = piece[1..].split(|&byte| byte >= END).flat_map(str::from_utf8);
            Some(Piece::Variable(Variable {
                key: fields.next()?,
                default: if piece.contains(&DEFAULT) { fields.next() } else { None },
                within_part: piece[0] == PART_VARIABLE,
            }))
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Variable(variable) => Some(variable),
            Piece::Bytes(_) => None,
        })
    }

    pub(super) fn has_variables(&self) -> bool {
        !self.is_literal() && self.bytes().contains(&END)
    }

    /// The pattern with whatever `write` puts in the place of each variable.
    fn rewritten(&self, write: impl Fn(Variable<'_>, &mut Vec<u8>)) -> Self {
        let mut bytes = Vec::new();
        for piece in self.pieces() {
            match piece {
                Piece::Bytes(plain) => bytes.extend(plain),
                Piece::Variable(variable) => write(variable, &mut bytes),
            }
        }
        Self::from_bytes(bytes)
    }

    /// The pattern with a star for each variable: all that it could ever match.
    pub(super) fn widened(&self) -> Self {
        self.rewritten(|variable, bytes| {
            bytes.push(if variable.within_part { PART_STAR } else { STAR });
        })
    }

    /// The pattern with each variable that has a default replaced by it; `None` if the meaning of
    /// a default is in doubt.
    pub(super) fn by_default(&self) -> Option<Self> {
        if self.variables().any(|variable| variable.has_doubtful_default()) {
            return None;
        }
        Some(self.rewritten(|variable, bytes| match variable.default {
            Some(text) => bytes.extend(text.bytes()),
            None => bytes.extend(variable.without_default()),
        }))
    }

    pub(super) fn without_defaults(&self) -> Self {
        self.rewritten(|variable, bytes| bytes.extend(variable.without_default()))
    }

    /// A value for the variable `key` under which the pattern may match `text`.
    pub fn capture<'t>(&self, key: &str, text: &'t str) -> Option<&'t str> {
        let opens = |at: &usize| {
            let unit = &self.bytes()[*at..];
            matches!(unit[0], VARIABLE | PART_VARIABLE)
                && unit[1..].strip_prefix(key.as_bytes()).is_some_and(|rest| rest[0] >= END)
        };
        let (before, rest) = self.bytes().split_at((0..self.bytes().len()).find(opens)?);
        let [before, after] = [before, &rest[unit_length(rest)..]]
            .map(|side| Self::from_bytes(side.to_vec()).widened());
        let cuts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        let start = cuts.clone().find(|&at| before.matches(&text[..at]))?;
        let end = cuts.filter(|&at| at > start).find(|&at| after.matches(&text[at..]));
        Some(&text[start..end.unwrap_or(start)])
    }

    pub(super) fn bind<'v>(
        &self,
        folded: bool,
        value_of: impl Fn(&str) -> Option<&'v str>,
    ) -> Binding {
        let (mut bytes, mut doubtful) = (Vec::new(), false);
        for piece in self.pieces() {
            match piece {
                Piece::Bytes(plain) => bytes.extend(plain),
                Piece::Variable(variable) => match value_of(variable.key).or(variable.default) {
                    Some(value) if !(variable.within_part && value.contains(':')) => {
                        doubtful |= value.contains(['*', '?']);
                        push_text(
                            &mut bytes,
                            value,
                            if folded { Syntax::IgnoreCase } else { Syntax::Exact },
                        );
                    }
                    _ => return Binding::Unset,
                },
            }
        }
        let pattern = Self::from_bytes(bytes);
        if doubtful { Binding::Doubtful(pattern) } else { Binding::Pattern(pattern) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(text: &str, user: Option<&'static str>) -> Option<Pattern> {
        let template = parse(text, Syntax::Glob, Some(&mut Vec::new()));
        match template.bind(false, |key| if key == "aws:username" { user } else { None }) {
            Binding::Pattern(pattern) => Some(pattern),
            Binding::Unset | Binding::Doubtful(_) => None,
        }
    }

    #[test]
    fn fills_values_defaults_and_escapes() {
        assert_eq!(bound("h/${AWS:UserName}/*", Some("al")), Some(Pattern::glob("h/al/*")));
        assert_eq!(bound("h/${aws:username}/*", None), None);
        assert_eq!(bound("${aws:username, 'a}b'}", None), Some(Pattern::literal("a}b")));
        assert_eq!(bound("x${aws:username, ''}", None), Some(Pattern::literal("x")));
        assert_eq!(bound("${*}${?}${$}{x}", None), Some(Pattern::literal("*?${x}")));
        assert_eq!(bound("${open", None), Some(Pattern::literal("${open")));
    }
}
