//! AWS's policies and labels, and plans of popular Terraform modules.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Room, read_lines};

fn status(room: &Room, first: &Value, second: &Value, flags: &str) -> String {
    room.write("a.json", first);
    room.write("b.json", second);
    let finding = room.json(&format!("diff a.json b.json {flags}")).findings().remove(0);
    let status = finding["status"].as_str().unwrap();
    if matches!(status, "error" | "undecided") {
        format!("{status} {}", finding["notes"])
    } else {
        status.to_owned()
    }
}

/// `flags` and `agrees` get a line of the file.
fn hold(
    file: &Path,
    number: usize,
    second: impl Fn(&Value) -> Value,
    flags: impl Fn(&Value) -> String,
    agrees: impl Fn(&Value, &str) -> bool,
) {
    let (room, cases) = (Room::new(), read_lines(file));
    let verdicts =
        cases.iter().map(|case| (case, status(&room, &case["a"], &second(case), &flags(case))));
    let wrong: Vec<_> = verdicts
        .filter(|(case, status)| !agrees(case, status))
        .map(|(case, status)| format!("{}: {status}, not {}", case["id"], case["expect"]))
        .collect();
    assert!(cases.len() == number && wrong.is_empty(), "{wrong:#?}");
}

/// The data calls every resource policy `resource`.
fn kind(case: &Value) -> String {
    Some(case["kind"].as_str().unwrap())
        .filter(|&kind| kind != "resource")
        .map(|kind| format!("--kind {kind}"))
        .unwrap_or_default()
}

pub fn access_analyzer_pairs(folder: &Path) {
    let flags = |case: &Value| format!("--grants-only --account 000000000000 {}", kind(case));
    hold(
        &folder.join("aws/access-analyzer-pairs.jsonl"),
        88,
        |case| case["b"].clone(),
        flags,
        |case, status| {
            if case["expect"] == "new-access" {
                ["wider", "incomparable"]
            } else {
                ["equivalent", "narrower"]
            }
            .contains(&status)
        },
    );
}

pub fn managed_pairs(folder: &Path) {
    hold(
        &folder.join("aws/managed-pairs.jsonl"),
        813,
        |case| case["b"].clone(),
        kind,
        |case, status| case["expect"].is_null() || case["expect"] == status,
    );
}

pub fn shuffled_policies(folder: &Path) {
    let shuffled = |case: &Value| {
        crate::shuffled(&case["a"], &mut fastrand::Rng::with_seed(1), &|_| false, &str::to_owned)
    };
    hold(&folder.join("aws/policies.jsonl"), 132, shuffled, kind, |_, status| {
        status == "equivalent"
    });
}

pub fn module_plans(folder: &Path) {
    let plan = |name: &str| {
        Room::new().json(&format!(
            "plan '{}'",
            folder.join(format!("terraform-modules/plan-{name}.json")).display()
        ))
    };
    plan("noop").exits(0).finds(&[]);
    plan("unblock")
        .exits(1)
        .finds(&["s3-access example-mod-bare wider public external deny-lifted",
// This setting turns the bucket's ACLs on.
"aws_s3_bucket_ownership_controls module.bare.aws_s3_bucket_ownership_controls.this[0] unchecked"]);
    assert!(plan("first").verdicts().iter().all(|verdict| !verdict.contains("public")));
    assert_eq!(
        plan("tag-and-leak").finding("s3", "example-mod-assets")["tags"],
        json!(["public", "external"])
    );
    let plain = plan("drift").exits(1).finding("sns", ":plain");
    assert_eq!([&plain["tags"][0], &plain["cause"]], ["public", "drift"]);
    // The apply restores the public access block, and leaves the ACL that was added beside it.
    let bare = plan("drift").finding("s3-access", "example-mod-bare");
    assert_eq!(
        (&bare["cause"], bare["outside_edit"].as_array().unwrap().len()),
        (&"revert".into(), 4)
    );
}
