//! Keys.

use serde_json::json;

use super::content::{Listed, RAM_POLICY, policy, scheduled_for_deletion, with_shares};
use super::failure::{Class, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::Items;
use crate::service::api::KMS;

const PENDING_DELETION: [&str; 2] = ["PendingDeletion", "PendingReplicaDeletion"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let keys = client.list(&KMS, "ListKeys", json!({}), Items::List("/Keys")).await?;
    let aliases = client.list(&KMS, "ListAliases", json!({}), Items::List("/Aliases")).await?;
    let mut owned_by_aws = foldhash::HashSet::default();
    let mut names = foldhash::HashMap::default();
    for alias in &aliases {
        if let Some(key) = alias.optional_text("/TargetKeyId")? {
            names.entry(key).or_insert(alias.text("/AliasName")?);
        }
        if alias.text("/AliasName")?.starts_with("alias/aws/") {
            owned_by_aws.extend(alias.optional_text("/TargetKeyId")?);
        }
    }
    let listed = |id| Listed {
        aws_owned: owned_by_aws.contains(id),
        known_as: names.get(id).map(|&name| name.to_owned()),
        ..Listed::named(id)
    };
    keys.iter().map(|key| key.text("/KeyId").map(listed)).collect()
}

pub async fn read(client: &RegionClient, id: &str) -> Reply<Entry> {
    let get = async |name: &str| -> Reply<String> {
        let input = json!({ "KeyId": id, "PolicyName": name });
        Ok(client.send(&KMS, "GetKeyPolicy", input).await?.text("/Policy")?.to_owned())
    };
    let Some(own) = unless(get("default").await, &["NotFoundException"])? else {
        return Ok(Content::Missing.into());
    };
    let mut notes = Vec::new();
    match state(client, id).await? {
        // Such a key still answers with its policy, though nobody can use it.
        Some(state) if PENDING_DELETION.contains(&&*state) => return Ok(scheduled_for_deletion()),
        Some(_) => {}
        None => notes.push("whether the key is pending deletion is not known".to_owned()),
    }
    let no_share = ["NotFoundException", "ValidationException", "UnsupportedOperationException"];
    let shares = match unless(get(RAM_POLICY).await, &no_share)? {
        // An endpoint that knows no named policies gives the default again.
        Some(shared) if shared != own => vec![(RAM_POLICY.to_owned(), shared)],
        _ => Vec::new(),
    };
    let mut entry = with_shares(policy(&own), shares);
    entry.notes.extend(notes);
    Ok(entry)
}

/// `None` if KMS does not tell. The state says nothing of whom the policy lets in, so the key is
/// still compared.
async fn state(client: &RegionClient, id: &str) -> Reply<Option<String>> {
    match client.send(&KMS, "DescribeKey", json!({ "KeyId": id })).await {
        Err(failure) if failure.class == Class::Denied => {
            client.warn(
                "kms:DescribeKey is denied, so a key that is pending deletion may pass for one in \
                 use\nhint: allow that action",
            );
            Ok(None)
        }
        reply => Ok(reply?.optional_text("/KeyMetadata/KeyState")?.map(str::to_owned)),
    }
}
