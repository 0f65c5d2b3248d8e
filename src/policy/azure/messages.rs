//! An assignment's non-compliance messages.

use std::collections::BTreeSet;

use serde_json::Value;

use super::text;

/// The messages in one spelling, each with the reference id of the member that it is for.
pub fn as_set(messages: &Value) -> BTreeSet<(String, String)> {
    let each = messages.as_array().into_iter().flatten().map(|entry| {
        // The landing zones library fills this slot with "must" or "should".
        let words: Vec<_> = text(entry, "message")
            .split(' ')
            .map(|word| if matches!(word, "should" | "{enforcementMode}") { "must" } else { word })
            .collect();
        (words.join(" "), text(entry, "policyDefinitionReferenceId").to_lowercase())
    });
    each.collect()
}
