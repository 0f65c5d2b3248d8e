//! Repositories of Enterprise Policy as Code.

use serde_json::{Value, json};

use crate::support::Room;
use crate::support::azure_estate::*;

const TABLE: &str =
    "name,referencePath,prodEffect,prodParameters\nip,,Deny,\"{\"\"extra\"\": 1}\"\ndisk,,Audit,\n";

/// Two environments, with two definitions, an initiative, an assignment of it, and an exemption.
fn write_repository(room: &Room, folder: &str, table: &str) {
    let write = |path: &str, content: Value| {
        room.write(&format!("{folder}/{path}"), format!("// Ours\n{content}"))
    };
    let environment =
        |name: &str| json!({ "pacSelector": name, "deploymentRootScope": group(name) });
    write(
        "global-settings.jsonc",
        json!({ "pacEnvironments": [environment("dev"), environment("tenant")] }),
    );
    for name in ["ip", "disk"] {
        write(
            &format!("policyDefinitions/{name}.jsonc"),
            json!({ "name": name, "properties": denial("", name)["properties"] }),
        );
    }
    let members = ["ip", "disk"]
        .map(|name| json!({ "policyDefinitionName": name, "policyDefinitionReferenceId": name }));
    write(
        "policySetDefinitions/base.jsonc",
        json!({ "name": "base", "properties": { "policyDefinitions": members } }),
    );
    write(
        "policyAssignments/base.jsonc",
        json!({
            "nodeName": "/Base/",
            "parameterFile": "effects.csv",
            "definitionEntryList": [{ "policySetName": "base", "assignment": { "append": true, "name": "base" } }],
            "children": [{ "nodeName": "Prod", "assignment": { "name": "pr-" }, "parameterSelector": "prod", "scope": { "Tenant": [SUBSCRIPTION] } }],
        }),
    );
    room.write(&format!("{folder}/policyAssignments/effects.csv"), table);
    room.write(
        &format!("{folder}/policyExemptions/tenant/all.csv"),
        format!("name,exemptionCategory,scopes,assignmentReferenceId\nold,Waiver,{SUBSCRIPTION}/resourceGroups/old,policyDefinitions/ip\n"),
    );
}

/// What EPAC deploys from that in the environment `tenant`.
fn deployed() -> Value {
    let [ip, disk] = ["ip", "disk"].map(|name| denial(&group("tenant"), name));
    let members = [(&ip, "ip"), (&disk, "disk")].map(|(one, name)| json!({ "policyDefinitionId": one["id"], "policyDefinitionReferenceId": name }));
    let initiative = json!({ "id": id(&group("tenant"), "policySetDefinitions", "base"), "properties": { "policyDefinitions": members } });
    let overrides = json!([{ "kind": "policyEffect", "value": "Audit", "selectors": [{ "kind": "policyDefinitionReferenceId", "in": ["disk"] }] }]);
    let assignment = json!({
        "id": id(SUBSCRIPTION, "policyAssignments", "pr-base"),
        "properties": { "policyDefinitionId": initiative["id"], "overrides": overrides },
    });
    let mut waiver =
        exemption(&format!("{SUBSCRIPTION}/resourceGroups/old"), "old-pr-base", &assignment);
    waiver["properties"]["policyDefinitionReferenceIds"] = json!(["ip"]);
    json!([ip, disk, initiative, assignment, waiver])
}

#[test]
fn a_repository_is_in_sync_with_what_it_deploys() {
    let room = Room::new();
    write_repository(&room, "Definitions", TABLE);
    room.write("live.json", deployed());
    let check = "check Definitions --against live.json --unmanaged";
    assert_eq!(room.json(&format!("{check} --azure-scope tenant")).finds(&[]).findings().len(), 5);
    room.json(check).finds(&[
        "azure-definition ip missing",
        "azure-definition disk missing",
        "azure-initiative base missing",
    ]);
    room.write("poldrift.toml", "[azure]\nepac_environment = 'tenant'\n");
    room.run(check).exits(0);
    room.write("poldrift.toml", "[azure]\nepac_environment = 'tennant'\n");
    room.run(check).exits(2).says("did you mean \"tenant\"?");
}

#[test]
fn an_effect_in_the_table_is_part_of_the_assignment() {
    let room = Room::new();
    write_repository(&room, "old", TABLE);
    write_repository(&room, "new", &TABLE.replace("Deny", "Disabled"));
    room.json("diff old new").finds(&["azure-assignment pr-base wider"]);
    write_repository(&room, "new", &TABLE.replace("prodEffect", "liveEffect"));
    room.json("diff old new")
        .finds(&["azure-assignment pr-base unknown"])
        .says("has no column for them");
}

/// An assignment file for the definition of [`remediating`], with these members besides.
fn node(members: Value) -> Value {
    let mut node = json!({
        "nodeName": "/Logs/",
        "assignment": { "name": "logs" },
        "definitionEntry": { "policyId": remediating()[0]["id"] },
        "scope": { "tenant": [SUBSCRIPTION] },
    });
    node.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    node
}

fn with_owner() -> Value {
    let owner = json!({ "roleDefinitionId": "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", "scope": SUBSCRIPTION });
    json!({ "additionalRoleAssignments": { "*": [owner] } })
}

#[test]
fn each_member_of_a_node_that_changes_the_deployment_counts() {
    let selectors =
        json!([{ "name": "s", "selectors": [{ "kind": "resourceLocation", "in": ["a"] }] }]);
    let entry = json!({ "policyId": remediating()[0]["id"], "resourceSelectors": selectors });
    let room = Room::new();
    room.write("old/a.json", node(json!({})));
    for (members, expected) in [
        (
            json!({ "ignoreBranch": true, "children": [{ "nodeName": "x", "ignoreBranch": false }] }),
            "missing",
        ),
        (json!({ "definitionEntry": entry }), "wider"),
        (json!({ "userAssignedIdentity": { "*": "/subscriptions/s/identity" } }), "changed"),
        (with_owner(), "changed"),
    ] {
        room.write("new/a.json", node(members));
        room.json("diff old new --fail-on any")
            .finds(&[&format!("azure-assignment logs {expected}")]);
    }
    room.run("diff old new --fail-on wider").exits(1).says("Owner at");
}

#[test]
fn an_additional_role_is_needed() {
    let room = Room::new();
    let [definition, assignment] = remediating();
    room.write("live.json", json!([definition, assignment, granted(MONITORING_CONTRIBUTOR)]));
    room.write("a.json", node(json!({})));
    room.run("check a.json --against live.json").exits(0);
    room.write("a.json", node(with_owner()));
    room.run("check a.json --against live.json").exits(1).says("Owner is not granted");
}

#[test]
fn a_json_parameter_file_outranks_its_node_and_a_file_for_no_environment_is_named() {
    let room = Room::new();
    write_repository(&room, "old", TABLE);
    write_repository(&room, "new", TABLE);
    room.write("old/policyAssignments/a.json", node(json!({ "parameters": { "p": 2 } })));
    room.write(
        "new/policyAssignments/a.json",
        node(json!({ "parameters": { "p": 1 }, "parameterFile": "values.json" })),
    );
    room.write("new/policyAssignments/values.json", json!({ "parameters": { "p": 2 } }));
    room.write(
        "new/policyAssignments/b.json",
        node(json!({ "scope": { "tennant": [SUBSCRIPTION] } })),
    );
    room.run("diff old new").exits(0).says("b.json makes no assignment");
}
