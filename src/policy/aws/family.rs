//! The types that condition operators compare.

use super::ordered;
use super::ordered::Range;

/// The type that an operator reads a key's value as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Text,
    Bool,
    Binary,
    Number,
    Date,
    Ip,
}

impl Family {
    /// Reads a request's value as a number, date or address.
    pub fn point(self, value: &str) -> Option<Range> {
        match self {
            Self::Number => ordered::number(value),
            Self::Date => ordered::date(value).filter(|span| span.low == span.high),
            Self::Ip => value.parse().ok().map(ordered::address),
            Self::Text | Self::Bool | Self::Binary => None,
        }
    }
}
