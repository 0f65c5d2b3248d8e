//! The roles that an assignment's identity needs for remediation.

use std::collections::BTreeSet;

use serde_json::Value;

use super::member::{Member, Winner};
use super::strings::is_expression;
use super::{Object, entries, get, get_at, is_blank, items, text};

/// What the landing zones library puts where a subscription is still to be given.
pub const NO_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

/// A role at a scope.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    /// The scope as it is written.
    pub scope: String,
    /// The role's GUID.
    pub role: String,
}

#[derive(Default)]
pub struct Needs {
    pub grants: BTreeSet<Need>,
    /// The grants that are needed if an effect which is not known turns out to remediate.
    pub possible: BTreeSet<Need>,
    /// Why more grants may be needed.
    pub unknown: BTreeSet<String>,
    /// The ids of the assigned definitions that no source holds.
    pub unread: BTreeSet<String>,
    /// The parameters that should name a resource and are empty.
    pub empty: BTreeSet<String>,
}

impl Needs {
    /// A role matters only where the resolved effect remediates. An assignment that is not
    /// enforced needs its roles too, since remediation can still be started by hand.
    pub fn of(assignment: &Object, members: &[Member<'_>]) -> Self {
        let mut needs = Self::default();
        for member in members {
            let effects: Vec<_> = [Winner::FirstOverride, Winner::LastOverride]
                .into_iter()
                .flat_map(|winner| member.effects(Some(assignment), winner))
                .map(|(effect, _)| effect)
                .collect();
            match member.definition {
                _ if effects.is_empty() => {}
                None => _ = needs.unread.insert(member.id.to_owned()),
                Some(definition) if effects.iter().any(|effect| effect.remediates()) => {
                    needs.add_member(assignment, member, definition);
                }
                Some(_) => {
                    let is_open = effects.iter().any(|effect| is_expression(&effect.name));
                    if is_open && !member.listed_roles().is_empty() {
                        let at_own_scope =
                            |role| Need { scope: assignment.scope().to_owned(), role };
                        needs.possible.extend(member.listed_roles().into_iter().map(at_own_scope));
                        needs
                            .unknown
                            .insert(format!("the effect of {} is not known", member.name()));
                    }
                }
            }
        }
        needs
    }

    fn add_member(&mut self, assignment: &Object, member: &Member<'_>, definition: &Object) {
        let mut scopes = vec![assignment.scope()];
        let written = written_values(member);
        for (name, declaration) in entries(definition.get("parameters")) {
            let value = member.parameters.get(&name.to_lowercase()).unwrap_or(&Value::Null);
            if value == "" && has_strong_type(declaration) && get(declaration, "defaultValue") != ""
            {
                self.empty.insert(format!("{name} of {}", member.name()));
            }
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for scope in values.iter().filter_map(Value::as_str) {
                // ARM also checks the identity's access to each resource that a deployment links to, and many
                // built-ins leave the flag out there.
                let names_resource =
                    is_resource_id(scope) || (is_expression(scope) && takes_resource(declaration));
                let is_linked = names_resource
                    && written.contains(&scope.trim_matches(['[', ']']).to_lowercase());
                if !assigns_permissions(declaration) && !is_linked {
                    continue;
                }
                let is_placeholder =
                    scope.contains(NO_SUBSCRIPTION) && !assignment.id.contains(NO_SUBSCRIPTION);
                if is_expression(scope) || is_placeholder {
                    self.unknown.insert(format!("the resource that {name} names is not known"));
                } else if scope.starts_with('/') {
                    scopes.push(scope.trim_end_matches('/'));
                }
            }
        }
        for role in member.listed_roles() {
            let at = |scope: &&str| Need { scope: (*scope).to_owned(), role: role.clone() };
            self.grants.extend(scopes.iter().map(at));
        }
    }
}

/// The text of all that a member's remediation passes to its deployment or writes, in lower case.
fn written_values(member: &Member<'_>) -> String {
    let details = get(member.then(), "details");
    let passed = get_at(details, &["deployment", "properties", "parameters"]);
    [passed, get(details, "operations")]
        .map(|part| member.resolve(part).to_string())
        .concat()
        .to_lowercase()
}

fn is_resource_id(text: &str) -> bool {
    let key = text.to_lowercase();
    key.starts_with("/subscriptions/")
        && key.contains("/resourcegroups/")
        && key.contains("/providers/")
}

/// Whether the portal offers resources as the parameter's values.
fn takes_resource(declaration: &Value) -> bool {
    let strong_type = text(get(declaration, "metadata"), "strongType");
    strong_type.contains('/') || strong_type.eq_ignore_ascii_case("omsWorkspace")
}

fn has_strong_type(declaration: &Value) -> bool {
    !is_blank(get_at(declaration, &["metadata", "strongType"]))
}

fn assigns_permissions(declaration: &Value) -> bool {
    let flag = get_at(declaration, &["metadata", "assignPermissions"]);
    flag == true || flag.as_str().is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
}

/// A warning for each parameter of `assigned` that has neither a default nor a value, and for each
/// that should name a resource and is given empty.
pub fn lacking_parameters(assignment: &Object, assigned: &Object) -> Vec<String> {
    let given = assignment.get("parameters");
    // A string stands for values that are all unknown.
    if given.is_string() {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    for (name, declaration) in entries(assigned.get("parameters")) {
        let value = get(get(given, name), "value");
        if value.is_null() && get(declaration, "defaultValue").is_null() {
            warnings.push(format!("the required parameter {name} has no value"));
        } else if value == ""
            && has_strong_type(declaration)
            && items(declaration, "allowedValues").is_empty()
        {
            warnings.push(format!("the parameter {name} should name a resource, and is empty"));
        }
    }
    warnings
}
