//! Queues.

use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::QueueAttributeName::{Policy, QueueArn};

use super::failure::{Failure, Reply, unless};
use super::region_client::{Listed, RegionClient, optional};
use crate::inventory::aws::{Content, Entry};

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    // Without a page size, SQS cuts the list off and gives no token.
    let request = site.client(Client::new).list_queues().max_results(1000);
    let send = |token| request.clone().set_next_token(token).send();
    let urls = site
        .pages("sqs:ListQueues", send, |page| {
            (page.queue_urls.or(Some(Vec::new())), page.next_token)
        })
        .await?;
    Ok(urls.iter().filter_map(|url| url.rsplit('/').next()).map(Listed::named).collect())
}

pub async fn read(site: &RegionClient, name: &str) -> Reply<Entry> {
    let content = unless(
        policy(site, name).await,
        &["QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"],
    )?;
    Ok(content.unwrap_or(Content::Missing).into())
}

async fn policy(site: &RegionClient, name: &str) -> Reply<Content> {
    let (sqs, action) = (site.client(Client::new), "sqs:GetQueueAttributes");
    let reply =
        site.call("sqs:GetQueueUrl", || sqs.get_queue_url().queue_name(name).send()).await?;
    let url = reply.queue_url.ok_or_else(|| Failure::malformed("sqs:GetQueueUrl"))?;
    // The ARN is asked for too, so that an empty reply cannot pass for "no policy".
    let reply = site
        .call(action, || {
            sqs.get_queue_attributes()
                .queue_url(&url)
                .attribute_names(Policy)
                .attribute_names(QueueArn)
                .send()
        })
        .await?;
    let attributes = reply
        .attributes
        .filter(|attributes| !attributes.is_empty())
        .ok_or_else(|| Failure::malformed(action))?;
    Ok(optional(attributes.get(&Policy).map(String::as_str)))
}
