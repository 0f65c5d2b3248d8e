//! Reads the management groups and subscriptions, and so finds the scopes to list.

use std::collections::{BTreeMap, BTreeSet};

use super::api_versions::Collection;
use super::failure::Failure;
use super::reader::Reader;
use crate::fetch::azure::request::Extent;
use crate::inventory::Origin;
use crate::policy::azure::{scope, text};
use crate::util::Problem;

#[derive(Default)]
pub struct Scopes {
    /// The ids of the named and declared scopes and of all below them, by key.
    pub all: BTreeMap<String, String>,
    /// The keys of the scopes that the user named. Those must exist.
    pub named: BTreeSet<String>,
}

impl Scopes {
    fn add(&mut self, id: &str) {
        self.all.entry(scope::key(id)).or_insert_with(|| id.to_owned());
    }
}

pub fn no_such_scope(id: &str) -> Problem {
    Problem::about(
        format!("the scope {id}"),
        "does not exist",
        "check --azure-scope and [azure] scopes, and the tenant that you are signed in to",
    )
}

pub async fn read(reader: &mut Reader<'_>) -> Result<Scopes, Problem> {
    let mut scopes = Scopes::default();
    for given in reader.request.scopes {
        let id = full_id(reader, given).await;
        scopes.named.insert(scope::key(&id));
        scopes.add(&id);
    }
    for object in reader.declared() {
        scopes.add(object.scope());
    }
    if scopes.all.is_empty()
        && reader.request.extent == Extent::Everything
        && declared_parents(reader).is_empty()
    {
        add_visible(reader, &mut scopes).await?;
    }
    // The highest groups come first, since their descendants spare the others a call.
    let mut groups: Vec<_> = scopes.all.values().cloned().chain(declared_parents(reader)).collect();
    groups.retain(|id| scope::group(&scope::key(id)).is_some());
    groups.sort_by_key(|id| {
        reader
            .request
            .sources
            .iter()
            .map(|source| source.ancestry(&scope::key(id)).scopes.len())
            .max()
    });
    let mut asked = BTreeSet::new();
    for group in groups {
        let key = scope::key(&group);
        if !reader.coverage.with_children.contains(&key) && asked.insert(key) {
            read_descendants(reader, &group, &scopes).await?;
        }
    }
    // A group that was asked for only as a parent brings in no scopes of its own.
    for (key, placement) in &reader.inventory.placements {
        let ancestors = reader.inventory.ancestry(key).scopes;
        if ancestors.iter().any(|above| scopes.all.contains_key(above)) {
            scopes.add(&placement.scope);
        }
    }
    read_parents(reader).await;
    Ok(scopes)
}

/// A GUID is a subscription's id, or the name of the tenant's root group.
async fn full_id(reader: &Reader<'_>, given: &str) -> String {
    if scope::is_guid(given) {
        let group = scope::of_group(given);
        let descendants = reader
            .client
            .list(Collection::ManagementGroups, &format!("{group}/descendants"), None)
            .await;
        if descendants.is_ok_and(|found| found.is_some_and(|found| !found.is_empty())) {
            tracing::info!("{given} is taken for a management group");
            return group;
        }
    }
    scope::from_short_form(given)
}

/// The ids of the groups in which a source places a subscription. Only their lists show where it is.
fn declared_parents(reader: &Reader<'_>) -> Vec<String> {
    let mut parents = Vec::new();
    for source in reader.request.sources {
        let subscriptions =
            source.placements.keys().filter(|key| scope::subscription(key).is_some());
        parents
            .extend(subscriptions.filter_map(|key| {
                Some(scope::of_group(source.tree_member(key)?.parent.as_ref()?))
            }));
    }
    parents
}

/// With no scope to go by, all groups and subscriptions that the caller can see are listed.
async fn add_visible(reader: &Reader<'_>, scopes: &mut Scopes) -> Result<(), Problem> {
    let mut cause = None;
    for (collection, path) in [
        (Collection::ManagementGroups, scope::of_group("")),
        (Collection::Subscriptions, scope::of_subscription("")),
    ] {
        match reader.client.list(collection, &path, None).await {
            Ok(visible) => {
                for one in visible.unwrap_or_default() {
                    scopes.add(text(&one, "id"));
                }
            }
            Err(failure) => _ = cause.get_or_insert(failure.to_string()),
        }
    }
    if scopes.all.is_empty() {
        let cause = cause.unwrap_or_else(|| "none is visible".to_owned());
        return Err(Problem::at(
            "cannot find a management group or subscription",
            cause,
            "name one with --azure-scope",
        ));
    }
    Ok(())
}

async fn read_descendants(
    reader: &mut Reader<'_>,
    group: &str,
    scopes: &Scopes,
) -> Result<(), Problem> {
    let key = scope::key(group);
    match reader
        .client
        .list(Collection::ManagementGroups, &format!("{group}/descendants"), None)
        .await
    {
        Ok(Some(descendants)) => {
            let below = descendants.iter().map(|one| scope::key(text(one, "id")));
            reader
                .coverage
                .with_children
                .extend(below.filter(|below| scope::group(below).is_some()).chain([key]));
            reader.inventory.place(group, "", None, &Origin::default());
            reader.add_all(descendants);
        }
        Ok(None) if scopes.named.contains(&key) => return Err(no_such_scope(group)),
        // A declared group that is not there yet has no objects, which are then reported as missing.
        Ok(None) => {}
        Err(failure) if reader.request.extent != Extent::Declared => {
            reader.record(format!("{key}/descendants"), &failure)
        }
        Err(failure) => tracing::info!("the descendants of {group} are not known: {failure}"),
    }
    Ok(())
}

/// Asks for the parent of each declared group that no list of descendants has shown.
async fn read_parents(reader: &mut Reader<'_>) {
    for (key, placement) in reader.request.sources.iter().flat_map(|source| &source.placements) {
        if scope::group(key).is_none() || reader.inventory.parent(key).is_some() {
            continue;
        }
        match reader.client.get(Collection::ManagementGroups, &placement.scope).await {
            Ok(group) => reader.add_all(group),
            Err(failure @ Failure::Denied(_)) if reader.inventory.tree_member(key).is_none() => {
                tracing::info!("{key}: {failure}")
            }
            Err(failure) => reader.record(format!("{key}/parent"), &failure),
        }
    }
}
