//! The roots, OUs and accounts of an organization.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_organizations::Client;
use futures_util::future::try_join_all;

use crate::fetch::aws::failure::{Failure, Reply};
use crate::fetch::aws::region_client::RegionClient;
use crate::inventory::{Member, OrgTree};

#[derive(Clone, Default)]
pub struct Organization {
    pub tree: OrgTree,
    /// By id.
    pub arns: BTreeMap<String, String>,
    /// The accounts that are not closed or suspended.
    pub active_accounts: BTreeSet<String>,
    /// The policy types that are switched on.
    pub enabled: BTreeSet<String>,
}

impl Organization {
    pub async fn read(site: &RegionClient) -> Reply<Self> {
        let client = site.client(Client::new);
        let mut organization = Self::default();
        let mut parents = Vec::new();
        for root in site
            .pages(
                "organizations:ListRoots",
                |token| client.list_roots().set_next_token(token).send(),
                |page| (page.roots, page.next_token),
            )
            .await?
        {
            let enabled = root.policy_types().iter().filter(|summary| {
                summary.status().is_some_and(|status| status.as_str() != "PENDING_ENABLE")
            });
            organization
                .enabled
                .extend(enabled.filter_map(|summary| Some(summary.r#type()?.as_str().to_owned())));
            parents.extend(organization.add(root.id, root.name, root.arn, None));
        }
        while !parents.is_empty() {
            let children = try_join_all(parents.iter().map(async |parent: &String| {
                let send = |token| {
                    client
                        .list_organizational_units_for_parent()
                        .parent_id(parent)
                        .set_next_token(token)
                        .send()
                };
                let units = site
                    .pages("organizations:ListOrganizationalUnitsForParent", send, |page| {
                        (page.organizational_units, page.next_token)
                    })
                    .await?;
                let send = |token| {
                    client.list_accounts_for_parent().parent_id(parent).set_next_token(token).send()
                };
                let accounts = site
                    .pages("organizations:ListAccountsForParent", send, |page| {
                        (page.accounts, page.next_token)
                    })
                    .await?;
                Ok::<_, Failure>((parent.clone(), units, accounts))
            }))
            .await?;
            parents.clear();
            for (parent, units, accounts) in children {
                parents.extend(units.into_iter().filter_map(|unit| {
                    organization.add(unit.id, unit.name, unit.arn, Some(&parent))
                }));
                for account in accounts {
                    let state = account
                        .state()
                        .map(|state| state.as_str())
                        .or(account.status().map(|status| status.as_str()));
                    let is_active = state.is_none_or(|state| state == "ACTIVE");
                    let id = organization.add(account.id, account.name, account.arn, Some(&parent));
                    organization.active_accounts.extend(id.filter(|_| is_active));
                }
            }
        }
        Ok(organization)
    }

    /// Returns the id, unless it is already there.
    fn add(
        &mut self,
        id: Option<String>,
        name: Option<String>,
        arn: Option<String>,
        parent: Option<&String>,
    ) -> Option<String> {
        let id = id.filter(|id| !self.arns.contains_key(id))?;
        self.arns.insert(id.clone(), arn.unwrap_or_default());
        self.tree.0.push(Member {
            id: id.clone(),
            name: name.unwrap_or_default(),
            parent: parent.cloned(),
        });
        Some(id)
    }
}
