//! The grants on a key, and the shares of a snapshot, image, document or layer.
//!
//! Each is weighed as the policy that would do the same. Unlike a policy, it can only allow.

use serde_json::json;

use super::estate::{Estate, Found};
use super::identity::named;
use super::policies::{Held, Text};
use crate::decide::aws::Predicate;
use crate::inventory::aws::{Content, Document, Holds, Target, TargetType};
use crate::policy::aws::{Kind, ResourceKind, Sees};
use crate::service::Shared;

/// The types of resource that have no policy, and are shared with other accounts by a list.
static SHARED: [(TargetType, ResourceKind); 6] = [
    (TargetType::EbsSnapshot, ResourceKind::new("share", "ec2", Sees::Own)),
    (TargetType::Image, ResourceKind::new("share", "ec2", Sees::Own)),
    (TargetType::DbSnapshot, ResourceKind::new("share", "rds", Sees::Own)),
    (TargetType::DbClusterSnapshot, ResourceKind::new("share", "rds", Sees::Own)),
    (TargetType::SsmDocument, ResourceKind::new("share", "ssm", Sees::Own)),
    (TargetType::LayerVersion, ResourceKind::new("share", "lambda", Sees::Own)),
];

pub fn shared_types() -> impl Iterator<Item = TargetType> {
    SHARED.iter().map(|(target_type, _)| *target_type)
}

/// The requests that the shares of this type are asked about. `None` if it is not shared by a list.
pub fn share_kind(target_type: TargetType) -> Option<Kind> {
    SHARED.iter().find(|(own, _)| *own == target_type).map(|(_, kind)| Kind::Resource(kind))
}

impl Estate<'_> {
    /// The grants or shares of `target`, whose ARN is `arn`. `None` if it has none, or no source
    /// covers them.
    pub(super) fn shares(&self, target: &Target, arn: &str) -> Option<Held> {
        let found = self.find(target);
        let text = match (found, found.content().and_then(Content::as_openings)) {
            (Found::Absent | Found::NotCovered, _) => return None,
            (_, Some(openings)) if !openings.unknown.is_empty() => {
                Text::Unread("is known only after apply".to_owned())
            }
            (_, Some(_)) => self.shares_as_policy(target, arn)?,
            (Found::Entry(_) | Found::Failed(_), None) => Text::Unread(found.why_unread()),
        };
        let noun = if target.target_type == TargetType::KeyGrants { "grants" } else { "shares" };
        let label = format!("the list of {noun} of {}", named(target));
        Some(Held { label, through: vec![target.clone()], text })
    }

    fn shares_as_policy(&self, target: &Target, arn: &str) -> Option<Text> {
        let Holds::Openings(share) = target.target_type.row().holds else { return None };
        let set = self.completed(target, |content| Some(&content.as_openings()?.set));
        let openings = Vec::from_iter(set.items.keys());
        let shared = Shared { arn, owner: target.owner().unwrap_or_default(), openings: &openings };
        let mut statements = Vec::new();
        for opening in &openings {
            match (share.statements)(opening, &shared) {
                Some(own) => statements.extend(own),
                // AWS names some of its own grantees in words that are no principal.
                None if (share.is_automatic)(opening, shared.owner) => {}
                None => {
                    return Some(Text::Unread(format!(
                        "has an entry that is not understood: {opening}"
                    )));
                }
            }
        }
        if statements.is_empty() {
            return None;
        }
        let text = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
        Some(self.library.parse(&Document::new(text, ""), None))
    }
}

impl Held {
    /// Whether it stands for grants or shares, and is no document that somebody wrote.
    pub fn is_share(&self) -> bool {
        let holder = self.through.first();
        holder.is_some_and(|own| matches!(own.target_type.row().holds, Holds::Openings(_)))
    }
}

impl Estate<'_> {
    /// Holds if a block has a switch on. A source that does not cover such blocks is taken to have
    /// none.
    pub(super) fn has_block(&self, block: &Target, switch: &str, name: &str) -> Predicate {
        let found = self.find(block);
        match (found, found.content().and_then(Content::as_openings)) {
            (Found::Absent | Found::NotCovered, _) => Predicate::FALSE,
            (_, Some(block)) if block.unknown.is_empty() => {
                block.set.items.keys().any(|setting| setting.just("Block") == Some(switch)).into()
            }
            (Found::Entry(_) | Found::Failed(_), _) => {
                Predicate::Unknown(format!("{name} {}", found.why_unread()))
            }
        }
    }
}
