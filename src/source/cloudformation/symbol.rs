//! Text that stands for a value which a template does not hold.
//!
//! A *stand-in* takes the place of one name, account or region, so it can hold no wildcard. An
//! *unknown* may be any text. Equal expressions give equal symbols, so two templates share them.

use std::collections::BTreeSet;
use std::fmt::Write;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::inventory::aws::{PLACEHOLDER, SOME_ACCOUNT};

pub const SOME_REGION: &str = "unknown-region";
pub const SOME_STACK: &str = "unknown-stack";
/// The six random characters that end the ARN of a secret.
pub const SOME_SUFFIX: &str = "(rand)";
/// Ends the stand-in for a name that CloudFormation makes up.
pub const GENERATED: &str = "(generated)";

/// The subject of an unknown that comes of comparing or looking up a stand-in.
pub const ENVIRONMENT: &str = "the account or region or name of the stack";

const OPEN: char = '‹';
const CLOSE: char = '›';
/// Parts an unknown's subject from the digest of what was computed from it.
const DIGEST: char = '#';

/// The unknown for a subject such as `parameter Stage`. It has no character that means something
/// in an ARN, a pattern or JSON.
pub fn unknown(subject: &str) -> String {
    let mut symbol = String::from(OPEN);
    for byte in subject.bytes() {
        if byte.is_ascii_alphanumeric() || b" -_.".contains(&byte) {
            symbol.push(char::from(byte));
        } else {
            let _ = write!(symbol, "%{byte:02X}");
        }
    }
    symbol.push(CLOSE);
    symbol
}

/// The unknown for the result of a function. `inputs` is all that the result depends on, and
/// `subject` names it unless an unknown among the inputs does.
pub fn derived(subject: &str, inputs: &Value) -> Value {
    let text = inputs.to_string();
    let own = unknown(subject);
    let subject = subjects(&text).chain(subjects(&own)).next().unwrap_or_default();
    let digest = hex::encode(&Sha256::digest(&text)[..8]);
    format!("{OPEN}{subject}{DIGEST}{digest}{CLOSE}").into()
}

pub fn has_unknown(text: &str) -> bool {
    text.contains(OPEN)
}

/// Whether the text could turn out to equal a text that is spelled differently.
pub fn is_open(text: &str) -> bool {
    has_unknown(text)
        || [SOME_ACCOUNT, SOME_REGION, SOME_STACK].iter().any(|own| text.contains(own))
}

pub fn has_symbol(text: &str) -> bool {
    is_open(text) || text.contains(GENERATED) || text.contains(SOME_SUFFIX)
}

fn subjects(text: &str) -> impl Iterator<Item = &str> {
    text.split(OPEN).skip(1).filter_map(|rest| rest.split([CLOSE, DIGEST]).next())
}

/// The subjects of the unknowns in a text, for a message.
pub fn describe(text: &str) -> String {
    let subjects: BTreeSet<_> = subjects(text)
        .map(|own| percent_decode_str(own).decode_utf8_lossy().into_owned())
        .collect();
    crate::util::text::some_of(&Vec::from_iter(subjects))
}

/// The flags that could give the unknowns in a text their values.
pub fn hint(text: &str) -> Option<&'static str> {
    if subjects(text).any(|subject| subject.starts_with("parameter ")) {
        Some("pass the value with --parameter KEY=VALUE")
    } else if subjects(text).any(|subject| subject == ENVIRONMENT) {
        Some("pass --account, --region or --stack")
    } else {
        None
    }
}

fn with_unknowns_as(text: &str, replacement: &str) -> String {
    let mut pieces = text.split(OPEN);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        result.push_str(replacement);
        result.push_str(piece.split_once(CLOSE).map_or(piece, |(_, rest)| rest));
    }
    result
}

/// The text as a guess has it.
pub fn with_placeholders(text: &str) -> String {
    with_unknowns_as(text, PLACEHOLDER)
}

/// A pattern that matches whatever the text turns out to be.
pub fn with_wildcards(text: &str) -> String {
    with_unknowns_as(text, "*")
}

/// Whether the text has nothing but unknowns, and so may be empty.
pub fn may_be_empty(text: &str) -> bool {
    with_unknowns_as(text, "").is_empty()
}

/// Turns each `{{resolve:…}}` into an unknown. CloudFormation looks those up as it deploys.
pub fn hide_dynamic_references(value: &mut Value) {
    const START: &str = "{{resolve:";
    match value {
        Value::String(text) if text.contains(START) => {
            let mut pieces = text.split(START);
            let mut result = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                match piece.split_once("}}") {
                    Some((reference, rest)) => result.extend([&unknown(reference), rest]),
                    None => result.extend([START, piece]),
                }
            }
            *text = result;
        }
        Value::Array(items) => {
            for item in items {
                hide_dynamic_references(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                hide_dynamic_references(member);
            }
        }
        _ => {}
    }
}
