//! Keeps requests within the rates that the services publish.

use std::cell::RefCell;
use std::time::Duration;

use tokio::time::Instant;

/// Requests a second, and how many may come at once.
fn rate(action: &str, region: &str) -> Option<(u32, u32)> {
    Some(match (action, region) {
        ("organizations:DescribePolicy", _) => (2, 2),
        ("sns:GetTopicAttributes", "us-east-1") => (3000, 3000),
        ("sns:GetTopicAttributes", "us-west-2" | "eu-west-1") => (900, 900),
        ("sns:GetTopicAttributes" | "sns:ListTopics", _) => (30, 30),
        ("secretsmanager:GetResourcePolicy" | "secretsmanager:ListResourcePolicies", _) => (50, 50),
        ("lambda:GetFunction" | "secretsmanager:ListSecrets", _) => (100, 100),
        ("ses:ListEmailIdentities" | "ses:GetEmailIdentityPolicies", _) => (1, 3),
        ("kinesis:ListStreams" | "dynamodb:ListStreams", _) => (5, 5),
        _ if action.starts_with("kms:") => (500, 500),
        _ if action.starts_with("lambda:") => (15, 15),
        _ if action.starts_with("organizations:") => (5, 8),
        _ => return None,
    })
}

/// For one account and region: by action, when its allowance will be whole again.
#[derive(Default)]
pub struct Quotas(RefCell<foldhash::HashMap<&'static str, Instant>>);

impl Quotas {
    /// Waits for the turn of one request.
    pub async fn wait(&self, action: &'static str, region: &str) {
        let Some((per_second, burst)) = rate(action, region) else { return };
        let (now, interval) = (Instant::now(), Duration::from_secs(1) / per_second);
        let whole_at = *self
            .0
            .borrow_mut()
            .entry(action)
            .and_modify(|at| *at = (*at).max(now) + interval)
            .or_insert(now + interval);
        tokio::time::sleep((whole_at - now).saturating_sub(interval * burst)).await;
    }
}
