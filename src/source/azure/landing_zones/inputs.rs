//! Takes the inputs of the landing zones module from a Terraform plan, or from a variable file.

use std::path::Path;

use serde_json::{Value, json};

use super::replacements;
use super::settings::{Modification, Settings};
use crate::policy::azure::{entries, get, get_at, items, text, texts};
use crate::source::input::Input;
use crate::util::Problem;

/// The data source to which the module hands its inputs.
const DATA_SOURCE: &str = "alz_architecture";

pub fn is_variable_file(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// `settings`, with what it does not say taken from its `inputs`. A later file outranks an earlier.
pub fn completed(settings: &Settings) -> Result<Settings, Problem> {
    let mut settings = settings.clone();
    let mut sets = Vec::new();
    for path in settings.inputs.iter().rev() {
        let input = Input::read(path)?;
        let root: Value = if path.extension().is_some_and(|extension| extension == "tfvars") {
            hcl::from_str(&input.text).map_err(|error| {
                let cause = format!(
                    "not valid HCL ({})",
                    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
                );
                Problem::at(&input.label, cause, "check the file with `terraform fmt`")
            })?
        } else {
            input.parse()?
        };
        tracing::info!("{} gives inputs to the landing zones library", input.label);
        sets.extend(if is_variable_file(path) { vec![root] } else { in_plan(&root) });
    }
    replacements::fill(&mut sets);
    for values in &sets {
        // The accelerator keeps the module's inputs in one variable.
        take(get(values, "management_group_settings"), &mut settings);
        take(values, &mut settings);
    }
    Ok(settings)
}

/// The objects in a plan or state that may hold inputs, the most exact first.
fn in_plan(root: &Value) -> Vec<Value> {
    let is_data_source = |resource: &&Value| text(resource, "type") == DATA_SOURCE;
    let deferred = items(root, "resource_changes").iter().filter(is_data_source);
    let mut found: Vec<_> =
        deferred.map(|resource| get_at(resource, &["change", "after"]).clone()).collect();
    let mut modules = vec![
        get_at(root, &["prior_state", "values", "root_module"]),
        get_at(root, &["values", "root_module"]),
    ];
    while let Some(module) = modules.pop() {
        found.extend(
            items(module, "resources")
                .iter()
                .filter(is_data_source)
                .map(|resource| get(resource, "values").clone()),
        );
        modules.extend(items(module, "child_modules"));
    }
    let values_under = |holder: &Value, member: &str| -> Value {
        entries(holder).map(|(name, entry)| (name.clone(), get(entry, member).clone())).collect()
    };
    for (_, call) in entries(get_at(root, &["configuration", "root_module", "module_calls"])) {
        if !get_at(call, &["expressions", "architecture_name"]).is_null() {
            found.push(values_under(get(call, "expressions"), "constant_value"));
        }
    }
    let variables = values_under(get(root, "variables"), "value");
    // A plan that has nothing to do with the module may well have a variable called `location`.
    let own_names = [
        "architecture_name",
        "policy_default_values",
        "policy_assignments_to_modify",
        "management_group_settings",
    ];
    if !found.is_empty() || own_names.iter().any(|name| !get(&variables, name).is_null()) {
        found.push(variables);
    }
    found
}

/// Whether Terraform or the accelerator still has to fill in a part of a value.
pub fn is_unfilled(value: &Value) -> bool {
    // A plan has null for a value that is known only after apply.
    value.is_null() || value.to_string().contains("${")
}

fn take(values: &Value, settings: &mut Settings) {
    // The module and its data source have different names for some inputs.
    let first_text = |names: &[&str]| {
        let mut given =
            names.iter().map(|name| get(values, name)).filter(|value| !is_unfilled(value));
        given.find_map(Value::as_str).filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let is_data_source = !get(values, "root_management_group_id").is_null();
    let architecture = first_text(&[if is_data_source { "name" } else { "architecture_name" }]);
    settings.architecture = settings.architecture.take().or(architecture);
    settings.parent =
        settings.parent.take().or(first_text(&["root_management_group_id", "parent_resource_id"]));
    settings.location = settings.location.take().or(first_text(&["location"]));
    for name in [
        "default_non_compliance_message_settings",
        "policy_assignment_non_compliance_message_settings",
    ] {
        let message = get_at(values, &[name, "default_message"]).as_str().map(str::to_owned);
        settings.default_message = settings.default_message.take().or(message);
    }
    for (name, value) in entries(get(values, "policy_default_values")) {
        settings.defaults.entry(name.clone()).or_insert_with(|| decoded(value));
    }
    for (group, changes) in entries(get(values, "policy_assignments_to_modify")) {
        for (name, change) in entries(get(changes, "policy_assignments")) {
            settings
                .assignments
                .entry(format!("{group}/{name}"))
                .or_insert_with(|| modification(change));
        }
    }
    for (_, placement) in
        entries(get(values, "subscription_placement")).filter(|(_, one)| !is_unfilled(one))
    {
        let [id, group] = ["subscription_id", "management_group_name"]
            .map(|name| text(placement, name).to_owned());
        settings.subscriptions.entry(id).or_insert(group);
    }
}

/// The module takes a parameter's value as the JSON text `{"value": …}`, and the accelerator as it is.
fn decoded(given: &Value) -> Value {
    match given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok()) {
        Some(wrapped @ Value::Object(_)) => get(&wrapped, "value").clone(),
        _ => given.clone(),
    }
}

fn modification(change: &Value) -> Modification {
    let given = |name| Some(get(change, name).clone()).filter(|value| !value.is_null());
    let list = |name, convert: &dyn Fn(&Value) -> Value| {
        Some(get(change, name).as_array()?.iter().map(convert).collect())
    };
    let selectors = |holder: &Value, name| -> Value {
        let each = items(holder, name).iter().chain(items(holder, "selectors"));
        each.map(|one| json!({ "kind": get(one, "kind"), "in": get(one, "in"), "notIn": get(one, "not_in") })).collect()
    };
    let identities: Value = texts(change, "identity_ids").map(|id| (id, json!({}))).collect();
    Modification {
        parameters: entries(get(change, "parameters"))
            .map(|(name, value)| (name.clone(), decoded(value)))
            .collect(),
        enforcement_mode: given("enforcement_mode"),
        not_scopes: given("not_scopes"),
        overrides: list(
            "overrides",
            &|one| json!({ "kind": get(one, "kind"), "value": get(one, "value"), "selectors": selectors(one, "override_selectors") }),
        ),
        resource_selectors: list(
            "resource_selectors",
            &|one| json!({ "name": get(one, "name"), "selectors": selectors(one, "resource_selector_selectors") }),
        ),
        non_compliance_messages: list(
            "non_compliance_messages",
            &|one| json!({ "message": get(one, "message"), "policyDefinitionReferenceId": get(one, "policy_definition_reference_id") }),
        ),
        identity: given("identity").map(
            |identity_type| json!({ "type": identity_type, "userAssignedIdentities": identities }),
        ),
        creation_enabled: get(change, "creation_enabled").as_bool(),
    }
}
