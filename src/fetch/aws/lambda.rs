//! Functions. Each version and alias has a policy of its own, and is named `function:qualifier`.

use std::collections::BTreeSet;

use aws_sdk_lambda::Client;
use aws_sdk_lambda::types::FunctionVersion;
use futures_util::future::try_join_all;

use super::failure::{Reply, unless};
use super::region_client::{Listed, RegionClient, required};
use crate::inventory::aws::{Content, Entry};

const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub async fn list(site: &RegionClient) -> Reply<Vec<Listed>> {
    let lambda = site.client(Client::new);
    let send = |token| {
        lambda.list_functions().function_version(FunctionVersion::All).set_marker(token).send()
    };
    let versions =
        site.pages("lambda:ListFunctions", send, |page| (page.functions, page.next_marker)).await?;
    let functions: BTreeSet<_> = versions.iter().filter_map(|one| one.function_name()).collect();
    let aliases = try_join_all(functions.iter().map(async |&name| {
        let send = |token| lambda.list_aliases().function_name(name).set_marker(token).send();
        let aliases = unless(
            site.pages("lambda:ListAliases", send, |page| (page.aliases, page.next_marker)).await,
            NOT_FOUND,
        )?;
        Ok(aliases
            .into_iter()
            .flatten()
            .filter_map(|alias| Some(format!("{name}:{}", alias.name?)))
            .collect::<Vec<_>>())
    }));
    let published = versions.iter().filter_map(|one| {
        Some(format!(
            "{}:{}",
            one.function_name()?,
            one.version().filter(|version| !version.starts_with('$'))?
        ))
    });
    let qualified =
        aliases.await?.concat().into_iter().chain(published).map(|name| Listed::named(&name));
    Ok(functions.iter().map(|name| Listed::named(name)).chain(qualified).collect())
}

pub async fn read(site: &RegionClient, name: &str) -> Reply<Entry> {
    let (lambda, action) = (site.client(Client::new), "lambda:GetPolicy");
    let (name, qualifier) = name
        .split_once(':')
        .map_or((name, None), |(name, qualifier)| (name, Some(qualifier.to_owned())));
    let reply = site
        .call(action, || {
            lambda.get_policy().function_name(name).set_qualifier(qualifier.clone()).send()
        })
        .await;
    if let Some(reply) = unless(reply, NOT_FOUND)? {
        return Ok(required(reply.policy(), action)?.into());
    }
    // Lambda gives the same error for no policy and for no function.
    let function = site
        .call("lambda:GetFunction", || {
            lambda.get_function().function_name(name).set_qualifier(qualifier.clone()).send()
        })
        .await;
    Ok(unless(function, NOT_FOUND)?.map_or(Content::Missing, |_| Content::NoPolicy).into())
}
