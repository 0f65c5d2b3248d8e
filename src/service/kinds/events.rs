//! EventBridge event buses.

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
    restore: Restore::Policy {
        put: |bus, policy| {
            Command::new("events put-permission")
                .with("event-bus-name", bus.name)
                .with("policy", policy)
        },
        delete: |bus| {
            Command::new("events remove-permission --remove-all-permissions")
                .with("event-bus-name", bus.name)
        },
    },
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
