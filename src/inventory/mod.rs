//! Targets, what is known of each, and whence. Sources and fetchers make inventories; the
//! comparator takes two.

pub mod azure;
mod content;
pub mod organization;
mod selection;
mod target;
mod unite;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use content::{
    Attached, BucketAccess, Content, Document, Grant, Guardrails, Guess, Identity, PLACEHOLDER,
    PublicAccessBlock, Set,
};
pub use selection::{Selection, Shard};
pub use target::{AWS_MANAGED, Extent, Target, Type};

/// Where a target is declared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A Terraform address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The block in the Terraform source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.address, &self.file) {
            (Some(address), Some(file)) => write!(f, "{address} in {file}"),
            (Some(only), None) | (None, Some(only)) => f.write_str(only),
            (None, None) => f.write_str("another source"),
        }
    }
}

impl Origin {
    pub fn file(label: impl Into<String>) -> Self {
        Self { file: Some(label.into()), ..Self::default() }
    }
}

/// How firmly a source declares an entry. The firmer of two declarations stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It is not declared, only referred to, and gets no finding of its own.
    Reference,
    /// A resource is declared, and no policy with it.
    Implied,
    /// An attribute of the resource, which may be a mere copy.
    Inline,
    #[default]
    Explicit,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub content: Content,
    pub arn: Option<String>,
    /// The region of a bucket, which is no part of its name.
    pub home_region: Option<String>,
    /// Whether the target's name stands in for one that is known only after apply.
    pub unnamed: bool,
    /// Whether AWS or one of its services keeps it, so that nobody would declare it.
    pub aws_owned: bool,
    pub claim: Claim,
    pub origin: Origin,
    pub notes: Vec<String>,
}

impl From<Content> for Entry {
    fn from(content: Content) -> Self {
        Self {
            content,
            arn: None,
            home_region: None,
            unnamed: false,
            aws_owned: false,
            claim: Claim::Explicit,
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

/// The current account and region, which stand in where a source names none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub region: Option<String>,
}

impl Home {
    pub fn or(self, other: &Self) -> Self {
        Self {
            partition: self.partition.or_else(|| other.partition.clone()),
            account: self.account.or_else(|| other.account.clone()),
            region: self.region.or_else(|| other.region.clone()),
        }
    }

    pub fn partition(&self) -> &str {
        self.partition.as_deref().unwrap_or("aws")
    }
}

/// All targets of one type in one account and region.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Area {
    #[serde(rename = "type")]
    pub of: Type,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
}

impl Area {
    pub fn of(target: &Target) -> Self {
        Self { of: target.of, account: target.account.clone(), region: target.region.clone() }
    }

    pub fn target(&self, name: &str) -> Target {
        Target::new(self.of, name, self.account.as_deref(), self.region.as_deref())
    }
}

impl std::fmt::Display for Area {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            self.account.as_deref(),
            Some(self.of.row().folder),
            self.region.as_deref(),
            Some("*"),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join("/"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub entries: BTreeMap<Target, Entry>,
    pub home: Home,
    /// The areas that were listed, each with the error if that failed. `None` for a source that
    /// does not say what it covers.
    pub listed: Option<BTreeMap<Area, Option<String>>>,
    /// Files that could not be read and that name no target: where, and why.
    pub faults: Vec<(String, String)>,
    /// Unique and canonical ids that were looked up: whose they are, or `None` if nobody's.
    pub principal_ids: BTreeMap<String, Option<String>>,
    pub tree: organization::Tree,
    pub azure: azure::Estate,
    /// The strings that a source marks as sensitive.
    pub secrets: BTreeSet<String>,
    pub warnings: Vec<String>,
}

impl Inventory {
    /// The entries that get findings.
    pub fn declared(&self) -> impl Iterator<Item = (&Target, &Entry)> {
        self.entries.iter().filter(|(_, entry)| entry.claim != Claim::Reference)
    }

    /// What this side says of `target`. "Not read" is never taken for "not there".
    pub fn lookup(&self, target: &Target) -> Cow<'_, Entry> {
        if let Some(entry) = self.entries.get(target) {
            return Cow::Borrowed(entry);
        }
        let area = Area::of(target);
        let content = match self.listed.as_ref().map(|listed| listed.get(&area)) {
            None | Some(Some(None)) => Content::Missing,
            Some(Some(Some(error))) => Content::Unreadable(error.clone()),
            Some(None) => Content::Unreadable(format!(
                "the snapshot does not cover {area}; pull that account, region and kind"
            )),
        };
        Cow::Owned(content.into())
    }

    /// An organization's policy by its name, or by its id, which is all that Terraform may know.
    pub fn guardrail(&self, target: &Target) -> Option<(&Target, &Entry)> {
        self.entries
            .get_key_value(target)
            .filter(|(_, entry)| entry.content != Content::Missing)
            .or_else(|| {
                let has_id = |entry: &Entry| {
                    entry.arn.as_deref().and_then(|arn| arn.rsplit('/').next())
                        == Some(&target.name)
                };
                let is_id = target.name.starts_with("p-");
                is_id.then(|| self.of_type(target.of).find(|(_, entry)| has_id(entry)))?
            })
    }

    pub fn of_type(&self, of: Type) -> impl Iterator<Item = (&Target, &Entry)> {
        let from_first = self.entries.range(Target::new(of, "", None, None)..);
        from_first.take_while(move |(target, _)| target.of == of)
    }

    /// Gives each target that names no account or region the current one, or failing that, that of
    /// its only namesake in `other`.
    pub fn locate(&mut self, home: &Home, other: &Self) {
        self.home = std::mem::take(&mut self.home).or(home);
        let by_id = |target: &Target| {
            other
                .guardrail(target)
                .filter(|_| target.of.row().extent == Extent::Organization)
                .map(|(named, _)| named.clone())
        };
        let locate = |target: &Target| {
            other.namesake(target, home).or_else(|| by_id(target)).unwrap_or_else(|| {
                let account = target.account.as_ref().or(home.account.as_ref());
                let region = target.region.as_ref().or(home.region.as_ref());
                Target::new(
                    target.of,
                    &target.name,
                    account.map(String::as_str),
                    region.map(String::as_str),
                )
            })
        };
        for (target, mut entry) in std::mem::take(&mut self.entries) {
            if let Content::Identity(identity) = &mut entry.content {
                relocate(&mut identity.attached, locate);
                relocate(&mut identity.boundary, locate);
                relocate(&mut identity.groups, locate);
            }
            self.declare(locate(&target), entry);
        }
    }

    fn namesake(&self, target: &Target, home: &Home) -> Option<Target> {
        // Bucket names are unique across accounts.
        let is_bucket = matches!(target.of, Type::Bucket | Type::BucketAccess);
        let account = target.account.as_ref().or(home.account.as_ref().filter(|_| !is_bucket));
        let region = target.region.as_ref().or(home.region.as_ref());
        let agrees = |own: Option<&String>, theirs: &Option<String>| {
            own.is_none() || theirs.is_none() || own == theirs.as_ref()
        };
        let from = Target { account: None, region: None, ..target.clone() };
        let named = self.entries.range(from..).map(|(other, _)| other);
        let mut alike = named
            .take_while(|other| other.of == target.of && other.name == target.name)
            .filter(|other| {
                other.is_aws_managed() == target.is_aws_managed()
                    && agrees(account, &other.account)
                    && agrees(region, &other.region)
            });
        let only = alike.next().filter(|_| alike.next().is_none())?;
        let account = account.or(only.account.as_ref()).or(home.account.as_ref());
        let region = region.or(only.region.as_ref());
        Some(Target::new(
            target.of,
            &target.name,
            account.map(String::as_str),
            region.map(String::as_str),
        ))
    }
}

fn relocate<V>(set: &mut Set<Target, V>, locate: impl Fn(&Target) -> Target) {
    set.items = std::mem::take(&mut set.items)
        .into_iter()
        .map(|(target, value)| (locate(&target), value))
        .collect();
}
