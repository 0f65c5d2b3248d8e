//! The list of commands.

use clap::{Parser, Subcommand};

use super::flags::Global;
use super::{access, audit, check, diff, eval, fmt, merge, permissions, plan, pull};

const AFTER_HELP: &str = "\
A finding is the result for one target, such as a bucket or a role.
Exit codes: 0 if no finding fails, 1 if one does, and 2 on any error.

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
    /// Look at this repository, write a commented poldrift.toml, and print what to run first
    #[command(after_help = "Example:\n  poldrift init")]
    Init,
    /// Find drift: compare the live policies with those that your files declare
    #[command(after_help = "Example:\n  poldrift check policies/ plan.json --unmanaged")]
    Check(check::Args),
    /// Say what a Terraform apply or a CloudFormation deployment would do to access
    #[command(after_help = "Example:\n  terraform show -json plan.bin | poldrift plan - \
                            --fail-on risky")]
    Plan(plan::Args),
    /// Compare two policy files, folders, snapshots, templates or CDK assemblies
    #[command(after_help = "Example:\n  poldrift diff old.json new.json --resource \
                            arn:aws:s3:::example-assets")]
    Diff(diff::Args),
    /// Save the live policies in a folder, called a snapshot
    #[command(after_help = "Example:\n  poldrift pull snapshot/ --region us-east-1,eu-west-1")]
    Pull(pull::Args),
    /// List what is public, what outsiders can reach, and who is or can become administrator
    #[command(after_help = "Example:\n  poldrift audit snapshot/ --fail-on public")]
    Audit(audit::Args),
    /// Say whether AWS allows one request, counting SCPs, RCPs, boundaries and all other policies
    #[command(after_help = "Example:\n  poldrift can arn:aws:iam::111122223333:role/ci \
            s3:GetObject arn:aws:s3:::example-assets/key")]
    Can(access::CanArgs),
    /// List everyone who can make a request, directly or by assuming roles
    #[command(after_help = "Example:\n  poldrift who-can s3:GetObject \
            arn:aws:s3:::example-assets/key --against snapshot/")]
    WhoCan(access::WhoCanArgs),
    /// Say how one policy answers one request, and which statements decide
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
    /// Stop findings from failing, by listing them in poldrift.toml with a reason
    #[command(
        after_help = "Example:\n  poldrift accept 5c0ffee5c0ff --reason 'The vendor reads this bucket'"
    )]
    Accept(super::accept::Args),
    /// Copy the live policies of some findings into your policy folder
    #[command(after_help = "Example:\n  poldrift adopt policies/ 5c0ffee5c0ff")]
    Adopt(super::adopt::Args),
    /// Print when each finding appeared, changed and was resolved, from a --state file
    #[command(after_help = "Example:\n  poldrift log --state state.json --since 30d")]
    Log(super::history::Args),
    /// Print the smallest IAM policy that poldrift needs to read AWS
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
