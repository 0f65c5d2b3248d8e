//! An open folder on Linux. The kernel then looks up one name for each file, and not the whole
//! path, which saves a quarter of its work.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags, RawDir, open, openat};

use super::sort::Sort;

const READ: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC);
const LIST: OFlags = READ.union(OFlags::DIRECTORY);

pub struct OpenFolder(OwnedFd);

impl OpenFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(open(path, LIST, Mode::empty())?))
    }

    pub fn subfolder(&self, name: &OsStr) -> io::Result<Self> {
        Ok(Self(openat(&self.0, name, LIST, Mode::empty())?))
    }

    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        Ok(openat(&self.0, name, READ, Mode::empty())?.into())
    }

    /// Call it once, since the folder is not rewound.
    pub fn entries(&self) -> io::Result<Vec<(OsString, Sort)>> {
        let mut buffer = [MaybeUninit::uninit(); 32 << 10];
        let mut listing = RawDir::new(&self.0, &mut buffer);
        let mut entries = Vec::new();
        while let Some(entry) = listing.next() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let sort = match entry.file_type() {
                FileType::RegularFile => Sort::File,
                FileType::Directory => Sort::Folder,
                _ => Sort::Other,
            };
            if name != "." && name != ".." {
                entries.push((name.to_owned(), sort));
            }
        }
        Ok(entries)
    }
}
