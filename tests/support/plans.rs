//! Small plans in the shape that Terraform writes.

use serde_json::{Value, json};

use super::moto::Account;
use super::{Room, Run};

/// A resource's address, and its values before and after.
pub type Change = (&'static str, Value, Value);

pub fn plan_of(changes: &[Change]) -> Value {
    let resources = changes.iter().map(|(address, before, after)| {
        let (of, name) = address.split_once('.').unwrap();
        let action = match (before.is_null(), after.is_null()) {
            (true, _) => "create",
            (_, true) => "delete",
            _ if before == after => "no-op",
            _ => "update",
        };
        let expressions: serde_json::Map<_, _> = after
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| {
                (
                    name.clone(),
                    json!({
                        "constant_value": value,
                    }),
                )
            })
            .collect();
        let change = json!({
            "actions": [action],
            "before": before,
            "after": after,
            "after_unknown": {},
        });
        (
            json!({
                "address": address,
                "mode": "managed",
                "type": of,
                "name": name,
                "change": change,
            }),
            json!({ "address": address, "expressions": expressions }),
        )
    });
    let (changes, configuration): (Vec<_>, Vec<_>) = resources.unzip();
    json!({
        "format_version": "1.2",
        "future_field": [1],
        "resource_changes": changes,
        "configuration": { "root_module": { "resources": configuration } },
    })
}

pub fn judge(room: &Room, changes: &[Change], flags: &str) -> Run {
    Run::of(
        &mut room.poldrift(&format!("plan - --format json {flags}")),
        &plan_of(changes).to_string(),
    )
}

pub fn kept(address: &'static str, values: Value) -> Change {
    (address, values.clone(), values)
}

pub fn role(account: &str) -> Change {
    kept(
        "aws_iam_role.r",
        json!({
            "name": "r",
            "arn": format!("arn:aws:iam::{account}:role/r"),
            "assume_role_policy": Account::trust().to_string(),
        }),
    )
}

pub fn attach(arn: &str) -> Change {
    ("aws_iam_role_policy_attachment.a", json!(null), json!({ "role": "r", "policy_arn": arn }))
}

pub fn inline(before: &Value, after: &Value) -> Change {
    let values = |document: &Value| {
        if document.is_null() {
            json!(null)
        } else {
            json!({ "role": "r", "name": "own", "policy": document.to_string() })
        }
    };
    ("aws_iam_role_policy.own", values(before), values(after))
}
