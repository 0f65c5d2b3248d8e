//! Services that throttle, stall or fail at random.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::organization::Organization;
use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::{Room, allow, deny, grant};

const ACCOUNT: &str = "111122223333";

/// A reply in the protocol of IAM and STS.
pub fn result(request: &Request, content: &str) -> Reply {
    let action = request.action();
    let name = action.split_once(':').unwrap().1;
    Reply::new(
        200,
        &[],
        format!("<{name}Response><{name}Result>{content}</{name}Result></{name}Response>"),
    )
}

/// A server that knows the caller, and leaves all else to the script.
fn aws(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (Server, Room) {
    let server = Server::start(move |request| match request.action().as_str() {
        "sts:GetCallerIdentity" => result(
            request,
            &format!("<Account>{ACCOUNT}</Account><Arn>arn:aws:iam::{ACCOUNT}:user/u</Arn>"),
        ),
        _ => script(request),
    });
    let mut room = Room::new();
    room.set("AWS_ENDPOINT_URL", &server.url);
    (server, room)
}

#[test]
fn throttling_slows_the_sender_and_loses_nothing() {
    const PER_SECOND: f64 = 20.0;
    let bucket = Mutex::new((PER_SECOND, Instant::now()));
    let (server, room) = aws(move |request| {
        let (tokens, filled) = &mut *bucket.lock().unwrap();
        *tokens = PER_SECOND.min(*tokens + filled.elapsed().as_secs_f64() * PER_SECOND);
        *filled = Instant::now();
        if *tokens < 1.0 {
            return request.refusal(400, "Throttling");
        }
        *tokens -= 1.0;
        match request.action().as_str() {
            "iam:GetPolicy" => {
                result(request, "<Policy><DefaultVersionId>v1</DefaultVersionId></Policy>")
            }
            "iam:GetPolicyVersion" => result(
                request,
                &format!("<PolicyVersion><Document>{}</Document></PolicyVersion>", allow("s3:*")),
            ),
            _ => request.refusal(403, "AccessDenied"),
        }
    });
    for number in 0..300 {
        room.write(&format!("policies/iam/policy/p{number}.json"), allow("s3:*"));
    }
    assert_eq!(room.json("check policies").exits(0).report()["summary"]["equivalent"], 300);
    let requests = server.take().len();
    println!("{requests} requests");
    assert!(requests < 800, "{requests}");
}

/// An SQS whose other regions refuse the `held` action until a queue in us-west-2 has been read.
/// A run that makes us-west-2 wait for them uses up its attempts.
fn sqs_that_waits_for_one_region(held: &'static str) -> Room {
    let has_read = AtomicBool::new(false);
    let (_, room) = aws(move |request| {
        let (action, is_free) = (request.action(), request.signed_for().0 == "us-west-2");
        if !is_free && action == held && !has_read.load(Ordering::Relaxed) {
            return request.refusal(400, "RequestThrottled");
        }
        if action == "sqs:ListQueues" {
            return Reply::new(200, &[], r#"{"QueueUrls": ["q0"]}"#);
        }
        has_read.fetch_or(is_free, Ordering::Relaxed);
        Reply::new(200, &[], r#"{"Attributes": {"QueueArn": "a"}}"#)
    });
    room
}

#[test]
fn the_throttled_reads_of_some_regions_hold_up_no_other() {
    let room = sqs_that_waits_for_one_region("sqs:GetQueueAttributes");
    for region in ["eu-west-1", "eu-west-2", "eu-west-3"] {
        for number in 0..48 {
            room.write(&format!("policies/sqs/{region}/q{number}.json"), "null");
        }
    }
    room.write("policies/sqs/us-west-2/q0.json", "null");
    assert_eq!(room.json("check policies").exits(0).report()["summary"]["equivalent"], 145);
}

#[test]
fn the_throttled_listing_of_one_region_holds_up_no_other() {
    let room = sqs_that_waits_for_one_region("sqs:ListQueues");
    room.run("pull policies --kind sqs --region eu-west-1,us-west-2").exits(0).says("2 files");
}

#[test]
fn a_stalled_service_is_given_up_on_once() {
    let (server, room) = aws(|request| match request.signed_for().1 {
        "sqs" => Reply::Hang,
        _ => request.refusal(400, "RepositoryPolicyNotFoundException"),
    });
    for number in 0..200 {
        room.write(&format!("policies/sqs/q{number}.json"), "null");
    }
    room.write("policies/ecr/app.json", "null");
    let run = room.json("check policies --timeout 2").exits(2).says("timed out");
    assert_eq!(run.report()["summary"], serde_json::json!({ "equivalent": 1, "error": 200 }));
    // The 48 calls that were under way try twice. Without giving up there would be 400 requests.
    let requests = server.take().len();
    assert!((96..110).contains(&requests), "{requests}");
}

#[test]
fn three_in_ten_replies_may_fail_without_changing_the_report() {
    let mut org = Organization::new();
    crate::check::more_services(&org.account, &org.room, "*");
    org.attach(&org.policy("guard", &deny("ec2:*")), &org.unit);
    let member = Account::with_id(&org.member);
    member.role("app");
    member.bucket("three-in-ten", None);
    org.room.run("pull snapshot --organization").exits(0);
    member.inline("app", "own", &allow("*"));
    member.topic("open", Some(&grant("*", "sns:Publish", "*")));
    let command = "check snapshot --unmanaged";
    let clean = org.room.json(command).exits(1).report();

    let rng = Mutex::new(fastrand::Rng::with_seed(3));
    let proxy = Server::proxy(move |request| {
        let draw = rng.lock().unwrap().usize(..20);
        let forwarded = || request.forward(Account::endpoint());
        match draw {
            0 => Some(request.refusal(400, "Throttling")),
            1 => Some(request.refusal(503, "ServiceUnavailable")),
            2 => Some(request.refusal(500, "InternalFailure")),
            3 => Some(forwarded().cut_off()),
            4 => Some(forwarded().with_body(|body| body[..body.len() / 2].to_owned())),
            5 => Some(Reply::Raw(Vec::new())),
            _ => None,
        }
    });
    org.room.set("AWS_ENDPOINT_URL", &proxy.url);
    assert_eq!(org.room.json(command).exits(1).report(), clean);
}
