//! The flags that every comparing command has, the printing of its report, and its exit code.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::flags::one_of;
use super::output::{self, ERROR};
use crate::finding::Command;
use crate::finding::FailOn;
use crate::report::{self, Format, RenderOptions};
use crate::run::config::Config;
use crate::run::notify::Style;
use crate::run::publish::{Outcome, PublishOptions, Publisher};
use crate::util::text::suggest;

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
#[group(skip)]
pub struct Args {
    /// The format on standard output
    #[arg(long, default_value = "text", value_parser = one_of(Format::NAMED))]
    format: Format,
    /// Also write the report to a file; may be repeated
    #[arg(long, value_name = "FORMAT=PATH", value_parser = format_and_path)]
    output: Vec<(Format, PathBuf)>,
    /// The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of(FailOn::named()))]
    fail_on: Vec<FailOn>,
    /// The findings to mark with a warning, which does not change the exit code
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of(FailOn::named()))]
    warn_on: Vec<FailOn>,
    /// Let `unknown` and `unchecked` findings pass, unless their known part would fail
    #[arg(long)]
    allow_unknown: bool,
    /// Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it
    #[arg(long)]
    ignore_masked: bool,
    /// Also print the stored text of a policy that differs only in spelling
    #[arg(long)]
    show_spelling: bool,
    /// Do not mask sensitive values
    #[arg(long)]
    show_sensitive: bool,
    /// Print nothing on a clean run
    #[arg(long, short)]
    quiet: bool,
    /// Remember findings in this file, and mark each as new, changed, still open or resolved
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    state: Option<PathBuf>,
    /// Fail and print only for findings that are new, changed or resolved since the last run
    #[arg(long, requires = "state")]
    only_new: bool,
    /// Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "", value_hint = ValueHint::Url)]
    notify: Option<String>,
    /// The format of the post [default: chosen by the webhook's host]
    #[arg(long, value_name = "STYLE", requires = "notify", value_parser = one_of(Style::NAMED))]
    notify_format: Option<Style>,
    /// Post only errors, and the findings that --fail-on would pick with this list
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "notify", value_parser = one_of(FailOn::named()))]
    notify_on: Vec<FailOn>,
    /// In text, show every finding, and not only the 50 worst changes
    #[arg(long)]
    all: bool,
}

fn format_and_path(text: &str) -> Result<(Format, PathBuf), String> {
    let (given, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write FORMAT=PATH, such as html=report.html")?;
    match Format::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(given)) {
        Some(&(_, format)) => Ok((format, path.into())),
        None => {
            let advice = suggest(given, &Format::NAMED.map(|(name, _)| name));
            Err(format!("unknown format {given:?}\nhint: {advice}"))
        }
    }
}

/// Runs a pipeline and publishes its report. Returns the exit code.
pub fn publish(
    command: Command,
    args: Args,
    config: &Config,
    pipeline: impl FnOnce(&Publisher<'_>) -> Result<Outcome>,
) -> Result<u8> {
    let options = PublishOptions {
        outputs: args.output,
        fail_on: args.fail_on,
        warn_on: args.warn_on,
        allow_unknown: args.allow_unknown,
        ignore_masked: args.ignore_masked,
        show_spelling: args.show_spelling,
        show_sensitive: args.show_sensitive,
        quiet: args.quiet,
        state: args.state,
        only_new: args.only_new,
        notify: args.notify,
        notify_format: args.notify_format,
        notify_on: args.notify_on,
        all: args.all,
    };
    let mut publisher = Publisher::new(options, config)?;
    let outcome = publisher.run(command, pipeline)?;
    let report = publisher.publish(outcome, |report, render| {
        for warning in &report.warnings {
            output::warning(warning);
        }
        let render = RenderOptions { width: output::width(), ..render.clone() };
        let write = |out: &mut dyn std::io::Write| report::write(report, args.format, &render, out);
        if args.format == Format::Text { output::print(write) } else { output::print_plain(write) }
    })?;
    let code = if report.has_error() {
        ERROR
    } else {
        u8::from(report.findings.iter().any(|finding| finding.fails))
    };
    crate::util::threads::free_later(report);
    Ok(code)
}
