//! Refuses to write a report, a script or a state over one of the run's inputs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::config::Config;
use crate::source::detect::{self, Format};
use crate::source::folder::manifest;
use crate::source::input::Input;
use crate::source::layout;
use crate::source::walk::is_same_file;

/// An output that must not be written, not even to report this error.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Clash(String);

/// `inputs` are the files and folders that the command names. Each output comes with its flag.
pub fn ensure_inputs_survive(
    outputs: &[(&str, &Path)],
    inputs: &[&Path],
    config: &Config,
) -> Result<()> {
    let mapped = config.files.iter().map(|mapping| &mapping.path);
    let of_settings = config.path.iter().chain(mapped).chain(&config.definition_folders);
    let inputs: Vec<_> = inputs.iter().copied().chain(of_settings.map(PathBuf::as_path)).collect();
    for (position, &(flag, output)) in outputs.iter().enumerate() {
        // A device, such as /dev/stdout, holds nothing that could be lost.
        if output.exists() && !output.is_file() {
            continue;
        }
        let name = output.display();
        if is_terraform_source(output) || inputs.iter().any(|input| is_read_from(input, output)) {
            bail!(Clash(format!(
                "{flag} would overwrite {name}, which is an input\nhint: name another file"
            )));
        }
        let is_same = |other: &Path| {
            is_same_file(other, output)
                || std::path::absolute(other).ok() == std::path::absolute(output).ok()
        };
        if let Some((other, _)) = outputs[..position].iter().find(|(_, other)| is_same(other)) {
            bail!(Clash(format!(
                "{other} and {flag} would both write {name}\nhint: give each a file of its own"
            )));
        }
    }
    Ok(())
}

fn is_terraform_source(path: &Path) -> bool {
    path.exists() && path.extension().is_some_and(|extension| extension == "tf")
}

/// Whether `file` is `input`, or is in that folder and declares something. An earlier report that
/// lies among plans does not.
fn is_read_from(input: &Path, file: &Path) -> bool {
    let (Ok(input), Ok(file)) = (input.canonicalize(), file.canonicalize()) else { return false };
    let Ok(relative) = file.strip_prefix(input) else { return false };
    let relative = relative.to_string_lossy().replace('\\', "/");
    let has_a_place = relative.is_empty()
        || relative == manifest::FILE_NAME
        || layout::split_account(&relative).0 == layout::TREE
        || layout::parse(&relative).is_some();
    has_a_place
        || Input::read(&file).is_ok_and(|file| {
            !matches!(detect::format(&file), Format::Report | Format::Other | Format::Unparsed(_))
        })
}
