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
