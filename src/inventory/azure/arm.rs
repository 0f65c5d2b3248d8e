//! Adds what Azure Resource Manager (ARM) returns, or a file in the same shape, to an inventory.

use serde_json::Value;

use super::{AzureInventory, Grant, Item};
use crate::inventory::{Member, Origin};
use crate::policy::azure::{Object, get, get_at, roles, scope, text};

/// Adds a policy object, a role assignment, a management group or a subscription. Returns whether
/// `value` was one of those.
pub fn add(inventory: &mut AzureInventory, value: Value, origin: &Origin) -> bool {
    let id = text(&value, "id");
    let properties = match get(&value, "properties") {
        nested @ Value::Object(_) => nested,
        _ => &value,
    };
    let resource_type = text(&value, "type").to_lowercase();
    if !text(properties, "roleDefinitionId").is_empty() {
        inventory.grants.insert(grant(id, properties));
    } else if resource_type.starts_with("microsoft.management/managementgroups")
        || resource_type == "/subscriptions"
    {
        inventory.tree.place(tree_member(id, properties));
    } else if let Some(object) = Object::read(value) {
        inventory.add(Item::new(object, origin.clone()));
    } else {
        return false;
    }
    true
}

fn grant(id: &str, properties: &Value) -> Grant {
    let id = id.to_lowercase();
    let own_scope = match id.split_once("/providers/microsoft.authorization/") {
        Some((own_scope, _)) => own_scope,
        None => text(properties, "scope"),
    };
    Grant {
        principal: Some(text(properties, "principalId").to_lowercase()),
        role: Some(roles::guid(text(properties, "roleDefinitionId"))),
        scope: (!id.is_empty() || !own_scope.is_empty()).then(|| scope::key(own_scope)),
        is_guess: false,
        is_conditional: !text(properties, "condition").is_empty(),
    }
}

fn tree_member(id: &str, properties: &Value) -> Member {
    let parents = [get(properties, "parent"), get_at(properties, &["details", "parent"])];
    let parent = parents.into_iter().map(|parent| text(parent, "id")).find(|id| !id.is_empty());
    Member {
        id: scope::name(id).to_owned(),
        name: text(properties, "displayName").to_owned(),
        parent: parent.map(|id| scope::name(id).to_owned()),
    }
}
