//! An organization's policies, and the set attached to each root, OU and account.
//!
//! - A *level* is a root, an OU or an account. A *holder* of a policy is a level it is attached to.
//! - A *guardrail* is an SCP or an RCP. Each has two target types: one for a policy's text, and one
//!   for the set of policies on a level.
//!
//! For example, checking `scp-target ou-ab12-34cd56ef` asks which SCPs that OU holds, and then
//! reads the text of each.

mod policies;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::{join_all, try_join_all};

pub use tree::Organization;

use self::policies::Summary;
use super::content::policy;
use super::failure::{Class, Failure, Reply};
use super::region_client::RegionClient;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{
    Area, AwsInventory, Claim, Content, DeclaredSet, Entry, Guardrails, Target, TargetType,
};
use crate::service::api::ORGANIZATION_POLICY_TYPES;

pub const TYPES: [TargetType; 5] = [
    TargetType::Scp,
    TargetType::ScpTarget,
    TargetType::Rcp,
    TargetType::RcpTarget,
    TargetType::OrgPolicy,
];
const NOT_IN_USE: &[&str] = &["AWSOrganizationsNotInUseException"];

pub struct Reader<'a> {
    pub client: &'a RegionClient,
    pub organization: &'a Reply<Organization>,
    pub sources: &'a [&'a AwsInventory],
    pub listed: &'a [TargetType],
    /// Whether `--kind` names the listed types, so that a denial is an error in any account.
    pub is_asked_for: bool,
}

/// What Organizations calls SCPs or RCPs.
fn policy_type(target_type: TargetType) -> &'static str {
    if target_type == TargetType::Rcp { "RESOURCE_CONTROL_POLICY" } else { policies::SCP }
}

/// The policies attached to each level, by name. `None` for a level that is not there.
type Levels = BTreeMap<String, Reply<Option<Vec<String>>>>;

impl Reader<'_> {
    pub async fn read(&self, account: &str) -> AwsInventory {
        let mut inventory = AwsInventory::default();
        let mut listed = self.listed;
        match self.organization {
            Ok(organization) => inventory.tree = organization.tree.clone(),
            Err(failure)
                if !listed.is_empty() && self.has_nothing_to_list(account, failure).await =>
            {
                tracing::info!("the organization's policies are not listed: {failure}");
                listed = &[];
            }
            Err(_) => {}
        }
        let reader = Self { listed, ..*self };
        for families in join_all(
            [(TargetType::Scp, TargetType::ScpTarget), (TargetType::Rcp, TargetType::RcpTarget)]
                .map(|types| reader.guardrails(types)),
        )
        .await
        {
            inventory.unite(families);
        }
        if listed.contains(&TargetType::OrgPolicy)
            || reader.declared(TargetType::OrgPolicy).next().is_some()
        {
            reader
                .add_documents(
                    TargetType::OrgPolicy,
                    &reader.other_policies().await,
                    &BTreeSet::new(),
                    &mut inventory,
                )
                .await;
        }
        inventory
    }

    /// Only the management account and its delegates can read an organization, so for any other
    /// account there is nothing to list.
    async fn has_nothing_to_list(&self, account: &str, failure: &Failure) -> bool {
        let is_mere_member = async || {
            failure.class == Class::Denied
                && policies::management_account(self.client).await.is_ok_and(|id| id != account)
        };
        failure.is(NOT_IN_USE) || (!self.is_asked_for && is_mere_member().await)
    }

    fn declared(&self, target_type: TargetType) -> impl Iterator<Item = (&Target, &Entry)> {
        self.sources
            .iter()
            .flat_map(|source| source.declared())
            .filter(move |(target, entry)| target.target_type == target_type && !entry.unnamed)
    }

    /// Tag, backup and other policies. A type is passed over only if it is known to be off,
    /// and no such policy is declared.
    async fn other_policies(&self) -> Reply<Vec<Summary>> {
        let is_on = |name: &&str| {
            self.declared(TargetType::OrgPolicy).next().is_some()
                || self.organization.as_ref().ok().is_none_or(|own| own.enabled.contains(*name))
        };
        let guardrails = [TargetType::Scp, TargetType::Rcp].map(policy_type);
        let types = ORGANIZATION_POLICY_TYPES.iter().copied().filter(is_on);
        let others = types.filter(|name| !guardrails.contains(name));
        Ok(try_join_all(others.map(|name| policies::list(self.client, name))).await?.concat())
    }

    async fn guardrails(
        &self,
        (target_type, level_type): (TargetType, TargetType),
    ) -> AwsInventory {
        let mut inventory = AwsInventory::default();
        let lists_levels = self.listed.contains(&level_type);
        if !lists_levels
            && self.declared(target_type).chain(self.declared(level_type)).next().is_none()
        {
            return inventory;
        }
        let policies = policies::list(self.client, policy_type(target_type)).await;
        let mut levels = Levels::new();
        if lists_levels {
            let all = self.all_levels(target_type, &policies).await;
            inventory.listed.get_or_insert_default().insert(
                Area { target_type: level_type, account: None, region: None },
                all.as_ref().err().map(|failure| failure.message.clone()),
            );
            levels = all.unwrap_or_default();
        }
        let rest = self
            .declared(level_type)
            .map(|(level, _)| level.name.as_str())
            .filter(|id| !levels.contains_key(*id))
            .collect::<BTreeSet<_>>();
        levels.extend(
            join_all(
                rest.into_iter()
                    .map(async |id| (id.to_owned(), self.attached_to(target_type, id).await)),
            )
            .await,
        );

        let declared_sets =
            self.declared(level_type).filter_map(|(_, entry)| entry.content.as_guardrails());
        let mut referred: BTreeSet<_> = declared_sets
            .flat_map(|set| set.attached.items.keys())
            .map(|policy| policy.name.to_string())
            .collect();
        referred.extend(levels.values().flatten().flatten().flatten().cloned());
        self.add_documents(target_type, &policies, &referred, &mut inventory).await;
        for (id, attached) in levels {
            inventory.set(
                Target::new(level_type, &id, None, None),
                self.level(target_type, &id, attached),
            );
        }
        if !lists_levels {
            self.add_holders(target_type, level_type, &mut inventory).await;
        }
        inventory
    }

    /// Asks by policy or by level, whichever takes fewer calls.
    async fn all_levels(
        &self,
        target_type: TargetType,
        policies: &Reply<Vec<Summary>>,
    ) -> Reply<Levels> {
        let (organization, policies) = (
            self.organization.as_ref().map_err(Clone::clone)?,
            policies.as_ref().map_err(Clone::clone)?,
        );
        let ids = organization.arns.keys();
        if ids.len() <= policies.len() {
            return Ok(join_all(
                ids.map(async |id| (id.clone(), self.attached_to(target_type, id).await)),
            )
            .await
            .into_iter()
            .collect());
        }
        let mut levels: BTreeMap<_, Vec<String>> = ids.map(|id| (id.clone(), Vec::new())).collect();
        let holders =
            try_join_all(policies.iter().map(|policy| policies::holders(self.client, &policy.id)))
                .await?;
        for (policy, holders) in policies.iter().zip(holders) {
            for id in holders {
                levels.entry(id).or_default().push(policy.name.clone());
            }
        }
        Ok(levels.into_iter().map(|(id, names)| (id, Ok(Some(names)))).collect())
    }

    async fn attached_to(&self, target_type: TargetType, id: &str) -> Reply<Option<Vec<String>>> {
        if self.organization.as_ref().is_ok_and(|organization| !organization.arns.contains_key(id))
        {
            return Ok(None);
        }
        policies::attached_to(self.client, id, policy_type(target_type)).await
    }

    fn level(
        &self,
        target_type: TargetType,
        id: &str,
        attached: Reply<Option<Vec<String>>>,
    ) -> Entry {
        let organization = self.organization.as_ref().ok();
        let mut notes = Vec::new();
        let content = match attached {
            Err(failure) => Content::ReadFailed(failure.message),
            Ok(None) => Content::Missing,
            Ok(Some(mut names)) => {
                let is_off = organization.is_some_and(|organization| {
                    !organization.enabled.contains(policy_type(target_type))
                });
                if names.is_empty() && is_off {
                    names.push(full_access(target_type).0.name.into());
                    notes.push(format!(
                        "{}s are switched off in this organization, so nothing is limited",
                        target_type.row().noun
                    ));
                }
                let attached = DeclaredSet::exactly(
                    names.into_iter().map(|name| (Target::new(target_type, name, None, None), ())),
                );
                Content::Guardrails(Guardrails { attached, ..Guardrails::default() })
            }
        };
        let arn = organization
            .and_then(|organization| organization.arns.get(id))
            .filter(|arn| !arn.is_empty());
        Entry { notes, ..Entry::from(content).with_arn(arn.map(String::as_str)) }
    }

    /// Reads each document that is needed, once. A source may give a policy by name or by id.
    async fn add_documents(
        &self,
        target_type: TargetType,
        policies: &Reply<Vec<Summary>>,
        referred: &BTreeSet<String>,
        inventory: &mut AwsInventory,
    ) {
        let is_listed = self.listed.contains(&target_type);
        let needed: BTreeSet<_> = self
            .declared(target_type)
            .map(|(target, _)| target.name.as_str())
            .chain(referred.iter().map(String::as_str))
            .collect();
        let error = policies.as_ref().err().map(|failure| failure.message.clone());
        if is_listed {
            inventory
                .listed
                .get_or_insert_default()
                .insert(Area { target_type, account: None, region: None }, error.clone());
        }
        // A snapshot knows the ARN of a policy, and so finds it under a new name too.
        let arns: BTreeSet<_> = self.declared(target_type).map(|(_, entry)| &entry.arn).collect();
        let is_needed = |policy: &&Summary| {
            is_listed
                || needed.contains(&*policy.name)
                || needed.contains(&*policy.id)
                || arns.contains(&policy.arn)
        };
        let found: Vec<_> = policies.iter().flatten().filter(is_needed).collect();
        for (policy, entry) in found
            .iter()
            .zip(join_all(found.iter().map(|policy| self.document(target_type, policy))).await)
        {
            inventory.set(Target::new(target_type, &policy.name, None, None), entry);
        }
        for name in needed
            .into_iter()
            .filter(|&name| found.iter().all(|policy| policy.name != name && policy.id != name))
        {
            inventory.set(
                Target::new(target_type, name, None, None),
                error.clone().map_or(Content::Missing, Content::ReadFailed),
            );
        }
    }

    async fn document(&self, target_type: TargetType, summary: &Summary) -> Entry {
        let (everything, text) = full_access(target_type);
        let is_everything = summary.name == everything.name;
        let content = if is_everything {
            policy(text)
        } else {
            let reply = policies::content(self.client, &summary.id).await;
            reply.unwrap_or_else(|failure| Content::ReadFailed(failure.message))
        };
        Entry {
            aws_owned: summary.is_aws_managed || is_everything,
            ..Entry::from(content).with_arn(summary.arn.as_deref())
        }
    }

    /// Where a declared policy's text has changed, tells whom it is attached to, for the accounts it reaches.
    async fn add_holders(
        &self,
        target_type: TargetType,
        level_type: TargetType,
        inventory: &mut AwsInventory,
    ) {
        for (declared, entry) in self.declared(target_type) {
            let Some((policy, live)) = inventory
                .guardrail(declared)
                .filter(|(_, live)| !live.content.is_alike(&entry.content))
            else {
                continue;
            };
            let (policy, id) = (
                policy.clone(),
                live.arn
                    .as_deref()
                    .and_then(|arn| arn.rsplit('/').next())
                    .unwrap_or_default()
                    .to_owned(),
            );
            if id.is_empty() {
                continue;
            }
            let holders = policies::holders(self.client, &id).await.unwrap_or_else(|failure| {
                let task = "the accounts that a changed policy reaches are not known";
                self.client.warn(&failure.during(task).message);
                Vec::new()
            });
            for holder in holders {
                let blank = || {
                    Box::new(Entry {
                        claim: Claim::Reference,
                        ..Content::Guardrails(Guardrails::default()).into()
                    })
                };
                if let Content::Guardrails(held) = &mut inventory
                    .entries
                    .entry(Target::new(level_type, holder, None, None))
                    .or_insert_with(blank)
                    .content
                {
                    held.attached.items.insert(policy.clone(), ());
                }
            }
        }
    }
}
