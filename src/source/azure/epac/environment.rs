//! EPAC's environments, and the ids that its short names stand for in one.

use serde_json::Value;

use crate::policy::azure::{Kind, entries, get, items, set, text, texts};

#[derive(Clone, Default)]
pub struct Environment {
    pub name: String,
    /// The id of the scope that holds the custom definitions. It is empty if that is not known.
    pub root_scope: String,
    /// The scopes that every assignment leaves out.
    pub not_scopes: Vec<String>,
}

/// The members by which an entry names a definition by id, and those that name a custom one.
const BY_ID: [&str; 5] =
    ["policyId", "policySetId", "initiativeId", "policyDefinitionId", "policySetDefinitionId"];
const BY_NAME: [(&str, Kind); 5] = [
    ("policyName", Kind::Definition),
    ("policyDefinitionName", Kind::Definition),
    ("policySetName", Kind::Initiative),
    ("policySetDefinitionName", Kind::Initiative),
    ("initiativeName", Kind::Initiative),
];

impl Environment {
    /// The environments of `global-settings.jsonc`.
    pub fn all_in(settings: &Value) -> Vec<Self> {
        let each = items(settings, "pacEnvironments").iter().map(|entry| {
            let mut own = Self {
                name: text(entry, "pacSelector").to_owned(),
                root_scope: text(entry, "deploymentRootScope").to_owned(),
                not_scopes: texts(entry, "globalNotScopes").map(str::to_owned).collect(),
            };
            // Earlier releases of EPAC had one object for all environments.
            let shared = own.texts_in(get(settings, "globalNotScopes"));
            own.not_scopes.extend(shared.into_iter().map(str::to_owned));
            own
        });
        each.collect()
    }

    /// This environment's value in an object that has one for each, or else the one under `*`.
    pub fn value_in<'a>(&self, by_environment: &'a Value) -> &'a Value {
        match get(by_environment, &self.name) {
            Value::Null => get(by_environment, "*"),
            own => own,
        }
    }

    /// The items of this environment's list in such an object, and those of the list under `*`.
    /// A plain list is taken for every environment's.
    pub fn items_in<'a>(&self, by_environment: &'a Value) -> Vec<&'a Value> {
        if let Some(list) = by_environment.as_array() {
            return list.iter().collect();
        }
        let lists = entries(by_environment)
            .filter(|(name, _)| *name == "*" || name.eq_ignore_ascii_case(&self.name));
        let values = lists.flat_map(|(_, list)| {
            list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice)
        });
        values.collect()
    }

    /// The strings among those items.
    pub fn texts_in<'a>(&self, by_environment: &'a Value) -> Vec<&'a str> {
        self.items_in(by_environment).into_iter().filter_map(Value::as_str).collect()
    }

    /// The id of the definition or initiative that an entry names.
    pub fn definition_id(&self, entry: &Value) -> Option<String> {
        let given = |member| Some(text(entry, member)).filter(|value| !value.is_empty());
        let by_name = || {
            BY_NAME
                .iter()
                .find_map(|(member, kind)| Some(kind.id(&self.root_scope, given(member)?)))
        };
        BY_ID.into_iter().find_map(given).map(str::to_owned).or_else(by_name)
    }
}

/// Whether EPAC takes a scope as a pattern, which only the live tenant can resolve.
pub fn is_pattern(scope: &str) -> bool {
    scope.contains('*') || scope.to_lowercase().contains("/subscriptionspattern/")
}

/// Gives an id in `scope` to each member of an initiative that names a custom definition.
pub fn link_members(object: &mut Value, scope: &str) {
    let holder =
        if object.get("properties").is_some() { &mut object["properties"] } else { object };
    let members = holder
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(name, _)| name.eq_ignore_ascii_case("policyDefinitions"));
    for member in members.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        let name = text(member, "policyDefinitionName").to_owned();
        if !name.is_empty() {
            set(member, &["policyDefinitionName"], Value::Null);
            set(member, &["policyDefinitionId"], Kind::Definition.id(scope, &name).into());
        }
    }
}
