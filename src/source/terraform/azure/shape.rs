//! What each resource type becomes in the inventory.

use serde_json::Value;

use crate::policy::azure::Kind;
use crate::source::terraform::plan::{Instance, Time, Values};
use crate::util::json::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Policy(Kind),
    Grant,
    Role,
    Group,
    /// A subscription's place in a management group.
    Membership,
    /// The resource only has an id or a principal that others refer to.
    Other,
}

pub fn is_azapi(instance: &Instance<'_>) -> bool {
    instance.resource_type.starts_with("azapi_")
}

/// Returns `None` for a resource that is not mapped.
pub fn shape(instance: &Instance<'_>, time: Time) -> Option<Shape> {
    if !is_azapi(instance) {
        return azurerm_shape(instance.resource_type.strip_prefix("azurerm_")?);
    }
    let values = instance.naming_values(time)?;
    let arm_type = values.text("type")?.to_lowercase();
    let shape = arm_shape(arm_type.split('@').next()?)?;
    match &*instance.resource_type {
        "azapi_resource" => Some(shape),
        // The landing zones module can also place a subscription with an action.
        "azapi_resource_action" if shape == Shape::Membership => {
            let is_placing = values.text("method").is_some_and(|method| method == "PUT")
                && values.text("when").is_none_or(|when| when == "apply");
            is_placing.then_some(shape)
        }
        "azapi_update_resource" if shape == Shape::Group => Some(shape),
        _ => None,
    }
}

fn azurerm_shape(name: &str) -> Option<Shape> {
    Some(match name {
        "policy_definition" | "policy_definition_built_in" => Shape::Policy(Kind::Definition),
        "policy_set_definition" | "management_group_policy_set_definition" => {
            Shape::Policy(Kind::Initiative)
        }
        "role_assignment" | "pim_active_role_assignment" | "pim_eligible_role_assignment" => {
            Shape::Grant
        }
        "role_definition" => Shape::Role,
        "management_group" => Shape::Group,
        "management_group_subscription_association" => Shape::Membership,
        "resource_group" | "user_assigned_identity" => Shape::Other,
        _ if name.ends_with("policy_assignment") && !name.contains("backup") => {
            Shape::Policy(Kind::Assignment)
        }
        _ if name.ends_with("_policy_exemption") => Shape::Policy(Kind::Exemption),
        _ => return None,
    })
}

fn arm_shape(arm_type: &str) -> Option<Shape> {
    Some(match arm_type {
        "microsoft.authorization/roleassignments" => Shape::Grant,
        "microsoft.authorization/roledefinitions" => Shape::Role,
        "microsoft.management/managementgroups" => Shape::Group,
        "microsoft.management/managementgroups/subscriptions" => Shape::Membership,
        "microsoft.authorization/locks" => Shape::Other,
        _ if let Some((_, kind, _)) = Kind::split(&format!("/providers/{arm_type}/x")) => {
            Shape::Policy(kind)
        }
        // Left unmapped, a change to any other such type is reported as unchecked.
        _ if arm_type.starts_with("microsoft.authorization/") => return None,
        _ => Shape::Other,
    })
}

/// Whether an instance becomes part of the inventory, or has an id that such a one refers to.
pub fn is_mapped(instance: &Instance<'_>) -> bool {
    let name = &*instance.resource_type;
    let is_read = name.contains("policy_definition")
        || matches!(name, "azurerm_user_assigned_identity" | "azurerm_role_definition");
    Time::BOTH.into_iter().any(|time| shape(instance, time).is_some())
        && (!instance.is_data || is_read)
}

pub fn json_of(node: Option<Node<'_>>) -> Value {
    node.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default()
}

/// An attribute that holds JSON, in a string or not.
pub fn decoded(values: &Values<'_>, attribute: &str) -> Value {
    match json_of(values.get(attribute)) {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        other => other,
    }
}
