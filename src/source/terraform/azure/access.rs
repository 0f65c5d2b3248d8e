//! Role assignments and custom roles.

use serde_json::{Value, json};

use super::ids::{id_in, only_referred, shape_of};
use super::shape::{Shape, decoded, is_azapi, json_of};
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::{Grant, PlannedGrant, RoleItem};
use crate::policy::azure::roles::{self, Role};
use crate::policy::azure::{Kind, get, get_at, scope, text};
use crate::source::terraform::plan::{InstanceId, Referent, Time, Values};
use crate::source::terraform::stage::StageReader;

/// Who a grant is for, where the plan does not know the principal's id.
enum Link {
    /// The id, or the address of the resource whose identity it will be.
    Certain(String),
    /// The address of an instance that only has the same `for_each` key as the grant.
    Guessed(String),
    Unknown,
}

pub fn grant(plan: &StageReader<'_, '_>, id: InstanceId, values: &Values<'_>) -> PlannedGrant {
    let body = decoded(values, "body");
    let given = |attribute: &str, property: &str| {
        let in_body =
            Some(text(get(&body, "properties"), property)).filter(|text| !text.is_empty());
        values.text(attribute).map(String::from).or(in_body.map(str::to_owned))
    };
    let (principal, is_guess) = match given("principal_id", "principalId") {
        Some(known) => (Some(known.to_lowercase()), false),
        None => match link(plan, id) {
            Link::Certain(principal) => (Some(principal), false),
            Link::Guessed(address) => (Some(address), true),
            Link::Unknown => (None, false),
        },
    };
    let by_name = || {
        let name = values.text("role_definition_name")?;
        Some(roles::built_in(&name).map_or_else(|| name.into_owned(), |role| role.guid.clone()))
    };
    let role = given("role_definition_id", "roleDefinitionId").map(|role| roles::guid(&role));
    let scope_attribute = if is_azapi(plan.instance(id)) { "parent_id" } else { "scope" };
    // The id of a new resource ends in a placeholder, which is the same wherever the id is used.
    let of_new_resource = || {
        plan.evaluated_text(id, scope_attribute).filter(|text| text.starts_with("/subscriptions/"))
    };
    let own_scope = id_in(plan, id, values, scope_attribute).or_else(of_new_resource);
    let mut condition = given("condition", "condition").unwrap_or_default();
    // A grant of Privileged Identity Management holds only for a time, or once it is activated.
    let resource_type = &plan.instance(id).resource_type;
    if resource_type.starts_with("azurerm_pim_") {
        condition += &format!(" ({resource_type}, {})", json_of(values.get("schedule")));
    }
    let grant = Grant {
        principal,
        is_guess,
        role: role.or_else(by_name).or_else(|| referred_role(plan, id)),
        scope: own_scope.map(|own| scope::key(&own)),
        condition,
    };
    PlannedGrant { grant, origin: plan.origin(id), is_declared: true }
}

fn link(plan: &StageReader<'_, '_>, id: InstanceId) -> Link {
    if plan.time() == Time::Before {
        return Link::Unknown;
    }
    if let Some(principal) = evaluated_principal(plan, id) {
        return Link::Certain(principal);
    }
    let attribute = if is_azapi(plan.instance(id)) { "body" } else { "principal_id" };
    let referents = plan.references.referents(id, attribute);
    let mut holders = plan.references.referred(id, attribute);
    holders.retain(|&other| {
        matches!(shape_of(plan, other), Some(Shape::Policy(Kind::Assignment) | Shape::Other))
    });
    let [holder] = holders[..] else { return Link::Unknown };
    if !referents.iter().all(|referent| matches!(referent, Referent::Resource { .. })) {
        return Link::Unknown;
    }
    let holder = plan.instance(holder);
    let names_no_key =
        referents.iter().all(|referent| matches!(referent, Referent::Resource { key: None, .. }));
    if holder.key.is_some() && names_no_key {
        Link::Guessed(holder.address.to_string())
    } else {
        Link::Certain(holder.address.to_string())
    }
}

/// The principal by the `.tf` files: an id, or the address of the resource whose identity it will be.
fn evaluated_principal(plan: &StageReader<'_, '_>, id: InstanceId) -> Option<String> {
    let text = plan.evaluated_text(id, "principal_id")?;
    let Some(name) = text.strip_suffix(PLACEHOLDER) else { return Some(text.to_lowercase()) };
    let holder = name.strip_suffix(".principal_id")?.trim_end_matches(".identity.0");
    Some(plan.instance(plan.source?.behind_placeholder(holder)?).address.to_string())
}

/// The role that an unknown `role_definition_id` refers to.
fn referred_role(plan: &StageReader<'_, '_>, id: InstanceId) -> Option<String> {
    let referred = only_referred(plan, id, "role_definition_id")?;
    if shape_of(plan, referred) == Some(Shape::Role) {
        return Some(plan.instance(referred).address.to_string());
    }
    // A policy definition with one role leaves no doubt which of its `role_definition_ids` is meant.
    let rule = decoded(plan.values(referred)?, "policy_rule");
    match &get_at(&rule, &["then", "details", "roleDefinitionIds"]).as_array()?[..] {
        [role] => role.as_str().map(roles::guid),
        _ => None,
    }
}

pub fn role(plan: &StageReader<'_, '_>, id: InstanceId, values: &Values<'_>) -> RoleItem {
    let instance = plan.instance(id);
    let (guid, properties, is_unknown) = if is_azapi(instance) {
        let marks = json_of(values.unknown_marks("body"));
        let permission_marks = get_at(&marks, &["properties", "permissions"]);
        let is_unknown = marks == true
            || get(&marks, "properties") == true
            || permission_marks.to_string().contains("true");
        (values.text("name"), get(&decoded(values, "body"), "properties").clone(), is_unknown)
    } else {
        let blocks = values.blocks("permissions");
        let permissions = blocks.iter().map(|block| {
            json!({
                "actions": block.texts("actions"),
                "notActions": block.texts("not_actions"),
                "dataActions": block.texts("data_actions"),
                "notDataActions": block.texts("not_data_actions"),
            })
        });
        let mut scopes: Vec<_> =
            values.texts("assignable_scopes").into_iter().map(String::from).collect();
        if scopes.is_empty() {
            scopes.extend(id_in(plan, id, values, "scope"));
        }
        let properties = json!({ "roleName": values.text("name"), "permissions": permissions.collect::<Value>(), "assignableScopes": scopes });
        (values.text("role_definition_id"), properties, values.is_unknown("permissions"))
    };
    let read = Role::read(&json!({ "properties": properties }));
    let role = Role {
        guid: roles::guid(&guid.unwrap_or_default()),
        name: text(&properties, "roleName").to_owned(),
        assignable_scopes: read
            .as_ref()
            .map(|role| role.assignable_scopes.clone())
            .unwrap_or_default(),
        permissions: if is_unknown { None } else { read.and_then(|role| role.permissions) },
    };
    RoleItem { role, origin: plan.origin(id), is_declared: !instance.is_data }
}
