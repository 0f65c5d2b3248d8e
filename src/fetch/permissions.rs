//! The IAM actions that reading each type takes. A test holds this against the calls that are made.

use std::collections::BTreeSet;

use crate::inventory::aws::TargetType;

/// To read a target that is named, and further to list them all.
fn actions(of: TargetType) -> (&'static str, &'static str, &'static str) {
    match of {
        TargetType::Bucket => ("s3", "GetBucketPolicy", "ListAllMyBuckets"),
        TargetType::BucketAccess => {
            ("s3", "GetBucketAcl GetBucketPublicAccessBlock", "ListAllMyBuckets")
        }
        TargetType::FileSystem => {
            ("elasticfilesystem", "DescribeFileSystemPolicy DescribeFileSystems", "")
        }
        TargetType::Topic => ("sns", "GetTopicAttributes", "ListTopics"),
        TargetType::Queue => ("sqs", "GetQueueUrl GetQueueAttributes", "ListQueues"),
        TargetType::Key => ("kms", "GetKeyPolicy", "ListKeys ListAliases"),
        TargetType::Repository => ("ecr", "GetRepositoryPolicy", "DescribeRepositories"),
        TargetType::Secret => {
            ("secretsmanager", "GetResourcePolicy ListResourcePolicies", "ListSecrets")
        }
        TargetType::Function => ("lambda", "GetPolicy GetFunction", "ListFunctions ListAliases"),
        TargetType::ManagedPolicy => (
            "iam",
            "GetAccountSummary GetAccountAuthorizationDetails GetPolicy GetPolicyVersion \
             ListPolicies",
            "",
        ),
        TargetType::Trust => {
            ("iam", "GetAccountSummary GetAccountAuthorizationDetails GetRole", "ListRoles")
        }
        TargetType::Role => {
            ("iam", "GetRole ListRolePolicies GetRolePolicy ListAttachedRolePolicies", "ListRoles")
        }
        TargetType::User => (
            "iam",
            "GetUser ListUserPolicies GetUserPolicy ListAttachedUserPolicies ListGroupsForUser",
            "ListUsers",
        ),
        TargetType::Group => {
            ("iam", "ListGroupPolicies GetGroupPolicy ListAttachedGroupPolicies", "ListGroups")
        }
        TargetType::OidcProvider => {
            ("iam", "GetOpenIDConnectProvider", "ListOpenIDConnectProviders")
        }
        TargetType::Scp | TargetType::Rcp | TargetType::ScpTarget | TargetType::RcpTarget => (
            "organizations",
            "ListPolicies DescribePolicy ListPoliciesForTarget ListTargetsForPolicy ListRoots \
             ListOrganizationalUnitsForParent ListAccountsForParent",
            "DescribeOrganization",
        ),
        TargetType::OrgPolicy => {
            ("organizations", "ListPolicies DescribePolicy", "DescribeOrganization ListRoots")
        }
    }
}

/// `lists` is for `pull` and `--unmanaged`.
pub fn needed(types: &BTreeSet<TargetType>, lists: bool) -> BTreeSet<String> {
    let mut needed = BTreeSet::new();
    let referred = types.iter().flat_map(|of| match of {
        TargetType::User => &[TargetType::Group, TargetType::ManagedPolicy][..],
        TargetType::Role | TargetType::Group => &[TargetType::ManagedPolicy],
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
        if of == TargetType::Bucket {
            needed.extend(
                ["s3:ListAllMyBuckets", "cloudfront:ListCloudFrontOriginAccessIdentities"]
                    .map(str::to_owned),
            );
        }
    }
    needed
}
