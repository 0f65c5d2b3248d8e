//! The resource policies of secrets. Their values are never read.

use serde_json::json;

use super::content::{Listed, RAM_POLICY, optional, scheduled_for_deletion, with_shares};
use super::failure::{Class, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::Items;
use crate::service::api::SECRETSMANAGER;

const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let mut listed = Vec::new();
    for secret in
        client.list(&SECRETSMANAGER, "ListSecrets", json!({}), Items::List("/SecretList")).await?
    {
        let arn = secret.optional_text("/ARN")?.map(str::to_owned);
        listed.push(Listed { arn, ..Listed::named(secret.text("/Name")?) });
    }
    Ok(listed)
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    let input = json!({ "SecretId": name });
    let own = match client.send(&SECRETSMANAGER, "GetResourcePolicy", input).await {
        Err(failure) if failure.is(NOT_FOUND) => {
            return Ok(Content::Missing.into());
        }
        // The code is the same for other states, and only AWS's message names this one.
        Err(failure)
            if failure.is(&["InvalidRequestException"])
                && failure.aws_message.contains("delet") =>
        {
            return Ok(scheduled_for_deletion());
        }
        reply => reply?,
    };
    let arn = own.text("/ARN")?;
    let text = own.optional_text("/ResourcePolicy")?;
    let mut shares = Vec::new();
    let listed = other_policy_names(client, arn).await?;
    // Only AWS adds policies beside the default, and RAM's is the only one that it documents.
    for name in listed.clone().unwrap_or_else(|| vec![RAM_POLICY.to_owned()]) {
        let input = json!({ "SecretId": arn, "PolicyName": name });
        let reply = client.send(&SECRETSMANAGER, "GetResourcePolicy", input).await;
        // An endpoint that knows no named policies gives the default again.
        if let Some(reply) = unless(reply, NOT_FOUND)?
            && reply.optional_text("/ResourcePolicy")? != text
        {
            shares.push((name, reply.text("/ResourcePolicy")?.to_owned()));
        }
    }
    let mut entry = with_shares(optional(text), shares).with_arn(Some(arn));
    if listed.is_none() {
        entry.notes.push(format!("only the policies named default and {RAM_POLICY} were read"));
    }
    Ok(entry)
}

/// The policies that the secret may have beside its own. Sharing it adds one. `None` if the
/// credentials may not list them.
async fn other_policy_names(client: &RegionClient, arn: &str) -> Reply<Option<Vec<String>>> {
    let input = json!({ "SecretId": arn });
    match client
        .list(&SECRETSMANAGER, "ListResourcePolicies", input, Items::List("/ResourcePolicies"))
        .await
    {
        Err(failure) if failure.class == Class::Unsupported => Ok(Some(Vec::new())),
        Err(failure) if failure.class == Class::Denied => {
            client.warn(
                "secretsmanager:ListResourcePolicies is denied, so of each secret only its own \
                 policy and that of a RAM share were read\n\
                  hint: allow that action to rule out others",
            );
            Ok(None)
        }
        policies => {
            let mut names = Vec::new();
            for policy in policies? {
                names.push(policy.text("/PolicyName")?.to_owned());
            }
            names.retain(|name| name != "default");
            Ok(Some(names))
        }
    }
}
