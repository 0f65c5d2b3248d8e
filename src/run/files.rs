//! Writes the files that a run produces.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces a file in one step, so that it is never seen half-written. It keeps its permissions,
/// and a link keeps pointing to it. `mode` is for a new file, before the umask.
pub fn write_file(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    write_streamed(path, mode, |file| file.write_all(bytes))
}

/// Like [`write_file`], for content that is written as it is made.
pub fn write_streamed(
    path: &Path,
    mode: u32,
    content: impl FnOnce(&mut (dyn Write + 'static)) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: File| {
        let mut buffer = BufWriter::new(file);
        content(&mut buffer)?;
        buffer.flush()
    };
    let write = || -> io::Result<()> {
        let existing = std::fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return fill(File::create(path)?);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        #[cfg(not(unix))]
        let _ = mode;
        let file = builder.prefix(".poldrift-").tempfile_in(folder)?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        fill(file.as_file().try_clone()?)?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
