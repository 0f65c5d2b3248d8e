//! `poldrift fmt`: policies in canonical form.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use crate::inventory::aws::TargetType;
use crate::policy::aws::{Kind, Policy, format};
use crate::source::aws::policy_file::MAX_POLICY_BYTES;
use crate::source::input::{Input, without_comments};
use crate::source::layout;
use crate::source::layout::Part;
use crate::util::json::{Node, pretty};

/// A file, and its canonical form.
pub struct Formatted {
    pub label: String,
    pub canonical: String,
    pub differs: bool,
}

impl Formatted {
    pub fn read(path: &Path) -> Result<Self> {
        let input = Input::read_at_most(path, MAX_POLICY_BYTES)?;
        let mut canonical = canonical(&input)?;
        if input.text.contains("\r\n") {
            canonical = canonical.replace('\n', "\r\n");
        }
        Ok(Self { differs: canonical != input.text, label: input.label, canonical })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        super::files::write_file(path, self.canonical.as_bytes(), 0o666)
    }
}

/// The JSON files below a folder that hold a policy.
pub fn policies_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let holds_policy = |of: TargetType| of.row().policy.is_some() && of.guardrail().is_none();
    let is_policy = |(path, relative): &(PathBuf, String)| match layout::parse(relative) {
        Some((target, part)) => {
            holds_policy(target.target_type) && matches!(part, Part::Whole | Part::Inline(_))
        }
        None => Input::read(path).is_ok_and(|input| {
            Node::parse(&without_comments(&input.text))
                .is_ok_and(|root| root.get("Statement").is_some())
        }),
    };
    Ok(crate::source::walk::files(folder)?
        .into_iter()
        .filter(|(path, _)| !crate::source::walk::is_yaml(path))
        .filter(is_policy)
        .map(|(path, _)| path)
        .collect())
}

fn canonical(input: &Input) -> Result<String> {
    let Input { label, text } = input;
    let plain = without_comments(text);
    if !input.is_yaml() && input.has_comments() {
        bail!(
            "{label} has comments, which formatting would lose\n\
             hint: remove them, or leave the file out"
        );
    }
    if matches!(plain.trim(), "null" | "[]") {
        return Ok(format!("{}\n", plain.trim()));
    }
    let canonical =
        pretty(&format::canonical(&plain).map_err(|error| anyhow!(error.in_place(label)))?);
    let meaning = |text: &str| {
        Policy::parse(text, None)
            .or_else(|_| Policy::parse(text, Some(Kind::Kms)))
            .ok()
            .map(|policy| policy.digest())
    };
    ensure!(
        meaning(&plain) == meaning(&canonical),
        "{label} is left as it is, since its canonical form could not be proved to mean the same"
    );
    Ok(canonical)
}
