//! KMS keys.

use crate::service::model::*;

pub static KEY: Service = Service {
    kind: "kms",
    noun: "key",
    folder: "kms",
    extent: Extent::Region,
    arn: ArnShape::new("kms:{region}:{account}:key/{name}").with(Naming::AfterPath),
    holds: Holds::Policy,
    policy: Some(Kind::Kms),
    fetch: Fetch::Code(
        Fetcher::Kms,
        Actions {
            service: "kms",
            read: &["GetKeyPolicy", "DescribeKey"],
            list: &["ListKeys", "ListAliases"],
        },
    ),
    terraform: &[
        TerraformType::with_inline("aws_kms_key", "id", "policy"),
        TerraformType::with_inline("aws_kms_replica_key", "id", "policy"),
        TerraformType::with_inline("aws_kms_external_key", "id", "policy"),
        TerraformType::with_inline("aws_kms_replica_external_key", "id", "policy"),
        TerraformType::policy("aws_kms_key_policy", "key_id"),
    ],
    cloudformation: &[
        CloudFormationType::with_inline("AWS::KMS::Key", "{}", RefValue::Name, "KeyPolicy"),
        CloudFormationType::with_inline("AWS::KMS::ReplicaKey", "{}", RefValue::Name, "KeyPolicy"),
    ],
    restore: Restore::PolicyOrDefault {
        put: |key, policy| {
            Command::new("kms put-key-policy --policy-name default")
                .with("key-id", key.name)
                .with("policy", policy)
        },
        resource: |_| "*".to_owned(),
    },
    tested: Tested::Moto,
};
