//! The file of `--state`, locked for the length of a run.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::finding::state::{State, VERSION};
use crate::source::input::Input;
use crate::util::json::pretty;

pub struct StateFile {
    path: PathBuf,
    pub state: State,
    /// The system drops the lock when the process ends, however it ends.
    _lock: File,
}

impl StateFile {
    pub fn open(path: &Path) -> Result<Self> {
        let lock_path = path.with_added_extension("lock");
        let create = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            File::options().create(true).append(true).open(&lock_path)
        };
        let lock = create().with_context(|| format!("cannot create {}", lock_path.display()))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "{} is locked by another run\n\
                 hint: wait for that run to end, or give this job its own --state",
                path.display()
            ),
            other => other.with_context(|| format!("cannot lock {}", lock_path.display()))?,
        }
        let state = if path.try_exists()? {
            let state =
                Input::read(path).and_then(|input| input.parse_versioned("state file", VERSION));
            state.map_err(|error| {
                anyhow!(
                    "{error:#}\n\
                     hint: the state file is left as it is: restore it, or remove it to start \
                     afresh"
                )
            })?
        } else {
            State::default()
        };
        Ok(Self { path: path.to_owned(), state, _lock: lock })
    }

    pub fn save(&self, next: &State) -> Result<()> {
        super::files::write_file(&self.path, pretty(next).as_bytes(), 0o666)
    }
}
