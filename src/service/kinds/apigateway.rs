//! API Gateway REST APIs.

use serde_json::{Value, json};

use crate::service::api::APIGATEWAY;
use crate::service::model::*;

/// An API goes by the ARN that its policy uses, and not by the one that manages it.
pub static REST_API: Service = Service {
    kind: "apigateway",
    noun: "REST API",
    folder: "apigateway",
    extent: Extent::Region,
    arn: ArnShape::new("execute-api:{region}:{account}:{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new(
        "apigateway",
        "execute-api",
        Sees::OwnAndParts("/"),
    ))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&APIGATEWAY, "GetRestApis"),
            Items::Sparse("/items"),
            |_, api| Item::with_policy(&api["id"], &unescaped(&api["policy"])),
        )]),
        read: Read::Listed,
    },
    terraform: &[
        TerraformType::with_inline("aws_api_gateway_rest_api", "id", "policy"),
        TerraformType::policy("aws_api_gateway_rest_api_policy", "rest_api_id"),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::ApiGateway::RestApi",
        "{}",
        RefValue::Name,
        "Policy",
    )],
    restore: Restore::Policy { put: set_policy, delete: |api| set_policy(api, "") },
    tested: Tested::Moto,
};

/// After JSON decoding, AWS's text still has `\"` and `\/`.
fn unescaped(policy: &Value) -> Value {
    let once_more =
        policy.as_str().and_then(|text| serde_json::from_str(&format!("\"{text}\"")).ok());
    once_more.map_or_else(|| policy.clone(), Value::String)
}

fn set_policy(api: &Subject<'_>, policy: &str) -> Command {
    let patch = json!([{ "op": "replace", "path": "/policy", "value": policy }]);
    Command::new("apigateway update-rest-api")
        .with("rest-api-id", api.name)
        .with("patch-operations", patch)
}
