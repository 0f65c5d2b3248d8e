//! Microsoft's samples and the Community-Policy repository keep a definition in `azurepolicy.json`,
//! and repeat its parts beside it for the command-line tools: `azurepolicy.rules.json` and
//! `azurepolicy.parameters.json`. An initiative has `azurepolicyset.definitions.json`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::documents;
use crate::policy::azure::{get, is_blank, properties, pruned};
use crate::source::input::Input;
use crate::source::walk;
use crate::util::Problem;

/// The word in a part's file name, and the property that the part holds.
const PARTS: [(&str, &str); 4] = [
    ("rules", "policyRule"),
    ("definitions", "policyDefinitions"),
    ("parameters", "parameters"),
    ("groups", "policyDefinitionGroups"),
];

/// Whether a file belongs with Azure's although it holds no policy object: a part of a definition,
/// or a file that EPAC keeps beside its assignments.
pub fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in = |folder: &str| path.iter().any(|step| step == folder);
    walk::is_json(path)
        && (name.starts_with("azurepolicy")
            || is_in("policyDocumentations")
            || is_in("policyEnrollments")
            || is_in("policyStructures")
            || is_in("policyAssignments"))
}

pub fn is_parameters(path: &Path) -> bool {
    path.ends_with("azurepolicy.parameters.json")
        || path.ends_with("azurepolicyset.parameters.json")
}

pub enum Part {
    /// The file is no part of another.
    None,
    /// The definition is read from the file beside it, and says the same.
    Repeated,
    /// The whole definition beside it, at this path, says something else.
    Differing(PathBuf),
    /// There is no whole definition, so this one is put together from the parts.
    Assembled(Value),
}

pub fn of(path: &Path, content: &Value) -> Result<Part, Problem> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let found = PARTS.iter().find_map(|(word, property)| {
        Some((name.strip_suffix(&format!(".{word}.json"))?, *property))
    });
    let Some((stem, property)) = found else { return Ok(Part::None) };
    if property == "parameters" && !stem.starts_with("azurepolicy") {
        return Ok(Part::None);
    }
    // A part holds the property's value and nothing around it.
    let is_rules = content.is_array() || !get(content, "if").is_null();
    if !is_rules && property != "parameters" {
        return Ok(Part::None);
    }
    let sibling = |end: &str| -> Result<_, Problem> {
        let path = path.with_file_name(format!("{stem}{end}"));
        if !path.is_file() {
            return Ok(None);
        }
        Ok(Some((documents::root(&Input::read(&path)?)?, path)))
    };
    Ok(match sibling(".json")? {
        Some((whole, _)) if pruned(get(properties(&whole), property)) == pruned(content) => {
            Part::Repeated
        }
        Some((whole, _)) if is_blank(content) && is_blank(get(properties(&whole), property)) => {
            Part::Repeated
        }
        Some((_, path)) => Part::Differing(path),
        None if matches!(property, "parameters" | "policyDefinitionGroups") => {
            let has_rules = sibling(".rules.json")?.or(sibling(".definitions.json")?).is_some();
            if has_rules { Part::Repeated } else { Part::None }
        }
        None => {
            let parameters = sibling(".parameters.json")?.map(|(parameters, _)| parameters);
            Part::Assembled(
                json!({ "properties": { property: content, "parameters": parameters } }),
            )
        }
    })
}

/// The name of an object whose file gives none: that of the file, or else of its folder.
pub fn name_by_path(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    let folder = path.parent().and_then(Path::file_name);
    match folder {
        Some(folder)
            if matches!(stem, "azurepolicy" | "azurepolicyset" | "policy" | "policyset") =>
        {
            folder.to_string_lossy().into_owned()
        }
        _ => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    }
}
