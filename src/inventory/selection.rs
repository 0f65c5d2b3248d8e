//! The part of an estate that a run is about: filters and shards.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Exclusions;
use super::Member;
use super::aws::{Area, Claim, Entry, Extent, Target, TargetType};
use crate::policy::aws::Pattern;

/// One of `total` shares of the accounts, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub index: u64,
    pub total: u64,
}

impl Shard {
    /// The id alone decides, so shards agree even if the list of accounts changes between their runs.
    /// What belongs to no account goes to the first.
    pub fn has(self, account: Option<&str>) -> bool {
        let number = account.and_then(|id| id.parse::<u64>().ok()).unwrap_or(0);
        number % self.total + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('/').and_then(|(index, total)| {
            Some(Self { index: index.parse().ok()?, total: total.parse().ok()? })
        });
        parsed
            .filter(|shard| (1..=shard.total).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

/// Stands for every region that is enabled in an account.
pub const ALL_REGIONS: &str = "all";

/// An empty list selects everything.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub kinds: Vec<String>,
    /// Each is held against a target's ARN or id, its name and its Terraform address.
    pub patterns: Vec<String>,
    pub exclusions: Exclusions,
    pub accounts: Vec<String>,
    /// They may include [`ALL_REGIONS`].
    pub regions: Vec<String>,
    pub shard: Option<Shard>,
}

fn admits(list: &[String], value: Option<&str>) -> bool {
    list.is_empty()
        || value.is_none_or(|value| list.iter().any(|listed| listed.eq_ignore_ascii_case(value)))
}

impl Selection {
    /// The account, if exactly one is selected. It stands in where a source names no account.
    pub fn only_account(&self) -> Option<String> {
        match &self.accounts[..] {
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    pub fn has_kind(&self, kind: &str) -> bool {
        admits(&self.kinds, Some(kind))
    }

    pub fn has_type(&self, of: TargetType) -> bool {
        self.has_kind(of.row().kind)
    }

    pub fn has_account(&self, account: Option<&str>) -> bool {
        admits(&self.accounts, account) && self.shard.is_none_or(|shard| shard.has(account))
    }

    pub fn has_every_account(&self) -> bool {
        self.accounts.is_empty() && self.shard.is_none()
    }

    /// Whether a filter picks among the targets of an account.
    pub fn has_every_target(&self) -> bool {
        self.kinds.is_empty() && self.patterns.is_empty() && self.regions.is_empty()
    }

    pub fn has_region(&self, region: Option<&str>) -> bool {
        self.regions.iter().any(|region| region == ALL_REGIONS) || admits(&self.regions, region)
    }

    /// The regions that are given by name. The first is the current one.
    pub fn named_regions(&self) -> impl Iterator<Item = &String> {
        self.regions.iter().filter(|region| *region != ALL_REGIONS)
    }

    pub fn has_area(&self, area: &Area) -> bool {
        self.has_type(area.target_type)
            && self.has_account(area.account.as_deref())
            && self.has_region(area.region.as_deref())
    }

    fn is_targeted(&self, names: &[&str]) -> bool {
        let mut patterns = self.patterns.iter().map(|pattern| Pattern::glob(pattern));
        self.patterns.is_empty()
            || patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
    }

    /// The first of `names` is the one that a report would use.
    pub fn has_any_name<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> bool {
        let names: Vec<_> = names.into_iter().collect();
        self.is_targeted(&names) && !self.exclusions.leaves_out(&names)
    }

    /// Whether a root, OU or account is among those named. `level_type` gives its name in a report.
    pub fn has_level(&self, level_type: TargetType, member: &Member) -> bool {
        let in_report = format!("{}/{}", level_type.row().folder, member.id);
        let names = [member.id.as_str(), member.name.as_str(), in_report.as_str()];
        self.is_targeted(&names) && !self.exclusions.matches(&names)
    }

    /// Like [`Self::has`] for a target that may yet be given its place. It counts nothing as excluded.
    pub fn may_have(&self, target: &Target, other_names: &[&str], partition: &str) -> bool {
        let has_name = || {
            let arn = target.arn(partition).unwrap_or_default();
            self.is_targeted(other_names) || self.is_targeted(&[&target.name, &arn])
        };
        let is_unplaced =
            !target.is_placed() && target.target_type.row().extent != Extent::Organization;
        self.has_type(target.target_type)
            && self.has_account(target.owner())
            && self.has_region(target.region.as_deref())
            && (is_unplaced || has_name())
    }

    pub fn has(&self, target: &Target, entry: &Entry, partition: &str) -> bool {
        let has_name = || {
            let derived = target.arn(partition);
            let names = [
                entry.arn.as_deref(),
                derived.as_deref(),
                Some(target.name.as_str()),
                entry.origin.address.as_deref(),
            ];
            let names: Vec<_> = names.into_iter().flatten().collect();
            if entry.claim == Claim::Reference {
                // It would get no finding anyway, so it does not count as excluded.
                return self.is_targeted(&names) && !self.exclusions.matches(&names);
            }
            self.is_targeted(&names) && !self.exclusions.leaves_out_target(target, &names)
        };
        self.has_type(target.target_type)
            && self.has_account(target.owner())
            && self.has_region(target.region.as_deref())
            && ((self.patterns.is_empty() && self.exclusions.is_empty()) || has_name())
    }
}
