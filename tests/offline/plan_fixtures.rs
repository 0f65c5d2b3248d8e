//! Real plans of Terraform and OpenTofu, against the answers in their README.

use serde_json::json;

use crate::support::{Room, Run, fixture, read_json};

fn path(name: &str) -> String {
    fixture(&format!("terraform/aws/{name}"))
}

fn plan(name: &str) -> Run {
    Room::new().json(&format!("plan '{}'", path(name)))
}

#[test]
fn a_first_plan_calls_its_unknown_documents_unknown() {
    let run = plan("estate/plan-first.json").exits(1);
    let unknown: Vec<_> = run
        .findings()
        .into_iter()
        .filter(|finding| finding["status"] == "unknown")
        .map(|finding| finding["kind"].clone())
        .collect();
    let mut kinds: Vec<_> = unknown.iter().map(|kind| kind.as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["lambda", "s3", "s3", "secret", "sns", "sqs", "trust"]);
}

#[test]
fn a_plan_right_after_apply_is_quiet() {
    assert!(plan("estate/plan-noop.json").exits(0).finds(&[]).findings().len() > 20);
}

#[test]
fn an_edit_of_the_code_widens_one_and_narrows_another() {
    let run = plan("estate/plan-widen-narrow.json").exits(1);
    let (read, assets) =
        (run.finding("identity", "policy/app/read"), run.finding("s3", "example-assets"));
    assert_eq!(
        [&read["status"], &read["witnesses"][0]["action"], &read["cause"]],
        ["wider", "s3:DeleteObject", "code"]
    );
    assert_eq!(
        [&assets["status"], &assets["witnesses"][0]["action"]],
        ["narrower", "s3:GetObject"]
    );
    assert!(assets["witnesses"][0]["principal"].as_str().unwrap().contains("444455556666"));
    assert_eq!(run.finding("identity", "role/ci")["witnesses"][0]["source"], "policy read");
}

#[test]
fn the_apply_reverts_each_edit_that_terraform_shows() {
    for name in ["estate/plan-drift.json", "estate/tofu-plan-drift.json"] {
        let run = plan(name).exits(1);
        let expected = [
            ("s3", "example-assets", "narrower"),
            ("s3", "example-logs", "narrower"),
            ("efs", "shared", "incomparable"),
            ("trust", "role/ci", "narrower"),
            ("sns", "eu-west-1:123456789012:alerts", "wider"),
            ("identity", "role/locked", "narrower"),
        ];
        for (kind, end, status) in expected {
            let finding = run.finding(kind, end);
            assert_eq!([&finding["status"], &finding["cause"]], [status, "revert"], "{name} {end}");
            assert_ne!(finding["outside_edit"], json!(null));
        }
        let guardrails: Vec<_> = run
            .findings()
            .into_iter()
            .filter(|finding| finding["kind"] == "scp" && finding["status"] == "narrower")
            .collect();
        assert_eq!(
            run.verdicts().len(),
            expected.len() + guardrails.len(),
            "{:#?}",
            run.verdicts()
        );
        for action in ["cloudtrail:StopLogging", "no-leave"] {
            assert!(
                guardrails.iter().any(|finding| finding["changes"].to_string().contains(action)),
                "{name} {action}"
            );
        }
        assert_eq!(run.finding("identity", "user/bot")["cause"], "spelling");
    }
}

#[test]
fn partial_plans_say_so() {
    let run = plan("estate/plan-refresh-only.json").exits(1).says("refresh-only");
    assert_eq!(run.finding("s3", "example-assets")["tags"], json!(["public", "external"]));
    assert_eq!(run.finding("s3", "example-bare")["tags"], json!(["public", "external"]));
    let targeted = plan("estate/plan-targeted.json").says("is partial");
    assert!(
        targeted.verdicts().iter().all(|verdict| verdict.starts_with("identity ")),
        "{:?}",
        targeted.verdicts()
    );
}

#[test]
fn wrong_input_names_the_command_that_mends_it() {
    for (name, advice) in [
        ("estate/plan-event-stream.jsonl", "terraform plan -out"),
        ("unknown/plan-unknown.tfplan", "terraform show -json"),
        ("errored/plan-errored.json", "a plan that failed"),
        ("estate/state-show.json", "poldrift check"),
    ] {
        assert_eq!(plan(name).exits(2).says(advice).stdout, "");
    }
    let room = Room::new();
    let original = read_json(path("estate/plan-noop.json"));
    for (member, value, advice) in [
        ("configuration", json!(null), "whole output of"),
        ("format_version", json!("2.0"), "upgrade poldrift"),
    ] {
        let mut edited = original.clone();
        edited[member] = value;
        room.write("plan.json", edited);
        room.run("plan plan.json").exits(2).says(advice);
    }
}

#[test]
fn a_state_declares_what_its_plan_does_and_warns() {
    for name in ["estate/state-show.json", "estate/state-applied.tfstate"] {
        let run = Room::new()
            .json(&format!("diff '{}' '{}'", path(name), path("estate/plan-noop.json")))
            .finds(&[])
            .exits(0);
        assert!(run.says("state absorbs drift").findings().len() > 20);
    }
    let [absorbed, declared] =
        ["estate/tofu-state-show-after-refresh.json", "estate/tofu-plan-drift.json"].map(path);
    let run =
        Room::new().json(&format!("diff '{declared}' '{absorbed}'")).exits(1).says("not intent");
    assert_eq!(run.finding("s3", "example-assets")["status"], "wider");
    let [state, rotated] =
        ["sensitive/state-sensitive.tfstate", "sensitive/plan-sensitive.json"].map(path);
    Room::new().json(&format!("diff '{state}' '{rotated}'")).exits(1).never_says("CANARY");
}

#[test]
fn an_inference_may_fail_the_gate_and_never_passes_it() {
    for name in ["unknown/plan-unknown.json", "unknown/tofu-plan-unknown.json"] {
        let run = plan(name).exits(1);
        for resource in ["deferred", "depends", "merged", "wrapped", "encoded"] {
            let findings = run.findings().into_iter().filter(|finding| {
                finding["origin"]["address"].as_str().unwrap().ends_with(resource)
            });
            assert!(
                findings.map(|finding| finding["status"].clone()).any(|status| status == "unknown"),
                "{name} {resource}"
            );
        }
        assert_eq!(run.finding("s3", ".deferred")["witnesses"][0]["action"], "s3:GetObject");
        Room::new().run(&format!("plan '{}' --allow-unknown", path(name))).exits(1);
    }
}

#[test]
fn each_lifecycle_action_is_read() {
    let run = plan("lifecycle/plan-lifecycle.json").exits(1);
    let status = |kind, end| run.finding(kind, end)["status"].clone();
    for unchanged in [".new_name", ".replaced", ".cbd", ".forgotten"] {
        assert_eq!(status("identity", unchanged), "equivalent", "{unchanged}");
    }
    assert_eq!(
        [status("identity", ".imported"), status("identity", ".deleted")],
        ["narrower", "narrower"]
    );
    assert_eq!(run.finding("s3", ".guard")["tags"], json!(["deny-lifted"]));
    let ignored = run.finding("identity", ".ignored");
    assert_eq!(
        [&ignored["status"], &ignored["cause"], &ignored["tags"][0]],
        ["wider", "drift", "admin"]
    );
}

#[test]
fn sensitive_values_appear_in_no_format() {
    let (room, file) = (Room::new(), path("sensitive/plan-sensitive.json"));
    assert_eq!(
        plan("sensitive/plan-sensitive.json")
            .verdicts()
            .iter()
            .filter(|verdict| verdict.contains("incomparable"))
            .count(),
        2
    );
    for format in ["text", "json", "markdown", "sarif", "junit", "html", "github"] {
        room.run(&format!("plan '{file}' --format {format} --show-spelling"))
            .exits(1)
            .never_says("CANARY")
            .never_says("canary");
    }
    room.run(&format!("plan '{file}' --show-sensitive")).says("CANARY");
}

#[test]
fn only_the_real_rewrites_are_changes() {
    let verdicts = plan("rewrites/plan-rewrites.json").verdicts();
    assert!(
        verdicts.len() >= 2 && verdicts.iter().all(|verdict| verdict.contains(" rw-real-")),
        "{verdicts:?}"
    );
    let room = Room::new();
    for (name, pair) in read_json(path("rewrites/cases.json")).as_object().unwrap() {
        for side in ["declared", "live"] {
            room.write(
                side,
                pair[side].as_str().map_or_else(|| pair[side].to_string(), str::to_owned),
            );
        }
        room.run("diff declared live --kind s3").exits(name.starts_with("real_").into());
    }
}
