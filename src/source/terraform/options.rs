//! What a run tells the Terraform reader, and where the source of a plan is looked for.

use std::path::{Path, PathBuf};

use super::eval;

/// The source of a unit lies at most so deep in its cache.
const MAX_CACHE_DEPTH: usize = 8;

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

/// Where the root module of a plan is.
#[derive(Clone)]
pub enum Module {
    /// The user named it, so it must be of use.
    Named(PathBuf),
    /// In the plan's own Terragrunt unit, or else in the current folder.
    Nearby,
}

impl Module {
    pub fn at(named: Option<&Path>) -> Option<Self> {
        Some(named.map_or(Self::Nearby, |folder| Self::Named(folder.to_owned())))
    }

    /// The folders that may hold the source of the plan at this path, the likeliest first.
    pub(super) fn folders(&self, plan: &Path) -> Vec<PathBuf> {
        match self {
            Self::Named(folder) => vec![folder.clone()],
            Self::Nearby => {
                let mut folders = unit_of(plan).map(|unit| sources_of(&unit)).unwrap_or_default();
                folders.push(".".into());
                folders.retain(|folder| !eval::files_in(folder).is_empty());
                folders
            }
        }
    }
}

/// The Terragrunt unit that a plan is of. `--json-out-dir DIR` writes `DIR/UNIT/tfplan.json`, so
/// the unit's path is an ending of the plan's: the longest that leads to a unit, from beside `DIR`
/// or from the current folder.
fn unit_of(plan: &Path) -> Option<PathBuf> {
    let folder = plan.parent()?;
    let mut candidates = vec![folder.to_owned()];
    for output in Vec::from_iter(folder.ancestors().skip(1)).into_iter().rev() {
        let unit = folder.strip_prefix(output).ok()?;
        candidates.extend(output.parent().map(|beside| beside.join(unit)));
        candidates.push(unit.to_owned());
    }
    candidates.into_iter().find(|unit| unit.join("terragrunt.hcl").is_file())
}

/// Where Terragrunt ran Terraform for a unit: in copies in its cache, the newest first, or in place.
fn sources_of(unit: &Path) -> Vec<PathBuf> {
    let cache = walkdir::WalkDir::new(unit.join(".terragrunt-cache")).max_depth(MAX_CACHE_DEPTH);
    let entries = cache
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".terraform" && entry.file_name() != ".git");
    let mut copies: Vec<_> =
        entries.flatten().filter(|entry| entry.file_name() == "terragrunt.hcl").collect();
    copies.sort_by_key(|copy| {
        std::cmp::Reverse(copy.metadata().ok().and_then(|own| own.modified().ok()))
    });
    let folders = copies.iter().filter_map(|copy| copy.path().parent());
    folders.chain([unit]).map(Path::to_owned).collect()
}
