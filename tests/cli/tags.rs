//! Tags and witnesses, by meaning.

use serde_json::{Value, json};

use crate::support::{Room, allow, deny, policy};

const BUCKET: &str = "--resource arn:aws:s3:::b --account 111122223333";
const ROLE: &str = "--resource arn:aws:iam::111122223333:role/r";

fn diff(room: &Room, first: &Value, second: &Value, flags: &str) -> Value {
    room.write("a.json", first);
    room.write("b.json", second);
    room.json(&format!("diff a.json b.json {flags}")).findings().remove(0)
}

#[track_caller]
fn assert_tags(statement: Value, flags: &str, tags: &[&str]) {
    let finding = diff(&Room::new(), &policy(json!([])), &policy(json!([statement])), flags);
    assert_eq!(
        (&finding["status"], &finding["tags"]),
        (&json!("wider"), &json!(tags)),
        "{statement}: {}",
        finding["witnesses"]
    );
}

fn read_by(principal: Value, condition: Value) -> Value {
    json!({
        "Effect": "Allow",
        "Principal": principal,
        "Action": "s3:GetObject",
        "Resource": "arn:aws:s3:::b/*",
        "Condition": condition,
    })
}

#[test]
fn public_means_that_nothing_pins_the_caller() {
    let public = ["public", "external"];
    for (condition, tags) in [
        (json!({}), &public[..]),
        (json!({ "Bool": { "aws:SecureTransport": "true" } }), &public),
        (json!({ "StringEquals": { "aws:Referer": "https://example.com/" } }), &public),
        (json!({ "StringLike": { "aws:PrincipalOrgID": "o-*" } }), &public),
        (json!({ "StringEqualsIfExists": { "aws:SourceVpc": "vpc-1" } }), &public),
        (json!({ "StringNotEquals": { "aws:PrincipalAccount": "999999999999" } }), &public),
        (json!({ "ArnLike": { "aws:PrincipalArn": "arn:aws:iam::*:role/ci" } }), &public),
        (json!({ "IpAddress": { "aws:SourceIp": "0.0.0.0/0" } }), &public),
        (json!({ "IpAddress": { "aws:SourceIp": "203.0.113.0/24" } }), &[]),
        (json!({ "StringEquals": { "aws:SourceVpce": "vpce-1" } }), &[]),
        (json!({ "StringEquals": { "aws:PrincipalAccount": "111122223333" } }), &[]),
        (json!({ "StringEquals": { "aws:PrincipalAccount": "444455556666" } }), &["external"]),
        (json!({ "StringEquals": { "aws:PrincipalOrgID": "o-abcdefghij" } }), &["external"]),
    ] {
        assert_tags(read_by(json!("*"), condition), BUCKET, tags);
    }
}

#[test]
fn a_deny_can_pin_the_caller_too() {
    let fence = json!({
        "Effect": "Deny",
        "Principal": "*",
        "Action": "*",
        "Resource": "*",
        "Condition": { "StringNotEquals": { "aws:SourceVpc": "vpc-1" } },
    });
    let [fenced, open] = [
        policy(json!([fence, read_by(json!("*"), json!({}))])),
        policy(json!([read_by(json!("*"), json!({}))])),
    ];
    assert_eq!(diff(&Room::new(), &policy(json!([fence])), &fenced, BUCKET)["tags"], json!([]));
    assert_eq!(
        diff(&Room::new(), &fenced, &open, BUCKET)["tags"],
        json!(["public", "external", "deny-lifted"])
    );
}

#[test]
fn external_spares_the_owner_the_trusted_and_log_delivery() {
    for (account, tags) in
        [("111122223333", &[][..]), ("127311923021", &[]), ("444455556666", &["external"])]
    {
        assert_tags(read_by(json!({ "AWS": account }), json!({})), BUCKET, tags);
    }
    let room = Room::new();
    room.write("poldrift.toml", "[trusted]\naccounts = ['444455556666']\n");
    let shared = policy(json!([read_by(json!({ "AWS": "444455556666" }), json!({}))]));
    assert_eq!(diff(&room, &policy(json!([])), &shared, BUCKET)["tags"], json!([]));
    room.run(&format!("diff a.json b.json {BUCKET} --fail-on external")).exits(0);
    room.run(&format!("diff a.json b.json {BUCKET} --fail-on external --no-config")).exits(1);
}

#[test]
fn a_shared_issuer_without_a_subject_is_public() {
    let issuer = "token.actions.githubusercontent.com";
    let trust = |key: &str, value: &str| {
        let principal =
            json!({ "Federated": format!("arn:aws:iam::111122223333:oidc-provider/{issuer}") });
        json!({
            "Effect": "Allow",
            "Principal": principal,
            "Action": "sts:AssumeRoleWithWebIdentity",
            "Condition": { "StringLike": { format!("{issuer}:{key}"): value } },
        })
    };
    assert_tags(trust("aud", "sts.amazonaws.com"), ROLE, &["public", "external"]);
    assert_tags(trust("sub", "repo:*"), ROLE, &["public", "external"]);
    let pinned = diff(
        &Room::new(),
        &policy(json!([])),
        &policy(json!([trust("sub", "repo:example/*")])),
        ROLE,
    );
    assert!(!pinned["tags"].as_array().unwrap().contains(&json!("public")), "{pinned}");
}

#[test]
fn admin_is_permissions_management_or_everything() {
    for (action, tags) in [
        ("*", &["admin"][..]),
        ("iam:PassRole", &["admin"]),
        ("s3:Put*", &["admin"]),
        ("s3:Get*", &[]),
        ("iam:List*", &[]),
    ] {
        assert_tags(allow(action)["Statement"][0].take(), ROLE, tags);
    }
    assert_eq!(
        diff(&Room::new(), &deny("ec2:*"), &deny("ec2:Run*"), ROLE)["tags"],
        json!(["deny-lifted"])
    );
    assert_eq!(
        diff(&Room::new(), &deny("ec2:*"), &deny("ec2:Run*"), "--grants-only")["status"],
        "equivalent"
    );
}

#[test]
fn a_witness_is_a_real_action_on_a_fitting_resource_and_the_worst_comes_first() {
    let room = Room::new();
    let finding = diff(&room, &allow("sqs:Get*"), &allow("sqs:*"), "");
    let witness = &finding["witnesses"][0];
    assert!(
        ["sqs:AddPermission", "sqs:SetQueueAttributes", "sqs:RemovePermission"]
            .contains(&witness["action"].as_str().unwrap()),
        "{witness}"
    );
    assert!(
        witness["resource"].as_str().unwrap().starts_with("arn:aws:sqs:us-east-1:"),
        "{witness}"
    );
    assert_eq!(witness["context"], json!({}));
    room.run("diff a.json b.json").says("of them permissions management");
}
