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
        let levels = [(Self::ScpTarget, Self::Scp), (Self::RcpTarget, Self::Rcp)];
        levels.into_iter().find(|(level, _)| *level == self).map(|(_, policy)| policy)
    }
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

pub fn policy_kind_named(name: &str) -> Option<Kind> {
    policy_kinds().find(|kind| kind.name() == name)
}

/// The kind of the resource policy on what `arn` names. A service may have several kinds: the
/// ARN's shape decides, and failing that, the service's first row.
pub fn policy_kind_of_arn(arn: &Arn<'_>) -> Option<Kind> {
    let by_shape = resource_rows().find(|(row, _)| row.arn.name_in(arn).is_some());
    let by_service = || resource_rows().find(|(row, _)| row.arn.service() == arn.service);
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
