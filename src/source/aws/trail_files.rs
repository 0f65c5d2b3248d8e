//! The files that a CloudTrail trail delivers to its bucket, compressed or not.

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::source::input::Input;
use crate::source::walk;
use crate::util::Problem;
use crate::util::json::Node;

/// CloudTrail's own files are far smaller.
const MAX_UNPACKED_BYTES: u64 = 500 << 20;

/// Calls `visit` with each record below a folder, or in one file. Returns the files that could not
/// be read.
pub fn each_record(path: &Path, visit: &mut dyn FnMut(Node<'_>)) -> Result<Vec<Problem>, Problem> {
    let mut problems = Vec::new();
    for (file, relative) in walk::all_files(path)? {
        let is_packed = file.extension().is_some_and(|extension| extension == "gz");
        if !(is_packed || walk::is_json(&file)) || relative.contains("CloudTrail-Digest") {
            continue;
        }
        let input = if is_packed { unpacked(&file) } else { Input::read(&file) };
        problems.extend(input.and_then(|input| visit_records(&input, visit)).err());
    }
    Ok(problems)
}

fn unpacked(file: &Path) -> Result<Input, Problem> {
    let label = file.display().to_string();
    let mut text = String::new();
    let read = std::fs::File::open(file).and_then(|file| {
        MultiGzDecoder::new(file).take(MAX_UNPACKED_BYTES).read_to_string(&mut text)
    });
    match read {
        Ok(_) => Ok(Input { label, text }),
        Err(error) => Err(Problem::read(label, error)),
    }
}

fn visit_records(input: &Input, visit: &mut dyn FnMut(Node<'_>)) -> Result<(), Problem> {
    let json = input.to_json()?;
    let records = Node::parse(&json).ok().and_then(|root| root.get("Records")?.items());
    let records = records.ok_or_else(|| {
        Problem::about(
            &input.label,
            "has no list of \"Records\"",
            "pass the files as CloudTrail delivers them",
        )
    })?;
    for record in records {
        visit(record);
    }
    Ok(())
}
