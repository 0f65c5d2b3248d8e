//! The names, ARNs and attributes of a template's resources.

use serde_json::{Value, json};

use super::app::{NESTED_STACK, StackId};
use super::evaluator::{Evaluated, Evaluator, Fault, Named};
use super::symbol::{self, GENERATED};
use super::template::scalar;
use super::types::{self, Shape};
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::arn::Arn;
use crate::service::{Naming, RefValue};

/// A resource whose type has a [`Shape`].
#[derive(Clone)]
pub struct Names {
    pub name: String,
    pub arn: String,
    /// What `Ref` gives.
    pub reference: String,
}

/// Types that hand on a property: the type, the attribute or `None` for `Ref`, and the property.
const HANDED_ON: [(&str, Option<&str>, &str); 2] = [
    ("AWS::SecretsManager::SecretTargetAttachment", None, "SecretId"),
    ("AWS::Lambda::Url", Some("FunctionArn"), "TargetFunctionArn"),
];

/// Whether AWS chooses the type's ids, so that none holds a wildcard or names someone else.
fn is_of_aws(type_name: &str) -> bool {
    type_name.starts_with("AWS::") && !type_name.starts_with("AWS::CloudFormation::")
}

/// The name in a text that is a name, an ARN of this shape or a URL.
pub fn name_in<'t>(text: &'t str, shape: &Shape) -> &'t str {
    match Arn::parse(text) {
        Some(arn) => {
            shape.arn.name_in(&arn).or(shape.arn.with(Naming::Whole).name_in(&arn)).unwrap_or(text)
        }
        None if shape.reference == RefValue::QueueUrl => text.rsplit('/').next().unwrap_or(text),
        None => text.strip_prefix("https://").unwrap_or(text),
    }
}

impl Evaluator<'_> {
    pub fn physical_id(&self, stack: StackId, logical_id: &str, type_name: &str) -> Option<String> {
        let resource = self.app[stack].deployed.as_ref()?.resources.get(logical_id)?;
        // An id of several parts has the resource's own last.
        let own = resource.physical_id.rsplit('|').next()?;
        (resource.type_name == type_name).then(|| own.to_owned())
    }

    /// The one symbol for a name that CloudFormation makes up.
    fn generated(&self, stack: StackId, logical_id: &str) -> String {
        let id = self.app[stack].qualified(logical_id);
        self.stand_in(format!("{id}{GENERATED}"), &format!("the name of {id}"))
    }

    pub fn names(
        &mut self,
        stack: StackId,
        logical_id: &str,
        resource: &Value,
        shape: &Shape,
    ) -> Evaluated<Names> {
        let physical =
            self.physical_id(stack, logical_id, resource["Type"].as_str().unwrap_or_default());
        let both = self.remembered(stack, Named::ResourceName, logical_id, |this| {
            let name =
                this.name(stack, logical_id, &resource["Properties"], shape, physical.as_deref())?;
            let arn = match &physical {
                Some(arn)
                    if Arn::parse(arn).is_some()
                        && (shape.arn.naming == Naming::Unrelated
                            || name_in(arn, shape) == name) =>
                {
                    arn.clone()
                }
                _ => this.arn(stack, &name, &resource["Properties"], shape)?,
            };
            Ok(json!([name, arn]))
        })?;
        let [name, arn] = [0, 1].map(|part| scalar(&both[part]).unwrap_or_default());
        let reference = match shape.reference {
            RefValue::Name => name.clone(),
            RefValue::Arn => arn.clone(),
            RefValue::QueueUrl => {
                format!(
                    "https://sqs.{}.{}/{}/{name}",
                    self.region(stack),
                    self.url_suffix(stack),
                    self.account(stack)
                )
            }
        };
        Ok(Names { name, arn, reference })
    }

    /// Fills the shape's name pattern. The deployed name counts only where a part is made up,
    /// since a name that the template has changed means a new resource.
    fn name(
        &mut self,
        stack: StackId,
        logical_id: &str,
        properties: &Value,
        shape: &Shape,
        physical: Option<&str>,
    ) -> Evaluated<String> {
        let (mut name, mut rest) = (String::new(), shape.name);
        while let Some((before, after)) = rest.split_once('{') {
            let (property, after) = after.split_once('}').unwrap_or((after, ""));
            name.push_str(before);
            let chosen =
                scalar(&self.property(stack, &properties[property])?).filter(|own| !own.is_empty());
            match (chosen, physical) {
                (Some(chosen), Some(physical))
                    if symbol::has_unknown(&chosen) && self.given.counterpart.is_cloud() =>
                {
                    return Ok(name_in(physical, shape).to_owned());
                }
                (Some(chosen), _) => name.push_str(name_in(&chosen, shape)),
                (None, Some(physical)) => return Ok(name_in(physical, shape).to_owned()),
                (None, None) => name.push_str(&self.generated(stack, logical_id)),
            }
            rest = after;
        }
        Ok(name + rest)
    }

    fn arn(
        &mut self,
        stack: StackId,
        name: &str,
        properties: &Value,
        shape: &Shape,
    ) -> Evaluated<String> {
        let (account, region) = (self.account(stack), self.region(stack));
        let last = match shape.arn.naming {
            Naming::AfterPath => {
                let path = scalar(&self.property(stack, &properties["Path"])?).unwrap_or_default();
                format!("{}{name}", path.trim_start_matches('/'))
            }
            Naming::BeforeSuffix => {
                let secret = Target::new(TargetType::Secret, name, Some(&account), Some(&region));
                if let Some(arn) =
                    self.given.snapshot.and_then(|found| found.entries.get(&secret)?.arn.clone())
                {
                    return Ok(arn);
                }
                format!(
                    "{name}-{}",
                    self.stand_in(symbol::SOME_SUFFIX.to_owned(), "the end of a secret's ARN")
                )
            }
            Naming::Whole | Naming::Bucket | Naming::Unrelated => name.to_owned(),
        };
        let rest = shape.arn.template.replace("{region}", &region).replace("{account}", &account);
        Ok(format!("arn:{}:{}", self.partition(stack), rest.replace("{name}", &last)))
    }

    fn handed_on(
        &mut self,
        stack: StackId,
        resource: &Value,
        attribute: Option<&str>,
    ) -> Evaluated<Option<Value>> {
        let row =
            HANDED_ON.iter().find(|(own, key, _)| resource["Type"] == *own && *key == attribute);
        let Some((.., property)) = row else { return Ok(None) };
        let value = self.deeper(|this| this.value(stack, &resource["Properties"][property]))?;
        let qualifier = scalar(&self.value(stack, &resource["Properties"]["Qualifier"])?);
        Ok(Some(match (scalar(&value), qualifier) {
            (Some(function), Some(qualifier)) => format!("{function}:{qualifier}").into(),
            _ => value,
        }))
    }

    pub fn resource_reference(&mut self, stack: StackId, logical_id: &str) -> Evaluated {
        let body = self.body(stack);
        let Some(resource) = body["Resources"].get(logical_id) else {
            return self.undefined(stack, "parameter or resource", logical_id);
        };
        let type_name = resource["Type"].as_str().unwrap_or_default();
        if let Some(shape) = types::shape(type_name) {
            return Ok(self.names(stack, logical_id, resource, &shape)?.reference.into());
        } else if let Some(value) = self.handed_on(stack, resource, None)? {
            return Ok(value);
        }
        Ok(match self.physical_id(stack, logical_id, type_name) {
            Some(physical) => physical.into(),
            None if is_of_aws(type_name) => self.generated(stack, logical_id).into(),
            None => {
                symbol::unknown(&format!("the id of {}", self.app[stack].qualified(logical_id)))
                    .into()
            }
        })
    }

    /// What `Fn::GetAtt` gives.
    pub fn attribute(&mut self, stack: StackId, logical_id: &str, attribute: &str) -> Evaluated {
        let body = self.body(stack);
        let path = format!("{logical_id}.{attribute}");
        let Some(resource) = body["Resources"].get(logical_id) else {
            self.undefined(stack, "resource", logical_id)?;
            return self.undefined(stack, "resource", &path);
        };
        let type_name = resource["Type"].as_str().unwrap_or_default();
        let unknown = symbol::unknown(&self.app[stack].qualified(&path)).into();
        if type_name == NESTED_STACK {
            return Ok(self.nested_output(stack, logical_id, attribute)?.unwrap_or(unknown));
        } else if !is_of_aws(type_name) {
            return Ok(unknown);
        } else if let Some(value) = self.handed_on(stack, resource, Some(attribute))? {
            return Ok(value);
        } else if let Some(shape) = types::shape(type_name) {
            let names = self.names(stack, logical_id, resource, &shape)?;
            if let Some(text) =
                own_attribute(type_name, &shape, names, attribute, || self.generated(stack, &path))
            {
                return Ok(text.into());
            }
        }
        if let Some(written) = resource["Properties"].get(attribute) {
            return self.deeper(|this| this.value(stack, written));
        }
        let generated = self.generated(stack, &path);
        Ok(if attribute.ends_with("Arn") || attribute.ends_with("ARN") {
            let service = type_name.split("::").nth(1).unwrap_or_default().to_lowercase();
            let (region, account) = (self.region(stack), self.account(stack));
            let arn =
                format!("arn:{}:{service}:{region}:{account}:{generated}", self.partition(stack));
            self.stand_in(arn, &self.app[stack].qualified(&path)).into()
        } else if attribute.ends_with("Id") || attribute.ends_with("Name") {
            generated.into()
        } else {
            unknown
        })
    }

    fn nested_output(
        &mut self,
        stack: StackId,
        logical_id: &str,
        attribute: &str,
    ) -> Evaluated<Option<Value>> {
        let own = &self.app[stack];
        let name = attribute
            .strip_prefix("Outputs.")
            .ok_or(Fault::Form { function: "Fn::GetAtt on a stack", form: "Outputs.NAME" })?;
        if let Some(&nested) = own.nested.get(logical_id) {
            return self.output(nested, name);
        }
        let deployed = own
            .deployed
            .as_ref()
            .and_then(|deployed| deployed.nested.get(logical_id)?.outputs.get(name));
        Ok(deployed.map(|value| value.as_str().into()))
    }
}

/// An attribute that follows from the resource's own names. Such an attribute is called `Arn`, or
/// after the type, as `TopicArn` and `QueueName` are.
fn own_attribute(
    type_name: &str,
    shape: &Shape,
    names: Names,
    attribute: &str,
    generated: impl FnOnce() -> String,
) -> Option<String> {
    let is_own = |end| attribute.strip_suffix(end).is_some_and(|stem| type_name.ends_with(stem));
    match (type_name, attribute) {
        ("AWS::Lambda::Version", "FunctionArn") | ("AWS::SecretsManager::Secret", "Id") => {
            Some(names.arn)
        }
        ("AWS::Lambda::Version", "Version") => names.name.rsplit(':').next().map(str::to_owned),
        ("AWS::DynamoDB::Table" | "AWS::DynamoDB::GlobalTable", "StreamArn") => {
            Some(format!("{}/stream/{}", names.arn, generated()))
        }
        ("AWS::Logs::LogGroup", "Arn") => Some(format!("{}:*", names.arn)),
        ("AWS::Backup::LogicallyAirGappedBackupVault", "BackupVaultArn") => Some(names.arn),
        (_, "QueueUrl") => Some(names.reference),
        _ if is_own("Arn") || is_own("ARN") => Some(names.arn),
        _ if shape.name == "{}" && is_own("Id") => Some(names.name),
        _ if shape.name.matches('{').count() == 1 && shape.name != "{}" && is_own("Name") => {
            Some(names.name)
        }
        _ => None,
    }
}
