//! Lays the steps of all repairs out as one script.

use super::script::Steps;
use crate::inventory::aws::AwsInventory;
use crate::util::text::{printable, shell_quoted};

const HEADER: &str = "#!/bin/sh
# Restores what is declared. Written by poldrift, which never runs it: read it first.
";
const PRELUDE: &str = include_str!("prelude.sh");
const PAUSE: &str = "
# What follows names a new role or user, which other services take some seconds to learn of.
sleep 10
";

/// Whose credentials a block needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// No source names an account.
    Unknown,
    /// With the id of the management account.
    Organization(String),
    Account(String),
}

/// The steps of one repair. If one fails, the rest of them are not run, and other blocks still are.
pub struct Block {
    pub wave: usize,
    pub owner: Owner,
    /// The target and its status.
    pub heading: String,
    pub steps: Steps,
}

/// `blocks` keep their order within each wave and owner.
pub fn script(mut blocks: Vec<Block>, live: &AwsInventory) -> String {
    if blocks.is_empty() {
        return format!("{HEADER}\n# There is nothing to restore.\n");
    }
    blocks.sort_by_key(|block| (block.wave, block.owner.clone()));
    let waves = blocks.chunk_by(|a, b| a.wave == b.wave).map(|wave| {
        let sections = wave.chunk_by(|a, b| a.owner == b.owner);
        sections.map(|blocks| section(blocks, live)).collect::<String>()
    });
    let body = waves.collect::<Vec<_>>().join(PAUSE);
    if blocks.iter().all(|block| block.steps.active == 0) {
        return format!("{HEADER}{body}");
    }
    let partition = shell_quoted(live.home.partition());
    let read_from = shell_quoted(live.home.account.as_deref().unwrap_or_default());
    format!("{HEADER}{PRELUDE}\npartition={partition} read_from={read_from}\n{body}\nfinish\n")
}

/// The blocks of one owner.
fn section(blocks: &[Block], live: &AwsInventory) -> String {
    let text: String = blocks.iter().map(block).collect();
    let runnable = blocks.iter().filter(|block| block.steps.active > 0).count();
    let enter = match &blocks[0].owner {
        _ if runnable == 0 => return text,
        Owner::Unknown => return text,
        Owner::Organization(id) => format!("enter_organization {}", shell_quoted(id)),
        Owner::Account(id) => {
            let role = live.route.as_ref().and_then(|route| route.assumed.get(id));
            format!("enter {} {}", shell_quoted(id), shell_quoted(role.map_or("", String::as_str)))
        }
    };
    format!("\nif {enter}; then\n{text}\nelse\nskipped=$((skipped + {runnable}))\nfi\n")
}

fn block(block: &Block) -> String {
    let (heading, lines) = (printable(&block.heading), block.steps.lines.join("\n"));
    let count = format!("count $? {}", shell_quoted(&heading));
    match block.steps.active {
        0 => format!("\n# {heading}\n{lines}\n"),
        // Outside a subshell, a variable that the call sets is there for later blocks.
        1 => format!("\n# {heading}\n{lines}\n{count}\n"),
        _ => format!("\n# {heading}\n(\nset -e\n{lines}\n)\n{count}\n"),
    }
}
