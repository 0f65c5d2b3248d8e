//! State between runs, webhooks and accepted findings.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, allow, grant};

#[test]
fn drift_appears_persists_is_unreadable_once_and_is_resolved() {
    let account = Account::new();
    let mut room = account.room();
    let listing = |principal: &str| grant(principal, "s3:ListBucket", "arn:aws:s3:::watched");
    room.write("policies/s3/watched.json", listing(&account.root()));
    account.bucket("watched", Some(&listing(&account.root())));
    let answer = Arc::new(AtomicU16::new(500));
    let status = Arc::clone(&answer);
    let hook = Server::start(move |_| Reply::new(status.load(Ordering::Relaxed), &[], ""));
    let cron = format!("check policies --state state.json --only-new --notify {}/CANARY", hook.url);
    let posts = || {
        hook.take()
            .iter()
            .map(|request| serde_json::from_str(&request.body).unwrap())
            .collect::<Vec<Value>>()
    };
    let assert_silent = |room: &Room| {
        let run = room.run(&cron).exits(0);
        assert_eq!((run.stdout + &run.stderr, posts()), (String::new(), Vec::new()));
    };
    assert_silent(&room);

    account.bucket("watched", Some(&listing("444455556666")));
    room.run(&cron).exits(2).says("still news next time").never_says("CANARY");
    answer.store(200, Ordering::Relaxed);
    room.run(&cron).exits(1).says("New since the last run");
    let since = posts()[1]["findings"][0]["history"]["since"].clone();
    assert_silent(&room);
    room.run("check policies --state state.json")
        .exits(1)
        .says(&format!("Still open since {}", since.as_str().unwrap()));

    let denying = Server::proxy(|request| {
        (request.signed_for().1 == "s3").then(|| request.refusal(403, "AccessDenied"))
    });
    room.set("AWS_ENDPOINT_URL", &denying.url);
    room.run(&cron).exits(2).says("ERROR").never_says("RESOLVED");
    assert_eq!(posts()[0]["resolved"], json!(null));
    room.set("AWS_ENDPOINT_URL", Account::endpoint());
    assert_silent(&room);

    account.bucket("watched", Some(&listing("*")));
    room.run(&cron).exits(1).says("Changed since the last run");
    assert_eq!(posts()[0]["findings"][0]["history"], json!({ "state": "changed", "since": since }));
    account.bucket("watched", Some(&listing(&account.root())));
    room.run(&cron).exits(0).says("RESOLVED");
    assert_eq!(posts()[0]["resolved"][0]["target"], "arn:aws:s3:::watched");
    assert_silent(&room);
}

fn drifted() -> Room {
    let room = Room::new();
    for name in ["one", "two"] {
        room.write(&format!("policies/iam/policy/{name}.json"), allow("s3:GetObject"));
        room.write(&format!("live/iam/policy/{name}.json"), allow("s3:Get*"));
    }
    room
}

const CHECK: &str = "check policies --against live";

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
fn a_run_that_is_killed_loses_no_news_and_holds_no_lock() {
    let room = drifted();
    let hook = Server::start(|_| Reply::Hang);
    let mut child = room
        .poldrift(&format!("{CHECK} --state state.json --notify {}", hook.url))
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !hook.has_seen(|_| true) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    room.run(&format!("{CHECK} --state state.json --only-new")).exits(1).says("New since");
}

#[test]
fn quiet_prints_only_when_something_is_open() {
    let room = drifted();
    room.run(&format!("{CHECK} --quiet")).exits(1).says("WIDER");
    let run = room.run("check live --against live --quiet").exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
}

#[test]
fn slack_gets_text_that_cannot_mention_or_link() {
    let mut room = drifted();
    room.write(
        "live/iam/policy/one.json",
        crate::support::policy(
            json!([{ "Effect": "Allow", "Action": "s3:*", "Resource": "<!channel> & co" }]),
        ),
    );
    let hook = Server::start(|_| Reply::new(200, &[], "ok"));
    room.set("POLDRIFT_WEBHOOK", &hook.url);
    room.run(&format!("{CHECK} --notify --notify-format slack")).exits(1);
    let text = serde_json::from_str::<Value>(&hook.take()[0].body).unwrap()["text"].to_string();
    assert!(text.contains("&lt;!channel&gt; &amp; co") && !text.contains('<'), "{text}");
}

#[test]
fn accepting_one_drift_does_not_hide_the_next() {
    let room = drifted();
    let fingerprint = room.json(CHECK).finding("identity", "one")["fingerprint"].take();
    let entries = [
        format!("fingerprint = {fingerprint}\nreason = 'migration'\nexpires = 2999-01-01"),
        "target = '*/two'\nreason = 'owned by another team'".to_owned(),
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
            "poldrift.toml:2:1: unknown setting \"regons\"; did you mean \"regions\"?",
        ),
        ("[trusted]\nacounts = []", "did you mean \"accounts\"?"),
        ("exclusive = 'markd'", "did you mean \"marked\"?"),
        ("[[accept]]\ntarget = '*'", "missing field `reason`"),
        ("[[accept]]\nreason = 'why'", "needs a `fingerprint` or a `target`"),
        ("[[accounts]]\nid = 111122223333", "put it in quotes"),
        ("regions = ['Ireland']", "poldrift.toml:1:13"),
        ("version = 2\nlater = true", "newer poldrift"),
    ] {
        room.write("poldrift.toml", settings);
        room.run(CHECK).exits(2).says(message);
    }
}
