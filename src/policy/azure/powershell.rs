//! Rewrites what `Get-AzPolicy… | ConvertTo-Json` prints into the shape that ARM has.

use serde_json::{Map, Value, json};

use super::{get, is_blank, set, text};

/// Since Az 12, lists have their names in the singular.
const SINGULARS: [(&str, &str); 9] = [
    ("NotScope", "notScopes"),
    ("Parameter", "parameters"),
    ("NonComplianceMessage", "nonComplianceMessages"),
    ("Override", "overrides"),
    ("ResourceSelector", "resourceSelectors"),
    ("Selector", "selectors"),
    ("PolicyDefinition", "policyDefinitions"),
    ("PolicyDefinitionGroup", "policyDefinitionGroups"),
    ("PolicyDefinitionReferenceId", "policyDefinitionReferenceIds"),
];
/// Since Az 12, the members of `identity` stand among the properties.
const IDENTITY: [(&str, &str); 4] = [
    ("IdentityType", "type"),
    ("IdentityPrincipalId", "principalId"),
    ("IdentityTenantId", "tenantId"),
    ("IdentityUserAssignedIdentity", "userAssignedIdentities"),
];

/// `body` is an object's properties. Those in ARM's shape stay as they are.
pub fn normalize(body: &mut Value) {
    let Some(members) = body.as_object_mut() else { return };
    members.retain(|name, _| !name.starts_with("SystemData"));
    pluralize(members);
    for list in ["overrides", "resourceSelectors"] {
        let entries = members.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for entry in entries.filter_map(Value::as_object_mut) {
            pluralize(entry);
            // The Azure CLI has the name that its Python SDK gives to `in`.
            let selectors = entry.get_mut("selectors").and_then(Value::as_array_mut);
            for selector in selectors.into_iter().flatten().filter_map(Value::as_object_mut) {
                if let Some(values) = selector.shift_remove("inProperty") {
                    selector.insert("in".to_owned(), values);
                }
            }
        }
    }
    for (flat, nested) in IDENTITY {
        let value = body.as_object_mut().and_then(|members| members.shift_remove(flat));
        if let Some(value) = value.filter(|value| !is_blank(value)) {
            set(body, &["identity", nested], value);
        }
    }
    // Before Az 12, the identity's type has another name, and the enforcement mode is a number.
    if let identity_type @ Value::String(_) = get(get(body, "identity"), "IdentityType").clone() {
        set(body, &["identity", "IdentityType"], Value::Null);
        set(body, &["identity", "type"], identity_type);
    }
    if let Value::Number(mode) = get(body, "enforcementMode") {
        let name = match mode.as_u64() {
            Some(0) => "Default".to_owned(),
            Some(1) => "DoNotEnforce".to_owned(),
            _ => mode.to_string(),
        };
        set(body, &["enforcementMode"], name.into());
    }
    if let Some(time) = windows_time(text(body, "expiresOn")) {
        set(body, &["expiresOn"], json!(time.to_string()));
    }
}

fn pluralize(members: &mut Map<String, Value>) {
    for (singular, plural) in SINGULARS {
        if let Some(list) = members.shift_remove(singular) {
            members.insert(plural.to_owned(), list);
        }
    }
}

/// Windows PowerShell writes a time as `/Date(1893456000000)/`.
fn windows_time(text: &str) -> Option<jiff::Timestamp> {
    let milliseconds = text.strip_prefix("/Date(")?.strip_suffix(")/")?.parse().ok()?;
    jiff::Timestamp::from_millisecond(milliseconds).ok()
}
