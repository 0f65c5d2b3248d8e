//! The JSON values in one file.

use serde_json::Value;

use crate::policy::azure::{get, items, text};
use crate::source::input::{Input, without_comments};
use crate::util::Problem;
use crate::util::json::first_duplicate;

/// What ARM, Resource Graph and their command-line tools call the link to a list's next page.
const NEXT_PAGE: [&str; 5] = ["nextLink", "@nextLink", "skip_token", "$skipToken", "skipToken"];
/// What they call the list in a page.
pub const PAGE_ITEMS: [&str; 3] = ["value", "data", "Data"];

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
    // Resource Graph gives no link to a query that leaves out `id`, and only counts the rows.
    let total = get(&root, "total_records").as_u64().or(get(&root, "totalRecords").as_u64());
    let lacks_rows = total.is_some_and(|total| total > items(&root, "data").len() as u64);
    if lacks_rows || NEXT_PAGE.iter().any(|name| !text(&root, name).is_empty()) {
        return Err(Problem::about(
            label,
            "is only one page of a list",
            "save the whole list: `az policy … list` reads every page, and `az graph query` takes --first 1000",
        ));
    }
    for name in PAGE_ITEMS {
        if let Some(Value::Array(page)) = root.get_mut(name) {
            return Ok(std::mem::take(page));
        }
    }
    Ok(if let Value::Array(items) = root { items } else { vec![root] })
}
