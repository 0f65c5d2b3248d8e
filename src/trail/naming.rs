//! Tells whether a call was about a target.

use serde_json::Value;

use super::record::Record;
use super::writes::Write;
use crate::inventory::aws::Target;

/// A call may name its target by name, by ARN, by URL or by id.
pub fn is_about(record: &Record, write: &Write, target: &Target, arn: Option<&str>) -> bool {
    let names = |value: &str| {
        let value = record
            .parameter("qualifier")
            .map_or_else(|| value.to_owned(), |qualifier| format!("{value}:{qualifier}"));
        value == target.name
            || Target::from_arn(target.target_type, &value)
                .is_some_and(|named| named.name == target.name)
            || (value.starts_with("http") && value.ends_with(&format!("/{}", target.name)))
            || arn.is_some_and(|arn| {
                arn == value || (target.account.is_none() && arn.ends_with(&format!("/{value}")))
            })
    };
    let mut resources = record
        .resources
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|resource| resource["ARN"].as_str());
    match write.names_target.map(|parameter| record.parameter(parameter)) {
        Some(Some(value)) => names(value),
        // The parameters of a large call are left out of its record.
        Some(None) => resources.any(names),
        // An account's own setting has no name for a call to give.
        None if arn.is_none() && target.region.is_none() => true,
        None => has_text(&record.request_parameters, &names) || resources.any(names),
    }
}

fn has_text(value: &Value, fits: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => fits(text),
        Value::Array(items) => items.iter().any(|item| has_text(item, fits)),
        Value::Object(members) => members.values().any(|member| has_text(member, fits)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
