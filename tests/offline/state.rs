//! The state between runs, acceptances, and the settings that hold them.

use serde_json::json;

use crate::support::allow;
use crate::support::drift::{CHECK, drifted};

#[test]
fn what_a_filter_leaves_out_is_not_resolved() {
    let room = drifted();
    room.run(&format!("{CHECK} --state state.json")).exits(1);
    room.run(&format!("{CHECK} --state state.json --target one")).exits(1).never_says("RESOLVED");
    room.run(&format!("{CHECK} --state state.json --only-new")).exits(0).never_says("WIDER");
}

#[test]
fn a_corrupt_newer_or_locked_state_is_reported_and_left_alone() {
    let room = drifted();
    for (content, message) in [
        ("{\"version\": 1, \"open\": [", "state.json:1:"),
        ("{\"version\": 99}", "newer poldrift"),
        ("", "left as it is"),
    ] {
        room.write("state.json", content);
        room.run(&format!("{CHECK} --state state.json")).exits(2).says(message);
        assert_eq!(room.read("state.json"), content);
    }
    let lock = std::fs::File::create(room.path("other.json.lock")).unwrap();
    lock.lock().unwrap();
    room.run(&format!("{CHECK} --state other.json")).exits(2).says("locked by another run");
}

#[test]
fn quiet_prints_only_when_something_is_open() {
    let room = drifted();
    room.run(&format!("{CHECK} --quiet")).exits(1).says("WIDER");
    let run = room.run("check live --against live --quiet").exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
}

#[test]
fn accepting_one_drift_does_not_hide_the_next() {
    let room = drifted();
    let fingerprint = room.json(CHECK).finding("identity", "one")["fingerprint"].take();
    let entries = [
        format!("fingerprint = {fingerprint}\nreason = 'migration'\nexpires = 2999-01-01"),
        "target = '*/two'\ntags = ['broad-data']\nreason = 'owned by another team'".to_owned(),
        "target = 'gone'\nreason = 'old'".to_owned(),
        "target = '*'\nreason = 'once'\nexpires = '2020-01-01'".to_owned(),
    ];
    room.write("poldrift.toml", entries.map(|entry| format!("[[accept]]\n{entry}\n")).concat());
    room.run(CHECK)
        .exits(0)
        .says("2 accepted")
        .says("gone is unused")
        .says("expired on 2020-01-01");
    assert_eq!(room.json(CHECK).report()["summary"], json!({ "accepted": 2 }));
    room.write(
        "live/iam/policy/one.json",
        crate::support::policy(
            json!({ "Resource": ["*"], "Action": ["S3:get*"], "Effect": "Allow" }),
        ),
    );
    room.run(CHECK).exits(0);
    room.write("live/iam/policy/one.json", allow("s3:*et*"));
    room.write("live/iam/policy/two.json", allow("*"));
    room.run(CHECK)
        .exits(1)
        .says("2 wider")
        .says("its `tags` lack \"admin\"")
        .never_says("accepted");
}

#[test]
fn bad_settings_name_the_place_and_the_nearest_name() {
    let room = drifted();
    for (settings, message) in [
        (
            "\nregons = []",
            "poldrift.toml:2:1: unknown setting \"regons\"\nhint: did you mean \"regions\"?",
        ),
        ("[trusted]\nacounts = []", "did you mean \"accounts\"?"),
        ("exclusive = 'markd'", "did you mean \"marked\"?"),
        ("[[accept]]\ntarget = '*'", "missing field `reason`"),
        ("[[accept]]\nreason = 'why'", "needs a `fingerprint` or a `target`"),
        ("[[accounts]]\nid = 111122223333", "put it in quotes"),
        ("version =\u{a0}1", "no-break spaces"),
        ("```toml\nversion = 1\n```", "Markdown fence"),
        ("accounts = ['111122223333']", "below a line [trusted]"),
        ("regions = ['Ireland']", "poldrift.toml:1:12"),
        ("version = 2\nlater = true", "newer poldrift"),
    ] {
        room.write("poldrift.toml", settings);
        room.run(CHECK).exits(2).says(message);
    }
}
