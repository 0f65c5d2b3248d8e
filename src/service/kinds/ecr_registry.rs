//! The policy of an ECR registry, which lets other accounts replicate into it or use it.

use crate::service::api::ECR;
use crate::service::model::*;

pub static REGISTRY: Service = Service {
    kind: "ecr-registry",
    noun: "registry",
    folder: "ecr-registry",
    extent: Extent::Region,
    arn: ArnShape::new("ecr:{region}:{account}:repository/{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("ecr-registry", "ecr", Sees::Service))),
    fetch: Fetch::Table {
        list: List::One("registry"),
        read: Read::Policy(
            Step::plain(&ECR, "GetRegistryPolicy").none(&["RegistryPolicyNotFoundException"]),
            "/policyText",
        ),
    },
    terraform: &[TerraformType::policy_in(
        "aws_ecr_registry_policy",
        Name::Fixed("registry"),
        "policy",
    )],
    cloudformation: &[CloudFormationType::policy(
        "AWS::ECR::RegistryPolicy",
        Whose::Fixed("registry"),
        "PolicyText",
    )],
    restore: Restore::Policy {
        put: |_, policy| Command::new("ecr put-registry-policy").with("policy-text", policy),
        delete: |_| Command::new("ecr delete-registry-policy"),
    },
    tested: Tested::Moto,
};
