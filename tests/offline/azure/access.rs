//! Role assignments, custom roles, and the roles that remediation needs.

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::plans::{judge, kept};
use crate::support::{Room, Run};

const GRANT: &str = "azurerm_role_assignment.g";

fn grant(role: &str, scope: &str) -> Value {
    json!({ "role_definition_name": role, "scope": scope, "principal_id": "p" })
}

fn verdict(run: &Run) -> String {
    let finding = run.findings().remove(0);
    let tags =
        finding["tags"].as_array().unwrap().iter().map(|tag| format!(" {}", tag.as_str().unwrap()));
    finding["status"].as_str().unwrap().to_owned() + &tags.collect::<String>()
}

#[test]
fn a_grant_is_judged_by_its_actions_and_its_scope() {
    let (top, team) = (group("top"), format!("{SUBSCRIPTION}/resourceGroups/team"));
    for (before, after, expected) in [
        (Value::Null, grant("Owner", &top), "wider admin escalation"),
        (Value::Null, grant("Owner", &team), "wider admin"),
        (Value::Null, grant("Reader", &top), "wider"),
        (Value::Null, grant("Storage Blob Data Reader", SUBSCRIPTION), "wider broad-data"),
        (grant("Owner", &top), grant("Contributor", &top), "narrower"),
        (grant("Reader", SUBSCRIPTION), grant("Reader", &team), "narrower"),
        (grant("Reader", &team), grant("Reader", SUBSCRIPTION), "wider"),
        (grant("Reader", &top), Value::Null, "narrower"),
    ] {
        assert_eq!(
            verdict(&judge(&Room::new(), &[(GRANT, before, after.clone())], "")),
            expected,
            "{after}"
        );
    }
}

#[test]
fn a_grant_that_only_changes_its_address_is_equivalent_and_a_dropped_condition_is_wider() {
    let owner = grant("Owner", SUBSCRIPTION);
    let renamed = [
        (GRANT, owner.clone(), Value::Null),
        ("azurerm_role_assignment.h", Value::Null, owner.clone()),
    ];
    judge(&Room::new(), &renamed, "--fail-on any").exits(0);
    let mut limited = owner.clone();
    limited["condition"] = json!("@Resource[x] StringEquals 'y'");
    assert_eq!(
        verdict(&judge(&Room::new(), &[(GRANT, limited, owner)], "")),
        "wider admin escalation"
    );
}

#[test]
fn a_role_that_nobody_describes_may_hide_a_tag_until_a_list_of_roles_is_given() {
    let (room, change) =
        (Room::new(), [(GRANT, Value::Null, grant("Widget Reader", SUBSCRIPTION))]);
    judge(&room, &change, "--fail-on escalation").exits(1).says("az role definition list");
    let role = json!({ "id": id("", "roleDefinitions", "r"), "roleName": "Widget Reader", "permissions": [{ "actions": ["X/widgets/read"] }], "assignableScopes": ["/"] });
    room.write("roles.json", json!([role]));
    judge(&room, &change, "--fail-on escalation --definitions roles.json")
        .exits(0)
        .says("X/widgets/read");
}

#[test]
fn a_custom_role_is_judged_by_its_actions() {
    let role = |actions: &[&str], excepted: &[&str]| json!({ "name": "ops", "scope": SUBSCRIPTION, "permissions": [{ "actions": actions, "not_actions": excepted }] });
    for (before, after, expected) in [
        (role(&["X/*", "X/a/read"], &[]), role(&["x/*"], &[]), "equivalent"),
        (role(&["*"], &["Microsoft.Authorization/*"]), role(&["*"], &[]), "wider admin escalation"),
        (role(&["X/*"], &[]), role(&["X/*"], &["*/delete"]), "narrower"),
        (role(&["X/a/read"], &[]), role(&["X/b/read"], &[]), "incomparable"),
    ] {
        let run = judge(&Room::new(), &[("azurerm_role_definition.r", before, after.clone())], "");
        assert_eq!(verdict(&run), expected, "{after}");
    }
}

#[test]
fn a_broader_role_meets_a_need() {
    let room = Room::new();
    room.write("declared.json", json!(remediating()));
    for (held, code) in [
        ("b24988ac-6180-42a0-ab88-20f7382dd24c", 0),
        (MONITORING_CONTRIBUTOR, 0),
        ("acdd72a7-3385-48ef-bd42-f606fba81ae7", 1),
    ] {
        room.write("live.json", json!([&remediating()[..], &[granted(held)]].concat()));
        room.run("check declared.json --against live.json").exits(code);
    }
}

#[test]
fn the_printed_grant_closes_the_gap_and_an_unread_definition_is_unknown() {
    let [definition, _] = remediating();
    let assignment = json!({
        "name": "logs", "subscription_id": SUBSCRIPTION, "policy_definition_id": definition["id"],
        "identity": [{ "type": "SystemAssigned", "principal_id": "p" }],
    });
    let (room, address) = (Room::new(), "azurerm_subscription_policy_assignment.a");
    let new = (address, Value::Null, assignment.clone());
    let unread = judge(&room, std::slice::from_ref(&new), "").exits(1);
    assert_eq!(unread.finding("remediation-roles", "logs")["status"], "unknown");

    room.write("definitions.json", definition);
    let flag = "--definitions definitions.json";
    judge(&room, std::slice::from_ref(&new), flag).exits(1).says(MONITORING_CONTRIBUTOR);
    let printed = json!({ "role_definition_id": id("", "roleDefinitions", MONITORING_CONTRIBUTOR), "scope": SUBSCRIPTION, "principal_id": "p" });
    judge(&room, &[new, (GRANT, Value::Null, printed)], flag).exits(0);
    // More than the identity needs is a gain like any other.
    judge(
        &room,
        &[kept(address, assignment), (GRANT, Value::Null, grant("Owner", SUBSCRIPTION))],
        flag,
    )
    .exits(1)
    .says("escalation");
}

#[test]
fn a_grant_of_privileged_identity_management_is_judged_too() {
    let owner = json!({
        "role_definition_id": "8e3af657-a8ff-443c-a75c-2fe8c4bcb635",
        "scope": SUBSCRIPTION,
        "principal_id": "p",
    });
    for address in
        ["azurerm_pim_eligible_role_assignment.g", "azurerm_pim_active_role_assignment.g"]
    {
        let run = judge(&Room::new(), &[(address, Value::Null, owner.clone())], "");
        assert_eq!(verdict(&run), "wider admin escalation");
    }
}

#[test]
fn contributor_meets_a_need_for_log_analytics_contributor() {
    let objects = json!(remediating()).to_string();
    let objects = objects.replace(MONITORING_CONTRIBUTOR, "92aaf0da-9dab-42b6-94a3-d43ce8d16293");
    let mut objects: Vec<Value> = serde_json::from_str(&objects).unwrap();
    objects.push(granted("b24988ac-6180-42a0-ab88-20f7382dd24c"));
    let room = Room::new();
    room.write("all.json", json!(objects));
    room.run("check all.json --against all.json").exits(0).never_says("leaves out");
    objects.push(json!({ "principalId": "q", "roleDefinitionId": "r", "scope": SUBSCRIPTION }));
    room.write("all.json", json!(objects));
    room.run("check all.json --against all.json")
        .exits(0)
        .says("leaves out 1 other role assignment");
}
