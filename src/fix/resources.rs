//! Restores the one policy of a resource.

use serde_json::{Value, json};

use super::lambda::statements;
use super::repair::Repair;
use super::script::{Call, Steps, one_line};
use crate::inventory::aws::{Claim, Content, DeclaredSet};
use crate::policy::aws::{Scope, defaults};
use crate::service::share::{self, OwnPart};
use crate::service::{Command, PolicyChange, Subject};

pub fn policy(
    repair: &Repair<'_>,
    put: fn(&Subject<'_>, &str) -> Command,
    delete: fn(&Subject<'_>) -> Command,
    steps: &mut Steps,
) {
    let command = match own_text(repair, steps) {
        Some(text) => put(&repair.subject(), &text),
        None => delete(&repair.subject()),
    };
    add(repair, &command, steps);
}

pub fn put_only(repair: &Repair<'_>, put: fn(&Subject<'_>, &str) -> Command, steps: &mut Steps) {
    match own_text(repair, steps) {
        Some(text) => add(repair, &put(&repair.subject(), &text), steps),
        None => steps.comment(&format!(
            "AWS has no call that removes the policy of a {}; declare one that allows nothing.",
            repair.target.target_type.row().noun
        )),
    }
}

pub fn by_commands(
    repair: &Repair<'_>,
    commands: fn(&Subject<'_>, PolicyChange<'_>) -> Vec<Command>,
    steps: &mut Steps,
) {
    if matches!(repair.declared.content, Content::Statements(_)) && !repair.prune {
        steps.comment("Statements that no source declares are kept; --prune removes them.");
    }
    let declared = own_text(repair, steps);
    let change = PolicyChange { live: live_text(repair), declared: declared.as_deref() };
    for command in commands(&repair.subject(), change) {
        add(repair, &command, steps);
    }
}

fn add(repair: &Repair<'_>, command: &Command, steps: &mut Steps) {
    if let Some(remark) = command.remark {
        steps.comment(remark);
    }
    let mut call = repair.command(command);
    if let Some((option, look_up)) = &command.looked_up {
        let look_up = repair.command(look_up).raw("--output text").into_variable("present");
        steps.call(held_if_implied(repair, look_up));
        call = call.raw(&format!("--{option} \"$present\""));
    }
    steps.call(held_if_implied(repair, call));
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
    match own_text(repair, steps).or_else(default) {
        Some(text) => add(repair, &put(&subject, &text), steps),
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

fn live_text<'a>(repair: &Repair<'a>) -> Option<&'a str> {
    if let Content::Policy(live) = &repair.live.content { Some(&live.text) } else { None }
}

fn declared_text(repair: &Repair<'_>) -> Option<String> {
    if let Content::Statements(declared) = &repair.declared.content {
        return merged_statements(repair, declared);
    }
    let Content::Policy(document) = &repair.declared.content else { return None };
    Some(one_line(&document.text))
}

/// Statements that are declared one by one, with the live ones that are not this source's to remove.
fn merged_statements(
    repair: &Repair<'_>,
    declared: &DeclaredSet<String, Content>,
) -> Option<String> {
    let mut all: Vec<_> = statements(&repair.declared.content).into_values().collect();
    if !(declared.exact && repair.prune) {
        let is_other =
            |live: &Value| live["Sid"].as_str().is_none_or(|sid| !declared.items.contains_key(sid));
        all.extend(statements(&repair.live.content).into_values().filter(is_other));
    }
    let document = json!({ "Version": "2012-10-17", "Statement": all });
    if all.is_empty() { None } else { Some(one_line(&document.to_string())) }
}

/// The declared policy without the statements of a RAM share, which would outlive the share if
/// they were written into the resource's own policy.
fn own_text(repair: &Repair<'_>, steps: &mut Steps) -> Option<String> {
    let declared = declared_text(repair)?;
    let own = match share::own_part(&declared, live_text(repair)) {
        OwnPart::Whole => return Some(declared),
        OwnPart::Rest(own) => Some(own),
        OwnPart::Nothing => None,
    };
    steps.comment("The statements of a RAM share are left out; restore a share in RAM.");
    own
}

/// Where a source declares the resource and is silent on its policy, the policy may be another's.
fn held_if_implied(repair: &Repair<'_>, call: Call) -> Call {
    if repair.declared.claim == Claim::Implied { repair.removal(call) } else { call }
}
