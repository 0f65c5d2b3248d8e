//! What lies behind a finding: which attachment differs, what it shares with others, and who did it.

use serde::{Deserialize, Serialize};

use crate::inventory::aws::{AWS_MANAGED, Target, TargetType};

/// How a document is attached to a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkKind {
    Inline,
    Managed,
    Boundary,
    Membership,
    Scp,
    Rcp,
}

/// One policy or membership of an identity or a level that is not the same on both sides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub kind: LinkKind,
    /// The name of the policy or group, without a path.
    pub name: String,
    pub is_aws_managed: bool,
    /// The group through which a user has the policy.
    pub group: Option<String>,
    /// Whether both sides have the policy, and its text differs. Otherwise only one side has it.
    pub is_edit: bool,
}

impl Difference {
    /// The policy as a target of its own. `holder` is the identity or level that has it.
    pub fn policy(&self, holder: &Target) -> Option<Target> {
        let target_type = match self.kind {
            LinkKind::Inline | LinkKind::Membership => return None,
            LinkKind::Managed | LinkKind::Boundary => TargetType::ManagedPolicy,
            LinkKind::Scp => TargetType::Scp,
            LinkKind::Rcp => TargetType::Rcp,
        };
        let account =
            if self.is_aws_managed { Some(AWS_MANAGED) } else { holder.account.as_deref() };
        Some(Target::new(target_type, &self.name, account, None))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SharedType {
    Policy,
    AwsPolicy,
    Group,
    Scp,
    Rcp,
}

impl SharedType {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::AwsPolicy => "AWS managed policy",
            Self::Group => "group",
            Self::Scp => "SCP",
            Self::Rcp => "RCP",
        }
    }
}

/// A policy or group that several targets may hold, and whose change is all that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedCause {
    #[serde(rename = "type")]
    pub shared_type: SharedType,
    pub name: String,
    /// Set on the finding of that policy or group itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub itself: bool,
}

impl SharedCause {
    /// The one cause of all these differences, if they have one.
    pub fn behind(differences: &[Difference]) -> Option<Self> {
        let mut causes = differences.iter().map(|difference| {
            let shared_type = match difference.kind {
                LinkKind::Inline | LinkKind::Membership => None,
                LinkKind::Managed | LinkKind::Boundary if difference.is_aws_managed => {
                    Some(SharedType::AwsPolicy)
                }
                LinkKind::Managed | LinkKind::Boundary => Some(SharedType::Policy),
                LinkKind::Scp => Some(SharedType::Scp),
                LinkKind::Rcp => Some(SharedType::Rcp),
            };
            let (shared_type, name) = match shared_type {
                Some(shared_type) if difference.is_edit => (shared_type, &difference.name),
                _ => (SharedType::Group, difference.group.as_ref()?),
            };
            Some(Self { shared_type, name: name.clone(), itself: false })
        });
        let first = causes.next()??;
        causes.all(|other| other.as_ref() == Some(&first)).then_some(first)
    }

    /// `None` for a target that no other target holds.
    pub fn of_target(target: &Target) -> Option<Self> {
        let shared = [
            (TargetType::ManagedPolicy, SharedType::Policy),
            (TargetType::Group, SharedType::Group),
            (TargetType::Scp, SharedType::Scp),
            (TargetType::Rcp, SharedType::Rcp),
        ];
        let (_, shared_type) =
            shared.into_iter().find(|(target_type, _)| *target_type == target.target_type)?;
        Some(Self { shared_type, name: target.name.to_string(), itself: true })
    }

    /// Equal for findings with the same cause. `account` is the finding's.
    pub fn key<'a>(&'a self, account: Option<&'a str>) -> (SharedType, &'a str, Option<&'a str>) {
        (
            self.shared_type,
            &self.name,
            if self.shared_type == SharedType::AwsPolicy { None } else { account },
        )
    }
}

/// An account's move in its organization. Each part is an id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub account: String,
    pub from: String,
    pub to: String,
}

/// The write that made the difference, from CloudTrail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedBy {
    /// CloudTrail's id of the event.
    pub event: String,
    pub time: String,
    pub actor: String,
    pub via: Via,
    /// The API call, such as `PutBucketPolicy`.
    pub operation: String,
    /// The role that the actor had assumed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
}

/// The tool of a write. It is told from the user agent, which a caller can forge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Console,
    Cli,
    Terraform,
    CloudFormation,
    Service,
    Sdk,
}
