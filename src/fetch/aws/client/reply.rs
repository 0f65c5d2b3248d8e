//! Turns the body of a successful reply into JSON with the names of the service's model.

use serde_json::{Map, Value, json};

use crate::fetch::aws::transport::Body;
use crate::fetch::aws::xml::Element;
use crate::service::api::{Api, Member, Operation, Place, Protocol, Shape};

fn payload(operation: &Operation) -> Option<&'static Member> {
    operation.output.iter().find(|member| member.place == Place::Payload)
}

/// What the body of a reply must be.
pub fn body_of(api: &Api, operation: &Operation) -> Body {
    match (api.protocol, payload(operation)) {
        (Protocol::JsonRpc { .. } | Protocol::RestJson, _) => Body::Json,
        // The only text that is read as a whole body is a policy.
        (Protocol::RestXml, Some(Member { shape: Shape::Text, .. })) => Body::Json,
        (Protocol::RestXml, Some(member)) => Body::XmlWith(member.wire),
        (Protocol::RestXml, None) | (Protocol::Query | Protocol::Ec2Query, _) => Body::Xml,
    }
}

/// `None` if the body is not a reply to this operation.
pub fn read(api: &Api, operation: &Operation, body: &[u8]) -> Option<Value> {
    match (api.protocol, payload(operation)) {
        (Protocol::JsonRpc { .. } | Protocol::RestJson, payload) => {
            let object = Value::Object(serde_json::from_slice(body).ok()?);
            Some(match payload {
                Some(member) => json!({ member.name: from_json(&member.shape, object) }),
                None => from_json(&Shape::Structure(operation.output), object),
            })
        }
        (Protocol::RestXml, Some(Member { name, shape: Shape::Text, .. })) => {
            Some(json!({ *name: std::str::from_utf8(body).ok()? }))
        }
        (Protocol::RestXml, Some(member)) => {
            Some(json!({ member.name: from_xml(&member.shape, &Element::parse(body)?)? }))
        }
        (Protocol::RestXml, None) => {
            // The model does not name the root, so an error or a proxy's page is known by its own.
            let root = Element::parse(body)?;
            let is_foreign = ["Error", "ErrorResponse", "html"].contains(&root.name.as_str());
            if is_foreign { None } else { structure(operation.output, &root) }
        }
        (Protocol::Query, _) => {
            let root = Element::parse(body)?;
            structure(operation.output, root.find(&format!("{}Result", operation.name))?)
        }
        (Protocol::Ec2Query, _) => {
            let root = Element::parse(body)?;
            structure(operation.output, root.find(&format!("{}Response", operation.name))?)
        }
    }
}

fn from_json(shape: &Shape, value: Value) -> Value {
    match (shape, value) {
        (Shape::Structure(members), Value::Object(fields)) => {
            let renamed = fields.into_iter().map(|(wire, value)| {
                match members.iter().find(|member| member.wire == wire) {
                    Some(member) => (member.name.to_owned(), from_json(&member.shape, value)),
                    None => (wire, value),
                }
            });
            renamed.collect()
        }
        (Shape::Repeated(item), Value::Array(items)) => {
            items.into_iter().map(|value| from_json(item, value)).collect()
        }
        (_, value) => value,
    }
}

fn from_xml(shape: &Shape, element: &Element) -> Option<Value> {
    match shape {
        Shape::Json | Shape::Text => Some(element.text.as_str().into()),
        Shape::Boolean => Some(element.text.trim().to_lowercase().parse::<bool>().ok()?.into()),
        Shape::Integer => Some(element.text.trim().parse::<i64>().ok()?.into()),
        Shape::Structure(members) => structure(members, element),
        Shape::Repeated(item) | Shape::Wrapped(_, item) => {
            element.children.iter().map(|child| from_xml(item, child)).collect()
        }
    }
}

fn structure(members: &[Member], element: &Element) -> Option<Value> {
    let mut object = Map::new();
    for member in members {
        let Some(first) = element.children_named(member.wire).next() else { continue };
        let value = match &member.shape {
            Shape::Repeated(item) => {
                element.children_named(member.wire).map(|child| from_xml(item, child)).collect()
            }
            Shape::Boolean | Shape::Integer if first.text.is_empty() => continue,
            shape => from_xml(shape, first),
        };
        object.insert(member.name.to_owned(), value?);
    }
    Some(object.into())
}
