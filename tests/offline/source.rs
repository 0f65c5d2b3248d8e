//! Seeing through "(known after apply)" with the Terraform source.

use serde_json::json;

use crate::support::plans::plan_of;
use crate::support::{Room, Run, fixture};

fn in_fixture(folder: &str) -> Room {
    let room = Room::new();
    room.copy_in(fixture(&format!("terraform/{folder}")), "");
    room
}

#[test]
fn the_source_tells_plans_apart_that_look_the_same() {
    let room = in_fixture("aws/unknown");
    for plan in ["plan-unknown.json", "tofu-plan-unknown.json"] {
        let run = room.json(&format!("plan {plan}")).exits(1);
        let action =
            |name: &str| run.finding("identity", name)["second"]["Statement"][0]["Action"].take();
        assert_eq!([action(".wrapped"), action(".depends")], ["s3:*", "s3:GetObject"]);
        for (kind, name, status) in [("sns", ".encoded", "wider"), ("s3", ".deferred", "unknown")] {
            let finding = run.finding(kind, name);
            assert_eq!(
                [&finding["status"], &finding["tags"][0]],
                [status, "public"],
                "{finding:#}"
            );
        }
        let merged = run.finding("identity", ".merged");
        let line = room
            .read("main.tf")
            .lines()
            .position(|line| line.contains(r#"resource "aws_iam_policy" "merged""#))
            .unwrap()
            + 1;
        assert_eq!(
            (&merged["status"], &merged["origin"]["source"]),
            (&json!("wider"), &json!({ "file": "main.tf", "line": line }))
        );
    }
    // With the account, the topic's ARN is known, and so is that the Deny lets only two topics through.
    let fenced =
        room.json("plan plan-unknown.json --account 123456789012").finding("s3", ".deferred");
    assert!(fenced["status"] == "wider" && fenced["tags"][0] != "public", "{fenced:#}");
    assert_eq!(
        room.json("plan plan-unknown.json --no-module").finding("identity", ".wrapped")["status"],
        "unknown"
    );
}

#[test]
fn a_first_plan_has_no_unknown_document() {
    let verdicts = in_fixture("aws/estate").json("plan plan-first.json").verdicts();
    assert!(
        verdicts.len() > 10
            && verdicts
                .iter()
                .all(|verdict| !verdict.contains(" unknown") && !verdict.contains("public")),
        "{verdicts:#?}"
    );
}

#[test]
fn a_source_that_does_not_match_is_refused() {
    for (old, new, message) in [
        (
            r#""aws_iam_policy" "merged""#,
            r#""aws_iam_policy" "other""#,
            "aws_iam_policy.merged is only in the plan",
        ),
        (
            r#"["sns:ListTopics"]"#,
            r#"["sns:*"]"#,
            "data.aws_iam_policy_document.merged.statement at main.tf:",
        ),
        (r#""Dynamic""#, r#""Edited""#, "are not as in the plan"),
    ] {
        let room = in_fixture("aws/unknown");
        room.write("main.tf", room.read("main.tf").replacen(old, new, 1));
        room.run("plan plan-unknown.json --module .").exits(2).says(message).says("--no-module");
    }
    let room = in_fixture("aws/estate");
    let elsewhere = fixture("terraform/aws/unknown/plan-unknown.json");
    room.run(&format!("plan '{elsewhere}'"))
        .exits(1)
        .says("the .tf files here are not used")
        .says("UNKNOWN");
}

#[test]
fn azure_grants_are_linked_through_locals_and_keys() {
    let links = in_fixture("azure/links").json("plan plan-links.json").verdicts();
    assert_eq!(
        links.iter().filter(|verdict| verdict.starts_with("remediation-roles")).collect::<Vec<_>>(),
        ["remediation-roles none missing missing-role"]
    );
    let team = in_fixture("azure/estate")
        .json("plan plan-first.json")
        .finding("azure-assignment", "vault-logs-team");
    assert_eq!(team["witnesses"][0]["to"], "deployIfNotExists");
    assert!(team["notes"][0].as_str().unwrap().ends_with(": parameters.workspaceId"), "{team:#}");
}

/// A plan of one new policy whose resource is this expression, with these locals.
fn evaluate(room: &Room, locals: &str, expression: &str) -> Run {
    let mut plan = plan_of(&[("aws_iam_policy.p", json!(null), json!({ "name": "p" }))]);
    plan["resource_changes"][0]["change"]["after_unknown"] = json!({ "policy": true });
    plan["configuration"]["root_module"]["resources"][0]["expressions"]["policy"] = json!({});
    room.write("plan.json", plan);
    let policy = format!(
        r#"jsonencode({{ Statement = [{{ Effect = "Allow", Action = "s3:GetObject", Resource = {expression} }}] }})"#
    );
    room.write(
        "root/main.tf",
        format!(
            "resource \"aws_iam_policy\" \"p\" {{\n name = \"p\"\n policy = {policy}\n}}\nlocals \
             {{\n{locals}\n}}\n"
        ),
    );
    room.json("plan plan.json --module root")
}

#[test]
fn what_stops_an_evaluation_is_named_with_its_line() {
    let room = Room::new();
    room.write("secret.txt", "CANARY");
    room.write("root/inside.txt", "arn:aws:s3:::inside/*");
    evaluate(&room, "", r#"file("${path.module}/inside.txt")"#)
        .finds(&["identity aws_iam_policy.p wider"])
        .says("arn:aws:s3:::inside/");
    let chain = |step: &str| {
        (1..2000)
            .map(|at| format!("l{at} = {}\n", step.replace('#', &format!("local.l{}", at - 1))))
            .collect::<Vec<_>>()
            .concat()
    };
    for (locals, expression, message) in [
        (String::new(), r#"file("../secret.txt")"#, "outside the configuration's repository"),
        (
            String::new(),
            r#"try(timestamp(), "*")"#,
            "`timestamp()` at root/main.tf:3: the function timestamp is not covered",
        ),
        ("a = local.b\nb = local.a".to_owned(), "local.a", "it depends on itself"),
        (format!("l0 = 1\n{}", chain("#")), "local.l1999", "nested too deeply"),
        (format!("l0 = [1]\n{}", chain("[#, #]")), "local.l40", "expands too far"),
        (format!("l0 = \"x\"\n{}", chain("\"${#}${#}\"")), "local.l40", "expands too far"),
        (
            String::new(),
            "[for a in range(999) : [for b in range(999) : [for c in range(999) : c]]]",
            "expands too far",
        ),
    ] {
        evaluate(&room, &locals, expression)
            .exits(1)
            .finds(&["identity aws_iam_policy.p unknown"])
            .says(message)
            .never_says("CANARY");
    }
    evaluate(&room, "", &format!("{}1{}", "[".repeat(5000), "]".repeat(5000)))
        .exits(2)
        .says("root/main.tf:3:");
    evaluate(&room, "", r#"upper(sensitive("arn:aws:s3:::canary"))"#).exits(1).never_says("CANARY");
}

#[test]
fn check_does_not_hold_a_placeholder_against_the_real_id() {
    let room = Room::new();
    let mut plan = plan_of(&[
        ("aws_kms_key.k", json!(null), json!({ "region": "us-east-1" })),
        ("aws_iam_role_policy.p", json!(null), json!({ "role": "r" })),
    ]);
    plan["resource_changes"][0]["change"]["after_unknown"] = json!({ "arn": true, "id": true });
    plan["resource_changes"][1]["change"]["after_unknown"] =
        json!({ "name": true, "policy": true });
    plan["configuration"]["root_module"]["resources"][1]["expressions"]["policy"] =
        json!({ "references": ["aws_kms_key.k.arn", "aws_kms_key.k"] });
    room.write("plan.json", plan);
    let source = r#"
resource "aws_kms_key" "k" { region = "us-east-1" }
resource "aws_iam_role_policy" "p" {
  role   = "r"
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "kms:Decrypt", Resource = aws_kms_key.k.arn }] })
}
"#;
    room.write("root/main.tf", source);
    let key = "arn:aws:kms:us-east-1:111122223333:key/1234";
    let stored =
        json!({ "Statement": [{ "Effect": "Allow", "Action": "kms:Decrypt", "Resource": key }] });
    room.write("live/iam/role/r/inline/terraform-1.json", stored);
    let status = |command: &str| {
        let run = room.json(&format!("{command} --module root --account 111122223333"));
        run.finding("identity", "role/r")["status"].take()
    };
    assert_eq!(
        [status("plan plan.json"), status("check plan.json --against live")],
        ["wider", "unknown"]
    );
}
