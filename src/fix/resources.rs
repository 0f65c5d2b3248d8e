//! Restores the one policy of a resource.

use serde_json::{Value, json};

use super::repair::Repair;
use super::script::{Call, Steps, one_line};
use crate::inventory::aws::{Claim, Content};
use crate::policy::aws::{Scope, defaults};
use crate::service::{Command, Subject};

pub fn policy(
    repair: &Repair<'_>,
    put: fn(&Subject<'_>, &str) -> Command,
    delete: fn(&Subject<'_>) -> Command,
    steps: &mut Steps,
) {
    let command = match declared_text(repair) {
        Some(text) => put(&repair.subject(), &text),
        None => delete(&repair.subject()),
    };
    steps.call(held_if_implied(repair, repair.command(&command)));
}

pub fn policy_or_default(
    repair: &Repair<'_>,
    put: fn(&Subject<'_>, &str) -> Command,
    resource: fn(&Subject<'_>) -> String,
    steps: &mut Steps,
) {
    let subject = repair.subject();
    let default = || {
        let kind = repair.target.target_type.row().policy;
        let scope = Scope::new(kind, Some(repair.arn), repair.target.owner());
        let mut document: Value =
            serde_json::from_str(defaults::documents(&scope).first()?).ok()?;
        document["Statement"][0]["Resource"] = resource(&subject).into();
        Some(document.to_string())
    };
    match declared_text(repair).or_else(default) {
        Some(text) => steps.call(held_if_implied(repair, repair.command(&put(&subject, &text)))),
        None => steps.by_hand(),
    }
}

/// SQS names a queue by a URL, which must be asked for.
pub fn queue(repair: &Repair<'_>, steps: &mut Steps) {
    let get_url = repair
        .call("sqs get-queue-url")
        .with("queue-name", &repair.target.name)
        .raw("--query QueueUrl --output text")
        .into_variable("queue_url");
    let attributes = json!({ "Policy": declared_text(repair).unwrap_or_default() });
    let put = repair
        .call("sqs set-queue-attributes")
        .raw("--queue-url \"$queue_url\"")
        .with("attributes", &attributes.to_string());
    steps.call(held_if_implied(repair, get_url));
    steps.call(held_if_implied(repair, put));
}

fn declared_text(repair: &Repair<'_>) -> Option<String> {
    let Content::Policy(document) = &repair.declared.content else { return None };
    Some(one_line(&document.text))
}

/// Where a source declares the resource and is silent on its policy, the policy may be another's.
fn held_if_implied(repair: &Repair<'_>, call: Call) -> Call {
    if repair.declared.claim == Claim::Implied { repair.removal(call) } else { call }
}
