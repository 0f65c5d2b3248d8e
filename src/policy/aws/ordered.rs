//! Numbers, dates and IP addresses, each as points on a line.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use jiff::{Timestamp, civil, tz::TimeZone};

/// Points per whole number or second. Policies may use eight decimals, so that a point always
/// lies between two different values.
pub const UNIT: u128 = 1_000_000_000;
/// The point that stands for 0, and for the start of 1970.
pub const ZERO: u128 = UNIT << 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Line {
    Number,
    Date,
    Ipv4,
    Ipv6,
}

/// The points from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub line: Line,
    pub low: u128,
    pub high: u128,
}

impl Range {
    pub fn point(line: Line, at: u128) -> Self {
        Self { line, low: at, high: at }
    }

    pub fn whole(line: Line) -> Self {
        let high = if line == Line::Ipv4 { u32::MAX.into() } else { u128::MAX };
        Self { line, low: 0, high }
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.line == other.line && self.low <= other.low && other.high <= self.high
    }

    pub fn intersect(&self, other: &Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (self.line == other.line && low <= high).then_some(Self { line: self.line, low, high })
    }

    /// The lowest point, as a request would spell it.
    pub fn spell_low(&self) -> Option<String> {
        let signed = self.low.wrapping_sub(ZERO).cast_signed();
        Some(match self.line {
            Line::Ipv4 => Ipv4Addr::from(u32::try_from(self.low).ok()?).to_string(),
            Line::Ipv6 => Ipv6Addr::from(self.low).to_string(),
            Line::Date => Timestamp::from_nanosecond(signed).ok()?.to_string(),
            Line::Number => {
                let (sign, size) = (if signed < 0 { "-" } else { "" }, signed.unsigned_abs());
                let text = format!("{sign}{}.{:09}", size / UNIT, size % UNIT);
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
        })
    }
}

pub fn number(text: &str) -> Option<Range> {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let significant = fraction.trim_end_matches('0');
    if !digits(whole) || !digits(fraction) || whole.len() > 27 || significant.len() > 9 {
        return None;
    }
    let size: u128 = format!("{whole}{significant:0<9}").parse().ok()?;
    Some(Range::point(Line::Number, if unsigned == text { ZERO + size } else { ZERO - size }))
}

fn instant(time: Timestamp) -> u128 {
    ZERO.wrapping_add_signed(time.as_nanosecond())
}

/// The instants that a date may stand for: one, unless it lacks a time or a zone.
pub fn date(text: &str) -> Option<Range> {
    const HOUR: u128 = 3600 * UNIT;
    // Four digits are a year in ISO 8601 and a second in epoch time.
    if let Some(seconds) = number(text) {
        return (text.len() != 4).then_some(Range { line: Line::Date, ..seconds });
    }
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some(Range::point(Line::Date, instant(time)));
    }
    let local = text.parse::<civil::DateTime>().ok()?;
    let utc = instant(TimeZone::UTC.to_timestamp(local).ok()?);
    let length = if text.len() <= "2000-01-01".len() { 24 * HOUR } else { 0 };
    Some(Range { line: Line::Date, low: utc - 14 * HOUR, high: utc + length + 12 * HOUR })
}

pub fn address(address: IpAddr) -> Range {
    match address {
        IpAddr::V4(v4) => Range::point(Line::Ipv4, u32::from(v4).into()),
        IpAddr::V6(v6) => Range::point(Line::Ipv6, v6.into()),
    }
}

pub fn network(network: ipnet::IpNet) -> Range {
    Range { high: address(network.broadcast()).high, ..address(network.network()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_survive_spelling() {
        for text in ["0", "10", "-0.5", "123456789012345678901.000000001"] {
            assert_eq!(number(text).unwrap().spell_low().unwrap(), text);
        }
        assert_eq!(number("1.50"), number("01.5"));
        assert_eq!(number("1e3"), None);
        assert_eq!(date("2040-01-01T02:00+02:00"), date("2208988800"));
        assert_eq!(date("2208988800").unwrap().spell_low().unwrap(), "2040-01-01T00:00:00Z");
    }
}
