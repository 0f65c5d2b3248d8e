//! `pull`, and the snapshots that it writes.

use serde_json::json;

use crate::support::http::Server;
use crate::support::moto::Account;
use crate::support::{allow, grant};

#[test]
fn pull_then_check_is_clean_and_a_later_edit_shows() {
    let account = Account::new();
    let room = account.room();
    crate::check::more_services(&account, &room, &account.root());
    account
        .bucket("pulled", Some(&grant("*", "s3:GetObject", "arn:aws:s3:::pulled/a%3Ab/${home}")));
    account.call("efs.create_file_system", json!({ "CreationToken": "t" }));
    account.call_in("eu-west-1", "sns.create_topic", json!({ "Name": "far" }));
    account.inline(
        "runner",
        "own",
        &crate::support::policy(
            json!([{ "Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::a%3Ab" }]),
        ),
    );
    account.call(
        "iam.attach_role_policy",
        json!({
            "RoleName": "runner",
            "PolicyArn": "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
        }),
    );
    room.run("pull one --region us-east-1,eu-west-1").exits(0);
    assert!(
        room.read(&format!("one/{}/iam/role/runner/inline/own.json", account.id)).contains("a%3Ab")
    );
    assert!(
        room.read("one/aws/iam/policy/AWSLambdaBasicExecutionRole.json")
            .contains("logs:PutLogEvents")
    );
    // Twelve resources, the account's block, and four settings in each of the two regions.
    assert_eq!(room.json("check one --unmanaged").finds(&[]).exits(0).findings().len(), 21);
    room.json("check policies --against one").finds(&[]).exits(0);

    account.call("iam.delete_role_policy", json!({ "RoleName": "runner", "PolicyName": "own" }));
    account.bucket("pulled-later", Some(&grant("*", "s3:ListBucket", "arn:aws:s3:::pulled-later")));
    room.run("pull two --region us-east-1,eu-west-1").exits(0);
    room.json("diff one two")
        .exits(1)
        .finds(&["identity runner narrower", "s3 pulled-later unmanaged public external"]);
    room.run("pull one --kind identity,s3,s3-access").exits(0);
    room.json("diff one two").finds(&[]);
    assert!(!room.path(&format!("one/{}/iam/role/runner/inline", account.id)).exists());
}

#[test]
fn an_edited_file_is_not_overwritten_unasked() {
    let account = Account::new();
    let room = account.room();
    account.role("app");
    account.inline("app", "own", &allow("s3:Get*"));
    room.run("pull snapshot --kind identity").exits(0);
    let (file, manifest) = (
        format!("snapshot/{}/iam/role/app/inline/own.json", account.id),
        room.read("snapshot/poldrift-snapshot.json"),
    );
    room.write(&file, allow("s3:GetObject"));
    room.write("snapshot/NOTES.md", "mine");
    account.role("later");
    room.run("pull snapshot --kind identity").exits(2).says("inline/own.json").says("--force");
    assert_eq!(
        (room.read(&file), room.read("snapshot/poldrift-snapshot.json")),
        (allow("s3:GetObject").to_string(), manifest)
    );
    assert!(!room.path(&format!("snapshot/{}/iam/role/later", account.id)).exists());
    room.run("pull snapshot --kind identity --force").exits(0);
    assert!(room.read(&file).contains("s3:Get*") && room.read("snapshot/NOTES.md") == "mine");
}

#[test]
fn an_interrupted_update_is_refused_and_then_finished() {
    let account = Account::new();
    let room = account.room();
    account.topic("t", None);
    room.run("pull snapshot --kind sns").exits(0);
    account.topic("u", None);
    room.run("pull next --kind sns").exits(0);
    std::fs::rename(room.path("next"), room.path("snapshot/.poldrift-pull")).unwrap();
    room.run("check snapshot").exits(2).says("interrupted");
    room.run("pull snapshot --kind sns").exits(0);
    room.run("check snapshot").exits(0).says("2 in sync");
}

#[test]
fn what_was_not_read_is_never_taken_for_absent() {
    let account = Account::new();
    let mut room = account.room();
    account.bucket("unread", None);
    let proxy = Server::proxy(|request| {
        (request.action() == "s3:GetBucketPolicy").then(|| request.refusal(403, "AccessDenied"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.run("pull snapshot --kind s3").exits(2).says("s3:GetBucketPolicy");
    ["s3/unread", "s3/absent", "sqs/uncovered"]
        .iter()
        .for_each(|name| room.write(&format!("policies/{name}.json"), "null"));
    room.json("check policies --against snapshot").exits(2).finds(&[
        "s3 unread error",
        "s3 absent missing",
        "sqs uncovered error",
    ]);
}

#[test]
fn names_stay_inside_the_folder_and_apart_on_any_disk() {
    let account = Account::new();
    let room = account.room();
    for name in ["../../escape", "Twin", "twin"] {
        account.call("secretsmanager.create_secret", json!({ "Name": name, "SecretString": "x" }));
    }
    room.run("pull deep/snapshot --kind secret").exits(0);
    let files = walkdir::WalkDir::new(room.path(""))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.depth() == 6);
    let names: Vec<_> = files.map(|entry| entry.file_name().to_str().unwrap().to_owned()).collect();
    assert_eq!(names, ["%2E.%2F..%2Fescape.json", "%54win.json", "twin.json"]);
    room.run("check deep/snapshot").exits(0).says("3 in sync");
}
