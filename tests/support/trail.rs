//! An estate that has drifted by the writes in `fixtures/cloudtrail/samples.json`.

use serde_json::{Value, json};

use super::{Room, Run, allow, deny, fixture, grant, policy, read_json};

pub const ACCOUNT: &str = "111122223333";

pub fn records() -> Vec<Value> {
    read_json(fixture("cloudtrail/samples.json"))["Records"].as_array().unwrap().clone()
}

/// Writes the folders `policies` and `live`.
pub fn write_estate(room: &Room) {
    let nothing = || policy(json!([]));
    let trust = |principal: Value| {
        policy(json!([{ "Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole" }]))
    };
    let objects = "arn:aws:s3:::example-assets/*";
    let uploads = json!({
        "Sid": "uploads",
        "Effect": "Allow",
        "Principal": { "Service": "s3.amazonaws.com" },
        "Action": "lambda:InvokeFunction",
        "Resource": "arn:aws:lambda:eu-west-1:111122223333:function:resize:live",
    });
    let pairs = [
        (
            "s3/example-assets",
            grant("444455556666", "s3:GetObject", objects),
            grant("*", "s3:GetObject", objects),
        ),
        (
            "s3-access/example-assets",
            json!({ "PublicAccessBlock": { "BlockPublicPolicy": true } }),
            json!(null),
        ),
        (
            "iam/role/app/attached",
            json!([]),
            json!(["arn:aws:iam::aws:policy/AdministratorAccess"]),
        ),
        (
            "iam/role/app/trust",
            trust(json!({ "Service": "ec2.amazonaws.com" })),
            trust(json!({ "AWS": "444455556666" })),
        ),
        ("iam/policy/reporting", allow("s3:GetObject"), allow("s3:*")),
        ("sqs/eu-west-1/orders", json!(null), grant("444455556666", "sqs:SendMessage", "*")),
        ("sns/eu-west-1/alerts", nothing(), grant("*", "sns:Subscribe", "*")),
        ("lambda/eu-west-1/resize%3Alive", json!(null), policy(json!([uploads]))),
        // No record explains these two.
        ("lambda/eu-west-1/resize", json!(null), grant("*", "lambda:InvokeFunction", "*")),
        ("sqs/eu-west-1/other", json!(null), grant("*", "sqs:SendMessage", "*")),
    ];
    for (path, declared, live) in pairs {
        room.write(&format!("policies/{ACCOUNT}/{path}.json"), declared);
        room.write(&format!("live/{ACCOUNT}/{path}.json"), live);
    }
    for (folder, attached) in
        [("policies", json!(["FullAWSAccess", "keep-trail"])), ("live", json!(["FullAWSAccess"]))]
    {
        room.write(&format!("{folder}/scp/policy/keep-trail.json"), deny("cloudtrail:StopLogging"));
        room.write(&format!("{folder}/scp/target/ou-ab12-example1.json"), attached);
    }
}

#[track_caller]
pub fn assert_all_answers(run: &Run) {
    let answers = read_json(fixture("cloudtrail/answers.json"));
    assert_eq!(answers.as_array().unwrap().len(), 9);
    for answer in answers.as_array().unwrap() {
        let name = answer["target"].as_str().unwrap().rsplit('/').next().unwrap();
        let found = &run.finding(answer["kind"].as_str().unwrap(), name)["changed_by"];
        for field in ["event", "actor", "via"] {
            assert_eq!(found[field], answer[field], "{name}: {}", run.stderr);
        }
    }
    for (kind, name) in [("lambda", "resize"), ("sqs", "other")] {
        let finding = run.finding(kind, name);
        assert!(
            finding["changed_by"].is_null()
                && finding["notes"].to_string().contains("not found since 20"),
            "{finding}"
        );
    }
}
