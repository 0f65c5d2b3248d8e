//! All that one side knows of AWS.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, btree_map};

use super::{Area, Claim, Content, DeclaredSet, Entry, Extent, Home, Refusal, Target, TargetType};
use super::{Name, Route, renames};
use crate::inventory::OrgTree;

#[derive(Clone, Debug, Default)]
pub struct AwsInventory {
    /// Boxed, since the maps of a large estate's accounts are merged many times.
    pub entries: BTreeMap<Target, Box<Entry>>,
    pub home: Home,
    /// The areas that were listed, each with the error if that failed. `None` for a source that
    /// does not say what it covers.
    pub listed: Option<BTreeMap<Area, Option<String>>>,
    /// The areas in which a listing or a read was refused.
    pub refused: BTreeMap<Area, BTreeSet<Refusal>>,
    /// Unique and canonical ids that were looked up: whose they are, or `None` if nobody's.
    pub principal_ids: BTreeMap<String, Option<String>>,
    pub tree: OrgTree,
    /// The ids of the user's organization and of its accounts, where a source tells them without
    /// giving a tree.
    pub own_ids: BTreeSet<String>,
    /// `None` unless it was read from the cloud, now or for a snapshot.
    pub route: Option<Route>,
}

impl AwsInventory {
    pub fn unite(&mut self, mut other: Self) {
        // Appending takes a pass over both maps, which pays only if they are of like size.
        if other.entries.len() > self.entries.len() / 8
            && !have_common_key(&self.entries, &other.entries)
        {
            self.entries.append(&mut other.entries);
        }
        for (target, entry) in other.entries {
            self.declare(target, *entry);
        }
        self.home = std::mem::take(&mut self.home).or(&other.home);
        if let Some(listed) = other.listed {
            self.listed.get_or_insert_default().extend(listed);
        }
        self.refused.extend(other.refused);
        self.principal_ids.extend(other.principal_ids);
        self.tree.unite(other.tree);
        self.own_ids.extend(other.own_ids);
        self.route = self.route.take().or(other.route);
    }

    /// Adds a declaration. Sets are united; two that contradict each other make an error.
    pub fn declare(&mut self, target: Target, entry: Entry) {
        match self.entries.entry(target) {
            btree_map::Entry::Vacant(place) => drop(place.insert(Box::new(entry))),
            btree_map::Entry::Occupied(mut place) => place.get_mut().absorb(entry),
        }
    }

    /// Replaces whatever is known of the target.
    pub fn set(&mut self, target: Target, entry: impl Into<Entry>) {
        self.entries.insert(target, Box::new(entry.into()));
    }

    pub fn get(&self, target: &Target) -> Option<&Entry> {
        self.entries.get(target).map(Box::as_ref)
    }

    pub fn all(&self) -> impl Iterator<Item = (&Target, &Entry)> {
        self.entries.iter().map(|(target, entry)| (target, &**entry))
    }

    /// The entries that get findings.
    pub fn declared(&self) -> impl Iterator<Item = (&Target, &Entry)> {
        self.all().filter(|(_, entry)| entry.claim != Claim::Reference)
    }

    /// What this side says of `target`. "Not read" is never taken for "not there".
    pub fn lookup(&self, target: &Target) -> Cow<'_, Entry> {
        if let Some(entry) = self.entries.get(target) {
            return Cow::Borrowed(entry);
        }
        let area = Area::of(target);
        let content = match self.listed.as_ref().map(|listed| listed.get(&area)) {
            None | Some(Some(None)) => Content::Missing,
            Some(Some(Some(error))) => Content::ReadFailed(error.clone()),
            Some(None) => Content::ReadFailed(format!(
                "the snapshot does not cover {area}\nhint: pull that account, region and kind"
            )),
        };
        Cow::Owned(content.into())
    }

    /// An organization's policy by its name, or by its id, which is all that Terraform may know.
    pub fn guardrail(&self, target: &Target) -> Option<(&Target, &Entry)> {
        if let Some((named, entry)) = self.entries.get_key_value(target)
            && entry.content != Content::Missing
        {
            return Some((named, entry));
        }
        if !target.name.starts_with("p-") {
            return None;
        }
        self.of_type(target.target_type).find(|(_, entry)| {
            entry.arn.as_deref().and_then(|arn| arn.rsplit('/').next()) == Some(&target.name)
        })
    }

    pub fn of_type(&self, target_type: TargetType) -> impl Iterator<Item = (&Target, &Entry)> {
        let from_first = self.entries.range(Target::new(target_type, "", None, None)..);
        let of_type = from_first.take_while(move |(target, _)| target.target_type == target_type);
        of_type.map(|(target, entry)| (target, &**entry))
    }

    /// Gives each target that names no account or region the current one, or failing that, that of
    /// its only namesake in `other`.
    pub fn locate(&mut self, home: &Home, other: &Self) {
        self.home = std::mem::take(&mut self.home).or(home);
        renames::follow(&mut self.entries, &other.entries);
        let by_id = |target: &Target| {
            if target.target_type.row().extent != Extent::Organization {
                return None;
            }
            other.guardrail(target).map(|(named, _)| named.clone())
        };
        let locate = |target: &Target| {
            other.namesake(target, home).or_else(|| by_id(target)).unwrap_or_else(|| {
                let account = target.account.as_deref().or(home.account.as_deref());
                let region = target.region.as_deref().or(home.region.as_deref());
                Target::new(target.target_type, &target.name, account, region)
            })
        };
        let has_place = |target: &Target| {
            target.region.is_some() || (target.account.is_some() && !target.is_aws_managed())
        };
        let knows_a_place =
            home.account.is_some() || home.region.is_some() || other.entries.keys().any(has_place);
        let may_move = |target: &Target, entry: &mut Box<Entry>| {
            let is_unplaced = !target.is_placed()
                || entry.content.referred().any(|referred| !referred.is_placed());
            is_unplaced
                && (knows_a_place || target.target_type.row().extent == Extent::Organization)
        };
        let moving: Vec<_> = self.entries.extract_if(.., may_move).collect();
        for (target, mut entry) in moving {
            if let Content::Identity(identity) = &mut entry.content {
                relocate(&mut identity.attached, locate);
                relocate(&mut identity.boundary, locate);
                relocate(&mut identity.groups, locate);
            }
            self.declare(locate(&target), *entry);
        }
    }

    fn namesake(&self, target: &Target, home: &Home) -> Option<Target> {
        // Bucket names are unique across accounts.
        let is_bucket = matches!(target.target_type, TargetType::Bucket | TargetType::BucketAccess);
        let assumed = if is_bucket { None } else { home.account.as_deref() };
        let account = target.account.as_deref().or(assumed);
        let region = target.region.as_deref().or(home.region.as_deref());
        let agrees = |own: Option<&str>, theirs: &Option<Name>| {
            own.is_none() || theirs.is_none() || own == theirs.as_deref()
        };
        let from = Target { account: None, region: None, ..target.clone() };
        let named = self.entries.range(from..).map(|(other, _)| other);
        let mut alike = named
            .take_while(|other| {
                other.target_type == target.target_type && other.name == target.name
            })
            .filter(|other| {
                other.is_aws_managed() == target.is_aws_managed()
                    && agrees(account, &other.account)
                    && agrees(region, &other.region)
            });
        let (Some(only), None) = (alike.next(), alike.next()) else { return None };
        let account = account.or(only.account.as_deref()).or(home.account.as_deref());
        let region = region.or(only.region.as_deref());
        Some(Target::new(target.target_type, &target.name, account, region))
    }
}

/// Each entry replaces whatever is known of its target.
impl Extend<(Target, Entry)> for AwsInventory {
    fn extend<I: IntoIterator<Item = (Target, Entry)>>(&mut self, entries: I) {
        for (target, entry) in entries {
            self.set(target, entry);
        }
    }
}

fn have_common_key<V>(first: &BTreeMap<Target, V>, second: &BTreeMap<Target, V>) -> bool {
    let mut others = second.keys().peekable();
    first.keys().any(|own| {
        while others.next_if(|other| *other < own).is_some() {}
        others.peek() == Some(&own)
    })
}

fn relocate<V>(set: &mut DeclaredSet<Target, V>, locate: impl Fn(&Target) -> Target) {
    set.items = std::mem::take(&mut set.items)
        .into_iter()
        .map(|(target, value)| (locate(&target), value))
        .collect();
}
