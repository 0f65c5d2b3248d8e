//! OIDC providers.

use aws_sdk_iam::Client;

use super::content::Listed;
use super::failure::{Failure, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let (iam, action) = (client.sdk::<Client>(), "iam:ListOpenIDConnectProviders");
    let reply = client.call(action, || iam.list_open_id_connect_providers().send()).await?;
    let providers = reply.open_id_connect_provider_list().iter();
    let hosts =
        providers.map(|one| Some(Listed::named(one.arn()?.split_once(":oidc-provider/")?.1)));
    hosts.collect::<Option<_>>().ok_or_else(|| Failure::malformed(action))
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
        Some(reply) if reply.url.is_none() || reply.client_id_list.is_none() => {
            Err(Failure::malformed(action))
        }
        Some(reply) => {
            Ok(Content::OidcClients(reply.client_id_list.into_iter().flatten().collect()).into())
        }
    }
}
