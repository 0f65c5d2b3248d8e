//! Terraform's and OpenTofu's plans and states.
//!
//! The folders are layers, and each uses only those before it:
//!
//! 1. `plan/` reads the JSON into *instances* of resources.
//! 2. `eval/` works out from the `.tf` files what the plan calls "(known after apply)".
//! 3. `stage.rs` shows the instances at one *stage*, such as before the apply or after it.
//! 4. `aws/` and `azure/` *map* the instances of a stage to an inventory. `uncovered.rs` looks at
//!    the instances that neither maps.
//! 5. `reading.rs` runs these for a file.
//!
//! For example, `poldrift plan plan.json` calls [`timeline`]. It reads the file once, and builds
//! one inventory at the stage `Before` and another at `After`.

mod aws;
mod azure;
mod eval;
mod options;
mod plan;
mod reading;
mod stage;
mod uncovered;

pub use aws::LAMBDA_CONDITIONS;
pub use options::{Module, Options};
pub use plan::HOW_TO_PLAN;

use super::input::Input;
use crate::inventory::{Inventory, Timeline};

pub fn declared(input: &Input, options: &super::Options) -> anyhow::Result<Inventory> {
    Ok(reading::declared(input, &own(options))?)
}

pub fn timeline(
    input: &Input,
    options: &super::Options,
    for_live: bool,
) -> anyhow::Result<(Timeline, Option<Inventory>)> {
    Ok(reading::timeline(input, &own(options), for_live)?)
}

fn own(options: &super::Options) -> Options {
    Options {
        only_marked_exclusive: options.only_marked_exclusive,
        all_bucket_access: options.all_bucket_access,
        account: options.account.clone(),
        module: options.module.clone(),
    }
}

/// Whether the text is, or was meant to be, something that Terraform wrote.
pub fn is_terraform(text: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "\"format_version\"",
        "\"terraform_version\"",
        "\"lineage\"",
        "\"@level\"",
        " will perform the following actions",
        "No changes. ",
    ];
    // In a policy such a word could only be a value, and then no colon follows it.
    SIGNS.iter().any(|sign| {
        let is_key = |(at, _): (usize, &str)| {
            !sign.starts_with('"') || text[at + sign.len()..].trim_start().starts_with(':')
        };
        text.match_indices(sign).any(is_key)
            && (sign.starts_with('"') || !text.trim_start().starts_with('{'))
    })
}

/// Whether a file in a folder of plans is one, or failed to be one. States and other JSON are not.
pub fn is_meant_as_plan(text: &str) -> bool {
    let is_state = |members: Vec<crate::util::json::Member<'_>>| {
        members
            .iter()
            .all(|member| !plan::PLAN_MEMBERS.contains(&&*member.key) && member.key != "@level")
    };
    text.trim().is_empty()
        || (is_terraform(text)
            && !crate::util::json::Node::parse(text)
                .ok()
                .and_then(crate::util::json::Node::members)
                .is_some_and(is_state))
}
