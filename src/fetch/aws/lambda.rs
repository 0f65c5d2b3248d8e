//! Functions. Each version and alias has a policy of its own, and is named `function:qualifier`.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::content::{Listed, policy};
use super::failure::{Class, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::Items;
use crate::service::api::LAMBDA;

const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let input = json!({ "FunctionVersion": "ALL" });
    let versions = client.list(&LAMBDA, "ListFunctions", input, Items::List("/Functions")).await?;
    let (mut functions, mut qualified) = (BTreeSet::new(), Vec::new());
    for version in &versions {
        let name = version.text("/FunctionName")?;
        functions.insert(name);
        if let Some(number) = version.optional_text("/Version")?
            && number != "$LATEST"
        {
            qualified.push(format!("{name}:{number}"));
        }
    }
    let aliases = try_join_all(functions.iter().map(|name| aliases(client, name))).await?;
    qualified.extend(aliases.concat());
    let names = functions.into_iter().chain(qualified.iter().map(String::as_str));
    Ok(names.map(Listed::named).collect())
}

/// A function that was deleted just now has none.
async fn aliases(client: &RegionClient, function: &str) -> Reply<Vec<String>> {
    let input = json!({ "FunctionName": function });
    let aliases = unless(
        client.list(&LAMBDA, "ListAliases", input, Items::List("/Aliases")).await,
        NOT_FOUND,
    )?;
    aliases
        .iter()
        .flatten()
        .map(|alias| Ok(format!("{function}:{}", alias.text("/Name")?)))
        .collect()
}

fn about(name: &str) -> Value {
    match name.split_once(':') {
        Some((function, qualifier)) => json!({ "FunctionName": function, "Qualifier": qualifier }),
        None => json!({ "FunctionName": name }),
    }
}

/// Reads a function, version or alias that is known to be there. No listing tells which of them
/// have a policy, so each takes this one call.
pub async fn read_listed(client: &RegionClient, name: &str) -> Reply<Entry> {
    match unless(client.send(&LAMBDA, "GetPolicy", about(name)).await, NOT_FOUND)? {
        Some(reply) => Ok(policy(reply.text("/Policy")?).into()),
        None => Ok(Content::NoPolicy.into()),
    }
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    let entry = read_listed(client, name).await?;
    // Lambda gives the same error for no policy and for no function.
    if entry.content == Content::NoPolicy
        && unless(confirm_exists(client, about(name)).await, NOT_FOUND)?.is_none()
    {
        return Ok(Content::Missing.into());
    }
    Ok(entry)
}

async fn confirm_exists(client: &RegionClient, input: Value) -> Reply<()> {
    match client.send(&LAMBDA, "GetFunctionConfiguration", input.clone()).await {
        // A role that was made for poldrift 0.1.0 has GetFunction instead.
        Err(denial) if denial.class == Class::Denied => {
            match client.send(&LAMBDA, "GetFunction", input).await {
                Err(failure) if failure.class == Class::Denied => Err(denial),
                reply => reply?.text("/Configuration/FunctionName").map(drop),
            }
        }
        reply => reply?.text("/FunctionName").map(drop),
    }
}
