//! The attributes of resources and data sources: from the plan where it knows them, and otherwise
//! from the source, by prediction, or as placeholders.

use hcl::edit::structure::{Block, Body};
use serde_json::Value as Json;

use super::expressions::Scope;
use super::modules::key_of;
use super::value::{Outcome, Value, placeholder, stuck};
use super::{Evaluator, Frame};
use crate::policy::aws::arn::partition_of_region;
use crate::source::terraform::plan::file::Form;
use crate::util::json::Node;

/// The placeholder of an account that the plan does not tell.
pub const SOME_ACCOUNT: &str = "account";

/// For a type: its service, whether its ARNs have a region, what comes before the name, the
/// attribute that names it, and the attribute that its `id` repeats.
fn naming(of: &str) -> Option<(&'static str, bool, &'static str, &'static str, &'static str)> {
    Some(match of.strip_prefix("aws_")? {
        "s3_bucket" => ("s3", false, "", "bucket", "bucket"),
        "sns_topic" => ("sns", true, "", "name", "arn"),
        "sqs_queue" => ("sqs", true, "", "name", ""),
        "iam_role" => ("iam", false, "role", "name", "name"),
        "iam_user" => ("iam", false, "user", "name", "name"),
        "iam_group" => ("iam", false, "group", "name", "name"),
        "iam_policy" => ("iam", false, "policy", "name", "arn"),
        "iam_openid_connect_provider" => ("iam", false, "oidc-provider/", "url", "arn"),
        "lambda_function" => ("lambda", true, "function:", "function_name", "function_name"),
        "ecr_repository" => ("ecr", true, "repository/", "name", "name"),
        "dynamodb_table" => ("dynamodb", true, "table/", "name", "name"),
        "cloudwatch_log_group" => ("logs", true, "log-group:", "name", "name"),
        "kinesis_stream" => ("kinesis", true, "stream/", "name", "arn"),
        "sfn_state_machine" => ("states", true, "stateMachine:", "name", "arn"),
        "kms_key" => ("kms", true, "key/", "id", ""),
        "efs_file_system" => ("elasticfilesystem", true, "file-system/", "id", ""),
        "cloudfront_distribution" => ("cloudfront", false, "distribution/", "id", ""),
        "secretsmanager_secret" => ("secretsmanager", true, "secret:", "suffixed_name", "arn"),
        _ => return None,
    })
}

/// A value of the plan, with `unknown` wherever `marks` says `true`.
fn overlaid(value: &Json, marks: &Json, unknown: &dyn Fn(&str) -> Value, path: &str) -> Value {
    let inner = |value, marks, step: &dyn std::fmt::Display| {
        overlaid(value, marks, unknown, &format!("{path}.{step}"))
    };
    match (value, marks) {
        (_, Json::Bool(true)) => unknown(path),
        (Json::Array(items), _) => {
            Value::list(items.iter().enumerate().map(|(at, item)| inner(item, &marks[at], &at)))
        }
        (Json::Object(members), Json::Object(marked)) => Value::map(
            members
                .keys()
                .chain(marked.keys())
                .map(|name| (name.clone(), inner(&value[name], &marks[name], name))),
        ),
        _ => value.into(),
    }
}

fn is_identifier(attribute: &str) -> bool {
    ["id", "name", "url", "bucket", "arn"]
        .contains(&attribute.rsplit(['_', '.']).next().unwrap_or(attribute))
}

impl Evaluator<'_, '_> {
    /// A resource's instances are those that the plan has.
    pub(super) fn instances(&self, frame: &Frame, address: &str, block: &Block) -> Outcome {
        let found = self
            .by_address
            .get(&(frame.address.to_string(), address.to_owned()))
            .map_or(&[][..], Vec::as_slice);
        let mut keyed: Vec<_> = found
            .iter()
            .map(|&index| {
                (
                    self.instance(index).index.map_or(Value::Null, |key| key_of(key.text())),
                    Value::Resource(index),
                )
            })
            .collect();
        keyed.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        match keyed.first() {
            None if self.file.form != Form::Plan => stuck("it is not in this partial plan"),
            _ if block.body.has_attribute("count") => {
                Ok(Value::list(keyed.into_iter().map(|(_, instance)| instance)))
            }
            _ if block.body.has_attribute("for_each") => keyed
                .into_iter()
                .map(|(key, instance)| Ok((key.plain()?, instance)))
                .collect::<Outcome<Vec<_>>>()
                .map(Value::map),
            only => only.map_or_else(
                || stuck("it is not in the plan"),
                |(_, instance)| Ok(instance.clone()),
            ),
        }
    }

    /// Runs `work` on an instance's block, in its scope.
    pub(super) fn within<T>(
        &self,
        index: usize,
        work: impl FnOnce(&Body, &Scope<'_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let instance = self.instance(index);
        let (frame, address) = (self.usable_frame(&instance.module)?, instance.local_address());
        let Some((block, text)) = frame.module.blocks.get(&address) else {
            return stuck("it is not in the source");
        };
        let scope = Scope::new(&frame, text);
        work(
            &block.body,
            &scope.with(&self.repetition(
                block,
                &address,
                instance.index.map(|key| key_of(key.text())),
                &scope,
            )?),
        )
    }

    /// What the source sets an attribute to. `None` if it does not.
    pub(super) fn written(&self, index: usize, name: &str) -> Outcome<Option<Value>> {
        self.within(index, |body, scope| {
            body.get_attribute(name)
                .map(|attribute| self.value(&attribute.value, scope))
                .transpose()
        })
    }

    /// A block's attributes, with each type of nested block as a list, dynamic ones included.
    pub(super) fn body(&self, body: &Body, scope: &Scope<'_>) -> Outcome {
        let own = body.attributes().filter(|attribute| {
            !matches!(attribute.key.as_str(), "count" | "for_each" | "depends_on" | "provider")
        });
        let mut members = own
            .map(|attribute| {
                Ok((attribute.key.as_str().to_owned(), self.value(&attribute.value, scope)?))
            })
            .collect::<Outcome<Vec<_>>>()?;
        let mut lists = std::collections::BTreeMap::<_, Vec<_>>::new();
        for block in body.blocks().filter(|block| block.ident.as_str() != "lifecycle") {
            let (Some(label), Some(content), Some(for_each)) = (
                block.labels.first(),
                block.body.get_blocks("content").next(),
                block.body.get_attribute("for_each"),
            ) else {
                lists
                    .entry(block.ident.as_str())
                    .or_default()
                    .push(self.nested(|| self.body(&block.body, scope))?);
                continue;
            };
            let iterator = block
                .body
                .get_attribute("iterator")
                .and_then(|name| name.value.as_variable())
                .map_or(label.as_str(), |name| name.as_str());
            for (key, value) in self.value(&for_each.value, scope)?.entries()? {
                let entry = [(
                    iterator,
                    Value::map([("key".to_owned(), key), ("value".to_owned(), value)]),
                )];
                lists
                    .entry(label.as_str())
                    .or_default()
                    .push(self.nested(|| self.body(&content.body, &scope.with(&entry)))?);
            }
        }
        members
            .extend(lists.into_iter().map(|(name, blocks)| (name.to_owned(), Value::list(blocks))));
        Ok(Value::map(members))
    }

    pub(super) fn attribute(&self, index: usize, name: &str) -> Outcome {
        let instance = self.instance(index);
        let Some(values) = &instance.after else { return stuck("it is not in the plan") };
        self.remembered(&format!("{}/{name}", instance.address), || {
            self.is_sensitive.set(
                self.is_sensitive.get()
                    || (values.is_sensitive(name)
                        && instance.of != crate::source::terraform::aws::types::POLICY_DOCUMENT),
            );
            let json = |node: Option<Node<'_>>| {
                node.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default()
            };
            let marks: Json = json(values.unknown_marks(name));
            if !marks.is_null()
                && let Some(value) = self
                    .written(index, name)?
                    .filter(|value| *value != Value::Null)
                    .map_or_else(|| self.predicted(index, name), |value| Ok(Some(value)))?
            {
                return Ok(value);
            }
            let unknown = |path: &str| match format!("{}.{path}", instance.address) {
                address if is_identifier(path) && !path.ends_with("arn") && !instance.is_data => {
                    placeholder(&address).into()
                }
                address => Value::Unknown(format!("{address} is known only after apply").into()),
            };
            match overlaid(&json(values.get(name)), &marks, &unknown, name) {
                Value::Unknown(why) => stuck(&why),
                value => Ok(value),
            }
        })
    }

    fn predicted(&self, index: usize, name: &str) -> Outcome<Option<Value>> {
        let instance = self.instance(index);
        let (account, region) = self.home(index);
        let partition = region.as_deref().map(partition_of_region);
        let known = match (instance.is_data, &*instance.of, name) {
            (true, "aws_iam_policy_document", "json" | "minified_json") => {
                Some(self.policy_document(index, name == "json")?)
            }
            (true, "aws_caller_identity", "account_id" | "id") => account,
            (true, "aws_partition", "partition" | "id") => partition.map(str::to_owned),
            (true, "aws_partition", "dns_suffix") => (partition == Some("aws")
                || partition == Some("aws-us-gov"))
            .then(|| "amazonaws.com".to_owned()),
            (true, "aws_region", "name" | "region" | "id") => region,
            (true, "aws_service_principal", "name") if partition == Some("aws") => {
                Some(format!("{}.amazonaws.com", self.attribute(index, "service_name")?.plain()?))
            }
            (false, of, "arn") if of.starts_with("aws_") => partition
                .map(|partition| {
                    self.arn(index, partition, region.as_deref().unwrap_or_default(), account)
                })
                .transpose()?,
            (false, of, "id")
                if let Some((.., same)) = naming(of).filter(|(.., same)| !same.is_empty()) =>
            {
                return self.attribute(index, same).map(Some);
            }
            (false, of, "id") if of.starts_with("azurerm_") => self.azure_id(index)?,
            _ => None,
        };
        Ok(known.map(Value::from))
    }

    /// Whatever part of an ARN is not known is a placeholder, so the account still shows.
    fn arn(
        &self,
        index: usize,
        partition: &str,
        region: &str,
        account: Option<String>,
    ) -> Outcome<String> {
        let instance = self.instance(index);
        let (account, own) = (
            account.unwrap_or_else(|| placeholder(SOME_ACCOUNT)),
            placeholder(&format!("{}.arn", instance.address)),
        );
        let Some((service, is_regional, prefix, attribute, _)) = naming(&instance.of) else {
            return Ok(format!("arn:{partition}:{own}:{region}:{account}:{own}"));
        };
        let given = |name: &str| -> Outcome<Option<String>> {
            Some(self.attribute(index, name)?)
                .filter(|value| *value != Value::Null)
                .map(|value| value.text())
                .transpose()
        };
        let name = given(attribute)?
            .map_or(own, |name: String| name.trim_start_matches("https://").to_owned());
        let path = if prefix.ends_with(char::is_alphabetic) {
            given("path")?.unwrap_or_else(|| "/".to_owned())
        } else {
            String::new()
        };
        Ok(format!(
            "arn:{partition}:{service}:{}:{}:{prefix}{path}{name}",
            if is_regional { region } else { "" },
            if service == "s3" { "" } else { &account }
        ))
    }

    /// Only of what a grant's scope or a parameter is often taken from. The rest of an id is a placeholder.
    fn azure_id(&self, index: usize) -> Outcome<Option<String>> {
        let instance = self.instance(index);
        let subscription = || {
            self.configuration
                .constant(self.configuration.provider_setting(instance, "subscription_id")?)?
                .string()
        };
        let text = |name: &str| self.attribute(index, name).and_then(|value| value.plain()).ok();
        let group = |name: &str| {
            Some(format!("/subscriptions/{}/resourceGroups/{}", subscription()?, text(name)?))
        };
        Ok(match &*instance.of {
            "azurerm_management_group" => {
                text("name").map(|name| crate::policy::azure::scope::of_group(&name))
            }
            "azurerm_resource_group" => group("name"),
            _ => group("resource_group_name").map(|group| {
                format!("{group}/providers/{}", placeholder(&format!("{}.id", instance.address)))
            }),
        })
    }
}
