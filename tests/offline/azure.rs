//! Azure Policy from files: the model-labelled pairs, and real azurerm plans.

mod access;
mod epac;
mod files;
mod in_force;
mod library;
mod templates;
mod validity;

use serde_json::{Value, json};

use crate::support::azure_estate::{ASSIGNMENT, BUILT_IN, GAPS, built_ins, path};
use crate::support::plans::plan_of;
use crate::support::{Room, Run, fixture, read_lines};

fn room() -> Room {
    let room = Room::new();
    room.write("built-ins/all.json", json!(built_ins()));
    room
}

fn plan(name: &str) -> Run {
    room().json(&format!("plan '{}' --definitions built-ins", path(name)))
}

#[test]
fn pairs_from_bug_reports() {
    let (cases, mut wrong) = (read_lines(fixture("cases/azure.jsonl")), Vec::new());
    for case in &cases {
        let room = Room::new();
        room.write("a.json", &case["a"]);
        room.write("b.json", &case["b"]);
        room.write(
            "definitions/all.json",
            json!(case["definitions"].as_array().cloned().unwrap_or_default()),
        );
        let finding =
            room.json("diff a.json b.json --definitions definitions").findings().remove(0);
        // There, `changed` stands for `incomparable` too.
        if finding["status"] != case["expect"]
            && (finding["status"] != "incomparable" || case["expect"] != "changed")
        {
            wrong.push(format!("{}: {} {}", case["id"], finding["status"], finding["notes"]));
        }
    }
    assert_eq!((cases.len(), wrong), (75, Vec::new()));
}

fn diff(first: Value, second: Value) -> Value {
    let room = Room::new();
    let rule = json!({ "if": { "field": "name", "equals": "a" }, "then": { "effect": "deny" } });
    room.write("definitions/d.json", json!({ "id": format!("/subscriptions/s{BUILT_IN}/d"), "properties": { "policyRule": rule } }));
    room.write("a.json", first);
    room.write("b.json", second);
    room.json("diff a.json b.json --definitions definitions").findings().remove(0)
}

fn denying(condition: Value) -> Value {
    json!({ "if": condition, "then": { "effect": "deny" } })
}

#[test]
fn a_field_may_be_tested_by_its_function_or_by_a_count() {
    let field = |operator: &str, value: &str| json!({ "field": "x/r[*].v", operator: value });
    let count = |condition, least: u8| json!({ "count": { "field": "x/r[*]", "where": condition }, "greaterOrEquals": least });
    for (first, second, status) in [
        (
            json!({ "value": "[Field( 'Name' )]", "like": "a*" }),
            json!({ "field": "name", "like": "a*" }),
            "equivalent",
        ),
        (json!({ "not": field("notEquals", "a") }), count(field("equals", "a"), 1), "equivalent"),
        (json!({ "not": field("equals", "a") }), count(field("notEquals", "a"), 1), "equivalent"),
        (json!({ "not": field("notEquals", "a") }), count(field("equals", "a"), 2), "wider"),
        (field("equals", "a"), count(field("equals", "a"), 1), "incomparable"),
    ] {
        assert_eq!(diff(denying(first), denying(second.clone()))["status"], status, "{second}");
    }
}

#[test]
fn texts_that_differ_only_in_digits_have_an_order() {
    let below = |version: &str| {
        denying(
            json!({ "anyOf": [{ "field": "x/tls", "exists": false }, { "field": "x/tls", "less": version }] }),
        )
    };
    let lowered = diff(below("TLS1_2"), below("TLS1_0"));
    assert_eq!(lowered["status"], "wider");
    assert_eq!(lowered["witnesses"][0]["context"]["x/tls"], "tls1_0");
    let listed = denying(json!({ "field": "x/tls", "in": ["TLS1_0", "TLS1_1"] }));
    assert_eq!(diff(listed, below("TLS1_2"))["status"], "narrower");
    assert_eq!(diff(below("2019-04-01"), below("2023-07-01"))["status"], "narrower");
    assert_eq!(diff(below("TLS1_2"), below("1.2"))["status"], "undecided");
}

#[test]
fn looking_in_the_whole_subscription_is_weaker() {
    let looking_in = |scope: &str| {
        let details = json!({ "type": "x/y", "existenceScope": scope });
        json!({ "if": { "field": "name", "equals": "a" }, "then": { "effect": "auditIfNotExists", "details": details } })
    };
    assert_eq!(diff(looking_in("ResourceGroup"), looking_in("Subscription"))["status"], "wider");
}

#[test]
fn one_text_of_a_definition_does_not_stand_for_two_versions() {
    let pinned = |version: &str| {
        let id = format!("/subscriptions/s{BUILT_IN}/d");
        json!({ "properties": { "policyDefinitionId": id, "definitionVersion": version } })
    };
    assert_eq!(diff(pinned("1.*.*"), pinned("2.*.*"))["status"], "undecided");
    assert_eq!(diff(pinned(""), pinned("1.*.*"))["status"], "equivalent");
}

#[test]
fn a_plan_fails_only_on_the_role_gaps_that_it_opens() {
    let first = plan("estate/plan-first").exits(1);
    assert_eq!(
        first.finding("remediation-roles", "vault-logs-none")["second"]["missing"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    let partial = first.finding("remediation-roles", "vault-logs-partial");
    assert!(
        partial["second"]["missing"]
            .as_array()
            .unwrap()
            .iter()
            .map(|gap| &gap["name"])
            .eq(["Log Analytics Contributor"; 2])
    );
    assert!(partial["notes"][0].as_str().unwrap().contains(
        "= azurerm_subscription_policy_assignment.logs_partial.identity[0].principal_id"
    ));
    assert_eq!(first.finding("remediation-roles", "vault-logs-granted")["status"], "equivalent");
    for kind in ["azure-assignment", "remediation-roles"] {
        assert_eq!(first.finding(kind, "vault-logs-team")["status"], "unknown");
    }
    plan("estate/plan-noop").finds(&GAPS).exits(0);
}

#[test]
fn a_parameter_weakens_one_member_through_the_initiative() {
    let run = plan("estate/plan-weaken")
        .exits(1)
        .finds(&[&GAPS[..], &["azure-assignment storage-baseline wider"]].concat());
    let witness = &run.finding("azure-assignment", "storage-baseline")["witnesses"][0];
    assert_eq!(
        [&witness["from"], &witness["to"], &witness["source"]],
        ["deny", "audit", "deny-public-blob"]
    );
    assert!(
        witness["scope"].as_str().unwrap().ends_with("example-workloads")
            && witness["context"]["type"] == "microsoft.storage/storageaccounts"
    );
}

#[test]
fn a_plan_reverts_the_edits_that_terraform_shows() {
    let run = plan("estate/plan-drift");
    for (kind, name) in [
        ("definition", "deny-public-blob"),
        ("assignment", "allowed-locations"),
        ("assignment", "storage-baseline"),
        ("assignment", "vault-logs-team"),
        ("exemption", "legacy-website"),
    ] {
        let finding = run.finding(&format!("azure-{kind}"), name);
        assert_eq!([&finding["status"], &finding["cause"]], ["narrower", "revert"], "{name}");
    }
    run.exits(0);
}

#[test]
fn grants_are_linked_by_reference_and_a_guess_is_called_one() {
    let run = plan("links/plan-links").exits(1);
    let status =
        |key: &str| run.finding("remediation-roles", &format!("[\"{key}\"]"))["status"].take();
    assert_eq!(
        ["literal", "module", "keyed", "local", "none"].map(status),
        ["equivalent", "equivalent", "unknown", "unknown", "unknown"]
    );
    assert_eq!(
        run.says("is a guess")
            .says("could not be attributed")
            .verdicts()
            .iter()
            .filter(|verdict| verdict.starts_with("remediation-roles"))
            .count(),
        3
    );
}

#[test]
fn the_cli_shape_is_read_and_unknown_fields_are_compared() {
    let room = room();
    let id = built_ins()[0]["id"].take();
    room.write("arm.json", json!({ "id": ASSIGNMENT, "properties": { "policyDefinitionId": id } }));
    let mut flat = json!({
        "id": ASSIGNMENT,
        "name": "a",
        "policyDefinitionId": id,
        "identity": null,
        "notScopes": null,
        "enforcementMode": "Default",
        "scope": "/subscriptions/s",
    });
    room.write("cli.json", json!([flat]));
    room.run("diff arm.json cli.json").exits(0);
    flat["selfServeExemptionSettings"] = json!({ "enabled": true });
    room.write("cli.json", &flat);
    room.run("diff arm.json cli.json --fail-on wider")
        .exits(1)
        .says("CHANGED")
        .says("selfServeExemptionSettings");
    room.write("cli.json", r#"{"policyDefinitionId": "a", "policyDefinitionId": "b"}"#);
    room.run("diff arm.json cli.json").exits(2).says("cli.json:1:29");
}

#[test]
fn azapi_hides_only_the_parameter_that_is_unknown_and_a_lacking_one_is_named() {
    let parameters = json!({
        "effect": { "defaultValue": "Deny" },
        "zone": { "defaultValue": "a" },
        "needed": { "type": "String" },
    });
    let rule = json!({
        "if": { "field": "name", "equals": "[parameters('zone')]" },
        "then": { "effect": "[parameters('effect')]" },
    });
    let values = |parameters: Value| {
        let body = json!({
            "properties": { "policyDefinitionId": format!("{BUILT_IN}/d"), "parameters": parameters },
        });
        json!({
            "type": "Microsoft.Authorization/policyAssignments@2024-04-01",
            "name": "a",
            "parent_id": "/subscriptions/s",
            "body": body,
        })
    };
    let mut plan = plan_of(&[(
        "azapi_resource.a",
        values(json!({ "zone": { "value": "b" } })),
        values(json!({ "zone": {}, "effect": { "value": "Audit" } })),
    )]);
    plan["resource_changes"][0]["change"]["after_unknown"] =
        json!({ "body": { "properties": { "parameters": { "zone": { "value": true } } } } });
    let room = Room::new();
    room.write("plan.json", plan);
    room.write(
        "definitions/d.json",
        json!({
            "id": format!("{BUILT_IN}/d"),
            "properties": { "parameters": parameters, "policyRule": rule },
        }),
    );
    let run = room
        .json("plan plan.json --definitions definitions --allow-unknown")
        .exits(1)
        .finds(&["azure-assignment a unknown"]);
    let finding = run.says("the required parameter needed has no value").findings().remove(0);
    assert_eq!(
        [&finding["witnesses"][0]["to"], &finding["witnesses"][0]["context"]["name"]],
        ["audit", "b"]
    );
}
