//! Looks up the principals that policies give only by id.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;
use serde_json::json;

use super::failure::Reply;
use super::login::Logins;
use super::region_client::RegionClient;
use super::{iam, s3};
use crate::inventory::aws::{AwsInventory, TargetType};
use crate::policy::aws::{Policy, Principal};
use crate::service::Items;
use crate::service::api::CLOUDFRONT;

type Owners = Vec<(String, String)>;

/// By id: whose it is, or `None` if it is nobody's. An id that could not be looked up is left out.
pub async fn look_up<'a>(
    logins: &Logins,
    inventories: impl Iterator<Item = &'a AwsInventory>,
) -> BTreeMap<String, Option<String>> {
    let (mut unique, mut canonical, mut accounts) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (target, entry) in inventories.flat_map(AwsInventory::declared) {
        accounts.extend(target.owner().filter(|account| logins.obstacle(account).is_none()));
        entry.content.each_document(&mut |document| {
            if !["AROA", "AIDA", "CanonicalUser"].iter().any(|sign| document.text.contains(sign)) {
                return;
            }
            let statements = Policy::parse(&document.text, None).unwrap_or_default().statements;
            for principal in statements
                .into_iter()
                .filter_map(|statement| statement.principal)
                .flat_map(|list| list.entries)
                .filter(Principal::is_opaque_id)
            {
                if matches!(principal, Principal::CanonicalUser(_)) {
                    canonical.insert(principal.spell(""));
                } else {
                    unique.insert(principal.spell(""));
                }
            }
        });
    }
    let mut owners = BTreeMap::new();
    if !unique.is_empty() {
        let lists = join_all(accounts.iter().map(|account| identities(logins, account))).await;
        // Only a complete search shows that an id is nobody's.
        if lists.iter().all(Result::is_ok) {
            owners.extend(unique.iter().map(|id| (id.clone(), None)));
        }
        owners.extend(
            lists
                .into_iter()
                .flatten()
                .flatten()
                .filter(|(id, _)| unique.contains(id))
                .map(|(id, arn)| (id, Some(arn))),
        );
    }
    if !canonical.is_empty() {
        let lists = join_all(accounts.iter().map(|account| canonical_users(logins, account))).await;
        owners.extend(
            lists
                .into_iter()
                .flatten()
                .filter(|(id, _)| canonical.contains(id))
                .map(|(id, arn)| (id, Some(arn))),
        );
    }
    owners
}

async fn identities(logins: &Logins, id: &str) -> Reply<Owners> {
    let client = logins.client(Some(id), None).await?;
    let account = iam::Account { client: &client, id, partition: logins.home.partition() };
    let all = account
        .list(TargetType::Role)
        .await?
        .into_iter()
        .chain(account.list(TargetType::User).await?);
    Ok(all.map(|identity| (identity.id, identity.arn)).collect())
}

/// The account itself and its CloudFront origin access identities, as far as they can be read.
async fn canonical_users(logins: &Logins, account: &str) -> Owners {
    let Ok(client) = logins.client(Some(account), None).await else { return Vec::new() };
    let partition = logins.home.partition();
    let own = s3::owner(&client)
        .await
        .ok()
        .flatten()
        .map(|id| (id, format!("arn:{partition}:iam::{account}:root")));
    let mut owners = origin_access_identities(&client, partition).await.unwrap_or_default();
    owners.extend(own);
    owners
}

async fn origin_access_identities(client: &RegionClient, partition: &str) -> Reply<Owners> {
    let operation = "ListCloudFrontOriginAccessIdentities";
    let items = Items::Sparse("/CloudFrontOriginAccessIdentityList/Items");
    let mut owners = Vec::new();
    for identity in client.list(&CLOUDFRONT, operation, json!({}), items).await? {
        let user = format!("CloudFront Origin Access Identity {}", identity.text("/Id")?);
        let arn = format!("arn:{partition}:iam::cloudfront:user/{user}");
        owners.push((identity.text("/S3CanonicalUserId")?.to_owned(), arn));
    }
    Ok(owners)
}
