//! The list of all rows, and the ways to look one up.

use serde::{Deserialize, Serialize};

use super::kinds::*;
use super::model::{Fetch, Holds, List, Service};
use crate::policy::aws::Kind;
use crate::policy::aws::arn::Arn;

macro_rules! registry {
    ($($variant:ident => $row:path,)*) => {
        /// Reports list targets in this order. Snapshots store these names, in kebab case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum TargetType {
            $($variant,)*
        }

        impl TargetType {
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            pub fn row(self) -> &'static Service {
                match self {
                    $(Self::$variant => &$row,)*
                }
            }
        }
    };
}

registry! {
    Bucket => s3::BUCKET,
    BucketAccess => s3::BUCKET_ACCESS,
    FileSystem => efs::FILE_SYSTEM,
    Topic => sns::TOPIC,
    Queue => sqs::QUEUE,
    Key => kms::KEY,
    Repository => ecr::REPOSITORY,
    Secret => secrets::SECRET,
    Function => lambda::FUNCTION,
    ManagedPolicy => iam::MANAGED_POLICY,
    Trust => iam::TRUST,
    Role => iam::ROLE,
    User => iam::USER,
    Group => iam::GROUP,
    OidcProvider => iam::OIDC_PROVIDER,
    Scp => organizations::SCP,
    ScpTarget => organizations::SCP_TARGET,
    Rcp => organizations::RCP,
    RcpTarget => organizations::RCP_TARGET,
    OrgPolicy => organizations::OTHER_POLICY,
    Table => dynamodb::TABLE,
    EventBus => events::BUS,
    LogsPolicy => logs::ACCOUNT_POLICY,
    LogGroup => logs::GROUP,
    LogDestination => logs::DESTINATION,
    RestApi => apigateway::REST_API,
    VpcEndpoint => vpc::ENDPOINT,
    VpcEndpointService => vpc::ENDPOINT_SERVICE,
    AccountBlock => s3_control::ACCOUNT_BLOCK,
    AccessPoint => s3_control::ACCESS_POINT,
    AccessPointBlock => s3_control::ACCESS_POINT_BLOCK,
    MultiRegionAccessPoint => s3_control::MULTI_REGION_POINT,
    PermissionSet => sso::PERMISSION_SET,
    PermissionSetAssignments => sso::ASSIGNMENTS,
    FunctionUrl => lambda_url::URL,
    LayerVersion => lambda_layer::LAYER_VERSION,
    KeyGrants => kms_grant::GRANTS,
    EbsSnapshot => ebs::SNAPSHOT,
    EbsBlock => ebs::BLOCK,
    Image => ami::IMAGE,
    ImageBlock => ami::BLOCK,
    DbSnapshot => rds::SNAPSHOT,
    DbClusterSnapshot => rds::CLUSTER_SNAPSHOT,
    SearchDomain => opensearch::DOMAIN,
    BackupVault => backup::VAULT,
    ResourceShare => ram::SHARE,
    Stream => kinesis::STREAM,
    GlueCatalog => glue::CATALOG,
    Registry => ecr_registry::REGISTRY,
    EksCluster => eks::CLUSTER,
    EmailPolicy => ses::IDENTITY_POLICY,
    ArtifactDomain => codeartifact::DOMAIN,
    ArtifactRepository => codeartifact::REPOSITORY,
    OrgDelegation => delegation::DELEGATION,
    SsmDocument => ssm::DOCUMENT,
    DirectoryBucket => s3_express::DIRECTORY_BUCKET,
    TableBucket => s3_tables::BUCKET,
    S3Table => s3_tables::TABLE,
    KafkaCluster => msk::CLUSTER,
    GlacierVault => glacier::VAULT,
    GlacierLock => glacier::LOCK,
    SamlProvider => saml::PROVIDER,
}

impl TargetType {
    pub fn is_identity(self) -> bool {
        self.row().holds == Holds::Identity
    }

    /// Whether the type came after release 0.1.0, whose roles and snapshots know nothing of it.
    pub fn is_later(self) -> bool {
        self > Self::OrgPolicy
    }

    /// The type of the resource that this is a side of, as a key is for its grants, or else itself.
    pub fn whole(self) -> Self {
        let Fetch::Table { list: List::SideOf(fetch, _), .. } = self.row().fetch else {
            return self;
        };
        Self::ALL.into_iter().find(|other| std::ptr::eq(&other.row().fetch, fetch)).unwrap_or(self)
    }

    /// For a root, OU or account: the type of the policies attached to it.
    pub fn guardrail(self) -> Option<Self> {
        Self::LEVELS.into_iter().find(|(level, _)| *level == self).map(|(_, policy)| policy)
    }

    /// For an SCP or RCP: the type of what it is attached to.
    pub fn level(self) -> Option<Self> {
        Self::LEVELS.into_iter().find(|(_, policy)| *policy == self).map(|(level, _)| level)
    }

    const LEVELS: [(Self, Self); 2] = [(Self::ScpTarget, Self::Scp), (Self::RcpTarget, Self::Rcp)];
}

/// The kinds that are not attached to a resource of their own service.
const PRINCIPAL_KINDS: [Kind; 4] = [Kind::Identity, Kind::Trust, Kind::Scp, Kind::Rcp];

/// The rows of resource policies, each with its kind.
fn resource_rows() -> impl Iterator<Item = (&'static Service, Kind)> {
    let rows = TargetType::ALL.into_iter().map(TargetType::row);
    rows.filter_map(|row| Some((row, row.policy?)))
        .filter(|(_, kind)| !PRINCIPAL_KINDS.contains(kind))
}

/// Every kind that a bare policy can be given as.
pub fn policy_kinds() -> impl Iterator<Item = Kind> {
    let mut kinds = PRINCIPAL_KINDS.to_vec();
    for (_, kind) in resource_rows() {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds.into_iter()
}

/// The kind of the resource policy on what `arn` names. A service may have several kinds: the
/// ARN's shape decides, and failing that, the service's first row.
pub fn policy_kind_of_arn(arn: &Arn<'_>) -> Option<Kind> {
    let by_shape = resource_rows().find(|(row, _)| row.arn.name_in(arn).is_some());
    let by_service = || {
        resource_rows()
            .find(|(row, kind)| row.arn.service() == arn.service && kind.grants_to_principals())
    };
    by_shape.or_else(by_service).map(|(_, kind)| kind)
}

/// The first kind of resource policy that sees the actions with this prefix.
pub fn policy_kind_of_actions(prefix: &str) -> Option<Kind> {
    resource_rows().map(|(_, kind)| kind).find(|kind| kind.service() == Some(prefix))
}

/// The attributes of a Terraform type that rows describe. Irregular types have more, read by code.
pub fn judged_attributes(terraform_type: &str) -> Vec<&'static str> {
    let entries = TargetType::ALL.into_iter().flat_map(|own| own.row().terraform);
    let named = entries.filter(|entry| entry.name == terraform_type);
    named.flat_map(|entry| entry.declares.attributes()).copied().collect()
}

/// Whether only types that came after release 0.1.0 make the call with this IAM action.
#[cfg(feature = "aws")]
pub fn is_later_action(action: &str) -> bool {
    let needs = |own: &TargetType| {
        let fetch = &own.row().fetch;
        fetch.read_actions().into_iter().chain(fetch.list_actions()).any(|own| own == action)
    };
    TargetType::ALL.into_iter().find(needs).is_some_and(TargetType::is_later)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::policy::aws::{Policy, catalog};
    use crate::service::model::{Opening, Shared};

    #[test]
    fn every_call_is_in_the_generated_table_and_its_action_in_the_catalog() {
        for target_type in TargetType::ALL {
            let Fetch::Table { list, read } = &target_type.row().fetch else { continue };
            for step in list.steps().into_iter().chain(read.steps()) {
                let action = step.action().unwrap_or_else(|| panic!("{}", step.operation));
                assert!(catalog::action(&action.to_lowercase()).is_some(), "{action}");
            }
            let is_side = matches!(list, List::SideOf(..));
            assert_eq!(target_type.whole() != target_type, is_side, "{target_type:?}");
        }
    }

    #[test]
    fn no_two_rows_share_a_folder_and_no_two_kinds_a_name() {
        let rows = TargetType::ALL.into_iter().filter(|own| *own != TargetType::Trust);
        let folders: Vec<_> = rows.map(|own| own.row().folder).collect();
        assert_eq!(BTreeSet::from_iter(&folders).len(), folders.len());
        let names: Vec<_> = policy_kinds().map(Kind::name).collect();
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len());
        for (row, kind) in resource_rows() {
            assert_eq!(row.kind, kind.name());
        }
    }

    #[test]
    fn a_name_comes_back_out_of_its_arn() {
        for target_type in TargetType::ALL {
            let shape = target_type.row().arn;
            if let Some(arn) = shape.filled("a-b", "aws", Some("111122223333"), Some("cn-north-1"))
            {
                assert!(arn.starts_with("arn:aws-cn:"), "{arn}");
                assert_eq!(shape.name_in(&Arn::parse(&arn).unwrap()), Some("a-b"), "{arn}");
            }
        }
    }

    #[test]
    fn a_share_understands_its_example_and_no_stray_field() {
        for target_type in TargetType::ALL {
            let Holds::Openings(share) = target_type.row().holds else { continue };
            let example: Opening = serde_json::from_str(share.example).unwrap();
            let arn = target_type.row().arn.example("444455556666", "eu-west-1");
            let shared = Shared { arn: &arn, owner: "444455556666", openings: &[&example] };
            let statements = (share.statements)(&example, &shared).unwrap();
            let policy = serde_json::json!({ "Statement": statements }).to_string();
            assert!(!Policy::parse(&policy, None).unwrap().statements.is_empty(), "{policy}");
            for wrong in [Opening::default(), example.clone().and("Stray", "x")] {
                assert_eq!((share.statements)(&wrong, &shared), None, "{target_type:?}");
            }
        }
    }
}
