//! Roots, OUs and accounts, judged by the union of the SCPs or RCPs attached to them.

use std::collections::BTreeSet;

use super::side::Side;
use crate::compare::{Comparer, Pairing};
use crate::finding::{Direction, Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Document, Guardrails, Target, TargetType};
use crate::policy::aws::{Effect, Kind, Scope};
use crate::util::text::count;

const MAX_NAMED_ACCOUNTS: usize = 10;

impl Comparer<'_> {
    pub fn guardrails(
        &self,
        target: &Target,
        pair: [&Guardrails; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let of = target.target_type.guardrail().unwrap_or(TargetType::Scp);
        let blank = finding.clone();
        let attempt = |sets: &[BTreeSet<Target>; 2]| {
            let mut finding = blank.clone();
            let sides = [0, 1].map(|index| self.guardrail_side(index, &sets[index], pair[index]));
            let canonical = self.judge([&sides[0], &sides[1]], scope, &mut finding);
            (finding, canonical)
        };
        let sets = self.expected_guardrails(of, pair);
        let (mut result, mut canonical) = attempt(&sets);
        let (everything, _) = full_access(of);
        if self.pairing == Pairing::Plan
            && !result.has_witness(Direction::Wider)
            && !sets[0].contains(&everything)
        {
            // The plan cannot show that FullAWSAccess is detached, so a gain counts either way.
            let open = attempt(
                &sets.clone().map(|set| set.into_iter().chain([everything.clone()]).collect()),
            );
            if open.0.has_witness(Direction::Wider) {
                (result, canonical) = open;
                result.notes.push(format!("this holds if {} is still attached", everything.name));
            }
        }
        *finding = result;
        if self.pairing == Pairing::Plan {
            self.note_live_attachments(target, &sets, finding);
        }
        if !matches!(finding.status, Status::Equivalent | Status::Error) {
            if !sets[1].iter().any(|policy| self.may_allow(1, policy)) {
                finding.notes.push(
                    "no policy attached here has an Allow, so this level allows nothing at all"
                        .to_owned(),
                );
            }
            finding.notes.extend(self.reach(&[target.name.as_str()]));
        }
        canonical
    }

    /// The policies on each side, by name, with the one that AWS attaches where it is expected.
    pub fn expected_guardrails(
        &self,
        of: TargetType,
        pair: [&Guardrails; 2],
    ) -> [BTreeSet<Target>; 2] {
        let (everything, _) = full_access(of);
        let mut sets = [0, 1].map(|index| {
            let named = pair[index]
                .attached
                .items
                .keys()
                .map(|policy| self.guardrail(index, policy).map_or(policy, |(name, _)| name));
            named.cloned().collect::<BTreeSet<_>>()
        });
        for index in 0..2 {
            let has_allow_list =
                sets[index].iter().any(|policy| self.allows(index, policy) == Some(true));
            let stays = index == 1 && sets[0].contains(&everything);
            if of == TargetType::Rcp
                || (pair[index].implies_full_access && (!has_allow_list || stays))
            {
                sets[index].insert(everything.clone());
            }
        }
        if !pair[0].attached.exact && self.pairing != Pairing::Plan {
            let extras: Vec<_> =
                sets[1].iter().filter(|policy| **policy != everything).cloned().collect();
            sets[0].extend(extras);
        }
        sets
    }

    fn guardrail(&self, index: usize, policy: &Target) -> Option<(&Target, &Content)> {
        let places =
            [Some(self.inventories[index]), Some(self.inventories[1 - index]), self.library];
        places
            .into_iter()
            .flatten()
            .find_map(|inventory| inventory.aws.guardrail(policy))
            .map(|(name, entry)| (name, &entry.content))
    }

    fn guardrail_content(&self, index: usize, policy: &Target) -> Content {
        let (everything, text) = full_access(policy.target_type);
        match self.guardrail(index, policy) {
            _ if *policy == everything => Content::Policy(Document::new(text, everything.name)),
            Some((_, content)) => content.clone(),
            None => Content::TextNotGiven,
        }
    }

    /// Whether the policy has an Allow, and whether it has a Deny, if its text is known.
    pub fn effects(&self, index: usize, policy: &Target) -> Option<(bool, bool)> {
        let Content::Policy(document) = self.guardrail_content(index, policy) else { return None };
        let parsed = self.parser.parse(&document, Some(Kind::Scp)).ok()?;
        let has =
            |effect| parsed.policy.statements.iter().any(|statement| statement.effect == effect);
        Some((has(Effect::Allow), has(Effect::Deny)))
    }

    fn allows(&self, index: usize, policy: &Target) -> Option<bool> {
        self.effects(index, policy).map(|(allows, _)| allows)
    }

    fn may_allow(&self, index: usize, policy: &Target) -> bool {
        self.allows(index, policy) != Some(false)
    }

    fn guardrail_side(
        &self,
        index: usize,
        policies: &BTreeSet<Target>,
        declared: &Guardrails,
    ) -> Side {
        let mut side = Side {
            is_bounded: true,
            only_limits: true,
            unknown: declared.unknown.clone(),
            ..Side::default()
        };
        for policy in policies {
            let [content, counterpart] =
                [index, 1 - index].map(|index| self.guardrail_content(index, policy));
            side.add(
                Some(format!("{} {}", policy.target_type.row().noun, policy.name)),
                &content,
                Some(&counterpart),
                true,
            );
        }
        side
    }

    /// What the apply will run into, given all that is really attached.
    fn note_live_attachments(
        &self,
        target: &Target,
        [before, after]: &[BTreeSet<Target>; 2],
        finding: &mut Finding,
    ) {
        let Some(Content::Guardrails(live)) =
            self.library.and_then(|live| Some(&live.aws.entries.get(target)?.content))
        else {
            return;
        };
        let of = target.target_type.guardrail().unwrap_or(TargetType::Scp);
        let (everything, _) = full_access(of);
        let kept = live.attached.items.keys().filter(|policy| {
            !before.contains(policy) || after.contains(policy) || **policy == everything
        });
        let result: BTreeSet<_> =
            kept.chain(after.iter().filter(|policy| **policy != everything)).collect();
        let allow_list = result.iter().find(|policy| {
            ***policy != everything
                && after.contains(policy)
                && self.allows(1, policy) == Some(true)
        });
        if let Some(policy) = allow_list.filter(|_| result.contains(&everything)) {
            finding.warnings.push(format!(
                "{} is attached too, which voids the allow list in {}; detach it",
                everything.name, policy.name
            ));
        }
        let quota = self.settings.quota(of);
        if result.len() > quota {
            finding.warnings.push(format!(
                "the apply will fail: it needs {} policies attached here, and the quota is {quota}",
                result.len()
            ));
        } else if result.is_empty() {
            finding
                .warnings
                .push("the apply will fail: the last policy cannot be detached".to_owned());
        }
    }

    /// The accounts that a change to an organization's policy reaches.
    pub fn reach_of_policy(&self, policy: &Target) -> Option<String> {
        let of = if policy.target_type == TargetType::Rcp {
            TargetType::RcpTarget
        } else {
            TargetType::ScpTarget
        };
        let levels = self.all_inventories().flat_map(|inventory| inventory.aws.of_type(of));
        let holders = levels.filter(|(_, entry)| {
            matches!(&entry.content, Content::Guardrails(held) if held.attached.items.contains_key(policy))
        });
        self.reach(&holders.map(|(target, _)| target.name.as_str()).collect::<Vec<_>>())
    }

    fn all_inventories(&self) -> impl Iterator<Item = &Inventory> {
        self.inventories.into_iter().chain(self.library)
    }

    fn reach(&self, levels: &[&str]) -> Option<String> {
        let tree = self
            .all_inventories()
            .map(|inventory| &inventory.aws.tree)
            .find(|tree| !tree.0.is_empty())?;
        let below =
            levels.iter().flat_map(|level| tree.below(level)).filter(|member| member.is_account());
        let accounts: BTreeSet<_> =
            below.map(|account| format!("{} ({})", account.id, account.name)).collect();
        let named: Vec<_> = accounts.iter().take(MAX_NAMED_ACCOUNTS).map(String::as_str).collect();
        let more = if accounts.len() > named.len() { ", …" } else { "" };
        (!accounts.is_empty()).then(|| {
            format!("it reaches {}: {}{more}", count(accounts.len(), "account"), named.join(", "))
        })
    }
}
