//! Folders with a subfolder for each account, which are read an account at a time.

use serde_json::{Value, json};

use crate::support::{Room, Run, allow, fixture, grant, policy, repository, tools};

const FIRST: &str = "100000000001";
const SECOND: &str = "100000000002";

/// Two accounts of 300 policies each, respelled throughout, and with `drift` of them changed.
fn organization(drift: &str) -> Room {
    let mut room = Room::new();
    room.set("SOURCE_DATE_EPOCH", "0");
    let mut make = room.command(tools::python_bin().join("python"));
    make.arg(repository().join("benches/make_estate.py")).args(["2", "made", "--drift", drift]);
    Run::of(&mut make, "").exits(0);
    for side in ["declared", "snapshot"] {
        std::fs::rename(room.path(&format!("made/{side}")), room.path(side)).unwrap();
    }
    room.write("nothing/README.md", "");
    room
}

/// With a first source that has no accounts, everything is read before anything is compared.
#[track_caller]
fn assert_same_as_read_whole(room: &Room, flags: &str) -> Value {
    let [by_account, whole] = ["declared", "nothing declared"].map(|sources| {
        let mut report = room.json(&format!("check {sources} {flags} --against snapshot")).report();
        report["rerun"].take();
        report
    });
    let findings = |report: &Value| report["findings"].as_array().unwrap().clone();
    for (own, other) in findings(&by_account).iter().zip(findings(&whole)) {
        assert_eq!(*own, other, "{flags}");
    }
    assert_eq!(by_account, whole, "{flags}");
    by_account
}

#[test]
fn each_drift_is_found_and_any_number_of_threads_prints_the_same() {
    let room = organization("0.05");
    let drifts = room.read("made/drifts.tsv");
    let report = assert_same_as_read_whole(&room, "--unmanaged");
    for status in ["wider", "narrower"] {
        let expected = drifts.lines().filter(|line| line.starts_with(status)).count();
        assert_eq!(report["summary"][status], expected);
    }
    let [one, many] = [1, 5].map(|jobs| {
        let files = "--output json=json --output html=html --output junit=junit --fix-script fix";
        let run = room.run(&format!("check declared --against snapshot --jobs {jobs} {files}"));
        [
            run.exits(1).stdout,
            room.read("json"),
            room.read("html"),
            room.read("junit"),
            room.read("fix"),
        ]
    });
    assert_eq!(one, many);
    assert_eq!(room.json("report json").stdout.lines().count(), many[1].lines().count());
    let summary = room.json("diff declared snapshot").report()["summary"].take();
    assert_eq!(summary, report["summary"]);
}

#[test]
fn what_is_declared_elsewhere_or_referred_to_is_not_settled_early() {
    let room = organization("0");
    let anyone = |name| grant("*", "s3:GetObject", &format!("arn:aws:s3:::{name}/*"));
    // A second declaration with no account, one by a setting, and one with no region.
    room.write(&format!("declared/s3/billing-0-{SECOND}.json"), anyone("billing-0"));
    room.write("other.json", anyone("catalog-1"));
    let mapping =
        format!("[[files]]\npath = 'other.json'\nresource = 'arn:aws:s3:::catalog-1-{FIRST}'");
    room.write("poldrift.toml", mapping);
    room.write(&format!("declared/{SECOND}/sqs/billing-0.json"), "null");
    // Policies that others hold, and a role whose attachments are left to the cloud.
    room.write(
        &format!("declared/{FIRST}/iam/policy/billing-0.json"),
        policy(json!([allow("s3:*")])),
    );
    room.write(&format!("declared/{FIRST}/iam/group/billing-0/inline/own.json"), "null");
    std::fs::remove_file(room.path(&format!("declared/{FIRST}/iam/role/ledger-4/attached.json")))
        .unwrap();
    // A snapshot's files that are edited or lost.
    room.write(&format!("snapshot/{SECOND}/iam/policy/catalog-1.json"), "null");
    std::fs::remove_file(room.path(&format!("snapshot/{SECOND}/sns/us-east-1/billing-0.json")))
        .unwrap();
    let report = assert_same_as_read_whole(&room, "--unmanaged --exclude '*media-5'");
    assert!(report["summary"]["error"].as_u64() > Some(5), "{}", report["summary"]);
    assert_same_as_read_whole(&room, &format!("--account {FIRST} --kind s3,identity"));

    room.write(
        "declared/aws/iam/policy/AWSLambdaBasicExecutionRole.json",
        policy(json!([allow("logs:*")])),
    );
    room.copy_in(
        fixture("terraform/aws/estate/plan-widen-narrow.json"),
        &format!("declared/{FIRST}/s3/plan.json"),
    );
    assert_same_as_read_whole(&room, "");
}

#[test]
fn filters_cut_the_reading_and_change_no_finding() {
    let room = organization("0.01");
    for flags in
        ["--kind ecr", "--kind trust", "--region eu-west-1 --kind efs", "--target '*role/media-5'"]
    {
        assert_same_as_read_whole(&room, &format!("{flags} --unmanaged"));
    }
    let read = |flags: &str| room.run(&format!("check declared --against snapshot -vv {flags}"));
    read(&format!("--account {SECOND}"))
        .says(&format!("snapshot/{SECOND}/s3/"))
        .never_says(&format!("snapshot/{FIRST}/"));
    read("--kind efs").exits(0).says("4 in sync").never_says(&format!("snapshot/{FIRST}/s3/"));
    read("--target none").exits(2).says("the filters leave nothing to check");

    for shard in [1, 2] {
        room.run(&format!(
            "check declared --against snapshot --shard {shard}/2 --output json={shard}.json"
        ));
    }
    let whole = room.json("check declared --against snapshot");
    assert_eq!(room.json("report 1.json 2.json").report()["summary"], whole.report()["summary"]);
}

#[test]
fn a_finding_that_is_in_sync_again_is_resolved() {
    let room = organization("0");
    let path = format!("declared/{FIRST}/sqs/us-east-1/billing-0.json");
    let declared = room.read(&path);
    let check = "check declared --against snapshot --state state.json --target '*:billing-0'";
    room.write(&path, "null");
    room.run(check).exits(1);
    room.write(&path, declared);
    room.run(check).exits(0).says("1 resolved");
}

#[test]
fn holders_of_the_same_policies_get_their_own_witnesses_and_tags() {
    let room = Room::new();
    let arn = |name: &str| format!("arn:aws:iam::{FIRST}:{name}");
    let on_one_role =
        json!({ "Effect": "Allow", "Action": "iam:PutRolePolicy", "Resource": arn("role/b") });
    for (side, document) in [
        ("old", allow("sqs:ListQueues")),
        ("new", allow("sns:ListTopics")),
        ("raising", policy(json!([on_one_role]))),
    ] {
        for role in ["a", "b", "c"] {
            let file = format!("{side}/{FIRST}/iam/role/{role}/inline/own.json");
            room.write(&file, &document);
        }
    }
    for second in ["new", "raising"] {
        let together = room.json(&format!("diff old {second}"));
        for role in ["role/a", "role/b", "role/c"] {
            let alone = room
                .json(&format!("diff old {second} --target {}", arn(role)))
                .finding("identity", role);
            assert_eq!(together.finding("identity", role), alone);
            assert_eq!(alone["witnesses"][0]["principal"], arn(role));
        }
    }
}

#[test]
fn copies_of_a_managed_policy_get_the_findings_that_each_gets_alone() {
    let room = Room::new();
    let copies = [FIRST, SECOND].map(|account| ["a", "b", "c", "d"].map(|name| (account, name)));
    for (account, name) in copies.as_flattened() {
        for (side, action) in [("old", "sqs:ListQueues"), ("new", "sns:Publish")] {
            room.write(&format!("{side}/{account}/iam/policy/{name}.json"), allow(action));
        }
    }
    let together = room.json("diff old new");
    for (account, name) in copies.as_flattened() {
        let arn = format!("arn:aws:iam::{account}:policy/{name}");
        let alone = room.json(&format!("diff old new --target {arn}")).finding("identity", &arn);
        assert_eq!(together.finding("identity", &arn), alone);
        assert!(alone["witnesses"][0]["resource"].as_str().unwrap().contains(account));
    }
}

#[test]
fn a_text_that_resembles_the_declared_one_is_judged_by_its_meaning() {
    let room = Room::new();
    let declared = r#"{"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": ["arn:aws:s3:::${aws:username}/*"]}]}"#;
    let cases = [
        (
            "order",
            r#""s3:GetObject", "s3:PutObject""#,
            r#""s3:PutObject","s3:GetObject""#,
            "equivalent",
        ),
        ("twice", r#""s3:PutObject""#, r#""s3:GetObject""#, "narrower"),
        ("more", r#""s3:PutObject""#, r#""s3:PutObject", "s3:DeleteObject""#, "wider"),
        ("list", r#""Allow""#, r#"["Allow"]"#, "error"),
        ("key", r#""Resource""#, r#""Action""#, "error"),
        ("comma", r#""Allow","#, r#""Allow""#, "error"),
        ("version", "2012-10-17", "2008-10-17", "incomparable"),
    ];
    for (name, old, new, _) in cases {
        room.write(&format!("old/{FIRST}/iam/policy/{name}.json"), declared);
        room.write(&format!("new/{FIRST}/iam/policy/{name}.json"), declared.replace(old, new));
    }
    let run = room.json("diff old new");
    for (name, .., status) in cases {
        assert_eq!(run.finding("identity", &format!("policy/{name}"))["status"], status, "{name}");
    }
}

#[test]
fn a_secret_of_a_settled_target_is_masked_elsewhere() {
    let room = Room::new();
    let mut trust = grant("arn:aws:iam::444455556666:root", "sts:AssumeRole", "*");
    trust["Statement"][0]["Condition"] =
        json!({ "StringEquals": { "sts:ExternalId": "hunter2-hunter2" } });
    for (side, action) in [("old", "s3:GetObject"), ("new", "s3:*")] {
        room.write(&format!("{side}/{FIRST}/iam/role/ci/trust.json"), &trust);
        let statement = json!({ "Effect": "Allow", "Action": action, "Resource": "arn:aws:s3:::hunter2-hunter2/*" });
        room.write(&format!("{side}/{FIRST}/iam/policy/p.json"), policy(json!([statement])));
    }
    room.json("diff old new").exits(1).says("(sensitive 1)").never_says("hunter2");
}

#[cfg(unix)]
#[test]
fn a_link_that_makes_a_loop_is_named() {
    let room = Room::new();
    for side in ["old", "new"] {
        room.write(&format!("{side}/{FIRST}/iam/policy/p.json"), allow("s3:*"));
    }
    std::os::unix::fs::symlink("..", room.path(&format!("new/{FIRST}/iam/policy/up"))).unwrap();
    room.run("diff old new").exits(2).says("iam/policy/up is a link to").says("remove the link");
}
