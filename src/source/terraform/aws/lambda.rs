//! Lambda permissions, which have no JSON: builds the statement as `AddPermission` does.

use serde_json::{Value, json};

use super::builder::InventoryBuilder;
use super::names::Named;
use crate::inventory::aws::{Content, DeclaredSet, Document, PLACEHOLDER, TargetType};
use crate::policy::aws::Principal;
use crate::service::LAMBDA_CONDITIONS;
use crate::source::terraform::plan::{InstanceId, Time, Values};
use crate::source::terraform::stage::PlanStage;

impl InventoryBuilder<'_, '_> {
    pub fn add_permission(&mut self, id: InstanceId) {
        let instance = self.plan.instance(id);
        let blank = || Content::Statements(DeclaredSet::default());
        // The function must be on both sides of a plan, even if only one side has the permission.
        for time in [Time::Before, Time::After]
            .into_iter()
            .filter(|_| self.plan.stage != PlanStage::Declared)
            .collect::<Vec<_>>()
        {
            if let Some(function) = self.function(id, time) {
                self.holder(id, &function, blank);
            }
        }
        let (Some(values), Some(function)) =
            (self.plan.values(id), self.function(id, self.plan.time()))
        else {
            return;
        };
        let sid =
            values.text("statement_id").map_or_else(|| instance.address.to_string(), String::from);
        let arn =
            function.target.arn(self.inventory.home.partition()).filter(|_| !function.unnamed);
        let evaluated = |attribute: &str| {
            // The cloud may have the real ids by now.
            let gap = if self.plan.stage == PlanStage::Declared {
                PLACEHOLDER
            } else {
                &crate::source::terraform::eval::some_account()
            };
            self.plan.evaluated_text(id, attribute).filter(|text| !text.contains(gap))
        };
        let text = statement(values, &sid, arn.as_deref(), &evaluated).to_string();
        let attributes = || {
            LAMBDA_CONDITIONS
                .iter()
                .map(|(attribute, ..)| *attribute)
                .chain(["principal", "action"])
        };
        let sensitive = attributes().any(|attribute| values.is_sensitive(attribute));
        let mut content = Content::Policy(Document {
            sensitive,
            ..Document::new(text, format!("{}: {}", self.plan.file.label, instance.address))
        });
        if let Some(attribute) = attributes()
            .find(|attribute| values.is_unknown(attribute) && evaluated(attribute).is_none())
        {
            content = content
                .into_guess(format!("{}.{attribute} is known only after apply", instance.address));
        }
        if let Some(Content::Statements(statements)) =
            self.holder(id, &function, blank).map(|entry| &mut entry.content)
        {
            statements.items.insert(sid, content);
        }
    }

    /// Each version and alias has a policy of its own.
    fn function(&self, id: InstanceId, time: Time) -> Option<Named> {
        let values = self.plan.instance(id).naming_values(time)?;
        let function = self.parent(id, time, TargetType::Function, "function_name")?;
        let qualified = match values.text("qualifier") {
            _ if function.unnamed => function,
            Some(qualifier) => {
                let alias = self.names.named(
                    id,
                    time,
                    TargetType::Function,
                    &format!("{}:{qualifier}", function.target.name),
                )?;
                let target = crate::inventory::aws::Target {
                    name: alias.target.name.clone(),
                    ..function.target
                };
                if alias.parent.is_some() { alias } else { Named { target, ..alias } }
            }
            None if values.is_unknown("qualifier") => {
                self.parent(id, time, TargetType::Function, "qualifier")?
            }
            None => function,
        };
        Some(self.keyed(qualified))
    }
}

fn statement(
    values: &Values<'_>,
    sid: &str,
    function: Option<&str>,
    evaluated: &dyn Fn(&str) -> Option<String>,
) -> Value {
    let text =
        |attribute: &str| match values.get(attribute).and_then(crate::util::json::Node::scalar) {
            _ if values.is_unknown(attribute) => {
                evaluated(attribute).or_else(|| Some(PLACEHOLDER.to_owned()))
            }
            value => value.filter(|text| !text.is_empty() && text != "false").map(String::from),
        };
    let principal = text("principal").unwrap_or_default();
    let principal = match Principal::caller(&principal) {
        Principal::Anyone => json!("*"),
        Principal::Service(_) => json!({ "Service": principal }),
        _ => json!({ "AWS": principal }),
    };
    let mut statement = json!({
        "Sid": sid,
        "Effect": "Allow",
        "Principal": principal,
        "Action": text("action"),
        "Resource": function.unwrap_or("*"),
    });
    for (attribute, operator, key) in LAMBDA_CONDITIONS {
        if let Some(value) = text(attribute) {
            statement["Condition"][operator][key] = value.into();
        }
    }
    statement
}
