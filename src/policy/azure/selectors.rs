//! The `selectors` by which assignments, overrides and exemptions choose resources and members.

use serde_json::{Value, json};

use super::condition::Reader;
use super::formula::Formula;
use super::{entries, is_blank, items, pruned, text};

const REFERENCE_ID: &str = "policydefinitionreferenceid";

/// Whether an override chooses among the members of an initiative.
pub fn selects_members(entry: &Value) -> bool {
    items(entry, "selectors").iter().any(|one| text(one, "kind").eq_ignore_ascii_case(REFERENCE_ID))
}

/// The resources that the `resourceSelectors` of an assignment or exemption leave in.
pub fn selected_resources(body: &Value) -> Formula {
    match items(body, "resourceSelectors") {
        [] => Formula::TRUE,
        alternatives => Formula::any(alternatives.iter().map(|entry| selected_by(entry, Some("")))),
    }
}

/// The resources that all selectors of `entry` choose, for the member with this reference id.
/// `None` stands for all members of an initiative that no source holds.
pub fn selected_by(entry: &Value, reference_id: Option<&str>) -> Formula {
    Formula::all(items(entry, "selectors").iter().map(|selector| chosen(selector, reference_id)))
}

fn chosen(selector: &Value, reference_id: Option<&str>) -> Formula {
    let kind = text(selector, "kind").to_lowercase();
    let is_in = |values: &[Value]| match kind.as_str() {
        REFERENCE_ID => match reference_id {
            Some(own) => {
                let mut ids = values.iter().filter_map(Value::as_str);
                Formula::constant(ids.any(|id| id.eq_ignore_ascii_case(own)))
            }
            None => among("member", values),
        },
        "resourcelocation" => among("location", values),
        "resourcetype" => among("type", values),
        other => among(other, values),
    };
    let mut parts = Vec::new();
    if let included @ [_, ..] = items(selector, "in") {
        parts.push(is_in(included));
    }
    if let excluded @ [_, ..] = items(selector, "notIn") {
        parts.push(is_in(excluded).negated());
    }
    let has_unknown_member = entries(selector).any(|(name, value)| {
        !matches!(name.to_lowercase().as_str(), "kind" | "in" | "notin") && !is_blank(value)
    });
    if has_unknown_member {
        parts.push(Formula::opaque(pruned(selector).to_string()));
    }
    Formula::all(parts)
}

/// The formula "`subject` is one of `values`".
pub fn among(subject: &str, values: &[Value]) -> Formula {
    let condition = json!({ "field": subject, "in": values });
    let formula = Reader::new(&|_, _| None).formula(&condition);
    formula.unwrap_or_else(|_| Formula::opaque(condition.to_string()))
}
