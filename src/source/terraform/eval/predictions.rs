//! Values that a provider will compute by a known rule, such as the ARN of a new queue.

use super::evaluator::Evaluator;
use super::value::{Outcome, Value, placeholder, stuck};
use crate::inventory::aws::{PLACEHOLDER, Target, TargetType};
use crate::policy::aws::arn::partition_of_region;
use crate::service::{Declares, Name};
use crate::source::terraform::plan::InstanceId;

/// The placeholder of an account that the plan does not tell.
const SOME_ACCOUNT: &str = "account";

/// Attributes besides `arn` in which a provider puts the ARN of the resource itself, or of a part.
const OWN_ARNS: [&str; 4] =
    ["arn_without_revision", "execution_arn", "graph_arn", "target_key_arn"];

/// How the placeholder of an account that the plan does not tell reads in an evaluated text.
pub fn some_account() -> String {
    format!("{SOME_ACCOUNT}{PLACEHOLDER}")
}

/// For a type: its service, whether its ARNs have a region, what comes before the name, the
/// attribute that names it, and the attribute that its `id` repeats.
fn naming(
    resource_type: &str,
) -> Option<(&'static str, bool, &'static str, &'static str, &'static str)> {
    Some(match resource_type.strip_prefix("aws_")? {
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

/// For a type that the service table gives a resource policy: its target, and the attribute that
/// names it.
fn policy_holder(resource_type: &str) -> Option<(TargetType, &'static str)> {
    // A REST API's own ARN is not the one that its policy sees.
    if resource_type == "aws_api_gateway_rest_api" {
        return None;
    }
    TargetType::ALL.into_iter().find_map(|target_type| {
        let row = target_type.row();
        row.policy?.service()?;
        let entry = row.terraform.iter().find(|entry| entry.name == resource_type)?;
        let Declares::Resource { name: Name::Attribute(name), .. } = entry.declares else {
            return None;
        };
        Some((target_type, name))
    })
}

impl Evaluator<'_, '_> {
    /// The account and region that an instance's provider reaches.
    fn home(&self, id: InstanceId) -> (Option<String>, Option<String>) {
        let instance = self.instance(id);
        let provider = self.configuration.provider_key(instance);
        let siblings = || {
            self.file
                .mapped()
                .filter(|(_, other)| self.configuration.provider_key(other) == provider)
        };
        let account = self.accounts[id]
            .clone()
            .or_else(|| siblings().find_map(|(other, _)| self.accounts[other].clone()));
        let own = instance.after.as_ref().and_then(|values| values.text("region"));
        let configured = || self.file.provider_text(instance, "region");
        // A region that comes from the environment shows only in the resources that do not set their own.
        let of_siblings = || {
            siblings()
                .filter(|(_, other)| !self.configuration.names(other, "region"))
                .find_map(|(_, other)| other.after.as_ref()?.text("region"))
        };
        (account, own.or_else(configured).or_else(of_siblings).map(String::from))
    }

    /// Returns `None` where no rule is known.
    pub(super) fn predicted(&self, id: InstanceId, name: &str) -> Outcome<Option<Value>> {
        let instance = self.instance(id);
        let (account, region) = self.home(id);
        let partition = region.as_deref().map(partition_of_region);
        let known = match (instance.is_data, &*instance.resource_type, name) {
            (true, "aws_iam_policy_document", "json" | "minified_json") => {
                Some(self.policy_document(id, name == "json")?)
            }
            (true, "aws_caller_identity", "account_id" | "id") => account,
            (true, "aws_partition", "partition" | "id") => partition.map(str::to_owned),
            (true, "aws_partition", "dns_suffix") => (partition == Some("aws")
                || partition == Some("aws-us-gov"))
            .then(|| "amazonaws.com".to_owned()),
            (true, "aws_region", "name" | "region" | "id") => region,
            (true, "aws_service_principal", "name") if partition == Some("aws") => {
                Some(format!("{}.amazonaws.com", self.attribute(id, "service_name")?.plain()?))
            }
            (false, resource_type, "arn") if resource_type.starts_with("aws_") => partition
                .map(|partition| {
                    self.arn(id, partition, region.as_deref().unwrap_or_default(), account)
                })
                .transpose()?,
            (false, "aws_api_gateway_rest_api" | "aws_apigatewayv2_api", "execution_arn")
                if let (Some(partition), Some(region)) = (partition, &region) =>
            {
                let account = account.unwrap_or_else(|| placeholder(SOME_ACCOUNT));
                let api = self.attribute(id, "id")?.text()?;
                Some(format!("arn:{partition}:execute-api:{region}:{account}:{api}"))
            }
            (false, "aws_lambda_function", "qualified_arn") => Some(format!(
                "{}:{}",
                self.attribute(id, "arn")?.text()?,
                self.new_id(id, "version")
            )),
            (false, "aws_dynamodb_table", "stream_arn") => Some(format!(
                "{}/stream/{}",
                self.attribute(id, "arn")?.text()?,
                self.new_id(id, "stream_label")
            )),
            (false, "aws_cloudfront_origin_access_identity", "iam_arn")
                if let Some(partition) = partition =>
            {
                let own = self.new_id(id, "id");
                Some(format!(
                    "arn:{partition}:iam::cloudfront:user/CloudFront Origin Access Identity {own}"
                ))
            }
            // Any other ARN of a resource is in its own account, as `arn` is.
            (false, resource_type, _)
                if resource_type.starts_with("aws_")
                    && OWN_ARNS.contains(&name)
                    && let (Some(partition), Some(region)) = (partition, &region) =>
            {
                let (account, own) =
                    (account.unwrap_or_else(|| placeholder(SOME_ACCOUNT)), self.new_id(id, name));
                Some(format!("arn:{partition}:{own}:{region}:{account}:{own}"))
            }
            (false, "aws_lambda_function", "version")
            | (false, "random_id", "hex" | "dec" | "b64_url" | "b64_std")
            | (false, "random_integer" | "random_uuid", "result") => Some(self.new_id(id, name)),
            // The special characters hold the wildcards.
            (false, "random_string" | "random_password", "result") => {
                let special = self.attribute(id, "override_special")?;
                let is_plain = self.attribute(id, "special")? == Value::Bool(false)
                    || special
                        .text()
                        .is_ok_and(|own| !own.is_empty() && !own.contains(['*', '?', '$', ':']));
                is_plain.then(|| self.new_id(id, name))
            }
            (false, resource_type, "id")
                if let Some((.., same)) =
                    naming(resource_type).filter(|(.., same)| !same.is_empty()) =>
            {
                return self.attribute(id, same).map(Some);
            }
            (false, resource_type, "id") if resource_type.starts_with("azurerm_") => {
                self.azure_id(id)?
            }
            _ => None,
        };
        Ok(known.map(Value::from))
    }

    fn new_id(&self, id: InstanceId, attribute: &str) -> String {
        placeholder(&format!("{}.{attribute}", self.instance(id).address))
    }

    /// Whatever part of an ARN is not known is a placeholder, so the account still shows.
    fn arn(
        &self,
        id: InstanceId,
        partition: &str,
        region: &str,
        account: Option<String>,
    ) -> Outcome<String> {
        let instance = self.instance(id);
        let (account, own) = (
            account.unwrap_or_else(|| placeholder(SOME_ACCOUNT)),
            placeholder(&format!("{}.arn", instance.address)),
        );
        let Some((service, is_regional, prefix, attribute, _)) = naming(&instance.resource_type)
        else {
            let Some((target_type, attribute)) = policy_holder(&instance.resource_type) else {
                return Ok(format!("arn:{partition}:{own}:{region}:{account}:{own}"));
            };
            // Its own policy names it, and would see no resource in a made-up ARN.
            let name =
                if attribute == "arn" { own } else { self.attribute(id, attribute)?.text()? };
            let arn = Target::new(target_type, name, Some(&account), Some(region)).arn(partition);
            return arn.map_or_else(|| stuck("its ARN is known only after apply"), Ok);
        };
        let given = |name: &str| -> Outcome<Option<String>> {
            Some(self.attribute(id, name)?)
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
    fn azure_id(&self, id: InstanceId) -> Outcome<Option<String>> {
        let instance = self.instance(id);
        let subscription = || self.file.provider_text(instance, "subscription_id");
        let text = |name: &str| self.attribute(id, name).and_then(|value| value.plain()).ok();
        let group = |name: &str| {
            Some(format!("/subscriptions/{}/resourceGroups/{}", subscription()?, text(name)?))
        };
        Ok(match &*instance.resource_type {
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
