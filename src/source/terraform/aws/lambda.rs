//! Lambda permissions, which have no JSON: builds the statement as `AddPermission` does.

use serde_json::{Value, json};

use super::builder::InventoryBuilder;
use super::late::widest_statement;
use super::names::Named;
use crate::inventory::aws::{
    Bounds, Content, DeclaredSet, Document, PLACEHOLDER, Target, TargetType,
};
use crate::policy::aws::Principal;
use crate::service::LAMBDA_CONDITIONS;
use crate::source::terraform::eval::{self, ANYTHING};
use crate::source::terraform::plan::{InstanceId, Time};
use crate::source::terraform::stage::PlanStage;
use crate::util::json::Node;

/// The statements that the provider adds when it creates a URL that needs no authorization: the
/// Sid, the action, and the condition's attribute and value.
const PUBLIC_URL_STATEMENTS: [(&str, &str, &str, &str); 2] = [
    ("FunctionURLAllowPublicAccess", "lambda:InvokeFunctionUrl", "function_url_auth_type", "NONE"),
    ("FunctionURLAllowInvokeAction", "lambda:InvokeFunction", "invoked_via_function_url", "true"),
];

impl InventoryBuilder<'_, '_> {
    pub fn add_permission(&mut self, id: InstanceId) {
        let (Some(function), Some(values)) = (self.on_both_sides(id), self.plan.values(id)) else {
            return;
        };
        let instance = self.plan.instance(id);
        let sid =
            values.text("statement_id").map_or_else(|| instance.address.to_string(), String::from);
        let arn = self.function_arn(&function);
        // The cloud may have the real ids by now.
        let gap = if self.plan.stage == PlanStage::Declared {
            PLACEHOLDER
        } else {
            &eval::some_account()
        };
        let evaluated = |attribute: &str| {
            self.plan.evaluated_text(id, attribute).filter(|text| !text.contains(gap))
        };
        let written = |unknown: &dyn Fn(&str) -> String| {
            statement(&sid, arn.as_deref(), &|attribute| {
                if values.is_unknown(attribute) {
                    return Some(unknown(attribute));
                }
                let value = values.get(attribute).and_then(Node::scalar);
                value.filter(|text| !text.is_empty() && text != "false").map(String::from)
            })
        };
        let conditions = LAMBDA_CONDITIONS.iter().map(|(attribute, ..)| *attribute);
        let attributes: Vec<_> = conditions.chain(["principal", "action"]).collect();
        let document = |statement: Value| Document {
            sensitive: attributes.iter().any(|attribute| values.is_sensitive(attribute)),
            ..Document::new(
                statement.to_string(),
                format!("{}: {}", self.plan.file.label, instance.address),
            )
        };
        let mut content = Content::Policy(document(written(&|attribute| {
            evaluated(attribute).unwrap_or_else(|| PLACEHOLDER.to_owned())
        })));
        let unknown: Vec<_> = attributes
            .iter()
            .filter(|attribute| values.is_unknown(attribute) && evaluated(attribute).is_none())
            .collect();
        if let Some(attribute) = unknown.first() {
            content = content
                .into_guess(format!("{}.{attribute} is known only after apply", instance.address));
            let outline = written(&|attribute| {
                let outline =
                    self.plan.evaluated(id, attribute).and_then(Result::ok).map(|own| own.outline);
                outline.as_ref().and_then(Value::as_str).map_or(ANYTHING.to_string(), str::to_owned)
            });
            if let (Content::Unknown { bounds, .. }, Some(widest)) =
                (&mut content, widest_statement(outline))
            {
                let inputs =
                    unknown.iter().map(|attribute| self.plan.inputs(id, attribute)).collect();
                *bounds = Some(Box::new(Bounds { widest: Some(document(widest)), inputs }));
            }
        }
        if let Some(statements) = self.statements(id, &function) {
            statements.items.insert(sid, content);
        }
    }

    /// A permission with the same Sid outranks what the provider adds for a URL.
    pub fn add_function_url(&mut self, id: InstanceId) {
        let instance = self.plan.instance(id);
        let is_public = |time| {
            let values = instance.naming_values(time);
            values.and_then(|own| own.text("authorization_type")).is_some_and(|own| own == "NONE")
        };
        if !Time::BOTH.into_iter().any(is_public) {
            return;
        }
        let Some(function) = self.on_both_sides(id) else { return };
        if self.plan.values(id).is_none() || !is_public(self.plan.time()) {
            return;
        }
        let (arn, place) = (
            self.function_arn(&function),
            format!("{}: {}", self.plan.file.label, instance.address),
        );
        let Some(statements) = self.statements(id, &function) else { return };
        for (sid, action, condition, value) in PUBLIC_URL_STATEMENTS {
            let given = [("principal", "*"), ("action", action), (condition, value)];
            let statement = statement(sid, arn.as_deref(), &|attribute| {
                given
                    .iter()
                    .find(|(name, _)| *name == attribute)
                    .map(|&(_, value)| value.to_owned())
            });
            let document = Document::new(statement.to_string(), &*place);
            statements.items.get_or_insert_with(sid.to_owned(), || Content::Policy(document));
        }
    }

    /// The instance's function at this stage. It is put on both sides of a plan, even if only one
    /// side has the statement.
    fn on_both_sides(&mut self, id: InstanceId) -> Option<Named> {
        if self.plan.stage != PlanStage::Declared {
            for time in Time::BOTH {
                if let Some(function) = self.function(id, time) {
                    self.statements(id, &function);
                }
            }
        }
        self.function(id, self.plan.time())
    }

    fn statements(
        &mut self,
        id: InstanceId,
        function: &Named,
    ) -> Option<&mut DeclaredSet<String, Content>> {
        let entry = self.holder(id, function, || Content::Statements(DeclaredSet::default()))?;
        if let Content::Statements(statements) = &mut entry.content {
            Some(statements)
        } else {
            None
        }
    }

    fn function_arn(&self, function: &Named) -> Option<String> {
        if function.unnamed { None } else { function.target.arn(self.inventory.home.partition()) }
    }

    /// Each version and alias has a policy of its own.
    fn function(&self, id: InstanceId, time: Time) -> Option<Named> {
        let function = self.parent(id, time, TargetType::Function, "function_name")?;
        let time = if self.follows_version(id) { Time::Before } else { time };
        let values = self.plan.instance(id).naming_values(time)?;
        let qualified = match values.text("qualifier") {
            _ if function.unnamed => function,
            Some(qualifier) => {
                let name = format!("{}:{qualifier}", function.target.name);
                let alias = self.names.named(id, time, TargetType::Function, &name)?;
                let target = Target { name: alias.target.name.clone(), ..function.target };
                if alias.parent.is_some() { alias } else { Named { target, ..alias } }
            }
            None if values.is_unknown("qualifier") => {
                self.parent(id, time, TargetType::Function, "qualifier")?
            }
            None => function,
        };
        Some(self.keyed(qualified))
    }

    /// Whether the apply moves a permission from one version of a function to the next. The two
    /// versions are then one target, so that only a change of the statement shows.
    fn follows_version(&self, id: InstanceId) -> bool {
        let instance = self.plan.instance(id);
        let (Some(before), Some(after)) = (&instance.before, &instance.after) else { return false };
        let is_version =
            |text: std::borrow::Cow<'_, str>| text.bytes().all(|byte| byte.is_ascii_digit());
        let names_alias = || {
            let referred = self.plan.references.referred(id, "qualifier");
            referred
                .iter()
                .any(|&other| self.plan.instance(other).resource_type == "aws_lambda_alias")
        };
        self.plan.stage != PlanStage::Declared
            && before.text("qualifier").is_some_and(is_version)
            && after
                .text("qualifier")
                .map_or_else(|| after.is_unknown("qualifier") && !names_alias(), is_version)
    }
}

/// `text` gives the value of each attribute of `aws_lambda_permission` that is set.
fn statement(sid: &str, function: Option<&str>, text: &dyn Fn(&str) -> Option<String>) -> Value {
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
