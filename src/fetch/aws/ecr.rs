//! Container repositories.

use serde_json::json;

use super::content::{Listed, policy};
use super::failure::Reply;
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::api::ECR;

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let all = client.list(&ECR, "DescribeRepositories", json!({}), "/repositories").await?;
    all.iter().map(|one| one.text("/repositoryName").map(Listed::named)).collect()
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    let input = json!({ "repositoryName": name });
    let content = match client.send(&ECR, "GetRepositoryPolicy", input).await {
        Err(failure) if failure.is(&["RepositoryPolicyNotFoundException"]) => Content::NoPolicy,
        Err(failure) if failure.is(&["RepositoryNotFoundException"]) => Content::Missing,
        reply => policy(reply?.text("/policyText")?),
    };
    Ok(content.into())
}
