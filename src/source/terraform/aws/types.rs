//! What part each Terraform type plays. The regular ones follow from the service table.

use super::rows;
use crate::inventory::aws::TargetType;
use crate::service::{Creation, Declares, Name, judged_attributes};
use crate::source::terraform::plan::Instance;
use crate::source::terraform::policy_document::POLICY_DOCUMENT;

/// What a Terraform type says about access.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// The resource itself: its name, and the attribute that may hold its policy.
    Parent {
        target_type: TargetType,
        name: Name,
        policy: Option<&'static str>,
    },
    Policy(PolicyShape),
    /// It declares only parts of a target, such as one grant. `parts.rs` reads those.
    Parts,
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

/// A resource whose `attribute` is the policy of the target that `parent` names.
#[derive(Clone, Copy, Debug)]
pub struct PolicyShape {
    pub target_type: TargetType,
    pub parent: Name,
    pub attribute: &'static str,
    pub creation: Creation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Inline,
    Attached,
    Groups,
    OnlyTheseInline,
    OnlyTheseAttached,
}

pub const FUNCTION_URL: &str = "aws_lambda_function_url";

/// The types that tell of an organization's tree, as resources or as data sources.
pub const TREE_SOURCES: [&str; 5] = [
    "aws_organizations_account",
    "aws_organizations_organization",
    "aws_organizations_organizational_unit",
    "aws_organizations_organizational_unit_child_accounts",
    "aws_organizations_organizational_units",
];

/// The shape of a type that its row marks as irregular.
fn irregular(name: &str) -> Option<Shape> {
    let link = |target_type, holder, link| Shape::Link { target_type, holder, link };
    Some(match name.strip_prefix("aws_")? {
        "s3_bucket_acl" => Shape::BucketAcl,
        "s3_bucket_public_access_block" => Shape::PublicAccessBlock,
        "lambda_permission" => Shape::LambdaPermission,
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
        "organizations_policy_attachment" => Shape::GuardrailAttachment,
        "organizations_organization" => Shape::Organization,
        _ => return None,
    })
}

/// The shape of a resource. A data source has none, though it may share a resource's type.
pub fn shape_of(instance: &Instance<'_>) -> Option<Shape> {
    let (target_type, declares) = rows::of_instance(instance).into_iter().next()?;
    match declares {
        Declares::Resource { name, policy } => Some(Shape::Parent { target_type, name, policy }),
        Declares::Policy { target: parent, attribute, creation } => {
            Some(Shape::Policy(PolicyShape { target_type, parent, attribute, creation }))
        }
        Declares::Statement { .. }
        | Declares::Openings { .. }
        | Declares::InlinePolicy { .. }
        | Declares::Attachments { .. } => Some(Shape::Parts),
        Declares::Code => irregular(&instance.resource_type),
    }
}

/// Whether an instance becomes part of the inventory, or tells something about one that does.
pub fn is_mapped(instance: &Instance<'_>) -> bool {
    let name = &*instance.resource_type;
    if instance.is_data {
        matches!(name, POLICY_DOCUMENT | "aws_iam_policy" | "aws_caller_identity")
            || TREE_SOURCES.contains(&name)
    } else {
        shape_of(instance).is_some() || name == FUNCTION_URL
    }
}

/// Whether an inventory holds what an attribute of the instance says.
pub fn judges(instance: &Instance<'_>, attribute: &str) -> bool {
    let judged = judged_attributes(&instance.resource_type);
    shape_of(instance).is_some()
        && judged.iter().any(|own| {
            attribute.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
}

/// Whether the apply only forgets a resource that the plan says it destroys.
pub fn skips_destroy(instance: &Instance<'_>) -> bool {
    let setting = instance.before.as_ref().and_then(|values| values.get("skip_destroy"));
    instance.after.is_none() && setting.is_some_and(|setting| setting.is_true())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_reads_exactly_the_types_that_rows_call_irregular() {
        for entry in TargetType::ALL.into_iter().flat_map(|own| own.row().terraform) {
            let is_irregular = matches!(entry.declares, Declares::Code);
            assert_eq!(irregular(entry.name).is_some(), is_irregular, "{}", entry.name);
        }
    }
}
