//! Uses what the Terraform source tells of the values that a plan does not know.

use serde_json::Value;

use super::builder::InventoryBuilder;
use super::names::Named;
use crate::inventory::aws::{Content, Document, Guess, PLACEHOLDER, TargetType};
use crate::policy::aws::Policy;
use crate::source::terraform::eval::{self, Evaluated, Obstacle};
use crate::source::terraform::plan::{InstanceId, Time};
use crate::source::terraform::stage::PlanStage;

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
        let each = evaluated.value.as_array()?.iter().map(|block| {
            Some((
                block["name"].as_str()?.to_owned(),
                self.as_policy(id, block["policy"].as_str()?, &evaluated).ok()?,
            ))
        });
        each.collect()
    }

    /// The policy in an attribute that is unknown. An error says what stopped its evaluation.
    pub fn evaluated_policy(
        &self,
        id: InstanceId,
        attribute: &str,
    ) -> Option<Result<Content, Obstacle>> {
        let is_marked = self.plan.instance(id).after.as_ref()?.is_sensitive(attribute);
        let evaluated = self.plan.evaluated(id, attribute)?;
        Some(evaluated.and_then(|evaluated| {
            self.as_policy(
                id,
                evaluated.value.as_str().unwrap_or_default(),
                &Evaluated {
                    is_sensitive: evaluated.is_sensitive || is_marked,
                    ..evaluated.clone()
                },
            )
        }))
    }

    pub fn as_policy(
        &self,
        id: InstanceId,
        text: &str,
        Evaluated { gap, is_sensitive, .. }: &Evaluated,
    ) -> Result<Content, Obstacle> {
        if matches!(text.trim(), "" | "{}") {
            return Ok(Content::NoPolicy);
        }
        let place = format!("the policy that {} evaluates to", self.plan.instance(id).address);
        let document =
            Content::Policy(Document { sensitive: *is_sensitive, ..Document::new(text, place) });
        if !text.contains(PLACEHOLDER) {
            return Ok(document);
        }
        let unusable = |_| {
            Obstacle(
                gap.as_deref()
                    .unwrap_or("an id stands where the policy cannot take one")
                    .to_owned(),
            )
        };
        Policy::parse(text, None).map_err(unusable)?;
        // Whose a principal or a source is decides the tags, and without the account that is open.
        let root: Value = serde_json::from_str(text).unwrap_or_default();
        let statements = root["Statement"]
            .as_array()
            .map_or(std::slice::from_ref(&root["Statement"]), Vec::as_slice);
        let parts = |names: &'static [&str]| {
            statements
                .iter()
                .flat_map(move |statement| names.iter().map(|name| statement[name].to_string()))
        };
        let lacks_account = parts(&["Principal", "NotPrincipal", "Condition"])
            .any(|part| part.contains(&eval::some_account()));
        let is_misplaced = parts(&["Action", "NotAction"]).any(|part| part.contains(PLACEHOLDER));
        let reason = match gap {
            Some(gap) => format!("the policy is known only in part: {gap}"),
            None if lacks_account => "the policy names a new resource, whose account the plan \
                                      does not tell; pass --account"
                .to_owned(),
            None => "the policy names something whose id is known only after apply".to_owned(),
        };
        let guess = Guess {
            content: document,
            partial: false,
            // The cloud may have the real ids by now.
            only_ids: gap.is_none()
                && !lacks_account
                && !is_misplaced
                && self.plan.stage != PlanStage::Declared,
        };
        Ok(Content::Unknown { reason, guess: Some(Box::new(guess)) })
    }
}
