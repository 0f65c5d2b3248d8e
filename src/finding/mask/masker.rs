//! Puts a numbered stand-in in the place of each secret.

use std::cell::RefCell;
use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;

use super::parts::{
    NAME, documents, edit_json_text, edit_strings, edit_witness, other_names, witnesses,
};
use super::words::{MASK_START, is_secret_key, is_vocabulary};
use crate::finding::{Finding, InSync};
use crate::policy::aws::Pattern;
use crate::policy::aws::arn::Arn;
use crate::util::json::Json;

/// A shorter secret is masked only where it stands as a word, or `1` would blot out every ARN.
const MIN_INFIX_BYTES: usize = 8;

/// And one shorter than this only where it is a whole value.
const MIN_WORD_BYTES: usize = 4;

pub struct Masker {
    /// In lower case.
    secrets: BTreeSet<String>,
    finder: Option<AhoCorasick>,
    /// Whether some secret is too short for `finder`.
    has_short_secret: bool,
    /// The secrets with wildcards. A witness is built to match one, and so gives it away.
    patterns: Vec<Pattern>,
    /// Equal secrets get equal numbers, so that a reader sees which ones changed.
    numbers: RefCell<foldhash::HashMap<String, usize>>,
}

impl Masker {
    pub fn new(secrets: &BTreeSet<String>) -> Self {
        let escaped =
            |secret: &String| Value::from(secret.as_str()).to_string().trim_matches('"').to_owned();
        let searched = secrets
            .iter()
            .flat_map(|secret| [secret.clone(), escaped(secret), escaped(&escaped(secret))])
            .filter(|secret| secret.len() >= MIN_WORD_BYTES);
        let searched: BTreeSet<_> = searched.collect();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
        let globs = secrets.iter().filter(|secret| {
            secret.contains(['*', '?']) && secret.replace(['*', '?'], "").len() >= MIN_WORD_BYTES
        });
        Self {
            secrets: secrets.iter().map(|secret| secret.to_ascii_lowercase()).collect(),
            finder: if searched.is_empty() { None } else { builder.build(searched).ok() },
            has_short_secret: secrets.iter().any(|secret| secret.len() < MIN_WORD_BYTES),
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

    /// `false` if no value in this text, which may be JSON, needs a stand-in or has one.
    fn may_be_in(&self, text: &str) -> bool {
        text.contains(MASK_START)
            || self.has_short_secret
            || self
                .finder
                .as_ref()
                .is_some_and(|finder| text.contains('\\') || finder.is_match(text))
    }

    pub fn may_touch(&self, finding: &InSync) -> bool {
        [finding.target(), finding.account().unwrap_or_default()].into_iter().any(|text| {
            let is_in = |finder: &AhoCorasick| {
                text.len() >= finder.min_pattern_len() && finder.is_match(text)
            };
            self.finder.as_ref().is_some_and(is_in)
                || (self.has_short_secret && self.secrets.contains(&text.to_ascii_lowercase()))
        })
    }

    pub fn text(&self, text: &mut String) {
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

    pub fn finding(&self, finding: &mut Finding) {
        if self.secrets.is_empty() && witnesses(finding).all(|witness| witness.context.is_empty()) {
            return;
        }
        let mut hidden_bounds = BTreeSet::new();
        for document in documents(finding) {
            if document.may_hold(&|text| self.may_be_in(text)) {
                let mut value = document.value().into_owned();
                edit_strings(&mut value, "", &|_, text| self.text(text));
                keys_with_hidden_bounds(&value, &mut hidden_bounds);
                *document = Json::of_text(&value.to_string().into());
            }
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
        let remarks = finding.notes.iter_mut().chain(&mut finding.warnings);
        for text in remarks.chain([&mut finding.target]).chain(places) {
            self.text(text);
        }
    }

    /// Of a document that is sensitive as a whole, only the words of the policy language are left.
    pub fn blot_out(&self, finding: &mut Finding) {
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
        for document in documents(finding) {
            let mut value = document.value().into_owned();
            if !value.is_string() {
                edit_strings(&mut value, "", &edit);
                *document = value.into();
            }
        }
        for stored in &mut finding.stored {
            edit_json_text(&mut stored.text, &edit);
        }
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
