//! Topics.

use aws_sdk_sns::Client;

use super::failure::{Reply, unless};
use super::region_client::{Listed, RegionClient, required};
use crate::inventory::aws::{Content, Entry};

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    let request = site.client(Client::new).list_topics();
    let send = |token| request.clone().set_next_token(token).send();
    let topics = site
        .pages("sns:ListTopics", send, |page| (page.topics.or(Some(Vec::new())), page.next_token))
        .await?;
    Ok(topics
        .iter()
        .filter_map(|topic| topic.topic_arn()?.rsplit(':').next())
        .map(Listed::named)
        .collect())
}

/// A topic always has a policy: without one of its own, SNS returns the default.
pub async fn read(site: &RegionClient, arn: &str) -> Reply<Entry> {
    let (sns, action) = (site.client(Client::new), "sns:GetTopicAttributes");
    let reply = unless(
        site.call(action, || sns.get_topic_attributes().topic_arn(arn).send()).await,
        &["NotFound"],
    )?;
    let Some(reply) = reply else { return Ok(Content::Missing.into()) };
    Ok(required(
        reply.attributes().and_then(|attributes| attributes.get("Policy")).map(String::as_str),
        action,
    )?
    .into())
}
