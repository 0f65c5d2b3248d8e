//! Lists the files below a folder.

use std::path::{Path, PathBuf};

use crate::util::Problem;

/// A file, and its path from the folder that was walked, with `/` between the components.
pub type Listed = (PathBuf, String);

/// Every file below `folder`, in the order of their names. Hidden files and folders, such as `.git`
/// and `.terraform`, are passed over.
pub fn all_files(folder: &Path) -> Result<Vec<Listed>, Problem> {
    each_file(folder, |_| true).collect()
}

/// The files of [`all_files`] one by one, without those in the subfolders of `folder` whose names
/// `enters` refuses.
pub fn each_file(
    folder: &Path,
    enters: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Result<Listed, Problem>> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true);
    // Siblings share all but their names, and this is quicker than to find those.
    let walk = walk.sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str())).into_iter();
    let entries = walk.filter_entry(move |entry| match entry.depth() {
        0 => true,
        1 if entry.file_type().is_dir() && !enters(&entry.file_name().to_string_lossy()) => false,
        _ => !is_hidden(entry.path()),
    });
    entries.filter_map(move |entry| {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => return None,
            Err(error) => match error.path() {
                Some(link) if error.depth() > 0 && is_hidden(link) => return None,
                // A link that leads nowhere is one file that cannot be read, and hides no other.
                Some(link) if error.depth() > 0 && !link.exists() => link.to_owned(),
                _ => {
                    return Some(Err(Problem::read(
                        folder.display(),
                        std::io::Error::other(error),
                    )));
                }
            },
        };
        let relative = relative_to(folder, &path);
        Some(Ok((path, relative)))
    })
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// `path` is `folder` joined with more components.
fn relative_to(folder: &Path, path: &Path) -> String {
    let rest = &path.as_os_str().as_encoded_bytes()[folder.as_os_str().len()..];
    let rest = String::from_utf8_lossy(rest);
    let rest = rest.trim_start_matches(std::path::is_separator);
    if cfg!(windows) { rest.replace('\\', "/") } else { rest.to_owned() }
}

/// The JSON, YAML and state files among [`all_files`].
pub fn files(folder: &Path) -> Result<Vec<Listed>, Problem> {
    let mut files = all_files(folder)?;
    files.retain(|(path, _)| is_document(path));
    Ok(files)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub fn is_document(path: &Path) -> bool {
    is_json(path) || is_yaml(path)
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
