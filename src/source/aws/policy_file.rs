//! A policy in a file: as the console shows it, or as a tool handed it over.

use crate::inventory::aws::{Content, Document};
use crate::source::input::{Input, without_comments};
use crate::util::Problem;
use crate::util::json::{JsonText, Node};
use crate::util::text::percent_decoded;

/// Far above AWS's limits, of which the highest is 32 kB.
pub const MAX_POLICY_BYTES: usize = 4 << 20;

/// The members under which the AWS CLI's replies hold a policy.
const ENVELOPES: [&str; 10] = [
    "Policy",
    "PolicyVersion",
    "Document",
    "PolicyDocument",
    "Role",
    "AssumeRolePolicyDocument",
    "Attributes",
    "Content",
    "policyText",
    "ResourcePolicy",
];

/// Reads a file that must be a policy, or say that there is none.
pub fn open(path: &std::path::Path) -> Result<Option<Document>, Problem> {
    read(&Input::read_at_most(path, MAX_POLICY_BYTES)?)
}

pub fn content(input: &Input) -> Result<Content, Problem> {
    Ok(read(input)?.map_or(Content::NoPolicy, Content::Policy))
}

/// `None` if the file says `null`: there is no policy.
pub fn read(input: &Input) -> Result<Option<Document>, Problem> {
    if input.text.len() > MAX_POLICY_BYTES {
        let cause = format!("is over {} MiB, too large for a policy", MAX_POLICY_BYTES >> 20);
        return Err(Problem::about(&input.label, cause, "check that it is the right file"));
    }
    if input.is_yaml() {
        return read_json(&input.to_json()?, &format!("{} (as JSON)", input.label));
    }
    read_json(&input.text, &input.label)
}

fn read_json(text: &str, label: &str) -> Result<Option<Document>, Problem> {
    match Node::parse(text) {
        Ok(root) => Ok(document(root, text, label)),
        Err(_) => {
            let text = without_comments(&percent_decoded(text));
            let root = Node::parse(&text).map_err(|error| Problem::in_text(label, error))?;
            Ok(document(root, &text, label))
        }
    }
}

fn document(root: Node<'_>, text: &str, label: &str) -> Option<Document> {
    if root.is_null() || root.items().is_some_and(|items| items.is_empty()) {
        return None;
    }
    Some(match unwrapped(root, 4) {
        Some(inner) => Document::new(inner, format!("the policy inside {label}")),
        None => Document::new(JsonText::around(root, text), label),
    })
}

/// The policy inside a string or an envelope. `None` if `node` is neither.
fn unwrapped(node: Node<'_>, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    if let Some(text) = node.string() {
        let text = percent_decoded(&text);
        return Node::parse(&text).ok().and_then(|inner| unwrapped(inner, depth)).or(Some(text));
    }
    if node.has_key("Statement") {
        return None;
    }
    let inner = node.each_member().find(|member| ENVELOPES.contains(&&*member.key))?.value;
    Some(unwrapped(inner, depth).unwrap_or_else(|| inner.text().to_owned()))
}
