//! An open folder on systems other than Linux. It is only a path.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::sort::Sort;

pub struct OpenFolder(PathBuf);

impl OpenFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub fn subfolder(&self, name: &OsStr) -> io::Result<Self> {
        Self::open(&self.0.join(name))
    }

    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        File::open(self.0.join(name))
    }

    pub fn entries(&self) -> io::Result<Vec<(OsString, Sort)>> {
        let mut entries = Vec::new();
        for entry in self.0.read_dir()? {
            let entry = entry?;
            let sort = match entry.file_type() {
                Ok(own) if own.is_file() => Sort::File,
                Ok(own) if own.is_dir() => Sort::Folder,
                _ => Sort::Other,
            };
            entries.push((entry.file_name(), sort));
        }
        Ok(entries)
    }
}
