//! Uses what the Terraform source tells of the values that a plan does not know.

use super::builder::InventoryBuilder;
use super::late::evaluated_policy;
use super::names::Named;
use crate::inventory::aws::{Content, PLACEHOLDER, TargetType};
use crate::source::terraform::eval;
use crate::source::terraform::plan::{InstanceId, Time};

impl InventoryBuilder<'_, '_> {
    /// The targets that an attribute names, be it one or a list, each with its name or ARN where
    /// that is known. `None` unless all are found.
    pub fn evaluated_targets(
        &self,
        id: InstanceId,
        target_type: TargetType,
        attribute: &str,
    ) -> Option<Vec<(Named, Option<String>)>> {
        let value = self.plan.evaluated(id, attribute)?.ok()?.value;
        let texts = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter();
        let each = texts.map(|text| {
            let text = text.as_str()?;
            if !text.contains(PLACEHOLDER) {
                return Some((
                    self.names.named(id, Time::After, target_type, text)?,
                    Some(text.to_owned()),
                ));
            }
            let in_own_account = text.replace(&eval::some_account(), "");
            if !in_own_account.contains(PLACEHOLDER) {
                return Some((
                    self.names.named(id, Time::After, target_type, &in_own_account)?,
                    None,
                ));
            }
            // An id is its placeholder, and an ARN ends in it.
            let own_part = text.strip_suffix(PLACEHOLDER)?.rsplit([':', '/']).next()?;
            let parent = self.plan.source?.behind_placeholder(own_part.rsplit_once('.')?.0)?;
            Some((self.names.parent_of_type(parent, target_type)?, None))
        });
        each.collect()
    }

    pub fn evaluated_inline_policies(&self, id: InstanceId) -> Option<Vec<(String, Content)>> {
        let evaluated = self.plan.evaluated(id, "inline_policy")?.ok()?;
        let each = evaluated.value.as_array()?.iter().enumerate().map(|(at, block)| {
            block["policy"].as_str()?;
            let policy = evaluated_policy(
                self.plan,
                id,
                "inline_policy",
                &evaluated,
                &format!("/{at}/policy"),
            );
            Some((block["name"].as_str()?.to_owned(), policy.ok()?))
        });
        each.collect()
    }
}
