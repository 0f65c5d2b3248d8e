//! ARM templates, as people write them and as Bicep compiles them.

use serde_json::{Value, json};

use crate::support::Room;
use crate::support::azure_estate::*;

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

/// A template with one assignment, `a`, after `change` has had the template and the resource.
fn one_assignment(change: impl Fn(&mut Value, &mut Value)) -> Value {
    let mut template = json!({ "contentVersion": "1", "parameters": { "open": {}, "other": {} } });
    let mut resource = json!({
        "type": "Microsoft.Authorization/policyAssignments",
        "name": "a",
        "properties": { "policyDefinitionId": denial("", "ip")["id"] },
    });
    change(&mut template, &mut resource);
    template["resources"] = json!([resource]);
    template
}

#[test]
fn two_templates_agree_only_if_what_they_leave_open_does() {
    type Change = fn(&mut Value, &mut Value, &str);
    let changes: [Change; 6] = [
        |_, resource, word| resource["condition"] = json!(format!("[parameters('{word}')]")),
        |_, resource, word| {
            resource["copy"] = json!({ "count": format!("[parameters('{word}')]") })
        },
        |_, resource, word| resource["scope"] = json!(format!("[parameters('{word}')]")),
        |_, resource, word| resource["scope"] = json!(format!("X/widgets/{word}")),
        |template, resource, word| {
            template["functions"] = json!([{ "namespace": "our", "members": { "f": word } }]);
            resource["properties"]["enforcementMode"] = json!("[our.f()]");
        },
        |template, resource, word| {
            template["variables"] = json!({ "passedToTheModule": word });
            resource["properties"]["enforcementMode"] =
                json!("[reference('m').outputs.mode.value]");
        },
    ];
    let room = Room::new();
    for change in changes {
        for word in ["open", "other"] {
            let template = one_assignment(|template, resource| change(template, resource, word));
            room.write(&format!("{word}.json"), template);
        }
        room.run("diff open.json open.json").exits(0);
        assert_eq!(room.json("diff open.json other.json").findings()[0]["status"], "unknown");
    }
}

#[test]
fn the_parameter_file_beside_a_template_is_read_and_any_other_is_named() {
    let room = Room::new();
    let template = one_assignment(|_, resource| {
        resource["properties"]["enforcementMode"] = json!("[parameters('open')]");
    });
    let arguments =
        |mode| json!({ "contentVersion": "1", "parameters": { "open": { "value": mode } } });
    for (side, mode) in [("old", "Default"), ("new", "DoNotEnforce")] {
        room.write(&format!("{side}/main.json"), &template);
        room.write(&format!("{side}/main.parameters.json"), arguments(mode));
    }
    room.json("diff old new").finds(&["azure-assignment a wider"]).never_says("no template reads");
    room.write("new/prod.json", arguments("Default"));
    room.run("diff old new")
        .exits(1)
        .says("new/prod.json is a parameter file that no template reads");
}

#[test]
fn the_id_of_a_user_assigned_identity_is_evaluated() {
    let (room, identity) =
        (Room::new(), format!("{SUBSCRIPTION}/resourceGroups/g/providers/X/y/z"));
    let with = |id: &str| json!({ "type": "UserAssigned", "userAssignedIdentities": { id: {} } });
    let template = one_assignment(|template, resource| {
        template["variables"] = json!({ "id": identity });
        resource["identity"] = with("[format('{0}', variables('id'))]");
    });
    room.write("main.json", template);
    room.write("plain.json", one_assignment(|_, resource| resource["identity"] = with(&identity)));
    room.run("diff main.json plain.json").exits(0);
}

/// Definitions that Bicep has loaded as text, and that a loop deploys after it fills in the location.
fn loaded_as_text(effect: &str) -> Value {
    let texts = (0..300).map(|number| {
        let mut rule = rule("x/y", "[[parameters('e')]");
        let mut default = "deny";
        if number == 0 {
            (rule["then"]["details"], default) = (json!({ "location": "LOCATION" }), effect);
        }
        let parameters = json!({ "e": { "defaultValue": default, "metadata": "x".repeat(1000) } });
        json!({ "name": format!("d{number}"), "parameters": parameters, "rule": rule }).to_string()
    });
    let each =
        "json(replace(variables('texts')[copyIndex('all')], 'LOCATION', deployment().location))";
    let part =
        |name: &str| format!("[variables('byCloud')[environment().name][copyIndex()].{name}]");
    json!({
        "contentVersion": "1",
        "variables": {
            "texts": texts.collect::<Value>(),
            "copy": [{ "name": "all", "count": 300, "input": format!("[{each}]") }],
            "byCloud": { "AzureCloud": "[concat(variables('all'), createArray())]" },
        },
        "resources": [{
            "type": "Microsoft.Authorization/policyDefinitions",
            "copy": { "count": "[length(variables('byCloud').AzureCloud)]" },
            "name": part("name"),
            "properties": { "parameters": part("parameters"), "policyRule": part("rule") },
        }],
    })
}

#[test]
fn a_large_variable_is_read_by_parts_and_the_location_hides_only_itself() {
    let room = Room::new();
    room.write("old.json", loaded_as_text("deny"));
    room.write("new.json", loaded_as_text("audit"));
    let run = room.json("diff old.json new.json").finds(&["azure-definition d0 wider"]);
    assert_eq!(run.findings().len(), 300);
}

#[test]
fn a_custom_role_is_compared_whatever_its_guid() {
    let room = Room::new();
    for (side, action) in [("old", "*/read"), ("new", "*")] {
        let role = json!({
            "type": "Microsoft.Authorization/roleDefinitions",
            "name": "[guid('ops', managementGroup().name)]",
            "properties": { "roleName": "ops", "permissions": [{ "actions": [action] }] },
        });
        room.write(&format!("{side}.json"), json!({ "contentVersion": "1", "resources": [role] }));
    }
    room.json("diff old.json new.json").finds(&["role-definition ops wider admin escalation"]);
}
