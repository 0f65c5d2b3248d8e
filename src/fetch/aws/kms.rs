//! Keys.

use aws_sdk_kms::Client;

use super::failure::{Reply, unless};
use super::region_client::{Listed, RegionClient, required, with_shares};
use crate::inventory::aws::{Content, Entry};

const SHARE: &str = "AWS_RAM";

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    let kms = site.client(Client::new);
    let keys = site
        .pages(
            "kms:ListKeys",
            |token| kms.list_keys().limit(1000).set_marker(token).send(),
            |page| (page.keys, page.next_marker),
        )
        .await?;
    let send = |token| kms.list_aliases().limit(100).set_marker(token).send();
    let aliases =
        site.pages("kms:ListAliases", send, |page| (page.aliases, page.next_marker)).await?;
    let of_aws = aliases
        .iter()
        .filter(|alias| alias.alias_name().is_some_and(|name| name.starts_with("alias/aws/")));
    let of_aws: foldhash::HashSet<_> = of_aws.filter_map(|alias| alias.target_key_id()).collect();
    Ok(keys
        .iter()
        .filter_map(|key| key.key_id())
        .map(|id| Listed { aws_owned: of_aws.contains(id), ..Listed::named(id) })
        .collect())
}

pub async fn read(site: &RegionClient, id: &str) -> Reply<Entry> {
    let (kms, action) = (site.client(Client::new), "kms:GetKeyPolicy");
    let get = async |name: &str| {
        site.call(action, || kms.get_key_policy().key_id(id).policy_name(name).send()).await
    };
    let Some(own) = unless(get("default").await, &["NotFoundException"])? else {
        return Ok(Content::Missing.into());
    };
    let shared = unless(
        get(SHARE).await,
        &["NotFoundException", "ValidationException", "UnsupportedOperationException"],
    )?;
    // An endpoint that knows no named policies gives the default again.
    let shared =
        shared.and_then(|reply| reply.policy).filter(|text| Some(text.as_str()) != own.policy());
    Ok(with_shares(
        required(own.policy(), action)?,
        Vec::from_iter(shared.map(|text| (SHARE.to_owned(), text))),
    ))
}
