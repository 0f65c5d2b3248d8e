//! `can` and `who-can` where the labelled estates have no case.

use serde_json::{Value, json};

use super::estate::{Estate, OBJECT, OUTSIDE, PROD, TOOLS, allow, deny, grant, on, role, trusting};
use crate::support::{Run, policy};

fn can(estate: &Estate, words: &str) -> Run {
    estate.room().run(&format!("can {words} --against snapshot"))
}

#[track_caller]
fn decides(estate: &Estate, words: &str, decision: &str) -> Run {
    let run = can(estate, words);
    assert_eq!(run.stdout.lines().next(), Some(decision), "{words}: {run:?}");
    run
}

fn reader() -> (Estate, String) {
    let estate = Estate::new().role(PROD, "app", json!([trusting(PROD)]), json!([allow("s3:*")]));
    (estate, format!("{} s3:GetObject {OBJECT}", role(PROD, "app")))
}

fn when(mut statement: Value, condition: Value) -> Value {
    statement["Condition"] = condition;
    statement
}

#[test]
fn an_answer_names_the_statement_that_decides() {
    let (estate, request) = reader();
    decides(&estate, &request, "allowed")
        .says("inline policy own of role app")
        .says("own.json:")
        .exits(0);
    let guarded = estate.guarded("scp", "r-root", json!([deny("s3:Get*")]));
    decides(&guarded, &request, "denied")
        .says("SCP guard on Root (r-root)")
        .never_says("own.json")
        .exits(1);
}

#[test]
fn a_layer_that_was_not_read_leaves_the_answer_undecided() {
    let (estate, request) = reader();
    for area in [
        json!({ "type": "scp-target" }),
        json!({ "type": "bucket", "account": PROD, "name": "data" }),
    ] {
        decides(&estate.clone().failing(area), &request, "undecided").says("AccessDenied").exits(1);
    }
    let attached = json!([format!("arn:aws:iam::{PROD}:policy/elsewhere")]);
    let unread = estate.with(&format!("{PROD}/iam/role/app/attached.json"), attached);
    decides(&unread, &request, "undecided").says("policy elsewhere of role app was not read");
    decides(&unread.guarded("scp", PROD, json!([deny("*")])), &request, "denied");
}

#[test]
fn what_aws_leaves_unsettled_is_undecided() {
    let (estate, request) = reader();
    let app = role(PROD, "app");
    let bounded = estate
        .clone()
        .with(&format!("{PROD}/iam/policy/logs.json"), policy(json!([allow("logs:*")])))
        .with(
            &format!("{PROD}/iam/role/app/boundary.json"),
            json!(format!("arn:aws:iam::{PROD}:policy/logs")),
        );
    decides(&bounded.clone().bucket(json!([grant("*", "s3:*", "*")])), &request, "undecided");
    let trusted = bounded.role(PROD, "next", json!([trusting(&app)]), json!([allow("logs:*")]));
    decides(&trusted, &format!("{app} sts:AssumeRole {}", role(PROD, "next")), "undecided");

    let all_but = json!({ "Effect": "Deny", "NotPrincipal": { "AWS": app }, "Action": "s3:*", "Resource": "*" });
    decides(&estate.bucket(json!([all_but])), &request, "undecided").says("NotPrincipal");

    let fence = json!({ "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "*",
        "Condition": { "StringNotEquals": { "aws:PrincipalAccount": OUTSIDE } } });
    let fenced =
        Estate::new().restricting(true).bucket(json!([grant("*", "s3:GetObject", "*"), fence]));
    decides(&fenced, &format!("{OUTSIDE} s3:GetObject {OBJECT}"), "undecided");
}

#[test]
fn services_keep_some_actions_to_the_owner() {
    let key = format!("arn:aws:kms:eu-west-1:{PROD}:key/k");
    let lock = json!({ "Effect": "Deny", "Principal": { "AWS": PROD }, "Action": "s3:*", "Resource": "*" });
    let estate = Estate::new()
        .with(&format!("{PROD}/kms/eu-west-1/k.json"), policy(json!([grant(TOOLS, "kms:*", "*")])))
        .bucket(json!([grant(TOOLS, "s3:*", "*"), lock]));
    decides(&estate, &format!("{TOOLS} kms:Decrypt {key}"), "allowed");
    decides(&estate, &format!("{TOOLS} kms:PutKeyPolicy {key}"), "denied");
    decides(&estate, &format!("{TOOLS} s3:PutBucketPolicy arn:aws:s3:::data"), "denied");
    decides(&estate, &format!("{PROD} s3:PutBucketPolicy arn:aws:s3:::data"), "allowed");
    decides(&estate, &format!("{PROD} s3:ListBucket arn:aws:s3:::data"), "denied");
}

#[test]
fn a_public_acl_counts_unless_it_is_ignored() {
    for (is_ignored, decision) in [(false, "allowed"), (true, "denied")] {
        let access = json!({ "Grants": [{ "Grantee": "AllUsers", "Permission": "READ" }],
            "PublicAccessBlock": { "IgnorePublicAcls": is_ignored } });
        let estate = Estate::new().with(&format!("{PROD}/s3-access/data.json"), access);
        decides(&estate, "* s3:ListBucket arn:aws:s3:::data", decision);
    }
}

#[test]
fn a_tag_that_was_not_read_must_be_given() {
    let by_tag =
        when(allow("s3:*"), json!({ "StringEquals": { "aws:PrincipalTag/team": "data" } }));
    let estate = Estate::new().role(PROD, "app", json!([trusting(PROD)]), json!([by_tag]));
    let (_, request) = reader();
    decides(&estate, &request, "undecided").says("aws:PrincipalTag/team");
    decides(&estate, &format!("{request} --context aws:PrincipalTag/team=data"), "allowed");
    decides(&estate, &format!("{request} --context aws:PrincipalTag/team=web"), "denied");
}

#[test]
fn can_reads_no_file_that_it_does_not_need() {
    let (estate, request) = reader();
    let room = estate.role(TOOLS, "other", json!([trusting(TOOLS)]), json!([allow("*")])).room();
    room.write(&format!("snapshot/{TOOLS}/iam/role/other/inline/own.json"), "{");
    room.run(&format!("can {request} --against snapshot")).never_says("other").exits(0);
    room.run(&format!("who-can s3:GetObject {OBJECT} --against snapshot"))
        .says("other/inline/own.json has changed");
}

#[test]
fn a_request_that_makes_no_sense_is_refused() {
    let (estate, _) = reader();
    can(&estate, &format!("app s3:GetObject {OBJECT}")).says("is not a caller").exits(2);
    can(&estate, &format!("* s3:Get* {OBJECT}")).says("is not one action").exits(2);
    can(&estate, "* s3:GetObject data").says("is not an ARN").exits(2);
    can(&estate, &format!("* s3:GetObjet {OBJECT}")).says("did you mean s3:GetObject?");
    can(&estate, &format!("{} s3:GetObject {OBJECT}", role(PROD, "gone")))
        .says("has no role gone")
        .exits(1);
}

#[test]
fn who_can_lists_outsiders_and_chains_with_their_conditions() {
    let vendor =
        when(trusting(OUTSIDE), json!({ "StringEquals": { "sts:ExternalId": "very-secret-id" } }));
    let service = json!({ "Effect": "Allow", "Principal": { "Service": "ec2.amazonaws.com" }, "Action": "sts:AssumeRole" });
    let from_vpc = when(
        grant("*", "s3:GetObject", "*"),
        json!({ "StringEquals": { "aws:SourceVpce": "vpce-1" } }),
    );
    let app = role(PROD, "app");
    let room = Estate::new()
        .bucket(json!([from_vpc]))
        .role(PROD, "app", json!([trusting(TOOLS), service]), json!([allow("s3:*")]))
        .role(TOOLS, "hub", json!([vendor]), json!([on("sts:AssumeRole", &app)]))
        .room();
    let ask = |context: &str| {
        let run = room.json(&format!("who-can s3:GetObject {OBJECT} {context} --against snapshot"));
        run.never_says("very-secret-id").report()["principals"].as_array().unwrap().clone()
    };
    assert_eq!(
        ask("--context aws:SourceVpce=vpce-2"),
        [
            json!({ "principal": app, "via": [], "conditions": [] }),
            json!({ "principal": role(TOOLS, "hub"), "via": [app], "conditions": [] }),
            json!({ "principal": "ec2.amazonaws.com", "via": [app], "conditions": [] }),
            json!({ "principal": format!("arn:aws:iam::{OUTSIDE}:root"), "via": [role(TOOLS, "hub"), app],
                "conditions": ["sts:ExternalId StringEquals \"(sensitive 1)\""] }),
        ]
    );
    assert_eq!(
        ask("")[0],
        json!({ "principal": "*", "via": [], "conditions": ["aws:SourceVpce StringEquals \"vpce-1\""] })
    );
}

#[test]
fn who_can_proves_that_conditions_cancel_or_exclude_each_other() {
    let test = |operator: &str| json!({ operator: { "aws:SourceIp": "10.0.0.0/8" } });
    let both =
        json!([when(allow("s3:*"), test("IpAddress")), when(allow("s3:*"), test("NotIpAddress"))]);
    let neither =
        json!([when(allow("s3:*"), test("IpAddress")), when(deny("s3:*"), test("IpAddress"))]);
    let trust = json!([trusting(PROD)]);
    let room = Estate::new()
        .role(PROD, "always", trust.clone(), both)
        .role(PROD, "never", trust, neither)
        .room();
    assert_eq!(
        room.json(&format!("who-can s3:GetObject {OBJECT} --against snapshot")).report()["principals"],
        json!([{ "principal": role(PROD, "always"), "via": [], "conditions": [] }])
    );
}

#[test]
fn the_tags_that_a_snapshot_holds_are_filled_in() {
    let by_tag =
        when(allow("s3:*"), json!({ "StringEquals": { "aws:PrincipalTag/team": "data" } }));
    let mut estate = Estate::new().role(PROD, "app", json!([trusting(PROD)]), json!([by_tag]));
    for (tags, decision) in [(json!({ "Team": "data" }), "allowed"), (json!({}), "denied")] {
        estate.0[super::estate::MANIFEST]["files"][format!("{PROD}/iam/role/app/attached.json")] =
            json!({ "tags": tags });
        decides(&estate, &reader().1, decision);
    }
}

#[test]
fn the_block_of_the_account_counts_like_the_bucket_s_own() {
    let public = Estate::new().bucket(json!([grant("*", "s3:GetObject", "*")]));
    let request = format!("* s3:GetObject {OBJECT}");
    decides(&public, &request, "allowed").says("the account's public access block was not read");
    let block = json!([{ "Block": "RestrictPublicBuckets" }]);
    let blocked = public.with(&format!("{PROD}/s3-account-block/account.json"), block);
    decides(&blocked, &request, "denied").says("RestrictPublicBuckets of account");
}
