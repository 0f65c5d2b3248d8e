//! CloudWatch Logs: the policies of an account, of log groups and of destinations.

use serde_json::{Value, json};

use crate::service::api::LOGS;
use crate::service::model::*;

const KIND: Kind = Kind::Resource(&ResourceKind::new("logs", "logs", Sees::Service));
const POLICIES: Items = Items::List("/resourcePolicies");

/// One of the named policies that together cover all log groups of an account and region.
pub static ACCOUNT_POLICY: Service = Service {
    kind: "logs",
    noun: "resource policy",
    folder: "logs/policy",
    extent: Extent::Region,
    arn: ArnShape::new("logs:{region}:{account}:log-group:{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&LOGS, "DescribeResourcePolicies"),
            POLICIES,
            account_policy,
        )]),
        read: Read::ListedOrNone,
    },
    terraform: &[TerraformType::named_policy(
        "aws_cloudwatch_log_resource_policy",
        Name::Attribute("policy_name"),
        "policy_document",
    )],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::Logs::ResourcePolicy",
        "{PolicyName}",
        RefValue::Name,
        "PolicyDocument",
    )],
    restore: Restore::Policy {
        put: |own, policy| {
            Command::new("logs put-resource-policy")
                .with("policy-name", own.name)
                .with("policy-document", policy)
        },
        delete: |own| Command::new("logs delete-resource-policy").with("policy-name", own.name),
    },
    tested: Tested::Moto,
};

/// Only the log groups that have a policy are listed.
pub static GROUP: Service = Service {
    kind: "logs",
    noun: "log group",
    folder: "logs/group",
    extent: Extent::Region,
    arn: ArnShape::new("logs:{region}:{account}:log-group:{name}"),
    holds: Holds::Policy,
    policy: Some(KIND),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&LOGS, "DescribeResourcePolicies", |_| json!({ "policyScope": "RESOURCE" })),
            POLICIES,
            group_policy,
        )]),
        read: Read::ListedOrNone,
    },
    terraform: &[TerraformType::policy_in(
        "aws_cloudwatch_log_resource_policy",
        Name::Built(
            |policy| Some(policy["resource_arn"].as_str()?.trim_end_matches(":*").to_owned()),
            "resource_arn",
        ),
        "policy_document",
    )
    .only_if(|policy| policy["resource_arn"].as_str().is_some_and(|arn| !arn.is_empty()))],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::Logs::LogGroup",
        "{LogGroupName}",
        RefValue::Name,
        "ResourcePolicyDocument",
    )],
    restore: Restore::Commands(restore_group),
    tested: Tested::Scripted,
};

pub static DESTINATION: Service = Service {
    kind: "logs-destination",
    noun: "destination",
    folder: "logs/destination",
    extent: Extent::Region,
    arn: ArnShape::new("logs:{region}:{account}:destination:{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("logs-destination", "logs", Sees::Own))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&LOGS, "DescribeDestinations"),
            Items::List("/destinations"),
            |_, own| Item::with_policy(&own["destinationName"], &own["accessPolicy"]),
        )]),
        read: Read::Listed,
    },
    terraform: &[
        TerraformType::resource("aws_cloudwatch_log_destination", "name"),
        TerraformType::policy_in(
            "aws_cloudwatch_log_destination_policy",
            Name::Attribute("destination_name"),
            "access_policy",
        ),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::Logs::Destination",
        "{DestinationName}",
        RefValue::Name,
        "DestinationPolicy",
    )],
    restore: Restore::PutOnly(|own, policy| {
        Command::new("logs put-destination-policy")
            .with("destination-name", own.name)
            .with("access-policy", policy)
    }),
    tested: Tested::Moto,
};

fn account_policy(own: &Subject<'_>, policy: &Value) -> Option<Item> {
    if policy["resourceArn"].is_string() {
        return Some(Item::Other);
    }
    let item = Item::with_policy(&policy["policyName"], &policy["policyDocument"])?;
    let has_its_name = policy["policyName"].as_str()?.starts_with("AWSLogDeliveryWrite");
    Some(item.aws_owned_if(has_its_name && is_for_log_delivery(policy, own.account)))
}

fn group_policy(own: &Subject<'_>, policy: &Value) -> Option<Item> {
    let Some(arn) = policy["resourceArn"].as_str() else { return Some(Item::Other) };
    let name = arn.split_once(":log-group:")?.1.trim_end_matches(":*");
    let item = Item::holding(name, Found::optional_policy(&policy["policyDocument"])?);
    Some(item.aws_owned_if(is_for_log_delivery(policy, own.account)))
}

/// The policy of a log group is replaced or deleted only with its present revision.
fn restore_group(group: &Subject<'_>, change: PolicyChange<'_>) -> Vec<Command> {
    let command = |words| Command::new(words).with("resource-arn", group.arn);
    let write = match change.declared {
        Some(policy) => command("logs put-resource-policy").with("policy-document", policy),
        None => command("logs delete-resource-policy"),
    };
    if change.live.is_none() {
        return vec![write];
    }
    let revision = command("logs describe-resource-policies --no-paginate")
        .with("policy-scope", "RESOURCE")
        .with("query", "resourcePolicies[0].revisionId");
    vec![write.with_output_of("expected-revision-id", revision)]
}

/// Log delivery writes policies for itself. Anyone can take their name, so the text must fit too,
/// and let in the logs of no other account.
fn is_for_log_delivery(policy: &Value, account: &str) -> bool {
    let text = policy["policyDocument"].as_str().unwrap_or_default();
    let document: Value = serde_json::from_str(text).unwrap_or_default();
    let delivery = json!({ "Service": "delivery.logs.amazonaws.com" });
    document["Statement"].as_array().is_some_and(|statements| {
        statements
            .iter()
            .all(|own| own["Principal"] == delivery && !names_other_source(own, account))
    })
}

fn names_other_source(statement: &Value, account: &str) -> bool {
    let operators = statement["Condition"].as_object().into_iter().flatten();
    let tests = operators.flat_map(|(_, keys)| keys.as_object().into_iter().flatten());
    let sources = tests.filter(|(key, _)| key.to_ascii_lowercase().starts_with("aws:source"));
    sources
        .flat_map(|(_, values)| {
            values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice)
        })
        .any(|value| !value.as_str().is_some_and(|text| text.contains(account)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_for_the_logs_of_another_account_is_not_log_deliverys_own() {
        let is_own = |source: &str| {
            let statement = json!({
                "Principal": { "Service": "delivery.logs.amazonaws.com" },
                "Condition": { "StringEquals": { "aws:SourceAccount": [source] } },
            });
            let text = json!({ "Statement": [statement] }).to_string();
            is_for_log_delivery(&json!({ "policyDocument": text }), "111122223333")
        };
        assert!(is_own("111122223333"));
        assert!(!is_own("999988887777"));
    }
}
