//! Collects the documents of a role, user or group.

use super::context::Context;
use super::link::{Link, LinkKind};
use super::side::{Side, Source};
use crate::compare::Pairing;
use crate::inventory::aws::{Attached, Content, Identity};
use crate::util::{Pair, Which};

/// One side of an identity. `None` is an identity that does not exist.
pub fn gather(cx: &Context<'_>, which: Which, pair: Pair<Option<&Identity>>) -> Side {
    let side = Side { is_nothing: pair[which].is_none(), ..Side::default() };
    let mut gatherer = Gatherer { cx, which, side };
    if let Some(identity) = pair[which] {
        gatherer.add_identity(identity, pair[which.other()], None);
    }
    gatherer.side
}

/// Reads AWS's managed policies from the built-in copy, where no source gave their text.
pub fn add_built_in_policies(cx: &Context<'_>, side: &mut Side) {
    if cx.inventories[Which::First].home.partition() != "aws" {
        return;
    }
    for link in std::mem::take(&mut side.unread) {
        match link.aws_managed.as_deref().and_then(|name| cx.parser.built_in(name)) {
            Some((document, date)) => {
                side.is_bounded |= link.is_limit();
                side.sources.push(Source { link: Some(link), document, built_in: Some(date) });
            }
            None => drop(side.unread.insert(link)),
        }
    }
}

struct Gatherer<'a> {
    cx: &'a Context<'a>,
    which: Which,
    side: Side,
}

impl Gatherer<'_> {
    /// `other` is the identity on the other side. `group` is the group, if `own` is one, through
    /// which a user has these policies.
    fn add_identity(&mut self, own: &Identity, other: Option<&Identity>, group: Option<&str>) {
        let nobody = Identity::default();
        // A plan's sides are both partial, so neither can complete the other.
        let found =
            if self.cx.pairing == Pairing::Plan { &nobody } else { other.unwrap_or(&nobody) };
        self.side.unknown.extend(own.unknown.iter().cloned());
        for (name, content) in &own.inline.completed(&found.inline).items {
            let counterpart = other.and_then(|other| other.inline.items.get(name));
            let content = match (content, counterpart) {
                (Content::TextNotGiven, Some(counterpart)) => counterpart,
                _ => content,
            };
            self.side.add(Some(Link::new(LinkKind::Inline, name, group)), content, counterpart);
        }
        self.add_managed(&own.attached.completed(&found.attached), LinkKind::Managed, group);
        if own.boundary.items.is_empty() {
            self.add_managed(&own.boundary.completed(&found.boundary), LinkKind::Boundary, group);
        } else {
            self.add_managed(&own.boundary, LinkKind::Boundary, group);
        }
        if group.is_some() {
            return;
        }
        for group in own.groups.completed(&found.groups).items.keys() {
            let link = Link::new(LinkKind::Membership, &group.name, None);
            match self.cx.referred(self.which, group) {
                Some(Content::Identity(members)) => {
                    self.side.links.insert(link);
                    let other = self.cx.referred(self.which.other(), group);
                    self.add_identity(
                        members,
                        other.and_then(Content::as_identity),
                        Some(&group.name),
                    );
                }
                content => {
                    self.side.add(Some(link), content.unwrap_or(&Content::TextNotGiven), None)
                }
            }
        }
    }

    fn add_managed(&mut self, policies: &Attached, kind: LinkKind, group: Option<&str>) {
        let partition = self.cx.inventories[Which::First].home.partition();
        for policy in policies.items.keys() {
            let content = self.cx.referred(self.which, policy).unwrap_or(&Content::TextNotGiven);
            // Only a guess has gaps for the other side's version to fill.
            let counterpart = match content {
                Content::Unknown { .. } => self.cx.referred(self.which.other(), policy),
                _ => None,
            };
            self.side.add(
                Some(Link::managed(kind, policy, partition, group)),
                content,
                counterpart,
            );
        }
    }
}
