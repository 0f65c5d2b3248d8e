//! Where a snapshot keeps Azure's objects. They are read back by their content, not by their paths.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::inventory::Member;
use crate::inventory::azure::{AzureInventory, Grant, Item};
use crate::policy::azure::scope;
use crate::source::layout::encode;

/// The path of the item with this key.
pub fn item_path(key: &str, item: &Item) -> String {
    let scope_key = scope::key(item.object.scope());
    let mut folder = String::new();
    for step in scope_key
        .split('/')
        .filter(|step| !matches!(*step, "" | "providers" | "microsoft.management"))
    {
        folder += &format!("{}/", encode(step, false));
    }
    let folder = if folder.is_empty() { "built-in/" } else { &folder };
    format!(
        "azure/{folder}{}/{}.json",
        item.object.kind.collection(),
        encode(scope::name(key), false)
    )
}

pub fn grants_path(principal: &str) -> String {
    format!("azure/grants/{}.json", encode(principal, false))
}

pub fn tree_path(member: &Member) -> String {
    format!("azure/tree/{}.json", encode(&member.id.to_lowercase(), false))
}

/// An inventory as the files of a snapshot, by path.
pub fn files(inventory: &AzureInventory) -> Vec<(String, Value)> {
    let mut files = Vec::new();
    for (key, item) in &inventory.items {
        let mut json = item.object.to_json();
        if *key != item.object.key() && !item.object.is_built_in() {
            json["id"] = format!("{}/versions/{}", item.object.id, item.object.version()).into();
        }
        files.push((item_path(key, item), json));
    }
    let mut grants = BTreeMap::<_, Vec<_>>::new();
    for Grant { principal, role, scope, condition, .. } in &inventory.grants {
        grants.entry(grants_path(principal.as_deref().unwrap_or_default())).or_default().push(
            json!({
                "principalId": principal,
                "roleDefinitionId": role,
                "scope": scope,
                "condition": Some(condition).filter(|text| !text.is_empty()),
            }),
        );
    }
    files.extend(grants.into_iter().map(|(path, grants)| (path, grants.into())));
    for (key, item) in &inventory.roles {
        files.push((format!("azure/roles/{}.json", encode(key, false)), item.role.to_json()));
    }
    for member @ Member { id, name, parent } in &inventory.tree.0 {
        // A bare GUID is read back as a subscription, so a group of such a name needs its full id.
        let group = scope::of_group(id);
        let is_guid_group =
            scope::is_guid(id) && inventory.placements.contains_key(&scope::key(&group));
        let json = json!({
            "id": if is_guid_group { &group } else { id },
            "type": "Microsoft.Management/managementGroups",
            "properties": { "displayName": name, "parent": { "id": parent } },
        });
        files.push((tree_path(member), json));
    }
    files
}
