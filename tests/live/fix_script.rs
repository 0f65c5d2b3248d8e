//! `--fix-script`, run by a real shell and the real AWS CLI against moto.

use serde_json::json;

use crate::organization::Organization;
use crate::support::moto::Account;
use crate::support::{Room, Run, allow, deny, grant, policy};

fn run_script(room: &Room) -> Run {
    Run::of(room.command("sh").arg("fix.sh"), "")
}

#[test]
fn the_script_restores_what_is_declared_and_prunes_only_on_request() {
    let account = Account::new();
    let room = account.room();
    crate::check::more_services(&account, &room, "*");
    let hostile = "arn:aws:s3:::mended/it's $(touch pwned) `touch pwned`\n# \"x\"";
    account.bucket("mended", Some(&grant("*", "s3:GetObject", "arn:aws:s3:::mended/*")));
    account.call("s3.put_bucket_acl", json!({ "Bucket": "mended", "ACL": "public-read" }));
    account.topic("open", Some(&grant("*", "sns:Publish", "*")));
    account.inline("runner", "-extra", &allow("*"));
    room.write("policies/s3/mended.json", grant(&account.root(), "s3:GetObject", hostile));
    room.write(
        "policies/s3-access/mended.json",
        json!({ "Grants": [], "PublicAccessBlock": { "BlockPublicAcls": true } }),
    );
    room.write("policies/sns/open.json", "null");
    room.write("policies/iam/policy/read.json", allow("s3:Get*"));
    room.write(
        "policies/iam/role/runner/attached.json",
        json!([format!("arn:aws:iam::{}:policy/read", account.id)]),
    );

    let before = room.json("check policies --fix-script fix.sh").exits(1).verdicts();
    assert_eq!(
        room.json("check policies").verdicts(),
        before,
        "writing the script changes nothing"
    );
    let mut stranger = Account::new().room();
    stranger.copy_in(room.path("fix.sh"), "fix.sh");
    stranger.set("AWS_DEFAULT_REGION", "us-east-1");
    run_script(&stranger).exits(1).says(&format!("Skipped account {}", account.id));
    run_script(&room).exits(0);
    room.json("check policies --fix-script fix.sh --prune").finds(&[
        "identity runner wider admin escalation broad-data",
        "lambda fn wider public external",
    ]);
    run_script(&room).exits(0);
    room.run("check policies").exits(0);
    assert!(!room.path("pwned").exists());
}

#[test]
fn a_full_set_of_scps_is_swapped_within_the_quota() {
    let org = Organization::new();
    org.attach(&org.policy("old", &deny("ec2:*")), &org.unit);
    org.room.write("poldrift.toml", "[quotas]\nscp = 2\n");
    org.room.write("policies/scp/policy/only-s3.json", allow("s3:*"));
    org.room.write("policies/scp/policy/keep's.json", deny("s3:DeleteBucket"));
    org.room.write(&format!("policies/scp/target/{}.json", org.unit), json!(["only-s3", "keep's"]));
    org.room.run("check policies --fix-script fix.sh").exits(1);
    let script = org.room.read("fix.sh");
    let moves: Vec<_> = script
        .lines()
        .filter_map(|line| line.strip_prefix("aws organizations ")?.get(..6))
        .collect();
    assert_eq!(moves, ["detach", "attach", "detach", "attach"], "{script}");
    assert!(script.find("# only-s3\n") < script.find("# FullAWSAccess\n"), "{script}");
    run_script(&org.room).exits(0);
    org.room.run("check policies").exits(0);
}

#[test]
fn a_step_with_a_secret_is_left_out() {
    let room = Room::new();
    let trust = |id: &str| {
        policy(
            json!([{ "Effect": "Allow", "Principal": { "AWS": "444455556666" }, "Action": "sts:AssumeRole", "Condition": { "StringEquals": { "sts:ExternalId": id } } }]),
        )
    };
    room.write("policies/iam/role/r/trust.json", trust("CANARY-'one"));
    room.write("live/iam/role/r/trust.json", trust("CANARY-two"));
    room.run("check policies --against live --fix-script fix.sh").exits(1).never_says("CANARY");
    assert!(
        !room.read("fix.sh").contains("CANARY") && room.read("fix.sh").contains("--show-sensitive"),
        "{}",
        room.read("fix.sh")
    );
    room.run("check policies --against live --fix-script fix.sh --show-sensitive").exits(1);
    assert!(room.read("fix.sh").contains("CANARY"));
}
