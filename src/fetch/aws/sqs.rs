//! Queues.

use serde_json::json;

use super::content::{Listed, optional};
use super::failure::{Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::api::SQS;

const NOT_FOUND: &[&str] = &["QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let urls = client.list_sparse(&SQS, "ListQueues", json!({}), "/QueueUrls").await?;
    urls.iter().map(|url| Ok(Listed::named(name_in(url.text("")?)))).collect()
}

fn name_in(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or(url)
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    Ok(unless(policy(client, name).await, NOT_FOUND)?.unwrap_or(Content::Missing).into())
}

async fn policy(client: &RegionClient, name: &str) -> Reply<Content> {
    let reply = client.send(&SQS, "GetQueueUrl", json!({ "QueueName": name })).await?;
    let url = reply.text("/QueueUrl")?;
    // The ARN is asked for too, so that an empty reply cannot pass for "no policy".
    let input = json!({ "QueueUrl": url, "AttributeNames": ["Policy", "QueueArn"] });
    let reply = client.send(&SQS, "GetQueueAttributes", input).await?;
    match reply.optional_text("/Attributes/Policy")? {
        None => reply.text("/Attributes/QueueArn").map(|_| Content::NoPolicy),
        text => Ok(optional(text)),
    }
}
