//! Roles, users and groups, judged by all that they can do.

use super::side::Side;
use crate::compare::{Comparer, Pairing};
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::inventory::aws::organization::FULL_ACCESS_SCP;
use crate::inventory::aws::{Attached, Content, Document, Identity, Target};
use crate::policy::aws::Scope;

impl Comparer<'_> {
    /// `None` is an identity that does not exist.
    pub fn identity(
        &self,
        pair: [Option<&Identity>; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let [first, second] = [0, 1].map(|index| {
            let mut gatherer = Gatherer {
                comparer: self,
                index,
                side: Side { is_nothing: pair[index].is_none(), ..Side::default() },
            };
            if let Some(identity) = pair[index] {
                gatherer.add_identity(identity, pair[1 - index], "");
            }
            gatherer.side
        });
        let [first, second] = with_administrator_access([first, second]);
        self.judge([&first, &second], scope, finding)
    }

    /// What one side holds for a policy or group that an identity refers to. What it does not
    /// declare is whatever was found elsewhere.
    pub fn referred(&self, index: usize, target: &Target) -> Option<&Content> {
        let held = |inventory: &'_ Inventory| {
            inventory.aws.entries.get(target).is_some_and(|entry| entry.content != Content::Missing)
        };
        let places =
            [Some(self.inventories[index]), Some(self.inventories[1 - index]), self.library];
        places
            .into_iter()
            .flatten()
            .find(|inventory| held(inventory))
            .map(|inventory| &inventory.aws.entries[target].content)
    }
}

struct Gatherer<'a> {
    comparer: &'a Comparer<'a>,
    /// Which side this is.
    index: usize,
    side: Side,
}

impl Gatherer<'_> {
    /// `via` names the group that a user has these policies through.
    fn add_identity(&mut self, own: &Identity, other: Option<&Identity>, via: &str) {
        // A plan's sides are both partial, so neither can complete the other.
        let nobody = Identity::default();
        let found = other.filter(|_| self.comparer.pairing != Pairing::Plan).unwrap_or(&nobody);
        self.side.unknown.extend(own.unknown.iter().cloned());
        for (name, content) in &own.inline.completed(&found.inline).items {
            let counterpart = other.and_then(|other| other.inline.items.get(name));
            let content =
                counterpart.filter(|_| *content == Content::TextNotGiven).unwrap_or(content);
            self.side.add(Some(format!("inline policy {name}{via}")), content, counterpart, false);
        }
        self.add_managed(&own.attached.completed(&found.attached), "policy", via, false);
        let boundary = if own.boundary.items.is_empty() {
            own.boundary.completed(&found.boundary)
        } else {
            own.boundary.clone()
        };
        self.add_managed(&boundary, "boundary", via, true);
        for group in own.groups.completed(&found.groups).items.keys().filter(|_| via.is_empty()) {
            let link = format!("membership of group {}", group.name);
            match [self.index, 1 - self.index].map(|index| self.comparer.referred(index, group)) {
                [Some(Content::Identity(members)), other] => {
                    self.side.links.insert(link);
                    self.add_identity(
                        members,
                        other.and_then(Content::as_identity),
                        &format!(" of group {}", group.name),
                    );
                }
                [content, _] => self.side.add(
                    Some(link),
                    content.unwrap_or(&Content::TextNotGiven),
                    None,
                    false,
                ),
            }
        }
    }

    fn add_managed(&mut self, policies: &Attached, noun: &str, via: &str, is_boundary: bool) {
        for policy in policies.items.keys() {
            let [content, counterpart] =
                [self.index, 1 - self.index].map(|index| self.comparer.referred(index, policy));
            let partition = self.comparer.inventories[0].aws.home.partition();
            // By name, since sources differ on whether they know a policy's path.
            let name = policy
                .arn(partition)
                .filter(|_| policy.is_aws_managed())
                .unwrap_or_else(|| policy.name.clone());
            self.side.add(
                Some(format!("{noun} {name}{via}")),
                content.unwrap_or(&Content::TextNotGiven),
                counterpart,
                is_boundary,
            );
        }
    }
}

/// AdministratorAccess allows everything and denies nothing, so where the first side already has
/// it, its text is not needed.
fn with_administrator_access(mut sides: [Side; 2]) -> [Side; 2] {
    let is_it = |link: &&String| {
        link.starts_with("policy ")
            && link.split(' ').any(|word| word.ends_with(":iam::aws:policy/AdministratorAccess"))
    };
    let content = Content::Policy(Document::new(FULL_ACCESS_SCP, "AdministratorAccess"));
    if sides[0].unread.iter().any(|link| is_it(&link)) {
        for side in &mut sides {
            for link in side.unread.iter().filter(is_it).cloned().collect::<Vec<_>>() {
                side.unread.remove(&link);
                side.add(Some(link), &content, None, false);
            }
        }
    }
    sides
}
