//! Tells what a file holds, by its parsed keys. A word that merely occurs in it tells nothing.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::aws::{authorization, policy_file};
use super::azure;
use super::cloudformation::template;
use super::input::{Input, without_comments};
use super::terraform::PLAN_MEMBERS;
use crate::util::Problem;
use crate::util::json::{Node, has_unicode_escape};

/// The top-level keys of a state. A plan has some of them too.
const STATE_KEYS: [&str; 3] = ["format_version", "terraform_version", "lineage"];
/// The first key of each line of `terraform plan -json`.
const EVENT_KEY: &str = "@level";

/// What `terraform plan` prints for people.
const FOR_PEOPLE: [&str; 2] = [" will perform the following actions:", "No changes. "];

/// How deep to look for a policy inside another document.
const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub enum Format {
    /// A Terraform plan, or other output of `terraform plan`, whose reader says what to run instead.
    Plan,
    State,
    Azure,
    /// The output of `aws iam get-account-authorization-details`.
    AuthorizationDetails,
    /// One AWS policy, perhaps inside a reply of the AWS CLI.
    Policy,
    /// A CloudFormation template.
    Template,
    /// Some other document with a policy inside.
    HoldsPolicy,
    /// A JSON report of poldrift's.
    Report,
    /// JSON or YAML that has no policy in it.
    Other,
    Unparsed(Problem),
}

impl Format {
    fn description(&self) -> &'static str {
        match self {
            Self::Plan => "a Terraform plan",
            Self::State => "a Terraform state",
            Self::Azure => "Azure objects",
            Self::AuthorizationDetails => "IAM's authorization details",
            Self::Policy => "an AWS policy",
            Self::Template => "a CloudFormation template",
            Self::HoldsPolicy => "another document with a policy inside",
            Self::Report => "a poldrift report",
            Self::Other => "a file with no policy",
            Self::Unparsed(_) => "neither JSON nor YAML",
        }
    }
}

pub fn format(input: &Input) -> Format {
    let format = terraform(input).unwrap_or_else(|| match input.to_json() {
        Ok(json) => Node::parse(&json).map_or(Format::Other, |root| of_document(root, input)),
        Err(_) if let Some(format) = tagged_yaml(input) => format,
        Err(problem) => {
            // A policy may be percent-encoded, and a template need not be valid before it is filled.
            if is_policy(input) { Format::Policy } else { Format::Unparsed(problem) }
        }
    });
    tracing::info!("{} is taken for {}", input.label, format.description());
    format
}

/// The format, if Terraform wrote the file. A plan may be large, cut short or among a wrapper's log
/// lines, so this reads only as far as the first key that tells.
pub fn terraform(input: &Input) -> Option<Format> {
    let text = input.text.trim_start();
    if !may_be_terraforms(text) {
        return None;
    }
    let (mut is_terraforms, mut has_plan_key) = (false, false);
    for key in top_level_keys(text) {
        is_terraforms |= STATE_KEYS.contains(&key.as_str());
        has_plan_key |= PLAN_MEMBERS.contains(&key.as_str());
        if (is_terraforms && has_plan_key) || key == EVENT_KEY {
            return Some(Format::Plan);
        }
    }
    let is_whole = Node::parse(text).is_ok();
    if is_terraforms {
        // A plan that is cut short has only the keys of a state.
        return Some(if is_whole { Format::State } else { Format::Plan });
    }
    if is_whole {
        return None;
    }
    let starts_plan = |(at, _)| {
        top_level_keys(&text[at..])
            .next()
            .is_some_and(|key| key == STATE_KEYS[0] || key == EVENT_KEY)
    };
    let is_for_people = |line: &str| FOR_PEOPLE.iter().any(|words| line.contains(words));
    let is_plan = text.match_indices('{').any(starts_plan)
        || (!is_policy(input) && text.lines().any(is_for_people));
    is_plan.then_some(Format::Plan)
}

/// A quick test that spares a folder's many policies the closer look. An escape may hide a key.
fn may_be_terraforms(text: &str) -> bool {
    static SIGNS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let keys = STATE_KEYS.join("|");
        Regex::new(&format!("{keys}|{EVENT_KEY}|{}", FOR_PEOPLE.join("|"))).ok()
    });
    has_unicode_escape(text) || SIGNS.as_ref().is_none_or(|signs| signs.is_match(text))
}

fn of_document(root: Node<'_>, input: &Input) -> Format {
    let has = |key| root.get(key).is_some();
    if has("Statement") {
        Format::Policy
    } else if is_template(root) {
        Format::Template
    } else if authorization::is_details(root) {
        Format::AuthorizationDetails
    } else if has("version") && has("command") && has("findings") {
        Format::Report
    } else if azure::shape::is_azure(root) {
        Format::Azure
    } else if is_policy(input) {
        Format::Policy
    } else if has_statement_inside(root, MAX_DEPTH) {
        Format::HoldsPolicy
    } else {
        Format::Other
    }
}

/// Whether a file lists the artifacts of a cloud assembly.
pub fn is_assembly_manifest(input: &Input) -> bool {
    let root =
        input.to_json().ok().and_then(|json| serde_json::from_str::<serde_json::Value>(&json).ok());
    root.is_some_and(|root| root["version"].is_string() && root["artifacts"].is_object())
}

fn is_template(root: Node<'_>) -> bool {
    let has_type = |resource: Node<'_>| {
        resource.get("Type").and_then(Node::string).is_some_and(|name| name.contains("::"))
    };
    root.each_member().any(|member| match &*member.key {
        "AWSTemplateFormatVersion" | "TemplateBody" => true,
        "Resources" => {
            let mut resources = member.value.each_member().peekable();
            (member.value.is_object() && resources.peek().is_none())
                || resources.any(|own| own.key.starts_with("Fn::") || has_type(own.value))
        }
        _ => false,
    })
}

/// The format of YAML that has tags, which only a template may have.
fn tagged_yaml(input: &Input) -> Option<Format> {
    if !input.is_yaml() {
        return None;
    }
    match template::yaml(input) {
        Ok(root) => {
            Node::parse(&root.to_string()).is_ok_and(is_template).then_some(Format::Template)
        }
        // Its reader then names the fault, and not the first tag.
        Err(_) => {
            let has_resources = input.text.lines().any(|line| line.starts_with("Resources:"));
            has_resources.then_some(Format::Template)
        }
    }
}

/// Whether `Statement` is a top-level key, inside any envelope, and even if the rest is not valid.
fn is_policy(input: &Input) -> bool {
    let has_statement = |text: &str| top_level_keys(text).any(|key| key == "Statement");
    match policy_file::read(input) {
        Ok(document) => document.is_some_and(|document| has_statement(&document.text)),
        Err(_) if input.is_yaml() => {
            input.text.lines().any(|line| line.trim_start().starts_with("Statement:"))
        }
        Err(_) => has_statement(&without_comments(&input.text)),
    }
}

fn has_statement_inside(node: Node<'_>, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    node.each_member()
        .any(|member| member.key == "Statement" || has_statement_inside(member.value, depth))
        || node.items().into_iter().flatten().any(|item| has_statement_inside(item, depth))
}

/// The keys of the object that starts `text`, up to its end or its first fault.
fn top_level_keys(text: &str) -> impl Iterator<Item = String> {
    let mut rest = text.trim_start().strip_prefix('{').unwrap_or_default();
    std::iter::from_fn(move || {
        if let Some(value) = rest.trim_start().strip_prefix(':') {
            let (IgnoredAny, after) = first_value(value)?;
            rest = after.trim_start().strip_prefix(',')?;
        }
        let (key, after) = first_value(rest)?;
        rest = after;
        Some(key)
    })
}

/// The JSON value that starts `text`, and what follows it.
fn first_value<T: DeserializeOwned>(text: &str) -> Option<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_tell_the_format_and_values_do_not() {
        let cases = [
            (r#"{"format_version": "1.2", "planned_values": {}}"#, "a Terraform plan"),
            (
                r#"{"configuration": {}, "format_version": "1.2", "prior_state": {}}"#,
                "a Terraform plan",
            ),
            (r#"{"format_version": "1.2", "variables": {"#, "a Terraform plan"),
            ("12:00 INFO run\n[unit] {\"format_version\": \"1.2\"}\n", "a Terraform plan"),
            (r#"{"format_version": "1.0", "values": {}}"#, "a Terraform state"),
            (r#"{"configuration": {"lineage": 1}}"#, "a file with no policy"),
            (r#"["arn:aws:iam::111122223333:policy/CustomPolicyRule"]"#, "a file with no policy"),
            (r#"{"Statement": {"Condition": {"X": {"lineage": "policyRule"}}}}"#, "an AWS policy"),
            ("# No changes. Ever.\nStatement: []", "an AWS policy"),
            (r#"{"Policy": "{\"Statement\": []}"}"#, "an AWS policy"),
            (r#"{"Version": "2012-10-17", "Statement": ${statements}}"#, "an AWS policy"),
            (r#"{"Resources": {"P": {"Statement": []}}}"#, "another document with a policy inside"),
            ("// Ours\n{\"properties\": {\"policyRule\": {}}}", "Azure objects"),
            (r#"{"Resources": {"Q": {"Type": "AWS::SQS::Queue"}}}"#, "a CloudFormation template"),
            (
                "Resources:\n  Q: {Type: AWS::SQS::Queue, Condition: !Ref A}",
                "a CloudFormation template",
            ),
            ("{", "neither JSON nor YAML"),
        ];
        for (text, expected) in cases {
            let input = Input { label: "a".to_owned(), text: text.to_owned() };
            assert_eq!(format(&input).description(), expected, "{text}");
        }
    }
}
