//! The IAM actions that reading each type takes. A test holds this against the calls that are made.

use std::collections::BTreeSet;

use crate::inventory::Type;

/// To read a target that is named, and further to list them all.
fn actions(of: Type) -> (&'static str, &'static str, &'static str) {
    match of {
        Type::Bucket => ("s3", "GetBucketPolicy", "ListAllMyBuckets"),
        Type::BucketAccess => ("s3", "GetBucketAcl GetBucketPublicAccessBlock", "ListAllMyBuckets"),
        Type::FileSystem => {
            ("elasticfilesystem", "DescribeFileSystemPolicy DescribeFileSystems", "")
        }
        Type::Topic => ("sns", "GetTopicAttributes", "ListTopics"),
        Type::Queue => ("sqs", "GetQueueUrl GetQueueAttributes", "ListQueues"),
        Type::Key => ("kms", "GetKeyPolicy", "ListKeys ListAliases"),
        Type::Repository => ("ecr", "GetRepositoryPolicy", "DescribeRepositories"),
        Type::Secret => ("secretsmanager", "GetResourcePolicy ListResourcePolicies", "ListSecrets"),
        Type::Function => ("lambda", "GetPolicy GetFunction", "ListFunctions ListAliases"),
        Type::ManagedPolicy => (
            "iam",
            "GetAccountSummary GetAccountAuthorizationDetails GetPolicy GetPolicyVersion \
             ListPolicies",
            "",
        ),
        Type::Trust => {
            ("iam", "GetAccountSummary GetAccountAuthorizationDetails GetRole", "ListRoles")
        }
        Type::Role => {
            ("iam", "GetRole ListRolePolicies GetRolePolicy ListAttachedRolePolicies", "ListRoles")
        }
        Type::User => (
            "iam",
            "GetUser ListUserPolicies GetUserPolicy ListAttachedUserPolicies ListGroupsForUser",
            "ListUsers",
        ),
        Type::Group => {
            ("iam", "ListGroupPolicies GetGroupPolicy ListAttachedGroupPolicies", "ListGroups")
        }
        Type::OidcProvider => ("iam", "GetOpenIDConnectProvider", "ListOpenIDConnectProviders"),
        Type::Scp | Type::Rcp | Type::ScpTarget | Type::RcpTarget => (
            "organizations",
            "ListPolicies DescribePolicy ListPoliciesForTarget ListTargetsForPolicy ListRoots \
             ListOrganizationalUnitsForParent ListAccountsForParent",
            "DescribeOrganization",
        ),
        Type::OrgPolicy => {
            ("organizations", "ListPolicies DescribePolicy", "DescribeOrganization ListRoots")
        }
    }
}

/// `lists` is for `pull` and `--unmanaged`.
pub fn needed(types: &BTreeSet<Type>, lists: bool) -> BTreeSet<String> {
    let mut needed = BTreeSet::new();
    let referred = types.iter().flat_map(|of| match of {
        Type::User => &[Type::Group, Type::ManagedPolicy][..],
        Type::Role | Type::Group => &[Type::ManagedPolicy],
        _ => &[],
    });
    for (of, lists) in types.iter().map(|&of| (of, lists)).chain(referred.map(|&of| (of, false))) {
        let (service, read, list) = actions(of);
        let names = read.split(' ').chain(list.split_whitespace().filter(|_| lists));
        needed.extend(names.map(|name| format!("{service}:{name}")));
        // Whose an id in a Principal is.
        if of.row().policy.is_some_and(|kind| kind.service().is_some()) {
            needed.extend(["iam:ListRoles", "iam:ListUsers"].map(str::to_owned));
        }
        if of == Type::Bucket {
            needed.extend(
                ["s3:ListAllMyBuckets", "cloudfront:ListCloudFrontOriginAccessIdentities"]
                    .map(str::to_owned),
            );
        }
    }
    needed
}
