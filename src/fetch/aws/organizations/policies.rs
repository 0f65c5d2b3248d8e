//! The calls that list and read an organization's policies.

use serde_json::json;

use crate::fetch::aws::client::Answer;
use crate::fetch::aws::content::policy;
use crate::fetch::aws::failure::{Reply, unless};
use crate::fetch::aws::region_client::RegionClient;
use crate::inventory::aws::Content;
use crate::service::Items;
use crate::service::api::ORGANIZATIONS;

/// The one policy type that every partition has.
pub const SCP: &str = "SERVICE_CONTROL_POLICY";

/// A policy as a listing gives it, without its text.
#[derive(Clone)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub arn: Option<String>,
    pub is_aws_managed: bool,
}

impl Summary {
    fn read(item: &Answer) -> Reply<Self> {
        Ok(Self {
            id: item.text("/Id")?.to_owned(),
            name: item.text("/Name")?.to_owned(),
            arn: item.optional_text("/Arn")?.map(str::to_owned),
            is_aws_managed: item.is_true("/AwsManaged"),
        })
    }
}

/// `policy_type` is as in `SERVICE_CONTROL_POLICY`.
pub async fn list(client: &RegionClient, policy_type: &str) -> Reply<Vec<Summary>> {
    let input = json!({ "Filter": policy_type });
    let reply = client.list(&ORGANIZATIONS, "ListPolicies", input, Items::List("/Policies")).await;
    // A partition that lacks a policy type calls it invalid.
    let lacks_type: &[_] = if policy_type == SCP { &[] } else { &["InvalidInputException"] };
    unless(reply, lacks_type)?.iter().flatten().map(Summary::read).collect()
}

pub async fn content(client: &RegionClient, policy_id: &str) -> Reply<Content> {
    let input = json!({ "PolicyId": policy_id });
    Ok(policy(client.send(&ORGANIZATIONS, "DescribePolicy", input).await?.text("/Policy/Content")?))
}

/// The ids of the levels that a policy is attached to.
pub async fn holders(client: &RegionClient, policy_id: &str) -> Reply<Vec<String>> {
    let input = json!({ "PolicyId": policy_id });
    let holders =
        client.list(&ORGANIZATIONS, "ListTargetsForPolicy", input, Items::List("/Targets")).await?;
    holders.iter().map(|holder| holder.text("/TargetId").map(str::to_owned)).collect()
}

/// The names of the policies that are attached to a level, or `None` if there is no such level.
pub async fn attached_to(
    client: &RegionClient,
    level_id: &str,
    policy_type: &str,
) -> Reply<Option<Vec<String>>> {
    let input = json!({ "TargetId": level_id, "Filter": policy_type });
    let reply =
        client.list(&ORGANIZATIONS, "ListPoliciesForTarget", input, Items::List("/Policies")).await;
    let names =
        |all: Vec<Answer>| all.iter().map(|one| Ok(one.text("/Name")?.to_owned())).collect();
    unless(reply, &["TargetNotFoundException"])?.map(names).transpose()
}

pub async fn management_account(client: &RegionClient) -> Reply<String> {
    let reply = client.send(&ORGANIZATIONS, "DescribeOrganization", json!({})).await?;
    Ok(reply.text("/Organization/MasterAccountId")?.to_owned())
}
