//! Targets: the things that have policies, and the table of their types.

use crate::policy::aws::Kind;
use crate::policy::aws::arn::{Arn, is_account_id, partition_of_region};

/// Reports list targets in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum TargetType {
    Bucket,
    BucketAccess,
    FileSystem,
    Topic,
    Queue,
    Key,
    Repository,
    Secret,
    Function,
    ManagedPolicy,
    Trust,
    Role,
    User,
    Group,
    OidcProvider,
    Scp,
    ScpTarget,
    Rcp,
    RcpTarget,
    /// A tag, backup or other policy of an organization that is not in the IAM language.
    OrgPolicy,
}

/// What a name is unique within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Region,
    Account,
    Organization,
}

pub struct Row {
    /// The `kind` of its findings.
    pub kind: &'static str,
    /// The kind of its documents, if it has any.
    pub policy: Option<Kind>,
    pub extent: Extent,
    /// Its place in a policy folder.
    pub folder: &'static str,
    /// The service of its ARN, and what comes before the name.
    pub arn: (&'static str, &'static str),
    pub noun: &'static str,
}

impl TargetType {
    pub const ALL: [Self; 20] = [
        Self::Bucket,
        Self::BucketAccess,
        Self::FileSystem,
        Self::Topic,
        Self::Queue,
        Self::Key,
        Self::Repository,
        Self::Secret,
        Self::Function,
        Self::ManagedPolicy,
        Self::Trust,
        Self::Role,
        Self::User,
        Self::Group,
        Self::OidcProvider,
        Self::Scp,
        Self::ScpTarget,
        Self::Rcp,
        Self::RcpTarget,
        Self::OrgPolicy,
    ];

    pub fn row(self) -> Row {
        use Extent::{Account, Organization, Region};
        let (policy, extent, folder, arn, noun) = match self {
            Self::Bucket => (Ok(Kind::S3), Account, "s3", ("s3", ""), "bucket"),
            Self::BucketAccess => (Err("s3-access"), Account, "s3-access", ("s3", ""), "bucket"),
            Self::FileSystem => {
                (Ok(Kind::Efs), Region, "efs", ("elasticfilesystem", "file-system/"), "file system")
            }
            Self::Topic => (Ok(Kind::Sns), Region, "sns", ("sns", ""), "topic"),
            Self::Queue => (Ok(Kind::Sqs), Region, "sqs", ("sqs", ""), "queue"),
            Self::Key => (Ok(Kind::Kms), Region, "kms", ("kms", "key/"), "key"),
            Self::Repository => {
                (Ok(Kind::Ecr), Region, "ecr", ("ecr", "repository/"), "repository")
            }
            Self::Secret => {
                (Ok(Kind::Secret), Region, "secret", ("secretsmanager", "secret:"), "secret")
            }
            Self::Function => {
                (Ok(Kind::Lambda), Region, "lambda", ("lambda", "function:"), "function")
            }
            Self::ManagedPolicy => {
                (Ok(Kind::Identity), Account, "iam/policy", ("iam", "policy/"), "managed policy")
            }
            Self::Trust => (Ok(Kind::Trust), Account, "iam/role", ("iam", "role/"), "role"),
            Self::Role => (Ok(Kind::Identity), Account, "iam/role", ("iam", "role/"), "role"),
            Self::User => (Ok(Kind::Identity), Account, "iam/user", ("iam", "user/"), "user"),
            Self::Group => (Ok(Kind::Identity), Account, "iam/group", ("iam", "group/"), "group"),
            Self::OidcProvider => {
                (Err("oidc"), Account, "iam/oidc", ("iam", "oidc-provider/"), "OIDC provider")
            }
            Self::Scp => (Ok(Kind::Scp), Organization, "scp/policy", ("organizations", ""), "SCP"),
            Self::ScpTarget => (
                Ok(Kind::Scp),
                Organization,
                "scp/target",
                ("organizations", ""),
                "root, OU or account",
            ),
            Self::Rcp => (Ok(Kind::Rcp), Organization, "rcp/policy", ("organizations", ""), "RCP"),
            Self::RcpTarget => (
                Ok(Kind::Rcp),
                Organization,
                "rcp/target",
                ("organizations", ""),
                "root, OU or account",
            ),
            Self::OrgPolicy => {
                (Err("org-policy"), Organization, "org/policy", ("organizations", ""), "policy")
            }
        };
        Row {
            kind: policy.map_or_else(|name| name, Kind::name),
            policy: policy.ok(),
            extent,
            folder,
            arn,
            noun,
        }
    }

    pub fn is_identity(self) -> bool {
        matches!(self, Self::Role | Self::User | Self::Group)
    }

    /// For a root, OU or account: the type of the policies attached to it.
    pub fn guardrail(self) -> Option<Self> {
        match self {
            Self::ScpTarget => Some(Self::Scp),
            Self::RcpTarget => Some(Self::Rcp),
            _ => None,
        }
    }
}

/// An account or region of `None` is the current one, or one that is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub target_type: TargetType,
    pub name: String,
    pub account: Option<String>,
    pub region: Option<String>,
}

/// The account of the policies that AWS manages.
pub const AWS_MANAGED: &str = "aws";

impl Target {
    /// Drops the account and region where the type has none.
    pub fn new(
        of: TargetType,
        name: impl Into<String>,
        account: Option<&str>,
        region: Option<&str>,
    ) -> Self {
        let extent = of.row().extent;
        Self {
            target_type: of,
            name: name.into(),
            account: account.filter(|_| extent != Extent::Organization).map(str::to_owned),
            region: region.filter(|_| extent == Extent::Region).map(str::to_owned),
        }
    }

    /// The target of type `of` that an ARN names.
    pub fn from_arn(of: TargetType, text: &str) -> Option<Self> {
        let arn = Arn::parse(text)?;
        let (service, prefix) = of.row().arn;
        let rest = arn
            .resource
            .strip_prefix(prefix)
            .filter(|rest| arn.service == service && !rest.is_empty())?;
        let name = match of {
            TargetType::Bucket | TargetType::BucketAccess
                if rest.contains('/') || !arn.account.is_empty() =>
            {
                return None;
            }
            TargetType::Secret => without_secret_suffix(rest),
            TargetType::Repository | TargetType::OidcProvider | TargetType::Function => rest,
            _ => arn.name(),
        };
        let given = |part| Some(part).filter(|part: &&str| !part.is_empty());
        Some(Self::new(of, name, given(arn.account), given(arn.region)))
    }

    /// The same resource, seen as another type.
    pub fn as_type(&self, of: TargetType) -> Self {
        Self { target_type: of, ..self.clone() }
    }

    pub fn is_aws_managed(&self) -> bool {
        self.account.as_deref() == Some(AWS_MANAGED)
    }

    pub fn owner(&self) -> Option<&str> {
        self.account.as_deref().filter(|account| is_account_id(account))
    }

    /// Its ARN, as far as the name gives it: with no IAM path. `None` where that is too little.
    pub fn arn(&self, partition: &str) -> Option<String> {
        let row = self.target_type.row();
        let (service, prefix) = row.arn;
        let (region, account) = match row.extent {
            _ if service == "s3" => ("", ""),
            _ if self.target_type == TargetType::Secret => return None,
            Extent::Region => (self.region.as_deref()?, self.account.as_deref()?),
            Extent::Account => ("", self.account.as_deref()?),
            Extent::Organization => return None,
        };
        let partition = if region.is_empty() { partition } else { partition_of_region(region) };
        Some(format!("arn:{partition}:{service}:{region}:{account}:{prefix}{}", self.name))
    }
}

/// A secret's ARN ends in a hyphen and six random characters.
fn without_secret_suffix(name: &str) -> &str {
    name.rsplit_once('-').filter(|(_, suffix)| suffix.len() == 6).map_or(name, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arns_give_names() {
        let name = |of, arn| Target::from_arn(of, arn).map(|target| target.name);
        assert_eq!(name(TargetType::Role, "arn:aws:iam::1:role/a/b/ci").as_deref(), Some("ci"));
        assert_eq!(
            name(TargetType::Repository, "arn:aws:ecr:r:1:repository/a/b").as_deref(),
            Some("a/b")
        );
        assert_eq!(
            name(TargetType::Secret, "arn:aws:secretsmanager:r:1:secret:a/db-Ab12Cd").as_deref(),
            Some("a/db")
        );
        assert_eq!(
            name(TargetType::Function, "arn:aws:lambda:r:1:function:f:live").as_deref(),
            Some("f:live")
        );
        assert_eq!(name(TargetType::Bucket, "arn:aws:s3:::b/key"), None);
        assert_eq!(name(TargetType::User, "arn:aws:iam::1:role/ci"), None);
    }
}
