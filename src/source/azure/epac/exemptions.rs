//! Expands EPAC's exemptions. One entry may name a definition in place of an assignment, and then
//! makes an exemption for each assignment that has the definition.

use serde_json::{Value, json};

use super::environment::{Environment, is_pattern};
use super::table;
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, Item, path};
use crate::policy::azure::{Kind, Object, get, scope, text, texts};
use crate::util::Problem;

const COPIED: [&str; 6] = [
    "displayName",
    "description",
    "exemptionCategory",
    "expiresOn",
    "assignmentScopeValidation",
    "resourceSelectors",
];

/// A row of a CSV file, as an entry of a JSON file.
pub fn entry_of_row(mut row: Value, file: &str) -> Result<Value, Problem> {
    for list in ["scopes", "policyDefinitionReferenceIds"] {
        let parts: Value =
            text(&row, list).split('&').map(str::trim).filter(|part| !part.is_empty()).collect();
        row[list] = parts;
    }
    row["resourceSelectors"] = table::json_cell(text(&row, "resourceSelectors"), file)?;
    let named = text(&row, "assignmentReferenceId").to_owned();
    let (member, value) = match (Kind::split(&named), named.split_once('/')) {
        (Some((_, Kind::Assignment, _)), _) => ("policyAssignmentId", named.as_str()),
        (None, Some(("policyDefinitions", name))) => ("policyDefinitionName", name),
        (None, Some(("policySetDefinitions", name))) => ("policySetDefinitionName", name),
        _ => ("policyDefinitionId", named.as_str()),
    };
    row[member] = value.into();
    Ok(row)
}

/// One assignment that an entry exempts from.
struct Exempted {
    assignment_id: String,
    /// What EPAC adds to the entry's name.
    suffix: String,
    /// `None` if the members of the assigned initiative are not known.
    reference_ids: Option<Vec<String>>,
}

/// `inventory` has the assignments and initiatives of the entry's repository.
pub fn expand(
    entry: &Value,
    environment: &Environment,
    file: &str,
    inventory: &AzureInventory,
) -> Result<Vec<Item>, Problem> {
    let name = text(entry, "name");
    // A scope may follow a label and a colon.
    let scopes =
        texts(entry, "scopes").chain([text(entry, "scope")]).filter(|scope| !scope.is_empty());
    let scopes: Vec<_> =
        scopes.map(|scope| scope.split_once(':').map_or(scope, |(_, id)| id)).collect();
    let by_definition = environment.definition_id(entry);
    let assignment_id = text(entry, "policyAssignmentId");
    if name.is_empty() || scopes.is_empty() || (by_definition.is_none() && assignment_id.is_empty())
    {
        return Err(Problem::at(
            file,
            format!("the exemption {name:?} is not complete"),
            "give the exemption a name, a scope, and an assignment or definition",
        ));
    }
    let mut exempted = Vec::new();
    match &by_definition {
        Some(id) => exempted.extend(
            inventory
                .declared_assignments()
                .filter_map(|item| through_definition(entry, id, &item.object, inventory)),
        ),
        None => {
            let assignment = inventory.items.get(&assignment_id.to_lowercase());
            let initiative = assignment.and_then(|item| assigned(&item.object, inventory));
            exempted.push(Exempted {
                assignment_id: assignment_id.to_owned(),
                suffix: String::new(),
                reference_ids: listed_ids(entry, initiative),
            });
        }
    }
    // An entry that matches no assignment here may match one that is kept elsewhere.
    if let (Some(id), []) = (&by_definition, &exempted[..]) {
        exempted.push(Exempted {
            assignment_id: id.clone(),
            suffix: String::new(),
            reference_ids: None,
        });
    }
    let mut items = Vec::new();
    for own_scope in scopes {
        for one in &exempted {
            let assignment_scope = Kind::split(&one.assignment_id).map_or("", |(scope, ..)| scope);
            let is_below =
                inventory.ancestry(&scope::key(own_scope)).is_within(&scope::key(assignment_scope));
            if by_definition.is_some() && is_below == Some(false) && !is_pattern(own_scope) {
                continue;
            }
            let mut body: Value =
                COPIED.iter().map(|&name| (name, get(entry, name).clone())).collect();
            body["policyAssignmentId"] = one.assignment_id.clone().into();
            body["policyDefinitionReferenceIds"] = match &one.reference_ids {
                Some(ids) => json!(ids),
                None => texts(entry, "policyDefinitionReferenceIds")
                    .chain(by_definition.as_deref())
                    .collect(),
            };
            let id = Kind::Exemption.id(own_scope, &format!("{name}{}", one.suffix));
            let mut item = Item::new(Object::new(Kind::Exemption, &id, body), Origin::file(file));
            if one.reference_ids.is_none() {
                item.unknown.push(path(&["policyDefinitionReferenceIds"]));
                item.has_placeholders = true;
            }
            item.tooling.is_tentative = is_pattern(own_scope)
                || (by_definition.is_some() && (is_below.is_none() || one.reference_ids.is_none()));
            items.push(item);
        }
    }
    Ok(items)
}

fn assigned<'a>(assignment: &Object, inventory: &'a AzureInventory) -> Option<&'a Object> {
    Some(&inventory.definition(text(&assignment.body, "policyDefinitionId"), "")?.object)
}

/// The reference ids of the members of `initiative` whose definition has this name.
fn members_called(initiative: &Object, name: &str) -> Vec<String> {
    let members = initiative
        .referring_parts()
        .iter()
        .filter(|part| scope::name(text(part, "policyDefinitionId")).eq_ignore_ascii_case(name));
    members.map(|part| text(part, "policyDefinitionReferenceId").to_owned()).collect()
}

/// The entry's own reference ids. In that list, a definition's id stands for its members.
fn listed_ids(entry: &Value, initiative: Option<&Object>) -> Option<Vec<String>> {
    let mut ids = Vec::new();
    for listed in texts(entry, "policyDefinitionReferenceIds") {
        if listed.to_lowercase().contains("policydefinitions/") {
            ids.extend(members_called(initiative?, scope::name(listed)));
        } else {
            ids.push(listed.to_owned());
        }
    }
    Some(ids)
}

/// Returns `None` if `assignment` is known not to have the definition or initiative.
fn through_definition(
    entry: &Value,
    id: &str,
    assignment: &Object,
    inventory: &AzureInventory,
) -> Option<Exempted> {
    let assigned_id = text(&assignment.body, "policyDefinitionId");
    let initiative = assigned(assignment, inventory);
    let kinds = [id, assigned_id].map(|id| Kind::split(id).map(|(_, kind, _)| kind));
    let reference_ids = if assigned_id.eq_ignore_ascii_case(id) {
        listed_ids(entry, initiative)
    } else if kinds == [Some(Kind::Definition), Some(Kind::Initiative)] {
        initiative.map(|initiative| members_called(initiative, scope::name(id)))
    } else {
        return None;
    };
    if !assigned_id.eq_ignore_ascii_case(id) && reference_ids.as_ref().is_some_and(Vec::is_empty) {
        return None;
    }
    Some(Exempted {
        assignment_id: assignment.id.clone(),
        suffix: format!("-{}", assignment.name),
        reference_ids,
    })
}
