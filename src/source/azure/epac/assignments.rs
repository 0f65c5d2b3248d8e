//! Expands the tree of an EPAC assignment file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::environment::{Environment, is_pattern};
use super::table;
use crate::inventory::Origin;
use crate::inventory::azure::{EffectRow, EffectTable, Item, path};
use crate::policy::azure::{Kind, Object, entries, get, items, scope, set, text};
use crate::source::azure::documents;
use crate::source::input::Input;
use crate::source::walk;
use crate::util::Problem;

/// The nodes from the root of the file to one leaf.
struct Branch<'a> {
    nodes: Vec<&'a Value>,
    environment: &'a Environment,
    file: &'a str,
}

/// What a `parameterFile` and the nodes give an assignment.
struct Inputs {
    parameters: Map<String, Value>,
    /// `None` if the file has no column of effects for the branch.
    effects: Option<Vec<EffectRow>>,
}

/// The assignments that a file makes in one environment.
pub fn expand(
    root: &Value,
    environment: &Environment,
    file: &str,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<Item>, Problem> {
    let mut items_made = Vec::new();
    let mut pending = vec![vec![root]];
    while let Some(nodes) = pending.pop() {
        match nodes.last().map(|node| items(node, "children")) {
            Some(children @ [_, ..]) => {
                pending.extend(children.iter().map(|child| [&nodes[..], &[child]].concat()))
            }
            _ => items_made.extend(Branch { nodes, environment, file }.assignments(warnings)?),
        }
    }
    Ok(items_made)
}

impl<'a> Branch<'a> {
    /// A member's values, from the root to the leaf.
    fn each(&self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.nodes.iter().map(move |node| get(node, name)).filter(|value| !value.is_null())
    }

    /// The value nearest to the leaf, or null.
    fn last(&self, name: &'a str) -> &'a Value {
        self.each(name).next_back().unwrap_or(&Value::Null)
    }

    /// The items of a list that each node may add to.
    fn all_items(&self, name: &'a str) -> Vec<&'a Value> {
        self.each(name).filter_map(Value::as_array).flatten().collect()
    }

    fn problem(&self, cause: &str, hint: &str) -> Problem {
        let trail: String = self.each("nodeName").filter_map(Value::as_str).collect();
        Problem::at(self.file, format!("the node {trail:?} {cause}"), hint)
    }

    fn assignments(&self, warnings: &mut BTreeSet<String>) -> Result<Vec<Item>, Problem> {
        if self.last("scope").is_null() {
            return Err(self.problem("has no `scope`", "give it or a node above it one"));
        }
        let scopes: Vec<_> =
            self.each("scope").flat_map(|scopes| self.environment.texts_in(scopes)).collect();
        let mut entries = self.all_items("definitionEntryList");
        entries.extend(self.each("definitionEntry"));
        if entries.is_empty() {
            return Err(self.problem("has no `definitionEntry`", "give it or a node above it one"));
        }
        if scopes.is_empty() {
            return Ok(Vec::new());
        }
        let Inputs { parameters, effects } = self.inputs()?;
        if effects.is_none() {
            let cause =
                "has effects that are not known, since its `parameterFile` has no column for them";
            warnings.insert(
                self.problem(cause, "check the columns, and the `parameterSelector`").to_string(),
            );
        }
        let (mut made, mut earlier_initiatives) = (Vec::new(), Vec::new());
        for entry in entries {
            let Some(id) = self.environment.definition_id(entry) else {
                return Err(self.problem(
                    "names no definition",
                    "give its entry a policyId, policyName, policySetId or policySetName",
                ));
            };
            if self.naming(entry, "name").is_empty() {
                return Err(
                    self.problem("has no assignment name", "add `assignment` with a `name`")
                );
            }
            let is_initiative = matches!(Kind::split(&id), Some((_, Kind::Initiative, _)));
            for own_scope in &scopes {
                let mut item = self.assignment(entry, &id, own_scope, &parameters);
                match &effects {
                    None => item.unknown.push(path(&["overrides"])),
                    Some(rows) if is_initiative && !rows.is_empty() => {
                        let table = EffectTable {
                            rows: rows.clone(),
                            earlier_initiatives: earlier_initiatives.clone(),
                        };
                        take_effects(&mut item, table);
                    }
                    Some(_) => {}
                }
                made.push(item);
            }
            if is_initiative {
                earlier_initiatives.push(id);
            }
        }
        Ok(made)
    }

    /// The name, display name or description. The nodes' parts are joined, and the entry's part
    /// goes in front unless it says `append`.
    fn naming(&self, entry: &Value, part: &str) -> String {
        let of_nodes: String = self.each("assignment").map(|naming| text(naming, part)).collect();
        let own = get(entry, "assignment");
        if get(own, "append") == true {
            of_nodes + text(own, part)
        } else {
            text(own, part).to_owned() + &of_nodes
        }
    }

    fn assignment(
        &self,
        entry: &Value,
        definition_id: &str,
        own_scope: &str,
        parameters: &Map<String, Value>,
    ) -> Item {
        let is_for_entry = |other: &&Value| {
            self.environment
                .definition_id(other)
                .is_none_or(|id| id.eq_ignore_ascii_case(definition_id))
        };
        let overrides = self.all_items("overrides").into_iter().filter(is_for_entry);
        let overrides = overrides.map(|one| json!({ "kind": get(one, "kind"), "value": get(one, "value"), "selectors": get(one, "selectors") }));
        let mut messages = self.all_items("nonComplianceMessages");
        messages.extend(items(entry, "nonComplianceMessages"));
        let not_scopes = self.not_scopes(own_scope);
        let is_ignored = self.last("ignoreBranch") == true;
        let pins = [get(entry, "definitionVersion"), self.last("definitionVersion")];
        let mut body = json!({
            "displayName": self.naming(entry, "displayName"),
            "description": self.naming(entry, "description"),
            "policyDefinitionId": definition_id,
            "definitionVersion": pins.into_iter().find(|pin| !pin.is_null()),
            "enforcementMode": if is_ignored { json!("DoNotEnforce") } else { self.last("enforcementMode").clone() },
            "parameters": parameters.iter().map(|(name, value)| (name.clone(), json!({ "value": value }))).collect::<Value>(),
            "notScopes": not_scopes,
            "overrides": overrides.collect::<Value>(),
            "resourceSelectors": self.all_items("resourceSelectors"),
            "nonComplianceMessages": messages,
        });
        // EPAC adds a system-assigned identity and its location where the definition lists roles.
        let mut derived = vec![path(&["location"])];
        let identity = match self.environment.value_in(self.last("userAssignedIdentity")) {
            Value::Array(choices) => {
                choices.iter().find(is_for_entry).map_or("", |choice| text(choice, "identity"))
            }
            one => one.as_str().unwrap_or_default(),
        };
        if identity.is_empty() {
            derived.push(path(&["identity"]));
        } else {
            body["identity"] =
                json!({ "type": "UserAssigned", "userAssignedIdentities": { identity: {} } });
        }
        let id = Kind::Assignment.id(own_scope, &self.naming(entry, "name"));
        let mut item = Item::new(Object::new(Kind::Assignment, &id, body), Origin::file(self.file));
        item.tooling.derived = derived;
        item.has_placeholders = true;
        if not_scopes.iter().any(|excluded| is_pattern(excluded)) {
            item.unknown.push(path(&["notScopes"]));
        }
        item
    }

    /// The excluded scopes, without those that the ids show to lie outside `own_scope`.
    fn not_scopes(&self, own_scope: &str) -> Vec<&'a str> {
        let lists = self.each("notScopes").chain(self.each("notScope"));
        let mut excluded: Vec<_> = lists.flat_map(|list| self.environment.texts_in(list)).collect();
        excluded.extend(self.environment.not_scopes.iter().map(String::as_str));
        let own = scope::key(own_scope);
        excluded.retain(|one| {
            let key = scope::key(one);
            key != own
                && (is_pattern(one) || scope::group(&own).is_some() || scope::is_within(&key, &own))
        });
        excluded
    }

    fn inputs(&self) -> Result<Inputs, Problem> {
        let mut parameters = json!({});
        let mut effects = Some(Vec::new());
        let mut take = |values: &Value| {
            for (name, value) in entries(values) {
                set(&mut parameters, &[name], value.clone());
            }
        };
        if let Some(name) = self.last("parameterFile").as_str() {
            let file = self.find_file(name)?;
            if walk::is_json(&file) {
                let content = documents::root(&Input::read(&file)?)?;
                take(content.get("parameters").unwrap_or(&content));
            } else {
                let selector = self.last("parameterSelector").as_str().unwrap_or_default();
                // Of two rows that set one parameter, the first counts.
                for row in table::rows(&file)?.iter().rev() {
                    let place = format!("{}, in the row of {}", file.display(), text(row, "name"));
                    take(&table::json_cell(text(row, &format!("{selector}Parameters")), &place)?);
                    let reference_id =
                        text(row, "referencePath").rsplit(['\\', '/']).next().unwrap_or_default();
                    match (get(row, &format!("{selector}Effect")), &mut effects) {
                        (Value::String(effect), _) if effect.is_empty() => {}
                        (Value::String(effect), Some(effects)) => effects.push(EffectRow {
                            definition: text(row, "name").to_owned(),
                            reference_id: reference_id.to_owned(),
                            effect: effect.clone(),
                        }),
                        _ => effects = None,
                    }
                }
            }
        }
        for values in self.each("parameters") {
            take(values);
        }
        Ok(Inputs { parameters: parameters.as_object().cloned().unwrap_or_default(), effects })
    }

    /// EPAC finds a parameter file by its name, anywhere below `policyAssignments`.
    fn find_file(&self, name: &str) -> Result<PathBuf, Problem> {
        let own = Path::new(self.file);
        if own.with_file_name(name).is_file() {
            return Ok(own.with_file_name(name));
        }
        if let Some(folder) = own.ancestors().find(|folder| folder.ends_with("policyAssignments"))
            && let Some((found, _)) =
                walk::all_files(folder)?.into_iter().find(|(path, _)| path.ends_with(name))
        {
            return Ok(found);
        }
        Err(self.problem(
            &format!("refers to {name}, which is not there"),
            "put the file beside this one",
        ))
    }
}

/// Until the initiative is known, the table stands in the overrides with the definitions' names in
/// place of reference ids. Two checkouts then agree exactly where their tables do.
fn take_effects(item: &mut Item, table: EffectTable) {
    let mut rows = table.rows.clone();
    rows.sort_by_cached_key(|row| {
        (row.effect.to_lowercase(), row.definition.clone(), row.reference_id.clone())
    });
    let stand_ins = rows.chunk_by(|a, b| a.effect.eq_ignore_ascii_case(&b.effect)).map(|rows| {
        let names: Vec<_> = rows.iter().map(|row| format!("{}{}", row.definition, row.reference_id)).collect();
        json!({ "kind": "policyEffect", "value": rows[0].effect, "selectors": [{ "kind": "policyDefinitionReferenceId", "in": names }] })
    });
    item.object.set(&["overrides"], stand_ins.collect());
    item.unknown.push(path(&["overrides"]));
    item.tooling.derived.push(path(&["nonComplianceMessages"]));
    item.tooling.effects = Some(table);
}
