//! Topics.

use aws_sdk_sns::Client;

use super::content::{Listed, required};
use super::failure::{Failure, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let request = client.sdk::<Client>().list_topics();
    let send = |token| request.clone().set_next_token(token).send();
    let topics =
        client.pages("sns:ListTopics", send, |page| (page.topics, page.next_token)).await?;
    let names = topics.iter().map(|topic| topic.topic_arn()?.rsplit(':').next().map(Listed::named));
    names.collect::<Option<_>>().ok_or_else(|| Failure::malformed("sns:ListTopics"))
}

/// A topic always has a policy: without one of its own, SNS returns the default.
pub async fn read(client: &RegionClient, arn: &str) -> Reply<Entry> {
    let (sns, action) = (client.sdk::<Client>(), "sns:GetTopicAttributes");
    let reply = unless(
        client.call(action, || sns.get_topic_attributes().topic_arn(arn).send()).await,
        &["NotFound"],
    )?;
    let Some(reply) = reply else { return Ok(Content::Missing.into()) };
    Ok(required(
        reply.attributes().and_then(|attributes| attributes.get("Policy")).map(String::as_str),
        action,
    )?
    .into())
}
