//! The resource policies of secrets. Their values are never read.

use aws_sdk_secretsmanager::Client;

use super::failure::{Class, Failure, Reply};
use super::region_client::{Listed, RegionClient, optional, with_shares};
use crate::inventory::aws::{Content, Entry};

const GET: &str = "secretsmanager:GetResourcePolicy";

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    let request = site.client(Client::new).list_secrets().max_results(100);
    let send = |token| request.clone().set_next_token(token).send();
    let all = site
        .pages("secretsmanager:ListSecrets", send, |page| (page.secret_list, page.next_token))
        .await?;
    Ok(all
        .iter()
        .filter_map(|one| Some(Listed { arn: one.arn.clone(), ..Listed::named(one.name()?) }))
        .collect())
}

pub async fn read(site: &RegionClient, name: &str) -> Reply<Entry> {
    let client = site.client(Client::new);
    let own = match site.call(GET, || client.get_resource_policy().secret_id(name).send()).await {
        Err(failure) if failure.is(&["ResourceNotFoundException"]) => {
            return Ok(Content::Missing.into());
        }
        Err(failure)
            if failure.is(&["InvalidRequestException"]) && failure.message.contains("delet") =>
        {
            return Ok(Entry {
                notes: vec!["it is scheduled for deletion".to_owned()],
                ..Content::Missing.into()
            });
        }
        reply => reply?,
    };
    let arn = own.arn().ok_or_else(|| Failure::malformed(GET))?;
    let send = |token| client.list_resource_policies().secret_id(arn).set_next_token(token).send();
    let named = site
        .pages("secretsmanager:ListResourcePolicies", send, |page| {
            (Some(page.resource_policies), page.next_token)
        })
        .await;
    let named = named.or_else(|failure| {
        if failure.class == Class::Unsupported { Ok(Vec::new()) } else { Err(failure) }
    })?;
    let mut shares = Vec::new();
    for name in named.into_iter().filter_map(|one| one.policy_name).filter(|name| name != "default")
    {
        let reply = site
            .call(GET, || client.get_resource_policy().secret_id(arn).policy_name(&name).send())
            .await?;
        shares.push((name, reply.resource_policy.ok_or_else(|| Failure::malformed(GET))?));
    }
    Ok(with_shares(optional(own.resource_policy()), shares).with_arn(Some(arn)))
}
