//! An organization's policies, and the set attached to each root, OU and account.

mod tree;

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_organizations::Client;
use aws_sdk_organizations::types::{PolicySummary, PolicyType};
use futures_util::future::{join_all, try_join_all};

pub use tree::Organization;

use super::failure::{Class, Failure, Reply, unless};
use super::region_client::{RegionClient, required};
use crate::inventory::Inventory;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{
    Area, Claim, Content, DeclaredSet, Entry, Guardrails, Target, TargetType,
};

pub const TYPES: [TargetType; 5] = [
    TargetType::Scp,
    TargetType::ScpTarget,
    TargetType::Rcp,
    TargetType::RcpTarget,
    TargetType::OrgPolicy,
];
const NOT_IN_USE: &[&str] = &["AWSOrganizationsNotInUseException"];

pub struct Reader<'a> {
    pub site: &'a RegionClient,
    pub organization: &'a Reply<Organization>,
    pub sources: &'a [&'a Inventory],
    pub listed: &'a [TargetType],
}

fn policy_type(of: TargetType) -> PolicyType {
    if of == TargetType::Rcp {
        PolicyType::ResourceControlPolicy
    } else {
        PolicyType::ServiceControlPolicy
    }
}

/// The policies attached to each level, by name. `None` for a level that is not there.
type Levels = BTreeMap<String, Reply<Option<Vec<String>>>>;

impl Reader<'_> {
    pub async fn read(&self, account: &str) -> Inventory {
        let mut inventory = Inventory::default();
        let mut listed = self.listed;
        match self.organization {
            Ok(organization) => inventory.tree = organization.tree.clone(),
            Err(failure)
                if !listed.is_empty()
                    && (failure.is(NOT_IN_USE) || self.is_mere_member(account, failure).await) =>
            {
                listed = &[]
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
    async fn is_mere_member(&self, account: &str, failure: &Failure) -> bool {
        let client = self.site.client(Client::new);
        let describe = || {
            self.site.call("organizations:DescribeOrganization", || {
                client.describe_organization().send()
            })
        };
        failure.class == Class::Denied
            && describe().await.is_ok_and(|reply| {
                reply
                    .organization
                    .and_then(|own| own.master_account_id)
                    .is_some_and(|master| master != account)
            })
    }

    fn declared(&self, of: TargetType) -> impl Iterator<Item = (&Target, &Entry)> {
        self.sources
            .iter()
            .flat_map(|source| source.declared())
            .filter(move |(target, entry)| target.of == of && !entry.unnamed)
    }

    async fn policies(&self, of: PolicyType) -> Reply<Vec<PolicySummary>> {
        let request = self.site.client(Client::new).list_policies().filter(of);
        let reply = self.site.pages(
            "organizations:ListPolicies",
            |token| request.clone().set_next_token(token).send(),
            |page| (page.policies, page.next_token),
        );
        // A partition that lacks a policy type calls it invalid.
        Ok(unless(reply.await, &["InvalidInputException"])?.unwrap_or_default())
    }

    /// Tag, backup and other policies. Only the types that are on are listed, unless one is declared.
    async fn other_policies(&self) -> Reply<Vec<PolicySummary>> {
        let is_on = |name: &&str| {
            self.declared(TargetType::OrgPolicy).next().is_some()
                || self.organization.as_ref().is_ok_and(|own| own.enabled.contains(*name))
        };
        let types = PolicyType::values().iter().copied().filter(is_on).map(PolicyType::from);
        let others =
            types.filter(|of| ![TargetType::Scp, TargetType::Rcp].map(policy_type).contains(of));
        Ok(try_join_all(others.map(|of| self.policies(of))).await?.concat())
    }

    async fn guardrails(&self, (of, level_type): (TargetType, TargetType)) -> Inventory {
        let mut inventory = Inventory::default();
        let lists_levels = self.listed.contains(&level_type);
        if !lists_levels && self.declared(of).chain(self.declared(level_type)).next().is_none() {
            return inventory;
        }
        let policies = self.policies(policy_type(of)).await;
        let mut levels = Levels::new();
        if lists_levels {
            let all = self.all_levels(of, &policies).await;
            inventory.listed.get_or_insert_default().insert(
                Area { of: level_type, account: None, region: None },
                all.as_ref().err().map(|failure| failure.message.clone()),
            );
            levels = all.unwrap_or_default();
        }
        let rest = self
            .declared(level_type)
            .map(|(level, _)| &level.name)
            .filter(|id| !levels.contains_key(*id))
            .collect::<BTreeSet<_>>();
        levels.extend(
            join_all(rest.into_iter().map(async |id| (id.clone(), self.attached_to(of, id).await)))
                .await,
        );

        let declared_sets =
            self.declared(level_type).filter_map(|(_, entry)| entry.content.as_guardrails());
        let mut referred: BTreeSet<_> = declared_sets
            .flat_map(|set| set.attached.items.keys())
            .map(|policy| policy.name.clone())
            .collect();
        referred.extend(levels.values().flatten().flatten().flatten().cloned());
        self.add_documents(of, &policies, &referred, &mut inventory).await;
        for (id, attached) in levels {
            inventory
                .entries
                .insert(Target::new(level_type, &id, None, None), self.level(of, &id, attached));
        }
        if !lists_levels {
            self.add_holders(of, level_type, &mut inventory).await;
        }
        inventory
    }

    /// Asks by policy or by level, whichever takes fewer calls.
    async fn all_levels(
        &self,
        of: TargetType,
        policies: &Reply<Vec<PolicySummary>>,
    ) -> Reply<Levels> {
        let (organization, policies) = (
            self.organization.as_ref().map_err(Clone::clone)?,
            policies.as_ref().map_err(Clone::clone)?,
        );
        let ids = organization.arns.keys();
        if ids.len() <= policies.len() {
            return Ok(join_all(ids.map(async |id| (id.clone(), self.attached_to(of, id).await)))
                .await
                .into_iter()
                .collect());
        }
        let mut levels: BTreeMap<_, Vec<String>> = ids.map(|id| (id.clone(), Vec::new())).collect();
        let holders = try_join_all(
            policies.iter().map(|policy| self.holders(policy.id().unwrap_or_default())),
        )
        .await?;
        for (policy, holders) in policies.iter().zip(holders) {
            holders
                .into_iter()
                .for_each(|id| levels.entry(id).or_default().extend(policy.name.clone()));
        }
        Ok(levels.into_iter().map(|(id, names)| (id, Ok(Some(names)))).collect())
    }

    async fn holders(&self, policy_id: &str) -> Reply<Vec<String>> {
        let request = self.site.client(Client::new).list_targets_for_policy().policy_id(policy_id);
        let send = |token| request.clone().set_next_token(token).send();
        let holders = self
            .site
            .pages("organizations:ListTargetsForPolicy", send, |page| {
                (page.targets, page.next_token)
            })
            .await?;
        Ok(holders.into_iter().filter_map(|holder| holder.target_id).collect())
    }

    async fn attached_to(&self, of: TargetType, id: &str) -> Reply<Option<Vec<String>>> {
        if self.organization.as_ref().is_ok_and(|organization| !organization.arns.contains_key(id))
        {
            return Ok(None);
        }
        let request = self
            .site
            .client(Client::new)
            .list_policies_for_target()
            .target_id(id)
            .filter(policy_type(of));
        let send = |token| request.clone().set_next_token(token).send();
        let reply = self
            .site
            .pages("organizations:ListPoliciesForTarget", send, |page| {
                (page.policies, page.next_token)
            })
            .await;
        Ok(unless(reply, &["TargetNotFoundException"])?
            .map(|policies| policies.into_iter().filter_map(|policy| policy.name).collect()))
    }

    fn level(&self, of: TargetType, id: &str, attached: Reply<Option<Vec<String>>>) -> Entry {
        let organization = self.organization.as_ref().ok();
        let mut notes = Vec::new();
        let content = match attached {
            Err(failure) => Content::ReadFailed(failure.message),
            Ok(None) => Content::Missing,
            Ok(Some(mut names)) => {
                let is_off = organization.is_some_and(|organization| {
                    !organization.enabled.contains(policy_type(of).as_str())
                });
                if names.is_empty() && is_off {
                    names.push(full_access(of).0.name);
                    notes.push(format!(
                        "{}s are switched off in this organization, so nothing is limited",
                        of.row().noun
                    ));
                }
                let attached = DeclaredSet::exactly(
                    names.into_iter().map(|name| (Target::new(of, name, None, None), ())),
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
        of: TargetType,
        policies: &Reply<Vec<PolicySummary>>,
        referred: &BTreeSet<String>,
        inventory: &mut Inventory,
    ) {
        let is_listed = self.listed.contains(&of);
        let needed: BTreeSet<_> = self
            .declared(of)
            .map(|(target, _)| target.name.as_str())
            .chain(referred.iter().map(String::as_str))
            .collect();
        let error = policies.as_ref().err().map(|failure| failure.message.clone());
        if is_listed {
            inventory
                .listed
                .get_or_insert_default()
                .insert(Area { of, account: None, region: None }, error.clone());
        }
        let is_needed = |policy: &&PolicySummary| {
            is_listed
                || [policy.name(), policy.id()]
                    .into_iter()
                    .flatten()
                    .any(|name| needed.contains(name))
        };
        let found: Vec<_> = policies.iter().flatten().filter(is_needed).collect();
        for (policy, entry) in
            found.iter().zip(join_all(found.iter().map(|policy| self.document(of, policy))).await)
        {
            inventory
                .entries
                .insert(Target::new(of, policy.name().unwrap_or_default(), None, None), entry);
        }
        for name in needed.into_iter().filter(|&name| {
            found.iter().all(|policy| policy.name() != Some(name) && policy.id() != Some(name))
        }) {
            inventory.entries.insert(
                Target::new(of, name, None, None),
                error.clone().map_or(Content::Missing, Content::ReadFailed).into(),
            );
        }
    }

    async fn document(&self, of: TargetType, policy: &PolicySummary) -> Entry {
        let (everything, text) = full_access(of);
        let is_everything = policy.name() == Some(&everything.name);
        let (client, action) = (self.site.client(Client::new), "organizations:DescribePolicy");
        let content = if is_everything {
            Ok(super::region_client::policy(text))
        } else {
            let reply = self
                .site
                .call(action, || client.describe_policy().set_policy_id(policy.id.clone()).send())
                .await;
            reply.and_then(|reply| {
                required(reply.policy().and_then(|policy| policy.content()), action)
            })
        };
        let content = content.unwrap_or_else(|failure| Content::ReadFailed(failure.message));
        Entry {
            aws_owned: policy.aws_managed || is_everything,
            ..Entry::from(content).with_arn(policy.arn())
        }
    }

    /// Where a declared policy's text has changed, tells whom it is attached to, for the accounts it reaches.
    async fn add_holders(&self, of: TargetType, level_type: TargetType, inventory: &mut Inventory) {
        for (declared, entry) in self.declared(of) {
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
            for holder in self.holders(&id).await.unwrap_or_default() {
                let blank = || Entry {
                    claim: Claim::Reference,
                    ..Content::Guardrails(Guardrails::default()).into()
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
