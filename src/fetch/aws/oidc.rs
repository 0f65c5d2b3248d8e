//! OIDC providers.

use aws_sdk_iam::Client;

use super::content::Listed;
use super::failure::{Failure, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let iam = client.sdk::<Client>();
    let reply = client
        .call("iam:ListOpenIDConnectProviders", || iam.list_open_id_connect_providers().send())
        .await?;
    let arns = reply.open_id_connect_provider_list().iter().filter_map(|provider| provider.arn());
    Ok(arns
        .filter_map(|arn| arn.split_once(":oidc-provider/"))
        .map(|(_, host)| Listed::named(host))
        .collect())
}

pub async fn read(client: &RegionClient, arn: &str) -> Reply<Entry> {
    let (iam, action) = (client.sdk::<Client>(), "iam:GetOpenIDConnectProvider");
    let reply = client
        .call(action, || {
            iam.get_open_id_connect_provider().open_id_connect_provider_arn(arn).send()
        })
        .await;
    match unless(reply, &["NoSuchEntity"])? {
        None => Ok(Content::Missing.into()),
        Some(reply) if reply.url.is_none() => Err(Failure::malformed(action)),
        Some(reply) => {
            Ok(Content::OidcClients(reply.client_id_list.into_iter().flatten().collect()).into())
        }
    }
}
