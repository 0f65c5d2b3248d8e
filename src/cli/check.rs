//! The flags of `poldrift check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Filters;
use super::publish;
use crate::finding::Command;
use crate::run::config::Config;
use crate::run::who::Who;
use crate::run::{check, names};

#[derive(clap::Args)]
pub struct Args {
    /// Policy folders, Terraform plans or states as JSON, CloudFormation templates, CDK assemblies, landing zones libraries, or one policy file; `-` is standard input
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// The resource that a single policy file is attached to
    #[arg(long, value_name = "ARN", value_parser = names::arn_or_azure_id)]
    resource: Option<String>,
    /// Compare with this snapshot, and do not read the cloud
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Also list the live policies that no SOURCE declares
    #[arg(long)]
    unmanaged: bool,
    /// Write, and do not run, a script of `aws` and `az` calls that restores the declared policies
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    fix_script: Option<PathBuf>,
    /// Let the fix script remove the policies that no SOURCE declares
    #[arg(long, requires = "fix_script")]
    prune: bool,
    /// Name who made each change, from CloudTrail
    #[arg(long)]
    who: bool,
    /// As --who, but from the CloudTrail log files in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    trail: Option<PathBuf>,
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
    let request = check::Request {
        stacks: args.stacks.into(),
        sources: args.sources,
        resource: args.resource,
        against: args.against,
        unmanaged: args.unmanaged,
        fix_script: args.fix_script,
        prune: args.prune,
        who: args.trail.map(Who::Files).or(args.who.then_some(Who::CloudTrail)),
        module: args.source.module(),
        selection: args.filters.selection(config),
        cloud: args.cloud.into(),
    };
    publish::publish(Command::Check, args.report, config, |publisher| {
        check::run(&request, config, publisher)
    })
}
