//! `audit` on snapshots.

use serde_json::{Value, json};

use super::estate::{Estate, OBJECT, OUTSIDE, PROD, TOOLS, allow, deny, grant, on, role, trusting};
use crate::support::policy;

fn service(name: &str) -> Value {
    json!([{ "Effect": "Allow", "Principal": { "Service": name }, "Action": "sts:AssumeRole" }])
}

fn exposed() -> Estate {
    Estate::new()
        .bucket(json!([grant("*", "s3:GetObject", OBJECT)]))
        .with(&format!("{PROD}/s3/shared.json"), policy(json!([grant(TOOLS, "s3:GetObject", "*")])))
        .role(PROD, "backdoor", json!([trusting(OUTSIDE)]), json!([allow("*")]))
        .role(PROD, "app", service("ec2.amazonaws.com"), json!([allow("logs:*")]))
}

#[test]
fn it_lists_what_is_public_external_or_administrator() {
    let room = exposed().room();
    room.json("audit snapshot").exits(1).finds(&[
        "s3 data wider public external",
        "trust backdoor wider external escalation",
        "identity backdoor wider admin escalation",
    ]);
    room.run("audit --against snapshot --kind s3 --fail-on escalation")
        .never_says("backdoor")
        .exits(0);
    for format in ["text", "markdown", "sarif", "junit", "html", "github"] {
        room.run(&format!("audit snapshot --format {format}"))
            .says("can become administrator")
            .exits(1);
    }
    Estate::new().room().run("audit snapshot").exits(0);
}

#[test]
fn it_takes_acceptances_and_a_state() {
    let room = exposed().room();
    room.run("audit snapshot --state state.json --only-new").exits(1);
    room.run("audit snapshot --state state.json --only-new").exits(0);
    let fingerprint = room.json("audit snapshot").finding("s3", "data")["fingerprint"].clone();
    room.write(
        "poldrift.toml",
        format!("[[accept]]\nfingerprint = {fingerprint}\nreason = \"a web site\"\n"),
    );
    room.run("audit snapshot --fail-on public").exits(0);
    exposed()
        .role(PROD, "backdoor", service("ec2.amazonaws.com"), json!([allow("*")]))
        .write(&room, "snapshot");
    let report = room.json("audit snapshot --state state.json").report();
    assert_eq!(report["resolved"][0]["target"], role(PROD, "backdoor"));
}

#[test]
fn what_could_not_be_read_is_never_clean() {
    Estate::new()
        .failing(json!({ "type": "role", "account": PROD }))
        .room()
        .run("audit snapshot")
        .says("AccessDenied")
        .exits(2);
    let attached = json!([format!("arn:aws:iam::{PROD}:policy/elsewhere")]);
    let estate =
        Estate::new().role(PROD, "app", service("ec2.amazonaws.com"), json!([allow("logs:*")]));
    let room = estate.with(&format!("{PROD}/iam/role/app/attached.json"), attached).room();
    room.json("audit snapshot --fail-on risky").exits(1).finds(&["identity app undecided"]);
}

#[test]
fn each_way_to_become_administrator_needs_all_of_its_parts() {
    let [admin, dev, spare] = ["admin", "dev", "spare"].map(|name| role(PROD, name));
    let base = Estate::new()
        .role(PROD, "admin", service("lambda.amazonaws.com"), json!([allow("*")]))
        .role(PROD, "spare", json!([trusting(&dev)]), json!([allow("logs:*")]))
        .with(&format!("{PROD}/iam/user/boss/inline/own.json"), policy(json!([allow("*")])));
    let way = |estate: &Estate, own: &Value| {
        let run = estate
            .clone()
            .role(PROD, "dev", service("ec2.amazonaws.com"), own.clone())
            .room()
            .json("audit snapshot");
        let found = run.findings().into_iter().find(|finding| finding["target"] == dev);
        found.map(|finding| finding["paths"][0]["steps"][0]["how"].as_str().unwrap().to_owned())
    };
    let cases = [
        (
            json!([on("iam:PassRole", &admin), allow("lambda:CreateFunction")]),
            Some("iam:PassRole + lambda:CreateFunction"),
        ),
        (json!([on("iam:PassRole", &admin), allow("ec2:RunInstances")]), None),
        (json!([on("iam:PassRole", &spare), allow("lambda:CreateFunction")]), None),
        (json!([on("iam:PutRolePolicy", &dev)]), Some("iam:PutRolePolicy")),
        (json!([on("iam:PutRolePolicy", &spare)]), Some("iam:PutRolePolicy + sts:AssumeRole")),
        (json!([on("iam:PutRolePolicy", &admin)]), None),
        (
            json!([on("iam:UpdateAssumeRolePolicy", &admin)]),
            Some("iam:UpdateAssumeRolePolicy + sts:AssumeRole"),
        ),
        (json!([allow("iam:CreateAccessKey")]), Some("iam:CreateAccessKey")),
        (json!([allow("sts:AssumeRole")]), None),
    ];
    let guarded = base.clone().guarded(
        "scp",
        PROD,
        json!([deny("iam:Pass*"), deny("iam:Put*"), deny("iam:Update*"), deny("iam:Create*")]),
    );
    for (own, how) in cases {
        assert_eq!(way(&base, &own).as_deref(), how, "{own}");
        assert_eq!(way(&guarded, &own), None, "{own}");
    }
}
