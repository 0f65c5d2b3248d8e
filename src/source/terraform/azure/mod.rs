//! The azurerm and azapi resources that are about Azure Policy, as ARM objects.

use serde_json::{Value, json};

use super::names::Time;
use super::plan::configuration::Origin as Reference;
use super::plan::values::Values;
use super::view::InventoryBuilder;
use crate::inventory::Member;
use crate::inventory::azure::{Grant, Item};
use crate::policy::azure::{Kind, Object, get, items, roles, scope, text};
use crate::util::json::Node;

/// An id is built through at most this many references.
const MAX_DEPTH: usize = 8;
const SCOPE_ATTRIBUTES: [&str; 6] = [
    "management_group_id",
    "subscription_id",
    "resource_group_id",
    "resource_id",
    "scope",
    "parent_id",
];
/// Stands in an id for a part that is known only after apply.
const LATER: &str = crate::inventory::aws::PLACEHOLDER;

/// Attribute, property, and whether the attribute is JSON in a string.
const PROPERTIES: [(&str, &str, bool); 11] = [
    ("display_name", "displayName", false),
    ("description", "description", false),
    ("mode", "mode", false),
    ("location", "location", false),
    ("not_scopes", "notScopes", false),
    ("definition_version", "definitionVersion", false),
    ("exemption_category", "exemptionCategory", false),
    ("expires_on", "expiresOn", false),
    ("policy_definition_reference_ids", "policyDefinitionReferenceIds", false),
    ("policy_rule", "policyRule", true),
    ("parameters", "parameters", true),
];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Policy(Kind),
    Grant,
    Group,
    Membership,
    /// It only has an id that others refer to.
    Other,
}

fn shape_by_name(name: &str) -> Option<Shape> {
    Some(match name.strip_prefix("azurerm_")? {
        "policy_definition" | "policy_definition_built_in" => Shape::Policy(Kind::Definition),
        "policy_set_definition" | "management_group_policy_set_definition" => {
            Shape::Policy(Kind::Initiative)
        }
        "role_assignment" => Shape::Grant,
        "management_group" => Shape::Group,
        "management_group_subscription_association" => Shape::Membership,
        "resource_group" | "user_assigned_identity" => Shape::Other,
        other if other.ends_with("policy_assignment") && !other.contains("backup") => {
            Shape::Policy(Kind::Assignment)
        }
        other if other.ends_with("_policy_exemption") => Shape::Policy(Kind::Exemption),
        _ => return None,
    })
}

pub fn is_covered(name: &str) -> bool {
    name == "azapi_resource" || shape_by_name(name).is_some()
}

fn json_of(node: Option<Node<'_>>) -> Value {
    node.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default()
}

/// An attribute that holds JSON, in a string or not.
fn decoded(values: &Values<'_>, attribute: &str) -> Value {
    match json_of(values.get(attribute)) {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        other => other,
    }
}

fn selectors(block: &Values<'_>) -> Value {
    let each = block.blocks("selectors").into_iter().map(|selector| {
        json!({
            "kind": selector.text("kind").as_deref().unwrap_or("policyDefinitionReferenceId"),
            "in": selector.texts("in"),
            "notIn": selector.texts("not_in"),
        })
    });
    each.collect()
}

impl InventoryBuilder<'_, '_> {
    fn azure_shape(&self, index: usize) -> Option<Shape> {
        let instance = self.instance(index);
        if instance.of != "azapi_resource" {
            return shape_by_name(&instance.of);
        }
        let of = instance.naming_values(self.time())?.text("type")?.to_lowercase();
        Some(match of.split('@').next()? {
            "microsoft.authorization/roleassignments" => Shape::Grant,
            "microsoft.management/managementgroups" => Shape::Group,
            other => Kind::split(&format!("/providers/{other}/x"))
                .map_or(Shape::Other, |(_, kind, _)| Shape::Policy(kind)),
        })
    }

    /// The subscription of a resource's provider.
    fn subscription(&self, index: usize) -> String {
        let configuration = self.file.configuration.as_ref();
        let configured = configuration.and_then(|own| {
            own.constant(own.provider_setting(self.instance(index), "subscription_id")?)?.string()
        });
        format!("/subscriptions/{}", configured.as_deref().unwrap_or(LATER))
    }

    /// A resource's id: as known, or built from its name.
    pub(super) fn azure_id(&self, index: usize, depth: usize) -> Option<String> {
        let values = self.instance(index).naming_values(self.time())?;
        let name = || values.text("name");
        let own_scope = || match SCOPE_ATTRIBUTES.iter().find(|attribute| {
            values.text(attribute).is_some() || self.is_set_later(index, values, attribute)
        }) {
            Some(attribute) => self
                .id_in(index, values, attribute, depth + 1)
                .map(|id| if id.starts_with('/') { id } else { scope::of_group(&id) }),
            None => Some(self.subscription(index)),
        };
        match self.azure_shape(index)? {
            _ if values.text("id").is_some() => values.text("id").map(String::from),
            _ if depth > MAX_DEPTH => None,
            Shape::Group => Some(scope::of_group(&name()?)),
            Shape::Policy(kind) => {
                Some(kind.id(&own_scope().unwrap_or_else(|| format!("/{LATER}")), &name()?))
            }
            _ if self.instance(index).of == "azurerm_resource_group" => {
                Some(format!("{}/resourceGroups/{}", self.subscription(index), name()?))
            }
            _ => None,
        }
    }

    /// Whether the configuration sets it to something unknown; the provider computes others.
    fn is_set_later(&self, index: usize, values: &Values<'_>, attribute: &str) -> bool {
        values.is_unknown(attribute)
            && self
                .file
                .configuration
                .as_ref()
                .is_none_or(|configuration| configuration.names(self.instance(index), attribute))
    }

    /// The id in an attribute, or that of the one resource which it refers to.
    fn id_in(
        &self,
        index: usize,
        values: &Values<'_>,
        attribute: &str,
        depth: usize,
    ) -> Option<String> {
        let evaluated = || self.evaluated_text(index, attribute).filter(|id| !id.contains(LATER));
        values.text(attribute).map(String::from).or_else(evaluated).or_else(|| {
            match self.names.referred(index, attribute)[..] {
                [only] => self.azure_id(only, depth),
                _ => None,
            }
        })
    }

    pub fn add_azure(&mut self) {
        for index in 0..self.file.instances.len() {
            let (Some(shape), Some(values)) = (self.azure_shape(index), self.values(index)) else {
                continue;
            };
            let last = |id: String| id.rsplit('/').next().unwrap_or_default().to_owned();
            let id_in = |attribute| self.id_in(index, values, attribute, 0).map(last);
            let mut members = Vec::new();
            match shape {
                Shape::Policy(kind) => {
                    let item = self.azure_item(index, kind, values);
                    self.inventory.azure.add(item);
                }
                Shape::Grant => {
                    let grant = self.grant(index, values);
                    self.inventory.azure.grants.insert(grant);
                }
                Shape::Group => {
                    let Some(id) = self.azure_id(index, 0).map(last) else { continue };
                    let by_body = decoded(values, "body")
                        .pointer("/properties/details/parent/id")
                        .and_then(Value::as_str)
                        .map(|id| last(id.to_owned()));
                    members.extend(values.texts("subscription_ids").iter().map(|subscription| {
                        Member {
                            id: subscription.to_string(),
                            name: String::new(),
                            parent: Some(id.clone()),
                        }
                    }));
                    members.push(Member {
                        id,
                        name: values.text("display_name").unwrap_or_default().into_owned(),
                        parent: id_in("parent_management_group_id").or(by_body),
                    });
                }
                Shape::Membership => members.extend(id_in("subscription_id").map(|id| Member {
                    id,
                    name: String::new(),
                    parent: id_in("management_group_id"),
                })),
                Shape::Other => {}
            }
            members.into_iter().for_each(|member| self.inventory.azure.tree.place(member));
        }
    }

    fn azure_item(&self, index: usize, kind: Kind, values: &Values<'_>) -> Item {
        let instance = self.instance(index);
        let id = self
            .azure_id(index, 0)
            .unwrap_or_else(|| kind.id(&format!("/{LATER}"), &instance.address));
        let (mut body, mut unknown) = if instance.of == "azapi_resource" {
            self.azapi_body(index, values)
        } else {
            self.azurerm_body(index, kind, values)
        };
        let mut principals = vec![instance.address.to_string()];
        if let Some(identity) = values.blocks("identity").first() {
            // A user-assigned identity's principal is on that identity's own resource.
            let is_listed = |other: &usize| {
                self.values(*other).and_then(|values| values.text("id")).is_some_and(|id| {
                    identity.texts("identity_ids").iter().any(|own| own.eq_ignore_ascii_case(&id))
                })
            };
            let by_id = (0..self.file.instances.len())
                .filter(|_| !identity.texts("identity_ids").is_empty())
                .filter(is_listed);
            for other in
                self.names.referred(index, "identity.0.identity_ids").into_iter().chain(by_id)
            {
                principals.extend(
                    self.values(other)
                        .and_then(|values| values.text("principal_id"))
                        .map(|id| id.to_lowercase()),
                );
                principals.push(self.instance(other).address.to_string());
            }
            let assigned: serde_json::Map<_, _> = identity
                .texts("identity_ids")
                .iter()
                .map(|id| (id.to_string(), json!({})))
                .collect();
            body["identity"] = json!({
                "type": identity.text("type"),
                "principalId": identity.text("principal_id"),
                "userAssignedIdentities": assigned,
            });
            if principals.len() == 1 && identity.text("type").is_some_and(|of| of == "UserAssigned")
            {
                principals.clear();
            }
        }
        body["location"] = json!(values.text("location"));
        unknown.sort();
        let name = Kind::split(&id).map_or("", |(.., name)| name).to_owned();
        let object = Object::read(json!({ "id": id, "properties": body })).unwrap_or(Object {
            kind,
            id,
            name,
            body,
        });
        let item = Item::new(object, self.origin(index));
        let sensitive = ["parameters", "policy_rule", "body"]
            .iter()
            .any(|attribute| values.is_sensitive(attribute));
        Item {
            is_declared: item.is_declared && !instance.is_data,
            unknown,
            principals,
            sensitive,
            ..item
        }
    }

    /// The properties, and the paths of those that are not known.
    fn azurerm_body(
        &self,
        index: usize,
        kind: Kind,
        values: &Values<'_>,
    ) -> (Value, Vec<Vec<String>>) {
        let (mut body, mut unknown) = (json!({}), Vec::new());
        let mut mark = |is_unknown: bool, property: &str| {
            unknown.extend(is_unknown.then(|| vec![property.to_owned()]))
        };
        for (attribute, property, is_json) in PROPERTIES {
            let own = self.values_for(index, attribute).unwrap_or(values);
            body[property] =
                if is_json { decoded(own, attribute) } else { json_of(own.get(attribute)) };
            mark(
                self.is_set_later(index, own, attribute)
                    && !matches!(attribute, "display_name" | "description"),
                property,
            );
        }
        let referring = [
            (Kind::Assignment, "policy_definition_id", "policyDefinitionId"),
            (Kind::Exemption, "policy_assignment_id", "policyAssignmentId"),
        ];
        for (_, attribute, property) in referring.into_iter().filter(|(own, ..)| *own == kind) {
            body[property] = json!(self.id_in(index, values, attribute, 0));
            mark(body[property].is_null(), property);
        }
        let switch = ["enforce", "enforcement_mode"]
            .into_iter()
            .find_map(|attribute| self.values_for(index, attribute)?.get(attribute));
        body["enforcementMode"] =
            json!(switch.map(|on| if on.is_true() { "Default" } else { "DoNotEnforce" }));
        mark(self.is_set_later(index, values, "enforce"), "enforcementMode");
        let blocks = |name: &str, convert: &dyn Fn(&Values<'_>) -> Value| {
            self.values_for(index, name)
                .unwrap_or(values)
                .blocks(name)
                .iter()
                .map(convert)
                .collect::<Value>()
        };
        body["overrides"] = blocks("overrides", &|block| {
            json!({
                "kind": "policyEffect",
                "value": block.text("value"),
                "selectors": selectors(block),
            })
        });
        body["resourceSelectors"] = blocks(
            "resource_selectors",
            &|block| json!({ "name": block.text("name"), "selectors": selectors(block) }),
        );
        body["nonComplianceMessages"] = blocks("non_compliance_message", &|block| {
            json!({
                "message": block.text("content"),
                "policyDefinitionReferenceId": block.text("policy_definition_reference_id"),
            })
        });
        for (attribute, property) in
            [("overrides", "overrides"), ("resource_selectors", "resourceSelectors")]
        {
            let is_open = |block: &Values<'_>| {
                block.is_unknown("value")
                    || block
                        .blocks("selectors")
                        .iter()
                        .any(|selector| selector.is_unknown("in") || selector.is_unknown("not_in"))
            };
            mark(
                values.has_unknown_items(attribute) || values.blocks(attribute).iter().any(is_open),
                property,
            );
        }
        let mut members = Vec::new();
        for (position, block) in values.blocks("policy_definition_reference").iter().enumerate() {
            let referred = || match self.names.referred(
                index,
                &format!("policy_definition_reference.{position}.policy_definition_id"),
            )[..]
            {
                [only] => self.azure_id(only, 0),
                _ => None,
            };
            let id = block.text("policy_definition_id").map(String::from).or_else(referred);
            mark(id.is_none() || block.is_unknown("parameter_values"), "policyDefinitions");
            members.push(json!({
                "policyDefinitionId": id,
                "policyDefinitionReferenceId": block.text("reference_id"),
                "definitionVersion": block.text("version"),
                "parameters": decoded(block, "parameter_values"),
            }));
        }
        mark(values.has_unknown_items("policy_definition_reference"), "policyDefinitions");
        body["policyDefinitions"] = members.into();
        unknown.dedup();
        body.as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(|_, value| !crate::policy::azure::is_blank(value)));
        self.see_through(index, &mut body, &mut unknown);
        (body, unknown)
    }

    fn azapi_body(&self, index: usize, values: &Values<'_>) -> (Value, Vec<Vec<String>>) {
        let values = self.values_for(index, "body").unwrap_or(values);
        let body = Some(get(&decoded(values, "body"), "properties").clone())
            .filter(Value::is_object)
            .unwrap_or(json!({}));
        let marks = json_of(values.unknown_marks("body"));
        let is_marked = |marks: &Value| marks.to_string().contains("true");
        let marked = |marks: &Value| {
            marks
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, inner)| is_marked(inner))
                .map(|(name, inner)| (name.clone(), inner.clone()))
                .collect::<Vec<_>>()
        };
        let properties = get(&marks, "properties");
        let mut unknown = Vec::new();
        if marks == true || properties == true {
            let all = [
                "policyRule",
                "policyDefinitions",
                "policyDefinitionId",
                "policyAssignmentId",
                "parameters",
                "enforcementMode",
                "notScopes",
                "overrides",
                "resourceSelectors",
            ];
            unknown.extend(all.map(|name| vec![name.to_owned()]));
        }
        for (name, inner) in marked(properties).into_iter().filter(|(name, _)| {
            !matches!(name.as_str(), "metadata" | "displayName" | "description")
        }) {
            if name == "parameters" && inner.is_object() {
                unknown.extend(
                    marked(&inner).into_iter().map(|(parameter, _)| vec![name.clone(), parameter]),
                );
            } else {
                unknown.push(vec![name]);
            }
        }
        (body, unknown)
    }

    fn grant(&self, index: usize, values: &Values<'_>) -> Grant {
        let body = get(&decoded(values, "body"), "properties").clone();
        let either = |attribute: &str, property: &str| {
            values
                .text(attribute)
                .map(String::from)
                .or(Some(text(&body, property).to_owned()).filter(|text| !text.is_empty()))
        };
        let is_azapi = self.instance(index).of == "azapi_resource";
        let attribute = if is_azapi { "body" } else { "principal_id" };
        let references = self.names.origins(index, attribute);
        let is_resource =
            |reference: &Reference<'_>| matches!(reference, Reference::Resource { .. });
        let holds_identity = |other: &usize| {
            matches!(self.azure_shape(*other), Some(Shape::Policy(Kind::Assignment) | Shape::Other))
        };
        let (linked, is_guess) = match self
            .names
            .referred(index, attribute)
            .into_iter()
            .filter(holds_identity)
            .collect::<Vec<_>>()[..]
        {
            _ if self.time() == Time::Before => (None, false),
            _ if let Some(address) = self.evaluated_principal(index) => (Some(address), false),
            [only] if references.iter().all(is_resource) => {
                let is_by_key = self.instance(only).index.is_some()
                    && references.iter().all(|reference| {
                        matches!(reference, Reference::Resource { index: None, .. })
                    });
                (Some(self.instance(only).address.to_string()), is_by_key)
            }
            _ => (None, false),
        };
        let known = either("principal_id", "principalId").map(|id| id.to_lowercase());
        // A definition with one role leaves no doubt which of its `role_definition_ids` is meant.
        let of_definition = || match self.names.referred(index, "role_definition_id")[..] {
            [only] => match items(
                get(get(&decoded(self.values(only)?, "policy_rule"), "then"), "details"),
                "roleDefinitionIds",
            ) {
                [role] => role.as_str().map(roles::guid),
                _ => None,
            },
            _ => None,
        };
        let by_name = || roles::named(&values.text("role_definition_name")?);
        Grant {
            is_guess: is_guess && known.is_none(),
            principal: known.or(linked),
            role: either("role_definition_id", "roleDefinitionId")
                .map(|id| roles::guid(&id))
                .or_else(by_name)
                .or_else(of_definition),
            scope: self
                .id_in(index, values, if is_azapi { "parent_id" } else { "scope" }, 0)
                .map(|id| scope::key(&id)),
            is_conditional: either("condition", "condition").is_some(),
        }
    }
}
