//! Regions that are opted into, disabled or denied.

use serde_json::json;

use crate::support::grant;
use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;

const KINDS: &str = "--kind efs,sns,sqs,kms,ecr,secret,lambda";

#[test]
fn all_is_every_enabled_region() {
    let account = Account::new();
    let mut room = account.room();
    let open = json!({ "Policy": grant("*", "sqs:SendMessage", "*").to_string() });
    account.call_in(
        "eu-north-1",
        "sqs.create_queue",
        json!({ "QueueName": "far", "Attributes": open }),
    );
    room.write("policies/sqs/near.json", "null");
    account.call("sqs.create_queue", json!({ "QueueName": "near" }));
    room.json("check policies --unmanaged --kind sqs").finds(&[]);
    room.run("check policies --unmanaged --kind sqs").says("Regions read: us-east-1 (");
    let run = room.json("check policies --unmanaged --kind sqs --region all");
    let report = run.finds(&["sqs far unmanaged public external"]).report();
    let regions = report["coverage"]["regions"].as_array().unwrap();
    assert!(regions.len() > 10 && !regions.contains(&"all".into()), "{regions:?}");
    assert!(!regions.contains(&"ap-east-1".into()), "it is not opted into");
    room.write("poldrift.toml", "regions = ['all']");
    room.run("pull snapshot --kind sqs").exits(0).says("eu-north-1");

    let proxy = Server::proxy(|request| {
        (request.signed_for().1 == "ec2").then(|| request.refusal(403, "UnauthorizedOperation"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.run("check policies --unmanaged --kind sqs").exits(2).says("ec2:DescribeRegions");
}

#[test]
fn a_disabled_or_denied_region_is_one_error() {
    let account = Account::new();
    let mut room = account.room();
    account.topic("near", None);
    room.write("policies/sns/near.json", "null");
    type Refuse = fn(&Request) -> Reply;
    let disabled: Refuse = |request| match request.signed_for().1 {
        "sns" => request.refusal(403, "InvalidClientTokenId"),
        _ => request.refusal(400, "UnrecognizedClientException"),
    };
    let denied: Refuse = |request| {
        let message = format!(
            "not authorized to perform: {} with an explicit deny in a service control policy",
            request.action()
        );
        request.refusal_saying(403, "AccessDenied", &message)
    };
    for (refuse, words) in [(disabled, "not enabled"), (denied, "service control policy")] {
        let proxy = Server::proxy(move |request| {
            (request.signed_for().0 == "eu-west-3").then(|| refuse(request))
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        let flags = format!("--region us-east-1,eu-west-3 {KINDS}");
        let run = room.json(&format!("check policies --unmanaged {flags}")).exits(2);
        let run = run.says(words).says("region eu-west-3").never_says("log in");
        assert_eq!(run.verdicts().len(), 1, "{:?}", run.verdicts());
        let pulled = room.run(&format!("pull snapshot {flags}")).exits(2);
        assert_eq!(pulled.stderr.matches(words).count(), 1, "{}", pulled.stderr);
    }
}

#[test]
fn a_bucket_in_an_opt_in_region_is_found() {
    let account = Account::new();
    let mut room = account.room();
    let location = json!({ "LocationConstraint": "ap-east-1" });
    account.call_in(
        "ap-east-1",
        "s3.create_bucket",
        json!({ "Bucket": "opted-in", "CreateBucketConfiguration": location }),
    );
    room.write("policies/s3/opted-in.json", "null");
    let listing = "<ListAllMyBucketsResult><Buckets><Bucket><Name>opted-in</Name>\
        <BucketRegion>ap-east-1</BucketRegion></Bucket></Buckets></ListAllMyBucketsResult>";
    for head_tells in [true, false] {
        let proxy = Server::proxy(move |request| {
            match (request.signed_for().0, request.action().as_str()) {
                ("us-east-1", "s3:GetBucketPolicy") => {
                    Some(request.refusal(400, "IllegalLocationConstraintException"))
                }
                (_, "s3:ListBucket") if head_tells => {
                    Some(Reply::new(403, &[("x-amz-bucket-region", "ap-east-1")], ""))
                }
                (_, "s3:ListBucket") => Some(Reply::new(400, &[], "")),
                (_, "s3:ListAllMyBuckets") if head_tells => {
                    Some(request.refusal(403, "AccessDenied"))
                }
                (_, "s3:ListAllMyBuckets") => Some(Reply::new(200, &[], listing)),
                _ => None,
            }
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        room.run("check policies").exits(0);
    }
}
