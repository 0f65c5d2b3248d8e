//! The resource policies of secrets. Their values are never read.

use serde_json::json;

use super::content::{Listed, optional, with_shares};
use super::failure::{Class, Reply};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::api::SECRETSMANAGER;

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let mut listed = Vec::new();
    for secret in client.list(&SECRETSMANAGER, "ListSecrets", json!({}), "/SecretList").await? {
        let arn = secret.optional_text("/ARN")?.map(str::to_owned);
        listed.push(Listed { arn, ..Listed::named(secret.text("/Name")?) });
    }
    Ok(listed)
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    let input = json!({ "SecretId": name });
    let own = match client.send(&SECRETSMANAGER, "GetResourcePolicy", input).await {
        Err(failure) if failure.is(&["ResourceNotFoundException"]) => {
            return Ok(Content::Missing.into());
        }
        // The code is the same for other states, and only AWS's message names this one.
        Err(failure)
            if failure.is(&["InvalidRequestException"])
                && failure.aws_message.contains("delet") =>
        {
            let notes = vec!["it is scheduled for deletion".to_owned()];
            return Ok(Entry { notes, ..Content::Missing.into() });
        }
        reply => reply?,
    };
    let arn = own.text("/ARN")?;
    let content = optional(own.optional_text("/ResourcePolicy")?);
    Ok(with_shares(content, shares(client, arn).await?).with_arn(Some(arn)))
}

/// The name and text of each policy that sharing the secret has added.
async fn shares(client: &RegionClient, arn: &str) -> Reply<Vec<(String, String)>> {
    let input = json!({ "SecretId": arn });
    let listing = client.list(&SECRETSMANAGER, "ListResourcePolicies", input, "/ResourcePolicies");
    let named = match listing.await {
        Err(failure) if failure.class == Class::Unsupported => Vec::new(),
        named => named?,
    };
    let mut shares = Vec::new();
    for policy in &named {
        let name = policy.text("/PolicyName")?;
        if name != "default" {
            let input = json!({ "SecretId": arn, "PolicyName": name });
            let reply = client.send(&SECRETSMANAGER, "GetResourcePolicy", input).await?;
            shares.push((name.to_owned(), reply.text("/ResourcePolicy")?.to_owned()));
        }
    }
    Ok(shares)
}
