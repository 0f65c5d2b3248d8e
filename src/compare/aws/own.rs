//! What an inventory shows to be the user's own, and so not external.

use crate::decide::aws::Trusted;
use crate::inventory::aws::{AwsInventory, Content, PLACEHOLDER, TargetType};
use crate::policy::aws::arn::{Arn, is_account_id};

/// Adds the organization with its accounts, and the issuers of the accounts' Kubernetes clusters.
pub fn trust_own(inventory: &AwsInventory, trusted: &mut Trusted) {
    let accounts = inventory.tree.0.iter().filter(|member| member.is_account());
    trusted.accounts.extend(accounts.map(|account| account.id.clone()));
    for id in &inventory.own_ids {
        let list =
            if is_account_id(id) { &mut trusted.accounts } else { &mut trusted.organizations };
        list.push(id.clone());
    }

    let types = [TargetType::ScpTarget, TargetType::RcpTarget, TargetType::Scp, TargetType::Rcp];
    let entries = types.into_iter().flat_map(|target_type| inventory.of_type(target_type));
    let mut arns = entries.filter_map(|(_, entry)| Arn::parse(entry.arn.as_deref()?));
    let organization =
        arns.find_map(|arn| arn.resource.split('/').nth(1).filter(|id| id.starts_with("o-")));
    trusted.organizations.extend(organization.map(str::to_owned));

    for (provider, entry) in inventory.of_type(TargetType::OidcProvider) {
        if entry.content == Content::Missing {
            continue;
        }
        if provider.name.starts_with("oidc.eks.") {
            trusted.providers.push(provider.name.to_string());
        } else if let Some(arn) = &entry.predicted_arn
            && arn.contains(PLACEHOLDER)
        {
            // The URL of a shared issuer is never known only after apply, and a new cluster's is.
            trusted.providers.push(arn.to_string());
        }
    }
}
