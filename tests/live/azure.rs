//! Azure Policy, read from a loopback Azure Resource Manager.

mod client;
mod guide;
mod restoring;
mod roles;
mod scopes;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::azure_estate::{ASSIGNMENT, BUILT_IN, GAPS, built_ins, path};
use crate::support::http::{Reply, Request, Server};
use crate::support::{Room, Run, arm, read_json};

fn tenant(
    dump: &str,
    script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Server {
    let mut objects = read_json(path(dump)).as_array().unwrap().clone();
    objects
        .iter_mut()
        .for_each(|object| object["systemData"] = json!({ "createdBy": "writer@example.com" }));
    arm::start([objects, built_ins()].concat(), 1, script)
}

fn check(server: &Server, flags: &str) -> Run {
    Room::new()
        .json(&format!(
            "check '{}' --azure-endpoint {} {flags}",
            path("estate/plan-noop"),
            server.url
        ))
        .never_says("@example.com")
}

#[test]
fn a_tenant_as_applied_is_in_sync_but_for_its_role_gaps() {
    let server = tenant("estate/live-applied", |_| None);
    check(&server, "--unmanaged").finds(&GAPS).exits(1);
    let built_ins: Vec<_> =
        server.take().into_iter().filter(|request| request.path.starts_with(BUILT_IN)).collect();
    assert_eq!(built_ins.len(), 2, "each built-in is read once, by id");
    check(&server, "--fail-on missing-role --kind azure-assignment").exits(0);
    let room = Room::new();
    room.write("built-ins/all.json", Value::from(crate::support::azure_estate::built_ins()));
    room.json(&format!(
        "check '{}' --against '{}' --definitions built-ins",
        path("estate/state-show"),
        path("estate/live-applied")
    ))
    .finds(&GAPS);
}

const DRIFT: [&str; 12] = [
    "azure-definition deny-public-blob wider",
    "azure-initiative storage-baseline wider",
    "azure-assignment public-blob wider",
    "azure-assignment storage-baseline wider",
    "azure-assignment allowed-locations wider",
    "azure-assignment vault-logs-team wider",
    "azure-assignment stray unmanaged",
    "azure-exemption legacy-website wider",
    "azure-exemption temporary unmanaged",
    "remediation-roles vault-logs-granted missing missing-role",
    GAPS[0],
    GAPS[1],
];

#[test]
fn every_real_edit_is_found_live_and_in_a_snapshot() {
    let server = tenant("estate/live-drifted", |_| None);
    let run = check(&server, "--unmanaged").exits(1).finds(&DRIFT);
    let partial = run.finding("remediation-roles", "vault-logs-partial");
    assert!(
        partial["second"]["missing"].as_array().unwrap().len() == 1
            && partial["notes"].to_string().contains("an unmanaged grant"),
        "{partial}"
    );
    assert!(
        run.finding("azure-assignment", "public-blob")["changes"]
            .to_string()
            .contains("of deny-public-blob")
    );

    let room = Room::new();
    room.run(&format!("pull snapshot --azure-endpoint {}", server.url)).exits(0);
    room.json(&format!("check '{}' --against snapshot --unmanaged", path("estate/plan-noop")))
        .finds(&DRIFT);
    let mut narrow = room.poldrift("check snapshot --against snapshot");
    Run::of(narrow.env("COLUMNS", "40"), "")
        .says("--assignee-principal-type ServicePrincipal --role");
    let again = room
        .json(&format!("check snapshot --unmanaged --azure-endpoint {}", server.url))
        .says("az role assignment create");
    assert!(
        again.verdicts().iter().all(|verdict| verdict.starts_with("remediation-roles")),
        "{:?}",
        again.verdicts()
    );
    assert!(walkdir::WalkDir::new(room.path("")).into_iter().all(|entry| {
        !std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default().contains("@example.com")
    }));
}

#[test]
fn throttling_is_waited_out_and_a_refusal_is_never_absence() {
    let count = AtomicUsize::new(0);
    let busy = tenant("estate/live-applied", move |_| {
        count
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(5)
            .then(|| Reply::new(429, &[("Retry-After", "0")], ""))
    });
    check(&busy, "").finds(&GAPS);
    let patient =
        tenant("estate/live-applied", |_| Some(Reply::new(429, &[("Retry-After", "3600")], "")));
    check(&patient, "--target public-blob").exits(2).says("throttling");
    assert_eq!(
        patient.take().iter().filter(|request| request.path.contains("policyAssignments")).count(),
        1
    );

    let refusing = tenant("estate/live-applied", |request| {
        request
            .path
            .contains("example-sandbox/providers/Microsoft.Authorization/policyAssignments")
            .then(|| arm::error(403, "AuthorizationFailed"))
    });
    check(&refusing, "").exits(2).says("Reader role").never_says("0b1ec700").finds(&[
        "azure-assignment public-blob error",
        "azure-assignment vault-logs-none error",
        GAPS[1],
    ]);
    let no_grants = tenant("estate/live-applied", |request| {
        request.path.contains("roleAssignments").then(|| arm::error(403, "AuthorizationFailed"))
    });
    assert!(
        check(&no_grants, "").exits(2).verdicts().iter().all(|verdict| verdict.ends_with(" error"))
    );
}

#[test]
fn the_token_goes_to_no_other_host() {
    let elsewhere = Server::start(|_| Reply::new(200, &[], json!({ "value": [] })));
    let link = elsewhere.url.clone();
    let server = tenant("estate/live-applied", move |request| {
        request
            .path
            .contains("policyExemptions?")
            .then(|| Reply::new(200, &[], json!({ "value": [], "nextLink": link })))
    });
    check(&server, "--unmanaged").exits(2).says("another host");
    assert!(elsewhere.take().is_empty());
}

#[cfg(unix)]
#[test]
fn the_azure_cli_signs_in_and_its_absence_is_one_message() {
    use std::os::unix::fs::PermissionsExt;

    let (server, mut room) = (tenant("estate/live-applied", |_| None), Room::new());
    let command = format!(
        "check '{}' --azure-endpoint {} --azure-cloud china",
        path("estate/plan-noop"),
        server.url
    );
    room.set("AZURE_ACCESS_TOKEN", "");
    room.set("PATH", &crate::support::tools::path_with(&[&room.path("bin")]));
    let token = r#"{"accessToken": "testing", "expires_on": 4102444800, "tokenType": "Bearer"}"#;
    for (script, code) in [
        (format!("echo \"$@\" > {}; echo '{token}'", room.path("asked").display()), 1),
        ("echo 'Please run az login, a@example.com' >&2; exit 1".to_owned(), 2),
    ] {
        room.write("bin/az", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(room.path("bin/az"), std::fs::Permissions::from_mode(0o700))
            .unwrap();
        room.run(&command).exits(code).never_says("@example.com").says(if code == 2 {
            "cannot sign in to Azure"
        } else {
            "MISSING"
        });
    }
    assert!(room.read("asked").contains("https://management.chinacloudapi.cn/.default"));
}

#[test]
fn an_older_major_version_is_read_by_its_number() {
    let version = |suffix: &str, number: &str, effect: &str| {
        let rule =
            json!({ "if": { "field": "type", "equals": "a/b" }, "then": { "effect": effect } });
        json!({
            "id": format!("{BUILT_IN}/d{suffix}"),
            "properties": { "version": number, "versions": ["2.0.0", "1.3.0"], "policyRule": rule },
        })
    };
    let assignment = |wanted: &str| {
        json!({
            "id": ASSIGNMENT,
            "properties": { "policyDefinitionId": format!("{BUILT_IN}/d"), "definitionVersion": wanted },
        })
    };
    let server = arm::start(
        vec![
            version("", "2.0.0", "Audit"),
            version("/versions/1.3.0", "1.3.0", "Deny"),
            assignment("2.*.*"),
        ],
        10,
        |_| None,
    );
    let room = Room::new();
    room.write("policies/azure/a.json", assignment("1.*.*"));
    room.json(&format!("check policies --azure-endpoint {}", server.url))
        .finds(&["azure-assignment a wider"]);
}
