//! The kinds that the service table describes: on a scripted AWS that has one of each, and on moto.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::plans::{kept, plan_of};
use crate::support::{Room, Run, fixture, grant, read_json, repository, sealed, tools};

/// The kinds that came after release 0.1.0.
const KINDS: &str = "--kind ami,ami-block,apigateway,backup,codeartifact,dynamodb,ebs-block,\
    ebs-snapshot,ecr-registry,eks,events,glacier,glacier-lock,glue,kinesis,kms-grant,lambda-layer,\
    lambda-url,logs,logs-destination,msk,opensearch,org-delegation,ram,rds-snapshot,\
    s3-access-point,s3-access-point-block,s3-account-block,s3-multi-region,s3express,s3tables,saml,\
    ses,sso,sso-assignment,ssm-document,vpc-endpoint,vpc-endpoint-service";

/// The server ends with its input, and so with the test run.
pub static SCRIPTED: LazyLock<(String, Child)> = LazyLock::new(|| {
    let mut child =
        sealed(tools::python_bin().join("python"), env!("CARGO_TARGET_TMPDIR").as_ref())
            .arg(repository().join("tests/support/scripted_aws.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
    let mut url = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
    (url.trim().to_owned(), child)
});

/// A room whose requests reach the scripted AWS through a server that records them.
fn scripted() -> (Room, Server) {
    let server = Server::start(|request| request.forward(&SCRIPTED.0));
    let mut room = Room::new();
    room.set("AWS_ENDPOINT_URL", &server.url);
    (room, server)
}

fn actions(server: &Server) -> BTreeSet<String> {
    let mut actions: BTreeSet<_> = server.take().iter().map(|request| request.action()).collect();
    actions.remove("sts:GetCallerIdentity");
    actions
}

fn allowed(policy: &Value) -> BTreeSet<String> {
    let statements = policy["Statement"].as_array().unwrap().iter();
    let actions = statements.flat_map(|statement| statement["Action"].as_array().unwrap());
    actions.map(|action| action.as_str().unwrap().to_owned()).collect()
}

const OPENED: [&str; 44] = [
    "ami ami-1 wider external",
    "ami-block images wider deny-lifted",
    "apigateway a1b2 wider public external",
    "backup daily wider public external",
    "codeartifact corp wider public external",
    "codeartifact npm wider public external",
    "dynamodb 2026 wider public external",
    "dynamodb orders wider public external",
    "ebs-block snapshots wider deny-lifted",
    "ebs-snapshot snap-1 wider public external",
    "ecr-registry registry wider public external",
    "eks prod wider external admin",
    "events orders wider public external",
    "glacier archive wider public external",
    "glacier-lock archive wider public external",
    "glue catalog wider public external",
    "kinesis clicks wider public external",
    "kms-grant data wider external",
    "lambda-layer 1 wider public external",
    "lambda-url hook wider public external",
    "logs AWSLogDeliveryWriteDisguise unmanaged public external",
    "logs app wider public external",
    "logs app wider public external",
    "logs-destination central wider public external",
    "msk 7f1c wider public external",
    "opensearch search wider public external",
    "org-delegation policy wider public external",
    "ram 5d3a wider external",
    "rds-snapshot customers wider public external",
    "rds-snapshot ledger wider external",
    "s3-access-point reports wider public external",
    "s3-access-point-block reports wider deny-lifted",
    "s3-account-block account wider deny-lifted",
    "s3-multi-region global wider public external",
    "s3express fast--use1-az4--x-s3 wider public external",
    "s3tables daily wider public external",
    "s3tables lake wider public external",
    "saml idp incomparable admin",
    "ses partner wider public external",
    "ssm-document setup wider public external",
    "sso ps-2222222222222222 wider",
    "sso-assignment ps-2222222222222222 wider",
    "vpc-endpoint vpce-1 wider deny-lifted",
    "vpc-endpoint-service vpce-svc-1 wider public external",
];

#[test]
fn each_kind_is_pulled_found_opened_and_restored() {
    let (mut room, server) = scripted();
    room.run(&format!("pull closed {KINDS}")).exits(0).never_says("warning");
    room.json(&format!("check closed --unmanaged {KINDS}")).finds(&[]).exits(0);

    room.set("AWS_ACCESS_KEY_ID", "opened");
    let check = format!("check closed --unmanaged --prune --fix-script fix.sh {KINDS}");
    let found = room.json(&check).finds(&OPENED).exits(1);
    assert!(found.findings().iter().all(|finding| {
        (finding["status"] == "equivalent") == (finding["witnesses"] == json!([]))
    }));
    room.run(&format!("pull opened {KINDS}")).exits(0);
    room.json("diff closed opened").finds(&OPENED);
    let closing = room.json("diff opened closed").verdicts();
    let not_narrower: Vec<_> = closing.iter().filter(|line| !line.ends_with(" narrower")).collect();
    assert_eq!(
        not_narrower,
        ["logs AWSLogDeliveryWriteDisguise missing", "saml idp incomparable admin"]
    );

    // The AWS CLI accepts every call. A proxy delivers those that have the account in the host.
    let script = room.read("fix.sh");
    // Those are the block of an access point, and the policy that nothing declares.
    assert_eq!(script.matches("by hand").count(), 2, "{script}");
    room.set("HTTP_PROXY", &server.url);
    room.set("NO_PROXY", "");
    // With a custom endpoint, the CLI would first ask for a session on the directory bucket.
    room.set("AWS_S3_DISABLE_EXPRESS_SESSION_AUTH", "true");
    server.take();
    let mut calls = room.command(tools::python_bin().join("python"));
    Run::of(calls.arg(repository().join("tests/support/run_calls.py")).arg("fix.sh"), "").exits(0);
    let calls =
        script.lines().filter(|line| line.starts_with("aws ") || line.starts_with("present="));
    let sent = server.take();
    assert_eq!(sent.len(), calls.count());
    let is_sent =
        |text: &str| sent.iter().any(|request| request.body.replace(' ', "").contains(text));
    assert!(is_sent(r#""expectedRevisionId":"r7""#), "{script}");
    assert!(is_sent(r#""currentVersion":"K3""#), "{script}");
    assert!(is_sent("Action=UpdateSAMLProvider") && is_sent("X509Certificate%3EAAAA"));
    let on_lock = sent.iter().filter(|request| request.path.contains("lock-policy"));
    assert_eq!(Vec::from_iter(on_lock.map(|request| &request.method)), ["DELETE", "POST"]);
}

#[test]
fn the_permissions_are_the_calls_and_a_check_makes_only_its_own() {
    let (room, server) = scripted();
    room.run(&format!("pull all {KINDS}")).exits(0);
    let printed = allowed(&room.run(&format!("permissions {KINDS}")).report());
    let called = actions(&server);
    assert!(called.is_subset(&printed), "{:?}", &called - &printed);
    // IAM tells whose an id is, and the text of an attached policy.
    assert!((&printed - &called).iter().all(|action| action.starts_with("iam:")));

    room.copy_in(room.path("all/111122223333/dynamodb"), "few/dynamodb");
    room.copy_in(room.path("all/111122223333/events"), "few/events");
    room.run("check few").exits(0);
    assert_eq!(
        server.take().len(),
        1 + 3 + 1,
        "the caller, three tables, and one listing of buses"
    );
    for folder in ["all", "few"] {
        room.run(&format!("check {folder}")).exits(0);
        let printed = allowed(&room.run(&format!("permissions {folder}")).report());
        assert!(actions(&server).is_subset(&printed), "{folder}");
    }
}

#[test]
fn no_policy_is_told_from_no_resource() {
    let (room, _server) = scripted();
    for folder in ["dynamodb", "backup"] {
        room.write(&format!("p/{folder}/plain.json"), "null");
        room.write(&format!("p/{folder}/gone.json"), "null");
    }
    room.write("p/events/gone.json", "null");
    room.write("p/logs/policy/gone.json", grant("444455556666", "logs:PutLogEvents", "*"));
    room.write(
        "p/apigateway/a1b2.json",
        grant("444455556666", "execute-api:Invoke", "execute-api:/prod/*"),
    );
    room.json("check p").finds(&[
        "backup gone missing",
        "dynamodb gone missing",
        "events gone missing",
        "logs gone narrower",
    ]);
}

#[test]
fn a_reply_that_lacks_its_list_is_no_empty_list() {
    let server = Server::start(|request| match request.action().as_str() {
        "kms:ListGrants" | "events:ListEventBuses" => Reply::new(200, &[], "{}"),
        _ => request.forward(&SCRIPTED.0),
    });
    let mut room = Room::new();
    room.set("AWS_ENDPOINT_URL", &server.url);
    for kind in ["kms-grant", "events"] {
        room.run(&format!("pull {kind} --kind {kind}")).exits(2).says("is malformed");
    }
}

fn table(account: &Account) -> String {
    let table = json!({
        "TableName": "orders",
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [{ "AttributeName": "id", "KeyType": "HASH" }],
        "AttributeDefinitions": [{ "AttributeName": "id", "AttributeType": "S" }],
    });
    account.get("dynamodb.create_table", table, "/TableDescription/TableArn")
}

#[test]
fn a_table_on_moto_is_pulled_checked_planned_and_restored() {
    let account = Account::new();
    let (room, arn) = (account.room(), table(&account));
    let policy = |principal| grant(principal, "dynamodb:GetItem", &arn).to_string();
    let put = |principal| {
        account.call(
            "dynamodb.put_resource_policy",
            json!({ "ResourceArn": arn, "Policy": policy(principal) }),
        )
    };
    put("444455556666");
    room.run("pull policies --kind dynamodb").exits(0);
    room.run("permissions policies").says("dynamodb:GetResourcePolicy").never_says("ListTables");
    put("*");
    room.json("check policies --fix-script fix.sh")
        .finds(&["dynamodb orders wider public external"]);

    // Only the cloud tells what a new policy resource replaces.
    let created = json!({ "resource_arn": arn, "policy": policy("444455556666") });
    room.write("plan.json", plan_of(&[("aws_dynamodb_resource_policy.p", Value::Null, created)]));
    room.json("plan plan.json").finds(&["dynamodb orders unknown external"]);
    room.json("plan plan.json --live").finds(&["dynamodb orders narrower"]).exits(0);

    Run::of(room.command("sh").arg("fix.sh"), "").exits(0);
    room.json("check policies").finds(&[]).exits(0);
}

#[test]
fn the_role_of_the_first_release_keeps_working() {
    let account = Account::new();
    let (mut room, arn) = (account.room(), table(&account));
    account.call("kms.create_key", json!({}));
    account.topic("alerts", None);
    let old = allowed(&read_json(fixture("stored/v1/permissions.json")));
    let proxy = Server::proxy(move |request| {
        let action = request.action();
        let is_allowed = old.contains(&action) || action.starts_with("sts:");
        (!is_allowed).then(|| request.refusal(403, "AccessDenied"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);

    let pull = room.run("pull policies").exits(0).says("kms-grant (kms:ListGrants)");
    assert_eq!(pull.stderr.matches("dynamodb:ListTables").count(), 1, "{}", pull.stderr);
    room.run("check policies").exits(0).never_says("dynamodb");
    room.run("check policies --unmanaged").exits(0).says("events (events:ListEventBuses)");

    // A table that Terraform declares with no policy does not ask for the kind. A policy does.
    let topic = kept("aws_sns_topic.t", json!({ "name": "alerts" }));
    let bare = kept("aws_dynamodb_table.t", json!({ "name": "orders", "arn": arn }));
    room.write("plan.json", plan_of(&[topic, bare]));
    room.run("check plan.json").exits(0).says("dynamodb (dynamodb:GetResourcePolicy)");
    room.run("check plan.json --against policies")
        .exits(0)
        .says("does not cover these kinds: dynamodb");
    room.write("declared/dynamodb/orders.json", "null");
    room.run("check declared").exits(2).says("may not call dynamodb:GetResourcePolicy");
    room.run("pull asked --kind dynamodb").exits(2);
}
