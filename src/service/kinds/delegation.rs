//! The resource policy by which an organization lets member accounts manage its policies.

use serde_json::{Value, json};

use crate::service::api::ORGANIZATIONS;
use crate::service::model::*;

/// It belongs to the management account, and no other account is asked for it.
pub static DELEGATION: Service = Service {
    kind: "org-delegation",
    noun: "organization",
    folder: "org/delegation",
    extent: Extent::Account,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new(
        "org-delegation",
        "organizations",
        Sees::Service,
    ))),
    fetch: Fetch::Table {
        list: List::One("policy"),
        read: Read::Steps(
            &[
                Step::plain(&ORGANIZATIONS, "DescribeOrganization")
                    .missing(&["AWSOrganizationsNotInUseException"]),
                Step::each(&ORGANIZATIONS, "DescribeResourcePolicy", only_if_manager)
                    .none(&["ResourcePolicyNotFoundException"]),
            ],
            policy,
        ),
    },
    terraform: &[TerraformType::policy_in(
        "aws_organizations_resource_policy",
        Name::Fixed("policy"),
        "content",
    )],
    cloudformation: &[CloudFormationType::policy(
        "AWS::Organizations::ResourcePolicy",
        Whose::Fixed("policy"),
        "Content",
    )],
    restore: Restore::Policy {
        put: |_, policy| Command::new("organizations put-resource-policy").with("content", policy),
        delete: |_| Command::new("organizations delete-resource-policy"),
    },
    tested: Tested::Scripted,
};

fn is_manager(own: &Subject<'_>, replies: &Replies) -> Option<bool> {
    let organization = &replies.one("DescribeOrganization")["Organization"];
    Some(organization["MasterAccountId"].as_str()? == own.account)
}

fn only_if_manager(own: &Subject<'_>, replies: &Replies) -> Option<Vec<Value>> {
    Some(if is_manager(own, replies)? { vec![json!({})] } else { Vec::new() })
}

fn policy(own: &Subject<'_>, replies: &Replies) -> Option<Found> {
    if !is_manager(own, replies)? {
        return Some(Found::Missing);
    }
    Some(match replies.one("DescribeResourcePolicy") {
        Value::Null => Found::NoPolicy,
        reply => Found::Policy(reply["ResourcePolicy"]["Content"].as_str()?.to_owned()),
    })
}
