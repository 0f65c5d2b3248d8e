//! An exemption as a rule: the resources that it matches get the effect `exempt`.

use serde_json::Value;

use super::effect::{Effect, Enforcement};
use super::formula::{Bound, Formula, Subject, Test, UNIT};
use super::rule::Rule;
use super::selectors::{among, selected_resources};
use super::{Invalid, Object, items, text};

const SECONDS_PER_DAY: i128 = 86_400;

/// `now` is in seconds since 1970.
pub fn rule(exemption: &Object, now: i64) -> Result<Rule, Invalid> {
    let body = &exemption.body;
    let mut parts = vec![
        among("assignment", &[text(body, "policyAssignmentId").into()]),
        selected_resources(body),
    ];
    if let ids @ [_, ..] = items(body, "policyDefinitionReferenceIds") {
        parts.push(among("member", ids));
    }
    match seconds_left(exemption, now)? {
        None => {}
        Some(..=0) => parts.push(Formula::FALSE),
        Some(left) => {
            let days = Subject::Count("days from now".to_owned(), Box::new(Formula::TRUE));
            let has_lapsed =
                Test::Greater(i128::from(left) * UNIT / SECONDS_PER_DAY, Bound::Included);
            parts.push(Formula::Test(days, has_lapsed, false));
        }
    }
    Ok(Rule {
        condition: Formula::all(parts),
        effect: Effect::new(&"exempt".into(), Enforcement::Default),
        details: Value::Null,
        definition: String::new(),
    })
}

/// The time until an exemption expires. Returns `None` if it never does.
pub fn seconds_left(exemption: &Object, now: i64) -> Result<Option<i64>, Invalid> {
    let expiry = text(&exemption.body, "expiresOn");
    if expiry.is_empty() {
        return Ok(None);
    }
    // A time without a zone is in UTC, and a day starts at midnight.
    let mut readings = ["", "Z", "T00:00Z"].into_iter().map(|end| format!("{expiry}{end}"));
    match readings.find_map(|time| time.parse::<jiff::Timestamp>().ok()) {
        Some(time) => Ok(Some(time.as_second() - now)),
        None => Err(Invalid::NotATime(expiry.to_owned())),
    }
}
