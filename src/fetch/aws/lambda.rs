//! Functions. Each version and alias has a policy of its own, and is named `function:qualifier`.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::content::{Listed, policy};
use super::failure::{Class, Reply, unless};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, Entry};
use crate::service::api::LAMBDA;

const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub async fn list(client: &RegionClient) -> Reply<Vec<Listed>> {
    let input = json!({ "FunctionVersion": "ALL" });
    let versions = client.list(&LAMBDA, "ListFunctions", input, "/Functions").await?;
    let (mut functions, mut qualified) = (BTreeSet::new(), Vec::new());
    for version in &versions {
        let name = version.text("/FunctionName")?;
        functions.insert(name);
        if let Some(number) = version.optional_text("/Version")?
            && !number.starts_with('$')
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
    let aliases = unless(client.list(&LAMBDA, "ListAliases", input, "/Aliases").await, NOT_FOUND)?;
    aliases
        .iter()
        .flatten()
        .map(|alias| Ok(format!("{function}:{}", alias.text("/Name")?)))
        .collect()
}

pub async fn read(client: &RegionClient, name: &str) -> Reply<Entry> {
    let input = match name.split_once(':') {
        Some((function, qualifier)) => json!({ "FunctionName": function, "Qualifier": qualifier }),
        None => json!({ "FunctionName": name }),
    };
    if let Some(reply) = unless(client.send(&LAMBDA, "GetPolicy", input.clone()).await, NOT_FOUND)?
    {
        return Ok(policy(reply.text("/Policy")?).into());
    }
    // Lambda gives the same error for no policy and for no function.
    let function = unless(confirm_exists(client, input).await, NOT_FOUND)?;
    Ok(function.map_or(Content::Missing, |()| Content::NoPolicy).into())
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
