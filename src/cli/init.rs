//! The output of `poldrift init`.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::flags::Global;
use super::output;
use crate::run::init::{self, SettingsFile, Started};
use crate::util::text::printable;

pub fn run(global: &Global) -> Result<u8> {
    ensure!(!global.no_config, "`init` writes the settings file\nhint: leave out --no-config");
    let started = init::run(global.config.clone())?;
    output::print(|out| write(&started, out))?;
    Ok(0)
}

fn write(Started { settings, found, advice }: &Started, out: &mut dyn Write) -> io::Result<()> {
    let mut lines: Vec<_> = found.iter().map(|what| format!("Found {what}.")).collect();
    if found.is_empty() {
        lines.push("Found no Terraform code, CDK app, template or policy file.".to_owned());
    }
    if found.len() > 1 {
        lines.push("The advice below is for the first. Each needs a check of its own.".to_owned());
    }
    lines.push(match settings {
        SettingsFile::Written(path) => {
            format!("Wrote {}, with every setting commented out.", path.display())
        }
        SettingsFile::Kept(path) => {
            format!("{} exists already, and is left as it is.", path.display())
        }
    });
    lines.extend([String::new(), "Run this first:".to_owned()]);
    lines.extend(advice.commands.iter().map(|command| format!("  {command}")));
    // The recipe is not indented, so that it can be pasted.
    lines.extend([String::new(), advice.recipe_lead.clone(), String::new()]);
    lines.extend(advice.recipe.lines().map(str::to_owned));
    lines.push(String::new());
    lines.push(format!("The guide docs/guides/{}.md goes on from here.", advice.guide));
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}
