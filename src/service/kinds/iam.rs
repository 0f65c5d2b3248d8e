//! IAM: managed policies, identities and identity providers.

use crate::service::model::*;

pub static MANAGED_POLICY: Service = Service {
    kind: "identity",
    noun: "managed policy",
    folder: "iam/policy",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:policy/{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Identity),
    fetch: Fetch::Code(
        Fetcher::Iam,
        Actions {
            service: "iam",
            read: &[
                "GetAccountSummary",
                "GetAccountAuthorizationDetails",
                "GetPolicy",
                "GetPolicyVersion",
                "ListPolicies",
            ],
            list: &[],
        },
    ),
    terraform: &[
        TerraformType::with_inline("aws_iam_policy", "name", "policy"),
        TerraformType::irregular("aws_iam_policy_attachment"),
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
    fetch: Fetch::Code(
        Fetcher::Iam,
        Actions {
            service: "iam",
            read: &["GetAccountSummary", "GetAccountAuthorizationDetails", "GetRole"],
            list: &["ListRoles"],
        },
    ),
    terraform: &[],
    restore: Restore::IamDocument,
    tested: Tested::Moto,
};

pub static ROLE: Service = Service {
    kind: "identity",
    noun: "role",
    folder: "iam/role",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:role/{name}").with(Naming::AfterPath),
    holds: Holds::Identity,
    policy: Some(Kind::Identity),
    fetch: Fetch::Code(
        Fetcher::Iam,
        Actions {
            service: "iam",
            read: &["GetRole", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"],
            list: &["ListRoles"],
        },
    ),
    terraform: &[
        TerraformType::with_inline("aws_iam_role", "name", "assume_role_policy"),
        TerraformType::irregular("aws_iam_role_policy"),
        TerraformType::irregular("aws_iam_role_policy_attachment"),
        TerraformType::irregular("aws_iam_role_policies_exclusive"),
        TerraformType::irregular("aws_iam_role_policy_attachments_exclusive"),
    ],
    restore: Restore::Identity,
    tested: Tested::Moto,
};

pub static USER: Service = Service {
    kind: "identity",
    noun: "user",
    folder: "iam/user",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:user/{name}").with(Naming::AfterPath),
    holds: Holds::Identity,
    policy: Some(Kind::Identity),
    fetch: Fetch::Code(
        Fetcher::Iam,
        Actions {
            service: "iam",
            read: &[
                "GetUser",
                "ListUserPolicies",
                "GetUserPolicy",
                "ListAttachedUserPolicies",
                "ListGroupsForUser",
            ],
            list: &["ListUsers"],
        },
    ),
    terraform: &[
        TerraformType::resource("aws_iam_user", "name"),
        TerraformType::irregular("aws_iam_user_policy"),
        TerraformType::irregular("aws_iam_user_policy_attachment"),
        TerraformType::irregular("aws_iam_user_policies_exclusive"),
        TerraformType::irregular("aws_iam_user_policy_attachments_exclusive"),
        TerraformType::irregular("aws_iam_user_group_membership"),
    ],
    restore: Restore::Identity,
    tested: Tested::Moto,
};

pub static GROUP: Service = Service {
    kind: "identity",
    noun: "group",
    folder: "iam/group",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:group/{name}").with(Naming::AfterPath),
    holds: Holds::Identity,
    policy: Some(Kind::Identity),
    fetch: Fetch::Code(
        Fetcher::Iam,
        Actions {
            service: "iam",
            read: &["ListGroupPolicies", "GetGroupPolicy", "ListAttachedGroupPolicies"],
            list: &["ListGroups"],
        },
    ),
    terraform: &[
        TerraformType::resource("aws_iam_group", "name"),
        TerraformType::irregular("aws_iam_group_policy"),
        TerraformType::irregular("aws_iam_group_policy_attachment"),
        TerraformType::irregular("aws_iam_group_policies_exclusive"),
        TerraformType::irregular("aws_iam_group_policy_attachments_exclusive"),
        TerraformType::irregular("aws_iam_group_membership"),
    ],
    restore: Restore::Identity,
    tested: Tested::Moto,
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
    restore: Restore::OidcClients,
    tested: Tested::Moto,
};
