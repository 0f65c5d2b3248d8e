//! Looks through a repository for what poldrift can check there. `poldrift init` starts from this.

use std::path::{Path, PathBuf};

use super::detect::{self, Format};
use super::folder::manifest;
use super::input::Input;
use super::{layout, walk};

/// Folders that hold other people's code, or what a build made.
const GENERATED: [&str; 5] = ["node_modules", "cdk.out", "target", "vendor", "venv"];
const MAX_DEPTH: usize = 10;
/// CloudFormation takes no larger template, and policies are far smaller.
const MAX_BYTES: usize = 1 << 20;

/// Something that declares policies. The order is that in which `init` recommends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Terragrunt,
    OpenTofu,
    Terraform,
    Cdk,
    PolicyFolder,
    Template,
    Azure,
    /// An AWS policy whose path does not tell what it is attached to.
    LoosePolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ci {
    Atlantis,
    GitLab,
    GitHub,
}

pub struct Find {
    pub sort: Sort,
    /// The file or folder, from the repository's root. The root itself is the empty path.
    pub path: PathBuf,
}

pub struct Survey {
    /// Each root module and CDK app, and the best example of each other sort. The best comes first.
    pub finds: Vec<Find>,
    pub ci: Option<Ci>,
}

/// `here` is the current folder, from the root. What cannot be read is passed over, since a survey
/// only gives advice.
pub fn survey(root: &Path, here: &Path) -> Survey {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || GENERATED.contains(&&*name))
    };
    let entries = walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).into_iter().filter_entry(is_own);
    let mut finds: Vec<_> = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| recognise(root, entry.path().strip_prefix(root).ok()?))
        .collect();
    // A folder below `modules` is called by a root module, and is not planned by itself.
    let is_called = |path: &Path| path.iter().any(|name| name == "modules");
    finds.sort_by_cached_key(|Find { sort, path }| {
        (*sort, is_called(path), path != here, path.iter().count(), path.clone())
    });
    finds.dedup_by(|next, kept| {
        let has_own_gate = matches!(next.sort, Sort::OpenTofu | Sort::Terraform | Sort::Cdk);
        next.sort == kept.sort && (!has_own_gate || next.path == kept.path || is_called(&next.path))
    });
    Survey { finds, ci: ci(root) }
}

fn ci(root: &Path) -> Option<Ci> {
    let signs =
        [("atlantis.yaml", Ci::Atlantis), (".gitlab-ci.yml", Ci::GitLab), (".github", Ci::GitHub)];
    signs.into_iter().find(|(name, _)| root.join(name).exists()).map(|(_, ci)| ci)
}

fn recognise(root: &Path, file: &Path) -> Option<Find> {
    let name = file.file_name()?.to_str()?;
    let folder = file.parent()?;
    let (sort, path) = match name {
        // `terragrunt run --all` starts above the units.
        "terragrunt.hcl" => (Sort::Terragrunt, top_folder(folder)),
        "cdk.json" => (Sort::Cdk, folder),
        manifest::FILE_NAME => (Sort::PolicyFolder, folder),
        _ if name.ends_with(".tofu") => (Sort::OpenTofu, folder),
        _ if name.ends_with(".tf") || name.ends_with(".tf.json") => (Sort::Terraform, folder),
        _ if name.contains(".alz_") => (Sort::Azure, top_folder(folder)),
        _ if walk::is_json(file) || walk::is_yaml(file) || name.ends_with(".template") => {
            recognise_content(root, file)?
        }
        _ => return None,
    };
    Some(Find { sort, path: path.to_owned() })
}

fn recognise_content<'a>(root: &Path, file: &'a Path) -> Option<(Sort, &'a Path)> {
    let input = Input::read_at_most(&root.join(file), MAX_BYTES).ok()?;
    match detect::format(&input) {
        Format::Template => Some((Sort::Template, file)),
        Format::Azure => Some((Sort::Azure, top_folder(file.parent()?))),
        Format::Policy => Some(match policy_folder(file) {
            Some(folder) => (Sort::PolicyFolder, folder),
            None => (Sort::LoosePolicy, file),
        }),
        Format::Plan
        | Format::State
        | Format::AuthorizationDetails
        | Format::HoldsPolicy
        | Format::Report
        | Format::Other
        | Format::Unparsed(_) => None,
    }
}

/// The outermost folder from which the path of `file` names a target.
fn policy_folder(file: &Path) -> Option<&Path> {
    let names_target = |folder: &&Path| {
        let inner = file.strip_prefix(folder).unwrap_or(file).iter();
        let names: Vec<_> = inner.map(|name| name.to_string_lossy()).collect();
        layout::parse(&names.join("/")).is_some()
    };
    file.ancestors().skip(1).filter(names_target).last()
}

/// The first step of a path from the root.
fn top_folder(folder: &Path) -> &Path {
    folder.iter().next().map_or(folder, Path::new)
}
