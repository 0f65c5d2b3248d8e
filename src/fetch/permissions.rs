//! The IAM actions that reading some types of target takes.

use std::collections::BTreeSet;

use crate::inventory::aws::TargetType;
use crate::policy::aws::Kind;

/// `lists` is for `pull` and `--unmanaged`, which also list the targets.
pub fn needed(types: &BTreeSet<TargetType>, lists: bool) -> BTreeSet<String> {
    let mut needed = BTreeSet::new();
    for &target_type in types {
        let row = target_type.row();
        needed.extend(row.fetch.read_actions());
        if lists {
            needed.extend(row.fetch.list_actions());
        }
        if target_type.is_identity() {
            needed.extend(TargetType::ManagedPolicy.row().fetch.read_actions());
        }
        if target_type == TargetType::User {
            needed.extend(TargetType::Group.row().fetch.read_actions());
        }
        // These tell whose an id in a Principal is.
        if row.policy.is_some_and(Kind::grants_to_principals) {
            needed.extend(["iam:ListRoles", "iam:ListUsers"].map(str::to_owned));
        }
        if target_type == TargetType::Bucket {
            needed.extend(
                ["s3:ListAllMyBuckets", "cloudfront:ListCloudFrontOriginAccessIdentities"]
                    .map(str::to_owned),
            );
        }
    }
    needed
}
