//! A policy in a file: as the console shows it, or as a tool handed it over.

use std::collections::BTreeMap;

use crate::inventory::aws::Document;
use crate::source::input::{Input, without_comments};
use crate::util::json::{Node, TextError};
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
pub fn open(path: &std::path::Path) -> anyhow::Result<Option<Document>> {
    read(&Input::read_at_most(path, MAX_POLICY_BYTES)?).map_err(anyhow::Error::msg)
}

/// `None` if the file says `null`: there is no policy.
pub fn read(input: &Input) -> Result<Option<Document>, String> {
    if input.text.len() > MAX_POLICY_BYTES {
        return Err(format!(
            "{} is over {} MiB, too large for a policy; check that it is the right file",
            input.label,
            MAX_POLICY_BYTES >> 20
        ));
    }
    if input.is_yaml() {
        let text = serde_json::to_string_pretty(&input.yaml().map_err(|error| error.to_string())?)
            .unwrap_or_default();
        return read_json(&text, &format!("{} (as JSON)", input.label));
    }
    read_json(&input.text, &input.label)
}

fn read_json(text: &str, label: &str) -> Result<Option<Document>, String> {
    let text = percent_decoded(text);
    let text = if Node::parse(&text).is_ok() { text } else { without_comments(&text) };
    match Node::parse(&text) {
        Ok(root) if root.is_null() || root.items().is_some_and(|items| items.is_empty()) => {
            Ok(None)
        }
        Ok(root) => Ok(Some(match unwrapped(root, 4) {
            Some(inner) => Document::new(inner, format!("the policy inside {label}")),
            None => Document::new(text, label),
        })),
        Err(error) => Err(error.in_place(label)),
    }
}

/// The policy inside a string or an envelope. `None` if `node` is neither.
fn unwrapped(node: Node<'_>, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    if let Some(text) = node.string() {
        let text = percent_decoded(&text);
        return Node::parse(&text).ok().and_then(|inner| unwrapped(inner, depth)).or(Some(text));
    }
    let members =
        node.members().filter(|members| members.iter().all(|member| member.key != "Statement"))?;
    let inner = members.iter().find(|member| ENVELOPES.contains(&&*member.key))?.value;
    Some(unwrapped(inner, depth).unwrap_or_else(|| inner.text().to_owned()))
}

/// Fills each `${name}` that the settings define. One that is left and cannot be a policy variable,
/// since those have a colon, is an error.
pub fn fill_template(
    input: &mut Input,
    variables: &BTreeMap<String, String>,
) -> Result<(), String> {
    for (name, value) in variables {
        let quoted = serde_json::Value::from(value.as_str()).to_string();
        input.text = input.text.replace(&format!("${{{name}}}"), &quoted[1..quoted.len() - 1]);
    }
    let text =
        if input.text.contains("${") { without_comments(&input.text) } else { String::new() };
    let unfilled = template_variables(&text).find(|(_, name)| !variables.contains_key(*name));
    unfilled.map_or(Ok(()), |(at, name)| {
        let message = format!(
            "the template variable ${{{name}}} is not filled; set it under [variables] in \
             poldrift.toml"
        );
        Err(TextError::at(&text, at, message).in_place(&input.label))
    })
}

/// Each `${name}` that cannot be a policy variable, with its place.
pub fn template_variables(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let name = |at: usize| {
        let rest = &text[at + 2..];
        let (name, after) = rest.split_at(
            rest.find(|letter: char| !(letter.is_alphanumeric() || "_.-".contains(letter)))?,
        );
        (!name.is_empty() && after.starts_with('}')).then_some((at, name))
    };
    text.match_indices("${").filter_map(move |(at, _)| name(at))
}
