//! Takes secrets out of a report, once, before any format sees it.
//!
//! - A *secret* is a value that Terraform marks as sensitive, or one of a condition key that works
//!   like a password, such as `sts:ExternalId`.
//! - Its *stand-in* is `(sensitive 1)`. Equal secrets get equal numbers.

mod masker;
mod parts;
mod words;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub use self::masker::Masker;
use self::parts::edit_strings;
pub(super) use self::words::without_numbers;
use self::words::{MASK_START, is_secret_key};
use super::{Findings, InSync, Report};
use crate::inventory::Inventory;
use crate::inventory::aws::{Document, Entry};
use crate::util::json::has_unicode_escape;

/// Whether a JSON text may name one of the secret keys, in any case or with an escape.
fn may_name_secret_key(text: &str) -> bool {
    static SIGNS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i-u):externalid|:referer|:useragent").ok());
    has_unicode_escape(text) || SIGNS.as_ref().is_none_or(|signs| signs.is_match(text))
}

#[derive(Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn add_inventory(&mut self, inventory: &Inventory) {
        self.0.extend(inventory.secrets.iter().cloned());
        // The secrets of a settled entry were put among the inventory's when it was settled.
        for entry in inventory.aws.entries.values().filter(|entry| !entry.is_settled) {
            self.add_entry(entry);
        }
    }

    /// `false` if none of its documents names a secret key.
    pub fn add_entry(&mut self, entry: &Entry) -> bool {
        let mut may_have_secret = false;
        entry.content.each_document(&mut |document| may_have_secret |= self.add_document(document));
        may_have_secret
    }

    pub fn into_set(self) -> BTreeSet<String> {
        self.0
    }

    /// `false` if it names no secret key.
    pub fn add_document(&mut self, document: &Document) -> bool {
        let may_have_secret = may_name_secret_key(&document.text);
        if may_have_secret {
            self.add_keyed(&serde_json::from_str(&document.text).unwrap_or_default(), false);
        }
        may_have_secret
    }

    fn add_keyed(&mut self, value: &Value, is_secret: bool) {
        match value {
            // Null tests whether a key is there, so its values are only `true` and `false`.
            Value::Object(members) => {
                for (name, member) in members.iter().filter(|(name, _)| *name != "Null") {
                    self.add_keyed(member, is_secret_key(name));
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.add_keyed(item, is_secret);
                }
            }
            Value::String(text)
                if is_secret
                    && !text.starts_with(MASK_START)
                    && !text.trim_matches(['*', '?']).is_empty() =>
            {
                self.0.extend([text.clone()])
            }
            Value::Number(number) if is_secret => self.0.extend([number.to_string()]),
            _ => {}
        }
    }

    pub fn mask(mut self, report: &mut Report) {
        // A saved report is all that `report` has to go by.
        for document in
            report.findings.iter().flat_map(|finding| [&finding.first, &finding.second]).flatten()
        {
            if document.may_hold(&may_name_secret_key) {
                self.add_keyed(&document.value(), false);
            }
        }
        let masker = self.masker();
        let Findings { in_full, in_sync } = &mut report.findings;
        let touched: Vec<_> = in_sync.extract_if(.., |finding| masker.may_touch(finding)).collect();
        if !touched.is_empty() {
            in_full.extend(touched.iter().map(InSync::to_finding));
            report.findings.sort();
        }
        for finding in report.findings.iter_mut() {
            if finding.sensitive {
                masker.blot_out(finding);
            }
            masker.finding(finding);
        }
        for warning in &mut report.warnings {
            masker.text(warning);
        }
    }

    pub fn mask_json(&self, value: &mut Value) {
        let masker = Masker::new(&self.0);
        edit_strings(value, "", &|_, text| masker.text(text));
    }

    /// For texts that are no part of a report. It takes a while to build.
    pub fn masker(&self) -> Masker {
        Masker::new(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::finding::{Command, Finding, Status};

    /// The report, as JSON, of a finding with this condition and a witness with this value for its key.
    fn masked(secret: &str, operator: &str, key: &str, bound: &str, example: &str) -> String {
        let witness = json!({ "direction": "wider", "resource": "*", "context": { key: example }, "from": "none", "to": "allow" });
        let finding = Finding {
            second: Some(
                json!({ "Statement": [{ "Condition": { operator: { key: bound } } }] }).into(),
            ),
            witnesses: vec![serde_json::from_value(witness).unwrap()],
            ..Finding::new("topic", "sns", Status::Wider)
        };
        let mut report = Report::new(Command::Plan, vec![finding], Vec::new());
        Secrets([secret.to_owned()].into()).mask(&mut report);
        crate::report::json_value(&report).unwrap().to_string()
    }

    #[test]
    fn a_witness_gives_away_no_secret() {
        let cases = [
            ("203.0.113.77/32", "IpAddress", "aws:SourceIp", "203.0.113.77/32", "203.0.113.77"),
            ("203.0.113.77", "NotIpAddress", "aws:SourceIp", "203.0.113.77/32", "203.0.113.78"),
            ("86400", "NumericGreaterThan", "s3:max-keys", "86400", "86401"),
            (
                "2031-05-06T00:00:00Z",
                "DateLessThanIfExists",
                "aws:CurrentTime",
                "2031-05-06T00:00:00Z",
                "2031-05-05T23:59:59Z",
            ),
            ("team-x9-*", "StringLike", "s3:prefix", "team-x9-*", "team-x9-example"),
            ("unrelated", "StringEquals", "sts:ExternalId", "hunter2", "hunter2"),
        ];
        for (secret, operator, key, bound, example) in cases {
            let report = masked(secret, operator, key, bound, example);
            assert!(!report.contains(example) && !report.contains(bound), "{report}");
        }
    }

    #[test]
    fn what_is_no_secret_stays() {
        assert!(
            masked("other-secret", "IpAddress", "aws:SourceIp", "10.0.0.0/8", "10.0.0.1")
                .contains("10.0.0.1")
        );
        assert!(
            masked("1111", "StringEquals", "aws:SourceAccount", "111122223333", "111122223333")
                .contains("111122223333")
        );
    }
}
