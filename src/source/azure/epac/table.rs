//! EPAC's CSV files.

use std::path::Path;

use serde_json::Value;

use crate::source::input::Input;
use crate::util::Problem;

/// Each row as an object of strings, by the names in the first row.
pub fn rows(path: &Path) -> Result<Vec<Value>, Problem> {
    let input = Input::read(path)?;
    let problem = |error: csv::Error| {
        Problem::at(
            &input.label,
            format!("not valid CSV ({error})"),
            "save the file with commas between its cells",
        )
    };
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(input.text.as_bytes());
    let names = reader.headers().map_err(problem)?.clone();
    if !names.iter().any(|name| name.eq_ignore_ascii_case("name")) {
        return Err(Problem::about(
            &input.label,
            "has no column called `name`",
            "save the file with commas between its cells",
        ));
    }
    let rows =
        reader.records().map(|record| Ok(names.iter().zip(&record.map_err(problem)?).collect()));
    rows.collect()
}

/// The JSON in a cell. An empty cell is null.
pub fn json_cell(cell: &str, place: &str) -> Result<Value, Problem> {
    if cell.trim().is_empty() {
        return Ok(Value::Null);
    }
    Input { label: place.to_owned(), text: cell.to_owned() }.parse()
}
