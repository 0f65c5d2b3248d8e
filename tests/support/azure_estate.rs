//! The Azure estate whose plans are in the fixtures.

use serde_json::{Value, json};

use super::fixture;

pub const BUILT_IN: &str = "/providers/Microsoft.Authorization/policyDefinitions";

pub const GAPS: [&str; 2] = [
    "remediation-roles vault-logs-none missing missing-role",
    "remediation-roles vault-logs-partial missing missing-role",
];

pub const ASSIGNMENT: &str =
    "/subscriptions/s/providers/Microsoft.Authorization/policyAssignments/a";

pub fn path(name: &str) -> String {
    fixture(&format!("terraform/azure/{name}.json"))
}

/// Stand-ins for the two built-ins that the estate assigns.
pub fn built_ins() -> Vec<Value> {
    let definition = |name: &str, version: &str, condition: Value| {
        let parameters = json!({
            "effect": {
                "type": "String",
                "defaultValue": if version == "2.0.0" { "Audit" } else { "Deny" },
            },
        });
        json!({
            "id": format!("{BUILT_IN}/{name}"),
            "properties": {
                "version": version,
                "parameters": parameters,
                "policyRule": { "if": condition, "then": { "effect": "[parameters('effect')]" } },
            },
        })
    };
    vec![
        definition(
            "e56962a6-4747-49cd-b67b-bf8b01975c4c",
            "1.1.0",
            json!({ "field": "location", "notIn": "[parameters('listOfAllowedLocations')]" }),
        ),
        definition(
            "404c3081-a854-4457-ae30-26a93ef643f9",
            "2.0.0",
            json!({
                "field": "Microsoft.Storage/storageAccounts/supportsHttpsTrafficOnly",
                "equals": false,
            }),
        ),
    ]
}

pub const SUBSCRIPTION: &str = "/subscriptions/5ab50000-0000-4000-8000-0000000000a1";
pub const MONITORING_CONTRIBUTOR: &str = "749f88d5-cbae-40b8-bcfc-e573ddc772fa";

pub fn group(name: &str) -> String {
    format!("/providers/Microsoft.Management/managementGroups/{name}")
}

pub fn id(scope: &str, collection: &str, name: &str) -> String {
    format!("{scope}/providers/Microsoft.Authorization/{collection}/{name}")
}

/// A rule with this effect for the resources of one type.
pub fn rule(resource_type: &str, effect: &str) -> Value {
    json!({ "if": { "field": "type", "equals": resource_type }, "then": { "effect": effect } })
}

/// The definition `name`, which denies the type `x/<name>`.
pub fn denial(scope: &str, name: &str) -> Value {
    json!({ "id": id(scope, "policyDefinitions", name), "properties": { "policyRule": rule(&format!("x/{name}"), "deny") } })
}

/// An assignment that has the name of its definition.
pub fn assigned(scope: &str, definition: &Value) -> Value {
    let name = definition["id"].as_str().unwrap().rsplit('/').next().unwrap();
    json!({ "id": id(scope, "policyAssignments", name), "properties": { "policyDefinitionId": definition["id"] } })
}

pub fn placed_group(name: &str, parent: Option<&str>) -> Value {
    json!({ "id": group(name), "type": "Microsoft.Management/managementGroups", "properties": { "parent": { "id": parent.map(group) } } })
}

/// Puts [`SUBSCRIPTION`] in a group.
pub fn placed_subscription(parent: &str) -> Value {
    json!({
        "id": format!("{}{SUBSCRIPTION}", group(parent)),
        "name": SUBSCRIPTION.rsplit('/').next(),
        "type": "Microsoft.Management/managementGroups/subscriptions",
        "properties": { "parent": { "id": group(parent) } },
    })
}

pub fn exemption(scope: &str, name: &str, assignment: &Value) -> Value {
    json!({ "id": id(scope, "policyExemptions", name), "properties": { "policyAssignmentId": assignment["id"], "exemptionCategory": "Waiver" } })
}

/// A definition that needs Monitoring Contributor, and its assignment to the principal `p`.
pub fn remediating() -> [Value; 2] {
    let mut deploys = rule("x/vault", "deployIfNotExists");
    deploys["then"]["details"] = json!({ "type": "x/logs", "roleDefinitionIds": [id("", "roleDefinitions", MONITORING_CONTRIBUTOR)] });
    let definition = json!({ "id": id(SUBSCRIPTION, "policyDefinitions", "logs"), "properties": { "policyRule": deploys } });
    let mut assignment = assigned(SUBSCRIPTION, &definition);
    assignment["identity"] = json!({ "type": "SystemAssigned", "principalId": "p" });
    assignment["location"] = json!("westeurope");
    [definition, assignment]
}

/// Gives the principal `p` a role in [`SUBSCRIPTION`].
pub fn granted(role: &str) -> Value {
    json!({ "id": id(SUBSCRIPTION, "roleAssignments", role), "properties": { "principalId": "p", "roleDefinitionId": role } })
}
