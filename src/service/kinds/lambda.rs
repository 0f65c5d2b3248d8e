//! Lambda functions.

use serde_json::{Value, json};

use crate::policy::aws::Principal;
use crate::service::model::*;

/// Each version and alias has a policy of its own, and is named `function:qualifier`.
pub static FUNCTION: Service = Service {
    kind: "lambda",
    noun: "function",
    folder: "lambda",
    extent: Extent::Region,
    arn: ArnShape::new("lambda:{region}:{account}:function:{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("lambda", "lambda", Sees::OwnAndParts(":")))),
    fetch: Fetch::Code(
        Fetcher::Lambda,
        Actions {
            service: "lambda",
            read: &["GetPolicy", "GetFunctionConfiguration"],
            list: &["ListFunctions", "ListAliases"],
        },
    ),
    terraform: &[
        TerraformType::resource("aws_lambda_function", "function_name"),
        TerraformType::resource("aws_lambda_alias", "name"),
        TerraformType::irregular("aws_lambda_permission"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::Lambda::Function", "{FunctionName}", RefValue::Name),
        CloudFormationType::resource("AWS::Lambda::Alias", "{FunctionName}:{Name}", RefValue::Arn),
        CloudFormationType::resource("AWS::Lambda::Version", "{FunctionName}:{}", RefValue::Arn),
        CloudFormationType::statement(
            "AWS::Lambda::Permission",
            Whose::Property("FunctionName"),
            &PERMISSION_PROPERTIES,
            permission,
        ),
        CloudFormationType::policy(
            "AWS::Lambda::ResourcePolicy",
            Whose::Property("ResourceArn"),
            "PolicyDocument",
        ),
    ],
    restore: Restore::Function,
    tested: Tested::Moto,
};

/// The conditions that `AddPermission` can write: Terraform's attribute, the operator and the key.
pub const CONDITIONS: [(&str, &str, &str); 6] = [
    ("source_arn", "ArnLike", "AWS:SourceArn"),
    ("source_account", "StringEquals", "AWS:SourceAccount"),
    ("principal_org_id", "StringEquals", "aws:PrincipalOrgID"),
    ("function_url_auth_type", "StringEquals", "lambda:FunctionUrlAuthType"),
    ("event_source_token", "StringEquals", "lambda:EventSourceToken"),
    ("invoked_via_function_url", "Bool", "lambda:InvokedViaFunctionUrl"),
];

/// The properties of `AWS::Lambda::Permission`. The first six are the [`CONDITIONS`], in their order.
const PERMISSION_PROPERTIES: [&str; 8] = [
    "SourceArn",
    "SourceAccount",
    "PrincipalOrgID",
    "FunctionUrlAuthType",
    "EventSourceToken",
    "InvokedViaFunctionUrl",
    "Principal",
    "Action",
];

/// The statement that `AddPermission` makes of an `AWS::Lambda::Permission`.
fn permission(properties: &Value, function: &str) -> Value {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let principal = text(&properties["Principal"]);
    let principal = match Principal::caller(&principal) {
        Principal::Anyone => json!("*"),
        Principal::Service(_) => json!({ "Service": principal }),
        _ => json!({ "AWS": principal }),
    };
    let mut statement = json!({
        "Effect": "Allow",
        "Principal": principal,
        "Action": properties["Action"],
        "Resource": function,
    });
    for (property, (_, operator, key)) in PERMISSION_PROPERTIES.into_iter().zip(CONDITIONS) {
        if let Some(value) =
            properties.get(property).map(text).filter(|own| !own.is_empty() && own != "false")
        {
            statement["Condition"][operator][key] = value.into();
        }
    }
    statement
}
