//! OpenSearch and Elasticsearch domains.

use serde_json::json;

use crate::service::api::OPENSEARCH;
use crate::service::model::*;

pub static DOMAIN: Service = Service {
    kind: "opensearch",
    noun: "domain",
    folder: "opensearch",
    extent: Extent::Region,
    arn: ArnShape::new("es:{region}:{account}:domain/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("opensearch", "es", Sees::OwnAndParts("/")))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&OPENSEARCH, "ListDomainNames"),
            Items::List("/DomainNames"),
            |_, domain| Item::named(&domain["DomainName"]),
        )]),
        read: Read::Steps(
            &[Step::new(
                &OPENSEARCH,
                "DescribeDomains",
                |domain| json!({ "DomainNames": [domain.name] }),
            )],
            policy,
        ),
    },
    terraform: &[
        TerraformType::with_inline("aws_opensearch_domain", "domain_name", "access_policies"),
        TerraformType::policy_in(
            "aws_opensearch_domain_policy",
            Name::Attribute("domain_name"),
            "access_policies",
        ),
        TerraformType::with_inline("aws_elasticsearch_domain", "domain_name", "access_policies"),
        TerraformType::policy_in(
            "aws_elasticsearch_domain_policy",
            Name::Attribute("domain_name"),
            "access_policies",
        ),
    ],
    cloudformation: &[
        CloudFormationType::with_inline(
            "AWS::OpenSearchService::Domain",
            "{DomainName}",
            RefValue::Name,
            "AccessPolicies",
        ),
        CloudFormationType::with_inline(
            "AWS::Elasticsearch::Domain",
            "{DomainName}",
            RefValue::Name,
            "AccessPolicies",
        ),
    ],
    restore: Restore::Policy { put: set_policy, delete: |domain| set_policy(domain, "") },
    tested: Tested::Moto,
};

fn policy(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    match replies.items("DescribeDomains", Items::List("/DomainStatusList"))?.first() {
        Some(domain) => Found::optional_policy(&domain["AccessPolicies"]),
        None => Some(Found::Missing),
    }
}

fn set_policy(domain: &Subject<'_>, policy: &str) -> Command {
    Command::new("opensearch update-domain-config")
        .with("domain-name", domain.name)
        .with("access-policies", policy)
}
