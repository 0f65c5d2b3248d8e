//! Where AWS, by its documents and its users' reports, answers otherwise than moto does.

use serde_json::json;

use crate::services::SCRIPTED;
use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::{Room, grant};
use crate::traffic::result;

/// A room on the scripted AWS, whose replies the script may replace.
fn scripted(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> (Room, Server) {
    let server = Server::start(move |request| {
        script(request).unwrap_or_else(|| request.forward(&SCRIPTED.0))
    });
    let mut room = Room::new();
    room.set("AWS_ENDPOINT_URL", &server.url);
    (room, server)
}

fn ok(body: impl ToString) -> Option<Reply> {
    Some(Reply::new(200, &[], body))
}

fn denied(request: &Request, reason: &str) -> Option<Reply> {
    let message = format!("User: u is not authorized to perform: {} {reason}", request.action());
    Some(request.refusal_saying(403, "AccessDeniedException", &message))
}

#[test]
fn backup_denies_a_vault_that_is_not_there() {
    let (room, _server) = scripted(|request| match request.action().as_str() {
        "backup:GetBackupVaultAccessPolicy" => denied(request, ""),
        _ => None,
    });
    room.write("p/backup/gone.json", "null");
    room.json("check p").finds(&["backup gone missing"]).exits(1);
    room.write("p/backup/daily.json", "null");
    room.json("check p").finds(&["backup daily error", "backup gone missing"]).says("denied");
}

#[test]
fn identity_center_is_read_by_its_delegate_and_in_its_primary_region() {
    for (is_delegate, expected) in [(true, "Pulled 4 files"), (false, "Pulled 0 files")] {
        let (room, _server) = scripted(move |request| match request.action().as_str() {
            "sso:ListInstances" => ok(json!({ "Instances": [{
                "InstanceArn": "arn:aws:sso:::instance/ssoins-1111111111111111",
                "OwnerAccountId": "444455556666",
                "PrimaryRegion": "us-east-1",
            }] })),
            "sso:ListPermissionSets" if !is_delegate => denied(request, ""),
            _ => None,
        });
        let pull = room.run("pull p --kind sso,sso-assignment --region us-east-1,eu-west-1");
        pull.exits(0).says(expected).never_says("warning");
        assert_eq!(room.path("p/111122223333/sso/us-east-1").exists(), is_delegate);
        assert!(!room.path("p/111122223333/sso/eu-west-1").exists());
    }
}

#[test]
fn a_region_without_a_service_has_none_of_its_resources() {
    let (mut room, _server) = scripted(|_| None);
    room.run("pull since --kind codeartifact --region us-west-1").exits(0).says("Pulled 2 files");

    room.set("AWS_ENDPOINT_URL_CODEARTIFACT", "http://127.0.0.1:9");
    let pull = room.run("pull none --kind codeartifact --region us-west-1");
    pull.exits(0).says("Pulled 0 files").never_says("warning");
    room.run("check since").exits(2).says("the region may not have this service");
    room.run("pull down --kind codeartifact --region us-east-1").exits(2).says("cannot reach");
}

#[test]
fn ec2_is_asked_in_pages() {
    let (room, _server) = scripted(|request| {
        if request.action() != "ec2:DescribeSnapshots" || request.body.contains("NextToken=more") {
            return None;
        }
        assert!(request.body.contains("MaxResults=1000"), "{}", request.body);
        let page = "<snapshotSet/><nextToken>more</nextToken>";
        ok(format!("<DescribeSnapshotsResponse>{page}</DescribeSnapshotsResponse>"))
    });
    room.run("pull p --kind ebs-snapshot").exits(0).says("Pulled 1 file");
}

#[test]
fn a_scheduled_backup_counts_only_while_it_is_shared() {
    let (room, _server) = scripted(|request| match request.action().as_str() {
        "ec2:DescribeSnapshots" => {
            let tags = "<tagSet><item><key>aws:backup:source-resource</key></item></tagSet>";
            let item = |id| {
                format!(
                    "<item><snapshotId>{id}</snapshotId><ownerId>111122223333</ownerId>{tags}</item>"
                )
            };
            let set = format!("<snapshotSet>{}{}</snapshotSet>", item("closed"), item("shared"));
            ok(format!("<DescribeSnapshotsResponse>{set}</DescribeSnapshotsResponse>"))
        }
        "ec2:DescribeSnapshotAttribute" if request.body.contains("closed") => {
            let name = "DescribeSnapshotAttributeResponse";
            ok(format!("<{name}><createVolumePermission/></{name}>"))
        }
        _ => None,
    });
    room.run("pull p --kind ebs-snapshot").exits(0).says("Pulled 1 file");
    room.write("own/ebs-snapshot/closed.json", "[]");
    room.json("check own --unmanaged --kind ebs-snapshot")
        .finds(&["ebs-snapshot shared unmanaged external"]);
}

#[test]
fn a_listed_version_takes_one_call() {
    let (room, server) = scripted(|request| match request.action().as_str() {
        "lambda:ListFunctions" => {
            let version = |name| json!({ "FunctionName": "hook", "Version": name });
            ok(json!({ "Functions": (["$LATEST", "$LATEST.PUBLISHED", "1"].map(version)) }))
        }
        "lambda:GetPolicy" => Some(request.refusal(404, "ResourceNotFoundException")),
        _ => None,
    });
    room.run("pull p --kind lambda").exits(0).says("Pulled 4 files");
    assert_eq!(server.take().len(), 3 + 4, "the caller, two listings, and each policy");
}

#[test]
fn a_denial_of_a_later_kind_keeps_its_reason() {
    let account = Account::new();
    let mut room = account.room();
    let mut deny = |action: &'static str, reason: &'static str, command: &str| {
        let proxy = Server::proxy(move |request| match request.action().as_str() {
            "dynamodb:ListTables" => ok(json!({ "TableNames": ["orders"] })),
            own if own == action => denied(request, reason),
            _ => None,
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        room.run(command)
    };
    let read = "dynamodb:GetResourcePolicy";
    deny(read, "with an explicit deny in a service control policy", "pull a --timeout 300")
        .exits(0)
        .says("a service control policy denies")
        .never_says("poldrift permissions");
    // Whoever opens a table may also shut its auditors out.
    deny(read, "with an explicit deny in a resource-based policy", "pull b --timeout 300")
        .exits(2)
        .says("resource's own policy");
    let with_code = "because no permissions boundary allows it. Encoded authorization failure: XyZ";
    deny("ec2:DescribeImages", with_code, "pull c --kind ami").says("boundary").never_says("XyZ");
}

#[test]
fn a_denied_region_is_one_message_for_all_kinds() {
    let mut room = Account::new().room();
    let proxy = Server::proxy(|request| match request.signed_for().0 {
        "eu-west-3" => denied(request, "with an explicit deny in a service control policy"),
        _ => None,
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    let pull = room.run("pull p --region us-east-1,eu-west-3 --timeout 300").exits(2);
    assert_eq!(pull.stderr.matches("service control policy").count(), 1, "{}", pull.stderr);
}

#[test]
fn a_finding_says_what_a_denied_side_call_leaves_open() {
    let account = Account::new();
    let mut room = account.room();
    let key = account.get("kms.create_key", json!({}), "/KeyMetadata/KeyId");
    account.call("secretsmanager.create_secret", json!({ "Name": "db", "SecretString": "x" }));
    room.run("pull p --kind kms,secret").exits(0);
    let proxy = Server::proxy(|request| match request.action().as_str() {
        "kms:DescribeKey" | "secretsmanager:ListResourcePolicies" => denied(request, ""),
        _ => None,
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.json("check p").exits(0).says("pending deletion is not known").says("default and AWS_RAM");

    let open = grant("*", "kms:Decrypt", "*").to_string();
    account.call(
        "kms.put_key_policy",
        json!({ "KeyId": key, "PolicyName": "default", "Policy": open }),
    );
    room.run("check p").exits(1).says("PUBLIC");
}

#[test]
fn a_reply_may_lack_what_its_model_calls_optional() {
    let (room, server) = scripted(|request| match request.action().as_str() {
        "iam:GetAccountAuthorizationDetails" => Some(result(request, "<RoleDetailList/>")),
        "s3:GetBucketAcl" => {
            ok("<AccessControlPolicy><Owner><ID>1</ID></Owner></AccessControlPolicy>")
        }
        "s3:GetBucketPublicAccessBlock" => ok("<PublicAccessBlockConfiguration/>"),
        "kms:GetKeyPolicy" => ok(json!({ "Policy": grant("*", "kms:Sign", "*").to_string() })),
        "kms:DescribeKey" => ok("{}"),
        _ => None,
    });
    room.run("pull roles --kind trust").exits(0);
    assert_eq!(server.take().len(), 2);
    room.write("p/s3-access/b.json", json!({ "Grants": [] }));
    room.write("p/kms/k.json", grant("*", "kms:Sign", "*"));
    room.json("check p").exits(0).says("pending deletion is not known");
}

#[test]
fn a_partial_pull_previews_no_audit() {
    let account = Account::new();
    let room = account.room();
    account.topic("alerts", None);
    room.run("pull p --kind sns").exits(0).says("audit");
    room.run("pull p --kind sns --target alerts").exits(0).never_says("audit");
}
