//! The flags and output of `poldrift permissions`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::output;
use crate::report::write_json;
use crate::run::config::Config;
use crate::run::permissions;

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
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request =
        permissions::Request { sources: args.sources, kind: args.kind, unmanaged: args.unmanaged };
    let policy = permissions::run(&request, config)?;
    output::print(|out| write_json(&policy, out))?;
    Ok(0)
}
