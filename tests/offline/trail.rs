//! Who made each change, from CloudTrail's files.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::drift::CHECK;
use crate::support::trail::{ACCOUNT, assert_all_answers, records, write_estate};
use crate::support::{Room, allow, grant, policy};

fn deliver(room: &Room, name: &str, records: &[Value]) {
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(json!({ "Records": records }).to_string().as_bytes()).unwrap();
    room.write_bytes(
        &format!("trail/AWSLogs/{ACCOUNT}/CloudTrail/eu-west-1/2026/03/11/{name}.json.gz"),
        packed.finish().unwrap(),
    );
}

#[test]
fn every_sample_is_put_down_to_the_right_write() {
    let room = Room::new();
    write_estate(&room);
    deliver(&room, "all", &records());
    deliver(&room, "again", &records()[..5]);
    room.write(&format!("trail/AWSLogs/{ACCOUNT}/CloudTrail-Digest/digest.json.gz"), "no records");
    let run = room
        .json(&format!("{CHECK} --trail trail"))
        .exits(1)
        .never_says("could not be read")
        .never_says("ASIA");
    assert_all_answers(&run);
    assert_all_answers(&room.json("diff policies live --trail trail"));
    room.run(&format!("{CHECK} --trail trail"))
        .says("Changed by ana@example.com in the console at 2026-03-03T14:22:37Z");

    let fingerprints = |findings: Vec<Value>| {
        Vec::from_iter(findings.into_iter().map(|mut finding| finding["fingerprint"].take()))
    };
    let failed = room
        .json(&format!("{CHECK} --trail absent"))
        .exits(1)
        .says("who made the changes is not known");
    assert_eq!(fingerprints(failed.findings()), fingerprints(run.findings()));
    room.write("trail/broken.json.gz", "cut off");
    assert_all_answers(
        &room.json(&format!("{CHECK} --trail trail")).exits(1).says("broken.json.gz"),
    );
}

/// A call by an IAM user on a day of March.
fn call(user: &str, day: u8, service: &str, operation: &str, parameters: Value) -> Value {
    json!({
        "eventID": format!("{user}-{day}"),
        "eventTime": format!("2026-03-{day:02}T12:00:00Z"),
        "eventSource": format!("{service}.amazonaws.com"),
        "eventName": operation,
        "awsRegion": "us-east-1",
        "recipientAccountId": ACCOUNT,
        "userIdentity": { "type": "IAMUser", "userName": user },
        "requestParameters": parameters,
    })
}

#[test]
fn the_write_that_opened_it_outranks_later_and_earlier_ones() {
    let room = Room::new();
    let open = grant("*", "s3:GetObject", "arn:aws:s3:::b/*");
    let listing = grant("444455556666", "s3:ListBucket", "arn:aws:s3:::b");
    let both = policy(json!([open["Statement"][0], listing["Statement"][0]]));
    room.write(&format!("policies/{ACCOUNT}/s3/b.json"), "null");
    room.write(&format!("live/{ACCOUNT}/s3/b.json"), &both);
    let put = |user, day, bucket: &str, document: &Value| {
        call(
            user,
            day,
            "s3",
            "PutBucketPolicy",
            json!({ "bucketName": bucket, "bucketPolicy": document }),
        )
    };
    let actor = |records: &[Value]| {
        deliver(&room, "all", records);
        room.json(&format!("{CHECK} --trail trail")).findings()[0]["changed_by"]["actor"].clone()
    };
    let closed = call("closer", 2, "s3", "DeleteBucketPolicy", json!({ "bucketName": "b" }));
    let history = [
        put("earlier", 1, "b", &open),
        closed,
        put("opener", 3, "b", &open),
        put("later", 4, "b", &both),
        put("other", 5, "bb", &open),
    ];
    assert_eq!(actor(&history), "opener");
    assert_eq!(actor(&history[..2]), json!(null), "the write is not delivered yet");
}

#[test]
fn a_user_changes_through_its_group_and_its_policies() {
    let room = Room::new();
    for (folder, action) in [("policies", "sqs:SendMessage"), ("live", "sqs:*")] {
        let write = |path: &str, content: Value| {
            room.write(&format!("{folder}/{ACCOUNT}/iam/{path}.json"), content)
        };
        write("user/member/groups", json!(["team"]));
        write("group/team/inline/own", allow(action));
        write("role/holder/attached", json!([format!("arn:aws:iam::{ACCOUNT}:policy/shared")]));
        write("policy/shared", allow(action));
    }
    let inline = json!({ "groupName": "team", "policyName": "own", "policyDocument": allow("sqs:*").to_string() });
    let version =
        json!({ "policyArn": format!("arn:aws:iam::{ACCOUNT}:policy/shared"), "versionId": "v2" });
    deliver(
        &room,
        "all",
        &[
            call("gil", 1, "iam", "PutGroupPolicy", inline),
            call("pat", 2, "iam", "SetDefaultPolicyVersion", version),
        ],
    );
    let run = room.json(&format!("{CHECK} --trail trail"));
    for (name, actor) in [("member", "gil"), ("team", "gil"), ("holder", "pat"), ("shared", "pat")]
    {
        assert_eq!(run.finding("identity", name)["changed_by"]["actor"], actor, "{name}");
    }
}

#[test]
fn a_trail_record_with_a_local_date_is_not_dropped_in_silence() {
    let room = Room::new();
    room.write("a/111122223333/iam/policy/p.json", allow("s3:GetObject"));
    room.write("b/111122223333/iam/policy/p.json", allow("s3:*"));
    let mut trail = json!({ "Records": records() });
    trail["Records"][0]["eventTime"] = "03/03/2026 14:22:37".into();
    room.write("trail/a.json", &trail);
    room.run("diff a b --trail trail")
        .exits(1)
        .says("1 record of the trail could not be read")
        .says(trail["Records"][0]["eventID"].as_str().unwrap());
}
