//! The settings of the formats.

/// What a format needs besides the report.
#[derive(Clone, Default)]
pub struct RenderOptions {
    /// The columns to wrap text at.
    pub width: Option<usize>,
    /// Whether to leave out what earlier runs have reported.
    pub only_new: bool,
    /// How many changes the text format shows before it counts the rest. `None` shows all.
    pub max_shown: Option<usize>,
    /// A file to anchor findings to that have none of their own.
    pub anchor: Option<String>,
    /// The folder that paths in annotations are relative to.
    pub root: Option<std::path::PathBuf>,
}
