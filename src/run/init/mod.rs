//! `poldrift init`: writes a commented settings file, and says how to start in this repository.

mod advice;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::advice::Advice;
use super::config::{self, Config};
use crate::source::survey::{Find, Sort, survey};

const SETTINGS: &str = include_str!("settings.toml");
const AZURE_SETTINGS: &str = include_str!("azure.toml");

pub enum SettingsFile {
    Written(PathBuf),
    /// It was there already.
    Kept(PathBuf),
}

pub struct Started {
    pub settings: SettingsFile,
    /// What the repository holds, in words.
    pub found: Vec<String>,
    pub advice: Advice,
}

/// `named` is the file of `--config`.
pub fn run(named: Option<PathBuf>) -> Result<Started> {
    let levels = config::levels_to_root();
    let root: PathBuf = std::iter::repeat_n("..", levels).collect();
    let current = std::env::current_dir().context("cannot find the current folder")?;
    let here: PathBuf =
        current.iter().skip(current.iter().count().saturating_sub(levels)).collect();
    let survey = survey(&Path::new(".").join(&root), &here);
    let path = Config::locate(named).unwrap_or_else(|| root.join(config::FILE_NAME));
    Ok(Started {
        settings: create(path, &settings_text(&survey.finds))?,
        found: survey.finds.iter().map(|find| advice::description(find, &root)).collect(),
        advice: Advice::new(&survey, &root),
    })
}

/// Every setting is commented out, so the file changes no result until it is edited.
fn settings_text(finds: &[Find]) -> String {
    let mut text = SETTINGS.to_owned();
    for Find { sort, path } in finds {
        if *sort == Sort::Azure {
            text.push_str(AZURE_SETTINGS);
        } else if *sort == Sort::LoosePolicy {
            // JSON's escapes are TOML's too, and keep a name on its one commented line.
            let path = serde_json::Value::from(path.to_string_lossy());
            text.push_str(&format!(
                "\n# A policy file whose path does not tell what it is attached to.\n\
                 #[[files]]\n#path = {path}\n#resource = \"arn:aws:s3:::example-bucket\"\n"
            ));
        }
    }
    text
}

fn create(path: PathBuf, text: &str) -> Result<SettingsFile> {
    match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(SettingsFile::Written(path)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(SettingsFile::Kept(path)),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
    }
}
