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
    /// A policy file, folder or snapshot, a CloudFormation template or a CDK assembly; `-` is standard input
    #[arg(value_name = "A", value_hint = ValueHint::AnyPath)]
    first: PathBuf,
    /// The same; the verdict says how it stands to A
    #[arg(value_name = "B", value_hint = ValueHint::AnyPath)]
    second: PathBuf,
    #[command(flatten)]
    attachment: Attachment,
    /// Treat an explicit Deny as no answer, and so compare only what is granted
    #[arg(long)]
    grants_only: bool,
    /// Of two folders, only targets whose ARN, id or name matches; `*` and `?` are wildcards
    #[arg(long, value_name = "PATTERN")]
    target: Vec<String>,
    /// Of two folders, only these regions, and what has none
    #[arg(long, value_delimiter = ',', value_parser = names::region_name)]
    region: Vec<String>,
    /// Of two snapshots, name who made each change, from CloudTrail's files in this folder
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
