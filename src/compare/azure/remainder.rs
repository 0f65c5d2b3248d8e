//! Compares the properties that an object's rules do not account for. Properties that poldrift
//! does not know are among them, so that a new Azure feature is never passed over.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::decide::azure::Risk;
use crate::policy::azure::member::overrides_effect;
use crate::policy::azure::{
    Kind, Object, entries, get, get_at, items, messages, pruned, scope, text,
};
use crate::util::Pair;

/// The properties that the rules account for, and those that are only for people to read.
const UNDERSTOOD: [&str; 20] = [
    "policyrule",
    "mode",
    "policydefinitions",
    "policydefinitionid",
    "definitionversion",
    "effectivedefinitionversion",
    "notscopes",
    "resourceselectors",
    "policyassignmentid",
    "policydefinitionreferenceids",
    "expireson",
    "parameters",
    "overrides",
    "enforcementmode",
    "location",
    "displayname",
    "description",
    "metadata",
    "version",
    "policydefinitiongroups",
];
/// The other properties that are known to let nothing through.
const HARMLESS: [&str; 6] = [
    "identity",
    "location",
    "noncompliancemessages",
    "exemptioncategory",
    "parameters",
    "assignmentscopevalidation",
];
/// The same as [`UNDERSTOOD`], for a member of an initiative.
const UNDERSTOOD_IN_MEMBER: [&str; 7] = [
    "policydefinitionid",
    "policydefinitionreferenceid",
    "parameters",
    "groupnames",
    "definitionversion",
    "effectivedefinitionversion",
    "latestdefinitionversion",
];
/// Properties that hold a keyword, each with the keywords that need no comparing: its defaults, and
/// those that the rules account for.
const KEYWORDS: [(&str, &[&str]); 4] = [
    ("enforcementmode", &["default", "donotenforce", "enroll"]),
    ("assignmenttype", &["notspecified", "custom"]),
    ("assignmentscopevalidation", &["default"]),
    ("exemptioncategory", &[]),
];

/// A note for each such property that differs.
pub fn differences(objects: Pair<&Object>) -> Vec<(String, Risk)> {
    let [old, new] = objects.map(remainder);
    let names: BTreeSet<_> = entries(&old).chain(entries(&new)).map(|(name, _)| name).collect();
    let each = names.into_iter().filter(|name| old[name] != new[name]).map(|name| {
        let risk = if HARMLESS.contains(&name.as_str()) { Risk::Harmless } else { Risk::MayWeaken };
        (format!("{name} differs"), risk)
    });
    each.collect()
}

/// The remainder in one spelling.
fn remainder(object: &Object) -> Value {
    let body = &object.body;
    let mut rest = except(body, &UNDERSTOOD);
    for (name, understood) in KEYWORDS {
        let keyword = text(body, name).to_lowercase();
        rest[name] =
            if understood.contains(&keyword.as_str()) { Value::Null } else { keyword.into() };
    }
    rest["identity"] = identity(object);
    // Azure ignores the location of an assignment that has no identity.
    if object.has_identity() {
        rest["location"] = scope::location(text(body, "location")).into();
    }
    rest["overrides"] =
        items(body, "overrides").iter().filter(|entry| !overrides_effect(entry)).cloned().collect();
    rest["policyrule"] = except(object.get("policyRule"), &["if", "then"]);
    rest["noncompliancemessages"] = json!(messages::as_set(object.get("nonComplianceMessages")));
    let members = items(body, "policyDefinitions").iter();
    let members = members.map(|member| pruned(&except(member, &UNDERSTOOD_IN_MEMBER)));
    rest["policydefinitions"] = as_set(members.filter(|rest| *rest != json!({})));
    if object.kind != Kind::Assignment {
        let declared = entries(object.get("parameters"));
        rest["parameters"] = declared.map(|(name, one)| (name.clone(), declaration(one))).collect();
    }
    pruned(&rest)
}

/// The members of `holder` whose names are not among `known`.
fn except(holder: &Value, known: &[&str]) -> Value {
    let members = entries(holder).map(|(name, value)| (name.to_lowercase(), value.clone()));
    members.filter(|(name, _)| !known.contains(&name.as_str())).collect()
}

fn as_set(values: impl Iterator<Item = Value>) -> Value {
    let mut values: Vec<_> = values.collect();
    values.sort_by_cached_key(Value::to_string);
    values.dedup();
    values.into()
}

fn identity(object: &Object) -> Value {
    let identity = object.get("identity");
    let identity_type = object.has_identity().then(|| text(identity, "type").to_lowercase());
    let assigned = entries(get(identity, "userAssignedIdentities"));
    json!({ "type": identity_type, "assigned": as_set(assigned.map(|(id, _)| id.to_lowercase().into())) })
}

/// A parameter's declaration. The rules account for its default.
fn declaration(declaration: &Value) -> Value {
    let mut rest = except(declaration, &["defaultvalue", "metadata"]);
    rest["type"] = text(declaration, "type").to_lowercase().into();
    rest["assignpermissions"] =
        (get_at(declaration, &["metadata", "assignPermissions"]) == true).into();
    rest["required"] = get(declaration, "defaultValue").is_null().into();
    with_lists_as_sets(&pruned(&rest))
}

/// In a declaration, such as among its allowed values, the order of a list does not count.
fn with_lists_as_sets(value: &Value) -> Value {
    match value {
        Value::Array(items) => as_set(items.iter().map(with_lists_as_sets)),
        Value::Object(members) => members
            .iter()
            .map(|(name, member)| (name.clone(), with_lists_as_sets(member)))
            .collect(),
        other => other.clone(),
    }
}
