//! Turns the files that users name into inventories.
//!
//! - A *source* is a file or folder on the command line.
//! - A *policy folder* has one policy in each file, at a path that names its target (`layout`).
//! - A *snapshot* is a policy folder that `pull` wrote. Its *manifest* says what was read.
//! - A *format* is what a file holds. `detect` alone tells formats, by parsed top-level keys.
//!
//! For example, `poldrift check policies plan.json` calls [`read`] twice. The folder goes to
//! `folder`, which places each file by its path. `detect` finds `planned_values` in the file, so
//! that goes to `terraform`. The two inventories are then united.

mod attached;
pub mod aws;
pub mod azure;
pub mod cloudformation;
pub mod detect;
mod file;
pub mod folder;
pub mod input;
pub mod layout;
mod options;
pub mod stacks;
pub mod survey;
pub mod template;
pub mod terraform;
pub mod walk;
mod yaml;

use std::path::Path;

pub use attached::read_mapped;
pub use file::many_targets;
pub use options::{Mapping, Options, Trust};

use self::detect::Format;
use self::input::Input;
use crate::inventory::Inventory;
use crate::util::Problem;

pub enum Source {
    Declared(Box<Inventory>),
    /// What these declare depends on where they are deployed, and with which parameters.
    Stacks(cloudformation::App),
}

impl Source {
    /// What it declares, with nothing told to its templates.
    pub fn declared(self) -> Result<Inventory, Problem> {
        match self {
            Self::Declared(inventory) => Ok(*inventory),
            Self::Stacks(app) => cloudformation::declared(&app, &[], None),
        }
    }
}

/// Reads one source. `resource` is what a bare policy file is attached to.
pub fn read(path: &Path, resource: Option<&str>, options: &Options) -> Result<Source, Problem> {
    let declared = if path.is_dir() {
        if let Some(app) = stacks::in_folder(path)? {
            return Ok(Source::Stacks(app));
        }
        folder::read(path, options)?
    } else {
        let input = Input::read(path)?;
        match detect::format(&input) {
            Format::Template => {
                return cloudformation::App::of_template(&input, path).map(Source::Stacks);
            }
            format => read_file(input, format, path, resource, options)?,
        }
    };
    Ok(Source::Declared(Box::new(declared)))
}

fn read_file(
    input: Input,
    format: Format,
    path: &Path,
    resource: Option<&str>,
    options: &Options,
) -> Result<Inventory, Problem> {
    if let Some(id) = resource.filter(|resource| resource.starts_with('/')) {
        return azure::read(&input, Some(id), &options.azure);
    }
    if let Some(inventory) = many_targets(&input, &format, options) {
        return inventory;
    }
    if let Some(resource) = resource {
        return attached::read(input, resource, None, options);
    }
    if let Some(mapping) = options.mapping_of(path) {
        return attached::read(input, &mapping.resource, mapping.inline.as_deref(), options);
    }
    Err(match format {
        Format::Unparsed(problem) => problem,
        Format::Policy => Problem::about(
            input.label,
            "is a single policy",
            "say what the policy is attached to with --resource ARN",
        ),
        _ => Problem::about(
            input.label,
            "is neither a policy nor a plan or state",
            terraform::HOW_TO_PLAN,
        ),
    })
}
