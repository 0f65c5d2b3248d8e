//! What a template takes from outside itself: parameters, pseudo parameters and other stacks.

use serde_json::{Value, json};

use super::app::{StackId, environment_of_output};
use super::evaluator::{Evaluated, Evaluator, Fault, Named};
use super::symbol::{self, SOME_REGION, SOME_STACK};
use super::template::{members, one_or_many, scalar};
use crate::inventory::aws::{Environment, SOME_ACCOUNT};
use crate::policy::aws::arn::partition_of_region;
use crate::policy::aws::{Pattern, Truth};

/// Starts the type of a parameter whose value names one in Parameter Store.
const STORED_TYPE: &str = "AWS::SSM::Parameter::Value<";

/// A parameter's value as one text, in which a list has commas.
fn parameter_text(value: &Value) -> Option<String> {
    let items: Option<Vec<_>> = one_or_many(value).iter().map(scalar).collect();
    if value.is_null() { None } else { Some(items?.join(",")) }
}

fn is_secret(parameter: &Value) -> bool {
    scalar(&parameter["NoEcho"]).is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
}

impl Evaluator<'_> {
    /// Call this before a template is shown as it is written.
    pub fn note_secret_defaults(&mut self, stack: StackId) {
        let declared = members(&self.app[stack].template.body["Parameters"]).map(|(_, own)| own);
        let secret = declared.filter(|own| is_secret(own));
        let defaults = secret.filter_map(|own| parameter_text(&own["Default"]));
        self.secrets.extend(defaults.filter(|text| !text.is_empty()));
    }

    pub fn account(&self, stack: StackId) -> String {
        let known = self.app[stack].environment.account.clone();
        known.unwrap_or_else(|| self.stand_in(SOME_ACCOUNT.to_owned(), "the account"))
    }

    pub fn region(&self, stack: StackId) -> String {
        let known = self.app[stack].environment.region.clone();
        known.unwrap_or_else(|| self.stand_in(SOME_REGION.to_owned(), "the region"))
    }

    pub fn partition(&self, stack: StackId) -> &'static str {
        partition_of_region(self.app[stack].environment.region.as_deref().unwrap_or_default())
    }

    pub fn url_suffix(&self, stack: StackId) -> &'static str {
        match self.partition(stack) {
            "aws-cn" => "amazonaws.com.cn",
            "aws-iso" => "c2s.ic.gov",
            "aws-iso-b" => "sc2s.sgov.gov",
            "aws-iso-e" => "cloud.adc-e.uk",
            "aws-iso-f" => "csp.hci.ic.gov",
            "aws-eusc" => "amazonaws.eu",
            _ => "amazonaws.com",
        }
    }

    fn stack_name(&self, stack: StackId) -> String {
        let own = &self.app[stack];
        own.name
            .clone()
            .unwrap_or_else(|| self.stand_in(own.qualified(SOME_STACK), "the name of the stack"))
    }

    /// What `Ref` gives.
    pub fn reference(&mut self, stack: StackId, name: &str) -> Evaluated {
        let text = match name {
            "AWS::NoValue" => return Ok(Value::Null),
            "AWS::AccountId" => self.account(stack),
            "AWS::Region" => self.region(stack),
            "AWS::Partition" => self.partition(stack).to_owned(),
            "AWS::URLSuffix" => self.url_suffix(stack).to_owned(),
            "AWS::StackName" => self.stack_name(stack),
            "AWS::NotificationARNs" => symbol::unknown("the topics that the stack notifies"),
            "AWS::StackId" => match &self.app[stack].deployed {
                Some(deployed) => deployed.id.clone(),
                None => format!(
                    "arn:{}:cloudformation:{}:{}:stack/{}/{}",
                    self.partition(stack),
                    self.region(stack),
                    self.account(stack),
                    self.stack_name(stack),
                    self.stand_in(
                        format!("00000000-0000-0000-0000-{SOME_ACCOUNT}"),
                        "the id of the stack"
                    ),
                ),
            },
            _ if self.app[stack].template.body["Parameters"].get(name).is_some() => {
                return self
                    .remembered(stack, Named::Parameter, name, |this| this.parameter(stack, name));
            }
            _ => return self.resource_reference(stack, name),
        };
        Ok(text.into())
    }

    /// A name that the template lacks is a fault, unless a macro may add it.
    pub fn undefined(&mut self, stack: StackId, what: &'static str, name: &str) -> Evaluated {
        let own = &self.app[stack];
        let sections = || members(&own.template.body).flat_map(|(_, section)| members(section));
        if symbol::has_unknown(name) {
            Ok(symbol::derived(what, &json!([what, name])))
        } else if !own.template.macros().is_empty()
            || own.template.body.get("Rain").is_some()
            || own.template.body.get("Modules").is_some()
            || sections().any(|(key, section)| {
                key.starts_with("Fn::")
                    || section["Type"].as_str().is_some_and(|own| own.ends_with("::MODULE"))
            })
        {
            Ok(symbol::unknown(&format!("{} from a macro", own.qualified(name))).into())
        } else {
            Err(Fault::undefined(what, name))
        }
    }

    fn parameter(&mut self, stack: StackId, name: &str) -> Evaluated {
        let own = &self.app[stack];
        let declared = &own.template.body["Parameters"][name];
        let type_name = declared["Type"].as_str().unwrap_or_default();
        let Some(mut text) = self.parameter_value(stack, name, declared)? else {
            return Ok(symbol::unknown(&format!("parameter {}", own.qualified(name))).into());
        };
        if type_name.starts_with(STORED_TYPE) {
            let deployed = own.deployed.as_ref().and_then(|deployed| deployed.parameters.get(name));
            let resolved = deployed
                .filter(|deployed| deployed.value == text)
                .and_then(|deployed| deployed.resolved.clone());
            text = resolved.unwrap_or_else(|| symbol::unknown(&format!("ssm:{text}")));
        }
        let is_list = type_name.contains("List");
        let items: Vec<_> =
            if is_list { text.split(',').map(str::trim).collect() } else { vec![&text] };
        if is_secret(declared) {
            let known = items.iter().filter(|item| !item.is_empty() && !symbol::has_unknown(item));
            self.secrets.extend(known.map(|item| (*item).to_owned()));
        }
        Ok(if is_list && !symbol::has_unknown(&text) { json!(items) } else { text.into() })
    }

    /// From the parent stack, or else the user, the deployed stack and the default, in that order.
    fn parameter_value(
        &mut self,
        stack: StackId,
        name: &str,
        declared: &Value,
    ) -> Evaluated<Option<String>> {
        let own = &self.app[stack];
        let default = parameter_text(&declared["Default"]);
        if let Some((parent, logical_id)) = &own.parent {
            let body = self.body(*parent);
            let passed = &body["Resources"][logical_id]["Properties"]["Parameters"];
            let value = if members(passed).any(|(key, _)| key.starts_with("Fn::")) {
                match self.property(*parent, passed)? {
                    Value::String(open) => symbol::derived(name, &json!([open, name])),
                    all => all[name].clone(),
                }
            } else {
                self.property(*parent, &passed[name])?
            };
            return Ok(parameter_text(&value).or(default));
        }
        let given =
            self.given.parameters.iter().filter(|given| given.key == name && own.takes(given));
        // A value for this one stack outranks a value for all, and a later one an earlier.
        if let Some(given) = given.max_by_key(|given| given.stack.is_some()) {
            let allowed: Vec<_> =
                one_or_many(&declared["AllowedValues"]).iter().filter_map(scalar).collect();
            let is_allowed = |item: &str| allowed.iter().any(|own| own == item.trim());
            if !allowed.is_empty()
                && !symbol::has_unknown(&given.value)
                && !is_allowed(&given.value)
                && !given.value.split(',').all(is_allowed)
            {
                return Err(Fault::NotAllowed(name.to_owned()));
            }
            return Ok(Some(given.value.clone()));
        }
        if let Some(deployed) = &own.deployed {
            if let Some(kept) = deployed.parameters.get(name) {
                return Ok(Some(kept.value.clone()));
            } else if deployed.hidden_parameters.iter().any(|hidden| hidden == name) {
                return Ok(None);
            }
        }
        // The CDK makes one such parameter for each name in Parameter Store, and never overrides it.
        if default.is_some() && !name.starts_with("SsmParameterValue") {
            self.defaults.insert(name.to_owned());
        }
        Ok(default)
    }

    /// The value of an output. `None` if the stack has no such output, or its condition is false.
    pub fn output(&mut self, stack: StackId, name: &str) -> Evaluated<Option<Value>> {
        let value = self.remembered(stack, Named::Output, name, |this| {
            let body = this.body(stack);
            let output = &body["Outputs"][name];
            if let Some(condition) = output["Condition"].as_str()
                && this.condition(stack, condition)? == false
            {
                return Ok(Value::Null);
            }
            this.value(stack, &output["Value"])
        })?;
        Ok(Some(value).filter(|value| !value.is_null()))
    }

    pub fn import(&mut self, stack: StackId, argument: &Value) -> Evaluated {
        let wrong = Fault::Form { function: "Fn::ImportValue", form: "the name of an export" };
        let name = scalar(&self.value(stack, argument)?).ok_or(wrong)?;
        let app = self.app;
        let environment = &app[stack].environment;
        let others = app
            .stacks()
            .filter(|(id, other)| *id != stack && may_be_same(&other.environment, environment));
        // The values of the exports that may turn out to have the name.
        let mut candidates = Vec::new();
        for (other, _) in others {
            let body = self.body(other);
            for (output, declared) in members(&body["Outputs"]) {
                let fit = self.fit_of_export(other, output, &declared["Export"]["Name"], &name)?;
                match fit {
                    Truth::No => {}
                    Truth::Maybe => candidates.extend(self.output(other, output)?),
                    Truth::Yes => {
                        if let Some(value) = self.output(other, output)? {
                            return Ok(value);
                        }
                    }
                }
            }
        }
        let deployed =
            app.surroundings.get(environment).and_then(|around| around.exports.get(&name));
        let subject = format!("export {name}");
        Ok(match deployed {
            Some(value) => value.as_str().into(),
            None if candidates.is_empty() => symbol::unknown(&subject).into(),
            None => symbol::derived(&subject, &json!([name, candidates])),
        })
    }

    /// Whether an output is exported as `name`.
    fn fit_of_export(
        &mut self,
        stack: StackId,
        output: &str,
        written: &Value,
        name: &str,
    ) -> Evaluated<Truth> {
        if !written.is_object() || self.is_underway(stack, Named::ExportName, output) {
            return Ok((written == name).into());
        }
        // The names of other exports do not bear on the value that is imported.
        let defaults = self.defaults.clone();
        let own =
            self.remembered(stack, Named::ExportName, output, |this| this.value(stack, written))?;
        if own == name {
            return Ok(Truth::Yes);
        }
        self.defaults = defaults;
        let own = own.as_str().unwrap_or_default();
        let some_stack = self.app[stack].qualified(SOME_STACK);
        let pattern = [&*some_stack, SOME_ACCOUNT, SOME_REGION]
            .iter()
            .fold(symbol::with_wildcards(own), |pattern, stand_in| pattern.replace(stand_in, "*"));
        Ok(if Pattern::glob(&pattern).matches(name) { Truth::Maybe } else { Truth::No })
    }

    pub fn stack_output(&mut self, stack: StackId, argument: &Value) -> Evaluated {
        let argument = self.value(stack, argument)?;
        let (Some(name), Some(output)) =
            (argument["StackName"].as_str(), argument["OutputName"].as_str())
        else {
            return Err(Fault::Form {
                function: "Fn::GetStackOutput",
                form: "a StackName and an OutputName",
            });
        };
        let app = self.app;
        let environment = environment_of_output(&app[stack].environment, &argument);
        let other = app.stacks().find(|(_, other)| {
            other.name.as_deref() == Some(name) && may_be_same(&other.environment, &environment)
        });
        if let Some((other, _)) = other
            && let Some(value) = self.output(other, output)?
        {
            return Ok(value);
        }
        let deployed = app
            .surroundings
            .get(&environment)
            .and_then(|around| around.outputs.get(name)?.get(output));
        let inputs = json!([name, output, environment.account, environment.region]);
        Ok(deployed.map_or_else(
            || symbol::derived(&format!("output {output} of {name}"), &inputs),
            |value| value.as_str().into(),
        ))
    }
}

fn may_be_same(one: &Environment, other: &Environment) -> bool {
    let agree = |one: &Option<String>, other: &Option<String>| match (one, other) {
        (Some(one), Some(other)) => one == other || symbol::is_open(one) || symbol::is_open(other),
        _ => true,
    };
    agree(&one.account, &other.account) && agree(&one.region, &other.region)
}
