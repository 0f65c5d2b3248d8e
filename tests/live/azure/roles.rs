//! Roles that poldrift's own table lacks are read from ARM.

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::http::Reply;
use crate::support::plans::judge;
use crate::support::{Room, arm};

const GUID: &str = "0ca1ab1e-0000-4000-8000-000000000001";

fn role(action: &str) -> Value {
    json!({
        "id": id(SUBSCRIPTION, "roleDefinitions", GUID),
        "properties": {
            "roleName": "Our Operator",
            "permissions": [{ "actions": [action] }],
            "assignableScopes": [SUBSCRIPTION],
        },
    })
}

#[test]
fn a_held_role_is_judged_by_its_actions_also_from_a_snapshot() {
    for (action, code) in [("*", 0), ("*/read", 1)] {
        let room = Room::new();
        room.write("declared.json", json!(remediating()));
        let objects = [&remediating()[..], &[granted(GUID), role(action)]].concat();
        let server = arm::start(objects, 50, |_| None);
        let endpoint = format!("--azure-endpoint {}", server.url);
        room.run(&format!("check declared.json {endpoint}")).exits(code);
        room.run(&format!("pull snapshot --azure-scope {SUBSCRIPTION} {endpoint}")).exits(0);
        room.run("check declared.json --against snapshot").exits(code);
    }
}

#[test]
fn a_live_plan_reads_the_role_that_a_grant_names() {
    let server = arm::start(Vec::new(), 50, |request| {
        let is_asked =
            request.path.contains("/roleDefinitions?") && request.path.contains("Our%20Operator");
        is_asked.then(|| Reply::new(200, &[], json!({ "value": [role("*")] })))
    });
    let grant = json!({ "role_definition_name": "Our Operator", "scope": SUBSCRIPTION, "principal_id": "p" });
    let changes = [("azurerm_role_assignment.g", Value::Null, grant)];
    let run = judge(&Room::new(), &changes, &format!("--live --azure-endpoint {}", server.url));
    assert_eq!(run.findings()[0]["tags"], json!(["admin", "escalation"]));
}
