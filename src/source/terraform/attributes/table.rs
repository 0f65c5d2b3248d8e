//! The table of attributes. `tests/terraform/schema.rs` holds it against the provider's schema.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::inventory::PolicyUse;

/// What an attribute does to access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It holds a policy in the IAM language.
    Policy(PolicyUse),
    /// It holds an OpenAPI document, which may hold a resource policy.
    OpenApi,
    /// The resource as a whole is a grant, and the attribute says to whom.
    Grant(Harm),
    /// The resource as a whole is a restriction.
    Restriction,
    /// Each of its items is a grant.
    Grants(Harm),
    /// The same, in blocks. A plan does not tell whether a `dynamic` block is written.
    GrantBlocks(Harm),
    /// A switch that lets nobody in at these values.
    Switch(&'static [&'static str], Harm),
    /// It lets in anyone if it holds this text, and otherwise only those who are inside.
    PublicWith(&'static str),
    /// It can both grant and restrict, in a way that is not read.
    Unread(Harm),
    /// While it is set, it keeps out callers whom the resource's policy lets in.
    Confines,
    /// It names the user whose permissions the resource's principal gets.
    ActsAs,
    /// It is called a policy, and neither grants nor restricts access.
    Inert,
}

/// What a change of an attribute could do at worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// It reaches only those who are inside already.
    Inside,
    /// It lets in the accounts that it names, or anyone.
    Outsiders,
    /// It lifts a block.
    Unblocks,
    /// It hands out permissions.
    Permissions,
    /// It hands out the role that it names.
    Role,
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// A dot leads into a block.
    pub attribute: &'static str,
    pub meaning: Meaning,
}

/// The rows of a resource type.
pub fn rows(resource_type: &str) -> &'static [Row] {
    static BY_TYPE: LazyLock<HashMap<&str, Vec<Row>>> = LazyLock::new(|| {
        let mut by_type = HashMap::<_, Vec<_>>::default();
        for &(meaning, paths) in TABLE {
            for (resource_type, attribute) in paths.iter().filter_map(|path| path.split_once('.')) {
                by_type.entry(resource_type).or_default().push(Row { attribute, meaning });
            }
        }
        by_type
    });
    BY_TYPE.get(resource_type).map_or(&[], Vec::as_slice)
}

/// The canned ACLs that grant nothing to others.
const PRIVATE_ACLS: &[&str] = &["private", "bucket-owner-read", "bucket-owner-full-control"];

/// Each meaning, with the attributes that have it.
pub const TABLE: &[(Meaning, &[&str])] = &[
    (
        Meaning::Policy(PolicyUse::Resource),
        &[
            "aws_acmpca_policy.policy",
            "aws_api_gateway_domain_name.policy",
            "aws_api_gateway_rest_api.policy",
            "aws_api_gateway_rest_api_policy.policy",
            "aws_backup_vault_policy.policy",
            "aws_cloudsearch_domain_service_access_policy.access_policy",
            "aws_cloudwatch_event_bus_policy.policy",
            "aws_cloudwatch_log_delivery_destination_policy.delivery_destination_policy",
            "aws_cloudwatch_log_destination_policy.access_policy",
            "aws_cloudwatch_log_resource_policy.policy_document",
            "aws_codeartifact_domain_permissions_policy.policy_document",
            "aws_codeartifact_repository_permissions_policy.policy_document",
            "aws_codebuild_resource_policy.policy",
            "aws_dynamodb_resource_policy.policy",
            "aws_ecr_registry_policy.policy",
            "aws_ecr_repository_creation_template.repository_policy",
            "aws_ecrpublic_repository_policy.policy",
            "aws_elasticsearch_domain.access_policies",
            "aws_elasticsearch_domain_policy.access_policies",
            "aws_fsx_s3_access_point_attachment.s3_access_point.policy",
            "aws_glacier_vault.access_policy",
            "aws_glacier_vault_lock.policy",
            "aws_glue_resource_policy.policy",
            "aws_kinesis_resource_policy.policy",
            "aws_media_store_container_policy.policy",
            "aws_msk_cluster_policy.policy",
            "aws_networkfirewall_resource_policy.policy",
            "aws_oam_sink_policy.policy",
            "aws_opensearch_domain.access_policies",
            "aws_opensearch_domain_policy.access_policies",
            "aws_organizations_resource_policy.content",
            "aws_prometheus_resource_policy.policy_document",
            "aws_redshift_resource_policy.policy",
            "aws_redshiftserverless_resource_policy.policy",
            "aws_s3_access_point.policy",
            "aws_s3_bucket_policy.policy",
            "aws_s3control_access_grants_instance_resource_policy.policy",
            "aws_s3control_access_point_policy.policy",
            "aws_s3control_bucket_policy.policy",
            "aws_s3control_multi_region_access_point_policy.details.policy",
            "aws_s3control_object_lambda_access_point_policy.policy",
            "aws_s3files_file_system_policy.policy",
            "aws_s3tables_table_bucket_policy.resource_policy",
            "aws_s3tables_table_policy.resource_policy",
            "aws_s3vectors_vector_bucket_policy.policy",
            "aws_sagemaker_model_package_group_policy.resource_policy",
            "aws_schemas_registry_policy.policy",
            "aws_ses_identity_policy.policy",
            "aws_sesv2_email_identity_policy.policy",
            "aws_vpclattice_auth_policy.policy",
            "aws_vpclattice_resource_policy.policy",
            "aws_xray_resource_policy.policy_document",
        ],
    ),
    (
        Meaning::Policy(PolicyUse::Identity),
        &["aws_iot_policy.policy", "aws_ssoadmin_permission_set_inline_policy.inline_policy"],
    ),
    (
        Meaning::Policy(PolicyUse::Limit),
        &[
            "aws_odb_network.kms_policy_document",
            "aws_odb_network.s3_policy_document",
            "aws_odb_network.sts_policy_document",
            "aws_rolesanywhere_profile.session_policy",
            "aws_transfer_access.policy",
            "aws_transfer_user.policy",
            "aws_vpc_endpoint.policy",
            "aws_vpc_endpoint_policy.policy",
        ],
    ),
    (Meaning::OpenApi, &["aws_api_gateway_rest_api.body", "aws_api_gateway_rest_api_put.body"]),
    (
        Meaning::Grant(Harm::Outsiders),
        &[
            "aws_acmpca_permission.source_account",
            "aws_ami_launch_permission.account_id",
            "aws_ami_launch_permission.group",
            "aws_ami_launch_permission.organization_arn",
            "aws_ami_launch_permission.organizational_unit_arn",
            "aws_auditmanager_framework_share.destination_account",
            "aws_cloud9_environment_membership.user_arn",
            "aws_cloudwatch_event_permission.principal",
            "aws_config_aggregate_authorization.account_id",
            "aws_directory_service_shared_directory.target",
            "aws_eks_access_policy_association.principal_arn",
            "aws_iam_saml_provider.saml_metadata_document",
            "aws_kms_grant.grantee_principal",
            "aws_lakeformation_permissions.principal",
            "aws_lambda_layer_version_permission.principal",
            "aws_licensemanager_grant.principal",
            "aws_network_interface_permission.aws_account_id",
            "aws_opensearch_authorize_vpc_endpoint_access.account",
            "aws_opensearchserverless_access_policy.policy",
            "aws_ram_principal_association.principal",
            "aws_ram_resource_association.resource_arn",
            "aws_redshift_data_share_authorization.consumer_identifier",
            "aws_redshift_endpoint_authorization.account",
            "aws_rolesanywhere_trust_anchor.source",
            "aws_s3control_access_grant.grantee",
            "aws_securitylake_subscriber.subscriber_identity.principal",
            "aws_servicecatalog_portfolio_share.principal_id",
            "aws_servicecatalog_principal_portfolio_association.principal_arn",
            "aws_signer_signing_profile_permission.principal",
            "aws_snapshot_create_volume_permission.account_id",
            "aws_ssoadmin_trusted_token_issuer.trusted_token_issuer_configuration",
            "aws_vpc_endpoint_service_allowed_principal.principal_arn",
        ],
    ),
    (
        Meaning::Grant(Harm::Permissions),
        &[
            "aws_identitystore_group_membership.member_id",
            "aws_organizations_delegated_administrator.account_id",
            "aws_quicksight_iam_policy_assignment.policy_arn",
            "aws_ssoadmin_account_assignment.principal_id",
            "aws_ssoadmin_customer_managed_policy_attachment.customer_managed_policy_reference",
            "aws_ssoadmin_managed_policy_attachment.managed_policy_arn",
        ],
    ),
    (
        Meaning::Grant(Harm::Role),
        &[
            "aws_eks_pod_identity_association.role_arn",
            "aws_s3control_access_grants_location.iam_role_arn",
        ],
    ),
    (
        Meaning::Grant(Harm::Inside),
        &[
            "aws_acmpca_permission.principal",
            "aws_auditmanager_organization_admin_account_registration.admin_account_id",
            "aws_cloudtrail_organization_delegated_admin_account.account_id",
            "aws_detective_organization_admin_account.account_id",
            "aws_emr_studio_session_mapping.session_policy_arn",
            "aws_fms_admin_account.account_id",
            "aws_guardduty_organization_admin_account.admin_account_id",
            "aws_inspector2_delegated_admin_account.account_id",
            "aws_iot_policy_attachment.policy",
            "aws_iot_thing_principal_attachment.principal",
            "aws_lightsail_bucket_resource_access.resource_name",
            "aws_macie2_organization_admin_account.admin_account_id",
            "aws_organizations_aws_service_access.service_principal",
            "aws_ram_permission.policy_template",
            "aws_securityhub_organization_admin_account.admin_account_id",
            "aws_ssoadmin_application_assignment.principal_id",
            "aws_vpc_ipam_organization_admin_account.delegated_admin_account_id",
        ],
    ),
    (
        Meaning::PublicWith(r#""unauthenticated":"#),
        &["aws_cognito_identity_pool_roles_attachment.roles"],
    ),
    (
        Meaning::PublicWith(r#""AllowFromPublic":true"#),
        &["aws_opensearchserverless_security_policy.policy"],
    ),
    (
        Meaning::Restriction,
        &[
            "aws_controltower_control.control_identifier",
            "aws_ssoadmin_permissions_boundary_attachment.permissions_boundary",
        ],
    ),
    (
        Meaning::Grants(Harm::Outsiders),
        &[
            "aws_db_cluster_snapshot.shared_accounts",
            "aws_db_snapshot.shared_accounts",
            "aws_db_snapshot_copy.shared_accounts",
            "aws_dlm_lifecycle_policy.policy_details.schedule.share_rule.target_accounts",
            "aws_globalaccelerator_cross_account_attachment.principals",
            "aws_imagebuilder_distribution_configuration.distribution.ami_distribution_configuration.launch_permission",
            "aws_lakeformation_data_lake_settings.admins",
            "aws_ram_resource_share.permission_arns",
            "aws_ram_resource_share_associations_exclusive.principals",
            "aws_rds_cluster_snapshot_copy.shared_accounts",
            "aws_ssm_document.permissions",
            "aws_vpc_endpoint_service.allowed_principals",
        ],
    ),
    (
        Meaning::Grants(Harm::Permissions),
        &[
            "aws_eks_access_entry.kubernetes_groups",
            "aws_ssoadmin_managed_policy_attachments_exclusive.managed_policy_arns",
        ],
    ),
    (Meaning::Grants(Harm::Role), &["aws_rolesanywhere_profile.role_arns"]),
    (
        Meaning::Grants(Harm::Inside),
        &[
            "aws_glue_catalog.create_table_default_permissions",
            "aws_glue_catalog_database.create_table_default_permission",
            "aws_iam_instance_profile.role",
            "aws_organizations_organization.aws_service_access_principals",
        ],
    ),
    (
        Meaning::GrantBlocks(Harm::Outsiders),
        &[
            "aws_quicksight_analysis.permissions",
            "aws_quicksight_dashboard.permissions",
            "aws_quicksight_data_set.permissions",
            "aws_quicksight_data_source.permission",
            "aws_quicksight_folder.permissions",
            "aws_quicksight_template.permissions",
            "aws_quicksight_theme.permissions",
            "aws_s3_bucket_logging.target_grant",
            "aws_s3_object_copy.grant",
        ],
    ),
    (
        Meaning::GrantBlocks(Harm::Permissions),
        &[
            "aws_ssoadmin_customer_managed_policy_attachments_exclusive.customer_managed_policy_reference",
        ],
    ),
    (
        Meaning::Switch(&["AWS_IAM", "COGNITO_USER_POOLS", "CUSTOM", "JWT"], Harm::Outsiders),
        &[
            "aws_api_gateway_method.authorization",
            "aws_apigatewayv2_route.authorization_type",
            "aws_lambda_function_url.authorization_type",
        ],
    ),
    (
        Meaning::Switch(&["false"], Harm::Outsiders),
        &[
            "aws_cognito_identity_pool.allow_unauthenticated_identities",
            "aws_ram_resource_share.allow_external_principals",
        ],
    ),
    (
        Meaning::Switch(PRIVATE_ACLS, Harm::Outsiders),
        &["aws_s3_bucket_object.acl", "aws_s3_object.acl", "aws_s3_object_copy.acl"],
    ),
    (
        Meaning::Switch(&["BucketOwnerEnforced"], Harm::Inside),
        &["aws_s3_bucket_ownership_controls.rule.object_ownership"],
    ),
    (
        Meaning::Switch(&["block-all-sharing"], Harm::Unblocks),
        &["aws_ebs_snapshot_block_public_access.state"],
    ),
    (
        Meaning::Switch(&["block-new-sharing"], Harm::Unblocks),
        &["aws_ec2_image_block_public_access.state"],
    ),
    (
        Meaning::Switch(&["true"], Harm::Unblocks),
        &[
            "aws_s3_access_point.public_access_block_configuration.block_public_acls",
            "aws_s3_access_point.public_access_block_configuration.block_public_policy",
            "aws_s3_access_point.public_access_block_configuration.ignore_public_acls",
            "aws_s3_access_point.public_access_block_configuration.restrict_public_buckets",
            "aws_s3_account_public_access_block.block_public_acls",
            "aws_s3_account_public_access_block.block_public_policy",
            "aws_s3_account_public_access_block.ignore_public_acls",
            "aws_s3_account_public_access_block.restrict_public_buckets",
            "aws_s3control_multi_region_access_point.details.public_access_block.block_public_acls",
            "aws_s3control_multi_region_access_point.details.public_access_block.block_public_policy",
            "aws_s3control_multi_region_access_point.details.public_access_block.ignore_public_acls",
            "aws_s3control_multi_region_access_point.details.public_access_block.restrict_public_buckets",
        ],
    ),
    (
        Meaning::Unread(Harm::Anything),
        &[
            "aws_cloudcontrolapi_resource.desired_state",
            "aws_cloudformation_stack.template_body",
            "aws_cloudformation_stack.template_url",
            "aws_cloudformation_stack_set.template_body",
            "aws_cloudformation_stack_set.template_url",
        ],
    ),
    (
        Meaning::Unread(Harm::Outsiders),
        &[
            "aws_verifiedaccess_endpoint.policy_document",
            "aws_verifiedaccess_group.policy_document",
        ],
    ),
    (
        Meaning::Unread(Harm::Permissions),
        &[
            "aws_chatbot_slack_channel_configuration.guardrail_policy_arns",
            "aws_chatbot_teams_channel_configuration.guardrail_policy_arns",
        ],
    ),
    (
        Meaning::Unread(Harm::Inside),
        &[
            "aws_budgets_budget_action.definition.iam_action_definition.policy_arn",
            "aws_cloudformation_stack.policy_body",
            "aws_networkmanager_core_network.base_policy_document",
            "aws_networkmanager_core_network_policy_attachment.policy_document",
            "aws_rolesanywhere_profile.managed_policy_arns",
            "aws_verifiedpermissions_policy.definition.static.statement",
            "aws_verifiedpermissions_policy_template.statement",
        ],
    ),
    (Meaning::Confines, &["aws_s3_access_point.vpc_configuration.vpc_id"]),
    (Meaning::ActsAs, &["aws_eks_access_entry.user_name"]),
    (
        Meaning::Inert,
        &[
            "aws_cloudwatch_log_account_policy.policy_document",
            "aws_cloudwatch_log_data_protection_policy.policy_document",
            "aws_cloudwatch_log_index_policy.policy_document",
            "aws_config_organization_custom_policy_rule.policy_text",
            "aws_ecr_lifecycle_policy.policy",
            "aws_opensearchserverless_lifecycle_policy.policy",
            "aws_sns_topic_data_protection_policy.policy",
            "aws_sqs_queue.redrive_allow_policy",
            "aws_sqs_queue_redrive_allow_policy.redrive_allow_policy",
            "aws_workspacesweb_browser_settings.browser_policy",
        ],
    ),
];
