//! SQS queues.

use crate::service::model::*;

pub static QUEUE: Service = Service {
    kind: "sqs",
    noun: "queue",
    folder: "sqs",
    extent: Extent::Region,
    arn: ArnShape::new("sqs:{region}:{account}:{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("sqs", "sqs", Sees::Own))),
    fetch: Fetch::Code(
        Fetcher::Sqs,
        Actions { service: "sqs", read: &["GetQueueAttributes", "ListQueues"], list: &[] },
    ),
    terraform: &[
        TerraformType::with_inline("aws_sqs_queue", "name", "policy"),
        TerraformType::policy("aws_sqs_queue_policy", "queue_url"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::SQS::Queue", "{QueueName}", RefValue::QueueUrl),
        CloudFormationType::policy(
            "AWS::SQS::QueuePolicy",
            Whose::Property("Queues"),
            "PolicyDocument",
        ),
        CloudFormationType::policy(
            "AWS::SQS::QueueInlinePolicy",
            Whose::Property("Queue"),
            "PolicyDocument",
        ),
    ],
    restore: Restore::Queue,
    tested: Tested::Moto,
};
