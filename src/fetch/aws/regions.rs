//! Which regions an account has, and which of them refuse to be read.

use std::collections::BTreeSet;

use serde_json::json;

use super::denial;
use super::failure::{Class, Failure, Reply};
use super::login::Logins;
use super::region_client::RegionClient;
use crate::inventory::aws::{AwsInventory, Content};
use crate::service::Items;
use crate::service::api::EC2;

/// An SCP that denies this many services is taken to deny the region.
const SERVICES_OF_A_DENIED_REGION: usize = 3;

/// The regions that are enabled in an account.
pub async fn enabled(logins: &Logins, account: &str) -> Reply<Vec<String>> {
    let client = logins.client(Some(account), None).await?;
    let mut names = Vec::new();
    for region in client.list(&EC2, "DescribeRegions", json!({}), Items::List("/Regions")).await? {
        if region.optional_text("/OptInStatus")? != Some("not-opted-in") {
            names.push(region.text("/RegionName")?.to_owned());
        }
    }
    // The region that answered is enabled.
    if names.is_empty() { Err(Failure::malformed("ec2:DescribeRegions")) } else { Ok(names) }
}

/// Where a whole region is disabled or denied, every service fails in words of its own. This puts
/// one message in their place, so that a report tells the cause once.
pub fn merge_refusals(logins: &Logins, inventory: &mut AwsInventory) {
    for client in logins.clients() {
        let Some((merged, replaced)) = refusal_of(&client) else { continue };
        let merge = |region: Option<&str>, message: &mut String| {
            if region == Some(client.region()) && replaced.contains(message) {
                message.clone_from(&merged);
            }
        };
        // The kinds that a run may pass over belong to the one message too.
        inventory.refused.retain(|area, _| {
            area.region.as_deref() != Some(client.region())
                || area.account.as_deref().is_some_and(|account| account != client.account())
        });
        for (area, error) in inventory.listed.iter_mut().flatten() {
            if let Some(message) = error {
                merge(area.region.as_deref(), message);
            }
        }
        for (target, entry) in &mut inventory.entries {
            if let Content::ReadFailed(message) = &mut entry.content {
                merge(target.region.as_deref(), message);
            }
        }
    }
}

/// The one message for the client's region, and the messages that it stands for.
fn refusal_of(client: &RegionClient) -> Option<(String, BTreeSet<String>)> {
    let (region, refusals) = (client.region(), client.refusals());
    let (unknown, denied): (Vec<_>, Vec<_>) =
        refusals.into_iter().partition(|(_, failure)| failure.class == Class::UnknownCredentials);
    if !unknown.is_empty() {
        let message = format!(
            "region {region} does not accept the credentials, as when it is not enabled for the \
             account\nhint: leave it out, or pass --region all to read the enabled regions"
        );
        return Some((message, unknown.into_iter().map(|(_, failure)| failure.message).collect()));
    }
    let by_scp: Vec<_> =
        denied.into_iter().filter(|(_, failure)| denial::is_by_scp(&failure.aws_message)).collect();
    let services: BTreeSet<_> = by_scp.iter().map(|(service, _)| service).collect();
    if services.len() < SERVICES_OF_A_DENIED_REGION {
        return None;
    }
    let advice = denial::reason_and_advice(&by_scp.first()?.1.aws_message);
    let message = format!("access denied in region {region}{advice}");
    Some((message, by_scp.into_iter().map(|(_, failure)| failure.message).collect()))
}
