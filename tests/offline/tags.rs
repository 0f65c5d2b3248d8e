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
fn public_means_that_no_condition_keeps_strangers_out() {
    let public = ["public", "external"];
    for (condition, tags) in [
        (json!({}), &public[..]),
        (json!({ "Bool": { "aws:SecureTransport": "true" } }), &public),
        (json!({ "StringEquals": { "aws:Referer": "https://example.com/" } }), &public),
        (json!({ "StringLike": { "aws:PrincipalOrgID": "o-*" } }), &public),
        (json!({ "StringEqualsIfExists": { "aws:SourceVpc": "vpc-1" } }), &public),
        (json!({ "StringNotEquals": { "aws:PrincipalAccount": "999999999999" } }), &public),
        (json!({ "ArnLike": { "aws:PrincipalArn": "arn:aws:iam::*:role/ci" } }), &public),
        (json!({ "ArnLike": { "aws:SourceArn": "arn:*:s3:::acme-*" } }), &public),
        (json!({ "ArnLike": { "aws:SourceArn": "arn:*:s3:::acme" } }), &[]),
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
fn a_deny_can_keep_strangers_out_too() {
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

const GITHUB: &str = "token.actions.githubusercontent.com";

fn trust(issuer: &str, operator: &str, claim: &str, value: &str) -> Value {
    policy(json!([{
        "Effect": "Allow",
        "Principal": { "Federated": format!("arn:aws:iam::111122223333:oidc-provider/{issuer}") },
        "Action": "sts:AssumeRoleWithWebIdentity",
        "Condition": { operator: { format!("{issuer}:{claim}"): value } },
    }]))
}

#[test]
fn a_shared_issuer_is_public_unless_the_tenant_is_named_in_full() {
    for (issuer, claim, value, is_public) in [
        (GITHUB, "aud", "sts.amazonaws.com", true),
        (GITHUB, "sub", "repo:*", true),
        (GITHUB, "sub", "repo:acme*", true),
        (GITHUB, "sub", "repo:acme-?/app:*", true),
        (GITHUB, "sub", "*:acme/app:*", true),
        (GITHUB, "repository_owner", "acme*", true),
        (GITHUB, "sub", "repo:acme/*", false),
        (GITHUB, "sub", "repo:acme@*/*", false),
        (GITHUB, "repository", "acme/app-*", false),
        ("app.terraform.io", "sub", "organization:acme*", true),
        ("app.terraform.io", "sub", "organization:acme:*", false),
        ("cognito-identity.amazonaws.com", "aud", "us-east-1:*", true),
        ("cognito-identity.amazonaws.com", "sub", "us-east-1:*", true),
        ("cognito-identity.amazonaws.com", "aud", "us-east-1:12ab", false),
    ] {
        let second = trust(issuer, "StringLike", claim, value);
        let finding = diff(&Room::new(), &policy(json!([])), &second, ROLE);
        let tags = if is_public {
            json!(["public", "external", "escalation"])
        } else {
            json!(["external", "escalation"])
        };
        assert_eq!(finding["tags"], tags, "{second}");
    }
}

#[test]
fn for_all_values_on_a_tokens_claim_only_adds_the_token_without_it() {
    for claim in ["sub", "aud"] {
        let [lax, strict] = ["ForAllValues:StringEquals", "StringEquals"]
            .map(|operator| trust(GITHUB, operator, claim, "x"));
        assert_eq!(diff(&Room::new(), &lax, &strict, ROLE)["status"], "narrower");
    }
}

#[test]
fn a_witness_has_the_owners_resource_and_a_caller_that_sends_its_keys() {
    let (room, open) = (Room::new(), trust(GITHUB, "StringLike", "sub", "*"));
    let finding = diff(&room, &policy(json!([])), &open, "--kind trust --account 111122223333");
    assert_eq!(finding["witnesses"][0]["resource"], "arn:aws:iam::111122223333:role/example");

    let own = read_by(json!({ "AWS": "111122223333" }), json!({}));
    let limited =
        read_by(json!("*"), json!({ "StringEquals": { "aws:PrincipalAccount": "111122223333" } }));
    let finding = diff(&room, &policy(json!([own])), &policy(json!([own, limited])), BUCKET);
    assert_eq!(finding["witnesses"][0]["principal"], "arn:aws:iam::111122223333:role/example");
}

#[test]
fn admin_is_permissions_management_or_everything() {
    for (action, tags) in [
        ("*", &["admin", "escalation", "broad-data"][..]),
        ("iam:PassRole", &["admin", "escalation"]),
        ("s3:Put*", &["admin", "escalation"]),
        ("s3:Get*", &["broad-data"]),
        ("iam:RemoveUserFromGroup", &["admin"]),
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
