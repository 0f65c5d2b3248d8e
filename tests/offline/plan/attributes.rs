//! Attributes that bear on access and belong to no kind of target.

use serde_json::{Value, json};

use crate::support::plans::{Change, judge, kept, plan_of};
use crate::support::{Room, allow, grant};

const OWN: &str = "111122223333";
const STRANGER: &str = "444455556666";

/// The only finding's status and tags, and whether it fails the gates `wider` and `risky`.
fn outcome(change: Change) -> String {
    let room = Room::new();
    let [wider, risky] = ["wider", "risky"].map(|gate| {
        judge(&room, std::slice::from_ref(&change), &format!("--account {OWN} --fail-on {gate}"))
            .findings()
    });
    let ([wider], [risky]) = (&wider[..], &risky[..]) else {
        return format!("{} findings", wider.len());
    };
    let words = [&wider["status"]].into_iter().chain(wider["tags"].as_array().unwrap());
    let words: Vec<_> = words.filter_map(Value::as_str).collect();
    let gates = match (wider["fails"] == true, risky["fails"] == true) {
        (true, true) => "fails both",
        (true, false) => "fails wider",
        (false, true) => "fails risky",
        (false, false) => "passes",
    };
    format!("{}: {gates}", words.join(" "))
}

fn attachment(before: &[&str], after: &[&str]) -> Change {
    let values = |principals| json!({ "name": "a", "principals": principals });
    ("aws_globalaccelerator_cross_account_attachment.a", values(before), values(after))
}

#[test]
fn a_list_of_grants_is_judged_by_whom_it_gains() {
    assert_eq!(outcome(attachment(&[STRANGER, OWN], &[OWN])), "narrower: passes");
    assert_eq!(outcome(attachment(&[STRANGER], &[STRANGER, OWN])), "unchecked: fails wider");
    assert_eq!(outcome(attachment(&[OWN], &[STRANGER])), "unchecked external: fails both");
    assert_eq!(outcome(attachment(&[], &["*"])), "unchecked public external: fails both");
    assert_eq!(outcome(attachment(&[OWN], &[OWN, "something else"])), "unchecked: fails both");
}

#[test]
fn what_is_unset_or_only_tagged_stays_quiet() {
    let (address, before, mut after) = attachment(&[STRANGER], &[STRANGER]);
    after["tags"] = json!({ "team": "a" });
    assert_eq!(outcome((address, before, after)), "0 findings");
    assert_eq!(
        outcome((address, Value::Null, json!({ "name": "a", "principals": [] }))),
        "0 findings"
    );
    assert_eq!(outcome(("aws_s3_object.o", Value::Null, json!({ "key": "k" }))), "0 findings");
}

#[test]
fn a_grant_is_a_whole_resource() {
    let permission = |table: &str, permissions: Value| json!({ "principal": STRANGER, "permissions": permissions, "table": [{ "name": table }] });
    let change = |before, after| outcome(("aws_lakeformation_permissions.p", before, after));
    let select = || permission("a", json!(["SELECT"]));
    assert_eq!(change(select(), Value::Null), "narrower: passes");
    assert_eq!(change(permission("a", json!(["SELECT", "DROP"])), select()), "narrower: passes");
    assert_eq!(
        change(select(), permission("b", json!(["SELECT"]))),
        "unchecked external: fails both"
    );
}

#[test]
fn switches_restrictions_and_other_languages() {
    let object = |acl: &str| json!({ "key": "k", "acl": acl });
    assert_eq!(
        outcome(("aws_s3_object.o", object("private"), object("public-read"))),
        "unchecked: fails both"
    );
    assert_eq!(
        outcome(("aws_s3_object.o", object("public-read"), object("private"))),
        "narrower: passes"
    );
    let control = || json!({ "control_identifier": "c", "target_identifier": "t" });
    assert_eq!(outcome(("aws_controltower_control.c", Value::Null, control())), "narrower: passes");
    assert_eq!(
        outcome(("aws_controltower_control.c", control(), Value::Null)),
        "unchecked: fails both"
    );
    let network =
        |is_public: bool| json!({ "policy": format!("[{{\"AllowFromPublic\": {is_public}}}]") });
    let collection = "aws_opensearchserverless_security_policy.n";
    assert_eq!(outcome((collection, network(false), network(true))), "unchecked: fails both");
    assert_eq!(outcome((collection, Value::Null, network(false))), "unchecked: fails wider");
    let rules = json!({ "repository": "r", "policy": "{\"rules\":[]}" });
    assert_eq!(outcome(("aws_ecr_lifecycle_policy.l", Value::Null, rules)), "changed: passes");
}

/// The status of each finding on the resource's attributes, and whether it fails the gate `risky`.
fn beside_own_verdict(change: Change) -> Vec<(String, bool)> {
    let (resource_type, _) = change.0.split_once('.').unwrap();
    let flags = format!("--account {OWN} --region eu-west-1 --fail-on risky");
    let findings = judge(&Room::new(), &[change], &flags).findings();
    let own = findings.iter().filter(|finding| finding["kind"] == resource_type);
    own.map(|own| (own["status"].as_str().unwrap().to_owned(), own["fails"] == true)).collect()
}

#[test]
fn an_access_point_that_leaves_its_vpc_needs_a_review() {
    let point = |vpcs: &[&str]| {
        let blocks = Value::from_iter(vpcs.iter().map(|id| json!({ "vpc_id": id })));
        json!({ "name": "p", "bucket": "b", "vpc_configuration": blocks })
    };
    let change = |before, after| beside_own_verdict(("aws_s3_access_point.p", before, after));
    assert_eq!(change(point(&["vpc-1"]), point(&[])), [("unchecked".to_owned(), true)]);
    assert_eq!(change(point(&["vpc-1"]), point(&["vpc-2"])), [("unchecked".to_owned(), true)]);
    assert_eq!(change(point(&[]), point(&["vpc-1"])), [("narrower".to_owned(), false)]);
    assert_eq!(change(Value::Null, point(&["vpc-1"])), []);
    assert_eq!(change(point(&["vpc-1"]), Value::Null), []);
}

#[test]
fn a_cluster_entry_that_gets_another_user_name_needs_a_review() {
    let entry = |name: &str| {
        let role = format!("arn:aws:iam::{OWN}:role/ops");
        json!({ "cluster_name": "c", "principal_arn": role, "user_name": name })
    };
    let change = |before, after| beside_own_verdict(("aws_eks_access_entry.e", before, after));
    assert_eq!(change(entry("viewer"), entry("admin")), [("unchecked".to_owned(), true)]);
    assert_eq!(change(Value::Null, entry("viewer")), []);
    assert_eq!(change(entry("viewer"), Value::Null), []);
}

#[test]
fn any_other_policy_is_compared_as_a_plain_policy() {
    let sink =
        |principal: &str| json!({ "policy": grant(principal, "oam:CreateLink", "*").to_string() });
    let change = |address, before, after| outcome((address, before, after));
    assert_eq!(
        change("aws_oam_sink_policy.p", sink(OWN), sink("*")),
        "wider public external: fails both"
    );
    assert_eq!(change("aws_oam_sink_policy.p", sink(STRANGER), Value::Null), "narrower: passes");
    assert_eq!(
        change("aws_not_invented_yet.p", Value::Null, sink(STRANGER)),
        "wider external: fails both"
    );

    let api = |principal: &str, title: &str| {
        let own = grant(principal, "execute-api:Invoke", "*");
        json!({ "body": json!({ "info": title, "x-amazon-apigateway-policy": own }).to_string() })
    };
    let put = "aws_api_gateway_rest_api_put.p";
    assert_eq!(change(put, api(OWN, "a"), api(OWN, "b")), "0 findings");
    assert_eq!(change(put, api(OWN, "a"), api(STRANGER, "a")), "incomparable external: fails both");
}

#[test]
fn a_session_policy_only_caps() {
    let capped = json!({ "user_name": "u", "policy": allow("iam:*").to_string() });
    let user = "aws_transfer_user.u";
    assert_eq!(outcome((user, Value::Null, capped.clone())), "narrower: passes");
    assert_eq!(outcome((user, capped.clone(), Value::Null)), "narrower: passes");
    assert_eq!(
        outcome((user, capped, json!({ "user_name": "u" }))),
        "wider deny-lifted: fails both"
    );
}

#[test]
fn the_values_are_shown_and_fingerprinted_but_never_leak() {
    let room = Room::new();
    let finding =
        |before, after| judge(&room, &[attachment(before, after)], "").findings().remove(0);
    let [one, other] = [finding(&[], &[OWN]), finding(&[], &[STRANGER])];
    assert_ne!(one["fingerprint"], other["fingerprint"]);
    assert_eq!(other["second"], json!({ "principals": [STRANGER] }));

    let mut plan = plan_of(&[attachment(&[], &[STRANGER])]);
    room.write("open.json", &plan);
    room.run("plan open.json").exits(1).says(&format!("+ principals = [\"{STRANGER}\"]"));
    plan["resource_changes"][0]["change"]["after_sensitive"] = json!({ "principals": [true] });
    room.write("marked.json", &plan);
    let marked = room.json("plan marked.json").never_says(STRANGER);
    assert_eq!(marked.findings()[0]["fingerprint"], other["fingerprint"]);
}

#[test]
fn an_acceptance_that_covered_no_values_is_refused_with_the_reason() {
    let room = Room::new();
    room.copy_in(
        crate::support::fixture("faults/false-calm/accepted-unchecked-covers-later-change"),
        "",
    );
    room.run("plan plan.json").exits(1).says("it did not cover the values");
}

#[test]
fn an_organizations_block_is_lifted_by_detaching_it() {
    let room = Room::new();
    let organization_policy = |policy_type: &str, setting: &str| {
        let content = json!({ "s3_attributes": { "public_access_block_configuration": { "@@assign": setting } } });
        kept(
            "aws_organizations_policy.p",
            json!({ "id": "p-1", "name": "p", "type": policy_type, "content": content.to_string() }),
        )
    };
    let link = || json!({ "policy_id": "p-1", "target_id": "r-ab12" });
    let run = |policy, before, after| {
        judge(
            &room,
            &[policy, ("aws_organizations_policy_attachment.a", before, after)],
            "--fail-on deny-lifted",
        )
    };
    run(organization_policy("S3_POLICY", "all"), link(), Value::Null)
        .exits(1)
        .says("lifts the blocks");
    run(organization_policy("S3_POLICY", "all"), Value::Null, link()).exits(0).says("narrower");
    run(organization_policy("S3_POLICY", "none"), Value::Null, link())
        .exits(1)
        .says("may lower a block");
    run(organization_policy("TAG_POLICY", "all"), link(), Value::Null).exits(0).says("changed");
}
