//! What a run tells the Terraform reader.

use std::path::{Path, PathBuf};

use super::eval;

#[derive(Clone, Default)]
pub struct Options {
    /// Whether Terraform declares an exact set only through its `*_exclusive` resources.
    pub only_marked_exclusive: bool,
    /// Whether a bucket that declares neither an ACL nor a public access block is taken as private.
    pub all_bucket_access: bool,
    /// The account of resources that a plan gives none for.
    pub account: Option<String>,
    pub module: Option<Module>,
}

/// The folder of a plan's root module.
#[derive(Clone)]
pub struct Module {
    pub(super) folder: PathBuf,
    /// Whether the user named it, so that it must be of use.
    pub(super) is_named: bool,
}

impl Module {
    /// By default the current folder, if it has Terraform files.
    pub fn at(named: Option<&Path>) -> Option<Self> {
        let module =
            Self { folder: named.unwrap_or(".".as_ref()).to_owned(), is_named: named.is_some() };
        (module.is_named || !eval::files_in(&module.folder).is_empty()).then_some(module)
    }
}
