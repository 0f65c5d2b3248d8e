//! The findings of the changes that belong to no target.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::bounds::{self, Principals};
use crate::compare::aws::{Context, compare_documents};
use crate::finding::{Cause, Change, Direction, Finding, Status, Tag};
use crate::inventory::aws::{Content, Document, PLACEHOLDER, SOME_ACCOUNT};
use crate::inventory::{Attribute, Bearing, OtherChange, PolicyUse, Risk};
use crate::policy::aws::Scope;
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::util::{Pair, Which};

/// A longer value is shown by its length. The JSON report has it whole.
const MAX_SHOWN_BYTES: usize = 1000;

pub fn finding(cx: &Context<'_>, change: &OtherChange) -> Finding {
    let mut finding = match &change.bearing {
        Bearing::Policy { used_as, contents } => plain_policy(cx, change, *used_as, contents),
        Bearing::Unchecked { reason, risks } => {
            let mut finding = with_values(change, Status::Unchecked);
            finding.notes.push(format!("{reason}\nhint: review this change by hand"));
            for risk in risks {
                add_risk(cx, change, risk, &mut finding);
            }
            let possible: BTreeSet<_> = finding.possible_tags.drain(..).collect();
            finding
                .possible_tags
                .extend(possible.into_iter().filter(|tag| !finding.tags.contains(tag)));
            finding.tags_bounded = true;
            finding
        }
        Bearing::Closes => {
            let mut finding = with_values(change, Status::Narrower);
            finding.notes.push("it only removes a grant or adds a restriction".to_owned());
            finding
        }
        Bearing::Inert => {
            let mut finding = with_values(change, Status::Changed);
            finding
                .notes
                .push("this kind of policy neither grants nor restricts access".to_owned());
            Finding { not_wider: true, ..finding }
        }
    };
    finding.origin = change.origin.clone();
    finding.cause = match finding.status {
        Status::Error => None,
        Status::Equivalent => finding.spelling_only.then_some(Cause::Spelling),
        _ => Some(Cause::Code),
    };
    finding
}

/// A finding that shows the attributes. Its fingerprint covers their true values.
fn with_values(change: &OtherChange, status: Status) -> Finding {
    let mut finding = Finding::new(&change.name, &change.resource_type, status);
    let shown = |attribute: &Attribute, which: Which| match &attribute.values[which] {
        Value::Null => Value::Null,
        _ if attribute.is_sensitive => "(sensitive)".into(),
        value => value.clone(),
    };
    for attribute in &change.attributes {
        let [first, second] = Which::BOTH.map(|which| match shown(attribute, which) {
            Value::Null => None,
            value => Some(Value::from(format!("{} = {}", attribute.name, in_one_line(&value)))),
        });
        if attribute.differs() {
            finding.changes.push(Change::of_values(None, [first, second]));
        }
    }
    if !change.attributes.is_empty() {
        [finding.first, finding.second] = Which::BOTH.map(|which| {
            let values = change.attributes.iter().map(|own| (own.name.clone(), shown(own, which)));
            Some(Value::from_iter(values).into())
        });
    }
    let mut canonical = Which::BOTH.map(|which| {
        let mut values: Value = change
            .attributes
            .iter()
            .map(|own| (own.name.clone(), own.values[which].clone()))
            .collect();
        values.sort_all_objects();
        values.to_string()
    });
    canonical[Which::Second].extend(change.attributes.iter().map(|own| own.inputs.as_str()));
    finding.seal(&canonical.map(String::into_bytes));
    finding
}

fn in_one_line(value: &Value) -> String {
    // A document in a string reads better as itself.
    let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let text =
        inner.filter(|own| own.is_object() || own.is_array()).as_ref().unwrap_or(value).to_string();
    if text.len() > MAX_SHOWN_BYTES { format!("({} bytes)", text.len()) } else { text }
}

fn add_risk(cx: &Context<'_>, change: &OtherChange, risk: &Risk, finding: &mut Finding) {
    let possible: &[Tag] = match risk {
        Risk::Inside => &[],
        Risk::Unblocks => &[Tag::DenyLifted],
        Risk::Permissions => &[Tag::Admin, Tag::Escalation, Tag::BroadData],
        Risk::Anything => &Tag::ALL,
        Risk::Grantees(values) => {
            let statements: Vec<_> = values.iter().filter_map(|value| grant_to(value)).collect();
            let is_open = |value: &String| value.contains(PLACEHOLDER) && grant_to(value).is_none();
            let unnamed = statements.is_empty() || values.iter().any(is_open);
            let policy = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
            let granted = Content::Policy(Document::new(policy, &*change.name));
            let scope = Scope::new(None, None, change.account.as_deref());
            let judged = compare_documents(cx, &change.name, [&Content::Missing, &granted], &scope);
            for tag in
                [Tag::Public, Tag::External].into_iter().filter(|tag| judged.tags.contains(tag))
            {
                finding.tag(tag);
            }
            if unnamed || judged.status != Status::Wider {
                &[Tag::Public, Tag::External]
            } else {
                &[]
            }
        }
    };
    finding.possible_tags.extend(possible);
}

/// A statement that lets in whom a value names, so that the tags can be decided as for any policy.
fn grant_to(value: &str) -> Option<Value> {
    let statement = |principal: &str| json!({ "Effect": "Allow", "Principal": { "AWS": principal }, "Action": "sqs:SendMessage", "Resource": "*" });
    match Arn::parse(value) {
        None if value == "*" || value.eq_ignore_ascii_case("all") => Some(statement("*")),
        None if is_account_id(value) => Some(statement(value)),
        Some(arn) if arn.service == "organizations" => {
            let mut statement = statement("*");
            statement["Condition"] = json!({ "StringEquals": { "aws:PrincipalOrgID": arn.resource.split('/').nth(1)? } });
            Some(statement)
        }
        Some(arn)
            if is_account_id(arn.account)
                && matches!(arn.service, "iam" | "quicksight" | "sts") =>
        {
            Some(statement(arn.account))
        }
        _ => None,
    }
}

fn plain_policy(
    cx: &Context<'_>,
    change: &OtherChange,
    used_as: PolicyUse,
    contents: &Pair<Content>,
) -> Finding {
    let mut has_principal = false;
    for content in contents {
        content
            .each_document(&mut |document| has_principal |= document.text.contains("Principal\""));
    }
    let principals = match used_as {
        PolicyUse::Resource => Principals::Named,
        PolicyUse::Limit if has_principal => Principals::Named,
        PolicyUse::Limit | PolicyUse::Identity => Principals::Implied,
    };
    let [mut before, mut after] = contents.clone();
    if used_as == PolicyUse::Limit && after != Content::Missing {
        // Without a limit, nothing is held back.
        for side in [&mut before, &mut after] {
            if matches!(side, Content::Missing | Content::NoPolicy) {
                *side = bounds::everything(principals);
            }
        }
    }
    let compared = |after: &Content, owner: Option<&str>| {
        let mut finding =
            compare_documents(cx, &change.name, [&before, after], &Scope::new(None, None, owner));
        if used_as == PolicyUse::Limit {
            // A limit lets nobody in by itself.
            let lifted = if finding.has_witness(Direction::Wider) {
                vec![Tag::DenyLifted]
            } else {
                Vec::new()
            };
            (finding.tags, finding.possible_tags) = (lifted, Vec::new());
            finding.tags_bounded = false;
        }
        finding
    };
    let mut finding = compared(&after, change.account.as_deref());
    finding.kind.clone_from(&change.resource_type);
    if finding.status == Status::Unknown {
        let mut inputs = String::new();
        bounds::add_inputs(&after, &mut inputs);
        bounds::cover_inputs(&mut finding, inputs);
        bounds::widen(&mut after, principals);
        bounds::bound_by(
            &mut finding,
            &compared(&after, change.account.as_deref().or(Some(SOME_ACCOUNT))),
        );
    }
    Finding { account: change.account.clone(), ..finding }
}
