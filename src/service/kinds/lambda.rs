//! Lambda functions.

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
