//! What the rows of the service table say of Terraform's types, and the attributes that their
//! functions read.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde_json::Value;

use crate::inventory::aws::{PLACEHOLDER, TargetType};
use crate::service::{Declares, Name, TerraformType};
use crate::source::terraform::plan::{Instance, Time, Values};

type Row = (TargetType, &'static TerraformType);

/// Every row's entry for a Terraform type.
pub fn of_type(name: &str) -> &'static [Row] {
    static BY_NAME: LazyLock<HashMap<&str, Vec<Row>>> = LazyLock::new(|| {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for target_type in TargetType::ALL {
            for entry in target_type.row().terraform {
                by_name.entry(entry.name).or_default().push((target_type, entry));
            }
        }
        by_name
    });
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// What a resource declares, and of which types of target.
pub fn of_instance(instance: &Instance<'_>) -> Vec<(TargetType, Declares)> {
    if instance.is_data {
        return Vec::new();
    }
    let rows = of_type(&instance.resource_type);
    let attributes = || instance.naming_values(Time::After).map(attributes).unwrap_or_default();
    let claimant =
        rows.iter().find(|(_, entry)| entry.only_if.is_some_and(|test| test(&attributes())));
    match claimant {
        Some((target_type, entry)) => vec![(*target_type, entry.declares)],
        None => {
            let untested = rows.iter().filter(|(_, entry)| entry.only_if.is_none());
            untested.map(|(target_type, entry)| (*target_type, entry.declares)).collect()
        }
    }
}

/// Whether each account or region has one target of this type, which nobody creates.
pub fn is_always_there(target_type: TargetType) -> bool {
    target_type.row().terraform.iter().any(|entry| {
        matches!(
            entry.declares,
            Declares::Policy { target: Name::Fixed(_), .. }
                | Declares::Openings { target: Name::Fixed(_), .. }
        )
    })
}

/// All attributes as JSON, with [`PLACEHOLDER`] for what is known only after apply.
pub fn attributes(values: &Values<'_>) -> Value {
    let names = values.known().map(|(name, _)| name).chain(values.unknown_names());
    Value::Object(names.map(|name| (name.to_owned(), attribute(values, name))).collect())
}

pub fn attribute(values: &Values<'_>, name: &str) -> Value {
    values.json(name, PLACEHOLDER)
}

/// The name, id or ARN that a resource gives. `None` while it is unknown.
pub fn name_text(name: Name, values: &Values<'_>) -> Option<String> {
    match name {
        Name::Attribute(attribute) => values.text(attribute).map(String::from),
        Name::Fixed(name) => Some(name.to_owned()),
        Name::Built(build, _) => {
            build(&attributes(values)).filter(|name| !name.contains(PLACEHOLDER))
        }
    }
}
