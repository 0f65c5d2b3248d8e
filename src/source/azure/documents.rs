//! The JSON values in one file.

use serde_json::Value;

use crate::policy::azure::text;
use crate::source::input::{Input, without_comments};
use crate::util::Problem;
use crate::util::json::first_duplicate;

/// What ARM and Resource Graph call the link to a list's next page.
const NEXT_PAGE: [&str; 3] = ["nextLink", "skip_token", "$skipToken"];

/// The file's one value.
pub fn root(input: &Input) -> Result<Value, Problem> {
    let root = input.parse()?;
    if !input.is_yaml()
        && let Some(error) = first_duplicate(&without_comments(&input.text))
    {
        return Err(Problem::in_text(&input.label, error));
    }
    Ok(root)
}

/// The objects in a value: the value itself, or the items of a list or of a list's only page.
pub fn objects(mut root: Value, label: &str) -> Result<Vec<Value>, Problem> {
    if NEXT_PAGE.iter().any(|name| !text(&root, name).is_empty()) {
        return Err(Problem::about(
            label,
            "is only one page of a list",
            "save all of it, as `az policy … list` does",
        ));
    }
    for name in ["value", "data"] {
        if let Some(Value::Array(page)) = root.get_mut(name) {
            return Ok(std::mem::take(page));
        }
    }
    Ok(if let Value::Array(items) = root { items } else { vec![root] })
}
