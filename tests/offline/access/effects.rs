//! Whether a change is in force or masked, and the paths that it opens.

use serde_json::{Value, json};

use super::estate::{
    Estate, MANAGEMENT, MANIFEST, OBJECT, OUTSIDE, PROD, TOOLS, allow, deny, grant, on, role,
    trusting,
};
use crate::support::{Room, policy};

const DIFF: &str = "diff snapshot after";

fn room(before: &Estate, after: &Estate) -> Room {
    let room = before.room();
    after.write(&room, "after");
    room
}

fn effect(before: &Estate, after: &Estate, kind: &str, end: &str) -> Value {
    room(before, after).json(DIFF).finding(kind, end)["effect"].clone()
}

fn with_app(estate: &Estate, account: &str, own: Value) -> Estate {
    estate.clone().role(account, "app", json!([trusting(account)]), own)
}

#[test]
fn a_masked_change_keeps_its_status_and_passes_only_on_request() {
    let guarded = Estate::new().guarded("scp", "r-root", json!([deny("ec2:*")]));
    let [before, after] = ["logs:*", "ec2:*"]
        .map(|action| with_app(&guarded, PROD, json!([allow("logs:*"), allow(action)])));
    let room = room(&before, &after);
    let finding = room.json(DIFF).exits(1).finding("identity", "role/app");
    assert_eq!(finding["status"], "wider");
    assert_eq!(
        finding["effect"],
        json!({ "state": "masked", "by": ["SCP guard on Root (r-root)"] })
    );
    room.run(&format!("{DIFF} --ignore-masked")).says("MASKED").exits(0);
    room.run("check snapshot --against after --ignore-masked")
        .says("held back by SCP guard")
        .exits(0);
}

#[test]
fn nothing_is_masked_by_a_limit_that_leaves_a_gap_spares_the_caller_or_was_not_read() {
    let state = |estate: &Estate, account| {
        let [before, after] =
            ["logs:*", "ec2:*"].map(|action| with_app(estate, account, json!([allow(action)])));
        effect(&before, &after, "identity", "role/app")["state"].clone()
    };
    assert_eq!(
        state(&Estate::new().guarded("scp", "r-root", json!([deny("ec2:Run*")])), PROD),
        "in-force"
    );
    let mut guarded = Estate::new().guarded("scp", "r-root", json!([deny("ec2:*")]));
    assert_eq!(state(&guarded, MANAGEMENT), "in-force");
    assert_eq!(
        state(&guarded.clone().failing(json!({ "type": "scp", "name": "guard" })), PROD),
        "unknown"
    );
    guarded.0[MANIFEST]["files"] = json!({});
    assert_eq!(state(&guarded, PROD), "unknown");
}

#[test]
fn lifting_a_mask_shows_what_it_releases() {
    let open = with_app(&Estate::new(), PROD, json!([allow("ec2:TerminateInstances")]));
    let guarded = open.clone().guarded("scp", PROD, json!([deny("ec2:*")]));
    let example = &effect(&guarded, &open, "scp", PROD)["example"];
    assert_eq!(example["principal"], role(PROD, "app"));
    assert_eq!(example["action"], "ec2:TerminateInstances");
    assert_eq!(example["source"], "inline policy own of role app");

    let twice = |estate: Estate| estate.guarded("scp", "r-root", json!([deny("ec2:*")]));
    assert_eq!(effect(&twice(guarded), &twice(open), "scp", PROD)["state"], "masked");
}

#[test]
fn an_rcp_or_a_boundary_masks_a_resource_policy() {
    let perimeter = json!({ "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "*",
        "Condition": { "StringNotEquals": { "aws:PrincipalOrgID": "o-own1234567" } } });
    let app = with_app(&Estate::new(), PROD, json!([allow("logs:*")]));
    let before = app
        .guarded("rcp", "r-root", json!([perimeter]))
        .with(&format!("{PROD}/iam/policy/logs.json"), policy(json!([allow("logs:*")])))
        .with(
            &format!("{PROD}/iam/role/app/boundary.json"),
            json!(format!("arn:aws:iam::{PROD}:policy/logs")),
        );
    let of = |principal: &str| {
        effect(
            &before,
            &before.clone().bucket(json!([grant(principal, "s3:GetObject", OBJECT)])),
            "s3",
            "data",
        )
    };
    assert_eq!(of(OUTSIDE), json!({ "state": "masked", "by": ["RCP guard on Root (r-root)"] }));
    assert_eq!(
        of(&role(PROD, "app")),
        json!({ "state": "masked", "by": ["boundary logs of role app"] })
    );
    assert_eq!(of(TOOLS)["state"], "in-force");
}

#[test]
fn a_block_holds_back_the_public_and_not_the_own_account() {
    let before = with_app(&Estate::new(), PROD, json!([allow("logs:*")])).restricting(true);
    let room = room(&before, &before.clone().bucket(json!([grant("*", "s3:GetObject", OBJECT)])));
    let effect = &room.json(DIFF).finding("s3", "data")["effect"];
    assert_eq!(effect["by"], json!(["RestrictPublicBuckets of bucket data"]));
    assert_eq!(effect["example"]["principal"], role(PROD, "app"));
    room.run(&format!("{DIFF} --fail-on risky")).exits(1);
    room.run(&format!("{DIFF} --fail-on risky --ignore-masked")).exits(0);
    room.run(&format!("{DIFF} --fail-on wider --ignore-masked")).exits(1);
}

#[test]
fn deleting_a_public_statement_can_open_a_restricted_bucket() {
    let partner = grant(OUTSIDE, "s3:PutObject", OBJECT);
    let before = Estate::new()
        .restricting(true)
        .bucket(json!([partner, grant("*", "s3:GetObject", OBJECT)]));
    let run = room(&before, &before.clone().bucket(json!([partner])))
        .json(&format!("{DIFF} --fail-on wider"))
        .exits(1);
    let finding = run.finding("s3", "data");
    assert_eq!(finding["status"], "narrower");
    assert_eq!(finding["effect"]["example"]["action"], "s3:PutObject");
    assert_eq!(finding["tags"], json!(["external"]));

    let room = room(&before, &before.clone().bucket(json!([partner])));
    room.run(&format!("{DIFF} --fail-on risky")).exits(1);
    room.write("poldrift.toml", format!("[trusted]\naccounts = ['{OUTSIDE}']"));
    room.run(&format!("{DIFF} --fail-on risky")).exits(0);
}

#[test]
fn a_move_into_a_path_that_a_role_trusts_is_wider() {
    let mut by_path = trusting("*");
    by_path["Condition"] =
        json!({ "ForAnyValue:StringLike": { "aws:PrincipalOrgPaths": "*/ou-root-ops/*" } });
    let estate = Estate::new()
        .with("scp/target/ou-root-ops.json", json!(["FullAWSAccess"]))
        .with("rcp/target/ou-root-ops.json", json!([]))
        .role(PROD, "admin", json!([by_path]), json!([allow("*")]))
        .role(TOOLS, "hub", json!([trusting(TOOLS)]), json!([allow("sts:AssumeRole")]));
    let [before, after] = ["r-root", "ou-root-ops"].map(|parent| {
        let mut tree = estate.0["org/tree.json"].as_array().unwrap().clone();
        tree.push(json!({ "id": "ou-root-ops", "name": "Ops", "parent": "r-root" }));
        tree.iter_mut().find(|member| member["id"] == TOOLS).unwrap()["parent"] = parent.into();
        estate.clone().with("org/tree.json", tree.into())
    });
    let finding = room(&before, &after).json(DIFF).finding("scp", TOOLS);
    assert_eq!(finding["status"], "wider");
    assert_eq!(finding["tags"], json!(["escalation"]));
    assert_eq!(finding["effect"]["example"]["resource"], role(PROD, "admin"));
    assert_eq!(room(&after, &before).json(DIFF).finding("scp", TOOLS)["status"], "changed");
}

#[test]
fn an_account_that_leaves_the_organization_lifts_its_guardrails() {
    let before = Estate::new().guarded("scp", "r-root", json!([deny("ec2:*")]));
    let mut after = before.clone();
    after.0["org/tree.json"].as_array_mut().unwrap().retain(|member| member["id"] != TOOLS);
    for family in ["scp", "rcp"] {
        after.0.as_object_mut().unwrap().remove(&format!("{family}/target/{TOOLS}.json"));
    }
    let run = room(&before, &after).json(&format!("{DIFF} --fail-on risky")).exits(1);
    assert_eq!(run.finding("scp", TOOLS)["tags"], json!(["deny-lifted"]));
    assert_eq!(run.finding("rcp", TOOLS)["tags"], json!([]));
}

#[test]
fn an_unmanaged_policy_is_in_force_through_its_holder() {
    let attached = json!([format!("arn:aws:iam::{PROD}:policy/extra")]);
    let room = with_app(&Estate::new(), PROD, json!([allow("logs:*")]))
        .with(&format!("{PROD}/iam/policy/extra.json"), policy(json!([allow("ec2:*")])))
        .with(&format!("{PROD}/iam/role/app/attached.json"), attached)
        .room();
    room.write("declared/s3/data.json", "null");
    let run = room.json("check declared --against snapshot --unmanaged");
    let example = &run.finding("identity", "policy/extra")["effect"]["example"];
    assert_eq!(example["principal"], role(PROD, "app"));
}

#[test]
fn a_denial_names_the_key_that_the_request_lacks() {
    let mut elsewhere = deny("*");
    elsewhere["Condition"] = json!({ "StringNotEquals": { "aws:RequestedRegion": "us-east-1" } });
    let guarded = Estate::new().guarded("scp", "r-root", json!([elsewhere]));
    let room = with_app(&guarded, PROD, json!([allow("*")])).room();
    let can = format!("can {} ec2:DescribeInstances '*' --against snapshot", role(PROD, "app"));
    room.run(&can).says("the request has no aws:RequestedRegion");
    room.run(&format!("{can} --context aws:RequestedRegion=eu-west-1")).never_says("has no");
}

#[test]
fn a_change_in_the_middle_of_a_chain_tells_the_whole_path() {
    let admin = role(PROD, "admin");
    let mut vendor = trusting(OUTSIDE);
    vendor["Condition"] = json!({ "StringEquals": { "sts:ExternalId": "very-secret-id" } });
    let base = Estate::new().role(PROD, "admin", json!([trusting(TOOLS)]), json!([allow("*")]));
    let [before, after] =
        [json!([allow("logs:*")]), json!([allow("logs:*"), on("sts:AssumeRole", &admin)])]
            .map(|own| base.clone().role(TOOLS, "hub", json!([vendor]), own));
    let room = room(&before, &after);
    let finding = room.json(DIFF).never_says("very-secret-id").finding("identity", "role/hub");
    assert_eq!(
        finding["paths"][0]["sentence"],
        format!(
            "outside account {OUTSIDE} can become administrator of account prod ({PROD}) by assuming role \
             hub, then assuming role admin, if sts:ExternalId StringEquals \"(sensitive 1)\""
        )
    );
    assert_eq!(
        finding["paths"][0]["steps"][1],
        json!({ "from": role(TOOLS, "hub"), "to": admin, "how": "sts:AssumeRole" })
    );
    assert!(finding["tags"].as_array().unwrap().contains(&json!("escalation")));

    let [before, after] =
        [before, after].map(|estate| estate.guarded("scp", TOOLS, json!([deny("sts:*")])));
    self::room(&before, &after).run(DIFF).never_says("Path:");
}

#[test]
fn a_backdoor_role_is_one_path() {
    let after =
        Estate::new().role(PROD, "backdoor", json!([trusting(OUTSIDE)]), json!([allow("*")]));
    let run =
        room(&Estate::new(), &after).run(DIFF).says("can become administrator of account prod");
    assert_eq!(run.stdout.matches("Path:").count(), 1);
}
