//! One target on one side: its content, and how it was declared.

use super::Content;
use crate::inventory::Origin;

/// How firmly a source declares an entry. The firmer of two declarations stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It is not declared, only referred to, and gets no finding of its own.
    Reference,
    /// A resource is declared, and no policy with it.
    Implied,
    /// It may be a mere copy of what is live: an attribute of a resource, or a list that `pull` wrote.
    Inline,
    #[default]
    Explicit,
}

type Tags = std::collections::BTreeMap<String, String>;

/// A large estate has many, and the allocator's next size after 256 bytes is 320. So rare parts are boxed.
#[derive(Clone, Debug)]
pub struct Entry {
    pub content: Content,
    pub arn: Option<String>,
    /// For an unnamed target, the ARN with a placeholder by which a plan's policies refer to it.
    pub predicted_arn: Option<Box<str>>,
    /// The region of a bucket, which is no part of its name.
    pub home_region: Option<String>,
    /// Whether the target's name stands in for one that is known only after apply.
    pub unnamed: bool,
    /// Whether AWS or one of its services keeps it, so that nobody would declare it.
    pub aws_owned: bool,
    /// What people call a target whose own name is an id, such as a key's alias.
    pub known_as: Option<String>,
    /// The tags of a user or role, where they were read.
    pub tags: Option<Box<Tags>>,
    pub claim: Claim,
    /// Whether it was proved in sync with the other side's entry, which was then dropped.
    pub is_settled: bool,
    pub origin: Origin,
    pub notes: Vec<String>,
}

impl From<Content> for Entry {
    fn from(content: Content) -> Self {
        Self {
            content,
            arn: None,
            predicted_arn: None,
            home_region: None,
            unnamed: false,
            aws_owned: false,
            known_as: None,
            tags: None,
            claim: Claim::Explicit,
            is_settled: false,
            origin: Origin::default(),
            notes: Vec::new(),
        }
    }
}

impl Entry {
    /// The roles of services and of Identity Center are told by their paths.
    pub fn of_iam(content: Content, arn: Option<&str>) -> Self {
        let aws_owned = arn.is_some_and(|arn| {
            arn.contains(":role/aws-service-role/") || arn.contains(":role/aws-reserved/")
        });
        Self { aws_owned, ..Self::from(content).with_arn(arn) }
    }

    pub fn with_arn(self, arn: Option<&str>) -> Self {
        Self { arn: arn.map(str::to_owned), ..self }
    }
}
