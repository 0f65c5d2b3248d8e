//! Roles, users, groups and managed policies: in bulk where that takes fewer calls, and one by one
//! where it does not, or is denied.

mod bulk;
mod single;

use std::collections::BTreeMap;

use aws_sdk_iam::Client;
use aws_sdk_iam::types::{AttachedPermissionsBoundary, AttachedPolicy, PolicyScopeType};
use futures_util::future::join_all;

use super::content::policy;
use super::failure::{Class, Reply};
use super::region_client::RegionClient;
use crate::inventory::aws::{Content, DeclaredSet, Entry, Identity, Target, TargetType};

pub const TYPES: [TargetType; 5] = [
    TargetType::ManagedPolicy,
    TargetType::Trust,
    TargetType::Role,
    TargetType::User,
    TargetType::Group,
];
/// Up to this many calls, asking whether bulk would be cheaper is not worth one more.
const FEW_CALLS: usize = 8;

pub type Entries = BTreeMap<Target, Entry>;
/// Each with its ARN, where a source knows it.
pub type Wanted = BTreeMap<Target, Option<String>>;

pub struct Account<'a> {
    pub client: &'a RegionClient,
    pub id: &'a str,
    pub partition: &'a str,
}

impl Account<'_> {
    fn iam(&self) -> Client {
        self.client.sdk::<Client>()
    }

    fn target(&self, target_type: TargetType, name: &str) -> Target {
        Target::new(target_type, name, Some(self.id), None)
    }

    /// Reads what is wanted, all of the `listed` types, and what those refer to in this account.
    /// Returns the entries, and for each listed type the error, if it could not be listed.
    pub async fn read(
        &self,
        mut wanted: Wanted,
        listed: &[TargetType],
    ) -> (Entries, Vec<(TargetType, Option<String>)>) {
        if (!listed.is_empty() || self.is_bulk_cheaper(&wanted).await)
            && let Ok(mut entries) = self.read_in_bulk().await
        {
            for target in wanted.into_keys() {
                entries.entry(target).or_insert_with(|| Content::Missing.into());
            }
            return (entries, listed.iter().map(|&target_type| (target_type, None)).collect());
        }
        let mut listings = Vec::new();
        for &target_type in listed {
            let found = self.list(target_type).await;
            listings
                .push((target_type, found.as_ref().err().map(|failure| failure.message.clone())));
            wanted.extend(
                found
                    .into_iter()
                    .flatten()
                    .map(|one| (self.target(target_type, &one.name), Some(one.arn))),
            );
        }
        let mut entries = Entries::new();
        while !wanted.is_empty() {
            let has_identity = |role: &Target| wanted.contains_key(&role.as_type(TargetType::Role));
            let singles = wanted.iter().filter(|(target, _)| {
                target.target_type != TargetType::Trust || !has_identity(target)
            });
            let read =
                join_all(singles.map(|(target, arn)| self.read_one(target, arn.as_deref()))).await;
            entries.extend(read.into_iter().flatten());
            let referred = entries.values().flat_map(|entry| entry.content.references());
            wanted = referred
                .filter(|(target, _)| !target.is_aws_managed() && !entries.contains_key(target))
                .collect();
        }
        (entries, listings)
    }

    async fn is_bulk_cheaper(&self, wanted: &Wanted) -> bool {
        let calls: usize =
            wanted.keys().map(|target| if target.target_type.is_identity() { 4 } else { 1 }).sum();
        if calls <= FEW_CALLS {
            return false;
        }
        let iam = self.iam();
        match self.client.call("iam:GetAccountSummary", || iam.get_account_summary().send()).await {
            Ok(summary) => {
                let counts = summary.summary_map.into_iter().flatten().filter(|(key, _)| {
                    matches!(key.as_str(), "Users" | "Groups" | "Roles" | "Policies")
                });
                counts.map(|(_, count)| count.unsigned_abs() as usize).sum::<usize>()
                    / bulk::ENTITIES_PER_PAGE
                    < calls
            }
            Err(failure) => failure.class == Class::Denied,
        }
    }

    pub async fn list(&self, target_type: TargetType) -> Reply<Vec<Named>> {
        let (iam, client) = (self.iam(), self.client);
        let named = |name, arn, id| Named { name, arn, id };
        Ok(match target_type {
            TargetType::User => {
                let all = client.pages(
                    "iam:ListUsers",
                    |token| iam.list_users().max_items(1000).set_marker(token).send(),
                    |page| (Some(page.users), page.marker),
                );
                all.await?
                    .into_iter()
                    .map(|user| named(user.user_name, user.arn, user.user_id))
                    .collect()
            }
            TargetType::Group => {
                let all = client.pages(
                    "iam:ListGroups",
                    |token| iam.list_groups().max_items(1000).set_marker(token).send(),
                    |page| (Some(page.groups), page.marker),
                );
                all.await?
                    .into_iter()
                    .map(|group| named(group.group_name, group.arn, group.group_id))
                    .collect()
            }
            TargetType::ManagedPolicy => {
                let send = |token| {
                    iam.list_policies()
                        .scope(PolicyScopeType::Local)
                        .max_items(1000)
                        .set_marker(token)
                        .send()
                };
                let all = client
                    .pages("iam:ListPolicies", send, |page| {
                        (page.policies.or(Some(Vec::new())), page.marker)
                    })
                    .await?;
                all.into_iter()
                    .filter_map(|policy| {
                        Some(named(policy.policy_name?, policy.arn?, policy.policy_id?))
                    })
                    .collect()
            }
            _ => {
                let all = client.pages(
                    "iam:ListRoles",
                    |token| iam.list_roles().max_items(1000).set_marker(token).send(),
                    |page| (Some(page.roles), page.marker),
                );
                all.await?
                    .into_iter()
                    .map(|role| named(role.role_name, role.arn, role.role_id))
                    .collect()
            }
        })
    }

    fn identity<'g>(
        &self,
        inline: impl IntoIterator<Item = (String, Content)>,
        attached: &[AttachedPolicy],
        boundary: Option<&AttachedPermissionsBoundary>,
        groups: impl IntoIterator<Item = &'g String>,
    ) -> Content {
        Content::Identity(Box::new(Identity {
            inline: DeclaredSet::exactly(inline),
            attached: DeclaredSet::of_arns(
                attached.iter().filter_map(|policy| policy.policy_arn.clone()),
            ),
            boundary: DeclaredSet::of_arns(
                boundary.and_then(|boundary| boundary.permissions_boundary_arn.clone()),
            ),
            groups: DeclaredSet::exactly(
                groups.into_iter().map(|name| (self.target(TargetType::Group, name), ())),
            ),
            unknown: Vec::new(),
        }))
    }
}

pub struct Named {
    pub name: String,
    pub arn: String,
    pub id: String,
}

/// IAM percent-encodes documents.
fn document(text: Option<&str>) -> Content {
    match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => policy(&crate::util::text::percent_decoded(text)),
        None => Content::ReadFailed(
            "IAM's reply lacks the policy; check AWS_ENDPOINT_URL and any proxy".to_owned(),
        ),
    }
}
