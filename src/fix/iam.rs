//! Restores roles, users, groups, managed policies and OIDC providers.

use serde_json::json;

use super::repair::Repair;
use super::script::{Call, Steps, one_line};
use crate::inventory::aws::{Content, Identity, Target, TargetType};
use crate::policy::aws::arn::Arn;

/// A managed policy or a trust policy.
pub fn document(repair: &Repair<'_>, steps: &mut Steps) {
    let Content::Policy(document) = &repair.declared.content else { return steps.by_hand() };
    let (name, text) = (&repair.target.name, one_line(&document.text));
    let path = Arn::parse(repair.arn)
        .and_then(|arn| arn.resource.get(arn.resource.find('/')?..=arn.resource.rfind('/')?))
        .filter(|path| *path != "/");
    let is_trust = repair.target.target_type == TargetType::Trust;
    let is_missing = repair.live.content == Content::Missing;
    let call = if is_trust && is_missing {
        Call::new("iam create-role")
            .with("role-name", name)
            .maybe("path", path)
            .with("assume-role-policy-document", &text)
    } else if is_trust {
        Call::new("iam update-assume-role-policy")
            .with("role-name", name)
            .with("policy-document", &text)
    } else if is_missing {
        Call::new("iam create-policy")
            .with("policy-name", name)
            .maybe("path", path)
            .with("policy-document", &text)
    } else {
        steps.call(Call::function("make_room", repair.arn));
        Call::new("iam create-policy-version --set-as-default")
            .with("policy-arn", repair.arn)
            .with("policy-document", &text)
    };
    steps.call(call);
}

pub fn identity(repair: &Repair<'_>, steps: &mut Steps) {
    let Some(declared) = repair.declared.content.as_identity() else { return steps.by_hand() };
    let nobody = Identity::default();
    let live = repair.live.content.as_identity().unwrap_or(&nobody);
    let Target { target_type, name, .. } = repair.target;
    let noun = target_type.row().noun;
    let call = |verb: &str, object: &str| {
        Call::new(&format!("iam {verb}-{noun}{object}")).with(&format!("{noun}-name"), name)
    };
    let membership = |words: &str, group: &Target| {
        Call::new(words).with("user-name", name).with("group-name", &group.name)
    };

    // A role is created with its trust policy.
    if repair.live.content == Content::Missing && *target_type != TargetType::Role {
        steps.call(call("create", ""));
    }
    // The boundary comes first, so that nothing is granted outside it for a moment.
    for (policy, given) in declared.boundary.lacking_in(&live.boundary) {
        let arn = policy_arn(repair, policy, given);
        steps.call(call("put", "-permissions-boundary").with("permissions-boundary", &arn));
    }
    for (name, content) in &declared.inline.items {
        if let Content::Policy(document) = content
            && !live.inline.items.get(name).is_some_and(|live| live.is_alike(content))
        {
            let put = call("put", "-policy").with("policy-name", name);
            steps.call(put.with("policy-document", &one_line(&document.text)));
        }
    }
    for (policy, given) in declared.attached.lacking_in(&live.attached) {
        steps
            .call(call("attach", "-policy").with("policy-arn", &policy_arn(repair, policy, given)));
    }
    for (group, ()) in declared.groups.lacking_in(&live.groups) {
        steps.call(membership("iam add-user-to-group", group));
    }

    for (name, _) in declared.inline.extras(&live.inline) {
        steps.call(repair.removal(call("delete", "-policy").with("policy-name", name)));
    }
    for (policy, given) in declared.attached.extras(&live.attached) {
        let arn = policy_arn(repair, policy, given);
        steps.call(repair.removal(call("detach", "-policy").with("policy-arn", &arn)));
    }
    for (group, ()) in declared.groups.extras(&live.groups) {
        steps.call(repair.removal(membership("iam remove-user-from-group", group)));
    }
    if declared.boundary.items.is_empty() && declared.boundary.extras(&live.boundary).count() > 0 {
        steps.call(repair.removal(call("delete", "-permissions-boundary")));
    }
}

/// The live ARN comes first, since only that surely has the policy's path.
fn policy_arn(repair: &Repair<'_>, policy: &Target, given: &Option<String>) -> String {
    let [declared, live] = repair.inventories.map(|side| &side.aws);
    let found = [live, declared].into_iter().find_map(|side| side.entries.get(policy)?.arn.clone());
    found
        .or_else(|| given.clone())
        .or_else(|| policy.arn(live.home.partition()))
        .unwrap_or_default()
}

pub fn oidc_clients(repair: &Repair<'_>, steps: &mut Steps) {
    let (Some(declared), Some(live)) =
        (repair.declared.content.as_oidc_clients(), repair.live.content.as_oidc_clients())
    else {
        return steps.by_hand();
    };
    let call = |words: &str, client: &str| {
        // A client id is often a URL.
        Call::new(words)
            .with_input(&json!({ "OpenIDConnectProviderArn": repair.arn, "ClientID": client }))
    };
    for client in declared.difference(live) {
        steps.call(call("iam add-client-id-to-open-id-connect-provider", client));
    }
    for client in live.difference(declared) {
        let remove = call("iam remove-client-id-from-open-id-connect-provider", client);
        steps.call(repair.removal(remove));
    }
}
