//! Looks up what is known of a resource type.

use std::sync::LazyLock;

use crate::service::{ArnShape, CloudFormationType, RefValue, States, TargetType};

/// How the resources of a type are named.
#[derive(Clone, Copy)]
pub struct Shape {
    /// A name pattern, as [`States`] defines it.
    pub name: &'static str,
    pub arn: ArnShape,
    pub reference: RefValue,
}

/// Types that policies often name, and that have no row: the type, its name pattern, its ARN and
/// what `Ref` gives. A type that is not here gets a stand-in for its whole ARN.
const NAMED_ONLY: &[(&str, &str, &str, RefValue)] = &[
    (
        "AWS::CloudFront::Distribution",
        "{}",
        "cloudfront::{account}:distribution/{name}",
        RefValue::Name,
    ),
    (
        "AWS::CloudTrail::Trail",
        "{TrailName}",
        "cloudtrail:{region}:{account}:trail/{name}",
        RefValue::Name,
    ),
    (
        "AWS::CodeBuild::Project",
        "{Name}",
        "codebuild:{region}:{account}:project/{name}",
        RefValue::Name,
    ),
    (
        "AWS::DynamoDB::GlobalTable",
        "{TableName}",
        "dynamodb:{region}:{account}:table/{name}",
        RefValue::Name,
    ),
    ("AWS::ECS::Cluster", "{ClusterName}", "ecs:{region}:{account}:cluster/{name}", RefValue::Name),
    (
        "AWS::ECS::TaskDefinition",
        "{Family}:{}",
        "ecs:{region}:{account}:task-definition/{name}",
        RefValue::Arn,
    ),
    ("AWS::EKS::Cluster", "{Name}", "eks:{region}:{account}:cluster/{name}", RefValue::Name),
    (
        "AWS::KinesisFirehose::DeliveryStream",
        "{DeliveryStreamName}",
        "firehose:{region}:{account}:deliverystream/{name}",
        RefValue::Name,
    ),
    ("AWS::KMS::Alias", "{AliasName}", "kms:{region}:{account}:{name}", RefValue::Name),
    (
        "AWS::Serverless::Function",
        "{FunctionName}",
        "lambda:{region}:{account}:function:{name}",
        RefValue::Name,
    ),
    ("AWS::SSM::Parameter", "{Name}", "ssm:{region}:{account}:parameter/{name}", RefValue::Name),
    (
        "AWS::StepFunctions::StateMachine",
        "{StateMachineName}",
        "states:{region}:{account}:stateMachine:{name}",
        RefValue::Arn,
    ),
];

pub type Row = (TargetType, &'static CloudFormationType);

/// What resources of a type declare, by the rows of the service table.
pub fn rows(type_name: &str) -> &'static [Row] {
    static BY_NAME: LazyLock<foldhash::HashMap<&str, Vec<Row>>> = LazyLock::new(|| {
        let mut by_name = foldhash::HashMap::<_, Vec<_>>::default();
        for target_type in TargetType::ALL {
            for own in target_type.row().cloudformation {
                by_name.entry(own.name).or_default().push((target_type, own));
            }
        }
        by_name
    });
    BY_NAME.get(type_name).map_or(&[], Vec::as_slice)
}

pub fn shape(type_name: &str) -> Option<Shape> {
    let of_row = rows(type_name).iter().find_map(|(target_type, own)| match own.states {
        States::Resource { name, reference, .. } => {
            Some(Shape { name, arn: target_type.row().arn, reference })
        }
        _ => None,
    });
    of_row.or_else(|| {
        let &(_, name, arn, reference) = NAMED_ONLY.iter().find(|(own, ..)| *own == type_name)?;
        Some(Shape { name, arn: ArnShape::new(arn), reference })
    })
}
