//! Uses what the Terraform source tells of the values that a plan does not know.

use serde_json::Value;

use crate::inventory::aws::{Content, Document, Guess, PLACEHOLDER, TargetType};
use crate::policy::aws::Policy;
use crate::source::terraform::eval;
use crate::source::terraform::eval::Evaluated;
use crate::source::terraform::names::{Named, Time};
use crate::source::terraform::plan::configuration::Intent;
use crate::source::terraform::view::{InventoryBuilder, PlanStage};

impl InventoryBuilder<'_, '_> {
    /// `None` without the source. It speaks only of what is there after the apply.
    pub fn evaluated(&self, index: usize, attribute: &str) -> Option<Result<Evaluated, String>> {
        self.instance(index).after.as_ref()?;
        Some(self.source?.evaluate(index, attribute))
    }

    /// An attribute's string, if nothing stopped its evaluation.
    pub fn evaluated_text(&self, index: usize, attribute: &str) -> Option<String> {
        let evaluated = self
            .evaluated(index, attribute)
            .filter(|_| self.time() == Time::After)?
            .ok()
            .filter(|evaluated| evaluated.gap.is_none())?;
        evaluated.value.as_str().map(str::to_owned)
    }

    /// The targets that an attribute names, be it one or a list, each with its name or ARN where
    /// that is known. `None` unless all are found.
    pub fn evaluated_targets(
        &self,
        index: usize,
        of: TargetType,
        attribute: &str,
    ) -> Option<Vec<(Named, Option<String>)>> {
        let value = self.evaluated(index, attribute)?.ok()?.value;
        let texts = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter();
        let each = texts.map(|text| {
            let text = text.as_str()?;
            if !text.contains(PLACEHOLDER) {
                return Some((
                    self.names.named(index, Time::After, of, text)?,
                    Some(text.to_owned()),
                ));
            }
            let in_own_account = text.replace(&eval::some_account(), "");
            if !in_own_account.contains(PLACEHOLDER) {
                return Some((self.names.named(index, Time::After, of, &in_own_account)?, None));
            }
            // An id is its placeholder, and an ARN ends in it.
            let own_part = text.strip_suffix(PLACEHOLDER)?.rsplit([':', '/']).next()?;
            let parent = self.names.behind_placeholder(own_part.rsplit_once('.')?.0)?;
            Some((self.names.parent_of_type(parent, of)?, None))
        });
        each.collect()
    }

    pub fn evaluated_inline_policies(&self, index: usize) -> Option<Vec<(String, Content)>> {
        let evaluated = self.evaluated(index, "inline_policy")?.ok()?;
        let each = evaluated.value.as_array()?.iter().map(|block| {
            Some((
                block["name"].as_str()?.to_owned(),
                self.as_policy(index, block["policy"].as_str()?, &evaluated).ok()?,
            ))
        });
        each.collect()
    }

    /// An attribute that evaluates to null declares nothing, whatever the provider copies into it.
    pub fn evaluated_intent(&self, index: usize, attribute: &str) -> Option<Intent> {
        let value = self.evaluated(index, attribute)?.ok()?.value;
        Some(if value.is_null() || value == "" { Intent::Undeclared } else { Intent::Declared })
    }

    /// The policy in an attribute that is unknown. An error says what stopped its evaluation.
    pub fn evaluated_policy(
        &self,
        index: usize,
        attribute: &str,
    ) -> Option<Result<Content, String>> {
        let is_marked = self.instance(index).after.as_ref()?.is_sensitive(attribute);
        let evaluated = self.evaluated(index, attribute)?;
        Some(evaluated.and_then(|evaluated| {
            self.as_policy(
                index,
                evaluated.value.as_str().unwrap_or_default(),
                &Evaluated {
                    is_sensitive: evaluated.is_sensitive || is_marked,
                    ..evaluated.clone()
                },
            )
        }))
    }

    fn as_policy(
        &self,
        index: usize,
        text: &str,
        Evaluated { gap, is_sensitive, .. }: &Evaluated,
    ) -> Result<Content, String> {
        if matches!(text.trim(), "" | "{}") {
            return Ok(Content::NoPolicy);
        }
        let place = format!("the policy that {} evaluates to", self.instance(index).address);
        let document =
            Content::Policy(Document { sensitive: *is_sensitive, ..Document::new(text, place) });
        if !text.contains(PLACEHOLDER) {
            return Ok(document);
        }
        let unusable = |_| {
            gap.clone()
                .unwrap_or_else(|| "an id stands where the policy cannot take one".to_owned())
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
                && self.view != PlanStage::Declared,
        };
        Ok(Content::Unknown { reason, guess: Some(Box::new(guess)) })
    }

    /// Fills in an Azure object's JSON attributes. One unknown id then hides one parameter, not all.
    pub fn see_through(&self, index: usize, body: &mut Value, unknown: &mut Vec<Vec<String>>) {
        for (attribute, property) in [("parameters", "parameters"), ("policy_rule", "policyRule")] {
            let Some(at) = unknown.iter().position(|path| *path == [property]) else { continue };
            let evaluated = self.evaluated(index, attribute).and_then(Result::ok);
            let Some(Value::Object(members)) = evaluated
                .and_then(|evaluated| serde_json::from_str(evaluated.value.as_str()?).ok())
            else {
                continue;
            };
            let open =
                members.iter().filter(|(_, member)| member.to_string().contains(PLACEHOLDER));
            unknown.splice(
                at..=at,
                open.map(|(name, _)| vec![property.to_owned(), name.clone()]).collect::<Vec<_>>(),
            );
            body[property] = members.into();
        }
    }

    /// Who a grant is for: an id, or the resource whose identity it will be.
    pub fn evaluated_principal(&self, index: usize) -> Option<String> {
        let text = self.evaluated_text(index, "principal_id")?;
        let Some(name) = text.strip_suffix(PLACEHOLDER) else { return Some(text.to_lowercase()) };
        let holder = name.strip_suffix(".principal_id")?.trim_end_matches(".identity.0");
        Some(self.instance(self.names.behind_placeholder(holder)?).address.to_string())
    }
}
