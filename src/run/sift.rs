//! Reads two folders of many accounts side by side, an account at a time and on every core.
//!
//! What is plainly in sync is settled as soon as its account is read. The rest comes back as two
//! inventories, which are compared like any others, and so give the same findings.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::compare::aws::{Outside, settle};
use crate::compare::{Pairing, Settings};
use crate::finding::InSync;
use crate::finding::mask::Secrets;
use crate::inventory::aws::{AwsInventory, Home, Target, TargetType};
use crate::inventory::{Inventory, Selection};
use crate::source::azure::landing_zones;
use crate::source::folder::{self, Contents, Folder, Share};
use crate::source::{Options, stacks};
use crate::util::{Pair, Problem, Which, threads};

pub struct Sieve<'a> {
    pub paths: Pair<&'a Path>,
    pub options: Pair<&'a Options>,
    /// What other sources declare. The caller adds it to the first side afterwards.
    pub others: &'a AwsInventory,
    /// What the flags say of the second side's home. It outranks what a snapshot says.
    pub home: Home,
    pub settings: &'a Settings,
    pub pairing: Pairing,
}

pub struct Sifted {
    pub sides: Pair<Inventory>,
    pub in_sync: Vec<InSync>,
}

/// How much of the folders one attempt takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// The targets that the filters select. That is enough if all of them are in sync.
    Selected,
    /// All of each selected account, which the effect of a change depends on.
    Accounts,
}

/// One account after the sieve.
struct Remainder {
    contents: Pair<Contents>,
    in_sync: Vec<InSync>,
}

/// Whether a path is a policy folder or a snapshot that has a subfolder for each account.
pub fn has_accounts(path: &Path) -> bool {
    folder::accounts(path).is_ok_and(|accounts| !accounts.is_empty())
        && !landing_zones::is_library(path)
        && matches!(stacks::in_folder(path), Ok(None))
}

impl Sieve<'_> {
    pub fn sift(&self) -> Result<Sifted> {
        if !self.settings.selection.has_every_target()
            && let Some(sifted) = self.attempt(Extent::Selected)?
        {
            return Ok(sifted);
        }
        if let Some(sifted) = self.attempt(Extent::Accounts)? {
            return Ok(sifted);
        }
        tracing::info!(
            "a file in an account's folder names targets of its own, so all is read at once"
        );
        let [first, second] =
            Which::BOTH.map(|which| folder::read(self.paths[which], self.options[which]));
        Ok(Sifted { sides: [first?, second?], in_sync: Vec::new() })
    }

    /// `None` if it takes more than `extent` to be sure of every finding.
    fn attempt(&self, extent: Extent) -> Result<Option<Sifted>> {
        let selection = &self.settings.selection;
        let mut opened = self.open(|account| selection.has_account(Some(account)))?;
        if opened.outside.has_homeless_target() && !selection.has_every_account() {
            opened = self.open(|_| true)?;
        }
        let Opened { folders, rest, outside, accounts } = opened;
        let outer = rest.each_ref().map(|contents| &contents.inventory.aws);
        if extent == Extent::Selected
            && [outer, [self.others, outer[Which::Second]]]
                .iter()
                .any(|&sides| self.leaves_findings(sides, &outside))
        {
            return Ok(None);
        }
        let sift_one = |shares| self.account(&folders, &outside, shares, extent).transpose();
        let Some(remainders) = threads::map_while(accounts, sift_one) else { return Ok(None) };
        let (mut all, mut in_sync) = (rest.map(|contents| vec![contents]), Vec::new());
        in_sync.reserve_exact(remainders.iter().flatten().map(|own| own.in_sync.len()).sum());
        for remainder in remainders {
            let remainder = remainder?;
            in_sync.extend(remainder.in_sync);
            for (side, contents) in all.iter_mut().zip(remainder.contents) {
                side.push(contents);
            }
        }
        let ([first, second], [of_first, of_second]) = (folders, all);
        Ok(Some(Sifted { sides: [first.finish(of_first), second.finish(of_second)], in_sync }))
    }

    /// Opens both folders, and reads what is outside their accounts.
    fn open(&self, has_account: impl Fn(&str) -> bool) -> Result<Opened<'_>> {
        let open = |which| -> Result<_> {
            let (folder, mut shares) =
                Folder::open(self.paths[which], self.options[which], &has_account)?;
            let rest = folder.read(shares.remove(&None).unwrap_or_default(), None)?;
            Ok((folder, shares, rest))
        };
        let (first, mut first_shares, first_rest) = open(Which::First)?;
        let (second, mut second_shares, second_rest) = open(Which::Second)?;
        let mut common = [&first_rest, &second_rest].map(|rest| rest.inventory.aws.clone());
        for (side, folder) in common.iter_mut().zip([&first, &second]) {
            side.home = folder.home().or(&side.home);
            side.principal_ids.extend(folder.principal_ids());
        }
        let [declared, found] = &mut common;
        declared.unite(self.others.clone());
        found.home = self.home.clone().or(&found.home);
        declared.home = declared.home.clone().or(&found.home);

        let ids: BTreeSet<_> = first_shares.keys().chain(second_shares.keys()).cloned().collect();
        let accounts =
            ids.iter().map(|id| [first_shares.remove(id), second_shares.remove(id)]).collect();
        let outside = Outside::new(common);
        Ok(Opened { folders: [first, second], rest: [first_rest, second_rest], outside, accounts })
    }

    fn account(
        &self,
        folders: &Pair<Folder<'_>>,
        outside: &Outside,
        shares: Pair<Option<Share>>,
        extent: Extent,
    ) -> Result<Option<Remainder>, Problem> {
        let wanted = match extent {
            Extent::Selected => {
                Some(Wanted::new(&self.settings.selection, outside.partition(), &shares))
            }
            Extent::Accounts => None,
        };
        let is_wanted = |target: &Target| wanted.as_ref().is_none_or(|wanted| wanted.has(target));
        let mut contents: Pair<Contents> = Default::default();
        for (which, share) in Which::BOTH.into_iter().zip(shares) {
            if let Some(share) = share {
                contents[which] =
                    folders[which].read(share, wanted.as_ref().map(|_| &is_wanted as _))?;
            }
        }
        if contents.iter().any(|own| own.names_own_targets) {
            return Ok(None);
        }
        let mut secrets: Pair<Secrets> = Default::default();
        let sides = contents.each_mut().map(|own| &mut own.inventory.aws);
        let in_sync = settle(self.settings, self.pairing, outside, sides, |entries| {
            // Sides that are in sync have the same condition keys.
            if secrets[Which::Second].add_entry(entries[Which::Second]) {
                secrets[Which::First].add_entry(entries[Which::First]);
            }
        });
        for (side, secrets) in contents.iter_mut().zip(secrets) {
            side.inventory.secrets.extend(secrets.into_set());
        }
        let left = contents.each_ref().map(|own| &own.inventory.aws);
        if extent == Extent::Selected && self.leaves_findings(left, outside) {
            return Ok(None);
        }
        Ok(Some(Remainder { contents, in_sync }))
    }

    /// Whether some target of these sides is selected, and not settled.
    fn leaves_findings(&self, [first, second]: Pair<&AwsInventory>, outside: &Outside) -> bool {
        let mut targets = first.declared().chain(second.declared());
        targets.any(|(target, entry)| {
            let gets_finding = self.pairing != Pairing::Check { unmanaged: false }
                || first.entries.contains_key(target);
            let names =
                [&entry.arn, &entry.origin.address].map(|name| name.as_deref().unwrap_or_default());
            let is_selected = self.settings.selection.may_have(target, &names, outside.partition());
            is_selected && !entry.is_settled && gets_finding
        })
    }
}

struct Opened<'a> {
    folders: Pair<Folder<'a>>,
    /// What is outside the accounts' subfolders.
    rest: Pair<Contents>,
    outside: Outside,
    accounts: Vec<Pair<Option<Share>>>,
}

/// The targets of one account that are worth reading under the filters.
struct Wanted<'a> {
    selection: &'a Selection,
    partition: &'a str,
    /// Those whose ARN matches a pattern, where only a manifest tells the ARN.
    by_stored_arn: BTreeSet<Target>,
}

impl<'a> Wanted<'a> {
    fn new(selection: &'a Selection, partition: &'a str, shares: &Pair<Option<Share>>) -> Self {
        let stored = shares.iter().flatten().flat_map(Share::stored_arns);
        let matching = stored.filter(|(target, arn)| selection.may_have(target, &[arn], partition));
        Self { selection, partition, by_stored_arn: matching.map(|(target, _)| target).collect() }
    }

    fn has(&self, target: &Target) -> bool {
        let Self { selection, partition, by_stored_arn } = self;
        // A selected identity may hold any of these.
        if matches!(target.target_type, TargetType::ManagedPolicy | TargetType::Group) {
            return TargetType::ALL
                .into_iter()
                .any(|own| own.is_identity() && selection.has_type(own));
        }
        by_stored_arn.contains(target) || selection.may_have(target, &[], partition)
    }
}
