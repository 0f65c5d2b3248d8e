//! Changes that take an account or subscription out from under its policies, and touch no policy.

use super::plan::values::Values;
use crate::util::json::Node;

/// What the change does. A plan need not hold the policies concerned, so no verdict is given.
pub fn escape(of: &str, before: &Values<'_>, after: Option<&Values<'_>>) -> Option<String> {
    let moved = |what: &str, attribute: &str| {
        let (old, after) = (before.text(attribute)?, after?);
        let new = after
            .text(attribute)
            .or_else(|| after.is_unknown(attribute).then(|| "a new parent".into()))?;
        (!old.eq_ignore_ascii_case(&new))
            .then(|| format!("the {what} moves from {old} to {new}, where other policies apply"))
    };
    let dropped = |attribute: &str| {
        let kept = after.map(|after| after.texts(attribute));
        let mut old = before.texts(attribute);
        old.retain(|item| kept.as_ref().is_some_and(|kept| !kept.contains(item)));
        old
    };
    match (of, after) {
        ("aws_organizations_account", None) => {
            (!before.get("close_on_deletion").is_some_and(Node::is_true))
                .then(|| "the account leaves the organization, and its SCPs and RCPs".to_owned())
        }
        ("aws_organizations_account", _) => moved("account", "parent_id"),
        ("aws_organizations_organization", _) => {
            let mut types = dropped("enabled_policy_types");
            types.retain(|name| name.ends_with("_CONTROL_POLICY"));
            (!types.is_empty())
                .then(|| format!("disabling {} detaches every such policy", types.join(" and ")))
        }
        ("azurerm_management_group", _) => moved("management group", "parent_management_group_id")
            .or_else(|| {
                Some(format!(
                    "subscription {} leaves the management group",
                    dropped("subscription_ids").first()?
                ))
            }),
        ("azurerm_management_group_subscription_association", None) => {
            Some("the subscription leaves the management group".to_owned())
        }
        ("azurerm_management_group_subscription_association", _) => {
            moved("subscription", "management_group_id")
        }
        _ => None,
    }
}
