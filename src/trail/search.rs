//! Finds the write that made a finding's difference, which need not be the last write.

use std::cmp::Reverse;

use std::rc::Rc;

use super::actor;
use super::drift::first_with_drift;
use super::naming::is_about;
use super::record::{Query, Record, Trail, Unanswered};
use super::writes::{Change, Write, writes};
use crate::finding::{ChangedBy, Difference, Finding, LinkKind, Status, Tag};
use crate::inventory::aws::{AwsInventory, Content, Extent, Holds, Target, TargetType};
use crate::policy::aws::Scope;

use crate::util::{Pair, Which};

type Found = Result<Option<Rc<Record>>, Unanswered>;

pub struct Search<'a> {
    pub trail: &'a mut dyn Trail,
    pub inventories: Pair<&'a AwsInventory>,
    /// The regions that the run knows of. A bucket's name and a role's session do not tell theirs.
    pub regions: Vec<String>,
}

impl Search<'_> {
    /// `None` if the trail has no such write.
    pub fn changed_by(
        &mut self,
        finding: &Finding,
        target: &Target,
    ) -> Result<Option<ChangedBy>, Unanswered> {
        let Some(record) = self.culprit(finding, target)? else { return Ok(None) };
        let mut regions =
            vec![record.aws_region.clone(), self.global_region(TargetType::Role).to_owned()];
        regions.extend(self.regions.iter().cloned());
        Ok(Some(actor::changed_by(&record, self.trail, &regions)))
    }

    fn culprit(&mut self, finding: &Finding, target: &Target) -> Found {
        if let Some(moved) = &finding.moved {
            let leads_here =
                |record: &Record| record.parameter("destinationParentId") == Some(&moved.to);
            return self.newest(
                target,
                &[Write::new("MoveAccount", "accountId", Change::Other)],
                leads_here,
            );
        }
        match target.target_type.row().holds {
            Holds::Identity | Holds::Guardrails => self.of_holder(finding, target),
            Holds::BucketAccess => self.of_bucket_access(finding, target),
            _ => self.of_policy(finding, target),
        }
    }

    fn contents(&self, target: &Target) -> Pair<Content> {
        self.inventories.map(|inventory| inventory.lookup(target).into_owned().content)
    }

    fn of_policy(&mut self, finding: &Finding, target: &Target) -> Found {
        let contents = self.contents(target);
        let records = self.history(target, &writes(target.target_type, contents.each_ref()))?;
        let arn = self.arn(target);
        let scope = Scope::new(target.target_type.row().policy, arn.as_deref(), target.owner());
        Ok(first_with_drift(records, contents.each_ref(), finding, &scope))
    }

    /// An identity or a level: the write behind the first of its differences that has one.
    fn of_holder(&mut self, finding: &Finding, holder: &Target) -> Found {
        for difference in &finding.differences {
            if let Some(record) = self.of_difference(finding, holder, difference)? {
                return Ok(Some(record));
            }
        }
        let Some((noun, parameter)) = identity_names(holder.target_type) else { return Ok(None) };
        let verb = match finding.status {
            Status::Unmanaged => "Create",
            Status::Missing => "Delete",
            _ => return Ok(None),
        };
        self.newest(
            holder,
            &[Write::new(format!("{verb}{noun}"), parameter, Change::Other)],
            |_| true,
        )
    }

    fn of_difference(
        &mut self,
        finding: &Finding,
        subject: &Target,
        difference: &Difference,
    ) -> Found {
        let policy = difference.policy(subject);
        if let Some(policy) = &policy
            && difference.is_edit
        {
            // AWS's updates to its own policies are in nobody's trail.
            return if policy.is_aws_managed() {
                Ok(None)
            } else {
                self.of_policy(finding, policy)
            };
        }
        let holder = match &difference.group {
            Some(group) => Target::new(TargetType::Group, group, subject.owner(), None),
            None => subject.clone(),
        };
        let (noun, parameter) = identity_names(holder.target_type).unwrap_or(("", "targetId"));
        let calls = |verbs: Pair<&str>, object: &str| {
            verbs.map(|verb| Write::new(format!("{verb}{noun}{object}"), parameter, Change::Other))
        };
        match (difference.kind, policy) {
            (LinkKind::Inline, _) => {
                let [put, delete] = calls(["Put", "Delete"], "Policy");
                let mut records = self.history(
                    &holder,
                    &[
                        Write { change: Change::Puts, ..put },
                        Write { change: Change::Deletes, ..delete },
                    ],
                )?;
                records
                    .retain(|(record, _)| record.parameter("policyName") == Some(&difference.name));
                let contents = self.contents(&holder).map(|content| {
                    let inline = content
                        .as_identity()
                        .and_then(|identity| identity.inline.items.get(&difference.name));
                    inline.cloned().unwrap_or(Content::NoPolicy)
                });
                Ok(first_with_drift(records, contents.each_ref(), finding, &Scope::default()))
            }
            (LinkKind::Boundary, _) => {
                self.newest(&holder, &calls(["Put", "Delete"], "PermissionsBoundary"), |_| true)
            }
            (LinkKind::Membership, _) => {
                let calls = ["AddUserToGroup", "RemoveUserFromGroup"]
                    .map(|operation| Write::new(operation, "userName", Change::Other));
                self.newest(&holder, &calls, |record| {
                    record.parameter("groupName") == Some(&difference.name)
                })
            }
            (LinkKind::Managed | LinkKind::Scp | LinkKind::Rcp, policy) => {
                let arn = policy.as_ref().and_then(|policy| self.arn(policy));
                let is_about_it = |record: &Record| match (
                    record.parameter("policyArn"),
                    record.parameter("policyId"),
                ) {
                    (Some(own), _) => own.rsplit('/').next() == Some(&difference.name),
                    // A folder that `pull` did not write gives an SCP's name, and not its id.
                    (None, Some(id)) => {
                        arn.as_ref().is_none_or(|arn| arn.ends_with(&format!("/{id}")))
                    }
                    (None, None) => false,
                };
                self.newest(&holder, &calls(["Attach", "Detach"], "Policy"), is_about_it)
            }
        }
    }

    fn of_bucket_access(&mut self, finding: &Finding, bucket: &Target) -> Found {
        let [declared, live] = self
            .contents(bucket)
            .map(|content| content.as_bucket_access().cloned().unwrap_or_default());
        let is_new_grant = live
            .grants
            .iter()
            .flatten()
            .any(|grant| declared.grants.as_ref().is_none_or(|own| !own.contains(grant)));
        let block_differs = declared.public_access_block != live.public_access_block
            && (declared.public_access_block.is_some() || finding.status == Status::Unmanaged);
        let operations =
            if block_differs && !(is_new_grant && finding.tags.contains(&Tag::External)) {
                ["PutBucketPublicAccessBlock", "DeleteBucketPublicAccessBlock"]
            } else {
                ["PutBucketAcl", "CreateBucket"]
            };
        let records = self.history(
            bucket,
            &operations.map(|operation| Write::new(operation, "bucketName", Change::Other)),
        )?;
        // A write that only repeats the one before it changed nothing.
        let repeats = records.chunk_by(|(one, _), (other, _)| {
            (&one.event_name, &one.request_parameters)
                == (&other.event_name, &other.request_parameters)
        });
        Ok(repeats.into_iter().next().and_then(<[_]>::last).map(|(record, _)| Rc::clone(record)))
    }

    fn newest(
        &mut self,
        target: &Target,
        writes: &[Write],
        fits: impl Fn(&Record) -> bool,
    ) -> Found {
        Ok(self
            .history(target, writes)?
            .into_iter()
            .map(|(record, _)| record)
            .find(|record| fits(record)))
    }

    /// The successful writes to a target, newest first.
    fn history(
        &mut self,
        target: &Target,
        writes: &[Write],
    ) -> Result<Vec<(Rc<Record>, Change)>, Unanswered> {
        let row = target.target_type.row();
        let service = row.arn.service();
        let known_region =
            self.inventories.iter().find_map(|side| side.entries.get(target)?.home_region.clone());
        let regions = match target.region.as_deref().map(str::to_owned).or(known_region) {
            Some(region) => vec![region],
            None if service == "iam" || row.extent == Extent::Organization => {
                vec![self.global_region(target.target_type).to_owned()]
            }
            None => self.regions.clone(),
        };
        let arn = self.arn(target);
        let mut history = Vec::new();
        for write in writes {
            let query = Query {
                operation: write.operation.clone(),
                account: target.owner().map(str::to_owned),
                regions: regions.clone(),
                around: None,
            };
            for record in self.trail.records(&query)? {
                let agrees = |own: Option<&str>, logged: Option<&str>| {
                    own.is_none() || logged.is_none() || own == logged
                };
                let is_of_service = write.names_target.is_none()
                    || record.event_source.split('.').next() == Some(service);
                if record.error_code.is_none()
                    && is_of_service
                    && agrees(target.owner(), record.recipient_account_id.as_deref())
                    && agrees(target.region.as_deref(), Some(&record.aws_region))
                    && is_about(&record, write, target, arn.as_deref())
                {
                    history.push((record, write.change));
                }
            }
        }
        history.sort_by_key(|(record, _)| Reverse((record.time(), record.event_id.clone())));
        history.dedup_by(|(one, _), (other, _)| one.event_id == other.event_id);
        Ok(history)
    }

    fn arn(&self, target: &Target) -> Option<String> {
        let known =
            self.inventories.iter().rev().find_map(|side| side.entries.get(target)?.arn.clone());
        known.or_else(|| target.arn(self.inventories[Which::Second].home.partition()))
    }

    /// Where IAM's calls, or those of Organizations, are logged.
    fn global_region(&self, target_type: TargetType) -> &'static str {
        match self.inventories[Which::Second].home.partition() {
            "aws-us-gov" => "us-gov-west-1",
            "aws-cn" if target_type.row().extent == Extent::Organization => "cn-northwest-1",
            "aws-cn" => "cn-north-1",
            _ => "us-east-1",
        }
    }
}

/// An identity's word in the names of operations, and the parameter that names it.
fn identity_names(target_type: TargetType) -> Option<(&'static str, &'static str)> {
    let names = [
        (TargetType::Role, ("Role", "roleName")),
        (TargetType::User, ("User", "userName")),
        (TargetType::Group, ("Group", "groupName")),
    ];
    names.into_iter().find(|(own, _)| *own == target_type).map(|(_, names)| names)
}
