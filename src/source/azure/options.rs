//! What a run tells the readers of Azure's files.

use std::path::Path;

use super::landing_zones;

/// Microsoft's repository of built-ins keeps the copies for US Government in folders of this name,
/// under the same ids as the public ones.
const GOVERNMENT_FOLDER: &str = "Azure Government";

/// Which cloud the files are read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edition {
    #[default]
    Public,
    Government,
    China,
}

impl Edition {
    /// What `environment().name` is in a template.
    pub fn environment_name(self) -> &'static str {
        match self {
            Self::Public => "AzureCloud",
            Self::Government => "AzureUSGovernment",
            Self::China => "AzureChinaCloud",
        }
    }

    /// Whether a file is among the built-ins of this cloud. China has no copies of its own.
    pub fn prefers(self, relative: &str) -> bool {
        (self == Self::Government) == (Self::of(relative) == Self::Government)
    }

    /// The edition of a file, by its path within the folder that was named.
    pub fn of(relative: &str) -> Self {
        let is_government =
            Path::new(relative).iter().any(|step| step.eq_ignore_ascii_case(GOVERNMENT_FOLDER));
        if is_government { Self::Government } else { Self::Public }
    }
}

#[derive(Clone, Default)]
pub struct Options {
    /// The id of the scope for objects that have none.
    pub scope: Option<String>,
    pub edition: Edition,
    /// The `pacSelector` of the one EPAC environment to read. Without it, all are read.
    pub epac_environment: Option<String>,
    pub landing_zones: landing_zones::Settings,
}
