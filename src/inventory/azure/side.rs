//! The inventory itself, and the look-ups in it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Grant, Item, ReadCoverage};
use crate::inventory::{OrgTree, Selection};
use crate::policy::azure::{Kind, pruned, scope, version};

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
                    && pruned(&held.object.body) != pruned(&object.body) =>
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
        for item in other.items.into_values() {
            self.add(item);
        }
        self.grants.extend(other.grants);
        self.tree.unite(other.tree);
        self.conflicts.extend(other.conflicts);
        self.reach = self.reach.take().or(other.reach);
    }

    /// The newest version that fits. A file that gives no id is found by its name.
    pub fn definition(&self, id: &str, pin: &str) -> Option<&Item> {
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
        let fitting = candidates
            .filter(|item| !own_scope.is_empty() || version::fits(item.object.version(), pin));
        self.items
            .get(&key)
            .or_else(|| fitting.max_by_key(|item| version::order(item.object.version())))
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
        // The length check ends the walk if a hand-edited tree has a cycle.
        while let Some(name) = parent
            && scopes.len() <= self.tree.0.len() + 1
        {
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
        for item in self.items.values_mut() {
            item.is_declared &= selection.has_azure(item);
        }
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
