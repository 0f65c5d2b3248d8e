//! Turns an operation's input into an HTTP request, in the service's wire format.

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_types::body::SdkBody;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};

use crate::service::api::{Api, Member, Operation, Place, Protocol, Shape};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

type Fields = Vec<(String, String)>;

/// The request has no host yet, and is not signed.
pub fn build(api: &Api, operation: &Operation, input: &Value) -> Result<HttpRequest, BoxError> {
    let mut request = HttpRequest::empty();
    let mut path = operation.path.to_owned();
    let (mut query, mut in_body) = (Fields::new(), Vec::new());
    for (member, value) in given(operation.input, input)? {
        match member.place {
            Place::Path => {
                let (label, part) = (member.wire, encoded(&text(value)));
                path = path.replace(&format!("{{{label}}}"), &part);
                // A label that ends in `+` may span several parts of the path.
                path = path.replace(&format!("{{{label}+}}"), &part.replace("%2F", "/"));
            }
            Place::Query => {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                query.extend(values.iter().map(|value| (member.wire.to_owned(), text(value))));
            }
            Place::Header => drop(request.headers_mut().try_insert(member.wire, text(value))?),
            Place::Body | Place::Payload => in_body.push((member, value)),
        }
    }
    if path.contains('{') {
        return Err(format!("a part of the path {path} is not given").into());
    }
    if !query.is_empty() {
        path = format!("{path}{}{}", if path.contains('?') { '&' } else { '?' }, joined(&query));
    }
    request.set_method(operation.method)?;
    request.set_uri(path)?;
    if operation.needs_checksum {
        // These operations only read and have no body, so this is the CRC-32 of no bytes.
        request.headers_mut().insert("x-amz-checksum-crc32", "AAAAAA==");
    }
    for &(name, value) in api.headers {
        request.headers_mut().insert(name, value);
    }

    let (content_type, body) = match api.protocol {
        Protocol::JsonRpc { version, target } => {
            request.headers_mut().insert("x-amz-target", format!("{target}.{}", operation.name));
            (format!("application/x-amz-json-{version}"), json_object(&in_body)?.to_string())
        }
        Protocol::RestJson if operation.input.iter().any(|member| member.place == Place::Body) => {
            ("application/json".to_owned(), json_object(&in_body)?.to_string())
        }
        Protocol::RestJson | Protocol::RestXml => return Ok(request),
        Protocol::Query | Protocol::Ec2Query => {
            let mut form = vec![
                ("Action".to_owned(), operation.name.to_owned()),
                ("Version".to_owned(), api.version.to_owned()),
            ];
            for (member, value) in in_body {
                add_to_form(&mut form, member.wire, &member.shape, value)?;
            }
            ("application/x-www-form-urlencoded; charset=utf-8".to_owned(), joined(&form))
        }
    };
    request.headers_mut().insert("content-type", content_type);
    *request.body_mut() = SdkBody::from(body);
    Ok(request)
}

/// The members that an object sets, with their values. A null sets nothing.
fn given<'a>(
    members: &'static [Member],
    object: &'a Value,
) -> Result<Vec<(&'static Member, &'a Value)>, BoxError> {
    let mut given = Vec::new();
    for (name, value) in object.as_object().ok_or("the input is not an object")? {
        let member = members.iter().find(|member| member.name == name);
        let member = member.ok_or_else(|| format!("there is no parameter {name}"))?;
        if !value.is_null() {
            given.push((member, value));
        }
    }
    Ok(given)
}

fn json_object(given: &[(&Member, &Value)]) -> Result<Value, BoxError> {
    let mut object = Map::new();
    for (member, value) in given {
        object.insert(member.wire.to_owned(), json(&member.shape, value)?);
    }
    Ok(object.into())
}

fn json(shape: &Shape, value: &Value) -> Result<Value, BoxError> {
    match shape {
        Shape::Structure(members) => json_object(&given(members, value)?),
        Shape::Repeated(item) | Shape::Wrapped(_, item) => {
            list(value)?.iter().map(|value| json(item, value)).collect()
        }
        Shape::Json | Shape::Text | Shape::Boolean | Shape::Integer => Ok(value.clone()),
    }
}

/// A form spells nesting in its names, as in `Filter.1.Value.2`.
fn add_to_form(
    form: &mut Fields,
    name: &str,
    shape: &Shape,
    value: &Value,
) -> Result<(), BoxError> {
    match shape {
        Shape::Structure(members) => {
            for (member, value) in given(members, value)? {
                add_to_form(form, &format!("{name}.{}", member.wire), &member.shape, value)?;
            }
        }
        Shape::Repeated(item) => {
            for (number, value) in (1..).zip(list(value)?) {
                add_to_form(form, &format!("{name}.{number}"), item, value)?;
            }
        }
        Shape::Wrapped(item_name, item) => {
            add_to_form(form, &format!("{name}.{item_name}"), &Shape::Repeated(item), value)?;
        }
        Shape::Json | Shape::Text | Shape::Boolean | Shape::Integer => {
            form.push((name.to_owned(), text(value)));
        }
    }
    Ok(())
}

fn list(value: &Value) -> Result<&Vec<Value>, BoxError> {
    Ok(value.as_array().ok_or("a parameter is not a list")?)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn joined(fields: &Fields) -> String {
    let pairs = fields.iter().map(|(name, value)| format!("{}={}", encoded(name), encoded(value)));
    pairs.collect::<Vec<_>>().join("&")
}
