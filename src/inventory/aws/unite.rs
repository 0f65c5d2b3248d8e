//! Uniting what several sources declare.

use std::cmp::Ordering;

use super::{Content, DeclaredSet, Entry};
use crate::policy::aws::Policy;

impl Entry {
    pub(super) fn absorb(&mut self, mut other: Self) {
        let rank = self.claim.cmp(&other.claim);
        if rank == Ordering::Less {
            std::mem::swap(self, &mut other);
        }
        self.arn = self.arn.take().or(other.arn);
        self.home_region = self.home_region.take().or(other.home_region);
        self.known_as = self.known_as.take().or(other.known_as);
        self.tags = self.tags.take().or(other.tags);
        self.notes.extend(other.notes);
        let declared_twice = || {
            let (one, two) = (&self.origin, &other.origin);
            format!(
                "{one} and {two} both declare this target, and one policy is known only after \
                 apply"
            )
        };
        let agrees = match (&mut self.content, other.content) {
            (Content::ReadFailed(_), _) => true,
            (own, broken @ Content::ReadFailed(_)) => {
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
            (Content::Openings(own), Content::Openings(theirs)) => {
                own.set.unite(theirs.set);
                own.unknown.extend(theirs.unknown);
                true
            }
            (Content::BucketAccess(own), Content::BucketAccess(theirs)) => {
                // An ACL that is not declared is taken to be private, so any other outranks it.
                let grants =
                    theirs.grants.filter(|grants| !grants.is_empty() || own.grants.is_none());
                own.grants.take_if(|own| own.is_empty() && grants.is_some());
                fill(&mut own.grants, grants)
                    && fill(&mut own.public_access_block, theirs.public_access_block)
            }
            // What is unknown may turn out the same, so the two are not known to contradict.
            (own @ Content::Policy(_), Content::Unknown { .. }) if rank == Ordering::Equal => {
                *own = own.clone().into_guess(declared_twice());
                true
            }
            (own @ Content::Unknown { .. }, known @ Content::Policy(_))
                if rank == Ordering::Equal =>
            {
                *own = known.into_guess(declared_twice());
                true
            }
            (own, theirs) => rank != Ordering::Equal || own.is_alike(&theirs),
        };
        if !agrees {
            let (one, two) = (&self.origin, &other.origin);
            self.content = Content::ReadFailed(format!(
                "{one} and {two} declare this target differently\nhint: remove one of them"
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

fn unite_documents(
    own: &mut DeclaredSet<String, Content>,
    mut theirs: DeclaredSet<String, Content>,
) -> bool {
    own.items
        .retain(|name, item| *item != Content::TextNotGiven || !theirs.items.contains_key(name));
    theirs
        .items
        .retain(|name, item| *item != Content::TextNotGiven || !own.items.contains_key(name));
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
