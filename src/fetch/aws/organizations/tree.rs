//! The roots, OUs and accounts of an organization.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use serde_json::json;

use crate::fetch::aws::client::Answer;
use crate::fetch::aws::failure::{Failure, Reply};
use crate::fetch::aws::region_client::RegionClient;
use crate::inventory::{Member, OrgTree};
use crate::service::Items;
use crate::service::api::ORGANIZATIONS;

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

/// What is directly below a root or an OU.
struct Children {
    parent: String,
    units: Vec<Answer>,
    accounts: Vec<Answer>,
}

impl Children {
    async fn read(client: &RegionClient, parent: String) -> Reply<Self> {
        let list = async |operation, pointer| {
            let input = json!({ "ParentId": parent });
            client.list(&ORGANIZATIONS, operation, input, Items::List(pointer)).await
        };
        let units = list("ListOrganizationalUnitsForParent", "/OrganizationalUnits").await?;
        let accounts = list("ListAccountsForParent", "/Accounts").await?;
        Ok(Self { parent, units, accounts })
    }
}

impl Organization {
    /// The organization's id, which the ARNs of its members hold, and those of its accounts.
    pub fn own_ids(&self) -> BTreeSet<String> {
        let mut ids = self.active_accounts.clone();
        ids.extend(self.arns.values().find_map(|arn| arn.split('/').nth(1)).map(str::to_owned));
        ids
    }

    pub async fn read(client: &RegionClient) -> Reply<Self> {
        let mut organization = Self::default();
        let mut parents = Vec::new();
        for root in
            client.list(&ORGANIZATIONS, "ListRoots", json!({}), Items::List("/Roots")).await?
        {
            for policy_type in root.items(Items::Sparse("/PolicyTypes"))? {
                if policy_type.text("/Status")? != "PENDING_ENABLE" {
                    organization.enabled.insert(policy_type.text("/Type")?.to_owned());
                }
            }
            parents.extend(organization.add(&root, None)?);
        }
        if parents.is_empty() {
            return Err(Failure::malformed("organizations:ListRoots"));
        }
        while !parents.is_empty() {
            let level = parents.drain(..).map(|parent| Children::read(client, parent));
            for Children { parent, units, accounts } in try_join_all(level).await? {
                for unit in &units {
                    parents.extend(organization.add(unit, Some(&parent))?);
                }
                for account in &accounts {
                    let state =
                        account.optional_text("/State")?.or(account.optional_text("/Status")?);
                    let id = organization.add(account, Some(&parent))?;
                    if state.is_none_or(|state| state == "ACTIVE") {
                        organization.active_accounts.extend(id);
                    }
                }
            }
        }
        Ok(organization)
    }

    /// Adds a root, OU or account. Returns its id, unless it is already there.
    fn add(&mut self, member: &Answer, parent: Option<&String>) -> Reply<Option<String>> {
        let id = member.text("/Id")?.to_owned();
        if self.arns.contains_key(&id) {
            return Ok(None);
        }
        let arn = member.optional_text("/Arn")?.unwrap_or_default();
        let name = member.optional_text("/Name")?.unwrap_or_default();
        self.arns.insert(id.clone(), arn.to_owned());
        self.tree.0.push(Member { id: id.clone(), name: name.to_owned(), parent: parent.cloned() });
        Ok(Some(id))
    }
}
