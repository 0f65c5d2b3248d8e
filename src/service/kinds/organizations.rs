//! An organization's policies, and the roots, OUs and accounts that they are attached to.

use crate::service::model::*;

const GUARDRAILS: Fetch = Fetch::Code(
    Fetcher::Organizations,
    Actions {
        service: "organizations",
        read: &[
            "ListPolicies",
            "DescribePolicy",
            "ListPoliciesForTarget",
            "ListTargetsForPolicy",
            "ListRoots",
            "ListOrganizationalUnitsForParent",
            "ListAccountsForParent",
        ],
        list: &["DescribeOrganization"],
    },
);

/// Terraform has one type for all of an organization's policies, and its `type` tells them apart.
pub static SCP: Service = Service {
    kind: "scp",
    noun: "SCP",
    folder: "scp/policy",
    extent: Extent::Organization,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Scp),
    fetch: GUARDRAILS,
    terraform: &[TerraformType::with_inline("aws_organizations_policy", "name", "content")],
    cloudformation: &[CloudFormationType::irregular(
        "AWS::Organizations::Policy",
        &["Name", "Type", "Content", "TargetIds"],
    )],
    restore: Restore::OrganizationPolicy,
    tested: Tested::Moto,
};

pub static SCP_TARGET: Service = Service {
    kind: "scp",
    noun: "root, OU or account",
    folder: "scp/target",
    extent: Extent::Organization,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::Guardrails,
    policy: Some(Kind::Scp),
    fetch: GUARDRAILS,
    terraform: &[
        TerraformType::resource("aws_organizations_organizational_unit", "id"),
        TerraformType::resource("aws_organizations_account", "id"),
        TerraformType::irregular("aws_organizations_policy_attachment"),
        TerraformType::irregular("aws_organizations_organization"),
    ],
    cloudformation: &[],
    restore: Restore::Guardrails,
    tested: Tested::Moto,
};

pub static RCP: Service = Service {
    kind: "rcp",
    noun: "RCP",
    folder: "rcp/policy",
    extent: Extent::Organization,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Rcp),
    fetch: GUARDRAILS,
    terraform: &[],
    cloudformation: &[],
    restore: Restore::OrganizationPolicy,
    tested: Tested::Moto,
};

pub static RCP_TARGET: Service = Service {
    kind: "rcp",
    noun: "root, OU or account",
    folder: "rcp/target",
    extent: Extent::Organization,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::Guardrails,
    policy: Some(Kind::Rcp),
    fetch: GUARDRAILS,
    terraform: &[],
    cloudformation: &[],
    restore: Restore::Guardrails,
    tested: Tested::Moto,
};

/// A tag, backup or other policy that is not in the IAM language.
pub static OTHER_POLICY: Service = Service {
    kind: "org-policy",
    noun: "policy",
    folder: "org/policy",
    extent: Extent::Organization,
    arn: ArnShape::new("organizations::{account}:{name}").with(Naming::Unrelated),
    holds: Holds::PlainJson,
    policy: None,
    fetch: Fetch::Code(
        Fetcher::Organizations,
        Actions {
            service: "organizations",
            read: &["ListPolicies", "DescribePolicy"],
            list: &["DescribeOrganization", "ListRoots"],
        },
    ),
    terraform: &[],
    cloudformation: &[],
    restore: Restore::OrganizationPolicy,
    tested: Tested::Moto,
};
