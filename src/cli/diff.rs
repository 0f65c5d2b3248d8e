//! The flags of `poldrift diff`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::Attachment;
use super::publish;
use crate::finding::Command;
use crate::run::config::Config;
use crate::run::{diff, names};

#[derive(clap::Args)]
pub struct Args {
    /// The first side: a policy file, folder or snapshot, a CloudFormation template or a CDK assembly; `-` is standard input
    #[arg(value_name = "A", value_hint = ValueHint::AnyPath)]
    first: PathBuf,
    /// The second side, of the same sort; `wider` means that B allows more than A
    #[arg(value_name = "B", value_hint = ValueHint::AnyPath)]
    second: PathBuf,
    #[command(flatten)]
    attachment: Attachment,
    /// Compare only what is allowed: removing a Deny that blocks no Allow is then no change
    #[arg(long)]
    grants_only: bool,
    /// When comparing folders, only the resources whose ARN, id or name matches; `*` and `?` are wildcards
    #[arg(long, value_name = "PATTERN")]
    target: Vec<String>,
    /// When comparing folders, only these regions, and global services such as IAM
    #[arg(long, value_delimiter = ',', value_parser = names::region_name)]
    region: Vec<String>,
    /// When comparing snapshots, name who made each change, from the CloudTrail log files in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    trail: Option<PathBuf>,
    #[command(flatten)]
    stacks: super::stacks::Args,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: Args, config: &Config) -> Result<u8> {
    let request = diff::Request {
        stacks: args.stacks.into(),
        first: args.first,
        second: args.second,
        grants_only: args.grants_only,
        trail: args.trail,
        target: args.target,
        region: args.region,
        attachment: args.attachment.into(),
    };
    publish::publish(Command::Diff, args.report, config, |publisher| {
        diff::run(&request, config, publisher)
    })
}
