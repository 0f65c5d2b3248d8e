//! An ARM object, kept as untyped JSON so that fields we do not know survive.

use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Definition,
    Initiative,
    Assignment,
    Exemption,
}

impl Kind {
    pub const ALL: [Self; 4] =
        [Self::Definition, Self::Initiative, Self::Assignment, Self::Exemption];

    /// The `kind` of its findings.
    pub fn name(self) -> &'static str {
        ["azure-definition", "azure-initiative", "azure-assignment", "azure-exemption"]
            [self as usize]
    }

    /// Its segment in an id.
    pub fn collection(self) -> &'static str {
        ["policyDefinitions", "policySetDefinitions", "policyAssignments", "policyExemptions"]
            [self as usize]
    }

    /// The property that only this kind has.
    fn sign(self) -> &'static str {
        ["policyRule", "policyDefinitions", "policyDefinitionId", "policyAssignmentId"]
            [self as usize]
    }

    pub fn id(self, scope: &str, name: &str) -> String {
        format!(
            "{}/providers/Microsoft.Authorization/{}/{name}",
            scope.trim_end_matches('/'),
            self.collection()
        )
    }

    /// The scope, kind and name in an id.
    pub fn split(id: &str) -> Option<(&str, Self, &str)> {
        let at = id.to_ascii_lowercase().rfind("/providers/microsoft.authorization/")?;
        let mut steps = id[at..].split('/').skip(3);
        let collection = steps.next()?;
        Some((
            &id[..at],
            Self::ALL
                .into_iter()
                .find(|kind| kind.collection().eq_ignore_ascii_case(collection))?,
            steps.next()?,
        ))
    }
}

/// What the service, the portal and deployment tools stamp on an object. Some hold e-mail addresses.
const STAMPS: [&str; 8] = [
    "createdBy",
    "createdOn",
    "updatedBy",
    "updatedOn",
    "lastSyncedToArgOn",
    "assignedBy",
    "parameterScopes",
    "pacOwnerId",
];
/// What stands beside `properties`, or around a flattened object, and says nothing of its meaning.
const ENVELOPE: [&str; 24] = [
    "id",
    "type",
    "name",
    "systemData",
    "sku",
    "apiVersion",
    "dependsOn",
    "$schema",
    "etag",
    "resourceGroup",
    "resourceId",
    "resourceName",
    "resourceType",
    "resourceGroupName",
    "subscriptionId",
    "tenantId",
    "policySetDefinitionId",
    "instanceId",
    "policyType",
    "versions",
    "latestDefinitionVersion",
    "provisioningState",
    "scope",
    "properties",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: Kind,
    /// Empty if the file does not say.
    pub id: String,
    pub name: String,
    /// Its properties, with `identity` and `location` among them.
    pub body: Value,
}

/// Azure ignores the case of member names.
pub fn get<'a>(value: &'a Value, name: &str) -> &'a Value {
    let members = value.as_object();
    let by_case = || {
        members?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, member)| member)
    };
    value.get(name).or_else(by_case).unwrap_or(&Value::Null)
}

/// A member's string, or nothing.
pub fn text<'a>(value: &'a Value, name: &str) -> &'a str {
    get(value, name).as_str().unwrap_or_default()
}

pub fn items<'a>(value: &'a Value, name: &str) -> &'a [Value] {
    get(value, name).as_array().map_or(&[], Vec::as_slice)
}

/// Outside parameter values, these all mean "absent".
pub fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

/// With member names in lower case and in order, and without blank members if `prunes`.
pub fn canonical(value: &Value, prunes: bool) -> Value {
    match value {
        Value::Object(members) => {
            let each = members
                .iter()
                .map(|(name, member)| (name.to_lowercase(), canonical(member, prunes)));
            let mut members: Map<_, _> =
                each.filter(|(_, member)| !(prunes && is_blank(member))).collect();
            members.sort_keys();
            members.into()
        }
        Value::Array(items) => items.iter().map(|item| canonical(item, prunes)).collect(),
        other => other.clone(),
    }
}

impl Object {
    /// Reads ARM's shape, the Azure CLI's flattened one, or a bare rule. `None` for anything else.
    pub fn read(mut value: Value) -> Option<Self> {
        if !get(&value, "if").is_null() && !get(&value, "then").is_null() {
            value = serde_json::json!({ "policyRule": value });
        }
        let is_among = |names: &[&str], name: &str| {
            names.iter().any(|listed| listed.eq_ignore_ascii_case(name))
        };
        let has_properties = get(&value, "properties").is_object();
        let properties = if has_properties { get(&value, "properties") } else { &value };
        let written_id = ["id", "resourceId"]
            .into_iter()
            .map(|name| text(&value, name))
            .find(|id| Kind::split(id).is_some())
            .unwrap_or_default();
        let by_sign = Kind::ALL.into_iter().find(|kind| !get(properties, kind.sign()).is_null());
        let kind = Kind::split(written_id).map(|(_, kind, _)| kind).or(by_sign)?;
        let name =
            Kind::split(written_id).map_or(text(&value, "name"), |(.., name)| name).to_owned();
        let scope =
            Kind::split(written_id).map(|(scope, ..)| scope).or(Some(text(properties, "scope"))
                .filter(|scope| !scope.is_empty() && !name.is_empty()));
        let id = scope.map(|scope| kind.id(scope, &name)).unwrap_or_default();

        let mut body = Map::new();
        for (key, member) in std::mem::take(value.as_object_mut()?) {
            match member {
                Value::Object(properties) if key.eq_ignore_ascii_case("properties") => {
                    body.extend(properties)
                }
                _ if !has_properties || is_among(&["identity", "location"], &key) => {
                    body.extend([(key, member)])
                }
                _ => {}
            }
        }
        // PowerShell repeats an object's own id under the name by which others refer to it.
        let own_id = match kind {
            Kind::Assignment => "policyAssignmentId",
            Kind::Definition => "policyDefinitionId",
            _ => "",
        };
        body.retain(|key, member| {
            !is_among(&ENVELOPE, key) && !key.eq_ignore_ascii_case(own_id) && !member.is_null()
        });
        for metadata in body
            .iter_mut()
            .filter(|(key, _)| key.eq_ignore_ascii_case("metadata"))
            .filter_map(|(_, metadata)| metadata.as_object_mut())
        {
            metadata.retain(|key, _| !is_among(&STAMPS, key));
        }
        Some(Self { kind, id, name, body: body.into() })
    }

    pub fn get(&self, name: &str) -> &Value {
        get(&self.body, name)
    }

    /// Replaces the member at `path`, however it is spelled. Null removes it.
    pub fn set(&mut self, path: &[&str], new: Value) {
        let Some((last, outer)) = path.split_last() else { return };
        let mut holder = &mut self.body;
        for name in outer {
            let key = holder
                .as_object()
                .and_then(|members| members.keys().find(|key| key.eq_ignore_ascii_case(name)))
                .map_or(*name, String::as_str)
                .to_owned();
            if !holder[&key].is_object() {
                holder[&key] = Map::new().into();
            }
            holder = &mut holder[key];
        }
        if let Some(members) = holder.as_object_mut() {
            members.retain(|key, _| !key.eq_ignore_ascii_case(last));
            members.extend((!new.is_null()).then(|| ((*last).to_owned(), new)));
        }
    }

    pub fn key(&self) -> String {
        self.id.to_lowercase()
    }

    pub fn scope(&self) -> &str {
        Kind::split(&self.id).map_or("", |(scope, ..)| scope)
    }

    pub fn is_built_in(&self) -> bool {
        !self.id.is_empty() && self.scope().is_empty()
    }

    pub fn version(&self) -> &str {
        Some(text(&self.body, "version"))
            .filter(|version| !version.is_empty())
            .unwrap_or_else(|| text(self.get("metadata"), "version"))
    }

    /// The definitions that it refers to: id, and version or nothing.
    pub fn references(&self) -> impl Iterator<Item = (&str, &str)> {
        let holders = if self.kind == Kind::Assignment {
            std::slice::from_ref(&self.body)
        } else {
            items(&self.body, "policyDefinitions")
        };
        holders.iter().map(|holder| (text(holder, "policyDefinitionId"), version_in_force(holder)))
    }

    /// In ARM's shape.
    pub fn to_json(&self) -> Value {
        let mut properties = self.body.as_object().cloned().unwrap_or_default();
        let mut object = Map::new();
        let own_type = format!("Microsoft.Authorization/{}", self.kind.collection());
        object.extend(
            [("id", &self.id), ("type", &own_type), ("name", &self.name)]
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, text)| (key.to_owned(), text.clone().into())),
        );
        object.extend(
            ["identity", "location"]
                .into_iter()
                .filter_map(|key| properties.shift_remove_entry(key)),
        );
        object.insert("properties".to_owned(), properties.into());
        object.into()
    }
}

/// Of an assignment, or of an initiative's member.
pub fn version_in_force(holder: &Value) -> &str {
    Some(text(holder, "effectiveDefinitionVersion"))
        .filter(|version| !version.is_empty())
        .unwrap_or_else(|| text(holder, "definitionVersion"))
}
