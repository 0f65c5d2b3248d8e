//! What each service does for a resource that has no policy.

use serde_json::{Value, json};

use super::kind::Kind;
use super::scope::Scope;

/// The documents that "no policy" may mean, the usual one first. None where it grants nothing.
pub fn documents(scope: &Scope) -> Vec<String> {
    let statements = match (scope.kind(), scope.owner()) {
        (Some(Kind::Efs), _) => vec![open_file_system()],
        (Some(Kind::Sns), Some(owner)) => {
            vec![topic(owner, None), topic(owner, Some("SNS:Receive"))]
        }
        (Some(Kind::Kms), Some(owner)) => vec![json!({
            "Effect": "Allow", "Principal": { "AWS": owner }, "Action": "kms:*", "Resource": "*"
        })],
        _ => Vec::new(),
    };
    statements.iter().map(document).collect()
}

fn document(statement: &Value) -> String {
    json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string()
}

/// The ARN of a REST API, or one that stands for it.
pub fn api_arn(scope: &Scope) -> &str {
    scope.resource().unwrap_or("arn:aws:execute-api:us-east-1:000000000000:example")
}

/// What no policy comes to, for a REST API whose methods ask for no credentials.
pub fn open_api(scope: &Scope) -> String {
    let statement = json!({
        "Effect": "Allow",
        "Principal": "*",
        "Action": "execute-api:Invoke",
        "Resource": format!("{}/*/*/*", api_arn(scope)),
    });
    document(&statement)
}

/// Whether the default names the owner, and so cannot be told without it.
pub fn needs_owner(kind: Kind) -> bool {
    matches!(kind, Kind::Sns | Kind::Kms)
}

/// The key that is `true` for every client that the default of EFS lets in.
pub const VIA_MOUNT_TARGET: &str = "elasticfilesystem:AccessedViaMountTarget";

fn open_file_system() -> Value {
    json!({
        "Effect": "Allow",
        "Principal": { "AWS": "*" },
        "Action": [
            "elasticfilesystem:ClientMount",
            "elasticfilesystem:ClientWrite",
            "elasticfilesystem:ClientRootAccess",
        ],
        "Condition": { "Bool": { VIA_MOUNT_TARGET: "true" } },
    })
}

/// Older topics were created with one more action.
fn topic(owner: &str, retired_action: Option<&'static str>) -> Value {
    let actions = [
        "SNS:GetTopicAttributes",
        "SNS:SetTopicAttributes",
        "SNS:AddPermission",
        "SNS:RemovePermission",
        "SNS:DeleteTopic",
        "SNS:Subscribe",
        "SNS:ListSubscriptionsByTopic",
        "SNS:Publish",
    ];
    json!({
        "Effect": "Allow",
        "Principal": { "AWS": "*" },
        "Action": actions.into_iter().chain(retired_action).collect::<Vec<_>>(),
        "Condition": { "StringEquals": { "AWS:SourceOwner": owner } },
    })
}
