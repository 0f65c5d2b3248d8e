//! `poldrift fmt`: policies in canonical form.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueHint;

use super::{ERROR, output};
use crate::inventory::aws::TargetType;
use crate::policy::aws::{Kind, Policy, format};
use crate::source::aws::policy_file::MAX_POLICY_BYTES;
use crate::source::folder::layout;
use crate::source::folder::layout::Part;
use crate::source::input::{Input, is_stdin, without_comments};
use crate::util::json::{Node, pretty};
use crate::util::text::printable;

#[derive(clap::Args)]
pub struct Args {
    /// Policy files or folders; `-` reads standard input and writes standard output
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,
    /// Change nothing: name the files that are not canonical, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<u8> {
    crate::source::input::ensure_one_stdin(&args.files)?;
    let mut code = 0;
    for given in &args.files {
        let paths = if given.is_dir() { policies_in(given)? } else { vec![given.clone()] };
        for path in paths {
            code = code.max(format_file(&path, args.check).unwrap_or_else(|error| {
                output::error(&format!("{error:#}"));
                ERROR
            }));
        }
    }
    Ok(code)
}

fn policies_in(folder: &Path) -> Result<Vec<PathBuf>> {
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
    Ok(crate::source::folder::files(folder)?
        .into_iter()
        .filter(|(path, _)| !crate::source::folder::is_yaml(path))
        .filter(is_policy)
        .map(|(path, _)| path)
        .collect())
}

fn format_file(path: &Path, check: bool) -> Result<u8> {
    let input = Input::read_at_most(path, MAX_POLICY_BYTES)?;
    let canonical = canonical(&input)?;
    let canonical =
        if input.text.contains("\r\n") { canonical.replace('\n', "\r\n") } else { canonical };
    let differs = canonical != input.text;
    if check && differs {
        output::print(|out| writeln!(out, "{}", printable(&input.label)))?;
    } else if !check && is_stdin(path) {
        output::print(|out| out.write_all(canonical.as_bytes()))?;
    } else if differs {
        output::write_file(path, canonical.as_bytes(), 0o666)?;
    }
    Ok((check && differs).into())
}

fn canonical(Input { label, text }: &Input) -> Result<String> {
    let plain = without_comments(text);
    // Blanking changes comments and commas, and only the commas may be lost.
    if text
        .chars()
        .zip(plain.chars())
        .any(|(written, blanked)| written != blanked && written != ',')
    {
        bail!(
            "{label} has comments, which formatting would lose; remove them, or leave the file out"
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
