//! Report formats, the terminal's conventions, and the files that are generated from the flags.
//! `UPDATE_EXPECT=1` rewrites the expected files.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Room, Run, allow, assert_file, fixture, grant, policy, repository, tools};

const EXAMPLE: &str = "check examples/policies --against examples/snapshot";
const FORMATS: [&str; 7] = ["text", "json", "markdown", "sarif", "junit", "html", "github"];

fn example() -> Room {
    let room = Room::new();
    room.copy_in(repository().join("examples"), "examples");
    room
}

/// One finding, with everything in its text that some format gives a meaning to.
pub fn hostile() -> Room {
    let room = Room::new();
    let text = "x\u{1b}[31m\u{9b}\u{202e}\n::error::boom %0A\n```\n</script><img src=x \
                onerror=\"document.title='pwned'\"> @octocat ]]> [a](b) @DATA@";
    room.write("policies/s3/a,b%3A%3Cb%3E`@octocat%0A%3A%3Aerror%3A%3A.json", "null");
    let mut open = grant("*", "s3:GetObject", "*");
    (open["Statement"][0]["Sid"], open["Statement"][0]["Condition"]) =
        (json!(text), json!({ "StringEquals": { "s3:prefix": text } }));
    room.write("live/s3/a,b%3A%3Cb%3E`@octocat%0A%3A%3Aerror%3A%3A.json", open);
    room
}

fn python(room: &Room, script: &str, input: &str) -> Run {
    Run::of(room.command(tools::python_bin().join("python")).args(["-c", script]), input).exits(0)
}

#[test]
fn each_format_matches_its_snapshot() {
    let room = example();
    let outputs = FORMATS.map(|format| format!("--output {format}=out/{format}")).join(" ");
    room.run(&format!("{EXAMPLE} --unmanaged {outputs}")).exits(1);
    for format in FORMATS {
        let printed = room.run(&format!("{EXAMPLE} --unmanaged --format {format}")).exits(1).stdout;
        assert_eq!(room.read(&format!("out/{format}")), printed);
        assert_eq!(
            room.run(&format!("report out/json --format {format}")).exits(1).stdout,
            printed,
            "{format} from a saved report"
        );
        // The page's script and style are in the source already; its data is what a run adds.
        let shown = printed
            .split_once(r#"type="application/json">"#)
            .and_then(|(_, rest)| rest.split_once("</script>"));
        let shown = shown.map_or(printed.clone(), |(data, _)| {
            format!("{:#}\n", serde_json::from_str::<serde_json::Value>(data).unwrap())
        });
        assert_file(
            fixture(&format!("reports/{format}.txt")).as_ref(),
            &shown.replace(env!("CARGO_PKG_VERSION"), "VERSION"),
        );
    }
}

#[test]
fn reports_fit_their_schemas() {
    let room = example();
    let validate = |schema: std::path::PathBuf, report: &str| {
        python(
            &room,
            &format!(
                "import json, sys, jsonschema; jsonschema.validate(json.load(sys.stdin), \
                 json.load(open({schema:?})))"
            ),
            report,
        );
    };
    let plans = [
        "aws/estate/plan-drift",
        "aws/estate/plan-first",
        "aws/sensitive/plan-sensitive",
        "azure/estate/plan-weaken",
    ]
    .map(|name| format!("'{}'", fixture(&format!("terraform/{name}.json"))));
    for command in [
        format!("{EXAMPLE} --unmanaged --show-spelling --state s.json --shard 1/1"),
        format!("plan {} absent.json", plans.join(" ")),
    ] {
        validate(repository().join("docs/report.schema.json"), &room.json(&command).stdout);
        validate(
            fixture("schemas/sarif-2.1.0.json").into(),
            &room.run(&format!("{command} --format sarif")).stdout,
        );
    }
}

#[test]
fn foreign_text_stays_text() {
    let room = hostile();
    let print = |format: &str| {
        room.run(&format!("check policies --against live --format {format}")).exits(1).stdout
    };
    for format in FORMATS {
        assert!(!print(format).contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{format}");
        assert_eq!(
            print(format).lines().filter(|line| line.trim_start().starts_with("::")).count(),
            if format == "github" { 2 } else { 0 },
            "{format}"
        );
    }
    assert!(
        print("github").starts_with("::error file=policies/s3/a%2Cb%253A")
            && print("github").contains("boom %250A")
    );
    assert!(!print("html").contains("<img"));
    assert!(print("sarif").contains(r"\\[a\\](b)"));
    python(
        &room,
        "import sys, xml.etree.ElementTree as x; print(x.parse(sys.stdin).find('.//failure').text)",
        &print("junit"),
    )
    .says("]]> [a](b)");
    let render = "import re, sys, markdown_it; print(re.sub('(?s)<code.*?</code>', '', \
                  markdown_it.MarkdownIt().enable('table').render(sys.stdin.read())))";
    python(&room, render, &print("markdown"))
        .says("<details>")
        .never_says("octocat")
        .never_says("<img")
        .never_says("<a ");
}

#[test]
fn a_long_comment_is_cut_between_findings_with_the_worst_kept() {
    let room = Room::new();
    for index in 0..400 {
        room.write(&format!("a/iam/policy/p{index}.json"), policy(json!([])));
        room.write(
            &format!("b/iam/policy/p{index}.json"),
            allow(if index == 399 { "iam:PassRole" } else { "sqs:SendMessage" }),
        );
    }
    let comment = room.run("diff a b --format markdown").exits(1).says("more findings").stdout;
    assert!(
        (60_000..65_536).contains(&comment.len())
            && comment.lines().nth(4).unwrap().contains("admin")
    );
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
    assert_eq!(
        room.run("diff a b --format github").says("390 more findings").stdout.lines().count(),
        11
    );

    let mut child = room
        .poldrift("diff a b --format json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let closed = child.wait_with_output().unwrap();
    assert_eq!(
        (closed.status.code(), closed.stderr),
        (Some(1), Vec::new()),
        "a closed pipe keeps the verdict"
    );
}

#[test]
fn colour_and_width_follow_the_conventions() {
    for (variables, flag, is_coloured) in [
        (&[][..], "auto", false),
        (&["CLICOLOR_FORCE"], "auto", true),
        (&["FORCE_COLOR"], "auto", true),
        (&["FORCE_COLOR", "NO_COLOR"], "auto", false),
        (&["NO_COLOR"], "always", true),
        (&["CLICOLOR_FORCE"], "never", false),
    ] {
        let mut room = example();
        variables.iter().for_each(|name| room.set(name, "1"));
        assert_eq!(
            room.run(&format!("{EXAMPLE} --color {flag}")).stdout.contains('\u{1b}'),
            is_coloured,
            "{variables:?} {flag}"
        );
        room.json(&format!("{EXAMPLE} --color {flag}")).never_says("\u{1b}");
    }
    // A command is there to be pasted, so it is not broken.
    let mut room = example();
    room.set("COLUMNS", "60");
    assert!(
        room.run(EXAMPLE)
            .stdout
            .lines()
            .filter(|line| !line.starts_with("    poldrift "))
            .all(|line| line.chars().count() <= 60 || !line.trim().contains(' '))
    );
}

#[test]
fn completions_and_the_man_page_are_fresh() {
    let files = [
        ("completions bash", "poldrift.bash"),
        ("completions zsh", "_poldrift"),
        ("completions fish", "poldrift.fish"),
        ("completions powershell", "_poldrift.ps1"),
        ("man", "poldrift.1"),
    ];
    for (command, file) in files {
        assert_file(
            &repository().join("completions").join(file),
            &Room::new().run(command).exits(0).stdout,
        );
    }
}

#[test]
fn every_help_ends_with_an_example() {
    for command in [
        "",
        "init",
        "check",
        "plan",
        "diff",
        "pull",
        "audit",
        "can",
        "who-can",
        "eval",
        "fmt",
        "report",
        "accept",
        "adopt",
        "log",
        "permissions",
        "completions",
        "man",
    ] {
        let help = Room::new().run(&format!("{command} --help")).exits(0).stdout;
        let last: Vec<_> = help.lines().rev().take(2).collect();
        assert!(
            last[1] == "Example:" && last[0].contains(&format!("poldrift {command}")),
            "{help}"
        );
    }
    Room::new().run("check --fail-on sometimes").exits(2).says("possible values");
}

#[test]
fn a_service_that_is_given_as_a_kind_is_answered_with_its_kinds() {
    let refusal = Room::new().run("pull policies --kind iam");
    refusal.exits(2).says("'identity,oidc,").never_says("'ram'");
}
