//! The resource policies of secrets. Their values are never read.

use crate::service::model::*;

pub static SECRET: Service = Service {
    kind: "secret",
    noun: "secret",
    folder: "secret",
    extent: Extent::Region,
    arn: ArnShape::new("secretsmanager:{region}:{account}:secret:{name}")
        .with(Naming::BeforeSuffix),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("secret", "secretsmanager", Sees::Own))),
    fetch: Fetch::Code(
        Fetcher::Secrets,
        Actions {
            service: "secretsmanager",
            read: &["GetResourcePolicy", "ListResourcePolicies"],
            list: &["ListSecrets"],
        },
    ),
    terraform: &[
        TerraformType::with_inline("aws_secretsmanager_secret", "name", "policy"),
        TerraformType::policy("aws_secretsmanager_secret_policy", "secret_arn"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::SecretsManager::Secret", "{Name}", RefValue::Arn),
        CloudFormationType::policy(
            "AWS::SecretsManager::ResourcePolicy",
            Whose::Property("SecretId"),
            "ResourcePolicy",
        ),
    ],
    restore: Restore::Policy {
        put: |secret, policy| {
            Command::new("secretsmanager put-resource-policy")
                .with("secret-id", secret.name)
                .with("resource-policy", policy)
        },
        delete: |secret| {
            Command::new("secretsmanager delete-resource-policy").with("secret-id", secret.name)
        },
    },
    tested: Tested::Moto,
};
