//! SCPs, RCPs and where they are attached.

use serde_json::{Value, json};

use crate::support::http::Server;
use crate::support::moto::Account;
use crate::support::plans::plan_of;
use crate::support::{Room, allow, deny};

pub struct Organization {
    pub account: Account,
    pub room: Room,
    pub unit: String,
    /// An account in that unit.
    pub member: String,
}

impl Organization {
    pub fn new() -> Self {
        let account = Account::new();
        account.call("organizations.create_organization", json!({ "FeatureSet": "ALL" }));
        let root = account.get("organizations.list_roots", json!({}), "/Roots/0/Id");
        let unit = account.get(
            "organizations.create_organizational_unit",
            json!({ "ParentId": root, "Name": "Workloads" }),
            "/OrganizationalUnit/Id",
        );
        let member = account.get(
            "organizations.create_account",
            json!({ "AccountName": "prod", "Email": "prod@example.com" }),
            "/CreateAccountStatus/AccountId",
        );
        account.call(
            "organizations.move_account",
            json!({ "AccountId": member, "SourceParentId": root, "DestinationParentId": unit }),
        );
        Self { room: account.room(), account, unit, member }
    }

    pub fn policy(&self, name: &str, document: &Value) -> String {
        let policy = json!({
            "Name": name,
            "Description": "",
            "Type": "SERVICE_CONTROL_POLICY",
            "Content": document.to_string(),
        });
        self.account.get("organizations.create_policy", policy, "/Policy/PolicySummary/Id")
    }

    pub fn attach(&self, policy: &str, target: &str) {
        self.account
            .call("organizations.attach_policy", json!({ "PolicyId": policy, "TargetId": target }));
    }

    fn detach(&self, policy: &str) {
        self.account.call(
            "organizations.detach_policy",
            json!({ "PolicyId": policy, "TargetId": self.unit }),
        );
    }

    /// Writes a plan that has, or with `is_new` makes, this policy and its attachment to the unit.
    fn write_plan(&self, id: &str, name: &str, document: &Value, is_new: bool) {
        let policy = json!({
            "id": id,
            "name": name,
            "type": "SERVICE_CONTROL_POLICY",
            "content": document.to_string(),
        });
        let attachment = json!({ "policy_id": id, "target_id": self.unit });
        let before = if is_new { json!(null) } else { attachment.clone() };
        self.room.write(
            "plan.json",
            plan_of(&[
                ("aws_organizations_policy.p", policy.clone(), policy),
                ("aws_organizations_policy_attachment.a", before, attachment),
            ]),
        );
    }
}

#[test]
fn a_target_file_is_the_exact_list() {
    let mut org = Organization::new();
    let guard = org.policy("guard", &deny("cloudtrail:*"));
    org.attach(&guard, &org.unit);
    org.room.write("policies/scp/policy/guard.json", deny("cloudtrail:*"));
    org.room.write(
        &format!("policies/scp/target/{}.json", org.unit),
        json!(["FullAWSAccess", "guard"]),
    );
    let proxy = Server::proxy(|_| None);
    org.room.set("AWS_ENDPOINT_URL", &proxy.url);
    org.room.json("check policies --unmanaged --kind scp,rcp").finds(&[]).exits(0);
    assert_eq!(
        proxy
            .take()
            .iter()
            .filter(|request| request.action() == "organizations:DescribePolicy")
            .count(),
        1
    );
    org.room.run("pull snapshot --kind scp,rcp").exits(0);
    org.room.json("check snapshot").finds(&[]).exits(0);

    org.detach("p-FullAWSAccess");
    org.room
        .run("check policies")
        .exits(1)
        .says("NARROWER")
        .says("allows nothing")
        .says(&format!("{} (prod)", org.member));
    org.account.call(
        "organizations.update_policy",
        json!({ "PolicyId": guard, "Content": deny("cloudtrail:Stop*").to_string() }),
    );
    let arn = org.account.get(
        "organizations.describe_policy",
        json!({ "PolicyId": guard }),
        "/Policy/PolicySummary/Arn",
    );
    org.room
        .run(&format!("check policies/scp/policy/guard.json --resource {arn}"))
        .exits(1)
        .says("DENY-LIFTED")
        .says("it reaches 1 account");
}

#[test]
fn a_rule_covers_every_account_below_a_parent() {
    let org = Organization::new();
    let guard = org.policy("guard", &deny("cloudtrail:*"));
    org.room.write(
        "poldrift.toml",
        "[[guardrails]]\nunder = 'Workloads'\neach = 'account'\npolicies = ['FullAWSAccess', \
         'guard']\n",
    );
    org.room.json("check").exits(1).finds(&[&format!("scp {} wider deny-lifted", org.member)]);
    org.attach(&guard, &org.member);
    org.room.run("check").exits(0).says("1 in sync");
}

#[test]
fn terraform_expects_full_access_beside_denies_and_not_beside_an_allow_list() {
    let org = Organization::new();
    let id = org.policy("own", &deny("ec2:*"));
    org.attach(&id, &org.unit);
    org.write_plan(&id, "own", &deny("ec2:*"), false);
    org.room.json("check plan.json").finds(&[]).exits(0);
    org.account.call(
        "organizations.update_policy",
        json!({ "PolicyId": id, "Content": allow("s3:*").to_string() }),
    );
    org.write_plan(&id, "own", &allow("s3:*"), false);
    org.room.run("check plan.json").exits(1).says("WIDER").says("FullAWSAccess");
    org.detach("p-FullAWSAccess");
    org.room.json("check plan.json").finds(&[]).exits(0);
}

#[test]
fn a_live_plan_warns_of_a_void_allow_list_and_a_broken_quota() {
    let org = Organization::new();
    org.write_plan(&org.policy("only-s3", &allow("s3:*")), "only-s3", &allow("s3:*"), true);
    org.room
        .run("plan plan.json --live")
        .says("voids the allow list in only-s3")
        .never_says("quota");
    org.room.write("poldrift.toml", "[quotas]\nscp = 1\n");
    org.room.run("plan plan.json --live").says("the quota is 1");
}
