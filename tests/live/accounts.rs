//! Many accounts, shards, partitions and the least permissions.

use std::collections::BTreeSet;

use serde_json::json;

use crate::organization::Organization;
use crate::support::http::{Reply, Server};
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
    let both = ["identity app wider"; 2];
    room.json("check policies")
        .exits(2)
        .finds(&["identity app wider", "identity app error"])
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
        ("check snapshot", ""),
        ("check policies", ""),
        ("pull second", "iam:GetAccountAuthorizationDetails"),
        ("pull third --kind scp", "organizations:ListRoots"),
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
        serde_json::from_value(
            org.room.run(&format!("permissions {flags}")).exits(0).report()["Statement"][0]
                ["Action"]
                .take(),
        )
        .unwrap()
    };
    assert_eq!(printed("").symmetric_difference(&calls).collect::<Vec<_>>(), [""; 0]);
    assert!(
        printed("policies").is_subset(&printed(""))
            && !printed("policies").contains("sqs:ListQueues")
    );
    assert!(printed("--kind scp").iter().all(|action| action.starts_with("organizations:")));
}
