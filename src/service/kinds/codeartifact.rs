//! CodeArtifact domains and repositories.

use serde_json::{Value, json};

use crate::service::api::CODEARTIFACT;
use crate::service::model::*;

/// Either policy also governs packages, whose ARNs start with neither resource's.
const KIND: Kind =
    Kind::Resource(&ResourceKind::new("codeartifact", "codeartifact", Sees::Service));
const NOT_FOUND: &[&str] = &["ResourceNotFoundException"];

pub static DOMAIN: Service = Service {
    kind: "codeartifact",
    noun: "domain",
    folder: "codeartifact/domain",
    extent: Extent::Region,
    arn: ArnShape::new("codeartifact:{region}:{account}:domain/{name}"),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&CODEARTIFACT, "ListDomains"),
            Items::List("/domains"),
            |own, domain| Item::named_if_owned(own, &domain["owner"], &domain["name"]),
        )]),
        read: Read::Policy(
            Step::new(
                &CODEARTIFACT,
                "GetDomainPermissionsPolicy",
                |domain| json!({ "domain": domain.name }),
            )
            .none_or_missing(NOT_FOUND),
            "/policy/document",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_codeartifact_domain", "domain"),
        TerraformType::policy_in(
            "aws_codeartifact_domain_permissions_policy",
            Name::Attribute("domain"),
            "policy_document",
        ),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::CodeArtifact::Domain",
        "{DomainName}",
        RefValue::Arn,
        "PermissionsPolicyDocument",
    )],
    restore: Restore::Policy {
        put: |domain, policy| {
            Command::new("codeartifact put-domain-permissions-policy")
                .with("domain", domain.name)
                .with("policy-document", policy)
        },
        delete: |domain| {
            Command::new("codeartifact delete-domain-permissions-policy")
                .with("domain", domain.name)
        },
    },
    tested: Tested::Scripted,
};

/// A repository is named `DOMAIN/REPOSITORY`, and belongs to its domain's account.
pub static REPOSITORY: Service = Service {
    kind: "codeartifact",
    noun: "repository",
    folder: "codeartifact/repository",
    extent: Extent::Region,
    arn: ArnShape::new("codeartifact:{region}:{account}:repository/{name}"),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&CODEARTIFACT, "ListRepositories"),
            Items::List("/repositories"),
            listed_repository,
        )]),
        read: Read::Policy(
            Step::new(&CODEARTIFACT, "GetRepositoryPermissionsPolicy", about)
                .none_or_missing(NOT_FOUND),
            "/policy/document",
        ),
    },
    terraform: &[
        TerraformType::new(
            "aws_codeartifact_repository",
            Declares::Resource { name: IN_DOMAIN, policy: None },
        ),
        TerraformType::policy_in(
            "aws_codeartifact_repository_permissions_policy",
            IN_DOMAIN,
            "policy_document",
        ),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::CodeArtifact::Repository",
        "{DomainName}/{RepositoryName}",
        RefValue::Arn,
        "PermissionsPolicyDocument",
    )],
    restore: Restore::Policy {
        put: |own, policy| {
            command("codeartifact put-repository-permissions-policy", own)
                .with("policy-document", policy)
        },
        delete: |own| command("codeartifact delete-repository-permissions-policy", own),
    },
    tested: Tested::Scripted,
};

const IN_DOMAIN: Name =
    Name::Built(|own| joined(&[&own["domain"], &own["repository"]]), "repository");

fn listed_repository(own: &Subject<'_>, repository: &Value) -> Option<Item> {
    let name = joined(&[&repository["domainName"], &repository["name"]])?;
    Item::named_if_owned(own, &repository["domainOwner"], &name.into())
}

fn about(own: &Subject<'_>) -> Value {
    let (domain, repository) = own.split('/');
    json!({ "domain": domain, "repository": repository })
}

fn command(words: &'static str, own: &Subject<'_>) -> Command {
    let (domain, repository) = own.split('/');
    Command::new(words).with("domain", domain).with("repository", repository)
}
