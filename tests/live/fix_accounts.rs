//! The fix script in an organization, and where a step fails or needs another first. It is run by
//! a real shell and the real AWS CLI.

use serde_json::{Value, json};

use crate::organization::Organization;
use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, Run, allow, deny, grant, policy};

fn run_script(room: &Room, arguments: &[&str]) -> Run {
    Run::of(room.command("sh").arg("fix.sh").args(arguments), "")
}

#[test]
fn each_account_and_the_organization_get_their_own_steps() {
    let mut org = Organization::new();
    let (member, scp) = (Account::with_id(&org.member), org.policy("guard", &deny("ec2:*")));
    member.bucket("in-member", None);
    org.room.run("pull policies --organization --assume-role Admin --kind s3,scp").exits(0);
    let drift = |org: &Organization| {
        let weaker = json!({ "PolicyId": scp, "Content": deny("ec2:RunInstances").to_string() });
        org.account.call("organizations.update_policy", weaker);
        member.bucket("in-member", Some(&grant("*", "s3:GetObject", "arn:aws:s3:::in-member/*")));
    };
    drift(&org);
    org.room.run("check policies --fix-script fix.sh").exits(1);

    org.room.set("AWS_ACCESS_KEY_ID", &member.key);
    let skipped = format!("Skipped account {}", org.account.id);
    run_script(&org.room, &[]).exits(1).says(&skipped).says("1 restored, 0 failed, 1 skipped");
    org.room.set("AWS_ACCESS_KEY_ID", &org.account.key);
    org.room.json("check policies --kind s3").finds(&[]);

    // From the account that read the others, it assumes the role that they were read through.
    drift(&org);
    let proxy = Server::proxy(|_| None);
    org.room.set("AWS_ENDPOINT_URL", &proxy.url);
    run_script(&org.room, &[]).exits(0).says("2 restored, 0 failed, 0 skipped");
    assert!(proxy.has_seen(|request| request.body.contains("role%2FAdmin")));
    let in_member = proxy.take().into_iter().find(|request| request.method == "DELETE").unwrap();
    assert_ne!(in_member.key(), org.account.key);
    org.room.run("check policies").exits(0);

    drift(&org);
    org.room.set("AWS_ACCESS_KEY_ID", &Account::new().key);
    run_script(&org.room, &["--assume-role", "Writer"]).exits(0);
    assert!(proxy.has_seen(|request| request.body.contains("role%2FWriter")));
    org.room.set("AWS_ACCESS_KEY_ID", &org.account.key);
    org.room.run("check policies").exits(0);
}

#[test]
fn a_failed_step_stops_only_what_depends_on_it() {
    let mut org = Organization::new();
    org.account.topic("open", Some(&grant("*", "sns:Publish", "*")));
    org.room.write("policies/sns/open.json", "null");
    org.room.write("policies/scp/policy/only-s3.json", allow("s3:*"));
    org.room.write(&format!("policies/scp/target/{}.json", org.unit), json!(["only-s3"]));
    org.room.run("check policies --fix-script fix.sh").exits(1);
    let proxy = Server::proxy(|request| {
        (request.action() == "organizations:CreatePolicy")
            .then(|| request.refusal(400, "AccessDeniedException"))
    });
    org.room.set("AWS_ENDPOINT_URL", &proxy.url);
    run_script(&org.room, &[]).exits(1).says("Failed: ").says("1 restored, 2 failed, 0 skipped");
    assert!(!proxy.has_seen(|request| request.action().ends_with("tachPolicy")));
    org.room.run("check policies --kind sns").exits(0);
}

#[test]
fn a_policy_with_five_versions_gets_room_first() {
    let account = Account::new();
    let room = account.room();
    let first = json!({ "PolicyName": "full", "PolicyDocument": allow("*").to_string() });
    let arn = account.get("iam.create_policy", first, "/Policy/Arn");
    for _ in 2..=5 {
        let version = json!({ "PolicyArn": arn, "PolicyDocument": allow("s3:*").to_string() });
        account.call("iam.create_policy_version", version);
    }
    room.write("policies/iam/policy/full.json", allow("s3:GetObject"));
    room.run("check policies --fix-script fix.sh").exits(1);
    run_script(&room, &[]).exits(0);
    room.run("check policies").exits(0);
    let reply = account.call("iam.list_policy_versions", json!({ "PolicyArn": arn }));
    let versions = reply["Versions"].as_array().unwrap().iter();
    let ids: Vec<_> = versions.map(|version| version["VersionId"].as_str().unwrap()).collect();
    assert_eq!(ids, ["v1", "v3", "v4", "v5", "v6"], "the one that was in force stays");
}

#[test]
fn roles_are_made_before_the_policies_that_name_them() {
    let account = Account::new();
    let mut room = account.room();
    let role = |name: &str| format!("arn:aws:iam::{}:role/{name}", account.id);
    account.bucket("names-a-role", None);
    room.write(
        "policies/s3/names-a-role.json",
        grant(&role("a"), "s3:ListBucket", "arn:aws:s3:::names-a-role"),
    );
    let trusts_b = json!([{ "Effect": "Allow", "Principal": { "AWS": role("b") }, "Action": "sts:AssumeRole" }]);
    room.write("policies/iam/role/a/trust.json", policy(trusts_b));
    room.write("policies/iam/role/a/inline/own.json", allow("s3:ListBucket"));
    room.write("policies/iam/role/b/trust.json", Account::trust());
    room.run("check policies --fix-script fix.sh").exits(1);
    room.write("fix.sh", room.read("fix.sh").replace("sleep 10", "sleep 0"));
    let proxy = Server::proxy(|_| None);
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    run_script(&room, &[]).exits(0);
    let step = |request: &crate::support::http::Request| match request.body.split_once("RoleName=")
    {
        Some((_, name)) => format!("{} {}", request.action(), &name[..1]),
        None => request.action(),
    };
    let steps: Vec<_> = proxy.take().iter().skip(1).map(step).collect();
    assert_eq!(steps[..3], ["iam:CreateRole b", "iam:CreateRole a", "iam:PutRolePolicy a"]);
    assert_eq!(steps.len(), 4, "the bucket comes last");
    room.run("check policies").exits(0);
}

#[test]
fn a_share_is_never_written_into_the_own_policy_of_a_key() {
    let account = Account::new();
    let mut room = account.room();
    let own = grant(&account.root(), "kms:*", "*");
    let key =
        account.get("kms.create_key", json!({ "Policy": own.to_string() }), "/KeyMetadata/KeyId");
    let name = json!({ "KeyId": key, "PolicyName": "default" });
    let share = json!({ "Policy": grant("444455556666", "kms:Decrypt", "*").to_string() });
    let shared = Server::proxy(move |request| {
        request.body.contains("AWS_RAM").then(|| Reply::new(200, &[], &share))
    });
    room.set("AWS_ENDPOINT_URL", &shared.url);
    room.run("pull policies --kind kms").exits(0);
    let file = format!("policies/{}/kms/us-east-1/{key}.json", account.id);
    let marked = room.read(&file);
    // As poldrift 0.1.0 wrote it.
    let unmarked = marked.replace("RamShare1", "");
    assert_ne!(marked, unmarked);

    for (declared, endpoint) in
        [(&marked, &*shared.url), (&unmarked, &*shared.url), (&marked, Account::endpoint())]
    {
        let mut opened = name.clone();
        opened["Policy"] = grant("*", "kms:*", "*").to_string().into();
        account.call("kms.put_key_policy", opened);
        room.write(&file, declared);
        room.set("AWS_ENDPOINT_URL", endpoint);
        room.run("check policies --fix-script fix.sh").exits(1);
        run_script(&room, &[]).exits(0);
        let restored = account.get("kms.get_key_policy", name.clone(), "/Policy");
        assert_eq!(serde_json::from_str::<Value>(&restored).unwrap(), own);
    }
}

#[test]
fn a_client_id_that_is_a_url_stays_text() {
    let account = Account::new();
    let mut room = account.room();
    let provider = json!({ "Url": "https://id.example.com", "ClientIDList": ["a"], "ThumbprintList": ["0".repeat(40)] });
    account.call("iam.create_open_id_connect_provider", provider);
    let page = Server::start(|_| Reply::new(200, &[], "fetched"));
    room.write("policies/iam/oidc/id.example.com.json", json!(["a", page.url]));
    room.run("check policies --fix-script fix.sh").exits(1);
    // moto lacks this call.
    let proxy = Server::proxy(|request| {
        request.body.contains("AddClientID").then(|| crate::traffic::result(request, ""))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    run_script(&room, &[]).exits(0);
    assert!(proxy.has_seen(|request| request.body.contains("ClientID=http%3A%2F%2F127.0.0.1")));
    assert!(page.take().is_empty());
}
