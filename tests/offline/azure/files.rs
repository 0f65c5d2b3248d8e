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

/// A module and a loop, as Bicep compiles them.
fn template(mode: Value) -> Value {
    let module = json!({
        "contentVersion": "1.0.0.0",
        "parameters": { "name": { "type": "string" }, "mode": { "type": "string" } },
        "resources": {
            "definition": {
                "type": "Microsoft.Authorization/policyDefinitions",
                "name": "[parameters('name')]",
                "properties": {
                    "parameters": { "e": { "defaultValue": "deny" } },
                    "policyRule": rule("[format('x/{0}', parameters('name'))]", "[[parameters('e')]"),
                },
            },
            "assignment": {
                "type": "Microsoft.Authorization/policyAssignments",
                "name": "[parameters('name')]",
                "properties": {
                    "enforcementMode": "[parameters('mode')]",
                    "policyDefinitionId": "[extensionResourceId(managementGroup().id, 'Microsoft.Authorization/policyDefinitions', parameters('name'))]",
                },
            },
        },
    });
    let deployment = json!({
        "type": "Microsoft.Resources/deployments",
        "name": "[format('m{0}', copyIndex())]",
        "copy": { "name": "each", "count": "[length(variables('names'))]" },
        "properties": {
            "expressionEvaluationOptions": { "scope": "inner" },
            "parameters": { "name": { "value": "[variables('names')[copyIndex()]]" }, "mode": { "value": "[parameters('mode')]" } },
            "template": module,
        },
    });
    let others = [
        json!({ "type": "X/widgets", "name": "w" }),
        json!({ "type": "X/never", "name": "n", "condition": "[equals(1, 2)]" }),
    ];
    json!({ "contentVersion": "1.0.0.0", "parameters": { "mode": mode }, "variables": { "names": ["ip", "disk"] }, "resources": [deployment, others[0], others[1]] })
}

#[test]
fn a_template_is_evaluated_and_what_it_leaves_open_is_unknown() {
    let room = Room::new();
    room.write("old.json", template(json!({ "defaultValue": "Default" })));
    room.write("new.json", template(json!({ "defaultValue": "DoNotEnforce" })));
    room.write("open.json", template(json!({ "type": "string" })));
    let run = room
        .json("diff old.json new.json")
        .finds(&["azure-assignment ip wider", "azure-assignment disk wider"]);
    let run = run.says("not compared: X/widgets").never_says("X/never");
    assert_eq!(run.finding("azure-assignment", "ip")["witnesses"][0]["from"], "deny");
    room.json("diff old.json open.json")
        .finds(&["azure-assignment ip unknown", "azure-assignment disk unknown"]);
    room.run("diff open.json open.json").exits(0);

    let live = ["ip", "disk"].map(|name| assigned(&group("corp"), &denial(&group("corp"), name)));
    room.write("live.json", json!(live));
    room.run("check old.json --against live.json --azure-scope corp --kind azure-assignment")
        .exits(0);
}

#[test]
fn a_template_that_expands_without_end_is_refused() {
    let doubling = (0..30).map(|level| {
        (format!("v{level}"), json!(vec![format!("[variables('v{}')]", level + 1); 2]))
    });
    let resource = json!({ "type": "Microsoft.Authorization/policyDefinitions", "name": "d", "properties": "[variables('v0')]" });
    let mut variables: Value = doubling.collect();
    variables["v30"] = json!("x".repeat(100_000));
    let room = Room::new();
    room.write(
        "t.json",
        json!({ "contentVersion": "1", "variables": variables, "resources": [resource] }),
    );
    room.run("diff t.json t.json").exits(2).says("expands to more than");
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
