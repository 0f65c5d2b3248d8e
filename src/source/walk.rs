//! Lists the files below a folder.

use std::path::{Path, PathBuf};

use crate::util::Problem;

/// The JSON, YAML and state files below `folder`, each with its path from there. Hidden folders, such as
/// `.git` and `.terraform`, are passed over.
pub fn files(folder: &Path) -> Result<Vec<(PathBuf, String)>, Problem> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry =
            entry.map_err(|error| Problem::read(folder.display(), std::io::Error::other(error)))?;
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_type().is_file()
            && (extension == "json" || extension == "tfstate" || is_yaml(entry.path()))
        {
            let components = entry
                .path()
                .strip_prefix(folder)
                .unwrap_or(entry.path())
                .iter()
                .map(|component| component.to_string_lossy());
            let relative = components.collect::<Vec<_>>().join("/");
            files.push((entry.into_path(), relative));
        }
    }
    Ok(files)
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml")
    })
}
