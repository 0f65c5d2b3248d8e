//! Turns the evaluated resources of a template into items, roles and grants.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::inventory::Origin;
use crate::inventory::azure::{self, AzureInventory, Item, PropertyPath};
use crate::policy::azure::strings::{any_string, has_stand_in, is_expression, is_open, unescaped};
use crate::policy::azure::{Object, entries, get, get_at, text};

/// The properties that only people read, so that it does not matter if they are not known.
const FOR_PEOPLE: [&str; 3] = ["displayName", "description", "metadata"];

pub struct Resource {
    pub value: Value,
    /// The id of the resource's scope. It is empty if that is not known.
    pub scope: String,
    pub open_terms: Vec<String>,
    pub is_tentative: bool,
}

pub struct Output<'a> {
    pub inventory: &'a mut AzureInventory,
    pub origin: Origin,
    /// Tells this template from every other.
    pub digest: String,
    /// The sort of scope that the template is written for, such as `a subscription`.
    pub level: &'static str,
    /// The types of the resources that are not compared.
    pub passed_over: BTreeSet<String>,
}

/// Whether a part of a value is known only when the template is deployed.
pub fn is_unsettled(value: &Value) -> bool {
    is_open(value) || has_stand_in(value)
}

/// Whether an expression takes a module's output or calls a function of the template's. The same
/// such expression may have another value in another template.
pub fn depends_on_rest_of_template(expression: &str) -> bool {
    is_expression(expression)
        && (expression.contains("['outputs']")
            || expression.contains("unparsed(")
            || has_namespace(expression))
}

/// A call of a function of the template's starts with its namespace and a dot.
fn has_namespace(expression: &str) -> bool {
    // Outside quotes, an evaluated expression has no dot.
    expression.split('\'').step_by(2).any(|piece| piece.contains('.'))
}

impl Output<'_> {
    pub fn add(&mut self, resource: Resource) {
        match Object::read(unescaped(&resource.value)) {
            Some(object) => self.add_object(object, resource),
            None => self.add_other(resource),
        }
    }

    fn add_object(&mut self, mut object: Object, resource: Resource) {
        let Resource { value, scope, mut open_terms, is_tentative } = resource;
        let mut unknown = Vec::new();
        let properties = entries(get(&value, "properties"))
            .filter(|(name, _)| !FOR_PEOPLE.contains(&name.as_str()))
            .map(|(name, property)| (name.as_str(), property));
        let beside = ["identity", "location"].map(|name| (name, get(&value, name)));
        for (name, property) in properties.chain(beside) {
            if object.get(name).is_null() {
                continue;
            }
            collect_open(property, vec![name.to_owned()], &mut unknown);
            if any_string(property, &depends_on_rest_of_template) {
                open_terms
                    .push(format!("{name}, which depends on the rest of template {}", self.digest));
            }
        }
        // Alternatives that take their name from one parameter are told apart by their conditions.
        if is_unsettled(&value["name"]) && !open_terms.is_empty() {
            object.name += &format!(" with {}", open_terms.join(", ").replace('/', " "));
            object.id.clear();
        }
        if scope.is_empty() {
            open_terms.push(format!("the scope of the deployment, which is {}", self.level));
        } else {
            object.place(&scope);
        }
        let mut item =
            Item { unknown, has_placeholders: true, ..Item::new(object, self.origin.clone()) };
        item.tooling.is_tentative = is_tentative;
        item.tooling.open_terms = Some(open_terms);
        self.inventory.add(item);
    }

    /// Adds a role or a grant. Its name, which is mostly a call of `guid()`, does not count.
    fn add_other(&mut self, Resource { value, scope, open_terms, .. }: Resource) {
        let resource_type = text(&value, "type").to_owned();
        let deciding = ["permissions", "roleDefinitionId", "principalId", "condition"];
        let is_known = open_terms.is_empty()
            && !deciding.iter().any(|name| is_unsettled(get_at(&value, &["properties", name])));
        let mut value = unescaped(&value);
        if let Some(Value::Object(properties)) = value.get_mut("properties")
            && !scope.is_empty()
        {
            properties.entry("scope").or_insert(scope.into());
        }
        let is_access = resource_type.to_lowercase().starts_with("microsoft.authorization/role");
        if !(is_access && is_known && azure::add(self.inventory, value, &self.origin)) {
            self.passed_over.insert(resource_type);
        }
    }
}

/// Adds the paths of the parts of `value` that are not known before the deployment.
fn collect_open(value: &Value, path: PropertyPath, unknown: &mut Vec<PropertyPath>) {
    // A parameter is unknown as a whole, so that it does not take its default.
    let is_parameter = path.len() == 2 && path[0] == "parameters" && value.get("value").is_some();
    let has_open_name = entries(value).any(|(name, _)| is_unsettled(&name.as_str().into()));
    if value.is_object() && !is_parameter && !has_open_name {
        for (name, member) in entries(value) {
            collect_open(member, [&path[..], std::slice::from_ref(name)].concat(), unknown);
        }
    } else if is_unsettled(value) {
        unknown.push(path);
    }
}
