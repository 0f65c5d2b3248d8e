//! The functions on times. None reads the clock.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, Zoned};

use super::value::{Outcome, Value, stuck};

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    Ok(Some(match (name, arguments) {
        ("timecmp", [first, second]) => {
            Value::Number(f64::from(time(first)?.timestamp().cmp(&time(second)?.timestamp()) as i8))
        }
        ("timeadd", [start, duration]) => {
            let start = time(start)?;
            let duration = duration.plain()?.parse::<SignedDuration>().ok();
            match duration.and_then(|duration| start.checked_add(duration).ok()) {
                Some(end) => formatted("YYYY-MM-DD'T'hh:mm:ssZ", &end)?.into(),
                None => return stuck("this duration is not covered"),
            }
        }
        ("formatdate", [format, when]) => formatted(&format.plain()?, &time(when)?)?.into(),
        _ => return Ok(None),
    }))
}

/// A time in RFC 3339, which keeps its offset.
fn time(text: &Value) -> Outcome<Zoned> {
    let text = text.plain()?;
    let parsed = || {
        let pieces = jiff::fmt::temporal::Pieces::parse(&text).ok()?;
        Some(text.parse::<Timestamp>().ok()?.to_zoned(TimeZone::fixed(pieces.to_numeric_offset()?)))
    };
    parsed().map_or_else(|| stuck("this time is not covered"), Ok)
}

fn formatted(mut format: &str, time: &Zoned) -> Outcome<String> {
    let mut text = String::new();
    while let Some(first) = format.chars().next() {
        if let Some((literal, rest)) =
            format.strip_prefix('\'').and_then(|own| own.split_once('\''))
        {
            text.push_str(if literal.is_empty() { "'" } else { literal });
            if rest.starts_with('\'') && !literal.is_empty() {
                return stuck("a quote within quotes is not covered");
            }
            format = rest;
            continue;
        }
        let run;
        (run, format) = format.split_at(format.find(|next| next != first).unwrap_or(format.len()));
        let is_utc = time.offset() == Offset::UTC;
        let directive = match run {
            "YYYY" => "%Y",
            "YY" => "%y",
            "MMMM" => "%B",
            "MMM" => "%b",
            "MM" => "%m",
            "M" => "%-m",
            "DD" => "%d",
            "D" => "%-d",
            "EEEE" => "%A",
            "EEE" => "%a",
            "hh" => "%H",
            "h" => "%-H",
            "HH" => "%I",
            "H" => "%-I",
            "AA" => "%p",
            "aa" => "%P",
            "mm" => "%M",
            "m" => "%-M",
            "ss" => "%S",
            "s" => "%-S",
            "Z" if is_utc => "Z",
            "ZZZ" if is_utc => "UTC",
            "Z" | "ZZZZZ" => "%:z",
            "ZZZ" | "ZZZZ" => "%z",
            _ if first.is_ascii_alphabetic() || first == '\'' => {
                return stuck("this format is not covered");
            }
            literal => {
                text.push_str(literal);
                continue;
            }
        };
        text.push_str(&time.strftime(directive).to_string());
    }
    Ok(text)
}
