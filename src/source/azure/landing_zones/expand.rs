//! Places what each archetype lists in the management groups that have the archetype.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::library::{Document, Library, name_in};
use super::settings::Settings;
use super::{assignment, inputs};
use crate::inventory::azure::{AzureInventory, Item, RoleItem};
use crate::inventory::{Inventory, Origin};
use crate::policy::azure::roles::Role;
use crate::policy::azure::{Kind, Object, items, scope, set, text, texts};
use crate::util::Problem;
use crate::util::text::{nearest, some_of};

/// Each kind, with the suffix of its files. An archetype's list of them has an `s` added.
const SUFFIXES: [(Kind, &str); 3] = [
    (Kind::Definition, "policy_definition"),
    (Kind::Initiative, "policy_set_definition"),
    (Kind::Assignment, "policy_assignment"),
];

/// The documents that go into the groups, by group, kind and name.
type Placed<'a> = BTreeMap<(String, Kind, String), &'a Document>;

pub fn read(folders: &[&Path], written: &Settings) -> Result<Inventory, Problem> {
    let mut library = Library::default();
    for folder in written.libraries.iter().map(PathBuf::as_path).chain(folders.iter().copied()) {
        library.load(folder)?;
    }
    let settings = inputs::completed(written)?;
    let Document { content: architecture, file } =
        library.architecture(settings.architecture.as_deref())?;
    let groups = items(architecture, "management_groups");
    let lineages = lineages(groups, file, &settings)?;
    let (mut inventory, origin) = (AzureInventory::default(), Origin::file(file));
    let (mut placed, mut warnings) = (Placed::new(), Vec::new());
    for group in groups {
        let id = name_in(group, "id").unwrap_or_default();
        let parent = name_in(group, "parent_id")
            .or_else(|| settings.parent.clone())
            .filter(|parent| *parent != id);
        inventory.place(
            &scope::of_group(&id),
            text(group, "display_name"),
            parent.as_deref(),
            &origin,
        );
        // The module leaves a group that exists already where it is.
        if group.get("exists") == Some(&Value::Bool(true)) {
            inventory.placements.remove(&scope::key(&scope::of_group(&id)));
        }
        for archetype in texts(group, "archetypes") {
            for (kind, suffix) in SUFFIXES {
                for name in library.listed(archetype, &format!("{suffix}s"), file, 0)? {
                    let lacking =
                        || library.lacks(suffix, &name, &format!("the archetype {archetype:?}"));
                    let document = library.get(suffix, &name).ok_or_else(lacking)?;
                    placed.insert((id.clone(), kind, name), document);
                }
            }
            for name in library.listed(archetype, "role_definitions", file, 0)? {
                if let Some(document) = library.get("role_definition", &name)
                    && let Some(role) = Role::read(&document.content)
                {
                    let item =
                        RoleItem { role, origin: Origin::file(&document.file), is_declared: true };
                    inventory.roles.insert(format!("{id}/{name}"), item);
                } else {
                    warnings.push(format!("the role {name:?} of the archetype {archetype:?} is in no library, and is left out"));
                }
            }
        }
    }
    for (subscription, group) in &settings.subscriptions {
        inventory.place(&scope::of_subscription(subscription), "", Some(group), &origin);
    }
    check_settings(written, &library, &placed)?;
    for ((group, kind, name), Document { content, file }) in &placed {
        let Some(mut object) = Object::read(content.clone()).filter(|object| object.kind == *kind)
        else {
            return Err(Problem::about(
                file,
                format!("is not an {}", kind.name()),
                "check the file's `properties`",
            ));
        };
        object.name.clone_from(name);
        object.place(&scope::of_group(group));
        relocate(&mut object.body, &lineages[group], &placed);
        for member in object
            .body
            .get_mut("policyDefinitions")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            relocate(member, &lineages[group], &placed);
        }
        let mut item = Item::new(object, Origin::file(file));
        if *kind == Kind::Assignment {
            let modification = settings.assignments.get(&format!("{group}/{name}"));
            if modification.is_some_and(|modification| modification.creation_enabled == Some(false))
            {
                continue;
            }
            assignment::fill(&mut item, &library, &settings, modification);
        }
        inventory.add(item);
    }
    let is_placed = |key: &str| {
        key.split_once('/').is_some_and(|(group, name)| {
            placed.contains_key(&(group.to_owned(), Kind::Assignment, name.to_owned()))
        })
    };
    let idle: Vec<_> = settings.assignments.keys().filter(|key| !is_placed(key)).cloned().collect();
    if !idle.is_empty() {
        warnings.push(format!(
            "the inputs modify assignments that the library does not make: {}",
            some_of(&idle)
        ));
    }
    if !library.other_files.is_empty() {
        warnings.push(format!(
            "these files are in a landing zones library but no part of it, and are not compared: {}\n\
             hint: a library's files have names such as NAME.alz_policy_assignment.json",
            some_of(&library.other_files)
        ));
    }
    Ok(Inventory { azure: inventory, warnings, ..Inventory::default() })
}

/// Points a reference to a custom definition at the one of that name in the nearest group.
fn relocate(holder: &mut Value, lineage: &[String], placed: &Placed<'_>) {
    let Some((written_scope, kind, name)) = Kind::split(text(holder, "policyDefinitionId")) else {
        return;
    };
    let home =
        lineage.iter().find(|&group| placed.contains_key(&(group.clone(), kind, name.to_owned())));
    if let Some(home) = home
        && !written_scope.is_empty()
    {
        let id = kind.id(&scope::of_group(home), name);
        set(holder, &["policyDefinitionId"], id.into());
    }
}

/// Each group with itself and those above it, nearest first.
fn lineages(
    groups: &[Value],
    file: &str,
    settings: &Settings,
) -> Result<BTreeMap<String, Vec<String>>, Problem> {
    let mut parents = BTreeMap::new();
    for group in groups {
        let id = name_in(group, "id").ok_or_else(|| {
            Problem::at(file, "a management group has no `id`", "add an `id` to each group")
        })?;
        if parents.insert(id.clone(), name_in(group, "parent_id")).is_some() {
            return Err(Problem::at(
                file,
                format!("the management group {id:?} is listed twice"),
                "remove one",
            ));
        }
    }
    let mut lineages = BTreeMap::new();
    for id in parents.keys() {
        let (mut lineage, mut child) = (vec![id.clone()], id);
        while let Some(parent) = &parents[child] {
            if !parents.contains_key(parent) {
                if settings.parent.as_ref() == Some(parent) {
                    break;
                }
                let cause = format!("the parent {parent:?} of {child:?} is missing");
                return Err(Problem::at(
                    file,
                    cause,
                    "list the parent too, with `exists: true` if it is there already",
                ));
            }
            if lineage.contains(parent) {
                let cause = format!("the management groups {} form a cycle", lineage.join(", "));
                return Err(Problem::at(file, cause, "give one of them another parent"));
            }
            lineage.push(parent.clone());
            child = parent;
        }
        lineages.insert(id.clone(), lineage);
    }
    Ok(lineages)
}

/// Refuses a default or an assignment in the settings that the library does not have.
fn check_settings(
    settings: &Settings,
    library: &Library,
    placed: &Placed<'_>,
) -> Result<(), Problem> {
    let defaults: Vec<_> =
        library.fed_parameters.iter().map(|fed| fed.default_name.clone()).collect();
    let assignments = placed.keys().filter(|(_, kind, _)| *kind == Kind::Assignment);
    let assignments: Vec<_> =
        assignments.map(|(group, _, name)| format!("{group}/{name}")).collect();
    for (given, known, noun) in [
        (Vec::from_iter(settings.defaults.keys()), defaults, "default"),
        (Vec::from_iter(settings.assignments.keys()), assignments, "assignment"),
    ] {
        if let Some(name) = given.into_iter().find(|name| !known.contains(name)) {
            let hint = nearest(name, &known).map_or_else(
                || "check the name".to_owned(),
                |meant| format!("did you mean {meant:?}?"),
            );
            return Err(Problem::about(
                "[azure.landing_zones]",
                format!("gives the {noun} {name:?}, which the library does not have"),
                hint,
            ));
        }
    }
    Ok(())
}
