//! The azurerm and azapi resources that are about Azure Policy, as ARM objects.

use serde_json::{Value, json};

use super::plan::{Instance, InstanceId, Referent, Time, Values};
use super::stage::StageReader;
use crate::inventory::Member;
use crate::inventory::azure::{AzureInventory, Grant, Item};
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

/// Whether an instance becomes part of the inventory, or has an id that such a one refers to.
pub fn is_mapped(instance: &Instance<'_>) -> bool {
    let name = &*instance.resource_type;
    let is_covered = name == "azapi_resource" || shape_by_name(name).is_some();
    let is_read = name.contains("policy_definition") || name == "azurerm_user_assigned_identity";
    is_covered && (!instance.is_data || is_read)
}

/// Says how a change takes a subscription out from under its policies without touching a policy.
pub fn escape(instance: &Instance<'_>) -> Option<String> {
    match &*instance.resource_type {
        "azurerm_management_group" => {
            instance.moving("management group", "parent_management_group_id").or_else(|| {
                let dropped = instance.dropped("subscription_ids");
                Some(format!("subscription {} leaves the management group", dropped.first()?))
            })
        }
        "azurerm_management_group_subscription_association" if instance.after.is_none() => {
            Some("the subscription leaves the management group".to_owned())
        }
        "azurerm_management_group_subscription_association" => {
            instance.moving("subscription", "management_group_id")
        }
        _ => None,
    }
}

/// The Azure objects that exist at one stage of a plan.
pub fn build(plan: &StageReader<'_, '_>) -> AzureInventory {
    let mut builder = AzureBuilder { plan, inventory: AzureInventory::default() };
    builder.add_all();
    builder.inventory
}

struct AzureBuilder<'f, 'a> {
    plan: &'f StageReader<'f, 'a>,
    inventory: AzureInventory,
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

impl AzureBuilder<'_, '_> {
    fn azure_shape(&self, instance_id: InstanceId) -> Option<Shape> {
        let instance = self.plan.instance(instance_id);
        if instance.resource_type != "azapi_resource" {
            return shape_by_name(&instance.resource_type);
        }
        let of = instance.naming_values(self.plan.time())?.text("type")?.to_lowercase();
        Some(match of.split('@').next()? {
            "microsoft.authorization/roleassignments" => Shape::Grant,
            "microsoft.management/managementgroups" => Shape::Group,
            other => Kind::split(&format!("/providers/{other}/x"))
                .map_or(Shape::Other, |(_, kind, _)| Shape::Policy(kind)),
        })
    }

    /// The subscription of a resource's provider.
    fn subscription(&self, instance_id: InstanceId) -> String {
        let configured =
            self.plan.file.provider_text(self.plan.instance(instance_id), "subscription_id");
        format!("/subscriptions/{}", configured.as_deref().unwrap_or(LATER))
    }

    /// A resource's id: as known, or built from its name.
    fn azure_id(&self, instance_id: InstanceId, depth: usize) -> Option<String> {
        let values = self.plan.instance(instance_id).naming_values(self.plan.time())?;
        let name = || values.text("name");
        let own_scope = || match SCOPE_ATTRIBUTES.iter().find(|attribute| {
            values.text(attribute).is_some() || self.is_set_later(instance_id, values, attribute)
        }) {
            Some(attribute) => self
                .id_in(instance_id, values, attribute, depth + 1)
                .map(|id| if id.starts_with('/') { id } else { scope::of_group(&id) }),
            None => Some(self.subscription(instance_id)),
        };
        match self.azure_shape(instance_id)? {
            _ if values.text("id").is_some() => values.text("id").map(String::from),
            _ if depth > MAX_DEPTH => None,
            Shape::Group => Some(scope::of_group(&name()?)),
            Shape::Policy(kind) => {
                Some(kind.id(&own_scope().unwrap_or_else(|| format!("/{LATER}")), &name()?))
            }
            _ if self.plan.instance(instance_id).resource_type == "azurerm_resource_group" => {
                Some(format!("{}/resourceGroups/{}", self.subscription(instance_id), name()?))
            }
            _ => None,
        }
    }

    /// Whether the configuration sets it to something unknown; the provider computes others.
    fn is_set_later(&self, instance_id: InstanceId, values: &Values<'_>, attribute: &str) -> bool {
        values.is_unknown(attribute)
            && self.plan.file.configuration.as_ref().is_none_or(|configuration| {
                configuration.names(self.plan.instance(instance_id), attribute)
            })
    }

    /// The id in an attribute, or that of the one resource which it refers to.
    fn id_in(
        &self,
        instance_id: InstanceId,
        values: &Values<'_>,
        attribute: &str,
        depth: usize,
    ) -> Option<String> {
        let evaluated =
            || self.plan.evaluated_text(instance_id, attribute).filter(|id| !id.contains(LATER));
        values.text(attribute).map(String::from).or_else(evaluated).or_else(|| {
            match self.plan.references.referred(instance_id, attribute)[..] {
                [only] => self.azure_id(only, depth),
                _ => None,
            }
        })
    }

    fn add_all(&mut self) {
        for (instance_id, _) in self.plan.file.mapped() {
            let (Some(shape), Some(values)) =
                (self.azure_shape(instance_id), self.plan.values(instance_id))
            else {
                continue;
            };
            let last = |id: String| id.rsplit('/').next().unwrap_or_default().to_owned();
            let id_in = |attribute| self.id_in(instance_id, values, attribute, 0).map(last);
            let mut members = Vec::new();
            match shape {
                Shape::Policy(kind) => {
                    let item = self.azure_item(instance_id, kind, values);
                    self.inventory.add(item);
                }
                Shape::Grant => {
                    let grant = self.grant(instance_id, values);
                    self.inventory.grants.insert(grant);
                }
                Shape::Group => {
                    let Some(id) = self.azure_id(instance_id, 0).map(last) else { continue };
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
            members.into_iter().for_each(|member| self.inventory.tree.place(member));
        }
    }

    fn azure_item(&self, instance_id: InstanceId, kind: Kind, values: &Values<'_>) -> Item {
        let instance = self.plan.instance(instance_id);
        let id = self
            .azure_id(instance_id, 0)
            .unwrap_or_else(|| kind.id(&format!("/{LATER}"), &instance.address));
        let (mut body, mut unknown) = if instance.resource_type == "azapi_resource" {
            self.azapi_body(instance_id, values)
        } else {
            self.azurerm_body(instance_id, kind, values)
        };
        let mut principals = vec![instance.address.to_string()];
        if let Some(identity) = values.blocks("identity").first() {
            // A user-assigned identity's principal is on that identity's own resource.
            let is_listed = |other: &InstanceId| {
                self.plan.values(*other).and_then(|values| values.text("id")).is_some_and(|id| {
                    identity.texts("identity_ids").iter().any(|own| own.eq_ignore_ascii_case(&id))
                })
            };
            let by_id = self
                .plan
                .file
                .mapped()
                .map(|(other, _)| other)
                .filter(|_| !identity.texts("identity_ids").is_empty())
                .filter(is_listed);
            for other in self
                .plan
                .references
                .referred(instance_id, "identity.0.identity_ids")
                .into_iter()
                .chain(by_id)
            {
                principals.extend(
                    self.plan
                        .values(other)
                        .and_then(|values| values.text("principal_id"))
                        .map(|id| id.to_lowercase()),
                );
                principals.push(self.plan.instance(other).address.to_string());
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
        let item = Item::new(object, self.plan.origin(instance_id));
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
        instance_id: InstanceId,
        kind: Kind,
        values: &Values<'_>,
    ) -> (Value, Vec<Vec<String>>) {
        let (mut body, mut unknown) = (json!({}), Vec::new());
        let mut mark = |is_unknown: bool, property: &str| {
            unknown.extend(is_unknown.then(|| vec![property.to_owned()]))
        };
        for (attribute, property, is_json) in PROPERTIES {
            let own = self.plan.values_for(instance_id, attribute).unwrap_or(values);
            body[property] =
                if is_json { decoded(own, attribute) } else { json_of(own.get(attribute)) };
            mark(
                self.is_set_later(instance_id, own, attribute)
                    && !matches!(attribute, "display_name" | "description"),
                property,
            );
        }
        let referring = [
            (Kind::Assignment, "policy_definition_id", "policyDefinitionId"),
            (Kind::Exemption, "policy_assignment_id", "policyAssignmentId"),
        ];
        for (_, attribute, property) in referring.into_iter().filter(|(own, ..)| *own == kind) {
            body[property] = json!(self.id_in(instance_id, values, attribute, 0));
            mark(body[property].is_null(), property);
        }
        let switch = ["enforce", "enforcement_mode"]
            .into_iter()
            .find_map(|attribute| self.plan.values_for(instance_id, attribute)?.get(attribute));
        body["enforcementMode"] =
            json!(switch.map(|on| if on.is_true() { "Default" } else { "DoNotEnforce" }));
        mark(self.is_set_later(instance_id, values, "enforce"), "enforcementMode");
        let blocks = |name: &str, convert: &dyn Fn(&Values<'_>) -> Value| {
            self.plan
                .values_for(instance_id, name)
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
            let referred = || match self.plan.references.referred(
                instance_id,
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
        self.see_through(instance_id, &mut body, &mut unknown);
        (body, unknown)
    }

    fn azapi_body(
        &self,
        instance_id: InstanceId,
        values: &Values<'_>,
    ) -> (Value, Vec<Vec<String>>) {
        let values = self.plan.values_for(instance_id, "body").unwrap_or(values);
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

    fn grant(&self, instance_id: InstanceId, values: &Values<'_>) -> Grant {
        let body = get(&decoded(values, "body"), "properties").clone();
        let either = |attribute: &str, property: &str| {
            values
                .text(attribute)
                .map(String::from)
                .or(Some(text(&body, property).to_owned()).filter(|text| !text.is_empty()))
        };
        let is_azapi = self.plan.instance(instance_id).resource_type == "azapi_resource";
        let attribute = if is_azapi { "body" } else { "principal_id" };
        let references = self.plan.references.referents(instance_id, attribute);
        let is_resource = |reference: &Referent<'_>| matches!(reference, Referent::Resource { .. });
        let holds_identity = |other: &InstanceId| {
            matches!(self.azure_shape(*other), Some(Shape::Policy(Kind::Assignment) | Shape::Other))
        };
        let (linked, is_guess) = match self
            .plan
            .references
            .referred(instance_id, attribute)
            .into_iter()
            .filter(holds_identity)
            .collect::<Vec<_>>()[..]
        {
            _ if self.plan.time() == Time::Before => (None, false),
            _ if let Some(address) = self.evaluated_principal(instance_id) => {
                (Some(address), false)
            }
            [only] if references.iter().all(is_resource) => {
                let is_by_key = self.plan.instance(only).key.is_some()
                    && references
                        .iter()
                        .all(|reference| matches!(reference, Referent::Resource { key: None, .. }));
                (Some(self.plan.instance(only).address.to_string()), is_by_key)
            }
            _ => (None, false),
        };
        let known = either("principal_id", "principalId").map(|id| id.to_lowercase());
        // A definition with one role leaves no doubt which of its `role_definition_ids` is meant.
        let of_definition =
            || match self.plan.references.referred(instance_id, "role_definition_id")[..] {
                [only] => match items(
                    get(get(&decoded(self.plan.values(only)?, "policy_rule"), "then"), "details"),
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
                .id_in(instance_id, values, if is_azapi { "parent_id" } else { "scope" }, 0)
                .map(|id| scope::key(&id)),
            is_conditional: either("condition", "condition").is_some(),
        }
    }

    /// Fills in an Azure object's JSON attributes. One unknown id then hides one parameter, not all.
    fn see_through(
        &self,
        instance_id: InstanceId,
        body: &mut Value,
        unknown: &mut Vec<Vec<String>>,
    ) {
        for (attribute, property) in [("parameters", "parameters"), ("policy_rule", "policyRule")] {
            let Some(at) = unknown.iter().position(|path| *path == [property]) else { continue };
            let evaluated = self.plan.evaluated(instance_id, attribute).and_then(Result::ok);
            let Some(Value::Object(members)) = evaluated
                .and_then(|evaluated| serde_json::from_str(evaluated.value.as_str()?).ok())
            else {
                continue;
            };
            let open = members.iter().filter(|(_, member)| member.to_string().contains(LATER));
            unknown.splice(
                at..=at,
                open.map(|(name, _)| vec![property.to_owned(), name.clone()]).collect::<Vec<_>>(),
            );
            body[property] = members.into();
        }
    }

    /// Who a grant is for: an id, or the resource whose identity it will be.
    fn evaluated_principal(&self, instance_id: InstanceId) -> Option<String> {
        let text = self.plan.evaluated_text(instance_id, "principal_id")?;
        let Some(name) = text.strip_suffix(LATER) else { return Some(text.to_lowercase()) };
        let holder = name.strip_suffix(".principal_id")?.trim_end_matches(".identity.0");
        Some(self.plan.instance(self.plan.source?.behind_placeholder(holder)?).address.to_string())
    }
}
