//! Nothing in a folder, a snapshot or an organization's tree is left out in silence.

use serde_json::{Value, json};

use crate::support::{Room, allow, deny, fixture, grant, policy, repository};

const CHECK: &str = "check examples/policies --against examples/snapshot --kind sns";

fn example() -> Room {
    let room = Room::new();
    room.copy_in(repository().join("examples"), "examples");
    room
}

#[test]
fn a_policy_that_nothing_compares_is_named() {
    let open = grant("*", "s3:GetObject", "*").to_string();
    let template = r#"{"Version": "2012-10-17", "Statement": [${statements}]}"#;
    for (file, text) in [
        ("s3/b.json.tpl", template),
        ("s3/b.txt", &open),
        ("s3/b", &open),
        ("s3/b.policy", "Statement: []"),
        ("iam/role/r/attached.json.in", "[${arns}]"),
        ("notes/b.tftpl", template),
        ("s3/old/b.jsonc", &open),
        ("stack.yaml", "Policies:\n- PolicyDocument:\n    Statement: []"),
    ] {
        let room = example();
        room.write(&format!("examples/policies/{file}"), text);
        room.run(CHECK).exits(2).says(file);
    }
}

#[test]
fn other_files_raise_no_alarm() {
    let room = example();
    room.write("examples/policies/s3/README.md", "Each file has a Statement: see the manual.");
    room.write("examples/policies/ci.yml", "jobs: {}");
    room.write_bytes("examples/policies/s3/diagram.png", [0x89, 0xff, 0xfe, 0x80]);
    assert_eq!(room.run(CHECK).exits(0).stderr, "");
    room.write("examples/policies/sns/alerts.json.bak", allow("*"));
    room.run(CHECK).exits(0).says("alerts.json.bak is taken for a backup");
    room.run(&format!("{CHECK} -v"))
        .says("ci.yml is taken for a file with no policy")
        .says("is taken for a snapshot");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_hides_no_other_file() {
    let room = example();
    std::os::unix::fs::symlink("nowhere", room.path("examples/policies/sns/gone.json")).unwrap();
    room.json(CHECK).exits(2).finds(&["sns gone error"]).says("alerts");
}

#[test]
fn a_terragrunt_unit_may_be_named_like_a_service() {
    let room = Room::new();
    room.copy_in(fixture("terraform/aws/estate/plan-noop.json"), "units/s3/tfplan.json");
    room.json("diff units units").exits(0).says("aws_iam_role").never_says("s3:::tfplan");
}

#[test]
fn yaml_keeps_its_null_operator_and_its_digits() {
    let room = Room::new();
    let condition = json!({ "Null": { "aws:TokenIssueTime": "true" }, "StringEquals": { "aws:PrincipalTag/v": "1.10" } });
    room.write(
        "a.json",
        policy(
            json!([{ "Effect": "Allow", "Action": "*", "Resource": "*", "Condition": condition }]),
        ),
    );
    room.write("b.yaml", "Version: 2012-10-17\nStatement:\n- Effect: Allow\n  Action: '*'\n  Resource: '*'\n  Condition:\n    Null: {aws:TokenIssueTime: true}\n    StringEquals: {aws:PrincipalTag/v: 1.10}\n");
    room.json("diff a.json b.yaml").finds(&[]).exits(0);
}

#[test]
fn an_edited_snapshot_is_no_stand_in_for_the_cloud() {
    const FILE: &str = "examples/snapshot/123456789012/sns/us-east-1/alerts.json";
    let room = example();
    room.copy_in(room.path("examples/snapshot"), "original");
    room.write(FILE, room.read(FILE).replace('\n', "\r\n"));
    room.run(CHECK).exits(0);
    room.write(FILE, room.read("examples/policies/sns/alerts.json"));
    room.run(CHECK).exits(2).says("alerts.json has changed since").never_says("in sync");
    room.run("diff original examples/snapshot").exits(0).says("is not as `pull` wrote it");
    room.run("check examples/snapshot --against original").exits(0).never_says("warning");
    room.write(FILE, grant("${account}", "sns:Publish", "*"));
    room.run("check examples/snapshot --against original").exits(2).says("is not filled");
}

#[test]
fn a_snapshot_says_what_it_did_not_list() {
    let room = example();
    room.run("check examples/policies --against examples/snapshot --unmanaged")
        .says("does not cover these")
        .says("sqs");
    room.run(&format!("{CHECK} --unmanaged")).exits(0).never_says("does not cover");
    room.run(&format!("{CHECK} --unmanaged --region us-east-1,eu-west-1"))
        .says("sns in 123456789012 in eu-west-1");
}

#[test]
fn no_output_overwrites_an_input() {
    let room = example();
    room.write("poldrift.toml", "version = 1");
    for (flags, file) in [
        ("--output json=", "examples/policies/sns/alerts.json"),
        ("--output text=", "./examples/snapshot/poldrift-snapshot.json"),
        ("--output html=", "poldrift.toml"),
        ("--fix-script ", "examples/policies/s3/../s3/example-assets.json"),
    ] {
        let before = room.read(file);
        room.run(&format!("{CHECK} {flags}{file}")).exits(2).says("which is an input");
        assert_eq!(room.read(file), before);
    }
    room.run(&format!("{CHECK} --state s.json --output json=s.json"))
        .exits(2)
        .says("would both write");
    room.copy_in(fixture("terraform/aws/estate/plan-noop.json"), "plans/a.json");
    for _ in 0..2 {
        room.run("plan plans --output json=plans/report.json").exits(0);
    }
    room.run("plan plans --output json=plans/a.json").exits(2).says("which is an input");
}

const ACCOUNT: &str = "111122223333";

/// An organization in which the account is under `parent`. The OU `Inner` is inside `Guarded`.
fn write_organization(room: &Room, folder: &str, parent: &str) {
    let write = |path: &str, content: Value| room.write(&format!("{folder}/{path}.json"), content);
    write("scp/policy/keep-trail", deny("cloudtrail:StopLogging"));
    write("scp/policy/only-s3", allow("s3:*"));
    write(
        "rcp/policy/perimeter",
        policy(json!([{ "Effect": "Deny", "Principal": "*", "Action": "sqs:*", "Resource": "*" }])),
    );
    let levels = [
        ("r-1", "Root", None, &["FullAWSAccess"][..], &[][..]),
        ("ou-guarded", "Guarded", Some("r-1"), &["FullAWSAccess", "keep-trail"], &[]),
        ("ou-inner", "Inner", Some("ou-guarded"), &["FullAWSAccess"], &[]),
        ("ou-narrow", "Narrow", Some("r-1"), &["only-s3"], &[]),
        ("ou-fenced", "Fenced", Some("r-1"), &["FullAWSAccess"], &["perimeter"]),
        (ACCOUNT, "prod", Some(parent), &["FullAWSAccess"], &[]),
    ];
    for (id, _, _, scps, rcps) in levels {
        write(&format!("scp/target/{id}"), json!(scps));
        write(&format!("rcp/target/{id}"), json!(rcps));
    }
    write(
        "org/tree",
        levels
            .iter()
            .map(|(id, name, parent, ..)| json!({ "id": id, "name": name, "parent": parent }))
            .collect(),
    );
}

#[test]
fn a_move_is_judged_by_all_that_is_in_force() {
    for (from, to, expected) in [
        ("ou-inner", "r-1", &["scp 111122223333 wider"][..]),
        ("r-1", "ou-inner", &["scp 111122223333 narrower"]),
        ("ou-guarded", "ou-inner", &["scp 111122223333 changed"]),
        ("ou-guarded", "ou-narrow", &["scp 111122223333 narrower"]),
        ("ou-narrow", "ou-guarded", &["scp 111122223333 wider"]),
        ("ou-fenced", "r-1", &["rcp 111122223333 wider", "scp 111122223333 changed"]),
    ] {
        let room = Room::new();
        write_organization(&room, "before", from);
        write_organization(&room, "after", to);
        for command in ["diff before after", "check before --against after"] {
            let run = room.json(command).exits(1).says(from).says(to);
            let found: Vec<_> = run
                .verdicts()
                .iter()
                .map(|verdict| verdict.split(' ').take(3).collect::<Vec<_>>().join(" "))
                .collect();
            assert_eq!(found, expected, "{from} to {to}");
        }
        let lifts = expected.iter().any(|verdict| verdict.ends_with("wider"));
        room.run("diff before after --fail-on deny-lifted").exits(lifts.into());
        room.run("diff before after --target keep-trail").exits(0);
    }
}

#[test]
fn a_move_out_of_an_unknown_level_is_never_clean() {
    let room = Room::new();
    for (folder, parent) in [("before", "ou-guarded"), ("after", "r-1")] {
        write_organization(&room, folder, parent);
        std::fs::remove_file(room.path(&format!("{folder}/scp/target/ou-guarded.json"))).unwrap();
    }
    room.json("diff before after --fail-on deny-lifted")
        .exits(1)
        .finds(&["scp 111122223333 undecided"]);
}

#[test]
fn a_move_is_adopted_into_the_tree() {
    let room = Room::new();
    write_organization(&room, "policies", "ou-guarded");
    write_organization(&room, "live", "r-1");
    let run = room.json("check policies --against live --fix-script fix.sh");
    assert!(room.read("fix.sh").contains("--destination-parent-id 'ou-guarded'"));
    let finding = run.finding("scp", ACCOUNT);
    assert_eq!(
        finding["headline"],
        "Account prod (111122223333) moved from Guarded (ou-guarded) to Root (r-1), so cloudtrail:StopLogging is no longer denied"
    );
    room.run(&format!("adopt policies {} --against live", finding["fingerprint"]))
        .exits(0)
        .says("org/tree.json");
    room.run("check policies --against live").exits(0);
}
