//! The ways to an administrator that take more than one plain step.

use serde_json::{Value, json};

use super::estate::{Estate, OBJECT, OUTSIDE, PROD, allow, deny, grant, on, role, trusting};
use crate::support::{Room, Run, policy};

/// Gives PROD a role `dev` that only a service can assume.
fn with_dev(estate: Estate, statements: Value) -> Estate {
    let service = json!({ "Service": "ec2.amazonaws.com" });
    let trust = json!({ "Effect": "Allow", "Principal": service, "Action": "sts:AssumeRole" });
    estate.role(PROD, "dev", json!([trust]), statements)
}

fn audit(estate: Estate) -> Run {
    estate.room().run("audit snapshot")
}

fn diff(old: &Estate, new: &Estate, flags: &str) -> Run {
    let room = Room::new();
    old.write(&room, "old");
    new.write(&room, "new");
    room.run(&format!("diff old new {flags}"))
}

fn only_if(mut statement: Value, condition: Value) -> Value {
    statement["Condition"] = condition;
    statement
}

#[test]
fn a_longer_way_with_no_condition_is_a_new_path() {
    let with_mfa =
        only_if(trusting(OUTSIDE), json!({ "Bool": { "aws:MultiFactorAuthPresent": "true" } }));
    let estate = |let_in: &str| {
        Estate::new()
            .role(
                PROD,
                "admin",
                json!([with_mfa, trusting(&role(PROD, "mid"))]),
                json!([allow("*")]),
            )
            .role(PROD, "mid", json!([trusting(let_in)]), json!([allow("logs:*")]))
    };
    diff(&estate(&role(PROD, "admin")), &estate(OUTSIDE), "--fail-on escalation")
        .says("by assuming role mid, then assuming role admin.")
        .exits(1);
}

#[test]
fn a_way_that_loses_one_of_its_conditions_is_a_new_path() {
    let estate = |keys: Value| {
        let trust = only_if(trusting(OUTSIDE), json!({ "StringEquals": keys }));
        Estate::new().role(PROD, "admin", json!([trust]), json!([allow("*")]))
    };
    let two = estate(json!({ "aws:SourceVpc": "vpc-1", "sts:RoleSessionName": "ci" }));
    let one = estate(json!({ "sts:RoleSessionName": "ci" }));
    diff(&two, &one, "").says("Path: outside account");
    diff(&one, &two, "").never_says("Path:");
}

#[test]
fn a_ban_on_one_policy_leaves_the_others_to_attach() {
    let full =
        json!({ "ArnEquals": { "iam:PolicyARN": "arn:aws:iam::aws:policy/AdministratorAccess" } });
    let ban = only_if(deny("iam:AttachRolePolicy"), full);
    audit(with_dev(Estate::new().guarded("scp", PROD, json!([ban])), json!([allow("*")])))
        .says("role dev is an administrator");

    let own = json!({ "ArnLike": { "iam:PolicyARN": format!("arn:aws:iam::{PROD}:policy/*") } });
    let estate = |granted: Value| {
        let statements = json!([only_if(allow("iam:AttachRolePolicy"), own.clone())]);
        with_dev(Estate::new(), statements)
            .with(&format!("{PROD}/iam/policy/ours.json"), policy(granted))
    };
    audit(estate(json!([allow("*")]))).says("by calling iam:AttachRolePolicy on role dev");
    audit(estate(json!([on("*", OBJECT)]))).exits(0);
    audit(estate(json!([allow("*"), deny("iam:*")]))).exits(0);
}

#[test]
fn a_deny_in_the_policy_that_is_overwritten_stops_nothing() {
    let statements = json!([on("iam:PutRolePolicy", &role(PROD, "dev")), deny("iam:Attach*")]);
    audit(with_dev(Estate::new(), statements.clone())).says("by calling iam:PutRolePolicy");
    let guarded = Estate::new().guarded("scp", PROD, json!([deny("iam:Attach*")]));
    audit(with_dev(guarded, statements)).exits(0);
}

#[test]
fn a_boundary_that_its_holder_can_delete_stops_nothing() {
    let estate = |bounds: &str| {
        with_dev(Estate::new(), json!([allow("*")]))
            .with(&format!("{PROD}/iam/policy/bounds.json"), policy(json!([allow(bounds)])))
            .with(
                &format!("{PROD}/iam/role/dev/boundary.json"),
                json!(format!("arn:aws:iam::{PROD}:policy/bounds")),
            )
    };
    audit(estate("iam:Delete*")).says("by calling iam:DeleteRolePermissionsBoundary");
    audit(estate("iam:Get*")).exits(0);
}

#[test]
fn a_role_that_is_raised_may_be_reached_through_another() {
    let estate = |let_in: &str| {
        with_dev(Estate::new(), json!([on("iam:PutRolePolicy", &role(PROD, "low"))]))
            .role(PROD, "mid", json!([trusting(&role(PROD, let_in))]), json!([allow("logs:*")]))
            .role(PROD, "low", json!([trusting(&role(PROD, "mid"))]), json!([allow("logs:*")]))
    };
    diff(&estate("low"), &estate("dev"), "--fail-on escalation")
        .says("on role low and assuming role mid, then assuming role low")
        .exits(1);
}

#[test]
fn a_grant_for_another_policy_raises_nobody() {
    let harmless =
        json!({ "ArnEquals": { "iam:PolicyARN": "arn:aws:iam::aws:policy/ReadOnlyAccess" } });
    audit(with_dev(Estate::new(), json!([only_if(allow("iam:*"), harmless)]))).exits(0);
}

#[test]
fn a_trust_policy_that_is_rewritten_does_not_get_past_an_rcp() {
    let estate = || {
        with_dev(Estate::new(), json!([allow("iam:UpdateAssumeRolePolicy")])).role(
            PROD,
            "admin",
            json!([trusting(&role(PROD, "admin"))]),
            json!([allow("*")]),
        )
    };
    audit(estate()).says("role dev can become");
    let mut no_sts = deny("sts:*");
    no_sts["Principal"] = "*".into();
    audit(estate().guarded("rcp", PROD, json!([no_sts]))).never_says("role dev can become");
}

#[test]
fn an_outsider_that_a_block_releases_is_external_whatever_else_is_added() {
    let named = grant(OUTSIDE, "s3:GetObject", OBJECT);
    let estate = |other: Value| Estate::new().bucket(json!([named, other])).restricting(true);
    let old = estate(grant("*", "s3:GetObject", OBJECT));
    let new = estate(grant(&role(PROD, "app"), "s3:PutObject", OBJECT));
    diff(&old, &new, "--fail-on external").exits(1);
}
