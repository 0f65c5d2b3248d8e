//! Definitions, initiatives, assignments and exemptions.

use serde_json::{Value, json};

use super::ids::{id_in, is_set_later, only_referred, own_id};
use super::shape::{decoded, is_azapi, json_of};
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::{Item, PropertyPath, path};
use crate::policy::azure::{Kind, Object, entries, get, get_at, is_blank, set};
use crate::source::terraform::plan::{InstanceId, Values};
use crate::source::terraform::stage::{PlanStage, StageReader};

/// The attributes that hold a property as it is, each with that property.
const PLAIN: [(&str, &str); 9] = [
    ("display_name", "displayName"),
    ("description", "description"),
    ("mode", "mode"),
    ("location", "location"),
    ("not_scopes", "notScopes"),
    ("definition_version", "definitionVersion"),
    ("exemption_category", "exemptionCategory"),
    ("expires_on", "expiresOn"),
    ("policy_definition_reference_ids", "policyDefinitionReferenceIds"),
];
/// The attributes that hold a property as JSON in a string.
const ENCODED: [(&str, &str); 2] = [("policy_rule", "policyRule"), ("parameters", "parameters")];
/// The properties that only people read, so that it does not matter if they are not known.
const FOR_PEOPLE: [&str; 3] = ["metadata", "displayName", "description"];
/// What is not known where all of an `azapi` body is not.
const MEANINGFUL: [&str; 9] = [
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
/// Where a rule keeps what it deploys.
const DEPLOYMENT: [&str; 3] = ["then", "details", "deployment"];

/// An object's properties, and the paths of those that are known only after apply.
struct Body {
    properties: Value,
    unknown: Vec<PropertyPath>,
}

impl Body {
    fn mark(&mut self, property: &str) {
        if !FOR_PEOPLE.contains(&property) && !self.unknown.contains(&path(&[property])) {
            self.unknown.push(path(&[property]));
        }
    }
}

pub fn item(plan: &StageReader<'_, '_>, id: InstanceId, kind: Kind, values: &Values<'_>) -> Item {
    let instance = plan.instance(id);
    let Body { mut properties, mut unknown } = if is_azapi(instance) {
        azapi_body(plan.values_for(id, "body").unwrap_or(values))
    } else {
        azurerm_body(plan, id, kind, values)
    };
    unknown.sort();
    let mut principals = vec![instance.address.to_string()];
    if let Some(identity) = values.blocks("identity").first() {
        let assigned: serde_json::Map<_, _> =
            identity.texts("identity_ids").iter().map(|id| (id.to_string(), json!({}))).collect();
        properties["identity"] = json!({
            "type": identity.text("type"),
            "principalId": identity.text("principal_id"),
            "userAssignedIdentities": assigned,
        });
        principals.extend(user_assigned_principals(plan, id, identity));
        if principals.len() == 1 && identity.text("type").is_some_and(|name| name == "UserAssigned")
        {
            principals.clear();
        }
    }
    properties["location"] = json!(values.text("location"));
    let own =
        own_id(plan, id).unwrap_or_else(|| kind.id(&format!("/{PLACEHOLDER}"), &instance.address));
    let own = Kind::split(&own).map_or(own.clone(), |(scope, kind, name)| kind.id(scope, name));
    let item = Item::new(Object::new(kind, &own, properties), plan.origin(id));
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

/// A user-assigned identity's principal is on that identity's own resource. Returns the principals'
/// ids where they are known, and the resources' addresses.
fn user_assigned_principals(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    identity: &Values<'_>,
) -> Vec<String> {
    let listed = identity.texts("identity_ids");
    let mut holders = plan.references.referred(id, "identity.0.identity_ids");
    if !listed.is_empty() {
        holders.extend(plan.file.mapped().map(|(other, _)| other).filter(|&other| {
            let known_id = plan.values(other).and_then(|values| values.text("id"));
            known_id.is_some_and(|known| listed.iter().any(|own| own.eq_ignore_ascii_case(&known)))
        }));
    }
    let mut principals = Vec::new();
    for holder in holders {
        principals.extend(
            plan.values(holder)
                .and_then(|values| values.text("principal_id"))
                .map(|id| id.to_lowercase()),
        );
        principals.push(plan.instance(holder).address.to_string());
    }
    principals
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

fn azurerm_body(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    kind: Kind,
    values: &Values<'_>,
) -> Body {
    let mut body = Body { properties: json!({}), unknown: Vec::new() };
    for pair @ (attribute, property) in PLAIN.into_iter().chain(ENCODED) {
        let own = plan.values_for(id, attribute).unwrap_or(values);
        body.properties[property] = if ENCODED.contains(&pair) {
            decoded(own, attribute)
        } else {
            json_of(own.get(attribute))
        };
        if is_set_later(plan, id, own, attribute) {
            body.mark(property);
        }
    }
    let referring = match kind {
        Kind::Assignment => Some("policy_definition_id"),
        Kind::Exemption => Some("policy_assignment_id"),
        Kind::Definition | Kind::Initiative => None,
    };
    if let Some(attribute) = referring {
        match id_in(plan, id, values, attribute) {
            Some(referred) => body.properties[kind.sign()] = referred.into(),
            None => body.mark(kind.sign()),
        }
    }
    let switch = ["enforce", "enforcement_mode"]
        .into_iter()
        .find_map(|attribute| plan.values_for(id, attribute)?.get(attribute));
    body.properties["enforcementMode"] =
        json!(switch.map(|on| if on.is_true() { "Default" } else { "DoNotEnforce" }));
    if is_set_later(plan, id, values, "enforce") {
        body.mark("enforcementMode");
    }
    add_blocks(plan, id, values, &mut body);
    add_members(plan, id, values, &mut body);
    if let Value::Object(members) = &mut body.properties {
        members.retain(|_, value| !is_blank(value));
    }
    see_through(plan, id, &mut body);
    body
}

/// Adds an assignment's overrides, resource selectors and messages.
fn add_blocks(plan: &StageReader<'_, '_>, id: InstanceId, values: &Values<'_>, body: &mut Body) {
    let converted = |name: &str, convert: &dyn Fn(&Values<'_>) -> Value| -> Value {
        plan.values_for(id, name).unwrap_or(values).blocks(name).iter().map(convert).collect()
    };
    body.properties["overrides"] = converted("overrides", &|block| {
        json!({
            "kind": block.text("kind").as_deref().unwrap_or("policyEffect"),
            "value": block.text("value"),
            "selectors": selectors(block),
        })
    });
    body.properties["resourceSelectors"] = converted(
        "resource_selectors",
        &|block| json!({ "name": block.text("name"), "selectors": selectors(block) }),
    );
    body.properties["nonComplianceMessages"] = converted("non_compliance_message", &|block| {
        json!({
            "message": block.text("content"),
            "policyDefinitionReferenceId": block.text("policy_definition_reference_id"),
        })
    });
    let is_open = |block: &Values<'_>| {
        let has_open_list =
            |selector: &Values<'_>| selector.is_unknown("in") || selector.is_unknown("not_in");
        block.is_unknown("value") || block.blocks("selectors").iter().any(has_open_list)
    };
    for (attribute, property) in
        [("overrides", "overrides"), ("resource_selectors", "resourceSelectors")]
    {
        if values.has_unknown_items(attribute) || values.blocks(attribute).iter().any(is_open) {
            body.mark(property);
        }
    }
}

/// Adds an initiative's members.
fn add_members(plan: &StageReader<'_, '_>, id: InstanceId, values: &Values<'_>, body: &mut Body) {
    const BLOCK: &str = "policy_definition_reference";
    let mut members = Vec::new();
    for (position, block) in values.blocks(BLOCK).iter().enumerate() {
        let referred = || {
            own_id(
                plan,
                only_referred(plan, id, &format!("{BLOCK}.{position}.policy_definition_id"))?,
            )
        };
        let definition_id = block.text("policy_definition_id").map(String::from).or_else(referred);
        if definition_id.is_none() || block.is_unknown("parameter_values") {
            body.mark("policyDefinitions");
        }
        members.push(json!({
            "policyDefinitionId": definition_id,
            "policyDefinitionReferenceId": block.text("reference_id"),
            "definitionVersion": block.text("version"),
            "parameters": decoded(block, "parameter_values"),
        }));
    }
    if values.has_unknown_items(BLOCK) {
        body.mark("policyDefinitions");
    }
    body.properties["policyDefinitions"] = members.into();
}

/// Fills in the JSON attributes from the `.tf` files, so that one unknown id does not hide them all.
fn see_through(plan: &StageReader<'_, '_>, id: InstanceId, body: &mut Body) {
    let has_placeholder = |value: &Value| value.to_string().contains(PLACEHOLDER);
    for (attribute, property) in ENCODED {
        if !body.unknown.contains(&path(&[property])) {
            continue;
        }
        let Some(Ok(evaluated)) = plan.evaluated(id, attribute) else { continue };
        let Some(Ok(whole @ Value::Object(_))) = evaluated.value.as_str().map(serde_json::from_str)
        else {
            continue;
        };
        body.unknown.retain(|path| *path != [property]);
        let mut rest = whole.clone();
        // In what a rule deploys, the id of a new resource is as good as known: it decides nothing.
        // Only the cloud, which may have the real id by now, cannot be held against it.
        if has_placeholder(get_at(&whole, &DEPLOYMENT)) {
            set(&mut rest, &DEPLOYMENT, Value::Null);
            if evaluated.gap.is_some() || plan.stage == PlanStage::Declared {
                body.unknown.push(path(&[&[property], &DEPLOYMENT[..]].concat()));
            }
        }
        let open = entries(&rest).filter(|(_, member)| has_placeholder(member));
        body.unknown.extend(open.map(|(name, _)| path(&[property, name])));
        body.properties[property] = whole;
    }
}

fn azapi_body(values: &Values<'_>) -> Body {
    let properties = match get(&decoded(values, "body"), "properties") {
        known @ Value::Object(_) => known.clone(),
        _ => json!({}),
    };
    let mut body = Body { properties, unknown: Vec::new() };
    let marks = json_of(values.unknown_marks("body"));
    if marks == true || get(&marks, "properties") == true {
        for property in MEANINGFUL {
            body.mark(property);
        }
    }
    let is_marked = |(_, marks): &(&String, &Value)| marks.to_string().contains("true");
    for (name, inner) in entries(get(&marks, "properties")).filter(is_marked) {
        if name == "parameters" && inner.is_object() {
            body.unknown.extend(
                entries(inner).filter(is_marked).map(|(parameter, _)| path(&[name, parameter])),
            );
        } else {
            body.mark(name);
        }
    }
    body
}
