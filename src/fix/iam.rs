//! Restores roles, users, groups, managed policies and OIDC providers.

use std::collections::BTreeSet;

use super::script::{Call, PRUNE, Steps, one_line};
use super::{Fixer, Pair};
use crate::inventory::aws::{Content, Identity, Target, TargetType};
use crate::policy::aws::arn::Arn;

impl Fixer<'_> {
    /// A managed policy or a trust policy.
    pub(super) fn iam_document(pair: &Pair<'_>, text: &str, steps: &mut Steps) {
        let (name, text) = (&pair.target.name, one_line(text));
        let path = Arn::parse(pair.arn)
            .and_then(|arn| arn.resource.get(arn.resource.find('/')?..=arn.resource.rfind('/')?))
            .filter(|path| *path != "/");
        let call = match (pair.target.target_type, pair.live.content == Content::Missing) {
            (TargetType::Trust, true) => Call::new("iam create-role")
                .with("role-name", name)
                .maybe("path", path)
                .with("assume-role-policy-document", &text),
            (TargetType::Trust, false) => Call::new("iam update-assume-role-policy")
                .with("role-name", name)
                .with("policy-document", &text),
            (_, true) => Call::new("iam create-policy")
                .with("policy-name", name)
                .maybe("path", path)
                .with("policy-document", &text),
            (_, false) => {
                steps.comment(
                    "IAM keeps five versions. If this is refused, drop an old one with `aws iam \
                     delete-policy-version`.",
                );
                Call::new("iam create-policy-version --set-as-default")
                    .with("policy-arn", pair.arn)
                    .with("policy-document", &text)
            }
        };
        steps.call(call);
    }

    pub(super) fn identity(&self, pair: &Pair<'_>, declared: &Identity, steps: &mut Steps) {
        let noun = pair.target.target_type.row().noun;
        let call = |verb: &str, object: &str| {
            Call::new(&format!("iam {verb}-{noun}{object}"))
                .with(&format!("{noun}-name"), &pair.target.name)
        };
        let nobody = Identity::default();
        let live = pair.live.content.as_identity().unwrap_or(&nobody);
        // A role is created with its trust policy.
        if pair.live.content == Content::Missing && pair.target.target_type != TargetType::Role {
            steps.call(call("create", ""));
        }
        let arn = |policy: &Target, given: &Option<String>| {
            let found = self
                .inventories
                .iter()
                .rev()
                .find_map(|side| side.aws.entries.get(policy)?.arn.clone());
            found
                .or_else(|| given.clone())
                .or_else(|| policy.arn(self.inventories[1].aws.home.partition()))
                .unwrap_or_default()
        };
        let membership = |command: &str, group: &Target| {
            Call::new(command).with("user-name", &pair.target.name).with("group-name", &group.name)
        };

        // The boundary comes first, so that nothing is granted outside it for a moment.
        for (policy, given) in declared
            .boundary
            .items
            .iter()
            .filter(|(policy, _)| !live.boundary.items.contains_key(policy))
        {
            steps.call(
                call("put", "-permissions-boundary")
                    .with("permissions-boundary", &arn(policy, given)),
            );
        }
        for (name, content) in declared.inline.items.iter().filter(|(name, content)| {
            live.inline.items.get(*name).is_none_or(|live| !live.is_alike(content))
        }) {
            if let Content::Policy(document) = content {
                steps.call(
                    call("put", "-policy")
                        .with("policy-name", name)
                        .with("policy-document", &one_line(&document.text)),
                );
            }
        }
        for (policy, given) in declared
            .attached
            .items
            .iter()
            .filter(|(policy, _)| !live.attached.items.contains_key(policy))
        {
            steps.call(call("attach", "-policy").with("policy-arn", &arn(policy, given)));
        }
        for group in
            declared.groups.items.keys().filter(|group| !live.groups.items.contains_key(group))
        {
            steps.call(membership("iam add-user-to-group", group));
        }

        let inline = declared
            .inline
            .extras(&live.inline)
            .map(|(name, _)| call("delete", "-policy").with("policy-name", name));
        let attached = declared.attached.extras(&live.attached).map(|(policy, given)| {
            call("detach", "-policy").with("policy-arn", &arn(policy, given))
        });
        let groups = declared
            .groups
            .extras(&live.groups)
            .map(|(group, ())| membership("iam remove-user-from-group", group));
        let boundary = declared
            .boundary
            .extras(&live.boundary)
            .filter(|_| declared.boundary.items.is_empty())
            .map(|_| call("delete", "-permissions-boundary"));
        inline
            .chain(attached)
            .chain(groups)
            .chain(boundary)
            .for_each(|removal| steps.call(removal.held_if(!self.prune, PRUNE)));
    }

    pub(super) fn oidc_provider(
        &self,
        pair: &Pair<'_>,
        [declared, live]: [&BTreeSet<String>; 2],
        steps: &mut Steps,
    ) {
        let call = |command: &str, client: &str| {
            Call::new(command)
                .with("open-id-connect-provider-arn", pair.arn)
                .with("client-id", client)
        };
        for client in declared.difference(live) {
            steps.call(call("iam add-client-id-to-open-id-connect-provider", client));
        }
        for client in live.difference(declared) {
            steps.call(
                call("iam remove-client-id-from-open-id-connect-provider", client)
                    .held_if(!self.prune, PRUNE),
            );
        }
    }
}
