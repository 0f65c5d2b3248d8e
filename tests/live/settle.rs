//! A week of cron on moto: alerts, who did it, and settling each finding.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::drift::{CHECK, drifted};
use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::trail::{ACCOUNT, assert_all_answers, records, write_estate};
use crate::support::{Room, allow, grant};

fn posts(hook: &Server) -> Vec<Value> {
    hook.take().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

#[test]
fn drift_is_alerted_accepted_adopted_and_logged() {
    let account = Account::new();
    let room = account.room();
    account.bucket("settled", None);
    account.role("worker");
    room.run("pull policies --kind s3,identity").exits(0);
    let hook = Server::start(|_| Reply::new(200, &[], "ok"));
    let cron = format!("check policies --state state.json --only-new --notify {}", hook.url);
    room.run(&cron).exits(0);

    account
        .bucket("settled", Some(&grant("444455556666", "s3:ListBucket", "arn:aws:s3:::settled")));
    account.inline("worker", "logs", &allow("logs:PutLogEvents"));
    let alert = room.json(&cron).exits(1);
    assert_eq!(posts(&hook)[0]["findings"].as_array().unwrap().len(), 2);
    let short =
        |kind, name| alert.finding(kind, name)["fingerprint"].as_str().unwrap()[..8].to_owned();
    room.run(&format!("accept {} --reason 'A partner lists it'", short("s3", "settled"))).exits(0);
    room.run(&format!("adopt policies {}", short("identity", "worker")))
        .exits(0)
        .says("worker/inline/logs.json")
        .never_says("settled");
    room.run(&cron).exits(0).says("RESOLVED").says("1 accepted");
    room.run("check policies").exits(0);
    room.run("pull policies --kind identity").exits(0).says("No file changed");

    let log = room
        .run("log --state state.json --since 30d")
        .exits(0)
        .says("can now list the objects in settled")
        .stdout;
    let words: Vec<_> = log
        .lines()
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| line.split_whitespace().nth(1))
        .collect();
    assert_eq!(words, ["appeared", "appeared", "resolved", "accepted"]);
}

fn is_lookup(request: &Request) -> bool {
    request.signed_for().1 == "cloudtrail"
}

/// `LookupEvents` over the samples, one record a page.
fn look_up(request: &Request) -> Reply {
    let input: Value = serde_json::from_str(&request.body).unwrap();
    let fits = |record: &Value| {
        let time =
            record["eventTime"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second()
                as f64;
        record["awsRegion"] == request.signed_for().0
            && record["eventName"] == input["LookupAttributes"][0]["AttributeValue"]
            && (input["StartTime"].as_f64().unwrap_or(0.0)
                ..=input["EndTime"].as_f64().unwrap_or(f64::MAX))
                .contains(&time)
    };
    let found: Vec<_> = records().into_iter().filter(fits).collect();
    let page: usize = input["NextToken"].as_str().map_or(0, |token| token.parse().unwrap());
    let events = Vec::from_iter(
        found.get(page).map(|record| json!({ "CloudTrailEvent": record.to_string() })),
    );
    let mut reply = json!({ "Events": events });
    if page + 1 < found.len() {
        reply["NextToken"] = (page + 1).to_string().into();
    }
    Reply::new(200, &[], reply)
}

#[test]
fn cloudtrail_names_who_did_it_and_is_asked_only_about_news() {
    let mut room = Account::with_id(ACCOUNT).room();
    write_estate(&room);
    let refusing = Server::proxy(|request| {
        is_lookup(request).then(|| request.refusal(400, "AccessDeniedException"))
    });
    room.set("AWS_ENDPOINT_URL", &refusing.url);
    room.json(&format!("{CHECK} --who"))
        .exits(1)
        .says("cloudtrail:LookupEvents")
        .never_says("not found");

    let server = Server::proxy(|request| is_lookup(request).then(|| look_up(request)));
    room.set("AWS_ENDPOINT_URL", &server.url);
    let command = format!("{CHECK} --who --state state.json");
    assert_all_answers(&room.json(&command).exits(1));
    server.take();
    let again = room.json(&format!("{command} --kind s3,identity,trust")).exits(1);
    assert_eq!(again.finding("s3", "example-assets")["changed_by"]["actor"], "ana@example.com");
    assert!(!server.has_seen(is_lookup));
}

#[test]
fn a_job_that_cannot_log_in_says_so_every_time() {
    let hook = Server::start(|_| Reply::new(200, &[], "ok"));
    let refusing = Server::start(|request| request.refusal(403, "InvalidClientTokenId"));
    let mut room = drifted();
    room.set("AWS_ENDPOINT_URL", &refusing.url);
    for _ in 0..2 {
        room.run(&format!(
            "check policies --state state.json --only-new --notify {} --notify-on public",
            hook.url
        ))
        .exits(2);
        assert_eq!(posts(&hook)[0]["findings"][0]["status"], "error");
    }
}

#[test]
fn only_serious_news_pages_and_a_throttled_post_is_tried_again() {
    let calls = AtomicUsize::new(0);
    let hook = Server::start(move |_| {
        if calls.fetch_add(1, Ordering::Relaxed) == 0 {
            Reply::new(429, &[("retry-after", "0")], "")
        } else {
            Reply::new(200, &[], "")
        }
    });
    let room = drifted();
    let cron = format!("{CHECK} --notify {} --notify-on public", hook.url);
    room.run(&cron).exits(1);
    assert_eq!(posts(&hook).len(), 0);
    room.write("policies/s3/b.json", "null");
    room.write("live/s3/b.json", grant("*", "s3:GetObject", "*"));
    room.run(&cron).exits(1);
    let posts = posts(&hook);
    assert_eq!((posts.len(), posts[1]["findings"].as_array().unwrap().len()), (2, 1));
}

#[test]
fn chat_messages_keep_within_their_limits_and_count_the_rest() {
    let room = Room::new();
    for index in 0..300 {
        let name = format!("{index}-{}", "&é".repeat(70));
        room.write(&format!("policies/s3/{name}.json"), "null");
        room.write(
            &format!("live/s3/{name}.json"),
            grant(if index == 299 { "*" } else { "444455556666" }, "s3:GetObject", "*"),
        );
    }
    let hook = Server::start(|_| Reply::new(200, &[], "ok"));
    let post = |style: &str| {
        room.run(&format!("{CHECK} --notify {} --notify-format {style}", hook.url)).exits(1);
        posts(&hook).remove(0)
    };
    let slack = post("slack");
    let blocks = slack["blocks"].as_array().unwrap();
    let text = |block: &Value| block["text"]["text"].as_str().unwrap_or_default().to_owned();
    assert!(blocks.len() <= 50 && blocks.iter().all(|block| text(block).chars().count() <= 3000));
    assert!(text(&blocks[1]).contains("Anyone can now read objects in 299-"));
    let shown = blocks.iter().filter(|block| block["type"] == "context").count();
    assert_eq!(text(blocks.last().unwrap()), format!("… and {} more findings", 300 - shown));

    let teams = post("teams");
    assert_eq!(teams["attachments"][0]["content"]["type"], "AdaptiveCard");
    let card = teams.to_string();
    assert!(2 * card.encode_utf16().count() < 28_000 && card.contains("more findings"));
}
