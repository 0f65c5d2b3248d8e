//! Reads the definitions of the roles whose actions decide a finding and are not known yet.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde_json::Value;

use super::api_versions::Collection;
use super::failure::Reply;
use super::reader::Reader;
use crate::fetch::azure::Extent;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::Grant;
use crate::policy::azure::{roles, scope};

/// Each role's GUID or name, with a scope where the role can be read.
fn wanted(reader: &Reader<'_>) -> BTreeMap<String, String> {
    let mut wanted = BTreeMap::new();
    let named = |grant: &Grant| Some((grant.role.clone()?, grant.scope.clone()?));
    for (assignment, needs) in reader.needs() {
        let principals = assignment.principals();
        let is_held =
            |grant: &&Grant| grant.principal.as_ref().is_some_and(|own| principals.contains(own));
        let held: Vec<_> = reader.inventory.grants.iter().filter(is_held).collect();
        // The actions matter only where another role might stand in for the needed one.
        for need in needs.grants {
            if held.iter().any(|grant| grant.role.as_ref() != Some(&need.role)) {
                wanted.insert(need.role, need.scope);
                wanted.extend(held.iter().filter_map(|grant| named(grant)));
            }
        }
    }
    // Only `plan` judges the grants of a plan, and only it reads no more than what is declared.
    if reader.request.extent == Extent::Declared {
        let sources = reader.request.sources.iter();
        let planned = sources.flat_map(|source| source.planned_grants.values());
        wanted.extend(planned.filter_map(|planned| named(&planned.grant)));
    }
    wanted.retain(|role, place| {
        let given = reader.inventories().find_map(|inventory| inventory.role(role));
        let is_built_in = roles::built_in(role).is_some();
        given.is_none() && !is_built_in && !place.contains(&PLACEHOLDER.to_lowercase())
    });
    wanted
}

async fn definitions(reader: &Reader<'_>, role: &str, place: &str) -> Reply<Vec<Value>> {
    // A resource that a plan names may not exist yet, but its subscription does.
    let key = scope::key(place);
    let place = scope::subscription(&key).map_or_else(|| key.clone(), scope::of_subscription);
    let path = format!("{place}/providers/Microsoft.Authorization/roleDefinitions");
    if scope::is_guid(role) {
        let found =
            reader.client.get(Collection::RoleDefinitions, &format!("{path}/{role}")).await?;
        return Ok(found.map(|value| vec![value]));
    }
    let filter = format!("roleName eq '{}'", role.replace('\'', "''"));
    reader.client.list(Collection::RoleDefinitions, &path, Some(&filter)).await
}

/// A role that cannot be read stays unknown, and each finding that needs its actions says so.
pub async fn read(reader: &mut Reader<'_>) {
    let (wanted, shared) = (wanted(reader), &*reader);
    let replies =
        join_all(wanted.iter().map(|(role, place)| definitions(shared, role, place))).await;
    for (role, reply) in wanted.keys().zip(replies) {
        match reply {
            Ok(values) => reader.add_all(values.unwrap_or_default()),
            Err(failure) => tracing::info!("the role {role} could not be read: {failure}"),
        }
    }
}
