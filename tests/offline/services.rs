//! Plans and folders of the kinds that are shares, grants, blocks and caps.

use serde_json::{Value, json};

use crate::support::plans::{Change, judge, kept};
use crate::support::{Room, allow, fixture, grant, policy};

const OWN: &str = "--account 111122223333";
const STRANGER: &str = "999988887777";

fn created(address: &'static str, values: Value) -> Change {
    (address, Value::Null, values)
}

fn verdicts(changes: &[Change]) -> Vec<String> {
    let findings = judge(&Room::new(), changes, OWN).verdicts();
    // The name is left out: it is the same on both sides.
    let without_name = |line: &String| {
        let words: Vec<_> = line.split(' ').collect();
        [&words[..1], &words[2..]].concat().join(" ")
    };
    findings.iter().map(without_name).collect()
}

#[test]
fn creating_an_opening_is_wider_and_destroying_it_narrower() {
    let role = format!("arn:aws:iam::{STRANGER}:role/vendor");
    let share = "arn:aws:ram:us-east-1:111122223333:resource-share/1";
    let cases = [
        (
            "aws_kms_grant.x",
            json!({ "key_id": "k", "grantee_principal": role, "operations": ["Decrypt"] }),
            "kms-grant wider external",
        ),
        (
            "aws_ami_launch_permission.x",
            json!({ "image_id": "ami-1", "group": "all", "account_id": "" }),
            "ami wider public external",
        ),
        (
            "aws_snapshot_create_volume_permission.x",
            json!({ "snapshot_id": "snap-1", "account_id": STRANGER }),
            "ebs-snapshot wider external",
        ),
        (
            "aws_cloudwatch_event_permission.x",
            json!({ "event_bus_name": "default", "statement_id": "s", "principal": "*" }),
            "events wider public external",
        ),
        (
            "aws_lambda_function_url.x",
            json!({ "function_name": "f", "qualifier": "live", "authorization_type": "NONE" }),
            "lambda-url wider public external",
        ),
        (
            "aws_lambda_layer_version_permission.x",
            json!({ "layer_name": "l", "version_number": 2, "principal": "*", "organization_id": "o-other" }),
            "lambda-layer wider external",
        ),
        (
            "aws_ram_principal_association.x",
            json!({ "resource_share_arn": share, "principal": STRANGER }),
            "ram wider external",
        ),
        (
            "aws_eks_access_entry.x",
            json!({ "cluster_name": "c", "principal_arn": role, "kubernetes_groups": ["system:masters"] }),
            "eks wider external admin",
        ),
        (
            "aws_vpc_endpoint_service_allowed_principal.x",
            json!({ "vpc_endpoint_service_id": "vpce-svc-1", "principal_arn": "*" }),
            "vpc-endpoint-service wider public external",
        ),
        (
            "aws_db_snapshot_copy.x",
            json!({ "target_db_snapshot_identifier": "s", "shared_accounts": ["all"] }),
            "rds-snapshot wider public external",
        ),
        (
            "aws_ssm_document.x",
            json!({ "name": "d", "permissions": { "type": "Share", "account_ids": "All" } }),
            "ssm-document wider public external",
        ),
        (
            "aws_ses_identity_policy.x",
            json!({ "identity": "example.com", "name": "p", "policy": grant(STRANGER, "ses:SendEmail", "*").to_string() }),
            "ses wider external",
        ),
    ];
    for (address, values, expected) in cases {
        let kind = expected.split(' ').next().unwrap();
        // A public URL also adds statements to its function's own policy.
        let of_kind = |change| {
            let mut all = verdicts(&[change]);
            all.retain(|line| !line.starts_with("lambda "));
            all
        };
        assert_eq!(of_kind(created(address, values.clone())), [expected], "{address}");
        assert_eq!(of_kind((address, values.clone(), Value::Null)), [format!("{kind} narrower")]);
        assert_eq!(verdicts(&[kept(address, values)]), [""; 0], "{address}");
    }
}

#[test]
fn lowering_a_block_lifts_a_deny() {
    let block = |policy: bool| {
        json!({
            "block_public_acls": true,
            "ignore_public_acls": true,
            "block_public_policy": policy,
            "restrict_public_buckets": true,
        })
    };
    let address = "aws_s3_account_public_access_block.x";
    for (before, after, expected) in [
        (block(true), block(false), "s3-account-block wider deny-lifted"),
        (block(true), Value::Null, "s3-account-block wider deny-lifted"),
        (block(false), block(true), "s3-account-block narrower"),
        (Value::Null, block(true), "s3-account-block narrower"),
        (Value::Null, block(false), "s3-account-block unknown deny-lifted"),
    ] {
        assert_eq!(verdicts(&[(address, before, after)]), [expected]);
    }
    // Destroying the one resource turns its block off, and destroying the other leaves it on.
    let destroyed = |address, state| verdicts(&[(address, json!({ "state": state }), Value::Null)]);
    assert_eq!(
        destroyed("aws_ebs_snapshot_block_public_access.x", "block-all-sharing"),
        ["ebs-block wider deny-lifted"]
    );
    assert_eq!(destroyed("aws_ec2_image_block_public_access.x", "block-new-sharing"), [""; 0]);
}

#[test]
fn an_endpoint_policy_caps_and_grants_nothing() {
    let capped = |action| json!({ "vpc_endpoint_id": "vpce-1", "policy": grant("*", action, "*").to_string() });
    let address = "aws_vpc_endpoint_policy.x";
    assert_eq!(
        verdicts(&[(address, capped("s3:Get*"), capped("*"))]),
        ["vpc-endpoint wider deny-lifted"]
    );
    assert_eq!(
        verdicts(&[(address, capped("s3:Get*"), Value::Null)]),
        ["vpc-endpoint wider deny-lifted"]
    );
    assert_eq!(verdicts(&[(address, capped("*"), Value::Null)]), [""; 0]);
    let endpoint = json!({ "id": "vpce-2", "policy": grant("*", "s3:*", "*").to_string() });
    assert_eq!(verdicts(&[created("aws_vpc_endpoint.x", endpoint)]), ["vpc-endpoint narrower"]);
}

#[test]
fn a_permission_set_is_an_identity_and_its_holder_gains_all_of_it() {
    let set = "arn:aws:sso:::permissionSet/ssoins-1/ps-1";
    let inline =
        |action| json!({ "permission_set_arn": set, "inline_policy": allow(action).to_string() });
    let address = "aws_ssoadmin_permission_set_inline_policy.x";
    assert_eq!(
        verdicts(&[(address, inline("sqs:*"), inline("sqs:SendMessage"))]),
        ["sso narrower"]
    );

    let assignment = created(
        "aws_ssoadmin_account_assignment.x",
        json!({ "permission_set_arn": set, "principal_type": "GROUP", "principal_id": "g", "target_id": "111122223333" }),
    );
    let parent = kept("aws_ssoadmin_permission_set.x", json!({ "arn": set }));
    let held =
        |action| verdicts(&[parent.clone(), kept(address, inline(action)), assignment.clone()]);
    assert_eq!(held("sqs:SendMessage"), ["sso-assignment wider"]);
    assert_eq!(held("*"), ["sso-assignment wider admin escalation broad-data"]);
    assert_eq!(verdicts(&[assignment]), ["sso-assignment undecided"]);
}

#[test]
fn a_resource_that_joins_a_share_of_unknown_reach_fails_the_gate() {
    let share = "arn:aws:ram:us-east-1:111122223333:resource-share/1";
    let subnet = "arn:aws:ec2:us-east-1:111122223333:subnet/subnet-1";
    let joins = created(
        "aws_ram_resource_association.x",
        json!({ "resource_share_arn": share, "resource_arn": subnet }),
    );
    judge(&Room::new(), &[joins], "--fail-on risky").exits(1).says("whom it is shared with");
}

#[test]
fn a_policy_sees_the_actions_and_parts_of_its_own_service() {
    let room = Room::new();
    let arn = |service: &str, resource: &str| {
        format!("arn:aws:{service}:us-east-1:111122223333:{resource}")
    };
    for (attached_to, action, resource) in [
        (arn("dynamodb", "table/t"), "dynamodb:Query", arn("dynamodb", "table/t/index/i")),
        (arn("kafka", "cluster/c/1"), "kafka-cluster:ReadData", arn("kafka", "topic/c/1/t")),
        (arn("execute-api", "a1"), "execute-api:Invoke", "execute-api:/prod/*".to_owned()),
        (arn("s3", "accesspoint/p"), "s3:GetObject", arn("s3", "accesspoint/p/object/*")),
        (arn("s3express", "bucket/b--x-s3"), "s3express:CreateSession", "*".to_owned()),
    ] {
        room.write("a.json", policy(json!([])));
        room.write("b.json", grant(STRANGER, action, &resource));
        let run = room.json(&format!("diff a.json b.json --resource {attached_to}"));
        assert!(run.verdicts()[0].ends_with(" wider external"), "{action}: {:?}", run.verdicts());
    }
}

#[test]
fn a_list_of_openings_is_compared_by_meaning_or_refused_clearly() {
    let room = Room::new();
    let diff = |first: Value, second: Value| {
        room.write("a/111122223333/ebs-snapshot/us-east-1/snap-1.json", first);
        room.write("b/111122223333/ebs-snapshot/us-east-1/snap-1.json", second);
        room.json("diff a b")
    };
    let (all, stranger) = (json!({ "Account": "all" }), json!({ "Account": STRANGER }));
    diff(json!([all, stranger]), json!([stranger, all, all])).exits(0);
    diff(json!([all]), json!([all, stranger])).finds(&["ebs-snapshot snap-1 changed"]);
    diff(json!([all]), json!([stranger])).finds(&["ebs-snapshot snap-1 narrower"]);
    for wrong in [
        json!([{ "Acount": STRANGER }]),
        json!([{ "Account": "everyone" }]),
        json!([STRANGER]),
        all,
    ] {
        diff(Value::Null, wrong).exits(2).says("such as");
    }
}

#[test]
fn an_old_snapshot_says_that_it_lacks_the_later_kinds() {
    let room = Room::new();
    for copy in ["old", "new"] {
        room.copy_in(fixture("stored/v1/snapshot"), copy);
    }
    room.run("check new --against old --unmanaged")
        .exits(0)
        .says("does not cover")
        .says("dynamodb");
    room.write(
        "new/123456789012/dynamodb/us-east-1/orders.json",
        grant("*", "dynamodb:GetItem", "*"),
    );
    room.run("diff old new").exits(0).says("does not cover these kinds: dynamodb");
    room.run("check new --against old").exits(2).says("the snapshot does not cover");
}
