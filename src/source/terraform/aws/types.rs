//! The table of Terraform types.

use crate::inventory::aws::TargetType;
use crate::source::terraform::plan::values::Values;

/// What a Terraform type says about access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The resource itself: the attribute that names it, and the one that may hold its policy.
    Parent {
        of: TargetType,
        name: &'static str,
        policy: Option<&'static str>,
    },
    /// The policy of the resource that `parent` names.
    Policy {
        of: TargetType,
        parent: &'static str,
    },
    LambdaPermission,
    BucketAcl,
    PublicAccessBlock,
    /// Something that is attached to the identity that `holder` names.
    Link {
        of: TargetType,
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
    let parent = |of, name, policy| Shape::Parent { of, name, policy };
    let policy = |of, parent| Shape::Policy { of, parent };
    let link = |of, holder, link| Shape::Link { of, holder, link };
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

pub fn is_covered(name: &str, is_data: bool) -> bool {
    if crate::source::terraform::azure::is_covered(name) {
        !is_data || name.contains("policy_definition") || name == "azurerm_user_assigned_identity"
    } else if is_data {
        matches!(name, POLICY_DOCUMENT | "aws_iam_policy" | "aws_caller_identity")
    } else {
        shape(name).is_some()
    }
}

/// Types that grant access without a policy document, by the start of their names.
const GRANTING: [&str; 19] = [
    "aws_kms_grant",
    "aws_lambda_layer_version_permission",
    "aws_lambda_function_url",
    "aws_cloudwatch_event_permission",
    "aws_s3_account_public_access_block",
    "aws_s3control_access_grant",
    "aws_iam_saml_provider",
    "aws_ssoadmin_account_assignment",
    "aws_ssoadmin_managed_policy_attachment",
    "aws_ssoadmin_customer_managed_policy_attachment",
    "aws_ssoadmin_permissions_boundary_attachment",
    "aws_ram_principal_association",
    "aws_lakeformation_permissions",
    "aws_ami_launch_permission",
    "aws_snapshot_create_volume_permission",
    "aws_eks_access_policy_association",
    "aws_iot_policy_attachment",
    "aws_organizations_delegated_administrator",
    "azurerm_role_definition",
];

/// Attributes that hold an access policy, for when their values are unknown.
const POLICY_ATTRIBUTES: [&str; 7] = [
    "policy",
    "policy_document",
    "resource_policy",
    "access_policy",
    "access_policies",
    "inline_policy",
    "policy_text",
];

/// For a type that is not covered: whether its policy changes, or `None` if it bears none.
pub fn uncovered_change(name: &str, [before, after]: [Option<&Values<'_>>; 2]) -> Option<bool> {
    let is_azure_policy = |values: &Values<'_>| {
        name.starts_with("azapi_")
            && values.text("type").is_some_and(|of| of.starts_with("Microsoft.Authorization/"))
    };
    let grants = GRANTING.iter().any(|start| name.starts_with(start))
        || (name.starts_with("google_") && name.contains("_iam_"));
    if grants || before.into_iter().chain(after).any(is_azure_policy) {
        return Some(true);
    }
    if !name.starts_with("aws") || name.contains("lifecycle") || name.contains("data_protection") {
        return None;
    }
    let documents = |values: Option<&Values<'_>>| -> Vec<String> {
        let known = values.into_iter().flat_map(Values::known);
        let documents = known.filter(|(attribute, value)| {
            (attribute.contains("polic") || *attribute == "template_body")
                && value.text().contains("Statement")
        });
        documents.map(|(_, value)| value.text().to_owned()).collect()
    };
    let (old, new) = (documents(before), documents(after));
    // On a new resource, an unknown attribute that is only computed is no change of policy.
    let may_be_declared = name.contains("polic") || !old.is_empty();
    let is_unknown = may_be_declared
        && after
            .into_iter()
            .flat_map(Values::unknown_names)
            .any(|attribute| POLICY_ATTRIBUTES.contains(&attribute));
    (is_unknown || !old.is_empty() || !new.is_empty()).then_some(is_unknown || old != new)
}
