//! The forms in which people keep policies: without ids, in parts, in templates, and as exports.

use serde_json::{Value, json};

use crate::support::Room;
use crate::support::azure_estate::*;

fn unplaced(name: &str, effect: &str) -> Value {
    json!({ "name": name, "properties": { "policyRule": rule(&format!("x/{name}"), effect) } })
}

#[test]
fn a_file_without_an_id_is_paired_by_name_or_placed_by_a_scope() {
    let room = Room::new();
    room.write("policies/ip.json", unplaced("ip", "audit"));
    room.write("live.json", json!([denial(&group("a"), "ip")]));
    room.json("check policies --against live.json").finds(&["azure-definition ip narrower"]);
    room.write("live.json", json!([denial(&group("a"), "ip"), denial(&group("b"), "ip")]));
    room.run("check policies --against live.json").exits(2).says("--azure-scope");
    room.json("check policies --against live.json --azure-scope b")
        .finds(&["azure-definition ip narrower"]);
    room.json("check policies --against live.json --azure-scope c")
        .finds(&["azure-definition ip missing"]);
    room.run("check policies").exits(2).says("has no \"id\"");
}

#[test]
fn the_parts_of_a_definition_are_one_definition() {
    let room = Room::new();
    for (side, effect) in [("old", "deny"), ("new", "audit")] {
        room.write(&format!("{side}/whole/azurepolicy.json"), unplaced("whole", "deny"));
        room.write(&format!("{side}/whole/azurepolicy.rules.json"), rule("x/whole", effect));
        room.write(
            &format!("{side}/parts/azurepolicy.rules.json"),
            rule("x/parts", "[parameters('e')]"),
        );
        room.write(
            &format!("{side}/parts/azurepolicy.parameters.json"),
            json!({ "e": { "defaultValue": effect } }),
        );
    }
    let run = room.json("diff old new").finds(&["azure-definition parts wider"]);
    assert_eq!(run.says("new/whole/azurepolicy.rules.json").findings().len(), 2);
}

#[test]
fn the_exports_of_resource_graph_and_powershell_read_as_arm_does() {
    let [_, mut assignment] = remediating();
    assignment["properties"]["overrides"] = json!([{ "kind": "policyEffect", "value": "audit", "selectors": [{ "kind": "resourceLocation", "in": ["a"] }] }]);
    let mut row = assignment.clone();
    (row["kind"], row["tags"], row["type"]) =
        (json!(""), Value::Null, json!("microsoft.authorization/policyassignments"));
    let flat = json!({
        "Id": assignment["id"], "PolicyDefinitionId": assignment["properties"]["policyDefinitionId"], "Location": "westeurope",
        "IdentityType": "SystemAssigned", "IdentityPrincipalId": "p", "IdentityUserAssignedIdentity": {},
        "Override": [{ "Kind": "policyEffect", "Value": "audit", "Selector": [{ "Kind": "resourceLocation", "In": ["a"], "NotIn": null }] }],
    });
    let room = Room::new();
    room.write("arm.json", &assignment);
    for export in [json!({ "count": 1, "data": [row], "skip_token": null }), flat] {
        room.write("export.json", export);
        room.run("diff arm.json export.json").exits(0);
    }
    room.write("export.json", json!({ "data": [row], "skip_token": "more" }));
    room.run("diff arm.json export.json").exits(2).says("only one page");
}

#[test]
fn the_government_copy_of_a_built_in_counts_only_in_that_cloud() {
    let (room, public) = (Room::new(), denial("", "ip"));
    let mut government = public.clone();
    government["properties"]["policyRule"] = rule("x/ip", "audit");
    room.write("built-ins/Azure Government/ip.json", government);
    room.write("built-ins/Network/ip.json", &public);
    let mut assignment = assigned(SUBSCRIPTION, &public);
    room.write("declared.json", &assignment);
    assignment["properties"]["overrides"] = json!([{ "kind": "policyEffect", "value": "audit" }]);
    room.write("live.json", assignment);
    let check = "check declared.json --against live.json --definitions built-ins";
    room.run(check).exits(1);
    room.run(&format!("{check} --azure-cloud us-government")).exits(0);
}

#[test]
fn a_definition_that_is_escaped_for_a_template_uses_its_parameters() {
    let room = Room::new();
    for (side, effect) in [("old", "Deny"), ("new", "Audit")] {
        let mut definition = unplaced("ip", "[[parameters('e')]");
        definition["properties"]["parameters"] = json!({ "e": { "defaultValue": effect } });
        room.write(&format!("{side}/ip.json"), definition);
    }
    room.json("diff old new").finds(&["azure-definition ip wider"]);
}

#[test]
fn an_export_that_counts_more_rows_than_it_has_is_refused() {
    let room = Room::new();
    room.write("rows.json", json!({ "data": [denial("", "ip")], "total_records": 2 }));
    room.run("diff rows.json rows.json").exits(2).says("only one page");
}

#[test]
fn a_remediation_task_is_not_taken_for_an_exemption() {
    let room = Room::new();
    let task = json!({
        "type": "Microsoft.PolicyInsights/remediations",
        "properties": { "policyAssignmentId": ASSIGNMENT },
    });
    room.write("all.json", json!([denial(SUBSCRIPTION, "ip"), task]));
    let run = room.json("diff all.json all.json").says("not compared: Microsoft.PolicyInsights");
    assert_eq!(run.findings()[0]["kind"], "azure-definition");
}
