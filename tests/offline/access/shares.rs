//! The grants on keys and the shares of snapshots, as one more layer.

use serde_json::{Value, json};

use super::estate::{Estate, MANIFEST, OUTSIDE, PROD, TOOLS, allow, deny, grant, role, trusting};
use crate::support::policy;

const KEY: &str = "arn:aws:kms:eu-west-1:111111111111:key/k1";
const SNAPSHOT: &str = "arn:aws:ec2:eu-west-1::snapshot/snap-1";

fn estate() -> Estate {
    let mut estate = Estate::new()
        .role(PROD, "app", json!([trusting(PROD)]), json!([allow("logs:*")]))
        .role(TOOLS, "tool", json!([trusting(TOOLS)]), json!([allow("ec2:*")]))
        .with(&path("kms", "k1"), policy(json!([grant(PROD, "kms:*", "*")])));
    for own in ["key-grants", "ebs-snapshot", "ebs-block"] {
        let area = json!({ "type": own, "account": PROD, "region": "eu-west-1" });
        estate.0[MANIFEST]["covered"].as_array_mut().unwrap().push(area);
    }
    estate
        .with(&path("kms-grant", "k1"), json!([]))
        .with(&path("ebs-snapshot", "snap-1"), json!([]))
}

fn path(folder: &str, name: &str) -> String {
    format!("{PROD}/{folder}/eu-west-1/{name}.json")
}

fn granting(grantee: &str) -> Estate {
    estate()
        .with(&path("kms-grant", "k1"), json!([{ "Grantee": grantee, "Operations": "Decrypt" }]))
}

fn sharing(account: &str) -> Estate {
    estate().with(&path("ebs-snapshot", "snap-1"), json!([{ "Account": account }]))
}

fn blocking(estate: Estate) -> Estate {
    estate.with(&path("ebs-block", "snapshots"), json!([{ "Block": "block-all-sharing" }]))
}

fn decision(estate: &Estate, caller: &str, deed: &str) -> String {
    let run = estate.room().run(&format!("can {caller} {deed} --against snapshot"));
    run.stdout.lines().next().unwrap_or_else(|| panic!("{run:?}")).to_owned()
}

fn effect(before: &Estate, after: &Estate) -> Value {
    let room = before.room();
    after.write(&room, "after");
    let report: Value =
        serde_json::from_str(&room.run("diff snapshot after --format json").stdout).unwrap();
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings.find(|finding| finding["status"] == "wider").unwrap()["effect"].clone()
}

#[test]
fn a_grant_allows_by_itself_and_passes_no_deny() {
    let (app, decrypt) = (role(PROD, "app"), format!("kms:Decrypt {KEY}"));
    assert_eq!(decision(&estate(), &app, &decrypt), "denied");
    let granted = granting(&app);
    assert_eq!(decision(&granted, &app, &decrypt), "allowed");
    assert_eq!(decision(&granted, &app, &format!("kms:Encrypt {KEY}")), "denied");
    granted.room().run(&format!("who-can {decrypt} --against snapshot")).says(&app);
    assert_eq!(effect(&estate(), &granted)["example"]["principal"], app);

    let guarded = |estate: Estate| estate.guarded("scp", PROD, json!([deny("kms:*")]));
    assert_eq!(decision(&guarded(granted.clone()), &app, &decrypt), "denied");
    assert_eq!(effect(&guarded(estate()), &guarded(granted))["state"], "masked");

    let tool = role(TOOLS, "tool");
    assert_eq!(decision(&granting(&tool), &tool, &decrypt), "undecided");
}

#[test]
fn grants_that_could_not_be_read_may_allow_and_cannot_deny() {
    let area =
        json!({ "type": "key-grants", "account": PROD, "region": "eu-west-1", "name": "k1" });
    let (unread, decrypt) = (estate().failing(area), format!("kms:Decrypt {KEY}"));
    assert_eq!(decision(&unread, &role(PROD, "app"), &decrypt), "undecided");
    assert_eq!(decision(&unread, PROD, &decrypt), "allowed");
}

#[test]
fn a_share_lets_in_other_accounts_and_a_block_stops_a_public_one() {
    let (tool, restore) = (role(TOOLS, "tool"), format!("ec2:CreateVolume {SNAPSHOT}"));
    assert_eq!(decision(&estate(), &tool, &restore), "denied");
    assert_eq!(decision(&blocking(sharing(TOOLS)), &tool, &restore), "allowed");
    assert_eq!(decision(&sharing(TOOLS), OUTSIDE, &restore), "denied");
    assert_eq!(
        decision(&sharing(TOOLS), &tool, &format!("ec2:CopySnapshot {SNAPSHOT}")),
        "undecided"
    );

    let public = sharing("all");
    assert_eq!(decision(&public, OUTSIDE, &restore), "allowed");
    assert_eq!(decision(&public, &role(PROD, "app"), &restore), "denied");
    assert_eq!(decision(&public, "anonymous", &restore), "denied");
    assert_eq!(decision(&blocking(public.clone()), OUTSIDE, &restore), "denied");
    assert_eq!(effect(&estate(), &public)["state"], "in-force");
    assert_eq!(effect(&blocking(estate()), &blocking(public.clone()))["state"], "masked");
    let lifted = public.clone().with(&path("ebs-block", "snapshots"), json!([]));
    assert_eq!(effect(&blocking(public), &lifted)["state"], "in-force");
}
