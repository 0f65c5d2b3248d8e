//! Restores the policies of an Identity Center permission set.

use serde_json::{Value, json};

use super::repair::Repair;
use super::script::{Call, Steps, one_line};
use crate::inventory::aws::{Content, Target};
use crate::service::permission_set_instance;

pub fn restore(repair: &Repair<'_>, steps: &mut Steps) {
    let (Some(declared), Some(live)) =
        (repair.declared.content.as_identity(), repair.live.content.as_identity())
    else {
        return steps.by_hand();
    };
    let call = |action: &str| {
        repair
            .call(&format!("sso-admin {action}"))
            .with("instance-arn", &permission_set_instance(repair.arn))
            .with("permission-set-arn", repair.arn)
    };
    let attachment = |verb: &str, to: &str, policy: &Target, arn: &Option<String>| -> Call {
        if policy.is_aws_managed() {
            call(&format!("{verb}-managed-policy-{to}-permission-set"))
                .with("managed-policy-arn", arn.as_deref().unwrap_or_default())
        } else {
            call(&format!("{verb}-customer-managed-policy-reference-{to}-permission-set"))
                .with("customer-managed-policy-reference", &reference(policy, arn).to_string())
        }
    };
    let before = steps.active;

    for (policy, arn) in declared.boundary.lacking_in(&live.boundary) {
        let boundary = if policy.is_aws_managed() {
            json!({ "ManagedPolicyArn": arn })
        } else {
            json!({ "CustomerManagedPolicyReference": reference(policy, arn) })
        };
        let put = call("put-permissions-boundary-to-permission-set");
        steps.call(put.with("permissions-boundary", &boundary.to_string()));
    }
    for (name, content) in &declared.inline.items {
        if let Content::Policy(document) = content
            && !live.inline.items.get(name).is_some_and(|live| live.is_alike(content))
        {
            let put = call("put-inline-policy-to-permission-set");
            steps.call(put.with("inline-policy", &one_line(&document.text)));
        }
    }
    for (policy, arn) in declared.attached.lacking_in(&live.attached) {
        steps.call(attachment("attach", "to", policy, arn));
    }
    if declared.inline.items.is_empty() && declared.inline.extras(&live.inline).count() > 0 {
        steps.call(repair.removal(call("delete-inline-policy-from-permission-set")));
    }
    for (policy, arn) in declared.attached.extras(&live.attached) {
        steps.call(repair.removal(attachment("detach", "from", policy, arn)));
    }
    if declared.boundary.items.is_empty() && declared.boundary.extras(&live.boundary).count() > 0 {
        steps.call(repair.removal(call("delete-permissions-boundary-from-permission-set")));
    }
    // The roles in the accounts change only when the set is provisioned again.
    if steps.active > before {
        steps.call(call("provision-permission-set").raw("--target-type ALL_PROVISIONED_ACCOUNTS"));
    }
}

/// A policy that each account has under the same name and path.
fn reference(policy: &Target, arn: &Option<String>) -> Value {
    let path =
        arn.as_deref().and_then(|arn| arn.split_once(":policy")?.1.strip_suffix(&*policy.name));
    json!({ "Name": &*policy.name, "Path": path.unwrap_or("/") })
}
