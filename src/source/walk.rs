//! Lists the files below a folder.

use std::path::{Path, PathBuf};

use crate::util::Problem;

/// Every file below `folder`, each with its path from there. Hidden files and folders, such as
/// `.git` and `.terraform`, are passed over.
pub fn all_files(folder: &Path) -> Result<Vec<(PathBuf, String)>, Problem> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) => match error.path() {
                Some(link) if error.depth() > 0 && is_hidden(link) => continue,
                // A link that leads nowhere is one file that cannot be read, and hides no other.
                Some(link) if error.depth() > 0 && !link.exists() => link.to_owned(),
                _ => return Err(Problem::read(folder.display(), std::io::Error::other(error))),
            },
        };
        let components = path
            .strip_prefix(folder)
            .unwrap_or(&path)
            .iter()
            .map(|component| component.to_string_lossy());
        let relative = components.collect::<Vec<_>>().join("/");
        files.push((path, relative));
    }
    Ok(files)
}

/// The JSON, YAML and state files among [`all_files`].
pub fn files(folder: &Path) -> Result<Vec<(PathBuf, String)>, Problem> {
    let mut files = all_files(folder)?;
    files.retain(|(path, _)| is_json(path) || is_yaml(path));
    Ok(files)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn is_json(path: &Path) -> bool {
    has_extension(path, &["json", "jsonc", "tfstate"])
}

pub fn is_yaml(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml"])
}

/// Whether both paths exist, and lead to one file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
