//! Azure Landing Zones libraries.

use serde_json::{Value, json};

use crate::documents::encodings;
use crate::support::Room;

const ARCHITECTURE: &str = "name: own\nmanagement_groups:\n  - {id: 18619, parent_id: null, \
                            archetypes: [lean]}\n  - {id: corp, parent_id: 18619, archetypes: \
                            [child]}\n";

fn id(group: &str, collection: &str, name: &str) -> String {
    format!(
        "/providers/Microsoft.Management/managementGroups/{group}/providers/Microsoft.\
         Authorization/{collection}/{name}"
    )
}

fn definition() -> Value {
    let rule = json!({
        "if": { "field": "location", "notEquals": "[parameters('region')]" },
        "then": { "effect": "deny" },
    });
    json!({
        "name": "Pin",
        "properties": { "parameters": { "region": { "type": "String" } }, "policyRule": rule },
    })
}

fn assignment(name: &str, home: &str, region: &str) -> Value {
    let properties = json!({
        "policyDefinitionId": id(home, "policyDefinitions", "Pin"),
        "parameters": { "region": { "value": region } },
        "scope": "/providers/Microsoft.Management/managementGroups/placeholder",
    });
    json!({ "name": name, "location": "${default_location}", "properties": properties })
}

/// A library that builds on another, and a tenant that holds what they expand to.
fn library() -> Room {
    let room = Room::new();
    room.write("base/a/Pin.alz_policy_definition.json", definition());
    for name in ["Old", "New"] {
        room.write(
            &format!("base/{name}.alz_policy_assignment.json"),
            assignment(name, "placeholder", ""),
        );
    }
    room.write(
        "base/root.alz_archetype_definition.json",
        json!({ "name": "root", "policy_definitions": ["Pin"], "policy_assignments": ["Old"] }),
    );
    let feeds = json!([{ "policy_assignment_name": "New", "parameter_names": ["region"] }]);
    room.write(
        "base/alz_policy_default_values.json",
        json!({ "defaults": [{ "default_name": "home_region", "policy_assignments": feeds }] }),
    );
    room.write(
        "own/alz_library_metadata.json",
        json!({ "name": "own", "dependencies": [{ "custom_url": "../base" }] }),
    );
    room.write("own/own.alz_architecture_definition.yaml", ARCHITECTURE);
    room.write(
        "own/lean.alz_archetype_override.yml",
        "name: lean\nbase_archetype: root\npolicy_assignments_to_add: \
         [New]\npolicy_assignments_to_remove: [Old]\n",
    );
    room.write(
        "own/child.alz_archetype_definition.yaml",
        "name: child\npolicy_assignments:\n- New\n",
    );
    let mut live = [
        definition(),
        assignment("New", "18619", "westeurope"),
        assignment("New", "18619", "West Europe"),
    ];
    for (object, id) in live.iter_mut().zip([
        id("18619", "policyDefinitions", "Pin"),
        id("18619", "policyAssignments", "New"),
        id("corp", "policyAssignments", "New"),
    ]) {
        object["id"] = id.into();
    }
    room.write("live/azure/all.json", json!(live));
    room
}

const CHECK: &str = "check own --against live --unmanaged";

#[test]
fn a_value_that_nobody_supplied_is_unknown_and_settings_supply_it() {
    let room = library();
    room.json(&format!("{CHECK} --allow-unknown"))
        .finds(&["azure-assignment New unknown"; 2])
        .exits(0);
    let defaults = "[azure.landing_zones.defaults]\nhome_region = 'westeurope'\n";
    room.write("poldrift.toml", defaults);
    for form in encodings(ARCHITECTURE) {
        room.write_bytes("own/own.alz_architecture_definition.yaml", form);
        assert_eq!(room.json(CHECK).finds(&[]).exits(0).findings().len(), 3);
    }
    room.write(
        "poldrift.toml",
        format!(
            "{defaults}[azure.landing_zones.assignments.'corp/New']\nenforcement_mode = \
             'DoNotEnforce'\n"
        ),
    );
    assert_eq!(
        room.json(CHECK)
            .finds(&["azure-assignment New narrower"])
            .finding("azure-assignment", &id("corp", "policyAssignments", "New"))["status"],
        "narrower"
    );
    room.write("poldrift.toml", defaults.replace("home_region", "home_regoin"));
    room.run(CHECK).exits(2).says("did you mean \"home_region\"?");
}

#[test]
fn a_library_that_is_depended_on_may_be_another_source() {
    let room = library();
    room.write(
        "own/alz_library_metadata.json",
        json!({ "dependencies": [{ "path": "platform/alz", "ref": "2026.01.0" }] }),
    );
    room.run(CHECK).exits(2).says("\"root\", which is not there").says("platform/alz");
    room.run(&format!("{CHECK} base --allow-unknown")).exits(0);
}

#[test]
fn a_broken_hierarchy_is_refused_by_name() {
    let room = library();
    for (groups, code, message) in [
        ("- {id: a, parent_id: gone}", 2, "the parent \"gone\" of \"a\" is missing"),
        ("- {id: a, parent_id: b}\n- {id: b, parent_id: a}", 2, "a, b form a cycle"),
        (
            "- {id: top, exists: true}\n- {id: a, parent_id: top, archetypes: [root]}\n- {id: b, \
             parent_id: top, archetypes: [root]}",
            1,
            "4 missing",
        ),
    ] {
        room.write(
            "own/own.alz_architecture_definition.yaml",
            format!("name: own\nmanagement_groups:\n{groups}\n"),
        );
        room.run("check own --against live").exits(code).says(message);
    }
}

#[test]
fn the_modules_inputs_come_from_a_variable_file_or_a_plan() {
    let room = library();
    let changes =
        r#"{ corp = { policy_assignments = { New = { enforcement_mode = "DoNotEnforce" } } } }"#;
    room.write(
        "a.tfvars",
        r#"policy_default_values = { home_region = "{\"value\": \"westeurope\"}" }"#,
    );
    room.write(
        "b.tfvars",
        format!("management_group_settings = {{\npolicy_assignments_to_modify = {changes}\n}}"),
    );
    room.json(&format!("{CHECK} a.tfvars")).finds(&[]);
    room.json(&format!("{CHECK} a.tfvars b.tfvars")).finds(&["azure-assignment New narrower"]);

    let values = json!({ "name": "own", "root_management_group_id": "t", "policy_default_values": { "home_region": r#"{"value":"westeurope"}"# } });
    let source = json!({ "address": "module.alz.data.alz_architecture.this", "mode": "data", "type": "alz_architecture", "name": "this", "values": values });
    let state =
        json!({ "values": { "root_module": { "child_modules": [{ "resources": [source] }] } } });
    room.write(
        "plan.json",
        json!({ "format_version": "1.2", "planned_values": {}, "prior_state": state }),
    );
    room.write("poldrift.toml", "[azure.landing_zones]\ninputs = ['plan.json']\n");
    room.json(CHECK).finds(&[]);
}
