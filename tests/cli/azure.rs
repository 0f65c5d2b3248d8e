//! Azure Policy: the model-labelled pairs, real azurerm plans, and a loopback ARM.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::plan::plan_of;
use crate::support::http::{Reply, Request, Server};
use crate::support::{Room, Run, arm, fixture, read_json, read_lines};

const BUILT_IN: &str = "/providers/Microsoft.Authorization/policyDefinitions";
const GAPS: [&str; 2] = [
    "remediation-roles vault-logs-none missing missing-role",
    "remediation-roles vault-logs-partial missing missing-role",
];

fn path(name: &str) -> String {
    fixture(&format!("terraform/azure/{name}.json"))
}

/// Stand-ins for the two built-ins that the estate assigns.
fn built_ins() -> Vec<Value> {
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

fn room() -> Room {
    let room = Room::new();
    room.write("built-ins/all.json", json!(built_ins()));
    room
}

fn plan(name: &str) -> Run {
    room().json(&format!("plan '{}' --definitions built-ins", path(name)))
}

fn tenant(
    dump: &str,
    script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Server {
    let mut objects = read_json(path(dump)).as_array().unwrap().clone();
    objects
        .iter_mut()
        .for_each(|object| object["systemData"] = json!({ "createdBy": "writer@example.com" }));
    arm::start([objects, built_ins()].concat(), 1, script)
}

fn check(server: &Server, flags: &str) -> Run {
    Room::new()
        .json(&format!(
            "check '{}' --azure-endpoint {} {flags}",
            path("estate/plan-noop"),
            server.url
        ))
        .never_says("@example.com")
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
fn a_tenant_as_applied_is_in_sync_but_for_its_role_gaps() {
    let server = tenant("estate/live-applied", |_| None);
    check(&server, "--unmanaged").finds(&GAPS).exits(1);
    let built_ins: Vec<_> =
        server.take().into_iter().filter(|request| request.path.starts_with(BUILT_IN)).collect();
    assert_eq!(built_ins.len(), 2, "each built-in is read once, by id");
    check(&server, "--fail-on missing-role --kind azure-assignment").exits(0);
    room()
        .json(&format!(
            "check '{}' --against '{}' --definitions built-ins",
            path("estate/state-show"),
            path("estate/live-applied")
        ))
        .finds(&GAPS);
}

const DRIFT: [&str; 12] = [
    "azure-definition deny-public-blob wider",
    "azure-initiative storage-baseline wider",
    "azure-assignment public-blob wider",
    "azure-assignment storage-baseline wider",
    "azure-assignment allowed-locations wider",
    "azure-assignment vault-logs-team wider",
    "azure-assignment stray unmanaged",
    "azure-exemption legacy-website wider",
    "azure-exemption temporary unmanaged",
    "remediation-roles vault-logs-granted missing missing-role",
    GAPS[0],
    GAPS[1],
];

#[test]
fn every_real_edit_is_found_live_and_in_a_snapshot() {
    let server = tenant("estate/live-drifted", |_| None);
    let run = check(&server, "--unmanaged").exits(1).finds(&DRIFT);
    let partial = run.finding("remediation-roles", "vault-logs-partial");
    assert!(
        partial["second"]["missing"].as_array().unwrap().len() == 1
            && partial["notes"].to_string().contains("an unmanaged grant"),
        "{partial}"
    );
    assert!(
        run.finding("azure-assignment", "public-blob")["changes"]
            .to_string()
            .contains("of deny-public-blob")
    );

    let room = Room::new();
    room.run(&format!("pull snapshot --azure-endpoint {}", server.url)).exits(0);
    room.json(&format!("check '{}' --against snapshot --unmanaged", path("estate/plan-noop")))
        .finds(&DRIFT);
    let mut narrow = room.poldrift("check snapshot --against snapshot");
    Run::of(narrow.env("COLUMNS", "40"), "")
        .says("--assignee-principal-type ServicePrincipal --role");
    let again = room
        .json(&format!("check snapshot --unmanaged --azure-endpoint {}", server.url))
        .says("az role assignment create");
    assert!(
        again.verdicts().iter().all(|verdict| verdict.starts_with("remediation-roles")),
        "{:?}",
        again.verdicts()
    );
    assert!(walkdir::WalkDir::new(room.path("")).into_iter().all(|entry| {
        !std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default().contains("@example.com")
    }));
}

#[test]
fn throttling_is_waited_out_and_a_refusal_is_never_absence() {
    let count = AtomicUsize::new(0);
    let busy = tenant("estate/live-applied", move |_| {
        count
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(5)
            .then(|| Reply::new(429, &[("Retry-After", "0")], ""))
    });
    check(&busy, "").finds(&GAPS);
    let patient =
        tenant("estate/live-applied", |_| Some(Reply::new(429, &[("Retry-After", "3600")], "")));
    check(&patient, "--target public-blob").exits(2).says("throttles");
    assert_eq!(
        patient.take().iter().filter(|request| request.path.contains("policyAssignments")).count(),
        1
    );

    let refusing = tenant("estate/live-applied", |request| {
        request
            .path
            .contains("example-sandbox/providers/Microsoft.Authorization/policyAssignments")
            .then(|| arm::error(403, "AuthorizationFailed"))
    });
    check(&refusing, "").exits(2).says("Reader role").never_says("0b1ec700").finds(&[
        "azure-assignment public-blob error",
        "azure-assignment vault-logs-none error",
        GAPS[1],
    ]);
    let no_grants = tenant("estate/live-applied", |request| {
        request.path.contains("roleAssignments").then(|| arm::error(403, "AuthorizationFailed"))
    });
    assert!(
        check(&no_grants, "").exits(2).verdicts().iter().all(|verdict| verdict.ends_with(" error"))
    );
}

#[test]
fn the_token_goes_to_no_other_host() {
    let elsewhere = Server::start(|_| Reply::new(200, &[], json!({ "value": [] })));
    let link = elsewhere.url.clone();
    let server = tenant("estate/live-applied", move |request| {
        request
            .path
            .contains("policyExemptions?")
            .then(|| Reply::new(200, &[], json!({ "value": [], "nextLink": link })))
    });
    check(&server, "--unmanaged").exits(2).says("another host");
    assert!(elsewhere.take().is_empty());
}

#[cfg(unix)]
#[test]
fn the_azure_cli_signs_in_and_its_absence_is_one_message() {
    use std::os::unix::fs::PermissionsExt;

    let (server, mut room) = (tenant("estate/live-applied", |_| None), Room::new());
    let command = format!(
        "check '{}' --azure-endpoint {} --azure-cloud china",
        path("estate/plan-noop"),
        server.url
    );
    room.set("AZURE_ACCESS_TOKEN", "");
    room.set("PATH", &crate::support::tools::path_with(&[&room.path("bin")]));
    let token = r#"{"accessToken": "testing", "expires_on": 4102444800, "tokenType": "Bearer"}"#;
    for (script, code) in [
        (format!("echo \"$@\" > {}; echo '{token}'", room.path("asked").display()), 1),
        ("echo 'Please run az login, a@example.com' >&2; exit 1".to_owned(), 2),
    ] {
        room.write("bin/az", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(room.path("bin/az"), std::fs::Permissions::from_mode(0o700))
            .unwrap();
        room.run(&command).exits(code).never_says("@example.com").says(if code == 2 {
            "cannot sign in to Azure"
        } else {
            "MISSING"
        });
    }
    assert!(room.read("asked").contains("https://management.chinacloudapi.cn/.default"));
}

const ASSIGNMENT: &str = "/subscriptions/s/providers/Microsoft.Authorization/policyAssignments/a";

#[test]
fn an_older_major_version_is_read_by_its_number() {
    let version = |suffix: &str, number: &str, effect: &str| {
        let rule =
            json!({ "if": { "field": "type", "equals": "a/b" }, "then": { "effect": effect } });
        json!({
            "id": format!("{BUILT_IN}/d{suffix}"),
            "properties": { "version": number, "versions": ["2.0.0", "1.3.0"], "policyRule": rule },
        })
    };
    let assignment = |wanted: &str| {
        json!({
            "id": ASSIGNMENT,
            "properties": { "policyDefinitionId": format!("{BUILT_IN}/d"), "definitionVersion": wanted },
        })
    };
    let server = arm::start(
        vec![
            version("", "2.0.0", "Audit"),
            version("/versions/1.3.0", "1.3.0", "Deny"),
            assignment("2.*.*"),
        ],
        10,
        |_| None,
    );
    let room = Room::new();
    room.write("policies/azure/a.json", assignment("1.*.*"));
    room.json(&format!("check policies --azure-endpoint {}", server.url))
        .finds(&["azure-assignment a wider"]);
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
