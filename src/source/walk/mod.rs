//! Walks the files below a folder, in the order of their names.
//!
//! Links are followed. Hidden files and folders, such as `.git` and `.terraform`, are passed over.

#[cfg(target_os = "linux")]
mod by_handle;
#[cfg(any(test, not(target_os = "linux")))]
mod by_path;
mod sort;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf, is_separator};

#[cfg(target_os = "linux")]
use self::by_handle::OpenFolder;
#[cfg(not(target_os = "linux"))]
use self::by_path::OpenFolder;
use self::sort::Sort;
use super::input::{Input, label};
use crate::util::Problem;
use crate::util::text::os_text;

/// A file, and its path from the folder that was walked, with `/` between the components.
pub type Listed = (PathBuf, String);

/// A walk that is under way. It holds open each folder down to the current one.
pub struct Walk {
    levels: Vec<Level>,
    /// These three belong to the current entry.
    name: OsString,
    path: PathBuf,
    relative: String,
    /// Picks the subfolders of the first level that the walk enters.
    enters: fn(&str) -> bool,
}

struct Level {
    folder: OpenFolder,
    path: PathBuf,
    /// How much of a relative path leads to this folder, with its last `/`.
    relative_length: usize,
    rest: std::vec::IntoIter<(OsString, Sort)>,
}

/// The file at which a walk stands.
pub struct Found<'a> {
    pub path: &'a Path,
    /// With `/` between the components.
    pub relative: &'a str,
    name: &'a OsStr,
    folder: &'a OpenFolder,
}

impl Found<'_> {
    pub fn read(&self) -> Result<Input, Problem> {
        Input::of_file(self.folder.file(self.name), label(self.path))
    }
}

impl Walk {
    pub fn new(folder: &Path) -> Result<Self, Problem> {
        Self::starting(folder.to_owned(), String::new())
    }

    /// Walks one subfolder. Relative paths start with its name.
    pub fn of_subfolder(folder: &Path, name: &str) -> Result<Self, Problem> {
        Self::starting(folder.join(name), format!("{name}/"))
    }

    /// Leaves out the subfolders of the first level whose names `enters` refuses.
    pub fn entering(self, enters: fn(&str) -> bool) -> Self {
        Self { enters, ..self }
    }

    fn starting(path: PathBuf, relative: String) -> Result<Self, Problem> {
        let folder = OpenFolder::open(&path);
        let mut walk =
            Self { levels: Vec::new(), name: OsString::new(), path, relative, enters: |_| true };
        walk.enter(folder)?;
        Ok(walk)
    }

    /// After an error, the walk can go on with what follows the folder at fault.
    pub fn next_file(&mut self) -> Result<Option<Found<'_>>, Problem> {
        while let Some(level) = self.levels.last_mut() {
            let Some((name, sort)) = level.rest.next() else {
                self.levels.pop();
                continue;
            };
            self.path.clone_from(&level.path);
            self.path.push(&name);
            self.relative.truncate(level.relative_length);
            self.relative.push_str(&os_text(&name));
            self.name = name;
            match if sort == Sort::Other { self.behind_link()? } else { sort } {
                Sort::File => break,
                Sort::Folder => self.enter_subfolder()?,
                Sort::Other => {}
            }
        }
        let Self { levels, name, path, relative, .. } = self;
        Ok(levels.last().map(|level| Found { path, relative, name, folder: &level.folder }))
    }

    fn behind_link(&self) -> Result<Sort, Problem> {
        // A link that leads nowhere is one file that cannot be read, and hides no other.
        let Ok(metadata) = self.path.metadata() else { return Ok(Sort::File) };
        if !metadata.is_dir() {
            return Ok(if metadata.is_file() { Sort::File } else { Sort::Other });
        }
        match self.levels.iter().find(|level| is_same_file(&level.path, &self.path)) {
            Some(level) => Err(Problem::about(
                self.path.display(),
                format!("is a link to {}, which it is inside", level.path.display()),
                "remove the link, since it makes a loop",
            )),
            None => Ok(Sort::Folder),
        }
    }

    fn enter_subfolder(&mut self) -> Result<(), Problem> {
        let folder = match &self.levels[..] {
            [_] if !(self.enters)(&os_text(&self.name)) => return Ok(()),
            [.., parent] => parent.folder.subfolder(&self.name),
            [] => return Ok(()),
        };
        self.relative.push('/');
        self.enter(folder)
    }

    fn enter(&mut self, folder: io::Result<OpenFolder>) -> Result<(), Problem> {
        let fail = |error| Problem::read(self.path.display(), error);
        let folder = folder.map_err(fail)?;
        let mut entries = folder.entries().map_err(fail)?;
        entries.retain(|(name, _)| !name.as_encoded_bytes().starts_with(b"."));
        entries.sort_unstable();
        let (path, relative_length) = (self.path.clone(), self.relative.len());
        self.levels.push(Level { folder, path, relative_length, rest: entries.into_iter() });
        Ok(())
    }
}

/// Every file that a walk finds. Where `folder` is a file, that one.
pub fn all_files(folder: &Path) -> Result<Vec<Listed>, Problem> {
    if folder.is_file() {
        return Ok(vec![(folder.to_owned(), String::new())]);
    }
    let (mut walk, mut files) = (Walk::new(folder)?, Vec::new());
    while let Some(file) = walk.next_file()? {
        files.push((file.path.to_owned(), file.relative.to_owned()));
    }
    Ok(files)
}

/// The JSON, YAML and state files among [`all_files`].
pub fn files(folder: &Path) -> Result<Vec<Listed>, Problem> {
    let mut files = all_files(folder)?;
    files.retain(|(path, _)| is_document(path));
    Ok(files)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    // `Path::extension` would parse the path into components for each file.
    extensions.iter().any(|known| {
        let bytes = path.as_os_str().as_encoded_bytes();
        match bytes.split_at(bytes.len().saturating_sub(known.len())) {
            ([.., last, b'.'], own) => {
                own.eq_ignore_ascii_case(known.as_bytes()) && !is_separator((*last).into())
            }
            _ => false,
        }
    })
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

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, file).unwrap();
        }
        folder
    }

    /// The relative path of each file, and its text if that can be read.
    fn walked(mut walk: Walk) -> Vec<(String, Option<String>)> {
        let mut files = Vec::new();
        while let Some(file) = walk.next_file().unwrap() {
            assert!(file.path.ends_with(file.relative));
            files.push((file.relative.to_owned(), file.read().ok().map(|input| input.text)));
        }
        files
    }

    fn as_written(files: &[&str]) -> Vec<(String, Option<String>)> {
        files.iter().map(|&file| (file.to_owned(), Some(file.to_owned()))).collect()
    }

    #[test]
    fn files_come_by_name_and_hidden_ones_do_not() {
        let shown = ["a/b/é.json", "a/c", "a-b/c", "b", "z/a/x"];
        let folder = folder_with(&[&shown[..], &[".git/x", "a/.x"]].concat());
        let walk = || Walk::new(folder.path()).unwrap();
        assert_eq!(walked(walk()), as_written(&shown));
        assert_eq!(walked(walk().entering(|name| name != "a")), as_written(&shown[2..]));
        let part = Walk::of_subfolder(folder.path(), "a").unwrap();
        assert_eq!(walked(part), as_written(&shown[..2]));
    }

    #[test]
    fn a_long_listing_is_read_to_its_end() {
        let names: Vec<_> = (0..1000).map(|number| format!("{number:0>200}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let folder = folder_with(&names);
        assert_eq!(walked(Walk::new(folder.path()).unwrap()), as_written(&names));
    }

    #[test]
    fn links_are_followed_and_a_loop_is_an_error() {
        let folder = folder_with(&["real/x"]);
        let at = |name| folder.path().join(name);
        for (name, target) in [("a", "real"), ("b", "real/x"), ("c", "nowhere"), ("d", "/dev/null")]
        {
            symlink(target, at(name)).unwrap();
        }
        let text = || Some("real/x".to_owned());
        let expected = [("a/x", text()), ("b", text()), ("c", None), ("real/x", text())];
        let expected = expected.map(|(name, text)| (name.to_owned(), text));
        assert_eq!(walked(Walk::new(folder.path()).unwrap()), expected);

        symlink("..", at("real/up")).unwrap();
        assert!(all_files(folder.path()).unwrap_err().to_string().contains("a/up is a link to"));
    }

    #[test]
    fn a_folder_lists_the_same_by_its_path() {
        let folder = folder_with(&["a/x", "b"]);
        symlink("b", folder.path().join("d")).unwrap();
        let plain = by_path::OpenFolder::open(folder.path()).unwrap();
        let own = OpenFolder::open(folder.path()).unwrap();
        for mut entries in [plain.entries().unwrap(), own.entries().unwrap()] {
            entries.sort();
            let expected = [("a", Sort::Folder), ("b", Sort::File), ("d", Sort::Other)];
            assert_eq!(entries, expected.map(|(name, sort)| (name.into(), sort)));
        }
        let file = plain.subfolder("a".as_ref()).unwrap().file("x".as_ref()).unwrap();
        assert_eq!(io::read_to_string(file).unwrap(), "a/x");
    }

    #[test]
    fn extensions_are_those_of_a_path() {
        for name in
            ["a.json", "d/a.b.JSON", ".json", "d/.json", "..json", "json", "a.json/b", "ajson", ""]
        {
            let path = Path::new(name);
            let expected = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("json"));
            assert_eq!(has_extension(path, &["yml", "json"]), expected, "{name}");
        }
    }
}
