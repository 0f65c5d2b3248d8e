//! Reads Azure Policy through the REST API of Azure Resource Manager (ARM).

mod client;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use futures_util::future::join_all;
use serde_json::Value;

use self::client::{Client, Reply};
use super::{AzureAccess, AzureFetchRequest};
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, ReadCoverage, add};
use crate::policy::azure::member::{Parameters, members};
use crate::policy::azure::needs::Needs;
use crate::policy::azure::{Kind, Object, scope, text, version};

/// Up to this many objects of one kind in one scope are read by id, and more by listing it.
const FEW_OBJECTS: usize = 2;
const GROUPS: &str = "/providers/Microsoft.Management/managementGroups";

struct Reader<'a> {
    client: Client,
    access: &'a AzureAccess,
    order: &'a AzureFetchRequest<'a>,
    estate: AzureInventory,
    reach: ReadCoverage,
}

/// What cannot be read is recorded in the estate. Only a failed sign-in is an error.
pub fn read(access: &AzureAccess, order: &AzureFetchRequest<'_>) -> Result<AzureInventory> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut reader = Reader {
            client: Client::connect(access).await?,
            access,
            order,
            estate: AzureInventory::default(),
            reach: ReadCoverage::default(),
        };
        let listed = reader.read_tree().await?;
        reader.read_objects(&listed).await;
        // An assignment refers to an initiative, and that to definitions.
        for _ in 0..2 {
            reader.read_references().await;
        }
        reader.read_grants().await;
        Ok(AzureInventory { reach: Some(reader.reach), ..reader.estate })
    })
}

impl Reader<'_> {
    fn api_version(&self, collection: &str) -> (&'static str, &str) {
        let default = match (collection, self.access.cloud) {
            ("policyAssignments", super::Cloud::China) => "2022-06-01",
            ("policyDefinitions" | "policySetDefinitions", super::Cloud::China) => "2021-06-01",
            ("policyExemptions", _) => "2022-07-01-preview",
            ("roleAssignments", _) => "2022-04-01",
            ("subscriptions", _) => "2022-12-01",
            _ => "2023-04-01",
        };
        ("api-version", self.access.api_versions.get(collection).map_or(default, String::as_str))
    }

    fn declared(&self) -> impl Iterator<Item = &Object> {
        self.order
            .sources
            .iter()
            .flat_map(|source| source.declared())
            .map(|item| &item.object)
            .filter(|object| !object.id.contains(crate::inventory::aws::PLACEHOLDER))
    }

    fn add(&mut self, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| _ = add(&mut self.estate, value, &Origin::default()));
    }

    /// Returns the scopes to list, by key.
    async fn read_tree(&mut self) -> Result<BTreeMap<String, String>> {
        let mut scopes: BTreeMap<_, _> = self
            .order
            .scopes
            .iter()
            .map(String::as_str)
            .chain(self.declared().map(Object::scope))
            .map(|own| (scope::key(own), own.to_owned()))
            .collect();
        if scopes.is_empty() && self.order.lists {
            let groups = self.client.list(GROUPS, &[self.api_version("managementGroups")]).await;
            let subscriptions =
                self.client.list("/subscriptions", &[self.api_version("subscriptions")]).await;
            let visible: Vec<_> = [&groups, &subscriptions]
                .into_iter()
                .flatten()
                .flatten()
                .flatten()
                .map(|one| text(one, "id").to_owned())
                .collect();
            let cause = groups
                .err()
                .or(subscriptions.err())
                .unwrap_or_else(|| "none is visible".to_owned());
            scopes.extend(visible.into_iter().map(|own| (scope::key(&own), own)));
            scopes.first_key_value().ok_or_else(|| {
                anyhow!(
                    "cannot find a management group or subscription: {cause}; name one with \
                     --azure-scope"
                )
            })?;
        }
        // The highest groups come first, since their descendants spare the others a call.
        let mut groups: Vec<_> = scopes
            .iter()
            .filter(|(key, _)| scope::group(key).is_some())
            .map(|(key, own)| (key.clone(), own.clone()))
            .collect();
        groups.sort_by_key(|(key, _)| {
            self.order.sources.iter().map(|source| source.ancestry(key).0.len()).max()
        });
        let mut below = BTreeSet::new();
        for (key, group) in groups {
            if below.contains(&key) {
                continue;
            }
            match self
                .client
                .list(&format!("{group}/descendants"), &[self.api_version("managementGroups")])
                .await
            {
                Ok(descendants) => {
                    for own in descendants.iter().flatten().map(|descendant| text(descendant, "id"))
                    {
                        below.insert(scope::key(own));
                        scopes.entry(scope::key(own)).or_insert_with(|| own.to_owned());
                    }
                    let name = group.rsplit('/').next().unwrap_or_default().to_owned();
                    self.estate.tree.place(crate::inventory::Member {
                        id: name,
                        name: String::new(),
                        parent: None,
                    });
                    self.add(descendants.into_iter().flatten());
                }
                Err(error) => self
                    .reach
                    .failed
                    .extend(self.order.lists.then(|| (format!("{key}/descendants"), error))),
            }
        }
        // A subscription's lists hold all that is below it.
        let keys: BTreeSet<_> = scopes.keys().cloned().collect();
        scopes.retain(|key, _| {
            self.order.lists
                && !keys.iter().any(|outer| outer != key && scope::is_within(key, outer))
        });
        Ok(scopes)
    }

    async fn list(&self, own_scope: &str, kind: Kind) -> Reply<Vec<Value>> {
        let key = scope::key(own_scope);
        let is_definition = kind <= Kind::Initiative;
        if is_definition && scope::group(&key).is_none() && key.matches('/').count() > 2 {
            return Ok(None);
        }
        let mut query = vec![self.api_version(kind.collection())];
        // A management group takes no list without a filter, and without one definitions come with
        // all built-ins.
        query.extend(
            (is_definition || scope::group(&key).is_some())
                .then_some(("$filter", "atExactScope()")),
        );
        let mut found = self.client.list(&kind.id(own_scope, ""), &query).await?;
        let is_own = |value: &Value| {
            Kind::split(text(value, "id"))
                .is_some_and(|(inner, ..)| scope::is_within(&scope::key(inner), &key))
        };
        found.iter_mut().for_each(|values| values.retain(is_own));
        Ok(found)
    }

    async fn read_objects(&mut self, listed: &BTreeMap<String, String>) {
        let mut groups = BTreeMap::<(String, Kind), (String, Vec<String>)>::new();
        for (key, own) in listed {
            groups.extend(Kind::ALL.map(|kind| ((key.clone(), kind), (own.clone(), Vec::new()))));
        }
        for object in self.declared() {
            let key = scope::key(object.scope());
            let outer = listed.keys().find(|outer| scope::is_within(&key, outer)).unwrap_or(&key);
            groups
                .entry((outer.clone(), object.kind))
                .or_insert_with(|| (object.scope().to_owned(), Vec::new()))
                .1
                .push(object.id.clone());
        }
        let replies = join_all(groups.iter().map(async |((key, kind), (own, ids))| {
            let list = if listed.contains_key(key) || ids.len() > FEW_OBJECTS {
                Some(self.list(own, *kind).await)
            } else {
                None
            };
            let by_id = ids.iter().filter(|_| !matches!(list, Some(Ok(_))));
            let singles = join_all(by_id.map(async |id| {
                (
                    id.to_lowercase(),
                    self.client.get(id, &[self.api_version(kind.collection())]).await,
                )
            }))
            .await;
            (list, singles)
        }))
        .await;
        let mut whole: BTreeSet<_> = listed.keys().cloned().collect();
        for (((key, kind), (_, ids)), (list, singles)) in groups.iter().zip(replies) {
            match list {
                Some(Ok(values)) => self.add(values.into_iter().flatten()),
                Some(Err(error)) if listed.contains_key(key) => {
                    whole.remove(key);
                    self.reach
                        .failed
                        .insert(kind.id(key, "").trim_end_matches('/').to_lowercase(), error);
                }
                _ => {}
            }
            self.reach.covered.extend(ids.iter().map(|id| id.to_lowercase()));
            for (id, reply) in singles {
                self.keep(id, reply);
            }
        }
        self.reach.covered.append(&mut whole);
    }

    fn keep(&mut self, key: String, reply: Reply<Value>) {
        match reply {
            Ok(Some(value)) if Kind::split(text(&value, "id")).is_none() => self.keep(
                key,
                Err("ARM's reply is malformed; check --azure-endpoint and any proxy".to_owned()),
            ),
            Ok(value) => self.add(value),
            Err(error) => drop(self.reach.failed.insert(key, error)),
        }
    }

    /// Each definition that is referred to and not yet there, by id and version, once.
    async fn read_references(&mut self) {
        let referring = self.declared().chain(self.estate.items.values().map(|item| &item.object));
        let mut wanted = BTreeMap::<String, (&str, BTreeSet<&str>)>::new();
        for (id, version) in referring
            .flat_map(Object::references)
            .filter(|(id, version)| self.estate.definition(id, version).is_none())
        {
            let is_new = !self.reach.covered.contains(&id.to_lowercase())
                && Kind::split(id).is_some()
                && !id.contains(crate::inventory::aws::PLACEHOLDER);
            if is_new {
                wanted.entry(id.to_lowercase()).or_insert((id, BTreeSet::new())).1.insert(version);
            }
        }
        let replies =
            join_all(wanted.iter().map(async |(key, (id, versions))| {
                (key.clone(), self.versions(id, versions).await)
            }))
            .await;
        for (key, reply) in replies {
            self.reach.covered.insert(key.clone());
            match reply {
                Ok(values) => values
                    .into_iter()
                    .flatten()
                    .for_each(|value| self.keep(key.clone(), Ok(Some(value)))),
                Err(error) => self.keep(key, Err(error)),
            }
        }
        self.estate
            .items
            .values_mut()
            .filter(|item| wanted_only(&item.object, &self.reach, self.order))
            .for_each(|item| item.is_declared = false);
    }

    /// The newest version, and where that is not the one wanted, the newest that is.
    async fn versions(&self, id: &str, wanted: &BTreeSet<&str>) -> Reply<Vec<Value>> {
        let query = [self.api_version(
            Kind::split(id).map_or(Kind::Definition, |(_, kind, _)| kind).collection(),
        )];
        let Some(newest) = self.client.get(id, &query).await? else { return Ok(None) };
        let mut known = AzureInventory::default();
        add(&mut known, newest.clone(), &Origin::default());
        let mut numbers: Vec<_> = crate::policy::azure::items(&newest["properties"], "versions")
            .iter()
            .filter_map(Value::as_str)
            .collect();
        numbers.sort_by_key(|number| std::cmp::Reverse(version::order(number)));
        let mut values = vec![newest.clone()];
        for version in wanted {
            if known.definition(id, version).is_some() {
                continue;
            }
            let older = match numbers.iter().find(|number| version::fits(number, version)) {
                Some(number) => Vec::from_iter(
                    self.client.get(&format!("{id}/versions/{number}"), &query).await?,
                ),
                None => {
                    self.client.list(&format!("{id}/versions"), &query).await?.unwrap_or_default()
                }
            };
            older.iter().for_each(|value| _ = add(&mut known, value.clone(), &Origin::default()));
            values.extend(older);
        }
        Ok(Some(values))
    }

    /// The grants of each identity that needs some, asked for once in each subscription or group.
    async fn read_grants(&mut self) {
        let mut questions = BTreeSet::new();
        for assignment in self
            .estate
            .items
            .values()
            .map(|item| &item.object)
            .filter(|object| object.kind == Kind::Assignment)
        {
            let library = |id: &str, version: &str| {
                [&self.estate, self.order.library]
                    .into_iter()
                    .chain(self.order.sources.iter().copied())
                    .find_map(|estate| estate.definition(id, version))
                    .map(|item| &item.object)
            };
            let principals = assignment.principals();
            let needs = Needs::of(assignment, &members(assignment, Parameters::new(), &library));
            // A snapshot may later be read with definitions that are not at hand now.
            let places = needs
                .grants
                .iter()
                .map(|need| need.scope.as_str())
                .chain((!needs.unread.is_empty()).then_some(assignment.scope()));
            for place in places.map(|place| {
                scope::subscription(&scope::key(place))
                    .map_or_else(|| place.to_owned(), |id| format!("/subscriptions/{id}"))
            }) {
                questions
                    .extend(principals.iter().map(|principal| (principal.clone(), place.clone())));
            }
        }
        let replies = join_all(questions.iter().map(async |(principal, place)| {
            let filter = format!("principalId eq '{principal}'");
            self.client
                .list(
                    &format!("{place}/providers/Microsoft.Authorization/roleAssignments"),
                    &[self.api_version("roleAssignments"), ("$filter", &filter)],
                )
                .await
        }))
        .await;
        for ((principal, place), reply) in questions.into_iter().zip(replies) {
            let mut found = AzureInventory::default();
            match reply {
                Ok(values) => values
                    .into_iter()
                    .flatten()
                    .for_each(|value| _ = add(&mut found, value, &Origin::default())),
                Err(error) => drop(self.reach.failed.insert(principal.clone(), error)),
            }
            found.grants.retain(|grant| grant.principal.as_ref() == Some(&principal));
            // ARM answers with what is at, above or below the scope, and the tree tells what is below.
            let key = scope::key(&place);
            let groups =
                found.grants.iter().filter_map(|grant| grant.scope.clone()).filter(|own| {
                    scope::group(own).is_some() && !self.estate.ancestry(own).0.contains(&key)
                });
            let is_outside_tree = |own: &String| {
                self.estate.tree.0.iter().all(|member| {
                    scope::group(own).is_none_or(|name| !member.id.eq_ignore_ascii_case(name))
                })
            };
            let above: Vec<_> = groups
                .filter(|own| is_outside_tree(own) || !self.estate.ancestry(&key).1)
                .collect();
            self.reach.above.entry(key).or_default().extend(above);
            self.estate.grants.append(&mut found.grants);
        }
    }
}

/// Whether an object was read only because something refers to it.
fn wanted_only(object: &Object, reach: &ReadCoverage, order: &AzureFetchRequest<'_>) -> bool {
    let key = scope::key(object.scope());
    let is_listed = reach.covered.iter().any(|outer| scope::is_within(&key, outer));
    !is_listed && !order.sources.iter().any(|source| source.items.contains_key(&object.key()))
}
