//! Reads AWS through the official SDK: one file a service.

mod ecr;
mod efs;
mod failure;
mod iam;
mod ids;
mod kms;
mod lambda;
mod login;
mod oidc;
mod organizations;
mod pace;
mod region_client;
mod reply_limit;
mod resources;
mod s3;
mod secrets;
mod sns;
mod sqs;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};
use futures_util::future::{join_all, join3};
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

use self::failure::Reply;
use self::login::Logins;
use self::organizations::Organization;
use super::{Access, FetchRequest};
use crate::inventory::aws::{Area, Claim, Content, Entry, Extent, Home, Target, TargetType};
use crate::inventory::{Inventory, OrgTree};

pub struct Aws {
    logins: Logins,
    organization: OnceCell<Reply<Organization>>,
    runtime: Runtime,
}

impl Aws {
    /// Finds out whose the credentials are, which also shows whether they work at all.
    pub fn connect(access: Access) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let logins =
            runtime.block_on(Logins::new(access)).map_err(|failure| anyhow!(failure.message))?;
        Ok(Self { logins, organization: OnceCell::new(), runtime })
    }

    pub fn home(&self) -> &Home {
        &self.logins.home
    }

    pub fn tree(&self) -> Result<OrgTree> {
        let organization = self.runtime.block_on(self.organization());
        Ok(organization
            .as_ref()
            .map_err(|failure| anyhow!("cannot read the organization: {}", failure.message))?
            .tree
            .clone())
    }

    /// What cannot be read becomes an unreadable entry or area. Only the wrong account is an error.
    pub fn read(&self, order: &FetchRequest<'_>) -> Result<Inventory> {
        let accounts: BTreeSet<_> =
            wanted(order).filter_map(|(target, _)| target.owner()).collect();
        let obstacles: Vec<_> =
            accounts.iter().filter_map(|account| self.logins.obstacle(account)).collect();
        if let Some(obstacle) = obstacles.first().filter(|_| obstacles.len() == accounts.len()) {
            bail!("refusing to compare with the wrong account: {obstacle}");
        }
        let inventory = self.runtime.block_on(self.read_all(order));
        self.logins.traffic.progress.finish_and_clear();
        inventory
    }

    async fn organization(&self) -> &Reply<Organization> {
        self.organization
            .get_or_init(async || Organization::read(&*self.logins.site(None, None).await?).await)
            .await
    }

    async fn read_all(&self, order: &FetchRequest<'_>) -> Result<Inventory> {
        let areas = self.areas(order).await?;
        let is_plain =
            |of: TargetType| !iam::TYPES.contains(&of) && !organizations::TYPES.contains(&of);
        let plain = wanted(order)
            .filter(|(target, _)| is_plain(target.of))
            .map(|(target, entry)| (target.clone(), entry.home_region.clone()));
        let plain_areas = areas.iter().filter(|area| is_plain(area.of)).cloned().collect();
        let parts = join3(
            resources::read(&self.logins, plain.collect(), plain_areas, order.listing),
            self.read_iam(order, &areas),
            self.read_organization(order, &areas),
        );
        let (mut inventory, iam, organization) = Box::pin(parts).await;
        inventory.unite(iam);
        inventory.unite(organization);
        inventory.home = self.logins.home.clone();
        inventory.principal_ids =
            ids::look_up(&self.logins, order.sources.iter().copied().chain([&inventory])).await;
        // What is named only after apply cannot be there yet.
        let unnamed = order
            .sources
            .iter()
            .flat_map(|source| source.declared())
            .filter(|(_, entry)| entry.unnamed);
        inventory
            .entries
            .extend(unnamed.map(|(target, _)| (target.clone(), Content::Missing.into())));
        inventory.listed.get_or_insert_default();
        Ok(inventory)
    }

    /// The areas to list.
    async fn areas(&self, order: &FetchRequest<'_>) -> Result<Vec<Area>> {
        let Some(selection) = order.listing else { return Ok(Vec::new()) };
        let declared = wanted(order)
            .filter_map(|(target, _)| target.owner())
            .filter(|account| self.logins.obstacle(account).is_none());
        let mut accounts: BTreeSet<_> =
            self.logins.named_accounts().map(String::as_str).chain(declared).collect();
        if self.logins.covers_organization() {
            let organization = self.organization().await.as_ref().map_err(|failure| {
                anyhow!("cannot list the organization's accounts: {}", failure.message)
            })?;
            accounts.extend(organization.active_accounts.iter().map(String::as_str));
        }
        accounts.extend(selection.accounts.iter().map(String::as_str));
        accounts.retain(|account| selection.has_account(Some(account)));
        let mut regions: BTreeSet<_> = order
            .regions
            .iter()
            .chain(wanted(order).filter_map(|(target, _)| target.region.as_ref()))
            .map(Some)
            .collect();
        if order.regions.is_empty() && (regions.is_empty() || self.logins.home.region.is_some()) {
            regions.insert(self.logins.home.region.as_ref());
        }
        let mut areas = Vec::new();
        for of in TargetType::ALL.into_iter().filter(|&of| selection.has_type(of)) {
            let area = |account: Option<&str>, region: Option<&String>| Area {
                of,
                account: account.map(str::to_owned),
                region: region.cloned(),
            };
            match of.row().extent {
                Extent::Organization => {
                    areas.extend(selection.has_account(None).then(|| area(None, None)))
                }
                Extent::Account => {
                    areas.extend(accounts.iter().map(|account| area(Some(account), None)))
                }
                Extent::Region => {
                    areas.extend(accounts.iter().flat_map(|account| {
                        regions.iter().map(|&region| area(Some(account), region))
                    }))
                }
            }
        }
        Ok(areas)
    }

    async fn read_iam(&self, order: &FetchRequest<'_>, areas: &[Area]) -> Inventory {
        let mut by_account = BTreeMap::<Option<String>, (iam::Wanted, Vec<TargetType>)>::new();
        for (target, arn) in iam_targets(order) {
            let known =
                by_account.entry(target.account.clone()).or_default().0.entry(target).or_default();
            *known = known.take().or(arn);
        }
        for area in areas.iter().filter(|area| iam::TYPES.contains(&area.of)) {
            by_account.entry(area.account.clone()).or_default().1.push(area.of);
        }
        let mut of_aws = by_account
            .remove(&Some(crate::inventory::aws::AWS_MANAGED.to_owned()))
            .unwrap_or_default()
            .0;
        let mut inventory = Inventory::default();
        for part in join_all(
            by_account
                .into_iter()
                .map(|(account, (wanted, listed))| self.read_iam_of(account, wanted, listed)),
        )
        .await
        {
            inventory.unite(part);
        }
        // AWS's own policies are the same in every account, so each is read once.
        let declared: BTreeSet<_> = wanted(order).map(|(target, _)| target).collect();
        let is_of_use = |target: &Target| {
            declared.contains(target) || order.listing.is_some() || target.of == TargetType::Group
        };
        let holders = inventory.entries.iter().filter(|(target, _)| is_of_use(target));
        of_aws.extend(
            holders
                .flat_map(|(_, entry)| entry.content.references())
                .filter(|(policy, _)| policy.is_aws_managed()),
        );
        if let Ok(site) = self.logins.site(None, None).await {
            let account = iam::Account {
                site: &site,
                id: self.logins.current_account(),
                partition: self.logins.home.partition(),
            };
            let read = join_all(
                of_aws.iter().map(|(policy, arn)| account.read_one(policy, arn.as_deref())),
            )
            .await;
            inventory.entries.extend(
                read.into_iter()
                    .flatten()
                    .map(|(policy, entry)| (policy, Entry { claim: Claim::Reference, ..entry })),
            );
        }
        inventory
    }

    async fn read_iam_of(
        &self,
        account: Option<String>,
        wanted: iam::Wanted,
        listed: Vec<TargetType>,
    ) -> Inventory {
        let id = account.as_deref().unwrap_or(self.logins.current_account());
        let (entries, listings) = match self.logins.site(Some(id), None).await {
            Ok(site) => {
                iam::Account { site: &site, id, partition: self.logins.home.partition() }
                    .read(wanted, &listed)
                    .await
            }
            Err(failure) => (
                wanted
                    .into_keys()
                    .map(|target| (target, Content::ReadFailed(failure.message.clone()).into()))
                    .collect(),
                listed.into_iter().map(|of| (of, Some(failure.message.clone()))).collect(),
            ),
        };
        let listed = listings
            .into_iter()
            .map(|(of, error)| (Area { of, account: account.clone(), region: None }, error));
        Inventory { entries, listed: Some(listed.collect()), ..Inventory::default() }
    }

    async fn read_organization(&self, order: &FetchRequest<'_>, areas: &[Area]) -> Inventory {
        let listed: Vec<_> = areas
            .iter()
            .map(|area| area.of)
            .filter(|of| organizations::TYPES.contains(of))
            .collect();
        let is_wanted = !listed.is_empty()
            || wanted(order).any(|(target, _)| organizations::TYPES.contains(&target.of));
        match self.logins.site(None, None).await {
            Ok(site) if is_wanted => {
                let reader = organizations::Reader {
                    site: &site,
                    organization: self.organization().await,
                    sources: order.sources,
                    listed: &listed,
                };
                reader.read(self.logins.current_account()).await
            }
            _ => Inventory::default(),
        }
    }
}

fn wanted<'a>(order: &'a FetchRequest<'a>) -> impl Iterator<Item = (&'a Target, &'a Entry)> {
    order.sources.iter().flat_map(|source| source.declared()).filter(|(_, entry)| !entry.unnamed)
}

/// The declared IAM targets and what they refer to, each with its ARN where a source has it.
fn iam_targets(order: &FetchRequest<'_>) -> Vec<(Target, Option<String>)> {
    let is_named = |target: &Target| {
        !order
            .sources
            .iter()
            .any(|source| source.entries.get(target).is_some_and(|entry| entry.unnamed))
    };
    let declared = wanted(order).filter(|(target, _)| iam::TYPES.contains(&target.of));
    let with_references = declared.flat_map(|(target, entry)| {
        entry.content.references().chain([(target.clone(), entry.arn.clone())])
    });
    with_references.filter(|(target, _)| is_named(target)).collect()
}
