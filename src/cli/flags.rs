//! The flags that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, ValueHint};

use super::kinds::KindNames;
use crate::inventory::{Exclusions, Selection, Shard};
use crate::policy::aws::Kind;
use crate::run::config::Config;
use crate::run::names::{account_id, arn, region_or_all};
use crate::run::scope;
use crate::service::policy_kinds;

use crate::source::terraform::Module;

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// The settings file [default: the nearest poldrift.toml, up to the repository's root]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long, global = true, conflicts_with = "config")]
    pub no_config: bool,
    /// A folder of the Azure definitions and initiatives that assignments refer to; may be repeated
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub definitions: Vec<PathBuf>,
    /// The number of threads that read and compare files [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Log the format of each input and each retry to standard error; -vv adds each request
    #[arg(long, short, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only these kinds of policy
    #[arg(long, value_delimiter = ',', value_parser = KindNames)]
    pub kind: Vec<String>,
    /// Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards
    #[arg(long, value_name = "PATTERN")]
    pub target: Vec<String>,
    /// Leave out the resources that match this pattern; the report counts them
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// Only these AWS accounts
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = account_id)]
    pub account: Vec<String>,
    /// Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region
    #[arg(long, value_delimiter = ',', value_parser = region_or_all)]
    pub region: Vec<String>,
    /// Split the accounts into N parts, and read part I; `poldrift report` merges the results
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args)]
pub struct Source {
    /// The root module, whose .tf files are evaluated to see through "(known after apply)" [default: the current folder, if its files match the plan]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    module: Option<PathBuf>,
    /// Read no .tf files
    #[arg(long, conflicts_with = "module")]
    no_module: bool,
}

impl Source {
    pub fn module(&self) -> Option<Module> {
        if self.no_module { None } else { Module::at(self.module.as_deref()) }
    }
}

/// What a bare policy is attached to.
#[derive(Args)]
pub struct Attachment {
    /// The kind of policy
    #[arg(long, value_parser = one_of(policy_kinds().map(|kind| (kind.name(), kind))))]
    pub kind: Option<Kind>,
    /// The resource that the policy is attached to; for most resources, this also sets --kind
    #[arg(long, value_name = "ARN", value_parser = arn)]
    pub resource: Option<String>,
    /// The account that owns the resource
    #[arg(long, value_name = "ID", value_parser = account_id)]
    pub account: Option<String>,
}

impl Filters {
    /// The settings add their own exclusions.
    pub fn selection(self, config: &Config) -> Selection {
        Selection {
            kinds: self.kind,
            patterns: self.target,
            exclusions: Exclusions::new([self.exclude, config.exclude.clone()].concat()),
            accounts: self.account,
            regions: self.region,
            shard: self.shard,
        }
    }
}

impl From<Attachment> for scope::Attachment {
    fn from(Attachment { kind, resource, account }: Attachment) -> Self {
        Self { kind, resource, account }
    }
}

/// Parses a flag whose value is one of a few names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        let choice = choices.iter().find(|(name, _)| *name == given);
        choice.map(|&(_, value)| value).ok_or("it is not one of the possible values")
    })
}
