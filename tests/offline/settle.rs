//! From alert to closed: headlines, one entry for each cause, `accept`, `adopt` and `log`.

use serde_json::{Value, json};

use crate::support::drift::{CHECK, drifted};
use crate::support::{Room, Run, allow, deny, fixture, grant, policy, read_json};

const ACCOUNT: &str = "111122223333";

fn short(run: &Run, kind: &str, name: &str) -> String {
    run.finding(kind, name)["fingerprint"].as_str().unwrap()[..12].to_owned()
}

/// Both folders have roles that attach one policy, whose text has drifted.
fn shared_policy(owner: &str, roles: usize) -> Room {
    let room = Room::new();
    for (folder, action) in [("policies", "sqs:SendMessage"), ("live", "sqs:*")] {
        room.write(&format!("{folder}/{owner}/iam/policy/shared.json"), allow(action));
        for role in 0..roles {
            room.write(
                &format!("{folder}/{ACCOUNT}/iam/role/r{role}/attached.json"),
                json!([format!("arn:aws:iam::{owner}:policy/shared")]),
            );
        }
    }
    room
}

#[test]
fn a_headline_says_who_gains_or_loses_what() {
    let partner = grant("444455556666", "s3:GetObject", "arn:aws:s3:::b/*");
    let trust = json!({ "Effect": "Allow", "Principal": { "AWS": "444455556666" }, "Action": "sts:AssumeRole" });
    for (file, declared, live, expected) in [
        (
            "s3/b",
            partner.clone(),
            grant("*", "s3:GetObject", "arn:aws:s3:::b/*"),
            "Anyone can now read objects in b (prod)",
        ),
        (
            "s3/b",
            json!(null),
            partner.clone(),
            "Account data (444455556666) can now read objects in b (prod)",
        ),
        (
            "s3/b",
            partner,
            json!(null),
            "Account data (444455556666) can no longer read objects in b (prod)",
        ),
        (
            "iam/role/app/trust",
            policy(json!([])),
            policy(json!([trust])),
            "Account data (444455556666) can now assume the role app (prod)",
        ),
        (
            "iam/role/app/inline/own",
            policy(json!([])),
            allow("sqs:SendMessage"),
            "Role app (prod) can now call sqs:SendMessage",
        ),
        (
            "iam/user/dev/inline/own",
            deny("kms:Decrypt"),
            policy(json!([])),
            "For user dev (prod), kms:Decrypt is no longer denied",
        ),
    ] {
        let room = Room::new();
        room.write(
            "live/org/tree.json",
            json!([{ "id": ACCOUNT, "name": "prod" }, { "id": "444455556666", "name": "data" }]),
        );
        room.write(&format!("policies/{ACCOUNT}/{file}.json"), declared);
        room.write(&format!("live/{ACCOUNT}/{file}.json"), live);
        assert_eq!(room.json(CHECK).findings()[0]["headline"], expected);
        room.run(CHECK).says(expected);
    }
}

#[test]
fn one_edit_to_a_shared_policy_is_told_once() {
    let room = shared_policy(ACCOUNT, 64);
    assert_eq!(room.json(CHECK).exits(1).findings().len(), 65);
    let text =
        room.run(CHECK).says("the change reaches 64 roles").says("Gains sqs:AddPermission").stdout;
    assert!(text.lines().count() < 25 && text.matches("WIDER").count() == 1, "{text}");
    let markdown = room.run(&format!("{CHECK} --format markdown")).stdout;
    assert_eq!(markdown.matches("| **fails** |").count(), 1, "{markdown}");
    assert_eq!(room.run(&format!("{CHECK} --format github")).stdout.lines().count(), 2);

    room.write(&format!("live/{ACCOUNT}/iam/role/r7/inline/extra.json"), allow("s3:GetObject"));
    assert_eq!(room.run(CHECK).says("reaches 63 roles").stdout.matches("WIDER").count(), 2);
    shared_policy("aws", 3)
        .run(CHECK)
        .says("AWS updated its own policy shared")
        .says("reaches 3 roles");
}

#[test]
fn a_new_role_is_one_entry_and_a_long_run_counts_the_rest() {
    let room = drifted();
    for role in 0..60 {
        room.write(&format!("live/iam/role/n{role}/inline/own.json"), allow("sqs:SendMessage"));
        room.write(&format!("live/iam/role/n{role}/trust.json"), policy(json!([{ "Effect": "Allow", "Principal": { "Service": "ec2.amazonaws.com" }, "Action": "sts:AssumeRole" }])));
    }
    let text = room.run(&format!("{CHECK} --unmanaged")).says("Not shown: 24 more findings").stdout;
    assert_eq!(text.matches("UNMANAGED").count(), 48);
    assert_eq!(
        room.run(&format!("{CHECK} --unmanaged --all")).stdout.matches("UNMANAGED").count(),
        60
    );
}

#[test]
fn log_commands_and_hidden_letters_are_spelled_out() {
    let room = drifted();
    room.write("live/iam/policy/one.json", policy(json!([{ "Effect": "Allow", "Action": "s3:*", "Resource": "##[error]a ##vso[task.complete]b\u{200b}\u{e0041}" }])));
    for format in ["text", "json", "markdown", "sarif", "junit", "html", "github"] {
        room.run(&format!("{CHECK} --format {format}"))
            .exits(1)
            .says("error")
            .never_says("##[")
            .never_says("##vso[")
            .never_says("\u{200b}")
            .never_says("\u{e0041}");
    }
    assert!(
        room.json(CHECK).findings()[0]
            .to_string()
            .contains("##vso[task.complete]b\u{200b}\u{e0041}")
    );
}

#[test]
fn accept_keeps_the_settings_and_covers_exactly_one_finding() {
    let room = drifted();
    room.write("poldrift.toml", "# Ours\r\n[trusted]\r\naccounts = [] # none yet");
    let run = room.json(&format!("{CHECK} --state state.json"));
    let one = short(&run, "identity", "one");
    room.run(CHECK)
        .says(&format!("poldrift accept {one} --reason"))
        .says(&format!("poldrift adopt policies {one} --against live"));
    room.run(&format!("accept {} --reason why", &one[..5])).exits(2).says("too short");
    room.run("accept 0000 --reason why --state state.json").exits(2).says("no open finding");
    let accept = format!(
        "accept {one} --reason 'A \"vendor\"\n[[accept]] \\ reads it' --expires 2099-01-01"
    );
    room.run(&accept).exits(0);
    room.run(&accept).exits(0).says("already");
    assert!(
        room.read("poldrift.toml")
            .starts_with("# Ours\r\n[trusted]\r\naccounts = [] # none yet\r\n")
    );
    room.run(CHECK).exits(1).says("1 wider, 1 accepted");
    room.run(&format!(
        "accept {} --reason why --state state.json",
        &short(&run, "identity", "two")[..5]
    ))
    .exits(0);
    room.run(CHECK).exits(0);
    room.write("live/iam/policy/one.json", allow("s3:*"));
    room.run(CHECK).exits(1);
}

#[test]
fn one_command_accepts_all_that_a_change_caused() {
    let room = shared_policy(ACCOUNT, 3);
    let policy = short(&room.json(CHECK), "identity", "shared");
    room.run(&format!("accept {policy} --same-cause --reason reviewed"))
        .exits(0)
        .says("Run the check again");
    room.run(CHECK).exits(0).says("4 accepted");
    room.write(&format!("live/{ACCOUNT}/iam/role/r1/inline/extra.json"), allow("s3:GetObject"));
    room.run(CHECK).exits(1).says("3 accepted");
}

#[test]
fn adopt_takes_in_exactly_that_drift() {
    let room = drifted();
    let kept = "// Reviewed\n{\"Statement\": []}";
    room.write("policies/iam/role/app/inline/kept.json", kept);
    room.write("policies/iam/role/app/inline/old.yaml", allow("sns:Publish"));
    room.write("live/iam/role/app/inline/kept.json", json!({ "Statement": [] }));
    room.write("live/iam/role/app/inline/new.json", allow("sqs:SendMessage"));
    room.write("live/iam/role/app/attached.json", "[]");
    room.write("policies/s3/gone.json", "null");
    room.write("live/s3/stray.json", grant("*", "s3:GetObject", "*"));
    let run = room.json(&format!("{CHECK} --unmanaged"));
    let chosen = [("identity", "app"), ("identity", "one"), ("s3", "gone"), ("s3", "stray")]
        .map(|(kind, name)| short(&run, kind, name));
    let printed =
        room.run(&format!("adopt policies {} --against live", chosen.join(" "))).exits(0).stdout;
    let expected = [
        "Adopted into policies",
        "  changed iam/policy/one.json",
        "  added   iam/role/app/inline/new.json",
        "  removed iam/role/app/inline/old.yaml",
        "  removed s3/gone.json",
        "  added   s3/stray.json",
    ];
    assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
    assert_eq!(room.read("policies/iam/role/app/inline/kept.json"), kept);
    assert_eq!(room.json(&format!("{CHECK} --unmanaged")).verdicts().len(), 1);
}

#[test]
fn adopt_refuses_a_shared_file_that_would_settle_more() {
    let room = shared_policy(ACCOUNT, 2);
    let run = room.json(CHECK);
    let adopt = format!("adopt policies {} --against live", short(&run, "identity", "r0"));
    room.run(&adopt).exits(2).says("role/r1").says(&short(&run, "identity", "shared"));
    assert_eq!(room.json(CHECK).findings(), run.findings());
    room.run(&format!("{adopt} --same-cause"))
        .exits(0)
        .says("iam/policy/shared.json")
        .never_says("role");
    room.run(CHECK).exits(0);
}

#[test]
fn adopt_prints_what_it_cannot_write() {
    let room = drifted();
    let commented = format!("// Why\n{}", allow("s3:GetObject"));
    room.write("policies/iam/policy/one.json", &commented);
    let one = short(&room.json(CHECK), "identity", "one");
    room.run(&format!("adopt policies {one} --against live"))
        .exits(0)
        .says("would be lost")
        .says("s3:Get*");
    assert_eq!(room.read("policies/iam/policy/one.json"), commented);

    room.copy_in(fixture("terraform/aws/estate/plan-noop.json"), "plan.json");
    room.write(
        "live/123456789012/iam/role/ci/trust.json",
        policy(json!([{ "Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole" }])),
    );
    let trust = short(&room.json("check plan.json --against live"), "trust", "ci");
    room.run(&format!("adopt plan.json {trust} --against live"))
        .exits(0)
        .says("Paste it into aws_iam_role.ci")
        .says("sts:AssumeRole");
}

#[test]
fn a_state_of_the_first_release_gains_a_history() {
    let room = Room::new();
    room.copy_in(fixture("stored/v1"), "");
    let open = read_json(room.path("state.json"))["open"].as_array().unwrap().len();
    let events = |flags: &str| {
        room.json(&format!("log --state state.json {flags}")).exits(0).report()["events"]
            .as_array()
            .unwrap()
            .clone()
    };
    assert_eq!(events("").len(), open);
    room.run("check policies --against snapshot --unmanaged --state state.json").exits(1);
    assert_eq!(events("").len(), open);
    assert_eq!(events("--since 2999-01-01"), Vec::<Value>::new());
    room.run("log --state state.json --since soon").exits(2).says("30d");
}

#[test]
fn merged_runs_never_have_a_target_both_open_and_resolved() {
    let mut room = drifted();
    let mut run_at = |seconds: &str, live: &str, name: &str| {
        room.set("SOURCE_DATE_EPOCH", seconds);
        room.write("live/iam/policy/one.json", allow(live));
        room.run(&format!("{CHECK} --target one --state state.json --output json={name}"));
    };
    run_at("1000", "s3:Get*", "monday.json");
    run_at("2000", "s3:GetObject", "tuesday.json");
    run_at("3000", "s3:*", "wednesday.json");
    let merged = room.json("report tuesday.json monday.json").finds(&[]).report();
    assert_eq!(
        (merged["resolved"].as_array().unwrap().len(), &merged["time"]),
        (1, &json!("1970-01-01T00:33:20Z"))
    );
    assert_eq!(
        room.json("report wednesday.json tuesday.json").exits(1).report()["resolved"],
        json!(null)
    );
}

#[test]
fn a_run_that_fails_replaces_its_reports() {
    let room = drifted();
    room.run(&format!("{CHECK} --output html=report.html --output json=report.json")).exits(1);
    room.run("check policies --against gone --output html=report.html --output json=report.json")
        .exits(2);
    assert!(room.read("report.html").contains("cannot read gone"));
    room.run("report report.json").exits(2).says("cannot read gone").never_says("WIDER");
}
