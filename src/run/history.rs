//! `poldrift log`: the history that a state file keeps.

use std::path::Path;

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::finding::state::{Event, State, VERSION};
use crate::source::input::Input;

/// The time that `--since` names: a span before now, a date, or a time.
pub fn start_time(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || {
        Timestamp::now().to_zoned(TimeZone::UTC).checked_sub(text.parse::<Span>().ok()?.abs()).ok()
    };
    let date = || text.parse::<Date>().ok()?.to_zoned(TimeZone::UTC).ok();
    let zoned = || ago().or_else(date).map(|start| start.timestamp());
    text.parse()
        .ok()
        .or_else(zoned)
        .ok_or("write a span such as 30d or 12h, or a date such as 2027-03-31")
}

/// Oldest first.
pub fn events(state: &Path, since: Option<Timestamp>) -> Result<Vec<Event>> {
    let state: State = Input::read(state)?.parse_versioned("state file", VERSION)?;
    let mut events = state.events();
    if let Some(since) = since {
        // An event whose time cannot be read is shown.
        events.retain(|event| !event.time.parse::<Timestamp>().is_ok_and(|time| time < since));
    }
    Ok(events)
}
