//! Sets aside the targets of one account that are plainly in sync, before the estate is compared
//! as a whole. That keeps a large estate within a small memory.
//!
//! A target is *settled* if a quick proof shows it `equivalent` with no remark, and nothing that is
//! not settled refers to it. Its first side is dropped. Its second side stays, since the effect of
//! another change may depend on it.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use foldhash::{HashSet, HashSetExt};

use super::context::{Context, Effort};
use super::targets::finding_between;
use crate::compare::{Pairing, Settings};
use crate::finding::InSync;
use crate::inventory::Origin;
use crate::inventory::aws::{AwsInventory, Claim, Entry, Extent, Target};
use crate::util::json::JsonText;
use crate::util::{Pair, Which};

/// What the accounts share: all that is outside their folders.
pub struct Outside {
    /// For each side, its home, its principal ids and its copies of AWS's managed policies.
    common: Pair<AwsInventory>,
    /// The targets that the outside declares or refers to. They have no region, and may have no account.
    claimed: BTreeSet<Target>,
}

impl Outside {
    pub fn new(mut common: Pair<AwsInventory>) -> Self {
        let mut claimed = BTreeSet::new();
        for side in &mut common {
            for (target, entry) in &side.entries {
                let referred = entry.content.references().map(|(own, _)| own);
                claimed.extend(referred.chain([target.clone()]).map(without_region));
            }
            side.entries.retain(|target, _| target.is_aws_managed());
        }
        Self { common, claimed }
    }

    /// Whether a target outside the accounts' folders may turn out to be in any account.
    pub fn has_homeless_target(&self) -> bool {
        self.claimed.iter().any(|target| {
            target.account.is_none() && target.target_type.row().extent != Extent::Organization
        })
    }

    pub fn partition(&self) -> &str {
        self.common[Which::First].home.partition()
    }

    fn claims(&self, target: &Target) -> bool {
        let first = Target::new(target.target_type, &target.name, None, None);
        let mut namesakes = self.claimed.range(first..).take_while(|other| {
            other.target_type == target.target_type && other.name == target.name
        });
        namesakes.any(|other| other.account.is_none() || other.account == target.account)
    }
}

fn without_region(target: Target) -> Target {
    Target { region: None, ..target }
}

/// Settles what it can of one account. Returns the findings of the selected targets among those.
pub fn settle(
    settings: &Settings,
    pairing: Pairing,
    outside: &Outside,
    mut sides: Pair<&mut AwsInventory>,
    mut on_settled: impl FnMut(Pair<&Entry>),
) -> Vec<InSync> {
    let mut local = Which::BOTH.map(|which| {
        let common = &outside.common[which];
        AwsInventory {
            entries: std::mem::take(&mut sides[which].entries),
            home: common.home.clone(),
            principal_ids: common.principal_ids.clone(),
            ..AwsInventory::default()
        }
    });
    let foreign = borrow_managed_policies(outside, &mut local);
    let mut cx = Context::new(settings, pairing, local.each_ref(), None);
    cx.effort = Effort::QuickProofs;
    let proved = prove(&cx, outside, &foreign);
    let [first, second] = &mut local;
    let mut in_sync = Vec::with_capacity(proved.len());
    let mut texts = HashSet::with_capacity(proved.len());
    let mut unsettled = Vec::new();
    for ((target, declared), finding) in std::mem::take(&mut first.entries).into_iter().zip(proved)
    {
        let (Some(finding), Some(found)) = (finding, second.entries.get_mut(&target)) else {
            unsettled.push((target, declared));
            continue;
        };
        let selection = &settings.selection;
        if selection.has(&target, &declared, first.home.partition())
            || selection.has(&target, found, second.home.partition())
        {
            in_sync.push(finding);
        }
        on_settled([&declared, found]);
        if found.arn.is_some() && found.arn == target.arn(second.home.partition()) {
            found.arn = None;
        }
        mark_settled(found, &mut texts);
    }
    first.entries.extend(unsettled);
    for (side, own) in sides.into_iter().zip(local) {
        // A map that is built anew has full nodes, and so takes little over half the memory.
        side.entries =
            own.entries.into_iter().filter(|(target, _)| !target.is_aws_managed()).collect();
    }
    in_sync
}

/// Copies in the AWS managed policies that the account's identities hold. Returns the identities
/// that refer to some other account's policy, which is not at hand.
fn borrow_managed_policies(outside: &Outside, local: &mut Pair<AwsInventory>) -> BTreeSet<Target> {
    let (mut managed, mut foreign) = (BTreeSet::new(), BTreeSet::new());
    for (holder, entry) in local.iter().flat_map(|side| &side.entries) {
        for referred in entry.content.referred() {
            if referred.is_aws_managed() {
                managed.insert(referred);
            } else if referred.account != holder.account {
                foreign.insert(holder.clone());
            }
        }
    }
    let copies = outside.common.each_ref().map(|common| {
        let known = managed.iter().filter_map(|&policy| common.entries.get_key_value(policy));
        Vec::from_iter(known.map(|(policy, entry)| (policy.clone(), entry.clone())))
    });
    for (side, copies) in local.iter_mut().zip(copies) {
        side.entries.extend(copies);
    }
    foreign
}

/// For each entry of the first side, its finding if the entry can be settled.
fn prove(cx: &Context<'_>, outside: &Outside, foreign: &BTreeSet<Target>) -> Vec<Option<InSync>> {
    let [first, second] = cx.inventories;
    let all = || first.entries.iter().chain(&second.entries);
    // A target that names no region may yet turn out to be its namesake.
    let lacks_region = |target: &Target| {
        target.region.is_none() && target.target_type.row().extent == Extent::Region
    };
    let unplaced: BTreeSet<_> = all()
        .filter(|(target, _)| lacks_region(target))
        .map(|(target, _)| (target.target_type, &target.name))
        .collect();
    let is_local = |target: &Target| {
        target.owner().is_some()
            && !unplaced.contains(&(target.target_type, &target.name))
            && !foreign.contains(target)
            && !outside.claims(target)
    };
    let quick_proof = |target: &Target, declared: &Entry| {
        let entries = [declared, second.get(target)?];
        if !is_local(target) || entries.iter().any(|entry| entry.claim == Claim::Reference) {
            return None;
        }
        InSync::new(&mut finding_between(cx, target, entries, false))
    };
    let mut proved: Vec<_> = first.entries.keys().map(|target| (target, None)).collect();
    // Identities go first, since the parser keeps the policies that they hold at once.
    for is_identity in [true, false] {
        for ((target, finding), declared) in proved.iter_mut().zip(first.entries.values()) {
            if target.target_type.is_identity() == is_identity {
                *finding = quick_proof(target, declared);
            }
        }
    }
    // A user refers to groups, and those refer to policies.
    let is_proved = |target: &Target| {
        let position = proved.binary_search_by(|(own, _)| (*own).cmp(target));
        position.is_ok_and(|position| proved[position].1.is_some())
    };
    let mut pending: Vec<_> = all()
        .filter(|(target, entry)| entry.content.referred().next().is_some() && !is_proved(target))
        .flat_map(|(_, entry)| entry.content.referred())
        .collect();
    let mut needed = BTreeSet::new();
    while let Some(target) = pending.pop() {
        if needed.insert(target) {
            let entries = cx.inventories.into_iter().filter_map(|side| side.entries.get(target));
            pending.extend(entries.flat_map(|entry| entry.content.referred()));
        }
    }
    proved.into_iter().map(|(target, own)| own.filter(|_| !needed.contains(target))).collect()
}

/// No message will point into a settled target's files, so their names and layout can go. Equal
/// `texts`, as most trust policies are, are kept once.
fn mark_settled(entry: &mut Entry, texts: &mut HashSet<JsonText>) {
    static NOWHERE: LazyLock<Arc<str>> = LazyLock::new(|| "a policy that is in sync".into());
    entry.is_settled = true;
    entry.origin = Origin::default();
    for document in entry.content.known_documents_mut() {
        let short = document.text.on_one_line();
        document.text = texts.get(&short).cloned().unwrap_or_else(|| {
            texts.insert(short.clone());
            short
        });
        document.place = Arc::clone(&NOWHERE);
    }
}
