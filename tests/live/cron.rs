//! State between runs, webhooks and accepted findings.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use crate::support::drift::{CHECK, drifted};
use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, grant};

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
fn slack_gets_text_that_cannot_mention_or_link() {
    let mut room = drifted();
    room.write(
        "live/iam/policy/one.json",
        crate::support::policy(
            json!([{ "Effect": "Allow", "Action": "s3:*", "Resource": "*", "<!channel> & co": 1 }]),
        ),
    );
    let hook = Server::start(|_| Reply::new(200, &[], "ok"));
    room.set("POLDRIFT_WEBHOOK", &hook.url);
    room.run(&format!("{CHECK} --notify --notify-format slack")).exits(2);
    let text = hook.take().remove(0).body;
    assert!(text.contains("&lt;!channel&gt; &amp; co") && !text.contains('<'), "{text}");
}
