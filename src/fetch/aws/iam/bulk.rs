//! A whole account through `GetAccountAuthorizationDetails`.

use aws_sdk_iam::operation::get_account_authorization_details::GetAccountAuthorizationDetailsOutput as Page;
use aws_sdk_iam::types::{EntityType, PolicyDetail};

use super::account::{Account, Entries, document};
use crate::fetch::aws::failure::Reply;
use crate::inventory::aws::{Content, Entry, Target, TargetType};

/// IAM may send fewer than are asked for; this is its default.
pub const ENTITIES_PER_PAGE: usize = 100;

fn inline(policies: &[PolicyDetail]) -> impl Iterator<Item = (String, Content)> {
    policies.iter().map(|policy| {
        (policy.policy_name().unwrap_or_default().to_owned(), document(policy.policy_document()))
    })
}

impl Account<'_> {
    pub(super) async fn read_in_bulk(&self) -> Reply<Entries> {
        let filter = vec![
            EntityType::Role,
            EntityType::User,
            EntityType::Group,
            EntityType::LocalManagedPolicy,
        ];
        let request =
            self.iam().get_account_authorization_details().set_filter(Some(filter)).max_items(1000);
        let send = |token| request.clone().set_marker(token).send();
        let pages = self.client.pages("iam:GetAccountAuthorizationDetails", send, |page| {
            (self.entries_of(&page), page.marker)
        });
        Ok(pages.await?.into_iter().collect())
    }

    /// `None` if the page is malformed.
    fn entries_of(&self, page: &Page) -> Option<Vec<(Target, Entry)>> {
        if page.role_detail_list.is_none()
            && page.user_detail_list.is_none()
            && page.group_detail_list.is_none()
            && page.policies.is_none()
        {
            return None;
        }
        let mut entries = Vec::new();
        for role in page.role_detail_list() {
            let identity = self.identity(
                inline(role.role_policy_list()),
                role.attached_managed_policies(),
                role.permissions_boundary(),
                [],
            );
            entries.push((
                self.target(TargetType::Trust, role.role_name()?),
                Entry::of_iam(document(role.assume_role_policy_document()), role.arn()),
            ));
            entries.push((
                self.target(TargetType::Role, role.role_name()?),
                super::tags::tagged(identity, role.arn(), role.tags()),
            ));
        }
        for user in page.user_detail_list() {
            let identity = self.identity(
                inline(user.user_policy_list()),
                user.attached_managed_policies(),
                user.permissions_boundary(),
                user.group_list(),
            );
            entries.push((
                self.target(TargetType::User, user.user_name()?),
                super::tags::tagged(identity, user.arn(), user.tags()),
            ));
        }
        for group in page.group_detail_list() {
            let identity = self.identity(
                inline(group.group_policy_list()),
                group.attached_managed_policies(),
                None,
                [],
            );
            entries.push((
                self.target(TargetType::Group, group.group_name()?),
                Entry::of_iam(identity, group.arn()),
            ));
        }
        for policy in page.policies() {
            let current =
                policy.policy_version_list().iter().find(|version| version.is_default_version);
            let content = document(current.and_then(|version| version.document()));
            entries.push((
                Target::from_arn(TargetType::ManagedPolicy, policy.arn()?)?,
                Entry::of_iam(content, policy.arn()),
            ));
        }
        Some(entries)
    }
}
