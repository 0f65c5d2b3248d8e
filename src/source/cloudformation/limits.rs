//! Finds the boundaries and Denies whose reach depends on a symbol.
//!
//! Taken as plain text, a symbol matches only itself. A limit would then seem to hold back a grant
//! that it may let through.

use serde_json::Value;

use super::builder::Draft;
use super::symbol::{self, has_symbol, has_unknown};
use super::template::{members, one_or_many};
use crate::inventory::aws::{Content, Document, Target};
use crate::policy::aws::Pattern;
use crate::policy::aws::arn::Arn;

/// The identities whose boundary may let through more than its text shows, each with the unknowns
/// that decide it.
pub fn open_boundaries(before: &Draft, after: &Draft) -> Vec<(Target, String)> {
    let mut open = Vec::new();
    for (target, entry) in &after.aws.entries {
        let Some(identity) = entry.content.as_identity() else { continue };
        for policy in identity.boundary.items.keys() {
            let boundary = after.aws.entries.get(policy).or(before.aws.entries.get(policy));
            let Some(Content::Policy(boundary)) = boundary.map(|own| &own.content) else {
                continue;
            };
            if has_unknown(&boundary.text) {
                open.push((target.clone(), boundary.text.to_string()));
                continue;
            }
            let mut granted = Vec::new();
            entry.content.each_document(&mut |document| granted.extend(resources_in(document)));
            for attached in
                identity.attached.items.keys().filter_map(|own| after.aws.entries.get(own))
            {
                attached
                    .content
                    .each_document(&mut |document| granted.extend(resources_in(document)));
            }
            let bounds = resources_in(boundary);
            if granted.iter().any(|resource| may_be_among(resource, &bounds)) {
                let subject = format!("the ARNs that the boundary {} is held against", policy.name);
                open.push((target.clone(), symbol::unknown(&subject)));
            }
        }
    }
    open
}

/// Whether only its real value can tell if an ARN with a symbol matches one of the patterns.
fn may_be_among(resource: &str, patterns: &[String]) -> bool {
    let service = |text: &str| Arn::parse(text).map(|arn| arn.service.to_owned());
    has_symbol(resource)
        && patterns.iter().any(|pattern| {
            service(pattern) == service(resource)
                && !pattern.contains(symbol::GENERATED)
                && !Pattern::arn(pattern).matches(resource)
        })
}

/// The resources that a document's statements name, or leave out.
pub fn resources_in(document: &Document) -> Vec<String> {
    let root: Value = serde_json::from_str(&document.text).unwrap_or_default();
    let elements = one_or_many(&root["Statement"])
        .iter()
        .flat_map(members)
        .filter(|(key, _)| key.ends_with("Resource"));
    elements
        .flat_map(|(_, listed)| one_or_many(listed))
        .filter_map(|own| own.as_str().map(str::to_owned))
        .collect()
}
