//! Keys.

use serde_json::json;

use super::content::{Listed, policy, with_shares};
use super::failure::{Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::api::KMS;

/// The name of the policy that sharing a key through RAM adds.
const SHARE: &str = "AWS_RAM";

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let keys = client.list(&KMS, "ListKeys", json!({}), "/Keys").await?;
    let aliases = client.list(&KMS, "ListAliases", json!({}), "/Aliases").await?;
    let mut owned_by_aws = foldhash::HashSet::default();
    for alias in &aliases {
        if alias.text("/AliasName")?.starts_with("alias/aws/") {
            owned_by_aws.extend(alias.optional_text("/TargetKeyId")?);
        }
    }
    let listed = |id| Listed { aws_owned: owned_by_aws.contains(id), ..Listed::named(id) };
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
    let no_share = ["NotFoundException", "ValidationException", "UnsupportedOperationException"];
    let shares = match unless(get(SHARE).await, &no_share)? {
        // An endpoint that knows no named policies gives the default again.
        Some(shared) if shared != own => vec![(SHARE.to_owned(), shared)],
        _ => Vec::new(),
    };
    Ok(with_shares(policy(&own), shares))
}
