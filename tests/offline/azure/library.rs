//! What surrounds a landing zones library: other files, and the accelerator's variables.

use serde_json::json;

use crate::support::Room;
use crate::support::azure_estate::*;

fn room_with_library() -> Room {
    let room = Room::new();
    let groups = json!([{ "id": "top", "archetypes": ["base"] }]);
    room.write(
        "lib/a.alz_architecture_definition.json",
        json!({ "name": "a", "management_groups": groups }),
    );
    room.write(
        "lib/base.alz_archetype_definition.json",
        json!({ "name": "base", "policy_assignments": ["ip"] }),
    );
    let mut assignment = assigned(&group("top"), &denial("", "ip"));
    assignment["name"] = json!("ip");
    room.write("lib/ip.alz_policy_assignment.json", &assignment);
    assignment["properties"]["parameters"] =
        json!({ "logs": { "value": "/subscriptions/s/logs-westeurope" } });
    room.write("live.json", assignment);
    room
}

#[test]
fn the_accelerators_replacements_are_filled_in_across_its_variable_files() {
    let room = room_with_library();
    room.write(
        "platform.tfvars",
        r#"
starter_locations = ["westeurope"]
custom_replacements = {
  names                = { workspace = "logs-$${starter_location_01}" }
  resource_identifiers = { workspace_id = "/subscriptions/$${subscription_id_management}/$${workspace}" }
}
management_group_settings = {
  policy_assignments_to_modify = {
    top = { policy_assignments = { ip = { parameters = { logs = "$${workspace_id}" } }, gone = {} } }
  }
}
"#,
    );
    room.write("ids.tfvars.json", json!({ "subscription_ids": { "management": "s" } }));
    room.json("check lib platform.tfvars --against live.json")
        .finds(&["azure-assignment ip unknown"]);
    room.run("check lib platform.tfvars ids.tfvars.json --against live.json")
        .exits(0)
        .says("top/gone");
}

#[test]
fn a_file_that_is_no_part_of_the_library_is_named_and_two_of_one_name_are_refused() {
    let room = room_with_library();
    room.write("lib/extra.json", denial(&group("top"), "disk"));
    room.run("check lib --against live.json").says("are not compared: lib/extra.json");
    room.write("lib/copy.alz_archetype_definition.json", json!({ "name": "base" }));
    room.run("check lib --against live.json")
        .exits(2)
        .says("lib/base.alz_archetype_definition.json");
}
