//! Picks out what bears on access and gets no verdict, so that a change in it is never silent.

use serde_json::Value;

use super::template::{each_member, members};

/// Types of which each resource grants or restricts access, without `AWS::`.
const GRANTING_TYPES: &[&str] = &[
    "CloudFormation::Macro",
    "CloudFormation::StackSet",
    "Cognito::IdentityPoolRoleAttachment",
    "Config::AggregationAuthorization",
    "ControlTower::EnabledControl",
    "DataZone::ProjectMembership",
    "Detective::OrganizationAdmin",
    "EKS::PodIdentityAssociation",
    "EMR::StudioSessionMapping",
    "IdentityStore::GroupMembership",
    "IoT::PolicyPrincipalAttachment",
    "IoTSiteWise::AccessPolicy",
    "LakeFormation::DataLakeSettings",
    "Redshift::EndpointAuthorization",
    "RAM::ResourceAssociation",
    "RolesAnywhere::Profile",
    "RolesAnywhere::TrustAnchor",
    "S3::AccessGrantsLocation",
    "SecurityHub::DelegatedAdmin",
    "ServiceCatalog::CloudFormationProvisionedProduct",
    "ServiceCatalog::PortfolioShare",
    "VerifiedPermissions::Policy",
    "VerifiedPermissions::PolicyTemplate",
    "OpenSearchServerless::AccessPolicy",
    "OpenSearchServerless::SecurityPolicy",
    "VpcLattice::AuthPolicy",
];

/// The same, by how a type's name ends.
const GRANTING_ENDS: [&str; 7] = [
    "Assignment",
    "Grant",
    "Permission",
    "PermissionAssociation",
    "Permissions",
    "PrincipalAssociation",
    "ResourcePolicy",
];

/// Properties that bear on access in whatever type has them.
const GRANTING_PROPERTIES: &[&str] = &[
    "AccessPolicies",
    "AccessPolicy",
    "AgentPermissions",
    "AllowUnauthenticatedIdentities",
    "AuthorizedPrincipals",
    "CreateTableDefaultPermissions",
    "DestinationPolicy",
    "GuardrailPolicies",
    "NamespaceResourcePolicy",
    "Permissions",
    "PermissionsPolicyDocument",
    "Policy",
    "PolicyDocument",
    "PolicyText",
    "Principal",
    "Principals",
    "PublicAccessBlockConfiguration",
    "RepositoryPolicyText",
    "ResourcePolicy",
    "ResourcePolicyDocument",
];

/// Keys whose values bear on access in no type, whatever text they hold and whatever macro makes it.
const INERT_KEYS: [&str; 6] =
    ["Code", "Description", "LaunchTemplateData", "Metadata", "Tags", "UserData"];

/// The custom resources that come with the CDK, and whose code changes no policy.
const CDK_HELPERS: [&str; 8] = [
    "Custom::CDKBucketDeployment",
    "Custom::CrossRegionExportReader",
    "Custom::CrossRegionExportWriter",
    "Custom::ECRAutoDeleteImages",
    "Custom::LogRetention",
    "Custom::S3AutoDeleteObjects",
    "Custom::S3BucketNotifications",
    "Custom::VpcRestrictDefaultSG",
];

/// Why something gets no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Code of its own decides what it does.
    CustomResource,
    /// A custom resource of the CDK's own, which is known to leave policies alone.
    CdkHelper,
    Macro,
    Serverless,
    /// A nested stack whose template is not at hand.
    UnreadStack,
    NotCovered,
}

impl Reason {
    pub fn explanation(self, type_name: &str) -> String {
        match self {
            Self::CustomResource => {
                format!("{type_name} runs code of its own, which can change access")
            }
            Self::CdkHelper => format!(
                "{type_name} runs code of its own, which in the CDK's version changes no policy"
            ),
            Self::Macro => {
                "a macro rewrites this resource at deployment, and can change access".to_owned()
            }
            Self::Serverless => format!(
                "SAM makes roles and permissions of {type_name}, which only the processed template has"
            ),
            Self::UnreadStack => "the template of this nested stack is not a local file".to_owned(),
            Self::NotCovered => format!("{type_name} can change access, and is not covered"),
        }
    }
}

/// The reason, if no part of a resource of this type gets a verdict, although it bears on access.
pub fn reason_of_type(type_name: &str, properties: &Value) -> Option<Reason> {
    // The role of a provider in the same template gets its own verdict.
    let is_provided_here = properties["ServiceToken"].get("Fn::GetAtt").is_some();
    // A bucket deployment can give its objects an ACL.
    let sets_acl = !properties["SystemMetadata"]["acl"].is_null();
    match type_name.strip_prefix("AWS::") {
        None if is_provided_here && !sets_acl && CDK_HELPERS.contains(&type_name) => {
            Some(Reason::CdkHelper)
        }
        None | Some("CloudFormation::CustomResource") => Some(Reason::CustomResource),
        Some(own) if own.starts_with("Serverless::") => Some(Reason::Serverless),
        Some(own)
            if GRANTING_TYPES.contains(&own)
                || GRANTING_ENDS.iter().any(|end| own.ends_with(end)) =>
        {
            Some(Reason::NotCovered)
        }
        Some(_) => None,
    }
}

/// Whether a macro may rewrite a part of a resource that bears on access. A macro rewrites only
/// the object that it stands in.
pub fn calls_macro(resource: &Value) -> bool {
    let is_macro = |key: &str| {
        key == "Fn::Transform" || key.starts_with("Fn::ForEach::") || key.starts_with("Fn::Rain::")
    };
    let attributes = members(resource).filter(|(key, _)| *key != "Properties");
    let parts = attributes.chain(members(&resource["Properties"]));
    parts.filter(|(key, _)| !INERT_KEYS.contains(&key.as_str())).any(|(key, part)| {
        let mut calls = is_macro(key);
        each_member(part, &mut |key, _| calls |= is_macro(key));
        calls
    })
}

/// The properties of a resource that bear on access, other than those that are `judged`.
pub fn granting_properties<'a>(
    type_name: &str,
    properties: &'a Value,
    judged: &[&str],
) -> Vec<(&'a String, &'a Value)> {
    let left = || {
        members(properties)
            .filter(|(name, _)| !judged.iter().any(|path| path.split('.').next() == Some(name)))
    };
    // Only where an SCP or an RCP is attached gets a verdict.
    if type_name == "AWS::Organizations::Policy"
        && !properties["Type"].as_str().is_some_and(|sort| sort.ends_with("_CONTROL_POLICY"))
    {
        return members(properties).filter(|(name, _)| *name == "TargetIds").collect();
    }
    // Of a global table's replicas, only the policies of their streams get no verdict.
    let mut has_stream_policy = false;
    each_member(&properties["Replicas"], &mut |key, value| {
        has_stream_policy |= key == "ReplicaStreamSpecification" && holds_policy(value);
    });
    if type_name == "AWS::DynamoDB::GlobalTable" && has_stream_policy {
        return members(properties).filter(|(name, _)| *name == "Replicas").collect();
    }
    let granting: Vec<_> = left()
        .filter(|(name, _)| !INERT_KEYS.contains(&name.as_str()))
        .filter(|(name, written)| {
            GRANTING_PROPERTIES.contains(&name.as_str())
                || (type_name.starts_with("AWS::ApiGateway") && *name == "BodyS3Location")
                || (type_name.starts_with("AWS::Organizations::") && name.starts_with("ParentId"))
                || holds_policy(written)
        })
        .collect();
    // The other properties of a policy say what it is attached to.
    if !granting.is_empty() && judged.is_empty() && type_name.ends_with("Policy") {
        left().collect()
    } else {
        granting
    }
}

/// Whether a policy is somewhere inside, as an object or as JSON text.
fn holds_policy(written: &Value) -> bool {
    fn has_word(value: &Value, word: &str) -> bool {
        match value {
            Value::String(text) => text.contains(word),
            Value::Array(items) => items.iter().any(|item| has_word(item, word)),
            _ => members(value)
                .any(|(key, member)| key == word.trim_matches('"') || has_word(member, word)),
        }
    }
    has_word(written, "\"Statement\"") && has_word(written, "\"Effect\"")
}
