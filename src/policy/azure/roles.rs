//! The roles that an assignment's remediation needs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::expression::is_expression;
use super::resolve::Member;
use super::{Object, get, is_blank, items, text};

/// The built-in roles that policies mostly list. Terraform may give a role only by name.
const BUILT_IN: [(&str, &str); 20] = [
    ("8e3af657-a8ff-443c-a75c-2fe8c4bcb635", "Owner"),
    ("b24988ac-6180-42a0-ab88-20f7382dd24c", "Contributor"),
    ("acdd72a7-3385-48ef-bd42-f606fba81ae7", "Reader"),
    ("18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", "User Access Administrator"),
    ("749f88d5-cbae-40b8-bcfc-e573ddc772fa", "Monitoring Contributor"),
    ("92aaf0da-9dab-42b6-94a3-d43ce8d16293", "Log Analytics Contributor"),
    ("4d97b98b-1d4f-4787-a291-c67834d212e7", "Network Contributor"),
    ("b12aa53e-6015-4669-85d0-8515ebb3ae7f", "Private DNS Zone Contributor"),
    ("9980e02c-c2be-4d73-94e8-173b1dc7cf3c", "Virtual Machine Contributor"),
    ("fb1c8493-542b-48eb-b624-b4c8fea62acd", "Security Admin"),
    ("056cd41c-7e88-42e1-933e-88ba6a50c9c3", "SQL Security Manager"),
    ("9b7fa17d-e63e-47b0-bb0a-15c516ac86ec", "SQL DB Contributor"),
    ("17d1049b-9a84-46fb-8f53-869881c3d3ab", "Storage Account Contributor"),
    ("5e467623-bb1f-42f4-a55d-6e525e11384b", "Backup Contributor"),
    ("4a9ae827-6dc8-4573-8ac7-8239d42aa03f", "Tag Contributor"),
    ("f25e0fa2-a7c8-4377-a976-54943a77a395", "Key Vault Contributor"),
    ("f1a07417-d97a-45cb-824c-7a7467783830", "Managed Identity Operator"),
    ("e40ec5ca-96e0-45a2-b4ff-59039f2c2b59", "Managed Identity Contributor"),
    ("cd570a14-e51a-42ad-bac8-bafd67325302", "Azure Connected Machine Resource Administrator"),
    ("de139f84-1756-47ae-9be6-808fbbe84772", "Website Contributor"),
];

/// What the landing zones library puts where a subscription is still to be given.
pub const NO_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

/// Read under a subscription, a role's id gains a prefix, so only its end counts.
pub fn guid(id: &str) -> String {
    id.trim_end_matches('/').rsplit('/').next().unwrap_or(id).to_lowercase()
}

pub fn named(name: &str) -> Option<String> {
    BUILT_IN
        .iter()
        .find(|(_, own)| own.eq_ignore_ascii_case(name))
        .map(|(guid, _)| (*guid).to_owned())
}

pub fn name(guid: &str) -> &str {
    BUILT_IN.iter().find(|(own, _)| *own == guid).map_or(guid, |(_, name)| name)
}

pub(super) fn listed(member: &Member<'_>) -> BTreeSet<String> {
    let ids = member.resolve(get(get(member.then(), "details"), "roleDefinitionIds"));
    ids.as_array().into_iter().flatten().filter_map(Value::as_str).map(guid).collect()
}

/// The principals that an assignment's identity names, in lower case.
pub fn principals(assignment: &Object) -> Vec<String> {
    let identity = assignment.get("identity");
    let assigned = get(identity, "userAssignedIdentities")
        .as_object()
        .into_iter()
        .flat_map(|identities| identities.values());
    assigned
        .chain([identity])
        .map(|holder| text(holder, "principalId").to_lowercase())
        .filter(|id| !id.is_empty())
        .collect()
}

#[derive(Default)]
pub struct Needs {
    /// The scope as written, and the role.
    pub grants: BTreeSet<(String, String)>,
    /// Why there may be more.
    pub unknown: BTreeSet<String>,
    /// The definitions that are not at hand.
    pub unread: BTreeSet<String>,
    /// The parameters that name a resource, and are empty.
    pub empty: BTreeSet<String>,
}

/// A role matters only where the resolved effect remediates. That it is not enforced makes no
/// difference, since remediation can still be started by hand.
pub fn needs(assignment: &Object, members: &[Member<'_>]) -> Needs {
    let mut needs = Needs::default();
    for member in members {
        let effects: Vec<_> = [false, true]
            .into_iter()
            .flat_map(|last_wins| member.effects(Some(assignment), last_wins))
            .map(|(effect, _)| effect)
            .collect();
        let Some(definition) = member.definition else {
            needs.unread.extend((!effects.is_empty()).then(|| member.id.to_owned()));
            continue;
        };
        let roles = listed(member);
        if !effects.iter().any(|effect| effect.remediates()) {
            let may_remediate =
                !roles.is_empty() && effects.iter().any(|effect| is_expression(&effect.name));
            needs.unknown.extend(
                may_remediate.then(|| format!("the effect of {} is not known", member.name())),
            );
            continue;
        }
        let mut scopes = vec![assignment.scope().to_owned()];
        for (name, declaration) in definition.get("parameters").as_object().into_iter().flatten() {
            let metadata = get(declaration, "metadata");
            let value = member.parameters.get(&name.to_lowercase()).unwrap_or(&Value::Null);
            if value == ""
                && !is_blank(get(metadata, "strongType"))
                && get(declaration, "defaultValue") != ""
            {
                needs.empty.insert(format!("{name} of {}", member.name()));
            }
            let flag = get(metadata, "assignPermissions");
            let named = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .filter_map(Value::as_str);
            for scope in named.filter(|_| {
                flag == true || flag.as_str().is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
            }) {
                if is_expression(scope)
                    || (scope.contains(NO_SUBSCRIPTION) && !assignment.id.contains(NO_SUBSCRIPTION))
                {
                    needs.unknown.insert(format!("the resource that {name} names is not known"));
                } else if scope.starts_with('/') {
                    scopes.push(scope.trim_end_matches('/').to_owned());
                }
            }
        }
        needs.grants.extend(
            scopes.iter().flat_map(|scope| roles.iter().map(|role| (scope.clone(), role.clone()))),
        );
    }
    needs
}

/// The parameters of what an assignment assigns that have no default and are not given, or that
/// name a resource and are given empty.
pub fn lacking_parameters(assignment: &Object, assigned: &Object) -> Vec<String> {
    let declared = assigned
        .get("parameters")
        .as_object()
        .into_iter()
        .flatten()
        .filter(|_| !assignment.get("parameters").is_string());
    let lacking = declared.filter_map(|(name, declaration)| {
        match get(get(assignment.get("parameters"), name), "value") {
            Value::Null if get(declaration, "defaultValue").is_null() => {
                Some(format!("the required parameter {name} has no value"))
            }
            given
                if given == ""
                    && !is_blank(get(get(declaration, "metadata"), "strongType"))
                    && items(declaration, "allowedValues").is_empty() =>
            {
                Some(format!("the parameter {name} should name a resource, and is empty"))
            }
            _ => None,
        }
    });
    lacking.collect()
}
