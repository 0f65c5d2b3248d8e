//! The inventory itself, and the look-ups in it.

use std::collections::{BTreeMap, BTreeSet};

use super::kinds::{CUSTOM_ROLE_KIND, GRANT_KIND, HIERARCHY_KIND, ROLES_KIND};
use super::{Grant, Item, PlannedGrant, ReadCoverage, RoleItem};
use crate::inventory::{Member, OrgTree, Origin, Selection};
use crate::policy::azure::roles::Role;
use crate::policy::azure::{Kind, Object, pruned, scope, text, version};

/// A management group or subscription whose parent a source gives.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The id of the group or subscription.
    pub scope: String,
    pub origin: Origin,
}

/// A scope and the management groups above it, nearest first. All are keys.
pub struct Ancestry {
    pub scopes: Vec<String>,
    /// Whether the inventory says where the scope lies. If not, any group may be above it.
    pub is_known: bool,
}

#[derive(Clone, Debug, Default)]
pub struct AzureInventory {
    /// By key. An object that has no id is under its kind and name. Where there may be several
    /// versions, as of a built-in, the key ends in `@` and the version.
    pub items: BTreeMap<String, Item>,
    pub grants: BTreeSet<Grant>,
    /// By Terraform address. These are among `grants` too.
    pub planned_grants: BTreeMap<String, PlannedGrant>,
    /// By Terraform address, or else by GUID or name.
    pub roles: BTreeMap<String, RoleItem>,
    pub tree: OrgTree,
    /// The members of the tree that get a finding if they move, by key.
    pub placements: BTreeMap<String, Placement>,
    /// `None` for a source that does not say what it covers.
    pub coverage: Option<ReadCoverage>,
    /// The keys that sources declare in ways that do not agree, each with the error.
    pub conflicts: BTreeMap<String, String>,
}

fn name_key(kind: Kind, name: &str) -> String {
    format!("{}/{name}", kind.collection()).to_lowercase()
}

fn own_key(object: &Object) -> String {
    if object.id.is_empty() { name_key(object.kind, &object.name) } else { object.key() }
}

impl AzureInventory {
    pub fn declared(&self) -> impl Iterator<Item = &Item> {
        self.items.values().filter(|item| item.is_declared)
    }

    pub fn declared_assignments(&self) -> impl Iterator<Item = &Item> {
        self.declared().filter(|item| item.object.kind == Kind::Assignment)
    }

    /// Whether a plan has objects to read from the tenant, or grants whose roles may be read there.
    pub fn has_something_to_read(&self) -> bool {
        self.declared().next().is_some() || self.planned_grants.values().any(|one| one.is_declared)
    }

    /// Whether the inventory holds one policy object and nothing else.
    pub fn is_one_object(&self) -> bool {
        self.items.len() == 1
            && self.grants.is_empty()
            && self.roles.is_empty()
            && self.tree.is_empty()
            && self.conflicts.is_empty()
    }

    pub fn add(&mut self, item: Item) {
        let object = &item.object;
        if object.is_built_in() {
            self.add_version(item);
        } else {
            self.insert(own_key(object), item);
        }
    }

    /// Adds one of several versions of a definition, to be referred to.
    pub fn add_version(&mut self, item: Item) {
        let key = format!("{}@{}", own_key(&item.object), item.object.version());
        self.insert(key, item.undeclared());
    }

    fn insert(&mut self, key: String, item: Item) {
        match self.items.get_mut(&key) {
            Some(held) if held.is_declared && item.is_declared => {
                if pruned(&held.object.body) == pruned(&item.object.body) {
                    return held.tooling.add_deployment(item.tooling);
                }
                let hint = if held.tooling.open_terms != item.tooling.open_terms
                    && held.object.id.is_empty()
                {
                    "if they go to different scopes, pass --azure-scope; else remove one of the two"
                } else {
                    "remove one of the two"
                };
                let error = format!(
                    "{} and {} declare {} differently\nhint: {hint}",
                    held.origin, item.origin, item.object.name
                );
                self.conflicts.insert(key, error);
            }
            Some(_) if !item.is_declared => {}
            _ => _ = self.items.insert(key, item),
        }
    }

    /// Adds a management group or subscription to the tree. `parent` is a group's id or name.
    pub fn place(
        &mut self,
        own_scope: &str,
        display_name: &str,
        parent: Option<&str>,
        origin: &Origin,
    ) {
        self.tree.place(Member {
            id: scope::name(own_scope).to_owned(),
            name: display_name.to_owned(),
            parent: parent.map(|id| scope::name(id).to_owned()),
        });
        if parent.is_some() {
            let placement = Placement { scope: own_scope.to_owned(), origin: origin.clone() };
            self.placements.entry(scope::key(own_scope)).or_insert(placement);
        }
    }

    pub fn unite(&mut self, other: Self) {
        for (key, item) in other.items {
            self.insert(key, item);
        }
        self.grants.extend(other.grants);
        self.planned_grants.extend(other.planned_grants);
        self.roles.extend(other.roles);
        self.tree.unite(other.tree);
        self.placements.extend(other.placements);
        self.conflicts.extend(other.conflicts);
        self.coverage = self.coverage.take().or(other.coverage);
    }

    /// Adds the definitions, initiatives, roles and tree of `other`, to be referred to only.
    pub fn take_references(&mut self, other: Self) {
        for item in other.items.into_values().filter(|item| item.object.kind.is_assignable()) {
            if !item.object.id.is_empty() && item.is_declared {
                self.add(item.clone().undeclared());
            }
            self.add_version(item);
        }
        self.roles.extend(other.roles);
        self.tree.unite(other.tree);
    }

    /// Gives each object that has no id the id of the one object in `other` with its kind and name.
    pub fn place_by_name(&mut self, other: &Self) {
        let unplaced: Vec<_> =
            self.declared().filter(|item| item.object.id.is_empty()).cloned().collect();
        for mut item in unplaced {
            let key = own_key(&item.object);
            let placed =
                other.declared().map(|item| &item.object).filter(|theirs| !theirs.id.is_empty());
            let namesakes: Vec<_> =
                placed.filter(|theirs| name_key(theirs.kind, &theirs.name) == key).collect();
            match namesakes[..] {
                [] => {}
                [only] if !self.conflicts.contains_key(&key) => {
                    self.items.remove(&key);
                    // Other files of this side still refer to the object by its name.
                    self.add_version(item.clone());
                    item.object.place(only.scope());
                    self.add(item);
                }
                _ => {
                    let error = format!(
                        "{} has no id, and {} scopes have an object of that name\nhint: pass --azure-scope, or add the id",
                        item.origin,
                        namesakes.len()
                    );
                    self.conflicts.entry(key).or_insert(error);
                }
            }
        }
    }

    /// The definition or initiative that an id and a version pin mean. A custom one stands in for
    /// its own versions where the pinned one is not there.
    pub fn definition(&self, id: &str, pin: &str) -> Option<&Item> {
        self.pinned_definition(id, pin).or_else(|| self.items.get(&id.to_lowercase()))
    }

    /// The newest version of a definition that fits `pin`. A file without an id is found by name.
    pub fn pinned_definition(&self, id: &str, pin: &str) -> Option<&Item> {
        let key = id.to_lowercase();
        let (own_scope, kind, name) = Kind::split(&key)?;
        // Azure numbers a custom definition by its `version`, whatever its metadata says.
        let fits = |item: &&Item| {
            let object = &item.object;
            let own = if own_scope.is_empty() && object.is_built_in() {
                object.version()
            } else {
                text(&object.body, "version")
            };
            version::fits(own, pin)
        };
        [key.clone(), name_key(kind, name)].iter().find_map(|stem| {
            let start = format!("{stem}@");
            let versions =
                self.items.range(start.clone()..).take_while(|(key, _)| key.starts_with(&start));
            let newest = versions
                .map(|(_, item)| item)
                .filter(fits)
                .max_by_key(|item| version::order(item.object.version()));
            self.items.get(stem).filter(fits).or(newest)
        })
    }

    /// The role that a grant names.
    pub fn role(&self, named: &str) -> Option<&Role> {
        let mut roles = self.roles.values().map(|item| &item.role);
        self.roles
            .get(named)
            .map(|item| &item.role)
            .or_else(|| roles.find(|role| role.is_called(named)))
    }

    /// The member of the tree that the scope with this key is, or lies in.
    pub fn tree_member(&self, key: &str) -> Option<&Member> {
        let name = scope::group(key).or(scope::subscription(key))?;
        self.tree.0.iter().find(|member| member.id.eq_ignore_ascii_case(name))
    }

    /// The key of the management group directly above a scope.
    pub fn parent(&self, key: &str) -> Option<String> {
        Some(scope::key(&scope::of_group(self.tree_member(key)?.parent.as_ref()?)))
    }

    pub fn ancestry(&self, key: &str) -> Ancestry {
        let mut scopes = vec![key.to_owned()];
        // A hand-edited tree may have a cycle.
        while let Some(parent) = scopes.last().and_then(|last| self.parent(last))
            && !scopes.contains(&parent)
        {
            scopes.push(parent);
        }
        let mut is_known =
            scopes.len() > 1 || (scope::group(key).is_some() && self.tree_member(key).is_some());
        for (inner, groups) in self.coverage.iter().flat_map(|coverage| &coverage.above) {
            if scope::is_within(key, inner) {
                scopes.extend(groups.iter().cloned());
                is_known = true;
            }
        }
        Ancestry { scopes, is_known }
    }

    /// Leaves findings to what is selected.
    pub fn narrow(&mut self, selection: &Selection) {
        let selects = |kind: &str, names: [&str; 2], origin: &Origin| {
            selection.has_kind(kind)
                && selection.accounts.is_empty()
                && selection.has_account(None)
                && selection.has_any_name(names.into_iter().chain(origin.address.as_deref()))
        };
        for Item { object, origin, is_declared, .. } in self.items.values_mut() {
            let names = [object.id.as_str(), &object.name];
            *is_declared &= selects(object.kind.name(), names, origin)
                || (object.kind == Kind::Assignment && selects(ROLES_KIND, names, origin));
        }
        for RoleItem { role, origin, is_declared } in self.roles.values_mut() {
            *is_declared &= selects(CUSTOM_ROLE_KIND, [&role.guid, &role.name], origin);
        }
        for (address, planned) in &mut self.planned_grants {
            planned.is_declared &= selects(GRANT_KIND, [address, address], &planned.origin);
        }
        self.placements.retain(|_, Placement { scope, origin }| {
            selects(HIERARCHY_KIND, [scope, scope::name(scope)], origin)
        });
    }
}

impl Ancestry {
    /// Whether the scope lies in the one with the key `outer`. Returns `None` if that is not known.
    pub fn is_within(&self, outer: &str) -> Option<bool> {
        if self.scopes.iter().any(|own| scope::is_within(own, outer)) {
            Some(true)
        } else if self.is_known || scope::group(outer).is_none() {
            Some(false)
        } else {
            None
        }
    }
}
