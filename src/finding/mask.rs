//! Takes secrets out of a report, once, before any format sees it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use super::{Finding, Report, Witness};
use crate::inventory::Inventory;
use crate::inventory::aws::Document;
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Pattern, catalog};

/// Condition keys whose values work like passwords.
const SECRET_KEYS: [&str; 3] = ["sts:ExternalId", "aws:Referer", "aws:UserAgent"];
/// A shorter secret is masked only where it stands as a word, or `1` would blot out every ARN.
const MIN_INFIX_BYTES: usize = 8;
/// And one shorter than this only where it is a whole value.
const MIN_WORD_BYTES: usize = 4;
const MASK_START: &str = "(sensitive ";

#[derive(Default)]
pub struct Secrets(BTreeSet<String>);

fn is_secret_key(key: &str) -> bool {
    SECRET_KEYS.iter().any(|secret| secret.eq_ignore_ascii_case(key))
}

/// `text` with each `(sensitive 3)` as `(sensitive )`.
pub(super) fn without_numbers(text: &str) -> String {
    let mut pieces = text.split(MASK_START);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push_str(MASK_START);
        plain.push_str(piece.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    }
    plain
}

impl Secrets {
    pub fn add_inventory(&mut self, inventory: &Inventory) {
        self.0.extend(inventory.secrets.iter().cloned());
        for entry in inventory.aws.entries.values() {
            entry.content.each_document(&mut |document| self.add_document(document));
        }
    }

    pub fn add_document(&mut self, document: &Document) {
        let text = document.text.to_ascii_lowercase();
        if ["externalid", "referer", "useragent", "\\u"].iter().any(|sign| text.contains(sign)) {
            self.add_keyed(&serde_json::from_str(&document.text).unwrap_or_default(), false);
        }
    }

    fn add_keyed(&mut self, value: &Value, is_secret: bool) {
        match value {
            // Null tests whether a key is there, so its values are only `true` and `false`.
            Value::Object(members) => members
                .iter()
                .filter(|(name, _)| *name != "Null")
                .for_each(|(name, value)| self.add_keyed(value, is_secret_key(name))),
            Value::Array(items) => items.iter().for_each(|item| self.add_keyed(item, is_secret)),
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
            self.add_keyed(document, false);
        }
        let masker = Masker::new(&self.0);
        for finding in &mut report.findings {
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

    /// For messages that are no part of a report.
    pub fn mask_text(&self, text: &mut String) {
        Masker::new(&self.0).text(text);
    }
}

struct Masker {
    /// In lower case.
    secrets: BTreeSet<String>,
    finder: Option<AhoCorasick>,
    /// The secrets with wildcards. A witness is built to match one, and so gives it away.
    patterns: Vec<Pattern>,
    /// Equal secrets get equal numbers, so that a reader sees which ones changed.
    numbers: RefCell<foldhash::HashMap<String, usize>>,
}

impl Masker {
    fn new(secrets: &BTreeSet<String>) -> Self {
        let escaped =
            |secret: &String| Value::from(secret.as_str()).to_string().trim_matches('"').to_owned();
        let searched = secrets
            .iter()
            .flat_map(|secret| [secret.clone(), escaped(secret), escaped(&escaped(secret))])
            .filter(|secret| secret.len() >= MIN_WORD_BYTES);
        let searched: Vec<_> = searched.collect();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
        let globs = secrets.iter().filter(|secret| {
            secret.contains(['*', '?']) && secret.replace(['*', '?'], "").len() >= MIN_WORD_BYTES
        });
        Self {
            secrets: secrets.iter().map(|secret| secret.to_ascii_lowercase()).collect(),
            finder: (!searched.is_empty()).then(|| builder.build(searched).ok()).flatten(),
            patterns: globs
                .map(|secret| Pattern::glob(&format!("*{}*", secret.to_ascii_lowercase())))
                .collect(),
            numbers: RefCell::default(),
        }
    }

    fn stand_in(&self, secret: &str) -> String {
        if secret.starts_with(MASK_START) {
            return secret.to_owned();
        }
        let mut numbers = self.numbers.borrow_mut();
        let next = numbers.len() + 1;
        format!("{MASK_START}{})", numbers.entry(secret.to_owned()).or_insert(next))
    }

    fn text(&self, text: &mut String) {
        if self.secrets.is_empty() {
            return;
        }
        if self.secrets.contains(&text.to_ascii_lowercase()) {
            *text = self.stand_in(text);
        } else if let Some(finder) =
            self.finder.as_ref().filter(|finder| finder.is_match(text.as_str()))
        {
            let mut masked = String::new();
            finder.replace_all_with(text, &mut masked, |found, secret, masked| {
                let touches_word = text[..found.start()].ends_with(char::is_alphanumeric)
                    || text[found.end()..].starts_with(char::is_alphanumeric);
                let is_chance = secret.len() < MIN_INFIX_BYTES && touches_word;
                masked.push_str(&if is_chance { secret.to_owned() } else { self.stand_in(secret) });
                true
            });
            *text = masked;
        }
    }

    fn finding(&self, finding: &mut Finding) {
        if self.secrets.is_empty() && witnesses(finding).all(|witness| witness.context.is_empty()) {
            return;
        }
        let mut hidden_bounds = BTreeSet::new();
        for document in documents(finding) {
            edit_strings(document, "", &|_, text| self.text(text));
            keys_with_hidden_bounds(document, &mut hidden_bounds);
        }
        for witness in witnesses(finding) {
            for (key, values) in &mut witness.context {
                if is_secret_key(key) || hidden_bounds.contains(&key.to_ascii_lowercase()) {
                    for value in values.as_mut_slice() {
                        *value = self.stand_in(value);
                    }
                }
            }
            edit_witness(witness, &|text| {
                self.text(text);
                if self.patterns.iter().any(|pattern| pattern.matches(&text.to_ascii_lowercase())) {
                    *text = self.stand_in(text);
                }
            });
        }
        for stored in &mut finding.stored {
            edit_json_text(&mut stored.text, &|_, text| self.text(text));
        }
        for name in other_names(finding) {
            self.text(name);
        }
        let changes = finding
            .changes
            .iter_mut()
            .chain(&mut finding.outside_edit)
            .map(|change| &mut change.source);
        let sources = changes
            .chain(finding.witnesses.iter_mut().map(|witness| &mut witness.source))
            .chain(finding.stored.iter_mut().map(|stored| &mut stored.source));
        let places = sources.chain([&mut finding.origin.address, &mut finding.account]).flatten();
        finding
            .notes
            .iter_mut()
            .chain(&mut finding.warnings)
            .chain([&mut finding.target])
            .chain(places)
            .for_each(|text| self.text(text));
    }

    /// Of a document that is sensitive as a whole, only the words of the policy language are left.
    fn blot_out(&self, finding: &mut Finding) {
        let target = finding.target.clone();
        for tally in [&mut finding.gained, &mut finding.lost] {
            tally.action_names.retain(|name| is_vocabulary(name));
            tally.deny_names.retain(|name| is_vocabulary(name));
        }
        let hidden = RefCell::new(BTreeSet::new());
        let hide = |text: &mut String| {
            let own_part = text
                .strip_prefix(&target)
                .is_some_and(|rest| matches!(rest, "" | "/*" | "/example"));
            if !(own_part || is_vocabulary(text)) {
                hidden.borrow_mut().extend(
                    Arn::parse(text)
                        .map(|arn| arn.account.to_owned())
                        .into_iter()
                        .chain([text.clone()]),
                );
                *text = self.stand_in(text);
            }
        };
        // A name is the user's own only under a condition operator; a label or a setting is not.
        let edit = |parent: &str, text: &mut String| {
            if parent != NAME {
                hide(text)
            }
        };
        documents(finding)
            .filter(|document| !document.is_string())
            .for_each(|document| edit_strings(document, "", &edit));
        finding.stored.iter_mut().for_each(|stored| edit_json_text(&mut stored.text, &edit));
        for witness in witnesses(finding) {
            edit_witness(witness, &hide);
        }
        // A path names the callers that the document hides.
        finding.paths.clear();
        for note in finding.notes.iter_mut().chain(&mut finding.warnings) {
            for secret in
                hidden.borrow().iter().rev().filter(|secret| secret.len() >= MIN_WORD_BYTES)
            {
                if note.contains(secret) {
                    *note = note.replace(secret, &self.stand_in(secret));
                }
            }
            *note = self.without_quotations(note);
        }
    }

    /// A message about a document quotes the part of it that is at fault.
    fn without_quotations(&self, note: &str) -> String {
        let pieces = note.split('"').enumerate().map(|(index, piece)| {
            if index % 2 == 0 || is_vocabulary(piece) || piece.len() < MIN_WORD_BYTES {
                piece.to_owned()
            } else {
                self.stand_in(piece)
            }
        });
        pieces.collect::<Vec<_>>().join("\"")
    }
}

/// Gathers, in lower case, the condition keys that are held against a masked address, number or
/// date. A witness's value for one lies at the very edge of the range, and so gives it away.
fn keys_with_hidden_bounds(value: &Value, keys: &mut BTreeSet<String>) {
    for item in value.as_array().into_iter().flatten() {
        keys_with_hidden_bounds(item, keys);
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        let operator = name.to_ascii_lowercase();
        if ["ipaddress", "numeric", "date"].iter().any(|family| operator.contains(family)) {
            for (key, bounds) in member.as_object().into_iter().flatten() {
                if bounds.to_string().contains(MASK_START) {
                    keys.insert(key.to_ascii_lowercase());
                }
            }
        }
        keys_with_hidden_bounds(member, keys);
    }
}

fn is_vocabulary(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "",
        "*",
        "Allow",
        "Deny",
        "true",
        "false",
        "2012-10-17",
        "2008-10-17",
        "Statement",
        "Effect",
        "Principal",
        "Action",
        "Resource",
        "Condition",
        crate::inventory::aws::PLACEHOLDER,
    ];
    let lower = text.to_ascii_lowercase();
    let is_action_family = || {
        lower
            .strip_suffix('*')
            .is_some_and(|start| catalog::actions_starting(start.as_bytes()).next().is_some())
    };
    WORDS.contains(&text)
        || catalog::action(&lower).is_some()
        || catalog::key_spelling(&lower).is_some()
        || is_secret_key(text)
        || is_action_family()
}

/// The texts of a finding that are in none of its documents, witnesses and notes.
fn other_names(finding: &mut Finding) -> Vec<&mut String> {
    let mut names: Vec<_> = finding.name.iter_mut().collect();
    for tally in [&mut finding.gained, &mut finding.lost] {
        names.extend(tally.action_names.iter_mut().chain(&mut tally.deny_names));
    }
    names.extend(finding.shared_cause.as_mut().map(|cause| &mut cause.name));
    if let Some(moved) = &mut finding.moved {
        names.extend([&mut moved.account, &mut moved.from, &mut moved.to]);
    }
    names.extend(finding.paths.iter_mut().flat_map(super::AccessPath::texts));
    if let Some(effect) = &mut finding.effect {
        names.extend(effect.by.iter_mut().chain(&mut effect.reason));
        names.extend(effect.example.as_mut().and_then(|example| example.source.as_mut()));
    }
    if let Some(write) = &mut finding.changed_by {
        names.extend(write.role.iter_mut().chain([&mut write.actor]));
    }
    names
}

fn witnesses(finding: &mut Finding) -> impl Iterator<Item = &mut Witness> {
    let example = finding.effect.as_mut().and_then(|effect| effect.example.as_mut());
    finding.witnesses.iter_mut().chain(example)
}

fn documents(finding: &mut Finding) -> impl Iterator<Item = &mut Value> {
    let changes = finding
        .changes
        .iter_mut()
        .chain(&mut finding.outside_edit)
        .flat_map(|change| [&mut change.first, &mut change.second]);
    [&mut finding.first, &mut finding.second].into_iter().chain(changes).flatten()
}

/// Tells `edit` that a text is a member's name other than a condition key.
const NAME: &str = "\0name";
/// Marks the level below `Condition`, whose members' names are keys.
const OPERATOR: &str = "\0operator";

/// Calls `edit` with each string, number and name in `value`, and with the name that it stands under.
fn edit_strings(value: &mut Value, parent: &str, edit: &dyn Fn(&str, &mut String)) {
    match value {
        Value::String(text) => edit(parent, text),
        Value::Number(number) => {
            let mut text = number.to_string();
            edit(parent, &mut text);
            if text.starts_with(MASK_START) {
                *value = text.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, parent, edit)),
        Value::Object(members) => {
            for (mut name, mut member) in std::mem::take(members) {
                edit_strings(
                    &mut member,
                    if parent == "Condition" { OPERATOR } else { &name },
                    edit,
                );
                edit(if parent == OPERATOR { OPERATOR } else { NAME }, &mut name);
                members.insert(name, member);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// A text that holds nothing to edit keeps its spelling.
fn edit_json_text(text: &mut String, edit: &dyn Fn(&str, &mut String)) {
    let Ok(original) = serde_json::from_str::<Value>(text) else { return edit("", text) };
    let mut edited = original.clone();
    edit_strings(&mut edited, "", edit);
    if edited != original {
        *text = format!("{edited:#}");
    }
}

fn edit_witness(witness: &mut Witness, edit: &dyn Fn(&mut String)) {
    [&mut witness.principal, &mut witness.action, &mut witness.resource]
        .into_iter()
        .chain(&mut witness.scope)
        .for_each(edit);
    for (mut key, mut value) in std::mem::take(&mut witness.context) {
        edit(&mut key);
        value.as_mut_slice().iter_mut().for_each(edit);
        witness.context.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::finding::{Command, Status};

    /// The report, as JSON, of a finding with this condition and a witness with this value for its key.
    fn masked(secret: &str, operator: &str, key: &str, bound: &str, example: &str) -> String {
        let witness = json!({ "direction": "wider", "resource": "*", "context": { key: example }, "from": "none", "to": "allow" });
        let finding = Finding {
            second: Some(json!({ "Statement": [{ "Condition": { operator: { key: bound } } }] })),
            witnesses: vec![serde_json::from_value(witness).unwrap()],
            ..Finding::new("topic", "sns", Status::Wider)
        };
        let mut report = Report::new(Command::Plan, vec![finding], Vec::new());
        Secrets([secret.to_owned()].into()).mask(&mut report);
        serde_json::to_string(&report).unwrap()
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
