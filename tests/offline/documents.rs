//! Single policy files: the forms that they come in, their faults, `fmt` and `eval`.

use serde_json::{Value, json};

use crate::support::{Room, Run, allow, fixture, grant, policy};

fn sample() -> Value {
    policy(
        json!([{ "Sid": "Read", "Effect": "Allow", "Principal": { "AWS": "012345678901" }, "Action": "s3:GetObject", "Resource": "arn:aws:s3:::b/é%3A*" }]),
    )
}

/// The same text as editors and shells save it.
pub fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        marked.into(),
    ]
}

#[test]
fn a_policy_is_read_however_it_was_saved_or_handed_over() {
    let (room, document) = (Room::new(), sample());
    let text = document.to_string();
    let encoded = percent_encoding::utf8_percent_encode(&text, percent_encoding::NON_ALPHANUMERIC)
        .to_string();
    let envelopes = [
        json!({ "Policy": text }),
        json!({ "PolicyVersion": { "Document": document, "VersionId": "v1" } }),
        json!({ "Role": { "RoleName": "r", "AssumeRolePolicyDocument": encoded } }),
        json!({ "RoleName": "r", "PolicyName": "p", "PolicyDocument": document }),
        json!({ "Attributes": { "Owner": "1", "Policy": text } }),
        json!({ "FileSystemId": "fs-1", "Policy": text }),
        json!({ "Policy": { "PolicySummary": { "Id": "p-1" }, "Content": text } }),
        json!({ "Policy": text, "PolicyName": "default" }),
        json!(text),
    ];
    let edited = format!("// why\n{:#} /* end */", document)
        .replace("\"012345678901\"", "\"012345678901\", // owner");
    let yaml = "# why\nVersion: 2012-10-17\nStatement:\n  - Effect: Allow\n    Principal: {AWS: \
                012345678901}\n    Action: [s3:GetObject]\n    Resource: 'arn:aws:s3:::b/é%3A*'\n";
    let texts =
        envelopes.iter().map(Value::to_string).chain([encoded.clone(), edited, yaml.to_owned()]);
    room.write("a.json", &document);
    for form in texts
        .map(String::into_bytes)
        .chain(encodings(&format!("{document:#}")))
        .chain(encodings(yaml))
    {
        room.write_bytes("b", &form);
        assert_eq!(
            room.json("diff a.json b --kind s3").verdicts(),
            [""; 0],
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
    Run::of(&mut room.poldrift("diff a.json -"), &text).exits(0);
    room.run("diff - -").exits(2).says("only once");
}

#[test]
fn what_is_ambiguous_is_an_error_with_its_place_and_the_way_out() {
    let room = Room::new();
    room.write("a.json", allow("s3:*"));
    let statement = |rest: &str| {
        format!("{{\"Statement\": [{{\n\"Effect\": \"Allow\", \"Resource\": \"*\",\n{rest}}}]}}")
    };
    for (text, place, advice) in [
        (
            statement(
                r#""Action": "s3:*", "Condition": {"Bool": {"a": "true"}, "Bool": {"b": "true"}}"#,
            ),
            "3:56",
            "\"Bool\" appears twice",
        ),
        (statement(r#""Actoin": "s3:*""#), "3:1", "did you mean \"Action\"?"),
        (
            statement(r#""Action": "s3:*", "Condition": {"StringEqual": {"a": "b"}}"#),
            "3:33",
            "did you mean \"StringEquals\"?",
        ),
        (statement(r#""Action": "s3:*", "NotAction": "s3:Get*""#), "3:32", "exclude each other"),
        (statement("\"Action\": “s3:*”"), "3:11", "curly quotes"),
        (statement(r#""Action": "${service}:*""#), "3:12", "[variables]"),
        (statement(r#""Action": "s3:*" "Sid": "x""#), "3:18", "comma"),
        ("Statement:\n  - Action: *\n".to_owned(), "2:", "in quotes"),
        ("Statement: []\nStatement: []\n".to_owned(), "2:1", "duplicate"),
        (String::new(), "1:1", "the file is empty"),
    ] {
        room.write("b.json", text);
        room.run("diff a.json b.json --fail-on never")
            .exits(2)
            .says(&format!("b.json:{place}"))
            .says(advice);
    }
    room.write("b.json", statement(r#""Action": "${service}:*""#));
    room.run("diff b.json b.json").exits(0).says("not filled on either side");
    room.write("b.json", sample());
    room.run("diff a.json b.json").exits(2).says("different kinds");
}

#[test]
fn the_absurd_is_refused() {
    let room = Room::new();
    room.write("a.json", allow("s3:*"));
    let bomb = (1..12).fold("a0: &a0 [x, x]\n".to_owned(), |text, level| {
        format!("{text}a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))
    });
    for (text, message) in [
        (" ".repeat(5 << 20), "too large for a policy"),
        (format!("{{\"Statement\": {}", "[".repeat(500_000)), "b.json:1:"),
        (bomb, "not valid YAML"),
        (
            format!(r#"{{"Id": {}{}, "Statement": []}}"#, "[".repeat(999), "]".repeat(999)),
            "b.json:1:8: expected a string",
        ),
    ] {
        room.write("b.json", text);
        room.run("diff a.json b.json").exits(2).says(message);
    }
    std::fs::File::create(room.path("huge.json")).unwrap().set_len(600 << 20).unwrap();
    for input in ["huge.json", "- < /dev/zero"] {
        let capped = format!("ulimit -v 1048576; \"$0\" plan {input}");
        let arguments = ["-c", &capped, env!("CARGO_BIN_EXE_poldrift")];
        Run::of(room.command("sh").args(arguments), "").exits(2).says("larger than 500 MiB");
    }
    let modules = format!(
        r#"{{"format_version": "1.0", "values": {{"root_module": {}{{}}{}}}}}"#,
        r#"{"child_modules": ["#.repeat(5000),
        "]}".repeat(5000)
    );
    room.write("deep.json", modules);
    room.run("check deep.json").exits(2).says("deep.json:1:");
}

#[test]
fn a_plan_is_read_however_it_was_saved() {
    let room = Room::new();
    let text =
        std::fs::read_to_string(fixture("terraform/aws/estate/plan-widen-narrow.json")).unwrap();
    room.write("plan.json", &text);
    let expected = room.json("plan plan.json").exits(1).report();
    let indented = format!("{:#}", serde_json::from_str::<Value>(&text).unwrap());
    let wrapped = [&text, &indented].map(|plan| {
        format!("[command]/bin/terraform show -json {{plan}}\n{plan}\n::debug::exitcode: 0\n")
            .into_bytes()
    });
    for form in encodings(&text).into_iter().chain(wrapped) {
        room.write_bytes("plan.json", form);
        assert_eq!(room.json("plan plan.json").report(), expected);
    }
    room.write("plan.json", &text[..text.len() / 2]);
    room.run("plan plan.json").exits(2).says("plan.json:1:").says("ends early");
}

#[test]
fn fmt_is_idempotent_and_keeps_meaning_and_sids() {
    let room = Room::new();
    let messy = json!({
        "Statement": {
            "Resource": ["*"],
            "Action": ["S3:putobject", "s3:GetObject", "s3:getobject"],
            "Sid": "Keep",
            "Effect": "Allow",
        },
        "Version": "2012-10-17",
    });
    room.write("before.json", &messy);
    room.write("policies/iam/policy/p.json", &messy);
    room.write("policies/iam/role/r/attached.json", "[ ]");
    room.run("fmt --check policies").exits(1).says("p.json").never_says("attached");
    assert_eq!(room.read("policies/iam/policy/p.json"), messy.to_string());
    room.run("fmt policies").exits(0);
    room.run("fmt --check policies").exits(0);
    let tidy = policy(
        json!([{ "Sid": "Keep", "Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": "*" }]),
    );
    assert_eq!(room.read("policies/iam/policy/p.json"), format!("{tidy:#}\n"));
    assert_eq!(
        Run::of(&mut room.poldrift("fmt -"), &messy.to_string()).exits(0).stdout,
        format!("{tidy:#}\n")
    );
    room.write("noted.json", format!("// why\n{messy}"));
    room.run("fmt noted.json before.json").exits(2).says("has comments");
    assert!(
        room.read("noted.json").starts_with("// why")
            && room.read("before.json") == format!("{tidy:#}\n")
    );
}

#[test]
fn eval_names_the_deciding_statements() {
    let room = Room::new();
    room.write("p.json", format!("{:#}", grant("111122223333", "s3:Get*", "arn:aws:s3:::b/*")));
    room.write(
        "r.json",
        json!({
            "principal": "arn:aws:iam::111122223333:role/x",
            "action": "s3:GetObject",
            "resource": "arn:aws:s3:::b/k",
        }),
    );
    assert!(
        room.run("eval p.json --request r.json --account 111122223333")
            .exits(0)
            .stdout
            .starts_with("delegated\n  p.json:4: {")
    );
    room.run("eval p.json --request r.json --account 444455556666").says("allow\n");
    room.write("r.json", json!({ "action": "s3:GetObject", "contxt": {} }));
    room.run("eval p.json --request r.json").exits(2).says("did you mean \"context\"?");
}

#[test]
fn diff_serves_as_a_git_difftool() {
    let mut room = Room::new();
    room.set("PATH", &crate::support::tools::path_with(&[]));
    let git = |arguments: &str| {
        Run::of(room.command("git").args(shlex::split(arguments).unwrap()), "").exits(0)
    };
    room.write("edited.json", allow("s3:GetObject"));
    git("init --quiet");
    git("add edited.json");
    git("-c user.name=test -c user.email=test@example.com commit --quiet -m one");
    room.write("edited.json", allow("s3:Get*"));
    room.write("added.json", allow("sqs:Get*"));
    git("add added.json");
    git("difftool --no-prompt --extcmd 'poldrift diff --fail-on never' HEAD")
        .says("WIDER, BROAD-DATA  edited.json")
        .says("WIDER  added.json");
}

#[test]
fn a_no_break_space_is_named() {
    let room = Room::new();
    room.write("a.json", allow("s3:*"));
    for text in
        ["Version:\u{a0}'2012-10-17'\nStatement: []\n", "Resources:\n  A:\u{a0}b\n  C: !Ref D\n"]
    {
        room.write("b.yaml", text);
        room.run("diff b.yaml b.yaml").exits(2).says("b.yaml:").says("no-break spaces");
    }
}
