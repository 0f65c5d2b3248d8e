//! Changes that take an account out from under its policies, and touch no policy.

use crate::source::terraform::plan::Instance;
use crate::util::json::Node;

/// Says what the change does. A plan need not hold the policies concerned, so it gets no verdict.
pub fn escape(instance: &Instance<'_>) -> Option<String> {
    match &*instance.resource_type {
        "aws_organizations_account" if instance.after.is_none() => {
            if instance.before.as_ref()?.get("close_on_deletion").is_some_and(Node::is_true) {
                return None;
            }
            Some("the account leaves the organization, and its SCPs and RCPs".to_owned())
        }
        "aws_organizations_account" => instance.moving("account", "parent_id"),
        "aws_organizations_organization" => {
            let mut types = instance.dropped("enabled_policy_types");
            types.retain(|name| name.ends_with("_CONTROL_POLICY"));
            if types.is_empty() {
                return None;
            }
            Some(format!("disabling {} detaches every such policy", types.join(" and ")))
        }
        _ => None,
    }
}
