//! A bucket's ACL and public access block.

use std::collections::BTreeSet;

use super::builder::InventoryBuilder;
use super::names::Named;
use super::types::Shape;
use crate::inventory::aws::{BucketAccess, Claim, Content, Grant, PublicAccessBlock, TargetType};
use crate::source::terraform::plan::{InstanceId, Intent, Time, Values};
use crate::source::terraform::stage::PlanStage;
use crate::util::json::Node;

const BLOCKS: [&str; 4] =
    ["block_public_acls", "ignore_public_acls", "block_public_policy", "restrict_public_buckets"];

impl InventoryBuilder<'_, '_> {
    /// What the bucket's own attributes say. It gets a finding only if they are declared, or if a
    /// separate resource follows.
    pub fn add_own_bucket_access(&mut self, id: InstanceId, bucket: &Named) {
        let is_declared = |attribute| {
            self.plan.file.configuration.is_some()
                && self.plan.intent(id, attribute) == Intent::Declared
        };
        let declared = ["acl", "grant"].into_iter().find(|attribute| is_declared(attribute));
        let Some(values) = self.plan.values_for(id, declared.unwrap_or("grant")) else { return };
        let grants = match declared {
            Some("acl") => Grant::canned(&values.text("acl").unwrap_or_default()),
            None if self.plan.stage == PlanStage::Declared => BTreeSet::new(),
            _ => copied_grants(values),
        };
        let mut content =
            Content::BucketAccess(BucketAccess { grants: Some(grants), public_access_block: None });
        if declared.is_some_and(|attribute| values.is_unknown(attribute)) {
            content = content.into_guess("the ACL is known only after apply");
        }
        let is_shown = declared.is_some()
            || (self.plan.stage == PlanStage::Declared && self.options.all_bucket_access);
        let entry = self.entry(
            id,
            bucket,
            content,
            if is_shown { Claim::Explicit } else { Claim::Reference },
        );
        self.inventory.declare(bucket.target.as_type(TargetType::BucketAccess), entry);
    }

    pub fn add_bucket_access(&mut self, id: InstanceId, shape: Shape) {
        let instance = self.plan.instance(id);
        let values = self.plan.values(id);
        let time = if values.is_some() {
            self.plan.time()
        } else if instance.after.is_some() {
            Time::After
        } else {
            Time::Before
        };
        let Some(bucket) = self.resolve(id, time, TargetType::Bucket, "bucket") else { return };
        if self.is_absent(&bucket) || (values.is_none() && self.plan.stage == PlanStage::Declared) {
            return;
        }
        let mut unknown = None;
        let mut part = BucketAccess::default();
        match (shape, values) {
            (Shape::BucketAcl, Some(values)) => {
                let values = self.plan.values_for(id, "acl").unwrap_or(values);
                // The provider refreshes the grants, and never the name of a canned ACL.
                let is_unchanged = instance
                    .before
                    .as_ref()
                    .is_some_and(|before| before.get("acl") == values.get("acl"));
                let prefers_grants = self.plan.stage != PlanStage::Declared
                    && is_unchanged
                    && !values.is_unknown("access_control_policy");
                let listed =
                    self.plan.values_for(id, "access_control_policy").and_then(listed_grants);
                let named = values.text("acl").map(|name| Grant::canned(&name));
                part.grants = if prefers_grants { listed.or(named) } else { named.or(listed) };
                let gaps = [
                    ("acl", values.is_unknown("acl")),
                    ("access_control_policy", has_unknown_grant(values)),
                ];
                let is_open = values.text("acl").is_none()
                    && gaps.iter().any(|&(name, has_gap)| {
                        has_gap && self.plan.intent(id, name) != Intent::Undeclared
                    });
                unknown = is_open.then_some("the ACL is known only after apply");
            }
            // Destroying the resource leaves the ACL as it is.
            (Shape::BucketAcl, None) if self.plan.stage == PlanStage::After => {
                part.grants = instance.before.as_deref().and_then(listed_grants)
            }
            (Shape::BucketAcl, None) if bucket.parent.is_none() => {
                unknown = Some(
                    "the plan does not hold the ACL that this one replaces\n\
                     hint: pass --live to read it from the cloud",
                )
            }
            (Shape::BucketAcl, None) => {}
            (_, Some(values)) => {
                part.public_access_block = Some(block(|name| self.plan.values_for(id, name)));
                unknown = BLOCKS
                    .iter()
                    .any(|name| values.is_unknown(name))
                    .then_some("the public access block is known only after apply");
            }
            (_, None) if self.plan.stage == PlanStage::After || instance.applied.is_some() => {
                part.public_access_block = Some(PublicAccessBlock::default())
            }
            (_, None) if self.plan.stage == PlanStage::Current => {}
            (_, None) => {
                // S3 starts a bucket with all four on, and a block that keeps them on cannot open it.
                part.public_access_block = Some(PublicAccessBlock::ALL_ON);
                let opens = block(|_| instance.after.as_deref()) != PublicAccessBlock::ALL_ON;
                unknown = opens.then_some(
                    "the plan does not hold the public access block that this one replaces\n\
                     hint: pass --live to read it from the cloud",
                );
            }
        }
        let named = Named { target: bucket.target.as_type(TargetType::BucketAccess), ..bucket };
        let fresh =
            self.entry(id, &named, Content::BucketAccess(BucketAccess::default()), Claim::Explicit);
        let entry =
            self.inventory.entries.entry(named.target).or_insert_with(|| Box::new(fresh.clone()));
        if entry.claim == Claim::Reference {
            (entry.claim, entry.origin) = (fresh.claim, fresh.origin);
        }
        let known = match &mut entry.content {
            Content::Unknown { guess: Some(guess), .. } => &mut guess.content,
            known => known,
        };
        if let Content::BucketAccess(access) = known {
            access.grants = part.grants.or(access.grants.take());
            access.public_access_block = part.public_access_block.or(access.public_access_block);
        }
        if let (Some(reason), Content::BucketAccess(_)) = (unknown, &entry.content) {
            entry.content = entry.content.clone().into_guess(reason);
        }
    }
}

fn block<'v, 'a: 'v>(values_for: impl Fn(&str) -> Option<&'v Values<'a>>) -> PublicAccessBlock {
    // An unknown setting is guessed to be on, so that it raises no alarm of its own.
    let [block_public_acls, ignore_public_acls, block_public_policy, restrict_public_buckets] =
        BLOCKS.map(|name| {
            values_for(name).is_some_and(|values| {
                values.is_unknown(name) || values.get(name).is_some_and(Node::is_true)
            })
        });
    PublicAccessBlock {
        block_public_acls,
        ignore_public_acls,
        block_public_policy,
        restrict_public_buckets,
    }
}

fn grantee(block: &Values<'_>) -> Option<String> {
    ["uri", "id", "email_address"].into_iter().find_map(|name| block.text(name)).map(String::from)
}

/// The grants of an `access_control_policy` block.
fn listed_grants(acl: &Values<'_>) -> Option<BTreeSet<Grant>> {
    let policy = acl.blocks("access_control_policy").pop()?;
    let owner = policy.blocks("owner").first().and_then(grantee);
    let grants = policy.blocks("grant").into_iter().filter_map(|grant| {
        let grantee = grantee(grant.blocks("grantee").first()?)
            .filter(|grantee| Some(grantee) != owner.as_ref())?;
        Some(Grant::new(&grantee, &grant.text("permission")?))
    });
    Some(grants.collect())
}

/// Display names are unknown in each new `access_control_policy` block, and do not count.
fn has_unknown_grant(acl: &Values<'_>) -> bool {
    fn has_gap(block: &Values<'_>, name: &str) -> bool {
        let inside = |inner: &Values<'_>| inner.unknown_names().any(|name| has_gap(inner, name));
        name != "display_name"
            && (block.has_unknown_items(name) || block.blocks(name).iter().any(inside))
    }
    has_gap(acl, "access_control_policy")
}

/// The `grant` blocks of a bucket. They do not name the owner, who is taken to be the first
/// canonical user with full control.
fn copied_grants(bucket: &Values<'_>) -> BTreeSet<Grant> {
    let mut grants = Vec::new();
    for block in bucket.blocks("grant") {
        grants.extend(grantee(&block).iter().flat_map(|grantee| {
            block
                .texts("permissions")
                .into_iter()
                .map(|permission| Grant::new(grantee, &permission))
        }));
    }
    let owner = grants
        .iter()
        .find(|grant| grant.permission == "FULL_CONTROL" && grant.grantee.len() == 64)
        .map(|grant| grant.grantee.clone());
    grants.into_iter().filter(|grant| Some(&grant.grantee) != owner.as_ref()).collect()
}
