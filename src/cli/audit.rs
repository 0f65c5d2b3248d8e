//! The flags of `poldrift audit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Filters;
use super::publish;
use crate::finding::Command;
use crate::run::audit;
use crate::run::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// Snapshots, policy folders, or Terraform plans or states as JSON [default: the cloud]
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// Audit this snapshot, as if it were a SOURCE
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: super::cloud::Args,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request = audit::Request {
        sources: args.sources.into_iter().chain(args.against).collect(),
        selection: args.filters.selection(config),
        cloud: args.cloud.into(),
    };
    publish::publish(Command::Audit, args.report, config, |publisher| {
        audit::run(&request, config, publisher)
    })
}
