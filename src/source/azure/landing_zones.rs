//! An Azure Landing Zones library, expanded to the objects that it deploys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::inventory::azure::{AzureInventory, Item};
use crate::inventory::{Member, Origin};
use crate::policy::azure::needs::NO_SUBSCRIPTION;
use crate::policy::azure::{Kind, Object, get, items, scope, text};
use crate::source::folder::files;
use crate::source::input::{Input, label};

/// Each kind, with its list in an archetype and the suffix of its files.
const LISTS: [(Kind, &str, &str); 3] = [
    (Kind::Definition, "policy_definitions", "policy_definition"),
    (Kind::Initiative, "policy_set_definitions", "policy_set_definition"),
    (Kind::Assignment, "policy_assignments", "policy_assignment"),
];
const MAX_OVERRIDE_DEPTH: usize = 32;

/// `[azure.landing_zones]`: what Terraform would give the library.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    architecture: Option<String>,
    /// The libraries that the source depends on.
    pub libraries: Vec<PathBuf>,
    /// The existing management group that the roots go under.
    parent: Option<String>,
    location: Option<String>,
    defaults: BTreeMap<String, Value>,
    /// By `group/assignment`.
    assignments: BTreeMap<String, Modification>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Modification {
    parameters: BTreeMap<String, Value>,
    enforcement_mode: Option<Value>,
    not_scopes: Option<Value>,
    overrides: Option<Value>,
    resource_selectors: Option<Value>,
    non_compliance_messages: Option<Value>,
    identity: Option<Value>,
}

/// `policy_assignment` for `x.alz_policy_assignment.json`.
fn suffix(path: &str) -> Option<String> {
    let name = path.rsplit('/').next()?.to_lowercase();
    Some(name.rsplit('.').nth(1)?.strip_prefix("alz_")?.to_owned())
}

pub fn is_library(path: &Path) -> bool {
    path.is_dir()
        && files(path)
            .is_ok_and(|files| files.iter().any(|(_, relative)| suffix(relative).is_some()))
}

/// A YAML number is a name too.
fn name_in(value: &Value, member: &str) -> Option<String> {
    Some(get(value, member))
        .filter(|name| !name.is_null())
        .map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned))
}

#[derive(Default)]
struct Library {
    /// By suffix and name: the content, and its file. A later library's replaces an earlier one's.
    documents: BTreeMap<(String, String), (Value, String)>,
    /// Each `default_name`, with the assignment and the parameter that it feeds.
    defaults: Vec<(String, String, String)>,
    folders: BTreeSet<PathBuf>,
    /// The libraries that are depended on and have to be given, by their path in the official repository.
    wanted: BTreeSet<String>,
    given: BTreeSet<String>,
}

impl Library {
    fn load(&mut self, folder: &Path) -> Result<()> {
        if !self.folders.insert(
            folder.canonicalize().map_err(|error| {
                anyhow!("cannot read the library {}: {error}", folder.display())
            })?,
        ) {
            return Ok(());
        }
        let mut found = Vec::new();
        for (path, relative) in files(folder)? {
            let Some(suffix) = suffix(&relative) else { continue };
            found.push((
                suffix,
                super::values(&Input::read(&path)?)?.pop().unwrap_or_default(),
                label(&path),
            ));
        }
        for (_, metadata, _) in found.iter().filter(|(suffix, ..)| suffix == "library_metadata") {
            self.given.insert(text(metadata, "path").to_owned());
            for dependency in items(metadata, "dependencies") {
                let local = Some(text(dependency, "custom_url"))
                    .filter(|url| !url.is_empty())
                    .map(|url| folder.join(url))
                    .filter(|path| path.is_dir());
                match local {
                    Some(path) => self.load(&path)?,
                    None => self.wanted.extend(
                        name_in(dependency, "path").or_else(|| name_in(dependency, "custom_url")),
                    ),
                }
            }
        }
        for (suffix, content, file) in found {
            for default in items(&content, "defaults") {
                for assignment in items(default, "policy_assignments") {
                    let parameters =
                        items(assignment, "parameter_names").iter().filter_map(Value::as_str);
                    self.defaults.extend(
                        parameters
                            .map(|name| {
                                [
                                    text(default, "default_name"),
                                    text(assignment, "policy_assignment_name"),
                                    name,
                                ]
                                .map(str::to_owned)
                                .into()
                            })
                            .collect::<Vec<(_, _, _)>>(),
                    );
                }
            }
            self.documents
                .extend(name_in(&content, "name").map(|name| ((suffix, name), (content, file))));
        }
        Ok(())
    }

    fn get(&self, suffix: &str, name: &str) -> Option<&(Value, String)> {
        self.documents.get(&(suffix.to_owned(), name.to_owned()))
    }

    fn names(&self, suffix: &str) -> Vec<&str> {
        self.documents
            .keys()
            .filter(|(own, _)| own == suffix)
            .map(|(_, name)| name.as_str())
            .collect()
    }

    fn lacks(&self, suffix: &str, name: &str, user: &str) -> anyhow::Error {
        let advice = match (
            self.wanted.difference(&self.given).next(),
            crate::util::text::nearest(name, self.names(suffix)),
        ) {
            (None, Some(meant)) => format!("did you mean {meant:?}?"),
            (wanted, _) => format!(
                "name the library that has it{} as another source, or under `libraries` in \
                 [azure.landing_zones]",
                wanted.map(|path| format!(" ({path})")).unwrap_or_default()
            ),
        };
        anyhow!(
            "{user} refers to the {} {name:?}, which is not there; {advice}",
            suffix.replace('_', " ")
        )
    }

    /// One list of an archetype. An override adds first, and then removes.
    fn listed(
        &self,
        archetype: &str,
        list: &str,
        user: &str,
        depth: usize,
    ) -> Result<BTreeSet<String>> {
        let names = |holder: &Value, list: &str| {
            items(holder, list)
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect::<BTreeSet<_>>()
        };
        ensure!(
            depth < MAX_OVERRIDE_DEPTH,
            "the archetype override {archetype:?} is based on itself; base it on another archetype"
        );
        let own_base = |(content, _): &&(Value, String)| {
            depth == 0 || text(content, "base_archetype") != archetype
        };
        match (
            self.get("archetype_override", archetype).filter(own_base),
            self.get("archetype_definition", archetype),
        ) {
            (Some((content, file)), _) => {
                let base = self.listed(text(content, "base_archetype"), list, file, depth + 1)?;
                Ok(&(&base | &names(content, &format!("{list}_to_add")))
                    - &names(content, &format!("{list}_to_remove")))
            }
            (None, Some((content, _))) => Ok(names(content, list)),
            (None, None) if archetype == "empty" => Ok(BTreeSet::new()),
            (None, None) => Err(self.lacks("archetype_definition", archetype, user)),
        }
    }

    fn architecture(&self, settings: &Settings) -> Result<&(Value, String)> {
        let names = self.names("architecture_definition");
        // The official architecture comes with the library that a custom one builds on.
        let own: Vec<_> =
            names.iter().copied().filter(|name| names.len() == 1 || *name != "alz").collect();
        let name = match (&settings.architecture, &own[..]) {
            (Some(name), _) => name,
            (None, [only]) => *only,
            (None, []) => bail!(
                "the library has no *.alz_architecture_definition file; add one, or name the \
                 library that has it as another source"
            ),
            (None, _) => bail!(
                "the library has the architectures {}; choose one with `architecture` in \
                 [azure.landing_zones]",
                names.join(", ")
            ),
        };
        self.get("architecture_definition", name)
            .ok_or_else(|| self.lacks("architecture_definition", name, "poldrift.toml"))
    }
}

/// Each group with those above it, nearest first.
fn lineages(
    groups: &[Value],
    file: &str,
    settings: &Settings,
) -> Result<BTreeMap<String, Vec<String>>> {
    let mut parents = BTreeMap::new();
    for group in groups {
        let id = name_in(group, "id")
            .ok_or_else(|| anyhow!("{file}: a management group has no `id`; give it one"))?;
        let parent = name_in(group, "parent_id").filter(|parent| {
            Some(parent) != settings.parent.as_ref()
                || groups.iter().any(|other| name_in(other, "id").as_ref() == Some(parent))
        });
        ensure!(
            parents.insert(id.clone(), parent).is_none(),
            "{file}: the management group {id:?} is listed twice; remove one"
        );
    }
    let each = parents.keys().map(|id| {
        let mut lineage = vec![id.clone()];
        while let Some((child, Some(parent))) =
            lineage.last().and_then(|last| parents.get_key_value(last))
        {
            ensure!(
                parents.contains_key(parent),
                "{file}: the parent {parent:?} of {child:?} is missing; list it, with `exists: \
                 true` if it is there already"
            );
            ensure!(
                !lineage.contains(parent),
                "{file}: the management groups {} form a cycle; give one of them another parent",
                lineage.join(", ")
            );
            lineage.push(parent.clone());
        }
        Ok((id.clone(), lineage))
    });
    each.collect()
}

pub fn expand(folders: &[&Path], settings: &Settings) -> Result<AzureInventory> {
    let mut library = Library::default();
    settings
        .libraries
        .iter()
        .map(PathBuf::as_path)
        .chain(folders.iter().copied())
        .try_for_each(|folder| library.load(folder))?;
    let (architecture, file) = library.architecture(settings)?;
    let groups = items(architecture, "management_groups");
    let lineages = lineages(groups, file, settings)?;
    let mut estate = AzureInventory::default();
    let mut placed = BTreeMap::<(String, Kind, String), &(Value, String)>::new();
    for group in groups {
        let id = name_in(group, "id").unwrap_or_default();
        let parent = name_in(group, "parent_id").or_else(|| settings.parent.clone());
        estate.tree.place(Member {
            id: id.clone(),
            name: text(group, "display_name").to_owned(),
            parent,
        });
        for (archetype, (kind, list, suffix)) in items(group, "archetypes")
            .iter()
            .filter_map(Value::as_str)
            .flat_map(|archetype| LISTS.map(|list| (archetype, list)))
        {
            for name in library.listed(archetype, list, file, 0)? {
                let document = library.get(suffix, &name).ok_or_else(|| {
                    library.lacks(suffix, &name, &format!("the archetype {archetype:?}"))
                })?;
                placed.insert((id.clone(), kind, name), document);
            }
        }
    }
    check_settings(
        settings,
        &library,
        placed
            .keys()
            .filter(|(_, kind, _)| *kind == Kind::Assignment)
            .map(|(group, _, name)| format!("{group}/{name}"))
            .collect(),
    )?;
    for ((group, kind, name), (content, file)) in &placed {
        let object = Object::read(content.clone())
            .filter(|object| object.kind == *kind)
            .ok_or_else(|| anyhow!("{file} is not an {}; check its properties", kind.name()))?;
        let mut item = Item::new(
            Object { id: kind.id(&scope::of_group(group), name), ..object },
            Origin::file(file),
        );
        // A custom definition is the one of that name in the group itself or the nearest above.
        let relocate = |holder: &mut Value| {
            let Some((_, kind, name)) = Kind::split(text(holder, "policyDefinitionId"))
                .filter(|(scope, ..)| !scope.is_empty())
            else {
                return;
            };
            let home = lineages[group]
                .iter()
                .find(|above| placed.contains_key(&((*above).clone(), kind, name.to_owned())));
            if let (Some(id), Some(members)) =
                (home.map(|home| kind.id(&scope::of_group(home), name)), holder.as_object_mut())
            {
                members.retain(|key, _| !key.eq_ignore_ascii_case("policyDefinitionId"));
                members.insert("policyDefinitionId".to_owned(), id.into());
            }
        };
        relocate(&mut item.object.body);
        item.object
            .body
            .get_mut("policyDefinitions")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(relocate);
        if *kind == Kind::Assignment {
            fill(
                &mut item,
                &library,
                settings,
                settings.assignments.get(&format!("{group}/{name}")),
            );
        }
        estate.add(item);
    }
    Ok(estate)
}

fn check_settings(settings: &Settings, library: &Library, assignments: Vec<String>) -> Result<()> {
    let defaults: Vec<_> = library.defaults.iter().map(|(name, ..)| name.clone()).collect();
    for (given, known, noun) in [
        (Vec::from_iter(settings.defaults.keys()), defaults, "default"),
        (Vec::from_iter(settings.assignments.keys()), assignments, "assignment"),
    ] {
        if let Some(name) = given.into_iter().find(|name| !known.contains(name)) {
            let advice = crate::util::text::nearest(name, &known).map_or_else(
                || "check its name".to_owned(),
                |meant| format!("did you mean {meant:?}?"),
            );
            bail!(
                "[azure.landing_zones] gives the {noun} {name:?}, which the library does not \
                 have; {advice}"
            );
        }
    }
    Ok(())
}

/// Overwrites an assignment's placeholders. What nobody supplied is marked as not known.
fn fill(
    item: &mut Item,
    library: &Library,
    settings: &Settings,
    modification: Option<&Modification>,
) {
    item.has_placeholders = true;
    let Item { object, unknown, .. } = item;
    let is_placeholder = |value: &Value| {
        [NO_SUBSCRIPTION, "placeholder", "${"].iter().any(|sign| value.to_string().contains(sign))
    };
    let mut open: BTreeSet<_> = object
        .get("parameters")
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| is_placeholder(value))
        .map(|(name, _)| name.to_lowercase())
        .collect();
    let fed: Vec<_> =
        library.defaults.iter().filter(|(_, assignment, _)| *assignment == object.name).collect();
    open.extend(fed.iter().map(|(.., parameter)| parameter.to_lowercase()));
    let supplied = fed
        .iter()
        .filter_map(|(name, _, parameter)| Some((parameter, settings.defaults.get(name)?)));
    let located: Vec<_> = settings
        .location
        .iter()
        .flat_map(|location| {
            let parameters = object.get("parameters").as_object().into_iter().flatten();
            parameters
                .filter(|(_, parameter)| parameter["value"] == "${default_location}")
                .map(|(name, _)| (name.clone(), Value::from(location.as_str())))
        })
        .collect();
    let supplied: Vec<_> = located
        .iter()
        .map(|(name, location)| (name, location))
        .chain(supplied)
        .chain(modification.into_iter().flat_map(|modification| &modification.parameters))
        .collect();
    for (name, value) in supplied {
        open.remove(&name.to_lowercase());
        object.set(&["parameters", name], json!({ "value": value }));
    }
    unknown.extend(open.into_iter().map(|name| vec!["parameters".to_owned(), name]));
    if let Some(Modification {
        enforcement_mode,
        not_scopes,
        overrides,
        resource_selectors,
        non_compliance_messages,
        identity,
        ..
    }) = modification
    {
        let changes = [
            ("enforcementMode", enforcement_mode),
            ("notScopes", not_scopes),
            ("overrides", overrides),
            ("resourceSelectors", resource_selectors),
            ("nonComplianceMessages", non_compliance_messages),
            ("identity", identity),
        ];
        changes
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.clone()?)))
            .for_each(|(name, value)| object.set(&[name], value));
    }
    let has_identity = !matches!(text(object.get("identity"), "type"), "" | "None");
    match &settings.location {
        Some(location) => object.set(&["location"], location.as_str().into()),
        None => unknown.extend(
            (has_identity && is_placeholder(object.get("location")))
                .then(|| vec!["location".to_owned()]),
        ),
    }
}
