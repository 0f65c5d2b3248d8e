//! EventBridge event buses.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::service::api::EVENTS;
use crate::service::model::*;

pub static BUS: Service = Service {
    kind: "events",
    noun: "event bus",
    folder: "events",
    extent: Extent::Region,
    arn: ArnShape::new("events:{region}:{account}:event-bus/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&KIND)),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&EVENTS, "ListEventBuses"),
            Items::List("/EventBuses"),
            listed_bus,
        )]),
        read: Read::Listed,
    },
    terraform: &[
        TerraformType::resource("aws_cloudwatch_event_bus", "name"),
        TerraformType::policy("aws_cloudwatch_event_bus_policy", "event_bus_name"),
        TerraformType::new(
            "aws_cloudwatch_event_permission",
            Declares::Statement {
                target: Name::Attribute("event_bus_name"),
                attributes: &["statement_id", "principal", "action", "condition"],
                build: permission,
            },
        ),
    ],
    cloudformation: &[
        CloudFormationType::with_inline(
            "AWS::Events::EventBus",
            "{Name}",
            RefValue::Name,
            "Policy",
        ),
        CloudFormationType::statement(
            "AWS::Events::EventBusPolicy",
            Whose::PropertyOr("EventBusName", "default"),
            &["StatementId", "Statement", "Principal", "Action", "Condition"],
            template_statement,
        ),
    ],
    restore: Restore::Commands(restore),
    tested: Tested::Moto,
};

/// A bus's policy also says who may manage its rules, whose ARNs do not start with the bus's.
const KIND: ResourceKind = ResourceKind::new("events", "events", Sees::Service);

/// Moto writes the principal `*` as the root of an account named `*`, which AWS would refuse.
fn listed_bus(_: &Subject<'_>, bus: &Value) -> Option<Item> {
    let mut policy = bus["Policy"].clone();
    if let Value::String(text) = &mut policy {
        *text = text.replace(r#"{"AWS": "arn:aws:iam::*:root"}"#, r#""*""#);
    }
    Item::with_policy(&bus["Name"], &policy)
}

/// AWS does not document whether putting a policy drops the statements that were there, so those
/// that must go are removed by name.
fn restore(bus: &Subject<'_>, change: PolicyChange<'_>) -> Vec<Command> {
    let command = |words| Command::new(words).with("event-bus-name", bus.name);
    let Some(policy) = change.declared else {
        return vec![command("events remove-permission --remove-all-permissions")];
    };
    let unwanted = &change.live.map(sids).unwrap_or_default() - &sids(policy);
    let remove = |sid| command("events remove-permission").with("statement-id", sid);
    let mut commands: Vec<_> = unwanted.into_iter().map(remove).collect();
    commands.push(command("events put-permission").with("policy", policy));
    commands
}

fn sids(policy: &str) -> BTreeSet<String> {
    let policy: Value = serde_json::from_str(policy).unwrap_or_default();
    let one_or_many = &policy["Statement"];
    let statements =
        one_or_many.as_array().map_or(std::slice::from_ref(one_or_many), Vec::as_slice);
    statements.iter().filter_map(|one| one["Sid"].as_str()).map(str::to_owned).collect()
}

/// The statement that `PutPermission` writes.
fn permission(resource: &Value, bus: &str) -> Value {
    let principal = &resource["principal"];
    let mut statement = json!({
        "Sid": resource["statement_id"],
        "Effect": "Allow",
        "Principal": if principal == "*" { json!("*") } else { json!({ "AWS": principal }) },
        "Action": resource["action"].as_str().unwrap_or("events:PutEvents"),
        "Resource": bus,
    });
    let condition = &resource["condition"][0];
    if let (Some(operator), Some(key)) = (condition["type"].as_str(), condition["key"].as_str()) {
        statement["Condition"][operator][key] = condition["value"].clone();
    }
    statement
}

/// `AWS::Events::EventBusPolicy` has a whole statement, or the arguments of `PutPermission`.
fn template_statement(own: &Value, bus: &str) -> Value {
    let condition = &own["Condition"];
    let mut statement = match &own["Statement"] {
        Value::Null => permission(
            &json!({
                "principal": own["Principal"],
                "action": own["Action"],
                "condition": [{
                    "type": condition["Type"],
                    "key": condition["Key"],
                    "value": condition["Value"],
                }],
            }),
            bus,
        ),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
        whole => whole.clone(),
    };
    if statement.is_object() {
        statement["Sid"] = own["StatementId"].clone();
    }
    statement
}
