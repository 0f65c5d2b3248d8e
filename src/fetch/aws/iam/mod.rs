//! Roles, users, groups and managed policies: in bulk where that takes fewer calls, and one by one
//! where it does not, or is denied.
//!
//! The *bulk read* is `GetAccountAuthorizationDetails`, which gives a whole account. For example,
//! one declared role takes three calls and one for each inline policy, and so is read by itself;
//! 300 roles take a few pages of the bulk read.

mod account;
mod bulk;
mod single;
mod tags;

use std::collections::BTreeMap;

use futures_util::future::join_all;

pub use self::account::Account;
use self::account::Entries;
use super::failure::Class;
use crate::inventory::aws::{Claim, Content, Entry, Target, TargetType};

pub const TYPES: [TargetType; 5] = [
    TargetType::ManagedPolicy,
    TargetType::Trust,
    TargetType::Role,
    TargetType::User,
    TargetType::Group,
];
/// Up to this many calls, asking whether bulk would be cheaper is not worth one more.
const FEW_CALLS: usize = 8;

/// Each with its ARN, where a source knows it.
pub type Wanted = BTreeMap<Target, Option<String>>;
/// Each listed type, with the error if it could not be listed.
pub type Listings = Vec<(TargetType, Option<String>)>;

impl Account<'_> {
    /// Reads what is wanted, all of the `listed` types, and what those refer to in this account.
    pub async fn read(&self, wanted: Wanted, listed: &[TargetType]) -> (Entries, Listings) {
        let (mut entries, listings) = match self.try_bulk(&wanted, listed).await {
            Some(all) => (all, listed.iter().map(|&target_type| (target_type, None)).collect()),
            None => self.read_one_by_one(wanted.clone(), listed).await,
        };
        pair_spellings(&wanted, &mut entries);
        for target in wanted.into_keys() {
            entries.entry(target).or_insert_with(|| Content::Missing.into());
        }
        (entries, listings)
    }

    /// `None` if the bulk read is not worth it, or fails.
    async fn try_bulk(&self, wanted: &Wanted, listed: &[TargetType]) -> Option<Entries> {
        if listed.is_empty() && !self.is_bulk_cheaper(wanted).await {
            return None;
        }
        let reply = self.read_in_bulk().await;
        if let Err(failure) = &reply {
            tracing::info!("reading IAM one identity at a time: {failure}");
        }
        reply.ok()
    }

    async fn read_one_by_one(
        &self,
        mut wanted: Wanted,
        listed: &[TargetType],
    ) -> (Entries, Listings) {
        let mut listings = Vec::new();
        for &target_type in listed {
            let found = self.list(target_type).await;
            listings
                .push((target_type, found.as_ref().err().map(|failure| failure.message.clone())));
            wanted.extend(
                found
                    .into_iter()
                    .flatten()
                    .map(|one| (self.target(target_type, &one.name), Some(one.arn))),
            );
        }
        let mut entries = Entries::new();
        while !wanted.is_empty() {
            let has_identity = |role: &Target| wanted.contains_key(&role.as_type(TargetType::Role));
            let singles = wanted.iter().filter(|(target, _)| {
                target.target_type != TargetType::Trust || !has_identity(target)
            });
            let read =
                join_all(singles.map(|(target, arn)| self.read_one(target, arn.as_deref()))).await;
            entries.extend(read.into_iter().flatten());
            let referred = entries.values().flat_map(|entry| entry.content.references());
            wanted = referred
                .filter(|(target, _)| !target.is_aws_managed() && !entries.contains_key(target))
                .collect();
        }
        (entries, listings)
    }

    async fn is_bulk_cheaper(&self, wanted: &Wanted) -> bool {
        let calls: usize =
            wanted.keys().map(|target| if target.target_type.is_identity() { 4 } else { 1 }).sum();
        if calls <= FEW_CALLS {
            return false;
        }
        let iam = self.iam();
        match self.client.call("iam:GetAccountSummary", || iam.get_account_summary().send()).await {
            Ok(summary) => {
                let counts = summary.summary_map.into_iter().flatten().filter(|(key, _)| {
                    matches!(key.as_str(), "Users" | "Groups" | "Roles" | "Policies")
                });
                counts.map(|(_, count)| count.unsigned_abs() as usize).sum::<usize>()
                    / bulk::ENTITIES_PER_PAGE
                    < calls
            }
            Err(failure) => failure.class == Class::Denied,
        }
    }
}

/// IAM's names ignore case. Where a source spells a name otherwise than IAM does, the source's
/// spelling gets the entry, and IAM's is kept only for what refers to it.
fn pair_spellings(wanted: &Wanted, entries: &mut Entries) {
    let folded = |target: &Target| Target { name: target.name.to_lowercase(), ..target.clone() };
    let unclaimed = entries.keys().filter(|target| !wanted.contains_key(target));
    let by_folded: BTreeMap<_, _> =
        unclaimed.map(|target| (folded(target), target.clone())).collect();
    for target in wanted.keys() {
        if let Some(entry) = by_folded.get(&folded(target)).and_then(|twin| entries.get_mut(twin)) {
            let copy = Entry { claim: Claim::Explicit, ..entry.clone() };
            entry.claim = Claim::Reference;
            entries.insert(target.clone(), copy);
        }
    }
}
