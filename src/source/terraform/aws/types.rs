//! The table of Terraform types.

use crate::inventory::aws::TargetType;
use crate::source::terraform::plan::Instance;

/// What a Terraform type says about access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The resource itself: the attribute that names it, and the one that may hold its policy.
    Parent {
        target_type: TargetType,
        name: &'static str,
        policy: Option<&'static str>,
    },
    /// The policy of the resource that `parent` names.
    Policy {
        target_type: TargetType,
        parent: &'static str,
    },
    LambdaPermission,
    BucketAcl,
    PublicAccessBlock,
    /// Something that is attached to the identity that `holder` names.
    Link {
        target_type: TargetType,
        holder: &'static str,
        link: Link,
    },
    /// One managed policy, attached to many identities.
    SharedAttachment,
    GroupMembers,
    GuardrailAttachment,
    /// It tells the ARN of an organization's root.
    Organization,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Inline,
    Attached,
    Groups,
    OnlyTheseInline,
    OnlyTheseAttached,
}

pub const POLICY_DOCUMENT: &str = "aws_iam_policy_document";

pub fn shape(name: &str) -> Option<Shape> {
    let parent = |target_type, name, policy| Shape::Parent { target_type, name, policy };
    let policy = |target_type, parent| Shape::Policy { target_type, parent };
    let link = |target_type, holder, link| Shape::Link { target_type, holder, link };
    Some(match name.strip_prefix("aws_")? {
        "s3_bucket" => parent(TargetType::Bucket, "bucket", Some("policy")),
        "s3_bucket_policy" => policy(TargetType::Bucket, "bucket"),
        "s3_bucket_acl" => Shape::BucketAcl,
        "s3_bucket_public_access_block" => Shape::PublicAccessBlock,
        "efs_file_system" => parent(TargetType::FileSystem, "id", None),
        "efs_file_system_policy" => policy(TargetType::FileSystem, "file_system_id"),
        "sns_topic" => parent(TargetType::Topic, "name", Some("policy")),
        "sns_topic_policy" => policy(TargetType::Topic, "arn"),
        "sqs_queue" => parent(TargetType::Queue, "name", Some("policy")),
        "sqs_queue_policy" => policy(TargetType::Queue, "queue_url"),
        "kms_key" | "kms_replica_key" | "kms_external_key" | "kms_replica_external_key" => {
            parent(TargetType::Key, "id", Some("policy"))
        }
        "kms_key_policy" => policy(TargetType::Key, "key_id"),
        "ecr_repository" => parent(TargetType::Repository, "name", None),
        "ecr_repository_policy" => policy(TargetType::Repository, "repository"),
        "secretsmanager_secret" => parent(TargetType::Secret, "name", Some("policy")),
        "secretsmanager_secret_policy" => policy(TargetType::Secret, "secret_arn"),
        "lambda_function" => parent(TargetType::Function, "function_name", None),
        "lambda_alias" => parent(TargetType::Function, "name", None),
        "lambda_permission" => Shape::LambdaPermission,
        "iam_policy" => parent(TargetType::ManagedPolicy, "name", Some("policy")),
        "iam_role" => parent(TargetType::Role, "name", Some("assume_role_policy")),
        "iam_user" => parent(TargetType::User, "name", None),
        "iam_group" => parent(TargetType::Group, "name", None),
        "iam_openid_connect_provider" => parent(TargetType::OidcProvider, "url", None),
        "iam_role_policy" => link(TargetType::Role, "role", Link::Inline),
        "iam_user_policy" => link(TargetType::User, "user", Link::Inline),
        "iam_group_policy" => link(TargetType::Group, "group", Link::Inline),
        "iam_role_policy_attachment" => link(TargetType::Role, "role", Link::Attached),
        "iam_user_policy_attachment" => link(TargetType::User, "user", Link::Attached),
        "iam_group_policy_attachment" => link(TargetType::Group, "group", Link::Attached),
        "iam_role_policies_exclusive" => link(TargetType::Role, "role_name", Link::OnlyTheseInline),
        "iam_user_policies_exclusive" => link(TargetType::User, "user_name", Link::OnlyTheseInline),
        "iam_group_policies_exclusive" => {
            link(TargetType::Group, "group_name", Link::OnlyTheseInline)
        }
        "iam_role_policy_attachments_exclusive" => {
            link(TargetType::Role, "role_name", Link::OnlyTheseAttached)
        }
        "iam_user_policy_attachments_exclusive" => {
            link(TargetType::User, "user_name", Link::OnlyTheseAttached)
        }
        "iam_group_policy_attachments_exclusive" => {
            link(TargetType::Group, "group_name", Link::OnlyTheseAttached)
        }
        "iam_user_group_membership" => link(TargetType::User, "user", Link::Groups),
        "iam_policy_attachment" => Shape::SharedAttachment,
        "iam_group_membership" => Shape::GroupMembers,
        "organizations_policy" => parent(TargetType::Scp, "name", Some("content")),
        "organizations_organizational_unit" | "organizations_account" => {
            parent(TargetType::ScpTarget, "id", None)
        }
        "organizations_policy_attachment" => Shape::GuardrailAttachment,
        "organizations_organization" => Shape::Organization,
        _ => return None,
    })
}

/// The shape of a resource. A data source has none, though it may share a resource's type.
pub fn shape_of(instance: &Instance<'_>) -> Option<Shape> {
    if instance.is_data { None } else { shape(&instance.resource_type) }
}

/// Whether an instance becomes part of the inventory, or tells something about one that does.
pub fn is_mapped(instance: &Instance<'_>) -> bool {
    let name = &*instance.resource_type;
    if instance.is_data {
        matches!(name, POLICY_DOCUMENT | "aws_iam_policy" | "aws_caller_identity")
    } else {
        shape(name).is_some()
    }
}
