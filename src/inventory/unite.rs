//! Uniting what several sources declare.

use std::cmp::Ordering;
use std::collections::btree_map;

use super::{Content, Entry, Inventory, Set, Target};
use crate::policy::aws::Policy;

impl Inventory {
    pub fn unite(&mut self, other: Self) {
        for (target, entry) in other.entries {
            self.declare(target, entry);
        }
        self.home = std::mem::take(&mut self.home).or(&other.home);
        if let Some(listed) = other.listed {
            self.listed.get_or_insert_default().extend(listed);
        }
        self.faults.extend(other.faults);
        self.principal_ids.extend(other.principal_ids);
        self.secrets.extend(other.secrets);
        self.warnings.extend(other.warnings);
        self.tree.unite(other.tree);
        self.azure.unite(other.azure);
    }

    /// Adds a declaration. Sets are united; two that contradict each other make an error.
    pub fn declare(&mut self, target: Target, entry: Entry) {
        match self.entries.entry(target) {
            btree_map::Entry::Vacant(place) => drop(place.insert(entry)),
            btree_map::Entry::Occupied(mut place) => place.get_mut().absorb(entry),
        }
    }
}

impl Entry {
    fn absorb(&mut self, mut other: Self) {
        let rank = self.claim.cmp(&other.claim);
        if rank == Ordering::Less {
            std::mem::swap(self, &mut other);
        }
        self.arn = self.arn.take().or(other.arn);
        self.home_region = self.home_region.take().or(other.home_region);
        self.notes.extend(other.notes);
        let agrees = match (&mut self.content, other.content) {
            (Content::Unreadable(_), _) => true,
            (own, broken @ Content::Unreadable(_)) => {
                *own = broken;
                true
            }
            (Content::Identity(own), Content::Identity(theirs)) => {
                own.attached.unite(theirs.attached);
                own.groups.unite(theirs.groups);
                own.boundary.unite(theirs.boundary);
                own.unknown.extend(theirs.unknown);
                unite_documents(&mut own.inline, theirs.inline) && own.boundary.items.len() <= 1
            }
            (Content::Statements(own), Content::Statements(theirs)) => unite_documents(own, theirs),
            (Content::Guardrails(own), Content::Guardrails(theirs)) => {
                own.attached.unite(theirs.attached);
                own.implies_full_access &= theirs.implies_full_access;
                own.unknown.extend(theirs.unknown);
                true
            }
            (Content::BucketAccess(own), Content::BucketAccess(theirs)) => {
                // An ACL that is not declared is taken to be private, so any other outranks it.
                let grants =
                    theirs.grants.filter(|grants| !grants.is_empty() || own.grants.is_none());
                own.grants.take_if(|own| own.is_empty() && grants.is_some());
                fill(&mut own.grants, grants)
                    & fill(&mut own.public_access_block, theirs.public_access_block)
            }
            (own, theirs) => rank != Ordering::Equal || own.is_alike(&theirs),
        };
        if !agrees {
            let (one, two) = (&self.origin, &other.origin);
            self.content = Content::Unreadable(format!(
                "{one} and {two} declare it differently; remove one of them"
            ));
        }
    }
}

/// `false` if both are set and differ.
fn fill<T: PartialEq>(own: &mut Option<T>, theirs: Option<T>) -> bool {
    match (&own, theirs) {
        (Some(own), Some(theirs)) => *own == theirs,
        (_, theirs) => {
            *own = own.take().or(theirs);
            true
        }
    }
}

fn unite_documents(own: &mut Set<String, Content>, mut theirs: Set<String, Content>) -> bool {
    own.items.retain(|name, item| *item != Content::Unread || !theirs.items.contains_key(name));
    theirs.items.retain(|name, item| *item != Content::Unread || !own.items.contains_key(name));
    let agrees = theirs
        .items
        .iter()
        .all(|(name, item)| own.items.get(name).is_none_or(|held| held.is_alike(item)));
    own.unite(theirs);
    agrees
}

impl Content {
    /// Whether the two differ in spelling at most.
    pub fn is_alike(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Policy(a), Self::Policy(b)) if a.text != b.text => {
                let [a, b] = [a, b].map(|document| {
                    Policy::parse(&document.text, None).ok().map(|policy| policy.digest())
                });
                a.is_some() && a == b
            }
            (Self::Policy(_), Self::Policy(_)) | (Self::Unknown { .. }, Self::Unknown { .. }) => {
                true
            }
            _ => self == other,
        }
    }
}
