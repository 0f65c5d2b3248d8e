//! Queues.

use serde_json::json;

use super::content::{Listed, optional};
use super::failure::{Class, Failure, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::Items;
use crate::service::api::SQS;

const NOT_FOUND: &[&str] = &["QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    names(client, None).await
}

async fn names(client: &RegionClient, prefix: Option<&str>) -> Reply<Vec<Listed>> {
    let input = json!({ "QueueNamePrefix": prefix });
    let urls = client.list(&SQS, "ListQueues", input, Items::Sparse("/QueueUrls")).await?;
    urls.iter().map(|url| Ok(Listed::named(name_in(url.text("")?)))).collect()
}

fn name_in(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or(url)
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    // The URL is put together here, since auditors may not call GetQueueUrl.
    let service = client.url_of(&SQS)?;
    let url = format!("{}/{}/{name}", service.trim_end_matches('/'), client.account());
    // The ARN is asked for too, so that an empty reply cannot pass for "no policy".
    let input = json!({ "QueueUrl": url, "AttributeNames": ["Policy", "QueueArn"] });
    let Some(reply) = unless(client.send(&SQS, "GetQueueAttributes", input).await, NOT_FOUND)?
    else {
        return confirm_missing(client, name).await;
    };
    let text = reply.optional_text("/Attributes/Policy")?;
    if text.is_none() {
        reply.text("/Attributes/QueueArn")?;
    }
    Ok(optional(text).into())
}

/// SQS also says "no such queue" of one that the caller may not see, so only a listing settles it.
async fn confirm_missing(client: &RegionClient, name: &str) -> Reply<Entry> {
    let alike = names(client, Some(name)).await;
    let alike = alike.map_err(|failure| failure.during("cannot tell whether the queue exists"))?;
    if alike.iter().all(|queue| queue.name != name) {
        return Ok(Content::Missing.into());
    }
    let message = "SQS lists the queue, and answers sqs:GetQueueAttributes as if it were not there, \
        which is how SQS denies access\n\
        hint: allow that action, or leave the queue out with --exclude";
    Err(Failure::new(Class::Denied, message))
}
