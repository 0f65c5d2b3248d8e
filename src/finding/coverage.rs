//! What a run looked at, and what it did not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::inventory::aws::{Area, AwsInventory, Extent, Target, TargetType};
use crate::inventory::{Inventory, OrgTree, Selection, Shard};
use crate::policy::aws::arn::is_account_id;
use crate::policy::azure;

/// Targets of one kind that were not listed. With no account or region, it is those of all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
}

impl Gap {
    pub fn is_whole_kind(&self) -> bool {
        self.account.is_none() && self.region.is_none()
    }

    pub fn includes(&self, kind: &str, account: Option<&str>, region: Option<&str>) -> bool {
        let agrees = |own: &Option<String>, other| own.is_none() || own.as_deref() == other;
        self.kind == kind && agrees(&self.account, account) && agrees(&self.region, region)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.account.iter().chain(&self.region).try_for_each(|place| write!(f, " in {place}"))
    }
}

/// What was looked at.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    pub accounts: BTreeSet<String>,
    pub regions: BTreeSet<String>,
    pub kinds: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether what is declared nowhere was looked for.
    pub unmanaged: bool,
    /// The patterns that targets were limited to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// The targets that `--exclude` or the setting `exclude` left out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub excluded: BTreeSet<String>,
    /// What the filters select and was not listed. Nothing there counts as resolved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<Gap>,
    /// The organization, or the management groups.
    #[serde(skip_serializing_if = "OrgTree::is_empty")]
    pub tree: OrgTree,
}

impl Coverage {
    /// Records the areas that `found` did not list, of the selected kinds and of every account and
    /// region that either side or a filter names.
    pub fn note_gaps(
        &mut self,
        selection: &Selection,
        declared: &AwsInventory,
        found: &AwsInventory,
    ) {
        let Some(listed) = &found.listed else { return };
        let mut accounts: BTreeSet<_> = selection.accounts.iter().cloned().collect();
        let mut regions: BTreeSet<_> = selection.named_regions().cloned().collect();
        let targets =
            declared.declared().chain(found.declared()).map(|(target, _)| Area::of(target));
        for area in targets.chain(listed.keys().cloned()) {
            accounts.extend(area.account);
            regions.extend(area.region);
        }
        if accounts.is_empty() && found.home.account.is_none() {
            return;
        }
        regions.extend(found.home.region.clone());
        let listed_types: BTreeSet<_> = listed.keys().map(|area| area.target_type).collect();
        let has_organization = !found.tree.is_empty() || !declared.tree.is_empty();
        let mut gaps = BTreeSet::new();
        for target_type in
            TargetType::ALL.into_iter().filter(|&target_type| selection.has_type(target_type))
        {
            let row = target_type.row();
            if !listed_types.contains(&target_type) {
                if row.extent != Extent::Organization || has_organization {
                    gaps.insert(Gap { kind: row.kind.to_owned(), account: None, region: None });
                }
                continue;
            }
            for account in accounts.iter().filter(|account| is_account_id(account)) {
                for region in &regions {
                    let area = Area::of(&Target::new(target_type, "", Some(account), Some(region)));
                    if selection.has_area(&area) && !listed.contains_key(&area) {
                        gaps.insert(Gap {
                            kind: row.kind.to_owned(),
                            account: area.account,
                            region: area.region,
                        });
                    }
                }
            }
        }
        self.unlisted = gaps.into_iter().collect();
    }

    /// Records the filters, and what was listed on the side that was `found`.
    pub fn describe(&mut self, selection: &Selection, found: &Inventory, unmanaged: bool) {
        (self.shard, self.targets, self.unmanaged) =
            (selection.shard, selection.patterns.clone(), unmanaged);
        self.excluded = selection.exclusions.names();
        self.tree.unite(found.aws.tree.clone());
        self.tree.unite(found.azure.tree.clone());
        if let Some(read) =
            found.azure.coverage.as_ref().filter(|read| unmanaged && !read.covered.is_empty())
        {
            self.kinds.extend(
                azure::Kind::ALL
                    .iter()
                    .map(|kind| kind.name())
                    .filter(|kind| selection.has_kind(kind))
                    .map(str::to_owned),
            );
            self.accounts.extend(
                read.covered
                    .iter()
                    .filter_map(|key| azure::scope::subscription(key))
                    .map(str::to_owned),
            );
        }
        for area in found
            .aws
            .listed
            .iter()
            .flat_map(BTreeMap::keys)
            .filter(|area| unmanaged && selection.has_area(area))
        {
            self.accounts.extend(area.account.clone());
            self.regions.extend(area.region.clone());
            self.kinds.insert(area.target_type.row().kind.to_owned());
        }
    }
}
