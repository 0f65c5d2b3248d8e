//! Reads AWS. Nothing here writes to it.
//!
//! - [`Logins`] knows which accounts can be reached, and as whom.
//! - A `RegionClient` sends the requests of one account in one region. IAM, S3, EFS, SNS and STS go
//!   through their SDK crates, and all other services through the table's client in `client/`.
//! - A *fetcher*, such as `kms.rs`, lists and reads one kind of resource.
//! - An *area* is all targets of one type in one account and region. Listing it finds the targets
//!   that nobody declared.
//! - A [`Failure`] makes one target or area unreadable, and the rest is still read.
//!
//! For example, to check `policies/sqs/jobs.json`, [`Aws::read`] gets the current account's client
//! from `Logins`, and `sqs::read` turns the queue's `Policy` attribute into an entry.

mod areas;
mod client;
mod cloudformation;
mod content;
mod denial;
mod efs;
mod failure;
mod iam;
mod ids;
mod kms;
mod lambda;
mod login;
mod oidc;
mod organizations;
mod refusal;
mod region_client;
mod regions;
mod resources;
mod s3;
mod sdk;
mod secrets;
mod sns;
mod sqs;
mod table;
mod trail;
mod transport;
mod xml;

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::{join_all, join3};
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

use self::areas::Areas;
use self::failure::{Class, Failure, Reply};
use self::login::Logins;
use self::organizations::Organization;
use super::{Access, FetchRequest};
use crate::inventory::aws::{Area, AwsInventory, Claim, Content, Entry, Home, Target, TargetType};
use crate::inventory::{Inventory, OrgTree, Selection};

pub struct Aws {
    logins: Logins,
    organization: OnceCell<Reply<Organization>>,
    runtime: Runtime,
}

impl Aws {
    /// Finds out whose the credentials are, which also shows whether they work at all.
    pub fn connect(access: Access) -> Reply<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| {
            Failure::new(Class::Final, format!("cannot start the network code: {error}"))
        })?;
        let logins = runtime.block_on(Logins::new(access))?;
        Ok(Self { logins, organization: OnceCell::new(), runtime })
    }

    pub fn home(&self) -> &Home {
        &self.logins.home
    }

    pub fn tree(&self) -> Reply<OrgTree> {
        let organization = self.runtime.block_on(self.organization());
        Ok(organization
            .as_ref()
            .map_err(|failure| failure.during("cannot read the organization"))?
            .tree
            .clone())
    }

    /// What cannot be read becomes an unreadable entry or area. Only the wrong account is an error.
    pub fn read(&self, request: &FetchRequest<'_>) -> Reply<Inventory> {
        for route in sources(request).filter_map(|source| source.route.as_ref()) {
            self.logins.remember(route);
        }
        let accounts: BTreeSet<_> =
            wanted(request).filter_map(|(target, _)| target.owner()).collect();
        let obstacles: Vec<_> =
            accounts.iter().filter_map(|account| self.logins.obstacle(account)).collect();
        if let Some(obstacle) = obstacles.first()
            && obstacles.len() == accounts.len()
        {
            let message = format!("refusing to compare with the wrong account: {obstacle}");
            return Err(Failure::new(Class::Final, message));
        }
        let inventory = self.runtime.block_on(self.read_all(request));
        self.logins.traffic.progress.finish_and_clear();
        let mut inventory = inventory?;
        if let Some(Ok(organization)) = self.organization.get() {
            inventory.own_ids = organization.own_ids();
        }
        Ok(Inventory {
            aws: inventory,
            warnings: self.logins.traffic.take_warnings(),
            ..Inventory::default()
        })
    }

    async fn organization(&self) -> &Reply<Organization> {
        self.organization
            .get_or_init(async || Organization::read(&*self.logins.client(None, None).await?).await)
            .await
    }

    async fn read_all(&self, request: &FetchRequest<'_>) -> Reply<AwsInventory> {
        let Areas { areas, unlisted } = match request.listing {
            Some(selection) => {
                let accounts = self.accounts(request, selection).await?;
                areas::of(&self.logins, request, selection, &accounts).await
            }
            None => Areas::default(),
        };
        let is_plain = |target_type: TargetType| {
            !iam::TYPES.contains(&target_type) && !organizations::TYPES.contains(&target_type)
        };
        let plain = wanted(request)
            .filter(|(target, _)| is_plain(target.target_type))
            .map(|(target, entry)| (target.clone(), entry.home_region.clone()));
        let plain_areas = areas.iter().filter(|area| is_plain(area.target_type)).cloned().collect();
        let parts = join3(
            resources::read(&self.logins, plain.collect(), plain_areas, request.listing),
            self.read_iam(request, &areas),
            self.read_organization(request, &areas),
        );
        let (mut inventory, iam, organization) = Box::pin(parts).await;
        inventory.unite(iam);
        inventory.unite(organization);
        self.read_policies_of_permission_sets(request, &mut inventory).await;
        regions::merge_refusals(&self.logins, &mut inventory);
        inventory.home = self.logins.home.clone();
        inventory.principal_ids =
            ids::look_up(&self.logins, sources(request).chain([&inventory])).await;
        // What is named only after apply cannot be there yet.
        let unnamed = sources(request)
            .flat_map(|source| source.declared())
            .filter(|(_, entry)| entry.unnamed);
        inventory.extend(unnamed.map(|(target, _)| (target.clone(), Content::Missing.into())));
        inventory.listed.get_or_insert_default().extend(unlisted);
        inventory.route = Some(self.logins.route());
        Ok(inventory)
    }

    /// The accounts to list.
    async fn accounts<'a>(
        &'a self,
        request: &'a FetchRequest<'a>,
        selection: &'a Selection,
    ) -> Reply<BTreeSet<&'a str>> {
        let declared = wanted(request)
            .filter_map(|(target, _)| target.owner())
            .filter(|account| self.logins.obstacle(account).is_none());
        let mut accounts: BTreeSet<_> =
            self.logins.named_accounts().map(String::as_str).chain(declared).collect();
        if self.logins.reads_organization() {
            let organization = self
                .organization()
                .await
                .as_ref()
                .map_err(|failure| failure.during("cannot list the organization's accounts"))?;
            accounts.extend(organization.active_accounts.iter().map(String::as_str));
        }
        accounts.extend(selection.accounts.iter().map(String::as_str));
        accounts.retain(|account| selection.has_account(Some(account)));
        Ok(accounts)
    }

    async fn read_iam(&self, request: &FetchRequest<'_>, areas: &[Area]) -> AwsInventory {
        let mut by_account = BTreeMap::<Option<String>, (iam::Wanted, Vec<TargetType>)>::new();
        for (target, arn) in iam_targets(request) {
            let known = by_account
                .entry(target.account.as_deref().map(str::to_owned))
                .or_default()
                .0
                .entry(target)
                .or_default();
            *known = known.take().or(arn);
        }
        for area in areas.iter().filter(|area| iam::TYPES.contains(&area.target_type)) {
            by_account.entry(area.account.clone()).or_default().1.push(area.target_type);
        }
        let mut of_aws = by_account
            .remove(&Some(crate::inventory::aws::AWS_MANAGED.to_owned()))
            .unwrap_or_default()
            .0;
        let mut inventory = AwsInventory::default();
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
        let declared: BTreeSet<_> = wanted(request).map(|(target, _)| target).collect();
        let is_of_use = |target: &Target| {
            declared.contains(target)
                || request.listing.is_some()
                || target.target_type == TargetType::Group
        };
        let holders = inventory.entries.iter().filter(|(target, _)| is_of_use(target));
        of_aws.extend(
            holders
                .flat_map(|(_, entry)| entry.content.references())
                .filter(|(policy, _)| policy.is_aws_managed()),
        );
        self.read_aws_managed(of_aws, &mut inventory).await;
        inventory
    }

    /// A permission set is an identity that IAM does not list.
    async fn read_policies_of_permission_sets(
        &self,
        request: &FetchRequest<'_>,
        inventory: &mut AwsInventory,
    ) {
        let holders = wanted(request).chain(inventory.all());
        let policies = holders
            .filter(|(target, _)| !iam::TYPES.contains(&target.target_type))
            .flat_map(|(_, entry)| entry.content.references())
            .filter(|(policy, _)| {
                policy.is_aws_managed() && !inventory.entries.contains_key(policy)
            });
        self.read_aws_managed(policies.collect(), inventory).await;
    }

    async fn read_aws_managed(&self, of_aws: iam::Wanted, inventory: &mut AwsInventory) {
        if let Ok(client) = self.logins.client(None, None).await {
            let account = iam::Account {
                client: &client,
                id: self.logins.current_account(),
                partition: self.logins.home.partition(),
            };
            let read = join_all(
                of_aws.iter().map(|(policy, arn)| account.read_one(policy, arn.as_deref())),
            )
            .await;
            inventory.extend(
                read.into_iter()
                    .flatten()
                    .map(|(policy, entry)| (policy, Entry { claim: Claim::Reference, ..entry })),
            );
        }
    }

    async fn read_iam_of(
        &self,
        account: Option<String>,
        wanted: iam::Wanted,
        listed: Vec<TargetType>,
    ) -> AwsInventory {
        let id = account.as_deref().unwrap_or(self.logins.current_account());
        let (entries, listings) = match self.logins.client(Some(id), None).await {
            Ok(client) => {
                iam::Account { client: &client, id, partition: self.logins.home.partition() }
                    .read(wanted, &listed)
                    .await
            }
            Err(failure) => (
                wanted
                    .into_keys()
                    .map(|target| (target, Content::ReadFailed(failure.message.clone()).into()))
                    .collect(),
                listed
                    .into_iter()
                    .map(|target_type| (target_type, Some(failure.message.clone())))
                    .collect(),
            ),
        };
        let listed = listings.into_iter().map(|(target_type, error)| {
            (Area { target_type, account: account.clone(), region: None }, error)
        });
        let mut inventory =
            AwsInventory { listed: Some(listed.collect()), ..AwsInventory::default() };
        inventory.extend(entries);
        inventory
    }

    async fn read_organization(&self, request: &FetchRequest<'_>, areas: &[Area]) -> AwsInventory {
        let listed: Vec<_> = areas
            .iter()
            .map(|area| area.target_type)
            .filter(|target_type| organizations::TYPES.contains(target_type))
            .collect();
        let is_wanted = !listed.is_empty()
            || wanted(request)
                .any(|(target, _)| organizations::TYPES.contains(&target.target_type));
        match self.logins.client(None, None).await {
            Ok(client) if is_wanted => {
                let reader = organizations::Reader {
                    client: &client,
                    organization: self.organization().await,
                    sources: &sources(request).collect::<Vec<_>>(),
                    listed: &listed,
                    is_asked_for: request
                        .listing
                        .is_some_and(|selection| !selection.kinds.is_empty()),
                };
                reader.read(self.logins.current_account()).await
            }
            _ => AwsInventory::default(),
        }
    }
}

fn sources<'a>(request: &'a FetchRequest<'a>) -> impl Iterator<Item = &'a AwsInventory> {
    request.sources.iter().map(|source| &source.aws)
}

fn wanted<'a>(request: &'a FetchRequest<'a>) -> impl Iterator<Item = (&'a Target, &'a Entry)> {
    sources(request).flat_map(|source| source.declared()).filter(|(_, entry)| !entry.unnamed)
}

/// The declared IAM targets and what they refer to, each with its ARN where a source has it.
fn iam_targets(request: &FetchRequest<'_>) -> Vec<(Target, Option<String>)> {
    let is_named = |target: &Target| {
        !sources(request)
            .any(|source| source.entries.get(target).is_some_and(|entry| entry.unnamed))
    };
    // A role whose name is known only after apply cannot be read, but its policies can.
    let declared = sources(request)
        .flat_map(|source| source.declared())
        .filter(|(target, _)| iam::TYPES.contains(&target.target_type));
    let with_references = declared.flat_map(|(target, entry)| {
        entry.content.references().chain([(target.clone(), entry.arn.clone())])
    });
    with_references.filter(|(target, _)| is_named(target)).collect()
}
