//! Many accounts, shards, partitions and the least permissions.

use std::collections::BTreeSet;

use serde_json::json;

use crate::organization::Organization;
use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::{allow, deny, grant};

/// Two accounts whose ids fall into different shards, each with a role that has drifted.
fn two_accounts(ids: [&str; 2]) -> ([Account; 2], crate::support::Room) {
    let accounts = ids.map(Account::with_id);
    let room = accounts[0].room();
    for account in &accounts {
        account.role("app");
        account.inline("app", "own", &allow("s3:Get*"));
        room.write(
            &format!("policies/{}/iam/role/app/inline/own.json", account.id),
            allow("s3:GetObject"),
        );
    }
    (accounts, room)
}

#[test]
fn other_accounts_are_reached_by_role_or_profile_and_never_by_mistake() {
    let (accounts, room) = two_accounts(["600000000000", "600000000001"]);
    let both = ["identity app wider broad-data"; 2];
    room.json("check policies")
        .exits(2)
        .finds(&["identity app wider broad-data", "identity app error"])
        .says("--assume-role");
    room.run("check policies --account 600000000001")
        .exits(2)
        .says("wrong account")
        .says("600000000000");
    room.json("check policies --assume-role audit").exits(1).finds(&both);
    let profile = |name: &str, account: &Account| {
        format!("[{name}]\naws_access_key_id = {}\naws_secret_access_key = testing\n", account.key)
    };
    room.write(".aws/credentials", profile("one", &accounts[0]) + &profile("two", &accounts[1]));
    room.json("check policies --profile one,two").finds(&both);
    room.write("poldrift.toml", "[[accounts]]\nid = '600000000001'\nprofile = 'two'\n");
    room.json("check policies").finds(&both);
    room.write("poldrift.toml", "[[accounts]]\nid = '600000000001'\nprofile = 'one'\n");
    room.run("check policies").exits(2).says("profile one is for account 600000000000");
}

#[test]
fn shards_merge_into_the_whole_and_a_missing_one_is_an_error() {
    let (_accounts, room) = two_accounts(["600000000002", "600000000003"]);
    for shard in 1..=3 {
        room.run(&format!(
            "check policies --assume-role audit --shard {shard}/3 --output json={shard}.json"
        ));
    }
    let whole = room.json("check policies --assume-role audit").exits(1);
    assert_eq!(room.json("report 3.json 1.json 2.json").exits(1).report(), whole.report());
    room.run("report 1.json 2.json 3.json --fail-on public").exits(0);
    room.run("report 1.json 3.json --fail-on never").exits(2).says("shard 2/3");
}

#[test]
fn every_account_of_the_organization_is_listed() {
    let org = Organization::new();
    Account::with_id(&org.member).topic("open", Some(&grant("*", "sns:Publish", "*")));
    org.room.run("pull snapshot --organization --kind sns").exits(0);
    assert!(
        org.room
            .read(&format!("snapshot/{}/sns/us-east-1/open.json", org.member))
            .contains("sns:Publish")
    );
}

#[test]
fn another_partition_has_its_own_arns() {
    let account = Account::new();
    let mut room = account.room();
    let arn = account.call_in("cn-north-1", "sns.create_topic", json!({ "Name": "t" }))["TopicArn"]
        .take();
    room.set("AWS_DEFAULT_REGION", "cn-north-1");
    room.write("policies/sns/t.json", "null");
    assert!(arn.as_str().unwrap().starts_with("arn:aws-cn:"));
    assert_eq!(room.json("check policies").exits(0).findings()[0]["target"], arn);
}

#[test]
fn the_permissions_are_exactly_the_calls_that_are_made() {
    let mut org = Organization::new();
    let (account, room) = (&org.account, &org.room);
    crate::check::more_services(account, room, "*");
    account.call("efs.create_file_system", json!({ "CreationToken": "t" }));
    account.topic("t", None);
    let mut by_ids = grant("AROAEXAMPLEEXAMPLE123", "s3:ListBucket", "arn:aws:s3:::permitted");
    by_ids["Statement"][0]["Principal"]["CanonicalUser"] = "abc".into();
    account.bucket("permitted", Some(&by_ids));
    account.call(
        "lambda.create_alias",
        json!({ "FunctionName": "fn", "Name": "live", "FunctionVersion": "$LATEST" }),
    );
    room.write("policies/lambda/absent.json", "null");
    account.inline("runner", "own", &allow("s3:*"));
    account.call(
        "iam.create_policy",
        json!({ "PolicyName": "p", "PolicyDocument": allow("s3:*").to_string() }),
    );
    for (noun, name) in [("user", "UserName"), ("group", "GroupName")] {
        account.call(&format!("iam.create_{noun}"), json!({ name: "n" }));
        account.call(
            &format!("iam.put_{noun}_policy"),
            json!({ name: "n", "PolicyName": "own", "PolicyDocument": allow("s3:*").to_string() }),
        );
    }
    org.policy("guard", &deny("ec2:*"));
    room.write(&format!("policies/scp/target/{}.json", org.unit), json!(["FullAWSAccess"]));

    let mut calls = BTreeSet::new();
    let runs = [
        ("pull snapshot", ""),
        ("pull everywhere --region all --kind sns", "ec2:DescribeRegions"),
        ("check snapshot", ""),
        ("check policies", ""),
        ("pull second", "iam:GetAccountAuthorizationDetails"),
        ("pull third --target none", "organizations:ListRoots"),
    ];
    for (command, denied) in runs {
        let proxy = Server::proxy(move |request| match request.action() {
            action if action == denied => Some(request.refusal(403, "AccessDenied")),
            action if action.starts_with("cloudfront:") => Some(Reply::new(501, &[], "")),
            _ => None,
        });
        org.room.set("AWS_ENDPOINT_URL", &proxy.url);
        org.room.run(command);
        calls.extend(
            proxy
                .take()
                .iter()
                .map(|request| request.action())
                .filter(|action| action != "sts:GetCallerIdentity"),
        );
    }
    let printed = |flags: &str| -> BTreeSet<String> {
        let policy = org.room.run(&format!("permissions {flags}")).exits(0).report();
        let statements = policy["Statement"].as_array().unwrap().iter();
        let actions = statements.flat_map(|statement| statement["Action"].as_array().unwrap());
        actions.map(|action| action.as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(calls.difference(&printed("")).collect::<Vec<_>>(), [""; 0]);
    // services.rs does the same for the kinds of which this account has nothing.
    let kinds =
        "s3,s3-access,efs,sns,sqs,kms,ecr,secret,lambda,identity,trust,oidc,scp,rcp,org-policy";
    assert_eq!(printed(&format!("--kind {kinds}")).difference(&calls).collect::<Vec<_>>(), [""; 0]);
    assert!(
        printed("policies").is_subset(&printed(""))
            && !printed("policies").contains("kms:ListKeys")
    );
    assert!(printed("--kind scp").iter().all(|action| action.starts_with("organizations:")));
}

#[test]
fn a_snapshot_is_checked_the_way_that_it_was_pulled() {
    let mut org = Organization::new();
    let member = Account::with_id(&org.member);
    member.topic("open", None);
    let administrator = "read as OrganizationAccountAccessRole, an administrator";
    org.room.run("pull as-admin --organization --kind sns").exits(0).says(administrator);
    org.room.run("check as-admin").exits(0).says(administrator);

    let pull = "pull policies --organization --assume-role Reader --kind sns";
    org.room.run(pull).exits(0).never_says(administrator);
    member.topic("open", Some(&grant("*", "sns:Publish", "*")));
    let proxy = Server::proxy(|_| None);
    org.room.set("AWS_ENDPOINT_URL", &proxy.url);
    org.room.json("check policies").exits(1).finds(&["sns open incomparable public external"]);
    assert!(proxy.has_seen(|request| request.body.contains("role%2FReader")));

    // Other credentials are not led into the snapshot's accounts.
    proxy.take();
    org.room.set("AWS_ACCESS_KEY_ID", &Account::new().key);
    org.room.run("check policies").exits(2).says("wrong account");
    assert!(!proxy.has_seen(|request| request.action() == "sts:AssumeRole"));
}

#[test]
fn a_name_in_another_case_is_the_same_role_however_it_is_read() {
    let account = Account::new();
    let mut room = account.room();
    account.role("Deploy");
    room.write("policies/iam/role/deploy/trust.json", Account::trust());
    for bulk_is_denied in [false, true] {
        let proxy = Server::proxy(move |request| {
            if bulk_is_denied && request.action() == "iam:GetAccountAuthorizationDetails" {
                return Some(request.refusal(403, "AccessDenied"));
            }
            // Unlike IAM, moto minds the case.
            let body = request.body.replace("RoleName=deploy", "RoleName=Deploy");
            Some(Request { body, ..request.clone() }.forward(Account::endpoint()))
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        room.json("check policies").finds(&[]);
        room.json("check policies --unmanaged --kind trust").finds(&[]).exits(0);
    }
}

#[test]
fn a_renamed_scp_is_one_policy_and_its_witness_comes_from_a_member() {
    let org = Organization::new();
    let id = org.policy("old-name", &deny("ec2:*"));
    org.attach(&id, &org.unit);
    org.room.run("pull policies --kind scp").exits(0);
    org.account.call("organizations.update_policy", json!({ "PolicyId": id, "Name": "new-name" }));
    for flags in ["", "--unmanaged"] {
        let run = org.room.json(&format!("check policies --kind scp {flags}"));
        run.finds(&[]).exits(0).says("renamed from old-name to new-name");
    }
    let weaker = json!({ "PolicyId": id, "Content": deny("ec2:RunInstances").to_string() });
    org.account.call("organizations.update_policy", weaker);
    let run = org.room.json("check policies --kind scp").exits(1);
    let witness = run.finding("scp", &id)["witnesses"][0].to_string();
    assert!(witness.contains(&org.member) && !witness.contains(&org.account.id), "{witness}");
}

#[test]
fn a_secret_with_the_longest_name_is_pulled_and_checked() {
    let account = Account::new();
    let (room, name) = (account.room(), "team/".repeat(102) + "db");
    account.call("secretsmanager.create_secret", json!({ "Name": name, "SecretString": "x" }));
    room.run("pull policies --kind secret").exits(0);
    room.json("check policies --unmanaged --kind secret").finds(&[]);
    let open = grant("*", "secretsmanager:GetSecretValue", "*").to_string();
    let parameters = json!({ "SecretId": name, "ResourcePolicy": open });
    account.call("secretsmanager.put_resource_policy", parameters);
    assert_eq!(room.json("check policies").exits(1).findings()[0]["status"], "wider");
}

#[test]
fn a_snapshot_remembers_the_profiles_of_its_other_accounts() {
    let (accounts, room) = two_accounts(["600000000004", "600000000005"]);
    let profile = |name: &str, account: &Account| {
        format!("[{name}]\naws_access_key_id = {}\naws_secret_access_key = testing\n", account.key)
    };
    room.write(".aws/credentials", profile("one", &accounts[0]) + &profile("two", &accounts[1]));
    room.run("pull snapshot --profile one,two --kind identity").exits(0);
    accounts[1].inline("app", "own", &allow("s3:GetObject"));
    room.json("check snapshot").finds(&["identity app narrower"]);
    // Where the profile has another name, a flag still leads the way.
    room.write(".aws/credentials", "");
    room.run("check snapshot").exits(2).says("profile two");
    room.json("check snapshot --assume-role audit").finds(&["identity app narrower"]);
}
