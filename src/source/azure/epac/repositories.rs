//! Finds the EPAC repository that a file is in, and reads the file once for each environment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::environment::{Environment, link_members};
use super::{assignments, exemptions, table};
use crate::inventory::azure::{AzureInventory, Item};
use crate::inventory::{Inventory, Origin};
use crate::policy::azure::strings::each_string;
use crate::policy::azure::{Object, entries, get, items, scope};
use crate::source::azure::documents;
use crate::source::azure::options::Options;
use crate::source::azure::parts::name_by_path;
use crate::source::input::{Input, label};
use crate::source::walk;
use crate::util::Problem;
use crate::util::text::suggest;

const SETTINGS_FILE: &str = "global-settings.jsonc";

/// An exemption waits until all assignments are read.
struct Waiting {
    entry: Value,
    environment: Environment,
    file: String,
}

pub struct Repositories<'a> {
    options: &'a Options,
    /// The environments to read, by the folder that has the settings.
    environments: BTreeMap<PathBuf, Vec<Environment>>,
    exemptions: Vec<Waiting>,
    warnings: BTreeSet<String>,
}

impl<'a> Repositories<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            environments: BTreeMap::new(),
            exemptions: Vec::new(),
            warnings: BTreeSet::new(),
        }
    }

    /// Adds the content of a file. Returns `false` if the file is not EPAC's.
    pub fn add(
        &mut self,
        root: &Value,
        file: &str,
        inventory: &mut AzureInventory,
    ) -> Result<bool, Problem> {
        let has = |name| !get(root, name).is_null();
        if has("pacEnvironments") {
            let environments = self.environments_of(file)?.unwrap_or_default();
            self.add_exemption_tables(
                &Path::new(file).with_file_name("policyExemptions"),
                &environments,
            )?;
        } else if has("nodeName") {
            let environments =
                self.environments_of(file)?.unwrap_or_else(|| self.named_in_scopes(root));
            let mut made = Vec::new();
            for environment in &environments {
                made.extend(assignments::expand(root, environment, file, &mut self.warnings)?);
            }
            if made.is_empty() {
                let names: Vec<_> = environments.iter().map(|one| one.name.as_str()).collect();
                self.warnings.insert(format!(
                    "{file} makes no assignment in the environments that were read ({})\n\
                     hint: check the names under `scope`, and any `ignoreBranch`",
                    names.join(", ")
                ));
            }
            for item in made {
                inventory.add(item);
            }
        } else if has("exemptions") {
            let environments =
                self.environments_of(file)?.unwrap_or_else(|| vec![self.bare_environment("")]);
            self.add_exemptions(items(root, "exemptions"), file, &environments);
        } else if Object::read(root.clone())
            .is_some_and(|object| object.id.is_empty() && object.kind.is_assignable())
            && let Some(environments) = self.environments_of(file)?
        {
            for environment in &environments {
                add_definition(root.clone(), environment, file, inventory);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn finish(self, inventory: &mut Inventory) {
        for Waiting { entry, environment, file } in self.exemptions {
            match exemptions::expand(&entry, &environment, &file, &inventory.azure) {
                Ok(items) => {
                    for item in items {
                        inventory.azure.add(item);
                    }
                }
                Err(problem) => inventory.faults.push((file, problem.to_string())),
            }
        }
        inventory.faults.dedup();
        inventory.warnings.extend(self.warnings);
    }

    /// The environments to read `file` in. Returns `None` if no folder above it has EPAC's settings.
    fn environments_of(&mut self, file: &str) -> Result<Option<Vec<Environment>>, Problem> {
        let whole = Path::new(file).canonicalize().unwrap_or_default();
        let Some(folder) = whole.ancestors().find(|folder| folder.join(SETTINGS_FILE).is_file())
        else {
            return Ok(None);
        };
        if !self.environments.contains_key(folder) {
            let settings = Input::read(&folder.join(SETTINGS_FILE))?;
            let chosen =
                self.choose(Environment::all_in(&documents::root(&settings)?), &settings.label)?;
            self.environments.insert(folder.to_owned(), chosen);
        }
        Ok(self.environments.get(folder).cloned())
    }

    /// The environment that the settings name, or that whose root is `--azure-scope`, or else all.
    fn choose(&self, mut all: Vec<Environment>, file: &str) -> Result<Vec<Environment>, Problem> {
        let is_at_scope = |one: &Environment| {
            self.options.scope.as_deref().map(scope::key) == Some(scope::key(&one.root_scope))
        };
        if let Some(name) = &self.options.epac_environment {
            if !all.iter().any(|one| one.name.eq_ignore_ascii_case(name)) {
                let names: Vec<_> = all.iter().map(|one| one.name.as_str()).collect();
                return Err(Problem::about(
                    file,
                    format!("has no environment {name:?}"),
                    suggest(name, &names),
                ));
            }
            all.retain(|one| one.name.eq_ignore_ascii_case(name));
        } else if all.iter().any(is_at_scope) {
            all.retain(is_at_scope);
        }
        if all.is_empty() {
            return Err(Problem::about(
                file,
                "has no environment",
                "list one under `pacEnvironments`",
            ));
        }
        Ok(all)
    }

    fn bare_environment(&self, name: &str) -> Environment {
        Environment {
            name: name.to_owned(),
            root_scope: self.options.scope.clone().unwrap_or_default(),
            ..Environment::default()
        }
    }

    /// Without the settings, the environments are those that the file gives scopes for.
    fn named_in_scopes(&self, root: &Value) -> Vec<Environment> {
        if let Some(name) = &self.options.epac_environment {
            return vec![self.bare_environment(name)];
        }
        let (mut names, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(node) = pending.pop() {
            names.extend(entries(get(node, "scope")).map(|(name, _)| name.as_str()));
            pending.extend(items(node, "children"));
        }
        if names.is_empty() {
            names.insert("*");
        }
        names.into_iter().map(|name| self.bare_environment(name)).collect()
    }

    fn add_exemption_tables(
        &mut self,
        folder: &Path,
        environments: &[Environment],
    ) -> Result<(), Problem> {
        let files = if folder.is_dir() { walk::all_files(folder)? } else { Vec::new() };
        for (path, _) in
            files.iter().filter(|(_, relative)| relative.to_lowercase().ends_with(".csv"))
        {
            let file = label(path);
            let rows =
                table::rows(path)?.into_iter().map(|row| exemptions::entry_of_row(row, &file));
            self.add_exemptions(&rows.collect::<Result<Vec<_>, _>>()?, &file, environments);
        }
        Ok(())
    }

    /// A file in `policyExemptions/<name>/` is for the environment of that name only.
    fn add_exemptions(&mut self, entries: &[Value], file: &str, environments: &[Environment]) {
        let mut steps = Path::new(file)
            .parent()
            .into_iter()
            .flatten()
            .skip_while(|step| *step != "policyExemptions");
        let folder = steps.nth(1);
        let waiting = self.exemptions.len();
        for environment in environments {
            if environment.name.is_empty()
                || folder.is_none_or(|name| name.eq_ignore_ascii_case(&environment.name))
            {
                let wait = |entry: &Value| Waiting {
                    entry: entry.clone(),
                    environment: environment.clone(),
                    file: file.to_owned(),
                };
                self.exemptions.extend(entries.iter().map(wait));
            }
        }
        if self.exemptions.len() == waiting && !entries.is_empty() {
            self.warnings.insert(format!(
                "{file} is for an environment that was not read, so its exemptions are left out"
            ));
        }
    }
}

fn add_definition(
    mut value: Value,
    environment: &Environment,
    file: &str,
    inventory: &mut AzureInventory,
) {
    // EPAC takes definitions that were escaped for an ARM template, and removes the escapes.
    each_string(&mut value, &|text| *text = text.replace("[[", "["));
    link_members(&mut value, &environment.root_scope);
    if let Some(mut object) = Object::read(value) {
        if object.name.is_empty() {
            object.name = name_by_path(Path::new(file));
        }
        object.place(&environment.root_scope);
        inventory.add(Item::new(object, Origin::file(file)));
    }
}
