//! A reply is believed only as far as it goes.

use std::collections::BTreeSet;

use serde_json::json;

use crate::organization::Organization;
use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, allow, deny, grant};

const FIRST_KINDS: &str = "s3,s3-access,efs,sns,sqs,kms,ecr,secret,lambda,identity,trust,oidc,scp";

/// Lets moto answer, and changes the body of each reply to one action.
fn tampering(action: &str, change: fn(&str) -> String) -> Server {
    let action = action.to_owned();
    Server::proxy(move |request| {
        (request.action() == action).then(|| request.forward(Account::endpoint()).with_body(change))
    })
}

fn half(body: &str) -> String {
    body[..body.len() / 2].to_owned()
}

fn through(account: &Account, proxy: &Server) -> Room {
    let mut room = account.room();
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room
}

/// One of everything, so that a pull makes every kind of call.
fn estate() -> Organization {
    let org = Organization::new();
    let account = &org.account;
    crate::check::more_services(account, &org.room, "*");
    let bucket = format!("replies-{}", account.id);
    account.bucket(&bucket, Some(&grant("*", "s3:GetObject", &format!("arn:aws:s3:::{bucket}/*"))));
    let block =
        json!({ "Bucket": bucket, "PublicAccessBlockConfiguration": { "BlockPublicAcls": true } });
    account.call("s3.put_public_access_block", block);
    account.call("efs.create_file_system", json!({ "CreationToken": "t" }));
    account.topic("t", None);
    account.inline("runner", "own", &allow("s3:*"));
    org.attach(&org.policy("guard", &deny("ec2:*")), &org.unit);
    org
}

#[test]
fn half_a_reply_or_an_empty_one_is_asked_for_again() {
    let org = estate();
    let command =
        format!("check {} --unmanaged --kind {FIRST_KINDS}", org.room.path("policies").display());
    for bulk_is_denied in [false, true] {
        let report_with = |change: fn(&str) -> String| {
            let seen = std::sync::Mutex::new(BTreeSet::new());
            let proxy = Server::proxy(move |request| {
                if bulk_is_denied && request.action() == "iam:GetAccountAuthorizationDetails" {
                    return Some(request.refusal(403, "AccessDenied"));
                }
                let is_first = seen.lock().unwrap().insert((
                    request.action(),
                    request.path.clone(),
                    request.body.clone(),
                ));
                is_first.then(|| request.forward(Account::endpoint()).with_body(change))
            });
            through(&org.account, &proxy).json(&command).exits(1).report()
        };
        let clean = report_with(str::to_owned);
        assert_eq!(report_with(half), clean);
        assert_eq!(report_with(|_| String::new()), clean);
    }
}

#[test]
fn a_whole_reply_that_lacks_its_content_is_an_error() {
    let org = estate();
    /// Keeps the two outer elements of XML, and nothing of JSON.
    fn hollow(body: &str) -> String {
        let tags = regex::Regex::new(r"<(\w+)").unwrap();
        let names: Vec<_> = tags.captures_iter(body).map(|tag| tag[1].to_owned()).collect();
        match &names[..] {
            [root, result, ..] if result.ends_with("Result") => {
                format!("<{root}><{result}/></{root}>")
            }
            [root, ..] => format!("<{root}/>"),
            [] => "{}".to_owned(),
        }
    }
    let cases = [
        ("s3", "s3:ListAllMyBuckets"),
        ("s3-access", "s3:GetBucketAcl"),
        ("efs", "elasticfilesystem:DescribeFileSystems"),
        ("sns", "sns:ListTopics"),
        ("sns", "sns:GetTopicAttributes"),
        ("sqs", "sqs:GetQueueAttributes"),
        ("kms", "kms:ListKeys"),
        ("ecr", "ecr:DescribeRepositories"),
        ("secret", "secretsmanager:ListSecrets"),
        ("secret", "secretsmanager:GetResourcePolicy"),
        ("lambda", "lambda:ListFunctions"),
        ("lambda", "lambda:ListAliases"),
        ("oidc", "iam:ListOpenIDConnectProviders"),
        ("scp", "organizations:ListPolicies"),
        ("scp", "organizations:ListRoots"),
    ];
    std::thread::scope(|scope| {
        for (kind, action) in cases {
            let account = &org.account;
            scope.spawn(move || {
                let run = through(account, &tampering(action, hollow))
                    .run(&format!("pull out --kind {kind}"));
                run.says(&format!("the reply to {action} is malformed")).exits(2);
            });
        }
    });
}

#[test]
fn half_an_acl_hides_no_grant() {
    let account = Account::new();
    account.bucket("half-acl", None);
    account.call("s3.put_bucket_acl", json!({ "Bucket": "half-acl", "ACL": "public-read" }));
    let up_to_the_owner: fn(&str) -> String =
        |body| body[..body.find("</Grant>").unwrap() + 8].to_owned();
    let nameless: fn(&str) -> String = |body| body.replace("URI>", "Other>");
    for change in [up_to_the_owner, nameless] {
        let room = through(&account, &tampering("s3:GetBucketAcl", change));
        room.write("policies/s3-access/half-acl.json", json!({ "Grants": [] }));
        room.json("check policies").exits(2).finds(&["s3-access half-acl error"]);
    }
}

#[test]
fn a_page_that_promises_more_must_say_where() {
    let account = Account::new();
    let keys = tampering("kms:ListKeys", |_| json!({ "Keys": [], "Truncated": true }).to_string());
    through(&account, &keys).run("pull out --kind kms").exits(2).says("kms:ListKeys is malformed");

    account.role("app");
    let truncated = |body: &str| body.replace("<IsTruncated>false", "<IsTruncated>true");
    let room = through(&account, &tampering("iam:ListAttachedRolePolicies", truncated));
    room.write("policies/iam/role/app/attached.json", "[]");
    room.json("check policies").exits(2).finds(&["identity app error"]);
}

#[test]
fn a_queue_that_is_listed_is_never_missing() {
    let account = Account::new();
    account.call("sqs.create_queue", json!({ "QueueName": "hidden" }));
    let proxy = Server::proxy(|request| {
        (request.action() == "sqs:GetQueueAttributes")
            .then(|| request.refusal(400, "AWS.SimpleQueueService.NonExistentQueue"))
    });
    let room = through(&account, &proxy);
    room.write("policies/sqs/hid.json", "null");
    let run = room.json("check policies --unmanaged --kind sqs").exits(2);
    run.finds(&["sqs hidden error", "sqs hid missing"]).says("how SQS denies access");
}

#[test]
fn a_denied_listing_of_an_organization_deletes_no_file() {
    let mut org = Organization::new();
    let root = org.account.get("organizations.list_roots", json!({}), "/Roots/0/Id");
    let tags = json!({ "Name": "tags", "Description": "", "Type": "TAG_POLICY", "Content": r#"{"tags":{}}"# });
    org.account.call(
        "organizations.enable_policy_type",
        json!({ "RootId": root, "PolicyType": "TAG_POLICY" }),
    );
    org.account.call("organizations.create_policy", tags);
    org.room.run("pull policies --kind org-policy").exits(0);
    let files = |room: &Room| walkdir::WalkDir::new(room.path("policies")).into_iter().count();
    let before = files(&org.room);
    assert!(org.room.read("policies/poldrift-snapshot.json").contains("tags.json"));
    for caller_is_a_member in [false, true] {
        let proxy = Server::proxy(move |request| match request.action().as_str() {
            "organizations:DescribeOrganization" if caller_is_a_member => Some(Reply::new(
                200,
                &[],
                json!({ "Organization": { "MasterAccountId": "999999999999" } }),
            )),
            action if action.starts_with("organizations:List") => {
                Some(request.refusal(400, "AccessDeniedException"))
            }
            _ => None,
        });
        org.room.set("AWS_ENDPOINT_URL", &proxy.url);
        org.room.run("pull policies --kind org-policy").exits(2).says("organizations:ListPolicies");
        assert_eq!(files(&org.room), before);
    }
}

#[test]
fn a_key_that_is_pending_deletion_is_missing() {
    let account = Account::new();
    let room = account.room();
    let key = account.get("kms.create_key", json!({}), "/KeyMetadata/KeyId");
    room.write(&format!("policies/kms/{key}.json"), "null");
    room.run("check policies").exits(0);
    account.call("kms.schedule_key_deletion", json!({ "KeyId": key }));
    room.json("check policies")
        .exits(1)
        .finds(&[&format!("kms {key} missing")])
        .says("scheduled for deletion");
}
