//! Kinesis data streams and their consumers.

use serde_json::json;

use crate::service::api::KINESIS;
use crate::service::model::*;

/// A consumer has a policy of its own, and is named `STREAM/consumer/NAME:TIME`.
pub static STREAM: Service = Service {
    kind: "kinesis",
    noun: "stream or consumer",
    folder: "kinesis",
    extent: Extent::Region,
    arn: ArnShape::new("kinesis:{region}:{account}:stream/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("kinesis", "kinesis", Sees::OwnAndParts("/")))),
    fetch: Fetch::Table {
        list: List::Calls(&[
            STREAMS,
            Listing::new(
                Step::new(
                    &KINESIS,
                    "ListStreamConsumers",
                    |stream| json!({ "StreamARN": stream.arn }),
                )
                .missing(&["ResourceNotFoundException"]),
                Items::Sparse("/Consumers"),
                |_, consumer| Item::named_after(":stream/", &consumer["ConsumerARN"]),
            )
            .within(&STREAMS),
        ]),
        read: Read::OptionalPolicy(
            Step::new(&KINESIS, "GetResourcePolicy", |stream| json!({ "ResourceARN": stream.arn }))
                .missing(&["ResourceNotFoundException"]),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_kinesis_stream", "name"),
        TerraformType::resource("aws_kinesis_stream_consumer", "arn"),
        TerraformType::policy("aws_kinesis_resource_policy", "resource_arn"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::Kinesis::Stream", "{Name}", RefValue::Name),
        CloudFormationType::policy(
            "AWS::Kinesis::ResourcePolicy",
            Whose::Property("ResourceArn"),
            "ResourcePolicy",
        ),
    ],
    restore: Restore::Policy {
        put: |stream, policy| {
            Command::new("kinesis put-resource-policy")
                .with("resource-arn", stream.arn)
                .with("policy", policy)
        },
        delete: |stream| {
            Command::new("kinesis delete-resource-policy").with("resource-arn", stream.arn)
        },
    },
    tested: Tested::Moto,
};

const STREAMS: Listing =
    Listing::new(Step::plain(&KINESIS, "ListStreams"), Items::List("/StreamNames"), |_, name| {
        Item::named(name)
    });
