//! Reads the definitions and initiatives that other objects refer to, in the versions that they pin.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;
use serde_json::Value;

use super::api_versions::Collection;
use super::failure::Reply;
use super::reader::Reader;
use crate::inventory::Origin;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::{AzureInventory, add};
use crate::policy::azure::member::version_overrides;
use crate::policy::azure::selectors::selects_members;
use crate::policy::azure::{Kind, Object, get, items, scope, text, texts, version};

pub async fn read(reader: &mut Reader<'_>) {
    let mut asked = BTreeSet::new();
    // An assignment refers to an initiative, and that to definitions.
    for _ in 0..2 {
        let wanted = wanted(reader, &mut asked);
        let shared = &*reader;
        let replies = join_all(wanted.values().map(|(id, pins)| versions(shared, id, pins))).await;
        for (key, reply) in wanted.into_keys().zip(replies) {
            reader.coverage.covered.insert(key.clone());
            match reply {
                Ok(values) => {
                    for value in values.unwrap_or_default() {
                        reader.keep(key.clone(), Ok(Some(value)));
                    }
                }
                Err(failure) => reader.record(key, &failure),
            }
        }
    }
    // What was read only because something refers to it gets no finding.
    for item in reader.inventory.items.values_mut() {
        let is_named = reader
            .request
            .sources
            .iter()
            .any(|source| source.items.contains_key(&item.object.key()));
        if item.object.kind.is_assignable()
            && !is_named
            && !reader.coverage.has_listed(&scope::key(item.object.scope()))
        {
            item.is_declared = false;
        }
    }
}

/// Each id and pin that an object refers to, also through an override of the version.
fn pins_of<'a>(object: &'a Object, inventory: &'a AzureInventory) -> Vec<(&'a str, &'a str)> {
    let mut pins: Vec<_> = object.references().collect();
    for entry in version_overrides(object) {
        let (assigned, pin) = (text(&object.body, "policyDefinitionId"), text(entry, "value"));
        if !selects_members(entry) {
            pins.push((assigned, pin));
        } else if let Some(initiative) =
            inventory.definition(assigned, version::in_force(&object.body))
        {
            let selected: Vec<_> = items(entry, "selectors")
                .iter()
                .flat_map(|selector| texts(selector, "in"))
                .collect();
            let members = initiative.object.referring_parts().iter().filter(|member| {
                selected
                    .iter()
                    .any(|id| id.eq_ignore_ascii_case(text(member, "policyDefinitionReferenceId")))
            });
            pins.extend(members.map(|member| (text(member, "policyDefinitionId"), pin)));
        }
    }
    pins
}

/// The definitions that are referred to and not yet there: by key, the id and the pins.
fn wanted(
    reader: &Reader<'_>,
    asked: &mut BTreeSet<(String, String)>,
) -> BTreeMap<String, (String, BTreeSet<String>)> {
    let inventory = &reader.inventory;
    let mut referring: Vec<_> = reader.declared().collect();
    referring.extend(inventory.items.values().map(|item| &item.object));
    let mut wanted = BTreeMap::<_, (_, BTreeSet<_>)>::new();
    for (id, pin) in referring.into_iter().flat_map(|object| pins_of(object, inventory)) {
        let key = id.to_lowercase();
        let is_known_absent =
            reader.coverage.covered.contains(&key) && inventory.definition(id, "").is_none();
        let is_readable =
            Kind::split(id).is_some() && !id.contains(PLACEHOLDER) && !is_known_absent;
        if is_readable
            && inventory.pinned_definition(id, pin).is_none()
            && asked.insert((key.clone(), pin.to_owned()))
        {
            wanted
                .entry(key)
                .or_insert_with(|| (id.to_owned(), BTreeSet::new()))
                .1
                .insert(pin.to_owned());
        }
    }
    wanted
}

/// The newest version of a definition, and for each pin that it does not fit, the newest that does.
async fn versions(reader: &Reader<'_>, id: &str, pins: &BTreeSet<String>) -> Reply<Vec<Value>> {
    let collection =
        Collection::Policy(Kind::split(id).map_or(Kind::Definition, |(_, kind, _)| kind));
    let Some(newest) = reader.client.get(collection, id).await? else { return Ok(None) };
    let mut numbers: Vec<_> = texts(get(&newest, "properties"), "versions").collect();
    numbers.sort_by_key(|number| std::cmp::Reverse(version::order(number)));
    let mut known = AzureInventory::default();
    add(&mut known, newest.clone(), &Origin::default());
    let mut values = vec![newest.clone()];
    for pin in pins {
        if known.pinned_definition(id, pin).is_some() {
            continue;
        }
        let older = match numbers.iter().find(|number| version::fits(number, pin)) {
            Some(number) => Vec::from_iter(
                reader.client.get(collection, &format!("{id}/versions/{number}")).await?,
            ),
            None => reader
                .client
                .list(collection, &format!("{id}/versions"), None)
                .await?
                .unwrap_or_default(),
        };
        for value in older {
            add(&mut known, value.clone(), &Origin::default());
            values.push(value);
        }
    }
    Ok(Some(values))
}
