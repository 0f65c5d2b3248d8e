//! Decides what to say of the files in a folder that nothing compares.

use std::path::Path;

use crate::inventory::Inventory;
use crate::inventory::aws::Content;
use crate::source::aws::policy_file::{self, MAX_POLICY_BYTES};
use crate::source::detect::{self, Format};
use crate::source::input::{Input, label};
use crate::source::layout;

/// A file that is in no slot and names no targets.
pub struct Stray {
    label: String,
    sort: Sort,
}

enum Sort {
    /// A policy, with its content if that can be read.
    Policy(Option<Content>),
    /// A CloudFormation template among other sources.
    Template,
    /// Another document with a policy inside.
    HoldsPolicy,
    /// JSON with no policy. It may be a list of attachments, or a file of Terraform's.
    Json,
    /// A file that would be in a slot but for its extension.
    Misnamed,
    /// A copy that an editor or a merge left beside the real file.
    Backup,
}

impl Stray {
    /// A JSON or YAML file. A repository has YAML for many purposes, so only a policy counts there.
    pub fn of_document(input: &Input, format: &Format, is_json: bool) -> Option<Self> {
        let sort = match format {
            Format::Policy => Sort::Policy(policy_file::content(input).ok()),
            Format::Template => Sort::Template,
            Format::HoldsPolicy => Sort::HoldsPolicy,
            _ if is_json => Sort::Json,
            _ => return None,
        };
        Some(Self { label: input.label.clone(), sort })
    }

    /// A file with any other extension. `None` if nothing says that it is meant as a policy.
    pub fn of_other_file(path: &Path, relative: &str) -> Option<Self> {
        let label = label(path);
        let real_name =
            [".bak", ".backup", ".orig", "~"].iter().find_map(|end| label.strip_suffix(end));
        if real_name.is_some_and(|real| Path::new(real).exists()) {
            return layout::parse_misnamed(relative).map(|_| Self { label, sort: Sort::Backup });
        }
        let input = Input::read_at_most(path, MAX_POLICY_BYTES).ok();
        let format = input.as_ref().map(detect::format);
        let is_policy = matches!(format, Some(Format::Policy | Format::Azure));
        let sort = if layout::parse_misnamed(relative).is_some() {
            let is_json =
                input.as_ref().is_some_and(|input| !input.is_yaml() && input.to_json().is_ok());
            let was_json =
                path.file_name().is_some_and(|name| name.to_string_lossy().contains(".json"));
            if !(is_policy || is_json || was_json) {
                return None;
            }
            Sort::Misnamed
        } else if is_policy {
            Sort::HoldsPolicy
        } else {
            return None;
        };
        Some(Self { label, sort })
    }

    /// Adds an error or a warning to the inventory. `from_terraform` is what the folder's plans and
    /// states declare, if it has any. Beside those, a policy may be one that Terraform reads.
    pub fn report(self, from_terraform: Option<&[Content]>, inventory: &mut Inventory) {
        const NAME_IT: &str = "name it as a source of its own";
        const MAP_IT: &str = "map it under [[files]] in poldrift.toml";
        let Self { label, sort } = self;
        let error = match (sort, from_terraform) {
            (Sort::Backup, _) => {
                return inventory
                    .warnings
                    .push(format!("{label} is taken for a backup, and is not checked"));
            }
            (Sort::Json, Some(_)) => return,
            (Sort::Policy(Some(own)), Some(declared))
                if declared.iter().any(|other| own.is_alike(other)) =>
            {
                return inventory.warnings.push(format!(
                    "{label} maps to no resource, and is checked only as the policy with the same \
                     text that Terraform declares"
                ));
            }
            (Sort::Template, Some(_)) => {
                return inventory.warnings.push(format!(
                    "{label} is a CloudFormation template, and is not checked\nhint: {NAME_IT}"
                ));
            }
            (Sort::Template, None) => format!(
                "{label} is a CloudFormation template in a policy folder\n\
                 hint: move it out, and {NAME_IT}"
            ),
            (Sort::HoldsPolicy, Some(_)) => {
                return inventory.warnings.push(format!(
                    "{label} holds a policy, and is not checked unless Terraform reads it\n\
                     hint: to check it by itself, {MAP_IT}"
                ));
            }
            (Sort::Misnamed, _) => format!(
                "{label} is not checked, because of its extension\n\
                 hint: end its name in .json or .yaml, or {MAP_IT}"
            ),
            (Sort::Policy(_) | Sort::HoldsPolicy | Sort::Json, _) => format!(
                "{label} maps to no resource\n\
                 hint: move it to a path such as s3/<bucket>.json, or {MAP_IT}"
            ),
        };
        inventory.faults.push((label, error));
    }
}
