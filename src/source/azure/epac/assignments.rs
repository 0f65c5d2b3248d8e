//! Expands the tree of an EPAC assignment file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::environment::{Environment, is_pattern};
use super::table;
use crate::inventory::Origin;
use crate::inventory::azure::{EffectRow, EffectTable, Item, path};
use crate::policy::azure::needs::Need;
use crate::policy::azure::{Kind, Object, entries, get, items, roles, scope, set, text};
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
        // EPAC deploys nothing below such a node, whatever the nodes further down say.
        if self.each("ignoreBranch").any(|is_ignored| is_ignored == true) {
            return Ok(Vec::new());
        }
        if self.last("scope").is_null() {
            return Err(self.problem("has no `scope`", "add `scope` to this node or to one above"));
        }
        let scopes: Vec<_> =
            self.each("scope").flat_map(|scopes| self.environment.texts_in(scopes)).collect();
        let mut entries = self.all_items("definitionEntryList");
        entries.extend(self.each("definitionEntry"));
        if entries.is_empty() {
            return Err(self.problem(
                "has no `definitionEntry`",
                "add `definitionEntry` to this node or to one above",
            ));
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
        let overrides = overrides.map(|one| only(one, &["kind", "value", "selectors"]));
        let mut messages = self.all_items("nonComplianceMessages");
        messages.extend(items(entry, "nonComplianceMessages"));
        let not_scopes = self.not_scopes(own_scope);
        let mut selectors = self.all_items("resourceSelectors");
        selectors.extend(items(entry, "resourceSelectors"));
        let selectors = selectors.into_iter().filter(is_for_entry);
        let selectors = selectors.map(|one| only(one, &["name", "selectors"]));
        let pins = [get(entry, "definitionVersion"), self.last("definitionVersion")];
        let arguments = parameters.iter().map(|(name, value)| (name, json!({ "value": value })));
        let mut body = json!({
            "displayName": self.naming(entry, "displayName"),
            "description": self.naming(entry, "description"),
            "policyDefinitionId": definition_id,
            "definitionVersion": pins.into_iter().find(|pin| !pin.is_null()),
            "enforcementMode": self.last("enforcementMode"),
            "parameters": arguments.collect::<Value>(),
            "notScopes": not_scopes,
            "overrides": overrides.collect::<Value>(),
            "resourceSelectors": selectors.collect::<Value>(),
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
        item.tooling.added_roles = Some(self.added_roles());
        item.has_placeholders = true;
        if not_scopes.iter().any(|excluded| is_pattern(excluded)) {
            item.unknown.push(path(&["notScopes"]));
        }
        item
    }

    /// The `additionalRoleAssignments`. One in another tenant is made through Azure Lighthouse,
    /// where it cannot be read, so it is left out.
    fn added_roles(&self) -> BTreeSet<Need> {
        let lists = self.each("additionalRoleAssignments");
        let grants = lists.flat_map(|list| self.environment.items_in(list));
        let each = grants.filter(|grant| get(grant, "crossTenant") != true).map(|grant| Need {
            scope: text(grant, "scope").to_owned(),
            role: roles::guid(text(grant, "roleDefinitionId")),
        });
        each.collect()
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
        let table =
            self.last("parameterFile").as_str().filter(|name| !walk::is_json(Path::new(name)));
        if let Some(name) = table {
            let file = self.find_file(name)?;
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
        // A node's JSON file outranks its own `parameters`, and a node further down outranks both.
        for node in &self.nodes {
            take(get(node, "parameters"));
            let name = text(node, "parameterFile");
            if walk::is_json(Path::new(name)) {
                let content = documents::root(&Input::read(&self.find_file(name)?)?)?;
                take(content.get("parameters").unwrap_or(&content));
            }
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

/// The members of `holder` that have these names.
fn only(holder: &Value, names: &[&str]) -> Value {
    names.iter().map(|&name| (name, get(holder, name).clone())).collect()
}

/// Until the initiative is known, the table stands in the overrides with the definitions' names in
/// place of reference ids. Two checkouts then agree exactly where their tables do.
fn take_effects(item: &mut Item, table: EffectTable) {
    let mut rows = table.rows.clone();
    rows.sort_by_cached_key(|row| {
        (row.effect.to_lowercase(), row.definition.clone(), row.reference_id.clone())
    });
    let stand_ins = rows.chunk_by(|a, b| a.effect.eq_ignore_ascii_case(&b.effect)).map(|rows| {
        let names = rows.iter().map(|row| format!("{}{}", row.definition, row.reference_id));
        let selector =
            json!({ "kind": "policyDefinitionReferenceId", "in": names.collect::<Value>() });
        json!({ "kind": "policyEffect", "value": rows[0].effect, "selectors": [selector] })
    });
    item.object.set(&["overrides"], stand_ins.collect());
    item.unknown.push(path(&["overrides"]));
    item.tooling.derived.push(path(&["nonComplianceMessages"]));
    item.tooling.effects = Some(table);
}
