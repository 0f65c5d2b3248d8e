//! The command line: flags, settings, and one file a command.

mod args;
mod azure;
mod check;
mod config;
mod diff;
mod eval;
mod fmt;
mod folder_update;
mod live;
mod manual;
mod merge;
mod notify;
mod output;
mod permissions;
mod plan;
mod publish;
mod pull;
mod state_file;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::args::{Cli, Command};
use self::config::Config;

/// The exit code of an error, of bad usage, and of a run that could not read something.
const ERROR: u8 = 2;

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
        output::error(&format!("{error:#}"));
        ERROR
    }))
}

fn dispatch(Cli { command, global }: Cli) -> Result<u8> {
    output::choose_colour(global.color);
    let config = || Config::load(&global);
    match command {
        Command::Check(args) => check::run(&args, &config()?),
        Command::Plan(args) => plan::run(&args, &config()?),
        Command::Diff(args) => diff::run(&args, &config()?),
        Command::Pull(args) => pull::run(&args, &config()?),
        Command::Eval(args) => eval::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Report(args) => merge::run(&args, &config()?),
        Command::Permissions(args) => permissions::run(&args, &config()?),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    }
}
