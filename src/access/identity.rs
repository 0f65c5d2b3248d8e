//! Gathers the policies of a user or role: inline, attached, its groups', and its boundary.

use std::rc::Rc;

use super::estate::{Estate, Found, Holdings};
use super::policies::Held;
use crate::inventory::aws::{Content, Target, TargetType};
use crate::policy::aws::Kind;

impl Estate<'_> {
    pub(super) fn holdings(&self, identity: &Target) -> Rc<Holdings> {
        if let Some(known) = self.holdings.borrow().get(identity) {
            return Rc::clone(known);
        }
        let mut holdings = Holdings::default();
        self.add_grants(identity, &mut holdings.grants);
        let groups = self.completed(identity, |content| Some(&content.as_identity()?.groups));
        for group in groups.items.into_keys() {
            self.add_grants(&group, &mut holdings.grants);
            holdings.groups.push(group);
        }
        holdings.boundary = self.boundary(identity);
        let holdings = Rc::new(holdings);
        self.holdings.borrow_mut().insert(identity.clone(), Rc::clone(&holdings));
        holdings
    }

    /// Adds the inline and attached policies of a user, role or group.
    pub(super) fn add_grants(&self, holder: &Target, grants: &mut Vec<Held>) {
        let name = named(holder);
        let found = self.find(holder);
        let Some(identity) = found.content().and_then(Content::as_identity) else {
            // A role that has a trust policy and no other file has no policies.
            if !matches!(found, Found::Absent) {
                grants.push(Held::unread(name, &found.why_unread()));
            }
            return;
        };
        if !identity.unknown.is_empty() {
            grants.push(Held::unread(format!("a policy of {name}"), "is known only after apply"));
        }
        let inline = self.completed(holder, |content| Some(&content.as_identity()?.inline));
        for (policy, mut content) in inline.items.iter().map(|(key, value)| (key, Some(value))) {
            if content == Some(&Content::TextNotGiven) {
                let [.., base] = self.versions(holder);
                content = base.and_then(|base| base.as_identity()?.inline.items.get(policy));
            }
            grants.push(Held {
                label: format!("inline policy {policy} of {name}"),
                through: vec![holder.clone()],
                text: self.library.text(content, Some(Kind::Identity)),
            });
        }
        let attached = self.completed(holder, |content| Some(&content.as_identity()?.attached));
        for policy in attached.items.keys().filter(|policy| !self.lacks(policy)) {
            grants.push(self.managed("policy", policy, holder));
        }
    }

    fn boundary(&self, identity: &Target) -> Option<Held> {
        let [own, ..] = self.versions(identity);
        let declared = own.and_then(|own| own.as_identity()?.boundary.items.keys().next());
        let completed = self.completed(identity, |content| Some(&content.as_identity()?.boundary));
        let policy = declared.or(completed.items.keys().next())?;
        Some(self.managed("boundary", policy, identity))
    }

    pub(super) fn managed(&self, noun: &str, policy: &Target, holder: &Target) -> Held {
        let label = format!("{noun} {} of {}", policy.name, named(holder));
        let content = self.find(policy).content().filter(|own| **own != Content::TextNotGiven);
        let text = if content.is_none() && policy.is_aws_managed() {
            self.library.built_in(&policy.name)
        } else {
            self.library.text(content, Some(Kind::Identity))
        };
        Held { label, through: vec![holder.clone(), policy.clone()], text }
    }

    /// Whether an identity has a group or managed policy, itself or through a group.
    pub(super) fn refers_to(&self, identity: &Target, shared: &Target) -> bool {
        let contents = self.versions(identity).into_iter().flatten();
        contents.flat_map(Content::references).any(|(target, _)| {
            target == *shared
                || (target.target_type == TargetType::Group
                    && identity.target_type == TargetType::User
                    && self.refers_to(&target, shared))
        })
    }

    /// Whether the estate has the user or role. A role may be known by its trust policy alone.
    pub(super) fn has_identity(&self, identity: &Target) -> bool {
        self.find(identity).entry().is_some()
            || (identity.target_type == TargetType::Role
                && self.find(&identity.as_type(TargetType::Trust)).entry().is_some())
    }
}

/// Such as `role ci`.
pub fn named(target: &Target) -> String {
    format!("{} {}", target.target_type.row().noun, target.name)
}
