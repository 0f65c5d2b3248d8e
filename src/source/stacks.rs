//! Tells a folder that holds CloudFormation stacks from a policy folder.

use std::path::Path;

use super::cloudformation::{App, assembly};
use super::detect::{self, Format};
use super::input::{Input, label};
use super::walk::{self, Walk};
use super::{folder, layout};
use crate::util::Problem;

/// The stacks in a cloud assembly, or in a folder that has templates and no other source.
pub fn in_folder(path: &Path) -> Result<Option<App>, Problem> {
    let manifest = Input::read(&path.join(assembly::MANIFEST));
    if manifest.is_ok_and(|manifest| detect::is_assembly_manifest(&manifest)) {
        tracing::info!("{} is taken for a cloud assembly", path.display());
        return assembly::read(path).map(Some);
    } else if path.join(folder::manifest::FILE_NAME).exists() {
        return Ok(None);
    }
    let (mut templates, mut broken) = (Vec::new(), None);
    let mut files = Walk::new(path)?;
    while let Some(file) = files.next_file()? {
        let input = if walk::is_document(file.path) {
            let Ok(input) = file.read() else { return Ok(None) };
            input
        } else if let Some(input) = under_other_extension(file.path) {
            input
        } else {
            continue;
        };
        match detect::format(&input) {
            Format::Template => {
                templates.push((input, file.path.to_owned(), file.relative.to_owned()))
            }
            _ if layout::parse(file.relative).is_some() => return Ok(None),
            Format::Other | Format::Report => {}
            Format::Unparsed(problem) => broken = broken.or(Some(problem)),
            _ => return Ok(None),
        }
    }
    if templates.is_empty() {
        return Ok(None);
    }
    tracing::info!("{} is taken for a folder of templates", path.display());
    // A file that cannot be parsed may be one more template.
    broken.map_or_else(|| App::of_templates(label(path), &templates).map(Some), Err)
}

/// CloudFormation takes a template under any extension. These are in use, for other things too.
fn under_other_extension(file: &Path) -> Option<Input> {
    if !walk::has_extension(file, &["template", "cfn", "cf", "txt"]) {
        return None;
    }
    let input = Input::read(file).ok().filter(|input| input.text.contains("AWS::"))?;
    // Prose may name AWS's types too, so only a `.template` that cannot be parsed is a fault.
    let is_template = match detect::format(&input) {
        Format::Unparsed(_) => walk::has_extension(file, &["template"]),
        format => matches!(format, Format::Template),
    };
    is_template.then_some(input)
}
