//! Which identities are *weak*: known in full, and unable to earn `escalation` or `broad-data`.
//! Passing or assuming one of those gets the caller little.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::context::Context;
use super::gather::{add_built_in_policies, gather};
use crate::compare::Pairing;
use crate::compare::comparison::Evidence;
use crate::decide::aws::is_strong;
use crate::finding::Tag;
use crate::inventory::aws::{Content, Entry, Identity, PLACEHOLDER, Target, TargetType};
use crate::policy::aws::{Kind, Scope};
use crate::util::Which;

/// A chain of roles that is longer than this is taken to end at a strong one.
const MAX_IDENTITIES: usize = 64;

/// Whether the second side shows the identity with this ARN to be weak.
pub fn is_weak(cx: &Context<'_>, arn: &str) -> bool {
    Walk { cx, entered: RefCell::default() }.is_weak_arn(arn)
}

/// The solver takes the role of every trust policy to be strong. This corrects that, or says why
/// not. `role` is `None` for a bare document.
pub fn weigh_role(cx: &Context<'_>, role: Option<&Target>, evidence: &mut Evidence) {
    let is_tagged = evidence.tags.contains(&Tag::Escalation);
    if !is_tagged && !evidence.possible_tags.contains(&Tag::Escalation) {
        return;
    }
    let walk = Walk { cx, entered: RefCell::default() };
    if role.is_some_and(|role| walk.is_weak(role)) {
        evidence.tags.retain(|&tag| tag != Tag::Escalation);
        evidence.possible_tags.retain(|&tag| tag != Tag::Escalation);
    } else if is_tagged {
        let why = if role.is_some_and(|role| walk.shown(role).is_some()) {
            "a role that can escalate or read broadly, or whose policies are not all known"
        } else {
            "a role whose policies are not shown, so it may be an administrator"
        };
        evidence.notes.push(format!("somebody can newly assume {why}"));
    }
}

/// Follows the roles that an identity may pass or assume, and those that they may.
struct Walk<'a> {
    cx: &'a Context<'a>,
    /// An identity that is met again adds nothing: if it is strong, so is the one asked about.
    entered: RefCell<BTreeSet<Target>>,
}

impl<'a> Walk<'a> {
    fn is_weak_arn(&self, arn: &str) -> bool {
        let types = [TargetType::Role, TargetType::User, TargetType::Group];
        let Some(named) = types.into_iter().find_map(|own| Target::from_arn(own, arn)) else {
            return false;
        };
        // A role whose name is known only after apply goes by the ARN that the plan predicts.
        let mut alike = self.cx.inventories[Which::Second].of_type(named.target_type);
        let is_predicted = |entry: &Entry| entry.predicted_arn.as_deref() == Some(arn);
        if arn.contains(PLACEHOLDER)
            && let Some((target, _)) = alike.find(|(_, entry)| is_predicted(entry))
        {
            return self.is_weak(target);
        }
        self.is_weak(&named)
    }

    fn is_weak(&self, target: &Target) -> bool {
        if !self.entered.borrow_mut().insert(target.clone()) {
            return true;
        }
        let Some(identity) = self.shown(target) else { return false };
        if self.entered.borrow().len() > MAX_IDENTITIES {
            return false;
        }
        let mut side = gather(self.cx, Which::Second, [None, Some(identity)]);
        add_built_in_policies(self.cx, &mut side);
        // A boundary that was not read can only take away.
        if !side.unknown.is_empty() || side.unread.iter().any(|link| !link.is_limit()) {
            return false;
        }
        let Ok(parsed) = side.parse(&self.cx.parser, Some(Kind::Identity), None) else {
            return false;
        };
        let arn = target.arn(self.cx.inventories[Which::Second].home.partition());
        let scope = Scope::new(Some(Kind::Identity), arn.as_deref(), target.owner());
        !is_strong(&parsed.ruleset(), &scope, &|arn| self.is_weak_arn(arn))
    }

    /// The identity as the second side has it, unless that is only a part of it.
    fn shown(&self, target: &Target) -> Option<&'a Identity> {
        let second = self.cx.inventories[Which::Second];
        let content = match second.entries.get(target) {
            Some(entry) => &entry.content,
            None => &self.cx.library?.entries.get(target)?.content,
        };
        let Content::Identity(identity) = content else { return None };
        // A plan may attach a policy to a role that it does not hold.
        let is_whole = self.cx.pairing != Pairing::Plan
            || (identity.inline.exact && identity.attached.exact)
            || (target.target_type == TargetType::Role
                && second.entries.contains_key(&target.as_type(TargetType::Trust)));
        if is_whole { Some(identity) } else { None }
    }
}
