//! Accounts that move, and pulls that must not approve that or any other drift unasked.

use serde_json::json;

use crate::organization::Organization;
use crate::support::moto::Account;
use crate::support::{allow, deny};

/// An organization whose member is under the SCP `keep-trail`. Returns that policy's id too.
fn guarded() -> (Organization, String) {
    let org = Organization::new();
    let policy = org.policy("keep-trail", &deny("cloudtrail:StopLogging"));
    org.attach(&policy, &org.unit);
    (org, policy)
}

fn move_member(org: &Organization, to: Option<&str>) {
    let root = org.account.get("organizations.list_roots", json!({}), "/Roots/0/Id");
    org.account.call("organizations.move_account", json!({ "AccountId": org.member, "SourceParentId": org.unit, "DestinationParentId": to.unwrap_or(&root) }));
}

#[test]
fn an_account_that_leaves_its_scps_is_wider() {
    let (org, policy) = guarded();
    org.room.run("pull policies --kind scp,rcp").exits(0);
    let root = org.account.get("organizations.list_roots", json!({}), "/Roots/0/Id");
    // The folder has no file for this OU, so its policies must be read for the move's sake.
    let new = org.account.get(
        "organizations.create_organizational_unit",
        json!({ "ParentId": root, "Name": "Loose" }),
        "/OrganizationalUnit/Id",
    );
    move_member(&org, Some(&new));
    let expected = format!("scp {} wider deny-lifted", org.member);
    org.room
        .json("check policies")
        .exits(1)
        .finds(&[&expected])
        .says("from Workloads")
        .says("to Loose")
        .says("no longer under keep-trail");
    org.account.call(
        "organizations.update_policy",
        json!({ "PolicyId": policy, "Content": deny("cloudtrail:DeleteTrail").to_string() }),
    );
    assert!(
        !org.room.json("check policies").finding("scp", &policy)["notes"]
            .to_string()
            .contains("prod")
    );
}

#[test]
fn a_pull_of_one_target_changes_only_its_files() {
    let (org, _) = guarded();
    let (account, room) = (&org.account, &org.room);
    let create =
        json!({ "PolicyName": "shared", "PolicyDocument": allow("sqs:SendMessage").to_string() });
    let shared = account.get("iam.create_policy", create, "/Policy/Arn");
    for role in ["worker", "reports", "doomed"] {
        account.role(role);
    }
    for role in ["worker", "reports"] {
        account.call("iam.attach_role_policy", json!({ "RoleName": role, "PolicyArn": shared }));
    }
    room.run("pull policies --kind identity,scp,sns").exits(0).says("Regions read: us-east-1");
    let tree = room.read("policies/org/tree.json");
    account.inline("worker", "logs", &allow("logs:PutLogEvents"));
    account.call("iam.create_policy_version", json!({ "PolicyArn": shared, "SetAsDefault": true, "PolicyDocument": allow("sqs:Send*").to_string() }));
    account.call("iam.delete_role", json!({ "RoleName": "doomed" }));
    move_member(&org, None);

    let pull = |target: &str| {
        room.run(&format!("pull policies --kind identity,scp --target '{target}'")).exits(0)
    };
    let printed = pull("*:role/worker").says("left alone").stdout;
    let changes: Vec<_> = printed
        .lines()
        .filter(|line| {
            ["  added", "  changed", "  removed"].iter().any(|word| line.starts_with(word))
        })
        .collect();
    assert_eq!(changes, [format!("  added   {}/iam/role/worker/inline/logs.json", account.id)]);
    assert_eq!(room.read("policies/org/tree.json"), tree);
    let run = room.json("check policies").exits(1);
    for name in ["shared", "reports"] {
        assert_eq!(run.finding("identity", name)["status"], "wider");
    }
    pull("doomed").says("removed");
    pull(&org.member).says("changed org/tree.json");
    assert_eq!(room.json("check policies").verdicts().len(), 3);
}

#[test]
fn a_pulled_list_does_not_void_a_guardrail_rule() {
    let (org, _) = guarded();
    let rule = "[[guardrails]]\nunder = 'Workloads'\neach = 'account'\npolicies = ['FullAWSAccess', 'keep-trail']";
    org.room.write("poldrift.toml", rule);
    org.room.run("pull policies --kind scp").exits(0);
    org.room
        .json("check policies")
        .exits(1)
        .finds(&[&format!("scp {} wider deny-lifted", org.member)]);
    org.room.write(&format!("policies/scp/target/{}.json", org.member), json!(["FullAWSAccess"]));
    org.room.run("check policies").exits(0).says("overrides the [[guardrails]] rule");
}

#[test]
fn pulls_at_once_lose_nothing_of_each_other() {
    let account = Account::new();
    let room = account.room();
    let regions = ["us-east-1", "eu-west-1", "us-west-2", "eu-north-1"];
    for region in regions {
        account.call_in(region, "sns.create_topic", json!({ "Name": "t" }));
    }
    room.write("snapshot/.poldrift-staging-left/files/x", "by a pull that was stopped");
    let pulls = regions.map(|region| {
        room.poldrift(&format!("pull snapshot -q --kind sns --region {region}")).spawn().unwrap()
    });
    for mut pull in pulls {
        assert!(pull.wait().unwrap().success());
    }
    room.run("check snapshot --against snapshot --unmanaged --kind sns")
        .exits(0)
        .says("4 in sync")
        .never_says("warning");
    assert!(!room.path("snapshot/.poldrift-staging-left").exists());
}
