//! The Azure guide, followed with a stand-in for ARM and one for `az`.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use crate::support::{Room, arm, manual, read_json, repository, tools};

/// The one call that turns the first tenant of the examples into the second.
const MOVE_BACK: &str = "account management-group update --name corp --parent workloads";

#[test]
fn the_guide_leads_from_the_first_command_to_a_clean_check() {
    let examples = repository().join("examples/azure");
    let objects = |name: &str| read_json(examples.join(name)).as_array().unwrap().clone();
    let mut room = Room::new();
    let calls = room.path("calls");
    room.write("calls", "");
    room.write("bin/az", format!("#!/bin/sh\necho \"$*\" >> '{}'\n", calls.display()));
    std::fs::set_permissions(room.path("bin/az"), std::fs::Permissions::from_mode(0o700)).unwrap();
    let restored = arm::start(objects("tenant-restored.json"), 50, |_| None);
    let tenant = arm::start(objects("tenant-moved.json"), 50, move |request| {
        let is_restored = std::fs::read_to_string(&calls).unwrap().contains(MOVE_BACK);
        is_restored.then(|| request.forward(&restored.url))
    });
    room.set("PATH", &tools::path_with(&[&room.path("bin")]));
    room.set("POLDRIFT_AZURE_ENDPOINT", &tenant.url);
    manual::follow("docs/guides/azure.md", &room);

    // The second plan was made with the very block that the first one's finding prints.
    let mut run = room.run("plan examples/azure/remediation/plan.json").exits(1);
    for line in room.read("examples/azure/remediation-granted/grant.tf").lines() {
        run = run.says(line);
    }
}
