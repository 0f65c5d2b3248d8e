//! The fix script, run with a stand-in for `az` that records its arguments.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::{Room, Run};

/// Writes the script for this drift, runs it, and returns the arguments of each call of `az`.
fn calls(declared: &Value, live: &Value, flags: &str) -> Vec<Vec<String>> {
    let mut room = Room::new();
    room.write("declared.json", declared);
    room.write("live.json", live);
    room.run(&format!("check declared.json --against live.json --fix-script fix.sh {flags}"))
        .exits(1);
    room.write("calls", "");
    room.write(
        "bin/az",
        "#!/bin/sh\nprintf '%s\\t' \"$@\" >> calls; echo >> calls; echo new-principal\n",
    );
    std::fs::set_permissions(room.path("bin/az"), std::fs::Permissions::from_mode(0o700)).unwrap();
    room.set("PATH", &crate::support::tools::path_with(&[&room.path("bin")]));
    Run::of(room.command("sh").arg("fix.sh"), "").exits(0);
    room.read("calls")
        .lines()
        .map(|line| line.split_terminator('\t').map(str::to_owned).collect())
        .collect()
}

fn option<'a>(call: &'a [String], name: &str) -> &'a str {
    &call[call.iter().position(|argument| argument == name).unwrap() + 1]
}

#[test]
fn what_the_script_puts_is_what_is_declared() {
    let mut declared = denial(SUBSCRIPTION, "it's $(here)");
    let mut live = declared.clone();
    declared["properties"]["description"] = json!("`a`\n'b'");
    live["properties"]["policyRule"]["then"]["effect"] = json!("audit");
    let [put] = &calls(&declared, &live, "")[..] else { panic!("one call") };
    assert!(
        option(put, "--url")
            .ends_with("/policyDefinitions/it%27s%20%24%28here%29?api-version=2023-04-01")
    );
    assert_eq!(
        serde_json::from_str::<Value>(option(put, "--body")).unwrap(),
        json!({ "properties": declared["properties"] })
    );
}

#[test]
fn a_missing_role_is_granted_also_to_an_assignment_that_is_made_anew() {
    let [definition, assignment] = remediating();
    let declared = json!([definition, assignment]);
    for (live, principal) in [(declared.clone(), "p"), (json!([definition]), "new-principal")] {
        let all = calls(&declared, &live, "");
        let grant = all.last().unwrap();
        assert_eq!(grant[..3], ["role", "assignment", "create"]);
        assert_eq!(
            ["--role", "--scope", "--assignee-object-id"].map(|name| option(grant, name)),
            [MONITORING_CONTRIBUTOR, SUBSCRIPTION, principal]
        );
    }
}

#[test]
fn a_move_is_undone_and_an_exemption_is_removed_only_when_pruning() {
    let assignment = assigned(SUBSCRIPTION, &denial("", "ip"));
    let declared = json!([assignment, placed_group("corp", Some("top"))]);
    let live = json!([
        assignment,
        placed_group("corp", Some("sandbox")),
        exemption(SUBSCRIPTION, "e", &assignment)
    ]);
    assert_eq!(
        calls(&declared, &live, ""),
        [["account", "management-group", "update", "--name", "corp", "--parent", "top"]]
    );
    assert_eq!(option(&calls(&declared, &live, "--prune")[1], "--method"), "delete");
}

#[test]
fn an_object_is_put_with_the_api_version_that_it_was_read_with() {
    let (room, server) = (Room::new(), crate::support::arm::start(Vec::new(), 50, |_| None));
    room.write("declared.json", denial(SUBSCRIPTION, "ip"));
    let check = format!("check declared.json --fix-script fix.sh --azure-endpoint {}", server.url);
    room.run(&format!("{check} --azure-cloud china")).exits(1);
    assert!(room.read("fix.sh").contains("/ip?api-version=2021-06-01"));
    room.write("poldrift.toml", "[azure]\napi_versions = { policyDefinition = '2023-04-01' }");
    room.run(&check).exits(2).says("did you mean \"policyDefinitions\"?");
}
