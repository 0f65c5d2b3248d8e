//! Where something is declared.

use serde::{Deserialize, Serialize};

/// The name of standard input, where a file name would stand.
pub const STDIN_LABEL: &str = "<stdin>";

/// Where a target is declared. The places are boxed, since most entries of a large estate have none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A Terraform address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The block in the Terraform source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Box<Place>>,
    /// The block to annotate: the same, or the call of the downloaded module that holds it. Its
    /// path starts at the root of the repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_repository: Option<Box<Place>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.address, &self.file) {
            (Some(address), Some(file)) => write!(f, "{address} in {file}"),
            (Some(only), None) | (None, Some(only)) => f.write_str(only),
            (None, None) => f.write_str("another source"),
        }
    }
}

impl Origin {
    pub fn file(label: impl Into<String>) -> Self {
        Self { file: Some(label.into()), ..Self::default() }
    }
}
