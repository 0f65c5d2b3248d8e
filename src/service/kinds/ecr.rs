//! ECR repositories.

use serde_json::json;

use crate::policy::aws::Kind;
use crate::service::api::ECR;
use crate::service::model::*;

pub static REPOSITORY: Service = Service {
    kind: "ecr",
    noun: "repository",
    folder: "ecr",
    extent: Extent::Region,
    arn: ArnShape::new("ecr:{region}:{account}:repository/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Ecr),
    fetch: Fetch::Table(Calls {
        list: &[Listing {
            api: &ECR,
            operation: "DescribeRepositories",
            input: |_| json!({}),
            items: "/repositories",
            item: |_, item| Some(Item::named(item["repositoryName"].as_str()?)),
        }],
        read: Read::Policy(
            Step {
                api: &ECR,
                operation: "GetRepositoryPolicy",
                input: |repository| json!({ "repositoryName": repository.name }),
                none: &["RepositoryPolicyNotFoundException"],
                missing: &["RepositoryNotFoundException"],
            },
            "/policyText",
        ),
    }),
    terraform: &[
        TerraformType::resource("aws_ecr_repository", "name"),
        TerraformType::policy("aws_ecr_repository_policy", "repository"),
    ],
    restore: Restore::Policy {
        put: |repository, policy| {
            Command::new("ecr set-repository-policy")
                .with("repository-name", repository.name)
                .with("policy-text", policy)
        },
        delete: |repository| {
            Command::new("ecr delete-repository-policy").with("repository-name", repository.name)
        },
    },
};
