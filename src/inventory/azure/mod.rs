//! What is known of Azure on one side.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Member;
use super::{OrgTree, Origin, Selection};
use crate::policy::azure::{Kind, Object, canonical, scope};
use crate::policy::azure::{get, roles, text};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Item {
    pub object: Object,
    pub origin: Origin,
    /// Whether it gets a finding, and is not only referred to.
    pub is_declared: bool,
    /// The members whose values are not known: a property, or `parameters` and a name.
    pub unknown: Vec<Vec<String>>,
    /// Whether those members hold a library's placeholders, which may have been deployed as they are.
    pub has_placeholders: bool,
    /// The Terraform addresses that stand for its principal until that exists.
    pub principals: Vec<String>,
    pub sensitive: bool,
}

impl Item {
    pub fn new(object: Object, origin: Origin) -> Self {
        Self {
            is_declared: !object.is_built_in(),
            object,
            origin,
            unknown: Vec::new(),
            principals: Vec::new(),
            has_placeholders: false,
            sensitive: false,
        }
    }
}

/// A role assignment. `None` is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    /// An id in lower case, or a Terraform address.
    pub principal: Option<String>,
    /// Whether the principal is only a guess from equal keys.
    pub is_guess: bool,
    pub role: Option<String>,
    /// Its key.
    pub scope: Option<String>,
    pub is_conditional: bool,
}

/// What was read from the cloud, and what could not be. A snapshot stores it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadCoverage {
    /// The scopes that were listed in full, as keys.
    pub covered: BTreeSet<String>,
    /// By the key of an object or of a list, or by principal: why it could not be read.
    pub failed: BTreeMap<String, String>,
    /// By scope: the management groups that ARM has shown to be above it.
    pub above: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct AzureInventory {
    /// By key. Built-ins, of which there may be several versions, have that after an `@`.
    pub items: BTreeMap<String, Item>,
    pub grants: BTreeSet<Grant>,
    /// Management groups and subscriptions.
    pub tree: OrgTree,
    /// `None` for a source that does not say what it covers.
    pub reach: Option<ReadCoverage>,
    /// The ids that two sources declare differently, each with the error.
    pub conflicts: BTreeMap<String, String>,
}

/// Whether `1.2.0-preview` fits `1.*.*`.
pub fn fits(version: &str, wanted: &str) -> bool {
    let parts = |text: &'_ str| {
        text.split('-').next().unwrap_or_default().split('.').map(str::to_owned).collect::<Vec<_>>()
    };
    version.is_empty()
        || wanted.is_empty()
        || parts(wanted)
            .iter()
            .zip(parts(version))
            .all(|(wanted, own)| wanted == "*" || *wanted == own)
}

pub fn version_order(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

impl AzureInventory {
    pub fn declared(&self) -> impl Iterator<Item = &Item> {
        self.items.values().filter(|item| item.is_declared)
    }

    pub fn add(&mut self, item: Item) {
        let object = &item.object;
        let key = match object.id.as_str() {
            "" => format!("{}@{}", object.name.to_lowercase(), object.version()),
            _ if object.is_built_in() => format!("{}@{}", object.key(), object.version()),
            _ => object.key(),
        };
        match self.items.get(&key) {
            Some(held)
                if held.is_declared
                    && item.is_declared
                    && canonical(&held.object.body, true) != canonical(&object.body, true) =>
            {
                self.conflicts.insert(
                    key,
                    format!(
                        "{} and {} declare it differently; remove one of them",
                        held.origin, item.origin
                    ),
                );
            }
            Some(held) if held.is_declared || !item.is_declared => {}
            _ => drop(self.items.insert(key, item)),
        }
    }

    pub fn unite(&mut self, other: Self) {
        other.items.into_values().for_each(|item| self.add(item));
        self.grants.extend(other.grants);
        self.tree.unite(other.tree);
        self.conflicts.extend(other.conflicts);
        self.reach = self.reach.take().or(other.reach);
    }

    /// The newest version that fits. A file that gives no id is found by its name.
    pub fn definition(&self, id: &str, version: &str) -> Option<&Item> {
        let key = id.to_lowercase();
        let versions = |stem: &str| {
            let start = format!("{stem}@");
            self.items
                .range(start.clone()..)
                .take_while(move |(key, _)| key.starts_with(&start))
                .map(|(_, item)| item)
        };
        let (own_scope, kind, name) = Kind::split(&key)?;
        let candidates =
            versions(&key).chain(versions(name)).filter(|item| item.object.kind == kind);
        let fitting =
            candidates.filter(|item| !own_scope.is_empty() || fits(item.object.version(), version));
        self.items
            .get(&key)
            .or_else(|| fitting.max_by_key(|item| version_order(item.object.version())))
    }

    /// A scope and the management groups above it, as keys, and whether those are all.
    pub fn ancestry(&self, key: &str) -> (Vec<String>, bool) {
        let mut scopes = vec![key.to_owned()];
        let member =
            |id: &str| self.tree.0.iter().find(|member| member.id.eq_ignore_ascii_case(id));
        let mut parent = scope::group(key)
            .or(scope::subscription(key))
            .and_then(member)
            .and_then(|own| own.parent.as_deref());
        let is_placed = parent.is_some() || scope::group(key).and_then(member).is_some();
        while let Some(name) = parent.filter(|_| scopes.len() <= self.tree.0.len() + 1) {
            scopes.push(scope::key(&scope::of_group(name)));
            parent = member(name).and_then(|own| own.parent.as_deref());
        }
        let shown: Vec<_> = self
            .reach
            .iter()
            .flat_map(|reach| &reach.above)
            .filter(|(inner, _)| scope::is_within(key, inner))
            .collect();
        scopes.extend(shown.iter().flat_map(|(_, groups)| groups.iter().cloned()));
        (scopes, is_placed || !shown.is_empty())
    }

    /// Leaves findings to what is selected.
    pub fn narrow(&mut self, selection: &Selection) {
        self.items
            .values_mut()
            .filter(|item| !selection.has_azure(item))
            .for_each(|item| item.is_declared = false);
    }
}

impl Selection {
    fn has_azure(&self, Item { object, origin, .. }: &Item) -> bool {
        let names =
            [&object.id, &object.name].into_iter().chain(&origin.address).map(String::as_str);
        let has_kind = self.has_kind(object.kind.name())
            || (object.kind == Kind::Assignment && self.has_kind(ROLES_KIND));
        has_kind && self.accounts.is_empty() && self.has_account(None) && self.has_any_name(names)
    }
}

/// The `kind` of the findings about an assignment's roles.
pub const ROLES_KIND: &str = "remediation-roles";

/// Adds a policy object, a role assignment, a management group or a subscription. Other objects of
/// a dump are passed over. Returns whether it was of use.
pub fn add(estate: &mut AzureInventory, value: Value, origin: &Origin) -> bool {
    let properties = Some(get(&value, "properties"))
        .filter(|properties| properties.is_object())
        .unwrap_or(&value);
    let id = text(&value, "id").to_lowercase();
    if !text(properties, "roleDefinitionId").is_empty() {
        let own_scope = id
            .split_once("/providers/microsoft.authorization/")
            .map_or(text(properties, "scope"), |(scope, _)| scope);
        estate.grants.insert(Grant {
            principal: Some(text(properties, "principalId").to_lowercase()),
            role: Some(roles::guid(text(properties, "roleDefinitionId"))),
            scope: (!id.is_empty() || !own_scope.is_empty()).then(|| scope::key(own_scope)),
            is_guess: false,
            is_conditional: !text(properties, "condition").is_empty(),
        });
        return true;
    }
    if text(&value, "type").to_lowercase().starts_with("microsoft.management/managementgroups")
        || text(&value, "type") == "/subscriptions"
    {
        let parent = [properties, get(properties, "details")]
            .map(|holder| text(get(holder, "parent"), "id"))
            .into_iter()
            .find(|parent| !parent.is_empty());
        let last = |id: &str| id.rsplit('/').next().unwrap_or_default().to_owned();
        estate.tree.place(Member {
            id: last(text(&value, "id")),
            name: text(properties, "displayName").to_owned(),
            parent: parent.map(last),
        });
        return true;
    }
    Object::read(value).map(|object| estate.add(Item::new(object, origin.clone()))).is_some()
}
