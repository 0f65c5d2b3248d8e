//! SNS topics.

use crate::service::model::*;

pub static TOPIC: Service = Service {
    kind: "sns",
    noun: "topic",
    folder: "sns",
    extent: Extent::Region,
    arn: ArnShape::new("sns:{region}:{account}:{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Sns),
    fetch: Fetch::Code(
        Fetcher::Sns,
        Actions { service: "sns", read: &["GetTopicAttributes"], list: &["ListTopics"] },
    ),
    terraform: &[
        TerraformType::with_inline("aws_sns_topic", "name", "policy"),
        TerraformType::policy("aws_sns_topic_policy", "arn"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::SNS::Topic", "{TopicName}", RefValue::Arn),
        CloudFormationType::policy(
            "AWS::SNS::TopicPolicy",
            Whose::Property("Topics"),
            "PolicyDocument",
        ),
        CloudFormationType::policy(
            "AWS::SNS::TopicInlinePolicy",
            Whose::Property("TopicArn"),
            "PolicyDocument",
        ),
    ],
    restore: Restore::PolicyOrDefault {
        put: |topic, policy| {
            Command::new("sns set-topic-attributes --attribute-name Policy")
                .with("topic-arn", topic.arn)
                .with("attribute-value", policy)
        },
        resource: |topic| topic.arn.to_owned(),
    },
    tested: Tested::Moto,
};
