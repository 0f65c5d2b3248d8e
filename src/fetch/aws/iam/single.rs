//! One role, user, group or managed policy at a time.

use futures_util::future::try_join_all;

use super::account::{Account, document};
use crate::fetch::aws::failure::{Failure, Reply, unless};
use crate::inventory::aws::{Content, Entry, Target, TargetType};

const NOT_FOUND: &[&str] = &["NoSuchEntity"];

/// The inline and attached policies of an identity. IAM has the same three calls for each of the
/// three kinds, under different names and types.
macro_rules! policies {
    (
        $account:ident, $noun:literal, $holder:ident = $name:ident,
        $list:ident, $get:ident, $list_attached:ident
    ) => {{
        let (iam, client) = (&$account.iam(), $account.client);
        let send = |token| iam.$list().$holder($name).set_marker(token).send();
        let action = concat!("iam:List", $noun, "Policies");
        let names = client.pages(action, send, |page| (Some(page.policy_names), page.marker));
        let inline = try_join_all(names.await?.into_iter().map(async |policy| {
            let send = || iam.$get().$holder($name).policy_name(&policy).send();
            let reply = client.call(concat!("iam:Get", $noun, "Policy"), send).await;
            // A policy that was deleted just now gives the same error as a missing holder.
            let reply = unless(reply, NOT_FOUND)?;
            Ok::<_, Failure>(reply.map(|reply| (policy, document(Some(reply.policy_document())))))
        }));
        let send = |token| iam.$list_attached().$holder($name).set_marker(token).send();
        let action = concat!("iam:ListAttached", $noun, "Policies");
        let attached = client.pages(action, send, |page| (page.attached_policies, page.marker));
        (inline.await?.into_iter().flatten(), attached.await?)
    }};
}

fn settled(reply: Reply<Entry>) -> Entry {
    match unless(reply, NOT_FOUND) {
        Ok(entry) => entry.unwrap_or_else(|| Content::Missing.into()),
        Err(failure) => Content::ReadFailed(failure.message).into(),
    }
}

impl Account<'_> {
    /// A role gives its trust policy too.
    pub async fn read_one(&self, target: &Target, arn: Option<&str>) -> Vec<(Target, Entry)> {
        let name = target.name.as_str();
        let reply = match target.target_type {
            TargetType::Trust | TargetType::Role => return self.role(target).await,
            TargetType::User => self.user(name).await,
            TargetType::Group => self.group(name, arn).await,
            TargetType::ManagedPolicy => self.managed_policy(target, arn).await,
            other => Err(Failure::not_for_this_fetcher(other)),
        };
        vec![(target.clone(), settled(reply))]
    }

    async fn role(&self, target: &Target) -> Vec<(Target, Entry)> {
        let (iam, name) = (self.iam(), target.name.as_str());
        let reply = self.client.call("iam:GetRole", || iam.get_role().role_name(name).send()).await;
        let role =
            reply.and_then(|reply| reply.role.ok_or_else(|| Failure::malformed("iam:GetRole")));
        let trust = role.clone().map(|role| {
            Entry::of_iam(document(role.assume_role_policy_document()), Some(role.arn()))
        });
        let mut entries = vec![(target.as_type(TargetType::Trust), settled(trust))];
        if target.target_type == TargetType::Role {
            let identity = async {
                let role = role?;
                let (inline, attached) = policies!(
                    self,
                    "Role",
                    role_name = name,
                    list_role_policies,
                    get_role_policy,
                    list_attached_role_policies
                );
                Ok(super::tags::tagged(
                    self.identity(inline, &attached, role.permissions_boundary(), []),
                    Some(role.arn()),
                    role.tags(),
                ))
            };
            entries.push((target.clone(), settled(identity.await)));
        }
        entries
    }

    async fn user(&self, name: &str) -> Reply<Entry> {
        let iam = self.iam();
        let user = self
            .client
            .call("iam:GetUser", || iam.get_user().user_name(name).send())
            .await?
            .user
            .ok_or_else(|| Failure::malformed("iam:GetUser"))?;
        let (inline, attached) = policies!(
            self,
            "User",
            user_name = name,
            list_user_policies,
            get_user_policy,
            list_attached_user_policies
        );
        let send = |token| iam.list_groups_for_user().user_name(name).set_marker(token).send();
        let groups = self
            .client
            .pages("iam:ListGroupsForUser", send, |page| (Some(page.groups), page.marker))
            .await?;
        Ok(super::tags::tagged(
            self.identity(
                inline,
                &attached,
                user.permissions_boundary(),
                groups.iter().map(|group| &group.group_name),
            ),
            Some(user.arn()),
            user.tags(),
        ))
    }

    async fn group(&self, name: &str, arn: Option<&str>) -> Reply<Entry> {
        let (inline, attached) = policies!(
            self,
            "Group",
            group_name = name,
            list_group_policies,
            get_group_policy,
            list_attached_group_policies
        );
        Ok(Entry::of_iam(self.identity(inline, &attached, None, []), arn))
    }

    async fn managed_policy(&self, target: &Target, arn: Option<&str>) -> Reply<Entry> {
        let derived = target.arn(self.partition).unwrap_or_default();
        match self.policy_by_arn(arn.unwrap_or(&derived)).await {
            // A name does not tell the path, and the ARN needs it.
            Err(failure) if failure.is(NOT_FOUND) && !target.is_aws_managed() => {
                let namesake = self
                    .list(TargetType::ManagedPolicy)
                    .await?
                    .into_iter()
                    .find(|policy| policy.name.eq_ignore_ascii_case(&target.name));
                self.policy_by_arn(&namesake.ok_or(failure)?.arn).await
            }
            reply => reply,
        }
    }

    async fn policy_by_arn(&self, arn: &str) -> Reply<Entry> {
        let iam = self.iam();
        let policy = self
            .client
            .call("iam:GetPolicy", || iam.get_policy().policy_arn(arn).send())
            .await?
            .policy;
        let version = policy
            .and_then(|policy| policy.default_version_id)
            .ok_or_else(|| Failure::malformed("iam:GetPolicy"))?;
        let reply = self
            .client
            .call("iam:GetPolicyVersion", || {
                iam.get_policy_version().policy_arn(arn).version_id(&version).send()
            })
            .await?;
        Ok(Entry::of_iam(
            document(reply.policy_version().and_then(|version| version.document())),
            Some(arn),
        ))
    }
}
