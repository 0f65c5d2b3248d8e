//! Turns EPAC's table of effects into overrides, once the initiative's members are known.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::inventory::azure::EffectTable;
use crate::policy::azure::member::{Library, Parameters, Winner, members};
use crate::policy::azure::{Object, scope, text};

/// The overrides that give each member of `assignment` its effect. Returns `None` if a source
/// lacks one of the initiatives.
pub fn overrides(table: &EffectTable, assignment: &Object, library: Library<'_>) -> Option<Value> {
    // The members borrow from `assignment`, which does not live as long as the library.
    let library = |id: &str, pin: &str| library(id, pin);
    let mut assigned_earlier = BTreeSet::new();
    for id in &table.earlier_initiatives {
        let references = library(id, "")?.references();
        assigned_earlier.extend(references.map(|(id, _)| scope::name(id).to_lowercase()));
    }
    library(text(&assignment.body, "policyDefinitionId"), "")?;
    let mut members_by_effect = BTreeMap::<_, Vec<_>>::new();
    for member in members(assignment, Parameters::new(), &library) {
        let row = table.rows.iter().find(|row| {
            row.definition.eq_ignore_ascii_case(member.name())
                && (row.reference_id.is_empty()
                    || row.reference_id.eq_ignore_ascii_case(member.reference_id))
        });
        let Some(row) = row else { continue };
        let mut effect = row.effect.to_lowercase();
        if assigned_earlier.contains(&member.name().to_lowercase()) {
            effect = audit_only(&effect).to_owned();
        }
        let own = member.effects(None, Winner::FirstOverride);
        if own.first().map_or("disabled", |(own, _)| &own.name) != effect {
            members_by_effect.entry(effect).or_default().push(member.reference_id);
        }
    }
    let each = members_by_effect.into_iter().map(|(effect, ids)| {
        json!({ "kind": "policyEffect", "value": effect, "selectors": [{ "kind": "policyDefinitionReferenceId", "in": ids }] })
    });
    Some(each.collect())
}

fn audit_only(effect: &str) -> &str {
    match effect {
        "append" | "modify" | "deny" => "audit",
        "deployifnotexists" => "auditifnotexists",
        "denyaction" => "disabled",
        other => other,
    }
}
