//! An ARM object, kept as untyped JSON so that fields we do not know survive.

use serde_json::{Map, Value};

use super::{entries, get, items, powershell, properties, set, text, version};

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

    /// The `kind` of the findings about such objects.
    pub fn name(self) -> &'static str {
        match self {
            Self::Definition => "azure-definition",
            Self::Initiative => "azure-initiative",
            Self::Assignment => "azure-assignment",
            Self::Exemption => "azure-exemption",
        }
    }

    /// The segment of an id that names the kind.
    pub fn collection(self) -> &'static str {
        match self {
            Self::Definition => "policyDefinitions",
            Self::Initiative => "policySetDefinitions",
            Self::Assignment => "policyAssignments",
            Self::Exemption => "policyExemptions",
        }
    }

    /// The property by which the kind is told where there is no id.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Definition => "policyRule",
            Self::Initiative => "policyDefinitions",
            Self::Assignment => "policyDefinitionId",
            Self::Exemption => "policyAssignmentId",
        }
    }

    /// Whether an assignment can assign such an object.
    pub fn is_assignable(self) -> bool {
        matches!(self, Self::Definition | Self::Initiative)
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
    /// The `scope` of a file that gives no name, and so has no id.
    stated_scope: String,
}

/// The properties that ARM keeps beside `properties`.
const BESIDE: [&str; 2] = ["identity", "location"];

fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|listed| listed.eq_ignore_ascii_case(name))
}

/// `properties` without the envelope, the stamps and the nulls.
fn meaningful(kind: Kind, properties: Value) -> Value {
    let Value::Object(mut body) = properties else { return Map::new().into() };
    // PowerShell repeats an object's own id under the name by which others refer to it.
    let own_id = match kind {
        Kind::Assignment => "policyAssignmentId",
        Kind::Definition => "policyDefinitionId",
        Kind::Initiative | Kind::Exemption => "",
    };
    body.retain(|name, member| {
        !is_among(&ENVELOPE, name) && !name.eq_ignore_ascii_case(own_id) && !member.is_null()
    });
    for (_, metadata) in body.iter_mut().filter(|(name, _)| name.eq_ignore_ascii_case("metadata")) {
        if let Value::Object(metadata) = metadata {
            metadata.retain(|name, _| !is_among(&STAMPS, name));
        }
    }
    body.into()
}

impl Object {
    /// An object with this id, which may be empty, and these properties.
    pub fn new(kind: Kind, id: &str, properties: Value) -> Self {
        let name = Kind::split(id).map_or("", |(.., name)| name).to_owned();
        let body = meaningful(kind, properties);
        Self { kind, id: id.to_owned(), name, body, stated_scope: String::new() }
    }

    /// Reads ARM's shape, the flattened ones of the Azure CLI and PowerShell, or a bare rule.
    /// Returns `None` for anything else.
    pub fn read(mut value: Value) -> Option<Self> {
        if !get(&value, "if").is_null() && !get(&value, "then").is_null() {
            value = serde_json::json!({ "policyRule": value });
        }
        let mut body = properties(&value).clone();
        if get(&value, "properties").is_object() {
            for (name, member) in entries(&value).filter(|(name, _)| is_among(&BESIDE, name)) {
                body[name] = member.clone();
            }
        }
        powershell::normalize(&mut body);
        let mut ids = ["id", "resourceId"].into_iter().map(|name| text(&value, name));
        if let Some((scope, kind, name)) = ids.find_map(Kind::split) {
            return Some(Self::new(kind, &kind.id(scope, name), body));
        }
        // A remediation, an enrollment or a compliance record also names an assignment.
        let own_type = text(&value, "type").to_lowercase();
        let is_of_type = |kind: &Kind| {
            !own_type.contains('/') || own_type.ends_with(&kind.collection().to_lowercase())
        };
        let mut kinds = Kind::ALL.into_iter().filter(is_of_type);
        let kind = kinds.find(|kind| !get(&body, kind.sign()).is_null())?;
        let (name, scope) = (text(&value, "name").to_owned(), text(&body, "scope").to_owned());
        Some(if name.is_empty() || scope.is_empty() {
            Self { name, stated_scope: scope, ..Self::new(kind, "", body) }
        } else {
            Self::new(kind, &kind.id(&scope, &name), body)
        })
    }

    /// Gives the object the id that its name has in `scope`.
    pub fn place(&mut self, scope: &str) {
        self.id = self.kind.id(scope, &self.name);
    }

    pub fn get(&self, name: &str) -> &Value {
        get(&self.body, name)
    }

    /// Replaces the member at `path`, however it is spelled. Null removes it.
    pub fn set(&mut self, path: &[impl AsRef<str>], new: Value) {
        set(&mut self.body, path, new);
    }

    /// The id in lower case, by which objects are looked up.
    pub fn key(&self) -> String {
        self.id.to_lowercase()
    }

    pub fn scope(&self) -> &str {
        Kind::split(&self.id).map_or(&self.stated_scope, |(scope, ..)| scope)
    }

    pub fn is_built_in(&self) -> bool {
        !self.id.is_empty() && self.scope().is_empty()
    }

    pub fn version(&self) -> &str {
        Some(text(&self.body, "version"))
            .filter(|version| !version.is_empty())
            .unwrap_or_else(|| text(self.get("metadata"), "version"))
    }

    /// The parts that refer to a definition: an assignment itself, or an initiative's members.
    pub fn referring_parts(&self) -> &[Value] {
        match self.kind {
            Kind::Assignment => std::slice::from_ref(&self.body),
            Kind::Initiative => items(&self.body, "policyDefinitions"),
            Kind::Definition | Kind::Exemption => &[],
        }
    }

    /// The id and the version pin of each definition that the object refers to.
    pub fn references(&self) -> impl Iterator<Item = (&str, &str)> {
        let parts = self.referring_parts().iter();
        parts.map(|part| (text(part, "policyDefinitionId"), version::in_force(part)))
    }

    pub fn has_identity(&self) -> bool {
        !matches!(text(self.get("identity"), "type").to_lowercase().as_str(), "" | "none")
    }

    /// The principals that an assignment's identity names, in lower case.
    pub fn principals(&self) -> Vec<String> {
        let identity = self.get("identity");
        let user_assigned = entries(get(identity, "userAssignedIdentities")).map(|(_, one)| one);
        let ids = user_assigned.chain([identity]).map(|holder| text(holder, "principalId"));
        ids.filter(|id| !id.is_empty()).map(str::to_lowercase).collect()
    }

    /// The object in ARM's shape.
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
        object.extend(BESIDE.into_iter().filter_map(|key| properties.shift_remove_entry(key)));
        object.insert("properties".to_owned(), properties.into());
        object.into()
    }
}
