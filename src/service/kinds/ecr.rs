//! ECR repositories.

use serde_json::json;

use crate::service::api::ECR;
use crate::service::model::*;

pub static REPOSITORY: Service = Service {
    kind: "ecr",
    noun: "repository",
    folder: "ecr",
    extent: Extent::Region,
    arn: ArnShape::new("ecr:{region}:{account}:repository/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("ecr", "ecr", Sees::Own))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&ECR, "DescribeRepositories"),
            Items::List("/repositories"),
            |_, item| Item::named(&item["repositoryName"]),
        )]),
        read: Read::Policy(
            Step::new(
                &ECR,
                "GetRepositoryPolicy",
                |repository| json!({ "repositoryName": repository.name }),
            )
            .none(&["RepositoryPolicyNotFoundException"])
            .missing(&["RepositoryNotFoundException"]),
            "/policyText",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ecr_repository", "name"),
        TerraformType::policy("aws_ecr_repository_policy", "repository"),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::ECR::Repository",
        "{RepositoryName}",
        RefValue::Name,
        "RepositoryPolicyText",
    )],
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
    tested: Tested::Moto,
};
