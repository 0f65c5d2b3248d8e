//! `--definitions`: the definitions, initiatives and roles that other sources refer to.

use std::path::Path;

use super::files::read_folder;
use super::options::{Edition, Options};
use super::shape::is_azure;
use crate::inventory::azure::AzureInventory;
use crate::source::input::Input;
use crate::source::walk;
use crate::util::Problem;
use crate::util::json::Node;

/// Adds what a file or folder holds to `library`. None of it gets a finding.
pub fn definitions(
    path: &Path,
    edition: Edition,
    library: &mut AzureInventory,
) -> Result<(), Problem> {
    let paths =
        if path.is_dir() { walk::files(path)? } else { vec![(path.to_owned(), String::new())] };
    let mut files = Vec::new();
    for (path, relative) in paths {
        let input = Input::read(&path)?;
        match input.to_json() {
            Ok(json) if Node::parse(&json).is_ok_and(is_azure) => files.push((input, relative)),
            Ok(_) => {}
            // A repository has YAML for many purposes. Broken JSON may be the definition that is needed.
            Err(problem) if walk::is_json(&path) => return Err(problem),
            Err(problem) => tracing::info!("{problem}"),
        }
    }
    files.sort_by_key(|(_, relative)| !edition.prefers(relative));
    // Each file is read by itself, since one name may be there in several versions.
    for file in files {
        let found = read_folder(vec![file], &Options { edition, ..Options::default() });
        if let Some((place, error)) = found.faults.into_iter().next() {
            return Err(Problem::at(
                place,
                format!("cannot be used as a definition ({error})"),
                "mend the file, or move it out of the folder",
            ));
        }
        library.take_references(found.azure);
    }
    Ok(())
}
