//! `check` against moto, service by service.

use serde_json::{Value, json};

use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, allow, deny, grant, policy};

/// Creates one resource of each further service, each with a policy for its owner, and declares the same.
pub fn more_services(account: &Account, room: &Room, principal: &str) {
    let text = |action: &str| grant(principal, action, "*").to_string();
    let queue = account.get("sqs.create_queue", json!({ "QueueName": "jobs" }), "/QueueUrl");
    account.call(
        "sqs.set_queue_attributes",
        json!({ "QueueUrl": queue, "Attributes": { "Policy": text("sqs:SendMessage") } }),
    );
    let key = account.get(
        "kms.create_key",
        json!({ "Policy": text("kms:Decrypt") }),
        "/KeyMetadata/KeyId",
    );
    account.call("ecr.create_repository", json!({ "repositoryName": "team/app" }));
    account.call(
        "ecr.set_repository_policy",
        json!({ "repositoryName": "team/app", "policyText": text("ecr:BatchGetImage") }),
    );
    account.call("secretsmanager.create_secret", json!({ "Name": "db/main", "SecretString": "x" }));
    account.call(
        "secretsmanager.put_resource_policy",
        json!({ "SecretId": "db/main", "ResourcePolicy": text("secretsmanager:GetSecretValue") }),
    );
    let role = account.role("runner")["Arn"].take();
    let code =
        json!({ "ImageUri": format!("{}.dkr.ecr.us-east-1.amazonaws.com/team/app:1", account.id) });
    account.call(
        "lambda.create_function",
        json!({ "FunctionName": "fn", "Role": role, "PackageType": "Image", "Code": code }),
    );
    account.call(
        "lambda.add_permission",
        json!({
            "FunctionName": "fn",
            "StatementId": "s",
            "Action": "lambda:InvokeFunction",
            "Principal": principal,
        }),
    );
    account.call(
        "iam.create_open_id_connect_provider",
        json!({
            "Url": "https://id.example.com",
            "ClientIDList": ["b", "a"],
            "ThumbprintList": ["0".repeat(40)],
        }),
    );
    let declared = |action: &str| grant(&account.root(), action, "*");
    room.write("policies/sqs/jobs.json", declared("sqs:SendMessage"));
    room.write(&format!("policies/kms/{key}.json"), declared("kms:Decrypt"));
    room.write("policies/ecr/team%2Fapp.json", declared("ecr:BatchGetImage"));
    room.write(
        "policies/secret/us-east-1/db%2Fmain.json",
        declared("secretsmanager:GetSecretValue"),
    );
    room.write(
        "policies/lambda/fn.json",
        grant(
            &account.root(),
            "lambda:InvokeFunction",
            &format!("arn:aws:lambda:us-east-1:{}:function:fn", account.id),
        ),
    );
    room.write("policies/iam/oidc/id.example.com.json", json!(["a", "b"]));
}

#[test]
fn rewritten_twins_are_quiet_and_real_edits_are_not() {
    let (account, oai) = (Account::new(), |id: &str| {
        format!("arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity {id}")
    });
    let room = account.room();
    let file_system = account.call("efs.create_file_system", json!({ "CreationToken": "t" }));
    let (id, topic) =
        (file_system["FileSystemId"].as_str().unwrap(), account.topic("alerts", None));
    let insecure = |value: Value| {
        json!({
            "Effect": "Deny",
            "Principal": { "AWS": "*" },
            "Action": "*",
            "Condition": { "Bool": { "aws:SecureTransport": value } },
        })
    };
    let readers = |ids: &[&str]| {
        json!({
            "Effect": "Allow",
            "Principal": { "AWS": ids.iter().map(|id| oai(id)).collect::<Vec<_>>() },
            "Action": "s3:GetObject",
            "Resource": "arn:aws:s3:::twins/*",
        })
    };
    let keep = json!({
        "Effect": "Deny",
        "Principal": "*",
        "Action": "s3:DeleteBucket",
        "Resource": "arn:aws:s3:::twins",
    });
    let publish = |action: &str, owner: Value| {
        policy(
            json!([{ "Effect": "Allow", "Principal": { "AWS": "*" }, "Action": action, "Resource": topic, "Condition": { "StringEquals": { "AWS:SourceOwner": owner } } }]),
        )
    };
    room.write(&format!("policies/efs/{id}.json"), policy(json!([insecure(json!(["false"]))])));
    room.write("policies/s3/twins.json", policy(json!([readers(&["E1", "E2"]), keep])));
    room.write("policies/sns/alerts.json", publish("sns:Publish", json!([account.id])));
    room.write("policies/iam/role/app/inline/own.json", allow("s3:Get*"));

    let put_file_system = |value: &str| {
        let mut stored = insecure(json!(value));
        (stored["Sid"], stored["Resource"]) =
            (json!("efs-statement-1"), file_system["FileSystemArn"].clone());
        account.call(
            "efs.put_file_system_policy",
            json!({ "FileSystemId": id, "Policy": policy(json!([stored])).to_string() }),
        );
    };
    put_file_system("false");
    account.bucket("twins", Some(&policy(json!([keep, readers(&["E2", "E1"])]))));
    account.topic("alerts", Some(&publish("SNS:Publish", json!(account.id))));
    account.role("app");
    account.inline("app", "own", &allow("s3:get*"));
    room.run("check policies").exits(0).says("4 in sync (4 of them differ only in spelling)");
    room.run("check policies --show-spelling").exits(0).says("efs-statement-1");

    put_file_system("true");
    account.bucket("twins", Some(&policy(json!([keep, readers(&["E1"])]))));
    account.topic("alerts", Some(&publish("sns:*", json!(account.id))));
    account.inline("app", "own", &allow("s3:*"));
    let efs = format!("efs {id} incomparable deny-lifted");
    room.json("check policies").exits(1).finds(&[
        &efs,
        "s3 twins narrower",
        "sns alerts wider admin",
        "identity app wider admin escalation",
    ]);
    room.run("check policies --fail-on never").exits(0);
    room.run("check policies --fail-on wider --kind s3").exits(0);
    room.run("check policies/s3/twins.json --resource arn:aws:s3:::twins")
        .exits(1)
        .says("NARROWER");
}

#[test]
fn no_policy_and_no_resource_are_different_results() {
    let account = Account::new();
    let room = account.room();
    let id =
        account.get("efs.create_file_system", json!({ "CreationToken": "t" }), "/FileSystemId");
    account.bucket("bare", None);
    account.topic("plain", None);
    room.write(
        &format!("policies/efs/{id}.json"),
        grant(&account.root(), "elasticfilesystem:ClientMount", "*"),
    );
    room.write("policies/s3/bare.json", grant(&account.root(), "s3:ListBucket", "*"));
    room.write("policies/sns/plain.json", "null");
    let absent = ["s3", "sns", "sqs", "ecr", "secret", "lambda"];
    absent.iter().for_each(|kind| room.write(&format!("policies/{kind}/absent.json"), "null"));
    room.write("policies/iam/role/absent/trust.json", Account::trust());
    let run = room.json("check policies").exits(1);
    assert_eq!(
        run.verdicts().iter().filter(|verdict| verdict.ends_with(" absent missing")).count(),
        absent.len() + 1,
        "{:?}",
        run.verdicts()
    );
    assert_eq!(
        [&run.finding("s3", "bare")["status"], &run.finding("sns", "plain")["status"]],
        ["narrower", "equivalent"]
    );
    assert!(run.finding("efs", &id)["notes"].to_string().contains("open to every client"));
}

#[test]
fn the_further_services_are_read() {
    let (same, other) = (Account::new(), Account::new());
    let room = same.room();
    more_services(&same, &room, &same.root());
    room.json("check policies").finds(&[]).exits(0);
    let room = other.room();
    more_services(&other, &room, "*");
    let verdicts = room.json("check policies").exits(1).verdicts();
    assert_eq!(
        verdicts.iter().filter(|verdict| verdict.ends_with("wider public external")).count(),
        5,
        "{verdicts:?}"
    );
    other.call(
        "lambda.create_alias",
        json!({ "FunctionName": "fn", "Name": "live", "FunctionVersion": "$LATEST" }),
    );
    room.run("pull snapshot --kind lambda").exits(0);
    assert!(room.path(&format!("snapshot/{}/lambda/us-east-1/fn%3Alive.json", other.id)).exists());
}

#[test]
fn attachments_are_exclusive_and_each_difference_is_named() {
    let account = Account::new();
    let room = account.room();
    let fence = account.get(
        "iam.create_policy",
        json!({
            "PolicyName": "fence",
            "Path": "/team/",
            "PolicyDocument": allow("s3:*").to_string(),
        }),
        "/Policy/Arn",
    );
    account.role("app");
    account.call("iam.attach_role_policy", json!({ "RoleName": "app", "PolicyArn": fence }));
    account.call("iam.create_group", json!({ "GroupName": "ops" }));
    account.call(
        "iam.put_group_policy",
        json!({
            "GroupName": "ops",
            "PolicyName": "all",
            "PolicyDocument": allow("ec2:Describe*").to_string(),
        }),
    );
    account.call("iam.create_user", json!({ "UserName": "bot" }));
    account.call("iam.add_user_to_group", json!({ "UserName": "bot", "GroupName": "ops" }));
    room.write("policies/iam/policy/fence.json", allow("s3:*"));
    room.write("policies/iam/role/app/attached.json", json!([fence]));
    room.write("policies/iam/role/app/boundary.json", json!(fence));
    room.write("policies/iam/user/bot/groups.json", "[]");
    let in_bulk = room
        .json("check policies")
        .finds(&["identity app wider deny-lifted", "identity bot wider"]);
    assert_eq!(in_bulk.finding("identity", "role/app")["witnesses"][0]["source"], "boundary fence");
    assert_eq!(
        in_bulk.finding("identity", "user/bot")["witnesses"][0]["source"],
        "inline policy all of group ops"
    );

    let mut room = room;
    let no_bulk = Server::proxy(|request| {
        (request.action() == "iam:GetAccountAuthorizationDetails")
            .then(|| request.refusal(403, "AccessDenied"))
    });
    let listed = room.json("check policies --unmanaged --kind identity,trust");
    room.set("AWS_ENDPOINT_URL", &no_bulk.url);
    assert_eq!(room.json("check policies").findings(), in_bulk.findings());
    assert_eq!(
        room.json("check policies --unmanaged --kind identity,trust").verdicts(),
        listed.verdicts()
    );
    assert!(no_bulk.has_seen(|request| request.action() == "iam:ListGroupsForUser"));
}

#[test]
fn unmanaged_lists_what_is_declared_nowhere_but_not_what_aws_keeps() {
    let account = Account::new();
    let room = account.room();
    account.bucket("declared-one", None);
    account.bucket("stray-open", Some(&grant("*", "s3:GetObject", "arn:aws:s3:::stray-open/*")));
    account.bucket("stray-acl", None);
    account.call("s3.put_bucket_acl", json!({ "Bucket": "stray-acl", "ACL": "public-read" }));
    account.topic("default", None);
    account.call("kms.create_key", json!({}));
    for (name, path) in [
        ("linked", "/aws-service-role/x.amazonaws.com/"),
        ("sso", "/aws-reserved/sso.amazonaws.com/"),
    ] {
        account.call(
            "iam.create_role",
            json!({
                "RoleName": name,
                "Path": path,
                "AssumeRolePolicyDocument": Account::trust().to_string(),
            }),
        );
    }
    room.write("policies/s3/declared-one.json", "null");
    room.json("check policies").exits(0);
    room.json("check policies --unmanaged").exits(1).finds(&[
        "s3 stray-open unmanaged public external",
        "s3-access stray-acl unmanaged public external",
    ]);
}

#[test]
fn ids_are_looked_up() {
    let account = Account::new();
    let mut room = account.room();
    let role = account.role("reader");
    let read = |principal: &Value| {
        grant(principal.as_str().unwrap(), "s3:ListBucket", "arn:aws:s3:::by-id")
    };
    room.write("policies/s3/by-id.json", read(&role["Arn"]));
    account.bucket("by-id", Some(&read(&role["RoleId"])));
    room.run("check policies").exits(0);
    account.call("iam.delete_role", json!({ "RoleName": "reader" }));
    room.run("check policies").exits(1).says("is a deleted principal");

    let origin = "<CloudFrontOriginAccessIdentityList><Marker/><MaxItems>1</MaxItems><IsTruncated>false</\
         IsTruncated><Quantity>1</Quantity><Items><CloudFrontOriginAccessIdentitySummary><Id>E1</\
         Id><S3CanonicalUserId>abc123</S3CanonicalUserId><Comment/></\
         CloudFrontOriginAccessIdentitySummary></Items></CloudFrontOriginAccessIdentityList>";
    let proxy = Server::proxy(move |request| match request.signed_for().1 {
        "cloudfront" => Some(Reply::new(200, &[], origin)),
        "iam" => Some(request.refusal(403, "AccessDenied")),
        _ => None,
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.json("check policies")
        .exits(1)
        .finds(&["s3 by-id undecided"])
        .says("could not be looked up");
    let mut by_canonical_id = read(&json!(""));
    by_canonical_id["Statement"][0]["Principal"] = json!({ "CanonicalUser": "abc123" });
    room.write("policies/s3/by-id.json", by_canonical_id);
    account.bucket(
        "by-id",
        Some(&read(&json!("arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1"))),
    );
    room.run("check policies").exits(0);
}

#[test]
fn a_bucket_is_read_in_its_own_region_and_filters_come_before_requests() {
    let account = Account::new();
    let mut room = account.room();
    account.bucket("far-away", None);
    room.write("policies/s3/far-away.json", "null");
    room.write("policies/iam/role/skipped/inline/own.json", deny("*"));
    let proxy = Server::proxy(|request| {
        let moved = || {
            Reply::new(
                301,
                &[("x-amz-bucket-region", "eu-north-1")],
                "<Error><Code>PermanentRedirect</Code></Error>",
            )
        };
        (request.signed_for() == ("us-east-1", "s3")).then(moved)
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url.replace("127.0.0.1", "localhost"));
    room.run("check policies --target 'far-*'").exits(0);
    let requests: Vec<_> = proxy
        .take()
        .iter()
        .map(|request| format!("{} {}", request.action(), request.signed_for().0))
        .collect();
    assert_eq!(
        requests,
        [
            "sts:GetCallerIdentity us-east-1",
            "s3:GetBucketPolicy us-east-1",
            "s3:GetBucketPolicy eu-north-1"
        ]
    );
}
