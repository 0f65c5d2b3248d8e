//! IAM: managed policies, identities and identity providers.

use crate::service::model::*;

const fn by_iam(read: &'static [&'static str], list: &'static [&'static str]) -> Fetch {
    Fetch::Code(Fetcher::Iam, Actions { service: "iam", read, list })
}

pub static MANAGED_POLICY: Service = Service {
    kind: "identity",
    noun: "managed policy",
    folder: "iam/policy",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:policy/{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Identity),
    fetch: by_iam(
        &[
            "GetAccountSummary",
            "GetAccountAuthorizationDetails",
            "GetPolicy",
            "GetPolicyVersion",
            "ListPolicies",
        ],
        &[],
    ),
    terraform: &[
        TerraformType::with_inline("aws_iam_policy", "name", "policy"),
        TerraformType::irregular("aws_iam_policy_attachment"),
    ],
    cloudformation: &[
        CloudFormationType::with_inline(
            "AWS::IAM::ManagedPolicy",
            "{ManagedPolicyName}",
            RefValue::Arn,
            "PolicyDocument",
        ),
        CloudFormationType::irregular("AWS::IAM::ManagedPolicy", &["Roles", "Users", "Groups"]),
    ],
    restore: Restore::IamDocument,
    tested: Tested::Moto,
};

/// Who may assume a role. Terraform declares it with the role.
pub static TRUST: Service = Service {
    kind: "trust",
    noun: "role",
    folder: "iam/role",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:role/{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Trust),
    fetch: by_iam(
        &["GetAccountSummary", "GetAccountAuthorizationDetails", "GetRole"],
        &["ListRoles"],
    ),
    terraform: &[],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::IAM::Role",
        "{RoleName}",
        RefValue::Name,
        "AssumeRolePolicyDocument",
    )],
    restore: Restore::IamDocument,
    tested: Tested::Moto,
};

/// What the rows of roles, users and groups have in common.
const IDENTITY: Service = Service {
    kind: "identity",
    noun: "identity",
    folder: "iam",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:{name}"),
    holds: Holds::Identity,
    policy: Some(Kind::Identity),
    fetch: by_iam(&[], &[]),
    terraform: &[],
    cloudformation: &[],
    restore: Restore::Identity,
    tested: Tested::Moto,
};

pub static ROLE: Service = Service {
    noun: "role",
    folder: "iam/role",
    arn: ArnShape::new("iam::{account}:role/{name}").with(Naming::AfterPath),
    fetch: by_iam(
        &["GetRole", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"],
        &["ListRoles"],
    ),
    terraform: &[
        TerraformType::with_inline("aws_iam_role", "name", "assume_role_policy"),
        TerraformType::irregular("aws_iam_role_policy"),
        TerraformType::irregular("aws_iam_role_policy_attachment"),
        TerraformType::irregular("aws_iam_role_policies_exclusive"),
        TerraformType::irregular("aws_iam_role_policy_attachments_exclusive"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::IAM::Role", "{RoleName}", RefValue::Name),
        CloudFormationType::irregular(
            "AWS::IAM::Role",
            &["Policies", "ManagedPolicyArns", "PermissionsBoundary"],
        ),
        CloudFormationType::irregular(
            "AWS::IAM::Policy",
            &["PolicyName", "PolicyDocument", "Roles", "Users", "Groups"],
        ),
        CloudFormationType::irregular(
            "AWS::IAM::RolePolicy",
            &["PolicyName", "PolicyDocument", "RoleName"],
        ),
    ],
    ..IDENTITY
};

pub static USER: Service = Service {
    noun: "user",
    folder: "iam/user",
    arn: ArnShape::new("iam::{account}:user/{name}").with(Naming::AfterPath),
    fetch: by_iam(
        &[
            "GetUser",
            "ListUserPolicies",
            "GetUserPolicy",
            "ListAttachedUserPolicies",
            "ListGroupsForUser",
        ],
        &["ListUsers"],
    ),
    terraform: &[
        TerraformType::resource("aws_iam_user", "name"),
        TerraformType::irregular("aws_iam_user_policy"),
        TerraformType::irregular("aws_iam_user_policy_attachment"),
        TerraformType::irregular("aws_iam_user_policies_exclusive"),
        TerraformType::irregular("aws_iam_user_policy_attachments_exclusive"),
        TerraformType::irregular("aws_iam_user_group_membership"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::IAM::User", "{UserName}", RefValue::Name),
        CloudFormationType::irregular(
            "AWS::IAM::User",
            &["Policies", "ManagedPolicyArns", "PermissionsBoundary", "Groups"],
        ),
        CloudFormationType::irregular(
            "AWS::IAM::UserPolicy",
            &["PolicyName", "PolicyDocument", "UserName"],
        ),
        CloudFormationType::irregular("AWS::IAM::UserToGroupAddition", &["GroupName", "Users"]),
    ],
    ..IDENTITY
};

pub static GROUP: Service = Service {
    noun: "group",
    folder: "iam/group",
    arn: ArnShape::new("iam::{account}:group/{name}").with(Naming::AfterPath),
    fetch: by_iam(
        &["ListGroupPolicies", "GetGroupPolicy", "ListAttachedGroupPolicies"],
        &["ListGroups"],
    ),
    terraform: &[
        TerraformType::resource("aws_iam_group", "name"),
        TerraformType::irregular("aws_iam_group_policy"),
        TerraformType::irregular("aws_iam_group_policy_attachment"),
        TerraformType::irregular("aws_iam_group_policies_exclusive"),
        TerraformType::irregular("aws_iam_group_policy_attachments_exclusive"),
        TerraformType::irregular("aws_iam_group_membership"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::IAM::Group", "{GroupName}", RefValue::Name),
        CloudFormationType::irregular("AWS::IAM::Group", &["Policies", "ManagedPolicyArns"]),
        CloudFormationType::irregular(
            "AWS::IAM::GroupPolicy",
            &["PolicyName", "PolicyDocument", "GroupName"],
        ),
    ],
    ..IDENTITY
};

pub static OIDC_PROVIDER: Service = Service {
    kind: "oidc",
    noun: "OIDC provider",
    folder: "iam/oidc",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:oidc-provider/{name}"),
    holds: Holds::OidcClients,
    policy: None,
    fetch: Fetch::Code(
        Fetcher::Oidc,
        Actions {
            service: "iam",
            read: &["GetOpenIDConnectProvider"],
            list: &["ListOpenIDConnectProviders"],
        },
    ),
    terraform: &[TerraformType::resource("aws_iam_openid_connect_provider", "url")],
    cloudformation: &[
        CloudFormationType::resource("AWS::IAM::OIDCProvider", "{Url}", RefValue::Arn),
        CloudFormationType::irregular("AWS::IAM::OIDCProvider", &["ClientIdList"]),
    ],
    restore: Restore::OidcClients,
    tested: Tested::Moto,
};
