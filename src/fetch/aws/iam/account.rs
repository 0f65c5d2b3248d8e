//! The IAM of one account: what reading in bulk and reading one by one have in common.

use std::collections::BTreeMap;

use aws_sdk_iam::Client;
use aws_sdk_iam::operation::list_policies::ListPoliciesOutput;
use aws_sdk_iam::types::{
    AttachedPermissionsBoundary, AttachedPolicy, Group, Policy, PolicyScopeType, Role, User,
};

use crate::fetch::aws::content::policy;
use crate::fetch::aws::failure::{Failure, Reply};
use crate::fetch::aws::region_client::RegionClient;
use crate::inventory::aws::{Content, DeclaredSet, Entry, Identity, Target, TargetType};

pub type Entries = BTreeMap<Target, Entry>;

pub struct Account<'a> {
    pub client: &'a RegionClient,
    pub id: &'a str,
    pub partition: &'a str,
}

impl Account<'_> {
    pub(super) fn iam(&self) -> Client {
        self.client.sdk::<Client>()
    }

    pub(super) fn target(&self, target_type: TargetType, name: &str) -> Target {
        Target::new(target_type, name, Some(self.id), None)
    }

    /// All policies, users or groups of the account, or for any other type its roles.
    pub async fn list(&self, target_type: TargetType) -> Reply<Vec<Named>> {
        let (iam, client) = (self.iam(), self.client);
        if target_type == TargetType::ManagedPolicy {
            let request = iam.list_policies().scope(PolicyScopeType::Local).max_items(1000);
            let send = |token| request.clone().set_marker(token).send();
            let named = |one: Policy| Named::new(one.policy_name?, one.arn?, one.policy_id?);
            let split = |page: ListPoliciesOutput| {
                (page.policies.and_then(|all| all.into_iter().map(named).collect()), page.marker)
            };
            client.pages("iam:ListPolicies", send, split).await
        } else if target_type == TargetType::User {
            let send = |token| iam.list_users().max_items(1000).set_marker(token).send();
            let named = |one: User| Named::new(one.user_name, one.arn, one.user_id);
            client
                .pages("iam:ListUsers", send, |page| {
                    (page.users.into_iter().map(named).collect(), page.marker)
                })
                .await
        } else if target_type == TargetType::Group {
            let send = |token| iam.list_groups().max_items(1000).set_marker(token).send();
            let named = |one: Group| Named::new(one.group_name, one.arn, one.group_id);
            client
                .pages("iam:ListGroups", send, |page| {
                    (page.groups.into_iter().map(named).collect(), page.marker)
                })
                .await
        } else {
            let send = |token| iam.list_roles().max_items(1000).set_marker(token).send();
            let named = |one: Role| Named::new(one.role_name, one.arn, one.role_id);
            client
                .pages("iam:ListRoles", send, |page| {
                    (page.roles.into_iter().map(named).collect(), page.marker)
                })
                .await
        }
    }

    pub(super) fn identity<'g>(
        &self,
        inline: impl IntoIterator<Item = (String, Content)>,
        attached: &[AttachedPolicy],
        boundary: Option<&AttachedPermissionsBoundary>,
        groups: impl IntoIterator<Item = &'g String>,
    ) -> Content {
        let attached = attached.iter().map(|policy| policy.policy_arn.clone()).collect();
        let boundary = boundary.iter().map(|one| one.permissions_boundary_arn.clone()).collect();
        let (Some::<Vec<_>>(attached), Some::<Vec<_>>(boundary)) = (attached, boundary) else {
            return Content::ReadFailed(Failure::malformed("IAM").message);
        };
        Content::Identity(Box::new(Identity {
            inline: DeclaredSet::exactly(inline),
            attached: DeclaredSet::of_arns(attached),
            boundary: DeclaredSet::of_arns(boundary),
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

impl Named {
    /// `None` if a field is empty, which is how the SDK fills in one that a reply lacks.
    fn new(name: String, arn: String, id: String) -> Option<Self> {
        if name.is_empty() || arn.is_empty() { None } else { Some(Self { name, arn, id }) }
    }
}

/// IAM percent-encodes documents.
pub(super) fn document(text: Option<&str>) -> Content {
    match text.filter(|text| !text.trim().is_empty()) {
        Some(text) => policy(&crate::util::text::percent_decoded(text)),
        None => Content::ReadFailed(
            "IAM's reply lacks the policy\nhint: check AWS_ENDPOINT_URL and any proxy".to_owned(),
        ),
    }
}
