//! Resources that bear on access, and that neither `aws/` nor `azure/` maps.

use super::plan::{Instance, Time, Values};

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
pub fn policy_changes(instance: &Instance<'_>) -> Option<bool> {
    let name = &*instance.resource_type;
    let [before, after] = Time::BOTH.map(|time| instance.at(time));
    let is_azure_policy = |values: &Values<'_>| {
        name.starts_with("azapi_")
            && values
                .text("type")
                .is_some_and(|arm_type| arm_type.starts_with("Microsoft.Authorization/"))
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
