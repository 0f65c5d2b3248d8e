//! Lambda permissions, which have no JSON: builds the statement as `AddPermission` does.

use serde_json::{Value, json};

use crate::inventory::aws::{Content, DeclaredSet, Document, PLACEHOLDER, TargetType};
use crate::policy::aws::Principal;
use crate::source::terraform::names::{Named, Time};
use crate::source::terraform::plan::values::Values;
use crate::source::terraform::view::{InventoryBuilder, PlanStage};

/// Attribute, operator and key.
pub const CONDITIONS: [(&str, &str, &str); 6] = [
    ("source_arn", "ArnLike", "AWS:SourceArn"),
    ("source_account", "StringEquals", "AWS:SourceAccount"),
    ("principal_org_id", "StringEquals", "aws:PrincipalOrgID"),
    ("function_url_auth_type", "StringEquals", "lambda:FunctionUrlAuthType"),
    ("event_source_token", "StringEquals", "lambda:EventSourceToken"),
    ("invoked_via_function_url", "Bool", "lambda:InvokedViaFunctionUrl"),
];

impl InventoryBuilder<'_, '_> {
    pub fn add_permission(&mut self, index: usize) {
        let instance = self.instance(index);
        let blank = || Content::Statements(DeclaredSet::default());
        // The function must be on both sides of a plan, even if only one side has the permission.
        for time in [Time::Before, Time::After]
            .into_iter()
            .filter(|_| self.view != PlanStage::Declared)
            .collect::<Vec<_>>()
        {
            if let Some(function) = self.function(index, time) {
                self.holder(index, &function, blank);
            }
        }
        let (Some(values), Some(function)) =
            (self.values(index), self.function(index, self.time()))
        else {
            return;
        };
        let sid =
            values.text("statement_id").map_or_else(|| instance.address.to_string(), String::from);
        let arn =
            function.target.arn(self.inventory.aws.home.partition()).filter(|_| !function.unnamed);
        let evaluated = |attribute: &str| {
            // The cloud may have the real ids by now.
            let gap = if self.view == PlanStage::Declared {
                PLACEHOLDER
            } else {
                &crate::source::terraform::eval::some_account()
            };
            self.evaluated_text(index, attribute).filter(|text| !text.contains(gap))
        };
        let text = statement(values, &sid, arn.as_deref(), &evaluated).to_string();
        let attributes =
            || CONDITIONS.iter().map(|(attribute, ..)| *attribute).chain(["principal", "action"]);
        let sensitive = attributes().any(|attribute| values.is_sensitive(attribute));
        let mut content = Content::Policy(Document {
            sensitive,
            ..Document::new(text, format!("{}: {}", self.file.label, instance.address))
        });
        if let Some(attribute) = attributes()
            .find(|attribute| values.is_unknown(attribute) && evaluated(attribute).is_none())
        {
            content = content
                .into_guess(format!("{}.{attribute} is known only after apply", instance.address));
        }
        if let Some(Content::Statements(statements)) =
            self.holder(index, &function, blank).map(|entry| &mut entry.content)
        {
            statements.items.insert(sid, content);
        }
    }

    /// Each version and alias has a policy of its own.
    fn function(&self, index: usize, time: Time) -> Option<Named> {
        let values = self.instance(index).naming_values(time)?;
        let function = self.parent(index, time, TargetType::Function, "function_name")?;
        let qualified = match values.text("qualifier") {
            _ if function.unnamed => function,
            Some(qualifier) => {
                let alias = self.names.named(
                    index,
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
                self.parent(index, time, TargetType::Function, "qualifier")?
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
    for (attribute, operator, key) in CONDITIONS {
        if let Some(value) = text(attribute) {
            statement["Condition"][operator][key] = value.into();
        }
    }
    statement
}
