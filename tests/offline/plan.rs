//! `plan`, on small plans in the shape that Terraform writes.

mod attributes;
mod unknown;

use serde_json::{Value, json};

use crate::support::plans::{attach, inline, judge, kept, plan_of, role};
use crate::support::{Room, Run, allow, fixture, grant, policy};

const OWNER: &str = "111122223333";

#[test]
fn moving_a_grant_to_a_managed_policy_changes_nothing() {
    let arn = "arn:aws:iam::111122223333:policy/read";
    let managed = (
        "aws_iam_policy.read",
        json!(null),
        json!({ "name": "read", "arn": arn, "policy": allow("s3:GetObject").to_string() }),
    );
    judge(
        &Room::new(),
        &[role(OWNER), inline(&allow("s3:GetObject"), &json!(null)), managed, attach(arn)],
        "--fail-on any",
    )
    .finds(&[])
    .exits(0);
}

#[test]
fn an_attachment_whose_text_is_not_held_is_undecided_until_a_snapshot_has_it() {
    let room = Room::new();
    let reader = [role(OWNER), attach("arn:aws:iam::aws:policy/Reader")];
    judge(&room, &reader, "--fail-on admin")
        .exits(1)
        .finds(&["identity r undecided"])
        .says("--live");
    judge(&room, &[role(OWNER), attach("arn:aws:iam::aws:policy/AdministratorAccess")], "")
        .finds(&["identity r wider admin escalation broad-data"]);
    room.write("snapshot/aws/iam/policy/Reader.json", allow("s3:GetObject"));
    judge(&room, &reader, "--fail-on admin --against snapshot")
        .exits(0)
        .finds(&["identity r wider broad-data"]);
}

#[test]
fn a_ceiling_excuses_what_lies_inside_it() {
    let room = Room::new();
    room.write("ceiling.json", allow("s3:Get*"));
    let widen = |action| [role(OWNER), inline(&allow("s3:GetObject"), &allow(action))];
    judge(&room, &widen("s3:GetObject*"), "").exits(1);
    judge(&room, &widen("s3:GetObject*"), "--within ceiling.json")
        .exits(0)
        .finds(&["identity r wider broad-data"]);
    let outside = judge(&room, &widen("s3:*Object"), "--within ceiling.json")
        .exits(1)
        .finding("identity", "role/r");
    let witness = outside["witnesses"].as_array().unwrap().last().unwrap();
    assert!(
        witness["source"] == "outside the ceiling"
            && !witness["action"].as_str().unwrap().starts_with("s3:Get"),
        "{witness}"
    );
}

#[test]
fn deleting_a_deny_is_wider_and_destroying_the_bucket_is_not() {
    let guard = policy(
        json!([{ "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": "arn:aws:s3:::b/*" }]),
    );
    let bucket = json!({ "bucket": "b", "arn": "arn:aws:s3:::b" });
    let unguard = (
        "aws_s3_bucket_policy.b",
        json!({ "bucket": "b", "policy": guard.to_string() }),
        json!(null),
    );
    judge(&Room::new(), &[kept("aws_s3_bucket.b", bucket.clone()), unguard.clone()], "")
        .exits(1)
        .finds(&["s3 b wider deny-lifted"]);
    judge(&Room::new(), &[("aws_s3_bucket.b", bucket, json!(null)), unguard], "")
        .exits(0)
        .finds(&[]);
}

#[test]
fn acls_blocks_permissions_and_client_ids_count() {
    let block = |on: bool| {
        json!({
            "bucket": "b",
            "block_public_acls": on,
            "ignore_public_acls": on,
            "block_public_policy": on,
            "restrict_public_buckets": on,
        })
    };
    let provider = |clients: Value| {
        json!({
            "url": "id.example.com",
            "arn": "arn:aws:iam::111122223333:oidc-provider/id.example.com",
            "client_id_list": clients,
        })
    };
    let permission = json!({
        "function_name": "arn:aws:lambda:us-east-1:111122223333:function:f",
        "statement_id": "s",
        "action": "lambda:InvokeFunction",
        "principal": "*",
    });
    let changes = [
        kept("aws_s3_bucket.b", json!({ "bucket": "b", "arn": "arn:aws:s3:::b" })),
        ("aws_s3_bucket_public_access_block.b", block(true), block(false)),
        (
            "aws_s3_bucket_acl.b",
            json!({ "bucket": "b", "acl": "private" }),
            json!({ "bucket": "b", "acl": "public-read" }),
        ),
        (
            "aws_iam_openid_connect_provider.p",
            provider(json!(["a", "b"])),
            provider(json!(["c", "b", "a"])),
        ),
        ("aws_lambda_permission.p", json!(null), permission),
    ];
    judge(&Room::new(), &changes, "").finds(&[
        "s3-access b wider public external deny-lifted",
        "oidc id.example.com wider",
        "lambda f wider public external",
    ]);
    judge(&Room::new(), &changes, "--kind oidc").finds(&["oidc id.example.com wider"]);
}

#[test]
fn a_changed_type_that_is_not_covered_is_unchecked() {
    let changes = [
        (
            "aws_cloudformation_stack.s",
            json!(null),
            json!({ "template_body": "PolicyDocument:\n  Statement: []" }),
        ),
        ("future_thing.t", json!({ "size": 1 }), json!({ "size": 2 })),
    ];
    judge(&Room::new(), &changes, "--fail-on public")
        .exits(1)
        .finds(&["aws_cloudformation_stack aws_cloudformation_stack.s unchecked"]);
    judge(&Room::new(), &changes, "--allow-unknown").exits(0);
}

#[test]
fn leaving_a_guardrail_behind_is_unchecked() {
    let account = |parent: &str, name: &str| json!({ "id": "111122223333", "parent_id": parent, "name": name });
    let enabled = |types: &[&str]| json!({ "enabled_policy_types": types });
    let group = |ids: &[&str]| json!({ "name": "g", "subscription_ids": ids });
    let placed = |group: &str| json!({ "management_group_id": group });
    let [scps, tags] = ["SERVICE_CONTROL_POLICY", "TAG_POLICY"];
    let association = "azurerm_management_group_subscription_association.a";
    for (change, said) in [
        (
            ("aws_organizations_account.a", account("ou-a", "x"), account("ou-b", "x")),
            "from ou-a to ou-b",
        ),
        (
            ("aws_organizations_account.a", account("ou-a", "x"), json!(null)),
            "leaves the organization",
        ),
        (("aws_organizations_account.a", account("ou-a", "x"), account("ou-a", "y")), ""),
        (
            ("aws_organizations_organization.o", enabled(&[scps, tags]), enabled(&[tags])),
            "disabling",
        ),
        (("aws_organizations_organization.o", enabled(&[scps, tags]), enabled(&[scps])), ""),
        (
            ("azurerm_management_group.g", group(&["s", "t"]), group(&["t"])),
            "subscription s leaves",
        ),
        (("azurerm_management_group.g", group(&["s"]), group(&["s", "t"])), ""),
        ((association, placed("corp"), placed("sandbox")), "from corp to sandbox"),
    ] {
        let run = judge(&Room::new(), &[change], "--fail-on deny-lifted");
        run.exits((!said.is_empty()).into()).says(said);
    }
}

#[test]
fn a_folder_of_plans_is_one_run_and_a_bad_one_hides_nothing() {
    let room = Room::new();
    room.copy_in(fixture("terraform/aws/estate/plan-widen-narrow.json"), "plans/prod/tfplan.json");
    room.copy_in(fixture("terraform/aws/estate/plan-noop.json"), "plans/test/tfplan.json");
    room.write("plans/test/inputs.json", "{}");
    let run = room.json("plan plans").exits(1);
    assert!(run.findings().iter().all(|finding| finding["status"] == "equivalent"
        || finding["origin"]["file"] == "plans/prod/tfplan.json"));
    room.copy_in(fixture("terraform/aws/errored/plan-errored.json"), "plans/broken/tfplan.json");
    assert_eq!(room.json("plan plans").exits(2).verdicts().len(), run.verdicts().len() + 1);
}

#[test]
fn a_new_module_is_in_the_account_that_its_provider_reaches() {
    let own = grant(&format!("arn:aws:iam::{OWNER}:role/r"), "sns:Publish", "*");
    let topic = json!({ "name": "t", "region": "us-east-1", "policy": own.to_string() });
    let mut plan = plan_of(&[role(OWNER), ("aws_sns_topic.t", json!(null), topic)]);
    plan["configuration"] = json!({ "root_module": {} });
    plan["resource_changes"][1]["module_address"] = "module.new".into();
    Run::of(&mut Room::new().poldrift("plan - --format json"), &plan.to_string())
        .finds(&["sns t wider"]);
}

#[test]
fn namesakes_in_several_accounts_keep_their_own_policies() {
    let modules = [("a", OWNER, "sqs:SendMessage"), ("b", "444455556666", "sns:Publish")];
    let mut plan = plan_of(&[]);
    for (name, account, action) in modules {
        let own = plan_of(&[role(account), inline(&json!(null), &allow(action))]);
        for mut change in own["resource_changes"].as_array().unwrap().clone() {
            change["address"] =
                format!("module.{name}.{}", change["address"].as_str().unwrap()).into();
            change["module_address"] = format!("module.{name}").into();
            plan["resource_changes"].as_array_mut().unwrap().push(change);
        }
    }
    let run = Run::of(&mut Room::new().poldrift("plan - --format json"), &plan.to_string());
    for (_, account, action) in modules {
        let finding = run.finding("identity", &format!("{account}:role/r"));
        assert_eq!(finding["witnesses"][0]["action"], action);
        assert_eq!(finding["gained"]["actions"], 1);
    }
}
