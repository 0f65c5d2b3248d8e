//! Microsoft's accelerator for landing zones lets a variable file write `$${name}` for a value that
//! other variables give, such as `$${starter_location_01}`. This fills in those names.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::policy::azure::strings::each_string;
use crate::policy::azure::{entries, get, get_at, items};

/// The groups under `custom_replacements`. Each may use the names of the groups before it.
const CUSTOM_GROUPS: [&str; 3] = ["names", "resource_group_identifiers", "resource_identifiers"];
/// More than any id of Azure's.
const MAX_VALUE_BYTES: usize = 2048;

/// The text of each name.
#[derive(Default)]
struct Replacements(BTreeMap<String, String>);

impl Replacements {
    /// Keeps a value that is there, since the files come with the one that counts first.
    fn add(&mut self, name: &str, value: &Value) {
        if let Some(text) = value.as_str().filter(|text| !text.is_empty()) {
            let filled = self.filled(text);
            self.0.entry(name.to_owned()).or_insert(filled);
        }
    }

    fn filled(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known =
                piece.split_once('}').and_then(|(name, rest)| Some((self.0.get(name)?, rest)));
            // Names that use each other could double the text without end.
            match known.filter(|(value, _)| value.len() <= MAX_VALUE_BYTES) {
                Some((value, rest)) => filled += &format!("{value}{rest}"),
                None => filled += &format!("${{{piece}"),
            }
        }
        filled
    }
}

/// Fills in the names that any of these sets of variables defines. Other names stay as they are.
pub fn fill(sets: &mut [Value]) {
    let mut known = Replacements::default();
    for variables in sets.iter() {
        for (position, location) in items(variables, "starter_locations").iter().enumerate() {
            known.add(&format!("starter_location_{:02}", position + 1), location);
        }
        for (purpose, id) in entries(get(variables, "subscription_ids")) {
            known.add(&format!("subscription_id_{purpose}"), id);
        }
        for (name, value) in entries(variables) {
            if name.starts_with("subscription_id_") || name == "root_parent_management_group_id" {
                known.add(name, value);
            }
        }
    }
    for group in CUSTOM_GROUPS {
        for variables in sets.iter() {
            for (name, value) in entries(get_at(variables, &["custom_replacements", group])) {
                known.add(name, value);
            }
        }
    }
    for variables in sets {
        each_string(variables, &|text| *text = known.filled(text));
    }
}
