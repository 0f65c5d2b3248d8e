//! `--exclude` and the setting `exclude`.

use serde_json::json;

use crate::support::{Room, grant};

/// Two buckets that have both been opened.
fn room() -> Room {
    let room = Room::new();
    for name in ["logs", "site"] {
        room.write(&format!("policies/s3/{name}.json"), "null");
        room.write(
            &format!("live/s3/{name}.json"),
            grant("*", "s3:GetObject", &format!("arn:aws:s3:::{name}/*")),
        );
    }
    room
}

#[test]
fn what_is_excluded_has_no_finding_and_is_counted() {
    let room = room();
    let run = room.json("check policies --against live --unmanaged --exclude 'si*'");
    let report = run.finds(&["s3 logs wider public external"]).report();
    assert_eq!(report["coverage"]["excluded"], json!(["arn:aws:s3:::site"]));
    room.write("poldrift.toml", "exclude = ['arn:aws:s3:::logs']");
    room.run("check policies --against live --unmanaged --exclude site")
        .exits(0)
        .says("2 excluded");
}

#[test]
fn an_excluded_finding_is_not_resolved() {
    let room = room();
    let check = "check policies --against live --unmanaged --state state.json";
    room.run(check).exits(1);
    room.write("live/s3/logs.json", "null");
    let report = room.json(&format!("{check} --exclude site")).exits(0).report();
    let resolved: Vec<_> =
        report["resolved"].as_array().unwrap().iter().map(|one| &one["target"]).collect();
    assert_eq!(resolved, ["arn:aws:s3:::logs"]);
}
