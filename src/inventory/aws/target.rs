//! Targets: the things that have policies.

use crate::policy::aws::arn::{Arn, is_account_id};
use crate::service::{Extent, TargetType};

/// A string that holds up to 24 bytes in place. Maps of targets compare their keys many times, and
/// then follow no pointer.
pub type Name = compact_str::CompactString;

/// An account or region of `None` is the current one, or one that is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub target_type: TargetType,
    pub name: Name,
    pub account: Option<Name>,
    pub region: Option<Name>,
}

/// The account of the policies that AWS manages.
pub const AWS_MANAGED: &str = "aws";

impl Target {
    /// Drops the account and region where the type has none.
    pub fn new(
        target_type: TargetType,
        name: impl AsRef<str>,
        account: Option<&str>,
        region: Option<&str>,
    ) -> Self {
        let (account, region) = match target_type.row().extent {
            Extent::Region => (account, region),
            Extent::Account => (account, None),
            Extent::Organization => (None, None),
        };
        Self {
            target_type,
            name: name.as_ref().into(),
            account: account.map(Name::from),
            region: region.map(Name::from),
        }
    }

    /// The target that an ARN names, if it is of this type.
    pub fn from_arn(target_type: TargetType, text: &str) -> Option<Self> {
        let arn = Arn::parse(text)?;
        let name = target_type.row().arn.name_in(&arn)?;
        let given = |part| Some(part).filter(|part: &&str| !part.is_empty());
        Some(Self::new(target_type, name, given(arn.account), given(arn.region)))
    }

    /// The same resource, seen as another type.
    pub fn as_type(&self, target_type: TargetType) -> Self {
        Self { target_type, ..self.clone() }
    }

    /// Whether it names an account, and a region if its type has one.
    pub fn is_placed(&self) -> bool {
        self.account.is_some()
            && (self.region.is_some() || self.target_type.row().extent != Extent::Region)
    }

    pub fn is_aws_managed(&self) -> bool {
        self.account.as_deref() == Some(AWS_MANAGED)
    }

    pub fn owner(&self) -> Option<&str> {
        self.account.as_deref().filter(|account| is_account_id(account))
    }

    /// The ARN as far as the name gives it: with no IAM path. `None` where that is too little.
    pub fn arn(&self, partition: &str) -> Option<String> {
        let (account, region) = (self.account.as_deref(), self.region.as_deref());
        self.target_type.row().arn.filled(&self.name, partition, account, region)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arns_give_names() {
        let name = |target_type, arn| Target::from_arn(target_type, arn).map(|target| target.name);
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
