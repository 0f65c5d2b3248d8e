//! The Glue Data Catalog.

use crate::service::api::GLUE;
use crate::service::model::*;

/// One policy covers all databases and tables of an account and region.
pub static CATALOG: Service = Service {
    kind: "glue",
    noun: "catalog",
    folder: "glue",
    extent: Extent::Region,
    arn: ArnShape::new("glue:{region}:{account}:{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("glue", "glue", Sees::Service))),
    fetch: Fetch::Table {
        list: List::One("catalog"),
        read: Read::OptionalPolicy(
            Step::plain(&GLUE, "GetResourcePolicy").none(&["EntityNotFoundException"]),
            "/PolicyInJson",
        ),
    },
    terraform: &[TerraformType::policy_in(
        "aws_glue_resource_policy",
        Name::Fixed("catalog"),
        "policy",
    )],
    cloudformation: &[],
    restore: Restore::Policy {
        // Without this option, Glue refuses once Lake Formation has shared something.
        put: |_, policy| {
            Command::new("glue put-resource-policy --enable-hybrid TRUE")
                .with("policy-in-json", policy)
        },
        delete: |_| Command::new("glue delete-resource-policy"),
    },
    tested: Tested::Moto,
};
