//! The command line: flags, printing and exit codes. The work itself is done in `run/`.
//!
//! Each command has a file with its flags. `flags`, `cloud` and `publish` hold those that several
//! commands share.
//!
//! For example, `poldrift check policies --unmanaged` is parsed into `check::Args`, which becomes a
//! `run::check::Request`. `publish` prints the report, and exits 1 if a finding fails the gate.

mod accept;
mod access;
mod adopt;
mod audit;
mod check;
mod cloud;
mod commands;
mod diff;
mod eval;
mod flags;
mod fmt;
mod history;
mod init;
mod kinds;
mod log;
mod manual;
mod merge;
mod output;
mod permissions;
mod plan;
mod publish;
mod pull;
#[cfg(test)]
mod reference;
mod stacks;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::commands::{Cli, Command};
use self::output::ERROR;
use crate::run::check::NothingToCheck;
use crate::run::config::Config;

/// Runs the `poldrift` command with these arguments, the first of which is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let outcome = match Cli::try_parse_from(arguments) {
        Ok(cli) => dispatch(cli),
        Err(usage) => {
            // There is nowhere left to report a closed stream.
            drop(usage.print());
            Ok(if usage.use_stderr() { ERROR } else { 0 })
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        if let Some(NothingToCheck::NoPolicies { warnings }) = error.downcast_ref() {
            for warning in warnings {
                output::warning(warning);
            }
        }
        output::error(&format!("{error:#}"));
        ERROR
    }))
}

fn dispatch(Cli { command, global }: Cli) -> Result<u8> {
    output::choose_colour(global.color);
    if let Some(jobs) = global.jobs {
        crate::util::threads::set_jobs(jobs);
    }
    let _log = log::start(global.verbose);
    let config = || {
        let config =
            if global.no_config { Config::default() } else { Config::find(global.config.clone())? };
        config.with_definitions(&global.definitions)
    };
    match command {
        Command::Init => init::run(&global),
        Command::Check(args) => check::run(args, &config()?),
        Command::Plan(args) => plan::run(args, &config()?),
        Command::Diff(args) => diff::run(args, &config()?),
        Command::Pull(args) => pull::run(args, &config()?),
        Command::Audit(args) => audit::run(args, &config()?),
        Command::Can(args) => access::can(args, &config()?),
        Command::WhoCan(args) => access::who_can(args, &config()?),
        Command::Eval(args) => eval::run(args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Report(args) => merge::run(args, &config()?),
        Command::Log(args) => history::run(&args),
        Command::Accept(args) => accept::run(args, &global),
        Command::Adopt(args) => adopt::run(args, &config()?),
        Command::Permissions(args) => permissions::run(args, &config()?),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    }
}
