//! Which scopes a run reads, and which files a pull changes.

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::http::Server;
use crate::support::{Room, Run, arm};

const ROOT: &str = "7e4a0000-0000-4000-8000-000000000001";

/// The root has `corp` and `sandbox`, and `corp` has the assignment `ip`.
fn tenant(subscription_in: &str, more: &[Value]) -> Server {
    let definition = denial(&group(ROOT), "ip");
    let tree = [
        placed_group(ROOT, None),
        placed_group("corp", Some(ROOT)),
        placed_group("sandbox", Some(ROOT)),
        placed_subscription(subscription_in),
    ];
    arm::start(
        [&tree[..], &[assigned(&group("corp"), &definition), definition], more].concat(),
        2,
        |_| None,
    )
}

fn run(room: &Room, server: &Server, arguments: &str) -> Run {
    room.run(&format!("{arguments} --azure-endpoint {}", server.url))
}

#[test]
fn the_root_group_is_named_by_the_tenants_guid_and_a_move_is_found() {
    let room = Room::new();
    run(&room, &tenant("corp", &[]), &format!("pull snapshot --azure-scope {ROOT}")).exits(0);
    run(&room, &tenant("corp", &[]), "check snapshot").exits(0);
    let moved = run(&room, &tenant("sandbox", &[]), "check snapshot --format json");
    assert_eq!(moved.exits(1).finding("azure-hierarchy", SUBSCRIPTION)["status"], "wider");
}

#[test]
fn a_named_scope_that_does_not_exist_is_an_error() {
    let server = arm::start(Vec::new(), 2, |_| Some(arm::error(404, "SubscriptionNotFound")));
    for scope in ["crop", ROOT, SUBSCRIPTION] {
        let room = Room::new();
        run(&room, &server, &format!("pull snapshot --azure-scope {scope}"))
            .exits(2)
            .says("does not exist");
        assert!(!room.path("snapshot").exists());
    }
}

#[test]
fn an_exemption_far_below_a_declared_assignment_is_found() {
    let assignment = assigned(&group("corp"), &denial(&group(ROOT), "ip"));
    let server = tenant(
        "corp",
        &[exemption(&format!("{SUBSCRIPTION}/resourceGroups/team"), "by-hand", &assignment)],
    );
    let room = Room::new();
    room.write("a.json", assignment);
    run(&room, &server, "check a.json --format json").finds(&["azure-exemption by-hand unmanaged"]);
}

#[test]
fn a_subscriptions_pull_has_what_it_inherits() {
    let (room, own) = (Room::new(), [denial(SUBSCRIPTION, "own")]);
    for (folder, parent) in [("before", "corp"), ("after", "sandbox")] {
        run(&room, &tenant(parent, &own), &format!("pull {folder} --azure-scope {SUBSCRIPTION}"))
            .exits(0);
    }
    room.json("diff before after --target *policyAssignments*")
        .finds(&["azure-assignment ip missing"]);
    room.write("own.json", &own[0]);
    run(&room, &tenant("corp", &own), "check own.json --unmanaged").exits(0);
}

#[test]
fn a_pull_changes_only_the_scopes_and_objects_that_it_is_asked_for() {
    let definitions = |effect: &str| {
        [("corp", "a"), ("corp", "b"), ("sandbox", "c")].map(|(scope, name)| {
            json!({ "id": id(&group(scope), "policyDefinitions", name), "properties": { "policyRule": rule("x/y", effect) } })
        })
    };
    let room = Room::new();
    run(
        &room,
        &tenant("corp", &definitions("deny")),
        &format!("pull policies --azure-scope {ROOT}"),
    )
    .exits(0);
    let drifted = tenant("corp", &definitions("audit"));
    let still_drifted = |expected: &[&str]| {
        drop(run(&room, &drifted, "check policies --format json").finds(expected))
    };
    run(&room, &drifted, &format!("pull policies --azure-scope {ROOT} --target a")).exits(0);
    still_drifted(&["azure-definition b wider", "azure-definition c wider"]);
    run(&room, &drifted, "pull policies --azure-scope corp").exits(0);
    still_drifted(&["azure-definition c wider"]);
    run(&room, &tenant("corp", &[]), "pull policies --azure-scope corp").exits(0);
    run(&room, &tenant("corp", &[]), "check policies --format json")
        .finds(&["azure-definition c missing"]);
}
