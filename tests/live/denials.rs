//! Roles that may not do everything, and what is said when AWS refuses.

use serde_json::{Value, json};

use crate::organization::Organization;
use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, deny};

/// Matches the actions that one of AWS's managed policies allows, as moto has it.
fn allowed_by(account: &Account, name: &str) -> regex::RegexSet {
    let arn = format!("arn:aws:iam::aws:policy/{name}");
    let version =
        account.get("iam.get_policy", json!({ "PolicyArn": arn }), "/Policy/DefaultVersionId");
    let reply =
        account.call("iam.get_policy_version", json!({ "PolicyArn": arn, "VersionId": version }));
    let statements = reply["PolicyVersion"]["Document"]["Statement"].as_array().unwrap().iter();
    let actions =
        statements.filter(|statement| statement["Effect"] == "Allow").flat_map(|statement| {
            statement["Action"]
                .as_array()
                .map_or(std::slice::from_ref(&statement["Action"]), Vec::as_slice)
        });
    let pattern =
        |action: &Value| format!("(?i-u)^{}$", action.as_str().unwrap().replace('*', r"\w*"));
    regex::RegexSet::new(actions.map(pattern).chain(["^sts:".to_owned()])).unwrap()
}

#[test]
fn the_managed_policies_of_auditors_are_enough() {
    let mut org = Organization::new();
    crate::check::more_services(&org.account, &org.room, "*");
    org.account.bucket("audited", None);
    org.account.topic("t", None);
    org.account.call("efs.create_file_system", json!({ "CreationToken": "t" }));
    let alias = json!({ "FunctionName": "fn", "Name": "live", "FunctionVersion": "$LATEST" });
    org.account.call("lambda.create_alias", alias);
    org.attach(&org.policy("guard", &deny("ec2:*")), &org.unit);
    org.room.write("policies/sqs/absent.json", "null");
    org.room.write("policies/lambda/absent.json", "null");
    let commands = ["check policies", "check policies --unmanaged"];
    let expected = commands.map(|command| org.room.json(command).exits(1).verdicts());

    for name in ["SecurityAudit", "ReadOnlyAccess"] {
        let allowed = allowed_by(&org.account, name);
        let proxy = Server::proxy(move |request| {
            (!allowed.is_match(&request.action())).then(|| request.refusal(403, "AccessDenied"))
        });
        org.room.set("AWS_ENDPOINT_URL", &proxy.url);
        assert_eq!(
            commands.map(|command| org.room.json(command).exits(1).verdicts()),
            expected,
            "{name}"
        );
        org.room.run(&format!("pull {name}")).exits(0);
        let is_too_much =
            |action: String| ["sqs:GetQueueUrl", "lambda:GetFunction"].contains(&action.as_str());
        assert!(!proxy.has_seen(|request| is_too_much(request.action())));
    }
}

#[test]
fn a_share_of_a_secret_is_read_without_listing_its_policies() {
    let account = Account::new();
    let mut room = account.room();
    account.call("secretsmanager.create_secret", json!({ "Name": "db", "SecretString": "x" }));
    let shared = crate::support::grant("444455556666", "secretsmanager:GetSecretValue", "*");
    let proxy = Server::proxy(move |request| match request.action().as_str() {
        "secretsmanager:ListResourcePolicies" => {
            Some(request.refusal(400, "AccessDeniedException"))
        }
        _ if request.body.contains("AWS_RAM") => {
            Some(Reply::new(200, &[], json!({ "ResourcePolicy": shared.to_string() })))
        }
        _ => None,
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.write("policies/secret/db.json", "null");
    room.run("check policies")
        .exits(1)
        .says("WIDER, EXTERNAL")
        .says("ListResourcePolicies is denied");
}

#[test]
fn a_denial_keeps_its_reason_and_gets_advice_that_fits() {
    let account = Account::new();
    let mut room = account.room();
    room.write("policies/kms/one.json", "null");
    room.write("policies/kms/two.json", "null");
    for (reason, advice) in [
        ("with an explicit deny in a service control policy", "exempt this role in the SCP"),
        ("with an explicit deny in a resource control policy", "exempt this role in the RCP"),
        ("because no resource-based policy allows the kms:GetKeyPolicy action", "--exclude"),
        (
            "because no permissions boundary allows the kms:GetKeyPolicy action",
            "this role's boundary",
        ),
        ("with an explicit deny in an identity-based policy", "this role's Deny"),
        (
            "because no identity-based policy allows the kms:GetKeyPolicy action",
            "poldrift permissions",
        ),
    ] {
        let proxy = Server::proxy(move |request| {
            let resource = request.body.replace('"', "");
            let message = format!(
                "User: u is not authorized to perform: it on resource: {resource} {reason}"
            );
            (request.signed_for().1 == "kms")
                .then(|| request.refusal_saying(400, "AccessDeniedException", &message))
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        let run = room.json("check policies").exits(2).says(reason).says(advice);
        assert_eq!(run.stdout.contains("poldrift permissions"), advice == "poldrift permissions");
        assert_eq!(run.findings()[0]["notes"], run.findings()[1]["notes"]);
    }
}

#[test]
fn a_wrong_clock_is_not_taken_for_an_expired_login() {
    let date = [("Date", "Mon, 01 Jan 2001 00:00:00 GMT")];
    let skewed = "<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code></Error></ErrorResponse>";
    for server in [
        Server::start(|request| request.refusal(403, "RequestTimeTooSkewed")),
        Server::start(|request| {
            request.refusal_saying(403, "SignatureDoesNotMatch", "Signature expired: 2001 is")
        }),
        Server::start(move |_| Reply::new(403, &date, skewed)),
    ] {
        let mut room = Room::new();
        room.set("AWS_ENDPOINT_URL", &server.url);
        room.run("pull out").exits(2).says("clock is wrong").never_says("log in");
    }
}

#[test]
fn a_locked_key_can_be_excluded_and_is_counted() {
    let account = Account::new();
    let mut room = account.room();
    let [locked, _open] =
        [(); 2].map(|()| account.get("kms.create_key", json!({}), "/KeyMetadata/KeyId"));
    let id = locked.clone();
    let proxy = Server::proxy(move |request| {
        request.body.contains(&id).then(|| request.refusal(400, "AccessDeniedException"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.run("pull first --kind kms").exits(2);
    proxy.take();
    room.run(&format!("pull policies --kind kms --exclude {locked}")).exits(0).says("1 excluded");
    room.write("poldrift.toml", format!("exclude = ['*:key/{locked}']"));
    let report = room.json("check policies --unmanaged --kind kms").exits(0).report();
    let arn = format!("arn:aws:kms:us-east-1:{}:key/{locked}", account.id);
    assert_eq!(report["coverage"]["excluded"], json!([arn]));
    assert!(!proxy.has_seen(|request| request.body.contains(&locked)));

    // The snapshot does not claim that the key is not there.
    room.write(&format!("declared/kms/{locked}.json"), "null");
    room.run("check declared --against policies --no-config").exits(2).says("does not cover");
}

#[test]
fn a_service_that_the_account_cannot_have_is_no_error_unless_it_is_asked_for() {
    let account = Account::new();
    let mut room = account.room();
    let proxy = Server::proxy(|request| match request.signed_for().1 {
        "glacier" => Some(request.refusal(400, "NoLongerSupportedException")),
        "kinesis" => Some(request.refusal(400, "SubscriptionRequiredException")),
        "glue" => Some(request.refusal(403, "OptInRequired")),
        _ => None,
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.run("pull policies --timeout 300")
        .exits(0)
        .says("not offered")
        .says("kinesis in us-east-1");
    room.run("pull policies --kind kinesis").exits(2).says("not offered to this account");
}
