//! How a document is attached to a target.

use std::fmt;

use crate::finding::Difference;
pub use crate::finding::LinkKind;
use crate::inventory::aws::{Name, Target, TargetType};

/// Links sort by their labels, which is the order in which reports list them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    label: Name,
    pub kind: LinkKind,
    /// The policy's or group's name.
    pub name: Name,
    /// The policy's name, without its path, if AWS manages the policy.
    pub aws_managed: Option<String>,
    /// The root, OU or account that an SCP or RCP is attached to, where a side spans several.
    pub level: Option<String>,
    group: Option<String>,
}

impl Link {
    /// `group` is the group through which a user has the policy.
    pub fn new(kind: LinkKind, name: &str, group: Option<&str>) -> Self {
        let noun = match kind {
            LinkKind::Inline => "inline policy",
            LinkKind::Managed => "policy",
            LinkKind::Boundary => "boundary",
            LinkKind::Membership => "membership of group",
            LinkKind::Scp => "SCP",
            LinkKind::Rcp => "RCP",
        };
        let label = match group {
            Some(group) => Name::from_iter([noun, " ", name, " of group ", group]),
            None => Name::from_iter([noun, " ", name]),
        };
        Self {
            label,
            kind,
            name: name.into(),
            aws_managed: None,
            level: None,
            group: group.map(str::to_owned),
        }
    }

    /// A managed policy goes by its name, since sources differ on whether they know its path.
    pub fn managed(kind: LinkKind, policy: &Target, partition: &str, group: Option<&str>) -> Self {
        match policy.is_aws_managed().then(|| policy.arn(partition)).flatten() {
            Some(arn) => {
                Self { aws_managed: Some(policy.name.to_string()), ..Self::new(kind, &arn, group) }
            }
            None => Self::new(kind, &policy.name, group),
        }
    }

    pub fn guardrail(policy: &Target) -> Self {
        let kind =
            if policy.target_type == TargetType::Rcp { LinkKind::Rcp } else { LinkKind::Scp };
        Self::new(kind, &policy.name, None)
    }

    pub fn on_level(self, level: &str) -> Self {
        Self {
            label: format!("{} on {level}", self.label).into(),
            level: Some(level.to_owned()),
            ..self
        }
    }

    pub fn difference(&self, is_edit: bool) -> Difference {
        Difference {
            kind: self.kind,
            name: self.aws_managed.as_deref().unwrap_or(&self.name).to_owned(),
            is_aws_managed: self.aws_managed.is_some(),
            group: self.group.clone(),
            is_edit,
        }
    }

    /// Whether the document limits what others grant, and grants nothing itself.
    pub fn is_limit(&self) -> bool {
        matches!(self.kind, LinkKind::Boundary | LinkKind::Scp | LinkKind::Rcp)
    }

    /// Stored fingerprints hash this text. To reword a link for reports, change `Display` instead.
    pub fn fingerprint_label(&self) -> &str {
        &self.label
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}
