//! The flags and output of `poldrift permissions`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::one_of;
use super::output;
use crate::run::config::Config;
use crate::run::names;
use crate::run::permissions::{self, Format};

const FORMATS: [(&str, Format); 3] =
    [("policy", Format::Policy), ("stackset", Format::StackSet), ("terraform", Format::Terraform)];

#[derive(clap::Args)]
pub struct Args {
    /// Only the actions needed to check these sources
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// Only the actions needed to read these kinds of policy
    #[arg(long, value_delimiter = ',', value_parser = super::kinds::KindNames)]
    kind: Vec<String>,
    /// With a SOURCE, add the actions that `check --unmanaged` and `pull` need
    #[arg(long)]
    unmanaged: bool,
    /// With a SOURCE or --kind, add the action that `check --who` needs
    #[arg(long)]
    who: bool,
    /// Add the actions needed to list the accounts of the organization, and to assume a role in each
    #[arg(long)]
    organization: bool,
    /// The role to assume in other accounts [default in a template: PoldriftReader]
    #[arg(long, value_name = "NAME", value_parser = names::role)]
    assume_role: Option<String>,
    /// A policy for whoever runs poldrift, or a template of a read-only role for each account
    #[arg(long, default_value = "policy", value_parser = one_of(FORMATS))]
    format: Format,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request = permissions::Request {
        sources: args.sources,
        kind: args.kind,
        unmanaged: args.unmanaged,
        who: args.who,
        organization: args.organization,
        assume_role: args.assume_role,
        format: args.format,
    };
    let text = permissions::run(&request, config)?;
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(0)
}
