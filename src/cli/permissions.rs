//! `poldrift permissions`: the least policy that reading the cloud takes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueHint;
use serde_json::json;

use super::config::Config;
use crate::fetch::permissions::needed;
use crate::inventory::Selection;
use crate::inventory::aws::TargetType;

#[derive(clap::Args)]
pub struct Args {
    /// Only what checking these sources takes
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// Only these kinds
    #[arg(long, value_delimiter = ',', value_parser = super::args::kind_names())]
    kind: Vec<String>,
    /// With sources: also what `--unmanaged` and `pull` take
    #[arg(long)]
    unmanaged: bool,
}

pub fn run(args: &Args, config: &Config) -> Result<u8> {
    let lists = args.unmanaged || args.sources.is_empty();
    let mut types = BTreeSet::from_iter(TargetType::ALL.into_iter().filter(|_| lists));
    for path in &args.sources {
        types.extend(
            crate::source::read(path, None, &config.source_options())?
                .aws
                .declared()
                .map(|(target, _)| target.target_type),
        );
    }
    types.extend(config.guardrails.iter().map(|_| TargetType::ScpTarget));
    let selection = Selection { kinds: args.kind.clone(), ..Selection::default() };
    types.retain(|&of| selection.has_type(of));
    let mut actions = needed(&types, lists);
    ensure!(!actions.is_empty(), "nothing of AWS is selected, so no permission is needed");
    if config.organization {
        actions.extend(
            ["ListRoots", "ListOrganizationalUnitsForParent", "ListAccountsForParent"]
                .map(|name| format!("organizations:{name}")),
        );
    }
    let mut statements = vec![
        json!({ "Sid": "PoldriftRead", "Effect": "Allow", "Action": actions, "Resource": "*" }),
    ];
    let roles = super::live::roles(config);
    statements.extend((!roles.is_empty()).then(|| {
        json!({
            "Sid": "PoldriftAssume",
            "Effect": "Allow",
            "Action": "sts:AssumeRole",
            "Resource": roles,
        })
    }));
    super::output::print(|out| {
        crate::report::write_json(&json!({ "Version": "2012-10-17", "Statement": statements }), out)
    })?;
    Ok(0)
}
