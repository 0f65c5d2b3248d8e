//! What is known of one target.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Target, TargetType};
use crate::service::Opening;
use crate::util::json::JsonText;
use crate::util::{Problem, SmallMap};

/// The text of a policy. It is parsed when it is compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub text: JsonText,
    /// Where an error in it is: a file, or a description.
    pub place: Arc<str>,
    /// Whether Terraform marks the whole text as sensitive.
    pub sensitive: bool,
}

impl Document {
    pub fn new(text: impl Into<JsonText>, place: impl Into<Arc<str>>) -> Self {
        Self { text: text.into(), place: place.into(), sensitive: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Policy(Document),
    /// The resource is there without a policy, so its service's default applies.
    NoPolicy,
    /// A policy made of separately declared statements, by Sid.
    Statements(DeclaredSet<String, Content>),
    Identity(Box<Identity>),
    BucketAccess(BucketAccess),
    OidcClients(BTreeSet<String>),
    Guardrails(Guardrails),
    Openings(Openings),
    /// The resource is not there.
    Missing,
    /// It is there by name, but its text was not given.
    TextNotGiven,
    /// Known only after apply.
    Unknown {
        reason: String,
        guess: Option<Box<Guess>>,
        /// `None` if nothing can be said of what it may be.
        bounds: Option<Box<Bounds>>,
    },
    ReadFailed(String),
}

impl Content {
    /// An unknown value that is probably this.
    pub fn into_guess(self, reason: impl Into<String>) -> Self {
        Self::Unknown {
            reason: reason.into(),
            bounds: None,
            guess: Some(Box::new(Guess { content: self, partial: false, only_ids: false })),
        }
    }

    pub fn as_identity(&self) -> Option<&Identity> {
        if let Self::Identity(identity) = self { Some(identity) } else { None }
    }

    pub fn as_guardrails(&self) -> Option<&Guardrails> {
        if let Self::Guardrails(guardrails) = self { Some(guardrails) } else { None }
    }

    pub fn as_bucket_access(&self) -> Option<&BucketAccess> {
        if let Self::BucketAccess(access) = self { Some(access) } else { None }
    }

    pub fn as_openings(&self) -> Option<&Openings> {
        if let Self::Openings(openings) = self { Some(openings) } else { None }
    }

    pub fn as_oidc_clients(&self) -> Option<&BTreeSet<String>> {
        if let Self::OidcClients(clients) = self { Some(clients) } else { None }
    }

    /// The policies and groups that an identity refers to, each with its ARN where that is known.
    pub fn references(&self) -> impl Iterator<Item = (Target, Option<String>)> {
        self.as_identity().into_iter().flat_map(|identity| {
            let policies = identity
                .attached
                .items
                .iter()
                .chain(&identity.boundary.items)
                .map(|(policy, arn)| (policy.clone(), arn.clone()));
            policies.chain(identity.groups.items.keys().map(|group| (group.clone(), None)))
        })
    }

    /// Like [`Self::references`], without the ARNs.
    pub fn referred(&self) -> impl Iterator<Item = &Target> {
        self.as_identity().into_iter().flat_map(|identity| {
            let policies = identity.attached.items.keys().chain(identity.boundary.items.keys());
            policies.chain(identity.groups.items.keys())
        })
    }

    /// Its one document, or an identity's inline policies.
    pub fn known_documents_mut(&mut self) -> Vec<&mut Document> {
        if let Self::Policy(document) = self {
            return vec![document];
        }
        let Self::Identity(identity) = self else { return Vec::new() };
        identity.inline.items.values_mut().flat_map(Self::known_documents_mut).collect()
    }

    /// Calls `visit` with each document in it.
    pub fn each_document(&self, visit: &mut impl FnMut(&Document)) {
        match self {
            Self::Policy(document) => visit(document),
            Self::Statements(DeclaredSet { items, .. }) => {
                for item in items.values() {
                    item.each_document(visit);
                }
            }
            Self::Identity(identity) => {
                for item in identity.inline.items.values() {
                    item.each_document(visit);
                }
            }
            Self::Unknown { guess: Some(guess), .. } => guess.content.each_document(visit),
            Self::Unknown { guess: None, .. }
            | Self::NoPolicy
            | Self::BucketAccess(_)
            | Self::OidcClients(_)
            | Self::Guardrails(_)
            | Self::Openings(_)
            | Self::Missing
            | Self::TextNotGiven
            | Self::ReadFailed(_) => {}
        }
    }
}

/// What an unknown value probably is. It can fail a gate, and never pass one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    /// Its documents may hold [`PLACEHOLDER`](crate::service::PLACEHOLDER).
    pub content: Content,
    /// Whether the real value may have further statements.
    pub partial: bool,
    /// Whether it is exact but for the ids of new resources. That is knowledge, where it replaces nothing.
    pub only_ids: bool,
}

/// What an unknown policy can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// It lets through no more than this. `None` if it may allow everything.
    pub widest: Option<Document>,
    /// What it is made from, as text to hash.
    pub inputs: String,
}

/// Stands in the widest document for the plan's own account, where the plan does not tell that.
pub const SOME_ACCOUNT: &str = "000000000000";

/// Things that a source declares. Unless it is exact, there may be others that it leaves alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredSet<K, V = ()> {
    pub items: SmallMap<K, V>,
    pub exact: bool,
}

impl<K, V> Default for DeclaredSet<K, V> {
    fn default() -> Self {
        Self { items: SmallMap::default(), exact: false }
    }
}

impl<K: Ord + Clone, V: Clone> DeclaredSet<K, V> {
    pub fn exactly(items: impl IntoIterator<Item = (K, V)>) -> Self {
        Self { items: items.into_iter().collect(), exact: true }
    }

    /// This set, completed with what it leaves to `found`.
    pub fn completed(&self, found: &Self) -> Cow<'_, Self> {
        if self.exact {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self::exactly(found.items.clone().into_iter().chain(self.items.clone())))
    }

    /// What this set has that `found` lacks.
    pub fn lacking_in<'a>(&'a self, found: &'a Self) -> impl Iterator<Item = (&'a K, &'a V)> {
        self.items.iter().filter(|(key, _)| !found.items.contains_key(key))
    }

    /// What `found` has that this set rules out.
    pub fn extras<'a>(&'a self, found: &'a Self) -> impl Iterator<Item = (&'a K, &'a V)> {
        found.items.iter().filter(|(key, _)| self.exact && !self.items.contains_key(key))
    }

    pub fn unite(&mut self, other: Self) {
        self.exact |= other.exact;
        self.items.extend(other.items);
    }
}

/// Managed policies, each with its ARN where that is known.
pub type Attached = DeclaredSet<Target, Option<String>>;

impl Identity {
    /// An identity with no policies. If `exact`, any that it turns out to have is a difference.
    pub fn none(exact: bool) -> Self {
        let mut identity = Self::default();
        (identity.inline.exact, identity.attached.exact) = (exact, exact);
        identity.boundary.exact = exact;
        identity
    }
}

impl Attached {
    pub fn of_arns(arns: impl IntoIterator<Item = String>) -> Self {
        Self::exactly(arns.into_iter().filter_map(|arn| {
            Some((Target::from_arn(TargetType::ManagedPolicy, &arn)?, Some(arn)))
        }))
    }
}

/// A role, user or group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub inline: DeclaredSet<String, Content>,
    pub attached: Attached,
    pub groups: DeclaredSet<Target>,
    /// At most one policy.
    pub boundary: Attached,
    /// Attachments and memberships that are known only after apply.
    pub unknown: Vec<String>,
}

/// The SCPs or RCPs attached to a root, OU or account.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guardrails {
    pub attached: DeclaredSet<Target>,
    /// Terraform cannot declare the policy that AWS attaches, so its presence is inferred.
    pub implies_full_access: bool,
    pub unknown: Vec<String>,
}

/// The shares, grants, access entries or blocks of a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Openings {
    /// Each with the ids by which its service removes it, where it was read from the cloud.
    pub set: DeclaredSet<Opening, BTreeSet<String>>,
    /// What is known only after apply, in words.
    pub unknown: Vec<String>,
}

impl Openings {
    pub fn none(exact: bool) -> Self {
        Self { set: DeclaredSet { exact, ..DeclaredSet::default() }, unknown: Vec::new() }
    }

    pub fn exactly(openings: impl IntoIterator<Item = Opening>) -> Self {
        let items = openings.into_iter().map(|opening| (opening, BTreeSet::new()));
        Self { set: DeclaredSet::exactly(items), unknown: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.set.items.is_empty() && self.unknown.is_empty()
    }
}

/// A bucket's ACL and public access block. `None` is not declared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct BucketAccess {
    /// Without the owner's own grant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grants: Option<BTreeSet<Grant>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_access_block: Option<PublicAccessBlock>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Grant {
    /// A group's name, such as `AllUsers`, a canonical user id or an e-mail address.
    pub grantee: String,
    pub permission: String,
}

impl Grant {
    /// `grantee` may be a group's URI.
    pub fn new(grantee: &str, permission: &str) -> Self {
        let name = grantee.rsplit('/').next().unwrap_or(grantee);
        Self { grantee: name.to_owned(), permission: permission.to_owned() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields, default)]
pub struct PublicAccessBlock {
    pub block_public_acls: bool,
    pub ignore_public_acls: bool,
    pub block_public_policy: bool,
    pub restrict_public_buckets: bool,
}

impl PublicAccessBlock {
    /// What S3 gives a new bucket.
    pub const ALL_ON: Self = Self {
        block_public_acls: true,
        ignore_public_acls: true,
        block_public_policy: true,
        restrict_public_buckets: true,
    };

    pub fn settings(self) -> [(&'static str, bool); 4] {
        [
            ("BlockPublicAcls", self.block_public_acls),
            ("IgnorePublicAcls", self.ignore_public_acls),
            ("BlockPublicPolicy", self.block_public_policy),
            ("RestrictPublicBuckets", self.restrict_public_buckets),
        ]
    }
}

impl From<Problem> for Content {
    fn from(problem: Problem) -> Self {
        Self::ReadFailed(problem.to_string())
    }
}
