//! The commands, and the flags that several of them share.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueHint};

use super::{check, diff, eval, fmt, merge, permissions, plan, pull};
use crate::inventory::aws::TargetType;
use crate::inventory::{Selection, Shard};
use crate::policy::aws::Kind;
use crate::policy::aws::arn::{Arn, is_account_id};

use crate::source::terraform::Module;

const AFTER_HELP: &str = "\
Exit codes: 0 nothing fails; 1 a finding fails; 2 an error, which outranks 1.

Example:
  terraform show -json plan.bin | poldrift plan -";

/// Compares cloud policies by meaning: equivalent, wider, narrower or both, with an example request.
#[derive(Parser)]
#[command(name = "poldrift", bin_name = "poldrift", version, after_help = AFTER_HELP, max_term_width = 100, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compare the live policies with those that are declared
    #[command(after_help = "Example:\n  poldrift check policies/ plan.json --unmanaged")]
    Check(check::Args),
    /// Say what a Terraform apply will do to access, offline
    #[command(after_help = "Example:\n  terraform show -json plan.bin | poldrift plan - \
                            --fail-on external,admin,deny-lifted")]
    Plan(plan::Args),
    /// Compare two policy files, folders or snapshots
    #[command(after_help = "Example:\n  poldrift diff old.json new.json --resource \
                            arn:aws:s3:::example-assets")]
    Diff(diff::Args),
    /// Write the live policies to a folder, as a snapshot
    #[command(after_help = "Example:\n  poldrift pull snapshot/ --region us-east-1,eu-west-1")]
    Pull(pull::Args),
    /// Print what a policy answers to one request, and the statements that decide it
    #[command(
        after_help = "Example:\n  poldrift eval bucket.json --request witness.json --kind s3"
    )]
    Eval(eval::Args),
    /// Rewrite policies in canonical form, keeping their meaning and Sids
    #[command(after_help = "Example:\n  poldrift fmt --check policies/")]
    Fmt(fmt::Args),
    /// Merge saved JSON reports, and print them in any format
    #[command(after_help = "Example:\n  poldrift report shard-*.json --format markdown")]
    Report(merge::Args),
    /// Print the least IAM policy that reading the cloud takes
    #[command(after_help = "Example:\n  poldrift permissions --kind s3,identity")]
    Permissions(permissions::Args),
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  poldrift completions zsh > ~/.zfunc/_poldrift")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  poldrift man | man -l -")]
    Man,
}

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// The settings [default: the nearest poldrift.toml, up to the repository's root]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    /// Read no settings
    #[arg(long, global = true, conflicts_with = "config")]
    pub no_config: bool,
    /// A folder of Azure definitions and initiatives that others refer to; may be repeated
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub definitions: Vec<PathBuf>,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

pub fn kind_names() -> PossibleValuesParser {
    let mut names: Vec<_> = TargetType::ALL.iter().map(|of| of.row().kind).collect();
    names.extend(crate::policy::azure::Kind::ALL.map(crate::policy::azure::Kind::name));
    names.push(crate::inventory::azure::ROLES_KIND);
    names.sort_unstable();
    names.dedup();
    PossibleValuesParser::new(names)
}

pub fn account_id(text: &str) -> Result<String, &'static str> {
    is_account_id(text).then(|| text.to_owned()).ok_or("an account id has twelve digits")
}

pub fn region_name(text: &str) -> Result<String, &'static str> {
    crate::source::folder::layout::is_region(text)
        .then(|| text.to_owned())
        .ok_or("write a region's name, such as eu-west-1")
}

pub fn arn(text: &str) -> Result<String, &'static str> {
    Arn::parse(text).map(|_| text.to_owned()).ok_or("write an ARN, such as arn:aws:s3:::BUCKET")
}

pub fn arn_or_azure_id(text: &str) -> Result<String, &'static str> {
    crate::policy::azure::Kind::split(text).map_or_else(|| arn(text), |_| Ok(text.to_owned()))
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only these kinds
    #[arg(long, value_delimiter = ',', value_parser = kind_names())]
    pub kind: Vec<String>,
    /// Only targets whose ARN, id, name or address matches; `*` and `?` are wildcards
    #[arg(long, value_name = "PATTERN")]
    pub target: Vec<String>,
    /// Only these accounts
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = account_id)]
    pub account: Vec<String>,
    /// Only these regions, and what has none; the first is the current one
    #[arg(long, value_delimiter = ',', value_parser = region_name)]
    pub region: Vec<String>,
    /// Only one of N shares of the accounts; `report` merges the results
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl Filters {
    /// It also stands in where a source names no account.
    pub fn only_account(&self) -> Option<String> {
        self.account.first().filter(|_| self.account.len() == 1).cloned()
    }

    pub fn selection(&self) -> Selection {
        Selection {
            kinds: self.kind.clone(),
            patterns: self.target.clone(),
            accounts: self.account.clone(),
            regions: self.region.clone(),
            shard: self.shard,
        }
    }
}

#[derive(Args)]
pub struct Source {
    /// The folder of the plan's .tf files, which tell what is "(known after apply)" [default: the current one, if they match]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    module: Option<PathBuf>,
    /// Read no .tf files
    #[arg(long, conflicts_with = "module")]
    no_module: bool,
}

impl Source {
    pub fn module(&self) -> Option<Module> {
        Module::at(self.module.as_deref()).filter(|_| !self.no_module)
    }
}

/// What a bare policy is attached to.
#[derive(Args)]
pub struct Attachment {
    /// The kind of policy
    #[arg(long)]
    pub kind: Option<Kind>,
    /// What the policy is attached to; it implies the kind where it can
    #[arg(long, value_name = "ARN", value_parser = arn)]
    pub resource: Option<String>,
    /// The account that owns it
    #[arg(long, value_name = "ID", value_parser = account_id)]
    pub account: Option<String>,
}

impl Attachment {
    /// A role has policies of two kinds, and only a trust policy names principals.
    pub fn scope(&self, names_principals: bool) -> crate::policy::aws::Scope {
        let arn = self.resource.as_deref().and_then(Arn::parse);
        let implied = arn.and_then(|arn| match arn.service {
            "iam" if names_principals && arn.resource.starts_with("role/") => Some(Kind::Trust),
            "iam" => Some(Kind::Identity),
            "organizations" => Some(if names_principals { Kind::Rcp } else { Kind::Scp }),
            _ => None,
        });
        crate::policy::aws::Scope::new(
            self.kind.or(implied),
            self.resource.as_deref(),
            self.account.as_deref(),
        )
    }
}
