//! DynamoDB tables and their streams.

use serde_json::json;

use crate::service::api::{DYNAMODB, DYNAMODBSTREAMS};
use crate::service::model::*;

/// A stream has a policy of its own, and is named `TABLE/stream/LABEL`.
pub static TABLE: Service = Service {
    kind: "dynamodb",
    noun: "table or stream",
    folder: "dynamodb",
    extent: Extent::Region,
    arn: ArnShape::new("dynamodb:{region}:{account}:table/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new(
        "dynamodb",
        "dynamodb",
        Sees::OwnAndParts("/"),
    ))),
    fetch: Fetch::Table {
        list: List::Calls(&[
            Listing::new(
                Step::plain(&DYNAMODB, "ListTables"),
                Items::List("/TableNames"),
                |_, name| Item::named(name),
            ),
            Listing::new(
                Step::plain(&DYNAMODBSTREAMS, "ListStreams"),
                Items::List("/Streams"),
                |_, stream| Item::named_after(":table/", &stream["StreamArn"]),
            ),
        ]),
        read: Read::Policy(
            Step::new(&DYNAMODB, "GetResourcePolicy", |table| json!({ "ResourceArn": table.arn }))
                .none(&["PolicyNotFoundException"])
                .missing(&["ResourceNotFoundException"]),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_dynamodb_table", "name"),
        TerraformType::policy("aws_dynamodb_resource_policy", "resource_arn"),
    ],
    cloudformation: &[
        CloudFormationType::with_inline(
            "AWS::DynamoDB::Table",
            "{TableName}",
            RefValue::Name,
            "ResourcePolicy.PolicyDocument",
        ),
        CloudFormationType::irregular("AWS::DynamoDB::GlobalTable", &["Replicas"]),
    ],
    restore: Restore::Policy {
        put: |table, policy| {
            Command::new("dynamodb put-resource-policy")
                .with("resource-arn", table.arn)
                .with("policy", policy)
        },
        delete: |table| {
            Command::new("dynamodb delete-resource-policy").with("resource-arn", table.arn)
        },
    },
    tested: Tested::Moto,
};
