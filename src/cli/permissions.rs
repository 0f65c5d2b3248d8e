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
    /// Only what checking these sources takes
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// Only these kinds
    #[arg(long, value_delimiter = ',', value_parser = super::flags::kind_names())]
    kind: Vec<String>,
    /// With sources: also what `--unmanaged` and `pull` take
    #[arg(long)]
    unmanaged: bool,
    /// Also what reaching every account of the organization takes
    #[arg(long)]
    organization: bool,
    /// The role to assume in other accounts, and its name in a template [default there: PoldriftReader]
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
        organization: args.organization,
        assume_role: args.assume_role,
        format: args.format,
    };
    let text = permissions::run(&request, config)?;
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(0)
}
