//! ARM templates, which is also what Bicep compiles to.
//!
//! - The template's own expressions are evaluated with the *parameter file* beside it, and else
//!   with the defaults of its parameters. What cannot be evaluated stays *open*.
//! - A policy's expressions are escaped in a template, and lose one bracket here.
//!
//! For example, `main.json` has an assignment whose `enforcementMode` is `[parameters('mode')]`.
//! `main.parameters.json` gives `mode` a value. Without that file or a default, the mode is open.

mod deployment;
mod evaluator;
mod output;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde_json::Value;

use super::{Options, documents};
use crate::inventory::Origin;
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::strings::{each_string, is_expression};
use crate::policy::azure::{get, text};
use crate::source::input::Input;
use crate::util::Problem;
use deployment::Deployment;
use output::Output;

/// The JSON that the evaluation of one file may produce.
const MAX_BYTES: usize = 64 << 20;

fn is_of_arm(root: &Value) -> bool {
    ["contentVersion", "$schema"].iter().any(|name| !get(root, name).is_null())
}

pub fn is_template(root: &Value) -> bool {
    is_of_arm(root) && !get(root, "resources").is_null()
}

pub fn is_parameter_file(root: &Value) -> bool {
    !get(root, "contentVersion").is_null()
        && !is_template(root)
        && get(root, "parameters").is_object()
}

fn level(template: &Value) -> &'static str {
    const LEVELS: [(&str, &str); 3] = [
        ("tenantdeployment", "the tenant"),
        ("managementgroupdeployment", "a management group"),
        ("subscriptiondeployment", "a subscription"),
    ];
    let schema = text(template, "$schema").to_lowercase();
    let found = LEVELS.iter().find(|(sign, _)| schema.contains(sign));
    found.map_or("a resource group", |(_, level)| level)
}

/// The warning for a parameter file that no template reads.
pub fn unused_parameters(label: &str) -> Option<String> {
    let template = label.strip_suffix(".parameters.json").map(|stem| format!("{stem}.json"));
    if template.is_some_and(|path| Path::new(&path).is_file()) {
        return None;
    }
    Some(format!(
        "{label} is a parameter file that no template reads\n\
         hint: the template NAME.json reads NAME.parameters.json in its own folder"
    ))
}

/// The values in the parameter file beside the template at `label`.
fn arguments(label: &str) -> Result<Value, Problem> {
    let path = Path::new(label).with_extension("parameters.json");
    if !path.is_file() {
        return Ok(Value::Null);
    }
    let input = Input::read(&path)?;
    let root = documents::root(&input)?;
    if !is_parameter_file(&root) {
        return Ok(Value::Null);
    }
    tracing::info!("{} gives parameters to {label}", input.label);
    // ARM evaluates nothing in a parameter file.
    let mut arguments = get(&root, "parameters").clone();
    each_string(&mut arguments, &|text| {
        if is_expression(text) {
            text.insert(0, '[');
        }
    });
    Ok(arguments)
}

/// Adds what a template deploys. Returns the types of the resources that it passes over.
pub fn add(
    template: &Value,
    label: &str,
    options: &Options,
    inventory: &mut AzureInventory,
) -> Result<BTreeSet<String>, Problem> {
    let arguments = arguments(label)?;
    let mut hasher = DefaultHasher::new();
    (template, &arguments).hash(&mut hasher);
    let mut output = Output {
        inventory,
        origin: Origin::file(label),
        digest: format!("{:016x}", hasher.finish()),
        level: level(template),
        passed_over: BTreeSet::new(),
    };
    let (scope, bytes_left) = (options.scope.as_deref().unwrap_or_default(), Cell::new(MAX_BYTES));
    let deployment = Deployment::new(template, arguments, scope, options.edition, &bytes_left);
    deployment.deploy(template, &[], &mut output);
    if bytes_left.get() == 0 {
        let cause = format!("expands to more than {} MiB", MAX_BYTES >> 20);
        return Err(Problem::about(label, cause, "split the template, or shorten its loops"));
    }
    Ok(output.passed_over)
}
