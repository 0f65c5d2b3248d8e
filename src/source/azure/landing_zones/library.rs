//! The files of one or more libraries, by type and name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::policy::aws::arn::is_account_id;
use crate::policy::azure::{get, items, text, texts};
use crate::source::azure::documents;
use crate::source::input::{Input, label};
use crate::source::walk::{self, Walk};
use crate::util::Problem;
use crate::util::text::nearest;

const MAX_OVERRIDE_DEPTH: usize = 32;

pub struct Document {
    pub content: Value,
    pub file: String,
}

/// A parameter that takes its value from the module's `policy_default_values`.
pub struct FedParameter {
    pub default_name: String,
    pub assignment: String,
    pub parameter: String,
}

#[derive(Default)]
pub struct Library {
    /// By suffix and name. A later library's document replaces an earlier one's.
    documents: BTreeMap<(String, String), Document>,
    pub fed_parameters: Vec<FedParameter>,
    folders: BTreeSet<PathBuf>,
    /// The libraries that are depended on, by their paths in the official repository.
    wanted: BTreeSet<String>,
    /// The same paths, of the libraries that were loaded.
    given: BTreeSet<String>,
    /// The JSON and YAML files in the folders whose names are not those of a library's files.
    pub other_files: Vec<String>,
}

/// `policy_assignment` for `x.alz_policy_assignment.json`.
fn suffix(path: &str) -> Option<String> {
    let name = path.rsplit('/').next()?.to_lowercase();
    Some(name.rsplit('.').nth(1)?.strip_prefix("alz_")?.to_owned())
}

pub fn is_library(path: &Path) -> bool {
    // An AWS account's subfolder holds no library, and may be large.
    let Ok(mut files) = Walk::new(path).map(|walk| walk.entering(|name| !is_account_id(name)))
    else {
        return false;
    };
    while let Some(file) = files.next_file().transpose() {
        if file.is_ok_and(|file| walk::is_document(file.path) && suffix(file.relative).is_some()) {
            return true;
        }
    }
    false
}

/// A member that is a name. In YAML, a name may be written as a number.
pub fn name_in(value: &Value, member: &str) -> Option<String> {
    match get(value, member) {
        Value::Null => None,
        Value::String(name) => Some(name.clone()),
        other => Some(other.to_string()),
    }
}

impl Library {
    pub fn load(&mut self, folder: &Path) -> Result<(), Problem> {
        let whole = folder
            .canonicalize()
            .map_err(|error| Problem::read(format!("the library {}", folder.display()), error))?;
        if !self.folders.insert(whole.clone()) {
            return Ok(());
        }
        let mut found = Vec::new();
        for (path, relative) in walk::all_files(folder)? {
            let is_document = walk::is_document(&path);
            if is_document && let Some(suffix) = suffix(&relative) {
                let content = documents::root(&Input::read(&path)?)?;
                found.push((suffix, Document { content, file: label(&path) }));
            } else if is_document || super::inputs::is_variable_file(&path) {
                self.other_files.push(label(&path));
            }
        }
        for (_, metadata) in found.iter().filter(|(suffix, _)| suffix == "library_metadata") {
            self.load_dependencies(&metadata.content, folder)?;
        }
        // A library that this one depends on may be kept inside it, and has been loaded by now.
        let inner: Vec<_> = self
            .folders
            .iter()
            .filter(|other| **other != whole && other.starts_with(&whole))
            .collect();
        found.retain(|(_, document)| {
            let path = Path::new(&document.file).canonicalize().unwrap_or_default();
            !inner.iter().any(|folder| path.starts_with(folder))
        });
        let mut own_keys = BTreeSet::new();
        for (suffix, document) in found {
            for default in items(&document.content, "defaults") {
                for assignment in items(default, "policy_assignments") {
                    self.fed_parameters.extend(texts(assignment, "parameter_names").map(|name| {
                        FedParameter {
                            default_name: text(default, "default_name").to_owned(),
                            assignment: text(assignment, "policy_assignment_name").to_owned(),
                            parameter: name.to_owned(),
                        }
                    }));
                }
            }
            // An archetype lists a role by its `roleName`.
            let role_name = name_in(get(&document.content, "properties"), "roleName");
            if let Some(name) = role_name.or_else(|| name_in(&document.content, "name")) {
                let key = (suffix, name);
                if !own_keys.insert(key.clone())
                    && let Some(earlier) = self.documents.get(&key)
                    && earlier.content != document.content
                    && key.0 != "library_metadata"
                {
                    let cause = format!("has the name {:?}, and so has {}", key.1, earlier.file);
                    return Err(Problem::about(
                        &document.file,
                        cause,
                        "remove or rename one of the two",
                    ));
                }
                self.documents.insert(key, document);
            }
        }
        Ok(())
    }

    fn load_dependencies(&mut self, metadata: &Value, folder: &Path) -> Result<(), Problem> {
        self.given.insert(text(metadata, "path").to_owned());
        for dependency in items(metadata, "dependencies") {
            let url = text(dependency, "custom_url");
            if !url.is_empty() && folder.join(url).is_dir() {
                self.load(&folder.join(url))?;
            } else {
                self.wanted.extend(
                    name_in(dependency, "path").or_else(|| name_in(dependency, "custom_url")),
                );
            }
        }
        Ok(())
    }

    pub fn get(&self, suffix: &str, name: &str) -> Option<&Document> {
        self.documents.get(&(suffix.to_owned(), name.to_owned()))
    }

    fn names(&self, suffix: &str) -> Vec<&str> {
        self.documents
            .keys()
            .filter(|(own, _)| own == suffix)
            .map(|(_, name)| name.as_str())
            .collect()
    }

    /// The error for a document that `user` refers to and no library has.
    pub fn lacks(&self, suffix: &str, name: &str, user: &str) -> Problem {
        let hint = match (
            self.wanted.difference(&self.given).next(),
            nearest(name, self.names(suffix)),
        ) {
            (None, Some(meant)) => format!("did you mean {meant:?}?"),
            (wanted, _) => format!(
                "name the library that has it{} as another source, or under `libraries` in [azure.landing_zones]",
                wanted.map(|path| format!(" ({path})")).unwrap_or_default()
            ),
        };
        Problem::about(
            user,
            format!("refers to the {} {name:?}, which is not there", suffix.replace('_', " ")),
            hint,
        )
    }

    /// The names in one list of an archetype. An override adds first, and then removes.
    pub fn listed(
        &self,
        archetype: &str,
        list: &str,
        user: &str,
        depth: usize,
    ) -> Result<BTreeSet<String>, Problem> {
        if depth == MAX_OVERRIDE_DEPTH {
            return Err(Problem::about(
                format!("the archetype override {archetype:?}"),
                "is based on itself",
                "give the override another `base_archetype`",
            ));
        }
        let names = |holder: &Value, list: &str| {
            texts(holder, list).map(str::to_owned).collect::<BTreeSet<_>>()
        };
        // An override may have the name of the archetype that it is based on.
        let is_other = |document: &&Document| {
            depth == 0 || text(&document.content, "base_archetype") != archetype
        };
        match (
            self.get("archetype_override", archetype).filter(is_other),
            self.get("archetype_definition", archetype),
        ) {
            (Some(Document { content, file }), _) => {
                let base = self.listed(text(content, "base_archetype"), list, file, depth + 1)?;
                let extended = &base | &names(content, &format!("{list}_to_add"));
                Ok(&extended - &names(content, &format!("{list}_to_remove")))
            }
            (None, Some(Document { content, .. })) => Ok(names(content, list)),
            (None, None) if archetype == "empty" => Ok(BTreeSet::new()),
            (None, None) => Err(self.lacks("archetype_definition", archetype, user)),
        }
    }

    pub fn architecture(&self, chosen: Option<&str>) -> Result<&Document, Problem> {
        let names = self.names("architecture_definition");
        // The official architecture comes with the library that a custom one builds on.
        let own: Vec<_> =
            names.iter().copied().filter(|name| names.len() == 1 || *name != "alz").collect();
        let name = match (chosen, &own[..]) {
            (Some(name), _) | (None, &[name]) => name,
            (None, []) => {
                return Err(Problem::about(
                    "the library",
                    "has no *.alz_architecture_definition file",
                    "add such a file, or pass the library that has one as another source",
                ));
            }
            (None, _) => {
                let cause = format!("has the architectures {}", names.join(", "));
                return Err(Problem::about(
                    "the library",
                    cause,
                    "choose one with `architecture` in [azure.landing_zones]",
                ));
            }
        };
        self.get("architecture_definition", name)
            .ok_or_else(|| self.lacks("architecture_definition", name, "poldrift.toml"))
    }
}
