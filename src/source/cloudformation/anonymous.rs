//! The ways into an API or a function that ask for no credentials.

use serde_json::{Map, Value};

use super::symbol::has_unknown;
use super::template::members;

/// Properties that let anyone in when they are `NONE`.
const AUTHORIZATION_PROPERTIES: [&str; 2] = ["AuthType", "AuthorizationType"];

/// Properties that say which requests a route or method takes. An API's `Target` makes a route.
const ADDRESS_PROPERTIES: [&str; 4] = ["HttpMethod", "ResourceId", "RouteKey", "Target"];

/// A path is followed no further, since a template may have a cycle.
const MAX_PATH_PARTS: usize = 64;

/// The types that ask for no credentials unless they have an `AuthorizationType`.
const OPEN_BY_DEFAULT: [&str; 2] = ["AWS::ApiGateway::Method", "AWS::ApiGatewayV2::Route"];

/// Stands for the operations of an OpenAPI `Body` that anyone may call.
pub const OPEN_OPERATIONS: &str = "(operations without authorization)";

/// Whether a property that [`open_ways`] returns only ever lets callers in.
pub fn is_way_in(name: &str) -> bool {
    name == OPEN_OPERATIONS
        || AUTHORIZATION_PROPERTIES.contains(&name)
        || ADDRESS_PROPERTIES.contains(&name)
}

/// The properties that [`open_ways`] needs, other than those that are `judged`. `resources` is the
/// template's section.
pub fn properties<'a>(
    type_name: &str,
    written: &'a Value,
    judged: &[&str],
    resources: &Value,
) -> Vec<(&'a String, Value)> {
    // API Gateway answers such a method itself, as it does the preflight requests of CORS.
    if written["Integration"]["Type"] == "MOCK" || follows_connect(written, resources) {
        return Vec::new();
    }
    let each = members(written).filter(|(name, _)| match name.as_str() {
        name if judged.contains(&name) => false,
        "Body" => type_name.starts_with("AWS::ApiGateway"),
        "Target" => type_name == "AWS::ApiGatewayV2::Api",
        name if ADDRESS_PROPERTIES.contains(&name) => OPEN_BY_DEFAULT.contains(&type_name),
        name => AUTHORIZATION_PROPERTIES.contains(&name),
    });
    let value_of = |name: &str, value: &Value| {
        if name == "ResourceId" { path_of(value, resources) } else { value.clone() }
    };
    each.map(|(name, value)| (name, value_of(name, value))).collect()
}

/// The properties of the resource that a `Ref` names, or null.
fn referred<'a>(reference: &Value, resources: &'a Value) -> &'a Value {
    &resources[reference["Ref"].as_str().unwrap_or_default()]["Properties"]
}

/// Whether a route is one of a WebSocket API that only a caller who has passed `$connect` can use.
fn follows_connect(route: &Value, resources: &Value) -> bool {
    let is_connect = |other: &Value| other["RouteKey"] == "$connect";
    let mut siblings = members(resources).map(|(_, own)| &own["Properties"]);
    route["RouteKey"].is_string()
        && !is_connect(route)
        && referred(&route["ApiId"], resources)["ProtocolType"] == "WEBSOCKET"
        && siblings.any(|other| is_connect(other) && other["ApiId"] == route["ApiId"])
}

/// The parts of a REST API's path, after the expression for whatever they start from.
fn path_of<'a>(mut resource_id: &'a Value, resources: &'a Value) -> Value {
    let mut parts = Vec::new();
    while let Some(part) = referred(resource_id, resources).get("PathPart")
        && parts.len() < MAX_PATH_PARTS
    {
        parts.push(part);
        resource_id = &referred(resource_id, resources)["ParentId"];
    }
    parts.push(resource_id);
    parts.into_iter().rev().cloned().collect()
}

/// What the evaluated [`properties`] leave open to anyone. It is empty if all ask for credentials.
pub fn open_ways(type_name: &str, mut values: Map<String, Value>) -> Map<String, Value> {
    if OPEN_BY_DEFAULT.contains(&type_name) && !values.is_empty() {
        values.entry("AuthorizationType").or_insert("NONE".into());
    }
    let mut sorts = AUTHORIZATION_PROPERTIES.iter().filter_map(|name| values.get(*name));
    if sorts.any(|sort| sort.as_str().is_some_and(|sort| sort != "NONE" && !has_unknown(sort))) {
        return Map::new();
    }
    let operations = values.remove("Body").map(|body| open_operations(&body)).unwrap_or_default();
    if !operations.is_empty() {
        values.insert(OPEN_OPERATIONS.to_owned(), operations.into());
    }
    values
}

fn open_operations(body: &Value) -> Vec<String> {
    let mut open = Vec::new();
    for (path, item) in members(&body["paths"]) {
        for (method, operation) in members(item).filter(|(_, operation)| operation.is_object()) {
            // Any one of the requirements will do, and an empty one asks for nothing.
            let security = operation.get("security").unwrap_or(&body["security"]);
            let is_secured = security.as_array().is_some_and(|requirements| {
                !requirements.is_empty()
                    && requirements.iter().all(|own| members(own).next().is_some())
            });
            let integration = operation["x-amazon-apigateway-integration"]["type"].as_str();
            let is_mock = integration.is_some_and(|sort| sort.eq_ignore_ascii_case("mock"));
            if !is_secured && !is_mock && operation["x-amazon-apigateway-auth"]["type"] != "AWS_IAM"
            {
                open.push(format!("{method} {path}"));
            }
        }
    }
    open.sort();
    open
}
