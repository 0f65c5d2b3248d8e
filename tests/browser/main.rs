//! The HTML report in headless Chromium: `cargo test --test browser`. It needs `chromium`, `node` and
//! `npm`, and leaves screenshots in `target/tmp/screenshots`.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use serde_json::json;
use support::{Room, Run, allow, fixture, grant, policy, repository, tools};

fn drive(room: &Room, scenario: &str) {
    let screenshots = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    let mut node = room.command("node");
    node.arg(repository().join("tests/browser/drive.cjs"))
        .arg(scenario)
        .arg(room.path("report.html"))
        .arg(screenshots);
    Run::of(node.env("NODE_PATH", tools::browser().join("node_modules")), "").exits(0).says("ok");
}

#[test]
fn an_estate_can_be_read_filtered_and_opened_by_keyboard() {
    let room = Room::new();
    let [plan, live] = ["plan-noop", "live-drifted"]
        .map(|name| fixture(&format!("terraform/azure/estate/{name}.json")));
    room.copy_in(repository().join("examples"), "");
    room.run(&format!("check '{plan}' --against '{live}' --unmanaged --output json=azure.json"))
        .exits(1);
    room.run("check policies --against snapshot --unmanaged --output json=aws.json").exits(1);
    room.run("report aws.json azure.json --output html=report.html").exits(1);
    drive(&room, "estate");
}

#[test]
fn five_thousand_findings_are_all_within_reach() {
    let room = Room::new();
    for index in 0..5000 {
        room.write(&format!("a/iam/policy/p{index}.json"), policy(json!([])));
        room.write(&format!("b/iam/policy/p{index}.json"), allow("sqs:SendMessage"));
    }
    room.run("diff a b --output html=report.html").exits(1);
    drive(&room, "many");
}

#[test]
fn foreign_text_does_not_come_alive() {
    let room = Room::new();
    let mut open = grant("*", "s3:GetObject", "*");
    open["Statement"][0]["Sid"] =
        json!("</script><img src=x onerror=\"document.title='pwned'\"><!--");
    room.write("a/s3/%3Cimg src=x%3E.json", "null");
    room.write("b/s3/%3Cimg src=x%3E.json", open);
    room.run("diff a b --output html=report.html").exits(1);
    drive(&room, "hostile");
}
