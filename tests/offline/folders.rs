//! Policy folders, other sources, and the stored formats of every release.

use serde_json::json;

use crate::documents::encodings;
use crate::support::{Room, allow, fixture, grant, policy};

#[test]
fn a_bad_file_is_one_error_and_the_others_are_still_checked() {
    let room = Room::new();
    room.write("policies/s3/broken.json", "{\n  \"Statement\": [\n");
    room.write("policies/s3/fine.yaml", "Statement: []");
    room.write("policies/buckets/misplaced.json", allow("s3:*"));
    room.write("policies/ci.yml", "jobs: {}");
    room.write("live/s3/broken.json", "null");
    room.write("live/s3/fine.json", grant("444455556666", "s3:ListBucket", "*"));
    let run = room
        .json("check policies --against live")
        .exits(2)
        .says("broken.json:3:1")
        .says("maps to no resource");
    run.finds(&["s3 broken error", "file misplaced.json error", "s3 fine wider external"]);
}

#[test]
fn checking_nothing_is_an_error() {
    let room = Room::new();
    room.write("policies/README.md", "nothing here");
    room.write("one.json", allow("s3:*"));
    room.run("check policies").exits(2).says("declare no policy");
    room.run("check absent").exits(2).says("cannot read absent");
    room.run("check one.json").exits(2).says("--resource ARN");
}

#[test]
fn sources_are_united_and_a_real_conflict_is_named() {
    let room = Room::new();
    room.write("one/iam/role/r/inline/a.json", allow("s3:Get*"));
    room.write("two/iam/role/r/inline/b.json", allow("sqs:Get*"));
    room.write("one/iam/policy/p.json", allow("s3:*"));
    room.write("two/iam/policy/p.json", allow("S3:*"));
    ["one", "two"].iter().for_each(|source| room.copy_in(room.path(source), "live"));
    room.json("check one two --against live").finds(&[]);
    room.json("check one --against live").finds(&["identity r wider"]);
    room.write("two/iam/policy/p.json", allow("s3:Get*"));
    room.run("check one two --against live")
        .exits(2)
        .says("one/iam/policy/p.json and two/iam/policy/p.json declare this target differently");
}

#[test]
fn a_setting_limits_exclusiveness_to_what_is_marked() {
    let room = Room::new();
    room.copy_in(fixture("terraform/aws/estate/plan-noop.json"), "plan.json");
    for role in ["ci", "locked"] {
        room.write(&format!("live/123456789012/iam/role/{role}/inline/extra.json"), allow("*"));
    }
    let extras = || {
        room.json("check plan.json --against live --kind identity")
            .findings()
            .iter()
            .filter(|finding| finding["tags"][0] == "admin")
            .count()
    };
    assert_eq!(extras(), 2);
    room.write("poldrift.toml", "exclusive = 'marked'");
    assert_eq!(extras(), 1);
}

#[test]
fn settings_map_files_and_fill_templates_in_any_encoding() {
    let room = Room::new();
    room.write(
        "infra/templates/bucket.json.tpl",
        grant("${owner}", "s3:GetObject", "arn:aws:s3:::b/${aws:username}"),
    );
    room.write(
        "live/s3/b.json",
        grant("111122223333", "s3:GetObject", "arn:aws:s3:::b/${aws:username}"),
    );
    for form in encodings(
        "[variables]\nowner = 111122223333\n[[files]]\npath = \
         'templates/bucket.json.tpl'\nresource = 'arn:aws:s3:::b'\n",
    ) {
        room.write_bytes("infra/poldrift.toml", form);
        room.run("check --config infra/poldrift.toml --against live").exits(0).says("1 in sync");
    }
}

#[test]
fn authorization_details_are_a_snapshot() {
    let room = Room::new();
    let managed = "arn:aws:iam::aws:policy/Everything";
    let role = json!({
        "Arn": "arn:aws:iam::111122223333:role/app/r", "AssumeRolePolicyDocument": policy(json!([])),
        "RolePolicyList": [{ "PolicyName": "own", "PolicyDocument": allow("s3:Get*") }], "AttachedManagedPolicies": [{ "PolicyArn": managed }],
    });
    let versions = json!([{ "IsDefaultVersion": false, "Document": allow("s3:Get*") }, { "IsDefaultVersion": true, "Document": allow("*") }]);
    room.write(
        "details.json",
        json!({
            "UserDetailList": [],
            "RoleDetailList": [role],
            "Policies": [{ "Arn": managed, "PolicyVersionList": versions }],
        }),
    );
    room.write("policies/iam/role/r/inline/own.json", allow("s3:Get*"));
    ["r", "gone"]
        .iter()
        .for_each(|name| room.write(&format!("policies/iam/role/{name}/attached.json"), "[]"));
    room.write("policies/s3/b.json", "null");
    room.json("check policies --against details.json").finds(&[
        "identity r wider admin escalation broad-data",
        "identity gone missing",
        "s3 b error",
    ]);
    room.json("diff details.json details.json").finds(&[]).exits(0);
}

/// These samples are never edited. A new version of a format adds a folder.
#[test]
fn what_version_1_stored_still_opens_whole() {
    let room = Room::new();
    room.copy_in(fixture("stored/v1"), "");
    let saved = crate::support::read_json(room.path("report.json"));
    assert_eq!(room.json("report report.json --no-config").exits(1).report(), saved);
    let fingerprints = |findings: &[serde_json::Value]| {
        findings
            .iter()
            .map(|finding| format!("{} {}", finding["status"], finding["fingerprint"]))
            .collect::<Vec<_>>()
    };
    let now = room.json("check policies --against snapshot --unmanaged").exits(1);
    assert_eq!(fingerprints(&now.findings()), fingerprints(saved["findings"].as_array().unwrap()));
    for form in encodings(&room.read("state.json")) {
        room.write_bytes("state.json", form);
        assert_eq!(
            room.run("check policies --against snapshot --unmanaged --state state.json --only-new")
                .exits(0)
                .stdout,
            ""
        );
    }
    for (file, command) in [
        ("report.json", "report report.json"),
        ("snapshot/poldrift-snapshot.json", "check policies --against snapshot"),
    ] {
        let text = room.read(file);
        for form in encodings(&text) {
            room.write_bytes(file, form);
            room.run(command).exits(1);
        }
        room.write(file, text.replacen("\"version\": 1", "\"version\": 2", 1));
        room.run(command).exits(2).says("needs a newer poldrift");
    }
}
