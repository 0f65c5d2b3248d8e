//! Adds what Azure Resource Manager (ARM) returns, or a file in the same shape, to an inventory.

use serde_json::Value;

use super::{AzureInventory, Grant, Item, RoleItem};
use crate::inventory::Origin;
use crate::policy::azure::roles::{self, Role};
use crate::policy::azure::{Kind, Object, get, get_at, items, properties, scope, text};

/// Adds a policy object, a role, a role assignment, a management group or a subscription. Returns
/// whether `value` was one of those.
pub fn add(inventory: &mut AzureInventory, value: Value, origin: &Origin) -> bool {
    let resource_type = text(&value, "type").to_lowercase();
    let is_in_tree = resource_type
        .trim_start_matches("/providers/")
        .starts_with("microsoft.management/managementgroups")
        || matches!(resource_type.as_str(), "/subscriptions" | "microsoft.resources/subscriptions");
    let is_one_version = names_a_version(text(&value, "id"));
    if !text(properties(&value), "roleDefinitionId").is_empty() {
        inventory.grants.insert(grant(&value));
    } else if is_in_tree {
        add_to_tree(inventory, &value, None, origin);
    } else if let Some(role) = Role::read(&value) {
        let is_built_in =
            ["type", "roleType"].iter().any(|name| text(properties(&value), name) == "BuiltInRole")
                || get(&value, "IsCustom") == false;
        let key = if role.guid.is_empty() { role.name.to_lowercase() } else { role.guid.clone() };
        inventory
            .roles
            .insert(key, RoleItem { role, origin: origin.clone(), is_declared: !is_built_in });
    } else if let Some(object) = Object::read(value) {
        let item = Item::new(object, origin.clone());
        if is_one_version { inventory.add_version(item) } else { inventory.add(item) }
    } else {
        return false;
    }
    true
}

/// Whether an id is that of one version of a definition, such as `…/versions/1.2.0`.
fn names_a_version(id: &str) -> bool {
    Kind::split(id).is_some_and(|(_, _, name)| id.contains(&format!("/{name}/versions/")))
}

fn grant(value: &Value) -> Grant {
    let (id, properties) = (text(value, "id").to_lowercase(), properties(value));
    let own_scope = match id.split_once("/providers/microsoft.authorization/") {
        Some((own_scope, _)) => own_scope,
        None => text(properties, "scope"),
    };
    // PowerShell calls the principal `ObjectId`.
    let principal = [text(properties, "principalId"), text(properties, "objectId")].concat();
    Grant {
        principal: Some(principal.to_lowercase()),
        role: Some(roles::guid(text(properties, "roleDefinitionId"))),
        scope: (!id.is_empty() || !own_scope.is_empty()).then(|| scope::key(own_scope)),
        is_guess: false,
        condition: text(properties, "condition").to_owned(),
    }
}

/// Adds a management group or subscription, with the children that are nested in it.
fn add_to_tree(
    inventory: &mut AzureInventory,
    value: &Value,
    holder: Option<&str>,
    origin: &Origin,
) {
    let (id, properties) = (text(value, "id"), properties(value));
    // Resource Graph lists a subscription's ancestors, the nearest first.
    let nearest = items(properties, "managementGroupAncestorsChain").first();
    let parents = [
        text(get(properties, "parent"), "id"),
        text(get_at(properties, &["details", "parent"]), "id"),
        nearest.map_or("", |group| text(group, "name")),
        holder.unwrap_or_default(),
    ];
    let parent = parents.into_iter().find(|parent| !parent.is_empty());
    // A group's id may go on to name a subscription in it. Early snapshots have only the name.
    let own_scope = match id.to_lowercase().split_once("/subscriptions/") {
        Some(_) => scope::of_subscription(scope::name(id)),
        None if parent.is_none() => scope::of_group(scope::name(id)),
        None => scope::from_short_form(id),
    };
    inventory.place(&own_scope, text(properties, "displayName"), parent, origin);
    for child in items(properties, "children") {
        add_to_tree(inventory, child, Some(id), origin);
    }
}
