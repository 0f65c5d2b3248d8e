//! The flags of `poldrift plan`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Filters;
use super::publish;
use crate::finding::Command;
use crate::run::config::Config;
use crate::run::plan;

#[derive(clap::Args)]
pub struct Args {
    /// The output of `terraform show -json PLANFILE`, a folder of them, or with --live a CloudFormation template or CDK assembly; `-` is standard input
    #[arg(value_name = "PLAN", required = true, value_hint = ValueHint::AnyPath)]
    plans: Vec<PathBuf>,
    /// Read the policies that the plan lacks from the cloud, and fail where the cloud has changed since the plan was made
    #[arg(long)]
    live: bool,
    /// Read the policies that the plan lacks from this snapshot
    #[arg(long, alias = "snapshot", value_name = "DIR", conflicts_with = "live", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Let a `wider` policy pass if this ceiling policy allows everything that it allows
    #[arg(long, value_name = "CEILING.json", value_hint = ValueHint::FilePath)]
    within: Option<PathBuf>,
    #[command(flatten)]
    source: super::flags::Source,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: super::cloud::Args,
    #[command(flatten)]
    stacks: super::stacks::Args,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request = plan::Request {
        stacks: args.stacks.into(),
        plans: args.plans,
        live: args.live,
        against: args.against,
        within: args.within,
        module: args.source.module(),
        selection: args.filters.selection(config),
        cloud: args.cloud.into(),
    };
    publish::publish(Command::Plan, args.report, config, |publisher| {
        plan::run(&request, config, publisher)
    })
}
