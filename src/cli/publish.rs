//! The end of every comparing command: findings to a report, the report to its readers, and the
//! exit code.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ValueEnum, ValueHint};
use jiff::Timestamp;

use super::config::Config;
use super::state_file::StateFile;
use super::{notify, output};
use crate::compare::azure::ROLES_NOT_CHECKED;
use crate::finding::mask::Secrets;
use crate::finding::{FailOn, Finding, Gate, Report, Status, accept};
use crate::report::{Format, RenderOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
#[group(skip)]
pub struct Args {
    /// The format on standard output
    #[arg(long, default_value = "text")]
    format: Format,
    /// Also write the report to a file; may be repeated
    #[arg(long, value_name = "FORMAT=PATH", value_parser = format_and_path)]
    output: Vec<(Format, PathBuf)>,
    /// Which findings exit 1 [default: any; for `plan`, wider]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// Let unknown and unchecked findings pass, unless what is known of them fails
    #[arg(long)]
    allow_unknown: bool,
    /// Also print the stored text of a policy that differs only in spelling
    #[arg(long)]
    pub show_spelling: bool,
    /// Do not mask sensitive values
    #[arg(long)]
    pub show_sensitive: bool,
    /// Print nothing on a clean run
    #[arg(long, short)]
    quiet: bool,
    /// Remember findings in this file, and tell new, changed, still open and resolved ones apart
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    state: Option<PathBuf>,
    /// Fail and print only on news
    #[arg(long, requires = "state")]
    only_new: bool,
    /// Post news to this webhook; with no URL, to the one in POLDRIFT_WEBHOOK
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "", value_hint = ValueHint::Url)]
    notify: Option<String>,
    /// What to post [default: slack for Slack's host, otherwise json]
    #[arg(long, value_name = "STYLE", requires = "notify")]
    notify_format: Option<notify::Style>,
}

fn format_and_path(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write FORMAT=PATH, such as html=report.html")?;
    let names: Vec<_> =
        Format::value_variants().iter().filter_map(ValueEnum::to_possible_value).collect();
    let advice = |_| {
        format!(
            "unknown format {format:?}; {}",
            crate::util::text::suggest(
                format,
                &names.iter().map(|name| name.get_name()).collect::<Vec<_>>()
            )
        )
    };
    Ok((Format::from_str(format, true).map_err(advice)?, path.into()))
}

pub struct Publisher<'a> {
    args: &'a Args,
    config: &'a Config,
    state: Option<StateFile>,
    webhook: Option<String>,
    now: Timestamp,
}

impl<'a> Publisher<'a> {
    /// Comes before the work, so that an overlapping run or a bad flag is found out at once.
    pub fn new(args: &'a Args, config: &'a Config) -> Result<Self> {
        let webhook = args.notify.clone().map(|url| {
            if url.is_empty() { std::env::var("POLDRIFT_WEBHOOK").unwrap_or_default() } else { url }
        });
        webhook.as_deref().map(notify::url).transpose()?;
        let state = args.state.as_deref().map(StateFile::open).transpose()?;
        Ok(Self { args, config, state, webhook, now: Timestamp::now() })
    }

    /// For a saved report, whose own gate stands unless another is given.
    pub fn judge_again(&self, report: &mut Report) {
        if !self.args.fail_on.is_empty() || self.args.allow_unknown {
            return self.judge(report);
        }
        accept::apply(&self.config.accept, &mut report.findings, self.today());
        report.findings.iter_mut().for_each(|finding| finding.fails &= finding.accepted.is_none());
    }

    fn today(&self) -> jiff::civil::Date {
        self.now.to_zoned(jiff::tz::TimeZone::UTC).date()
    }

    /// Marks what is accepted and what fails.
    pub fn judge(&self, report: &mut Report) {
        report.findings.sort_by(|a, b| a.order().cmp(&b.order()));
        let unchecked = report
            .findings
            .iter()
            .filter(|finding| finding.notes.iter().any(|note| note.starts_with(ROLES_NOT_CHECKED)))
            .count();
        let remark = || {
            format!(
                "the remediation roles of {} were not checked, for lack of their definitions; \
                 pass them with --definitions DIR",
                crate::util::text::count(unchecked, "assignment")
            )
        };
        report.warnings.extend((unchecked > 0).then(remark));
        report.warnings.extend(accept::apply(
            &self.config.accept,
            &mut report.findings,
            self.today(),
        ));
        let default = if report.command == crate::finding::Command::Plan {
            FailOn::Wider
        } else {
            FailOn::Any
        };
        let fail_on =
            if self.args.fail_on.is_empty() { vec![default] } else { self.args.fail_on.clone() };
        let gate = Gate { fail_on, allow_unknown: self.args.allow_unknown };
        report.findings.iter_mut().for_each(|finding| finding.fails = gate.fails(finding));
    }

    /// Returns the exit code.
    pub fn publish(self, mut report: Report, secrets: Secrets) -> Result<u8> {
        let args = self.args;
        if !args.show_sensitive {
            secrets.mask(&mut report);
        }
        report.sum_up();
        let next_state = self
            .state
            .as_ref()
            .map(|file| file.state.advance(&mut report, &format!("{:.0}", self.now)));
        report
            .findings
            .iter_mut()
            .for_each(|finding| finding.fails &= !(args.only_new && finding.is_known()));
        let has_news = report.news().next().is_some() || !report.resolved.is_empty();
        let is_error = |finding: &Finding| finding.status == Status::Error;
        let is_silent = match (args.only_new, args.quiet) {
            (true, _) => !has_news && !report.findings.iter().any(is_error),
            (_, true) => {
                !report.findings.iter().any(Finding::is_open) && report.resolved.is_empty()
            }
            _ => false,
        };
        let anchor = self.config.path.as_ref().map(|path| path.display().to_string());
        let look = RenderOptions {
            width: None,
            only_new: args.only_new,
            anchor,
            root: std::env::current_dir().ok(),
        };
        let mut is_delivered = true;
        if !is_silent {
            report.warnings.iter().for_each(|warning| output::warning(warning));
            is_delivered = output::print(|out| {
                crate::report::write(
                    &report,
                    args.format,
                    &RenderOptions { width: output::width(), ..look.clone() },
                    out,
                )
            })?;
        }
        for (format, path) in &args.output {
            let mut bytes = Vec::new();
            crate::report::write(&report, *format, &look, &mut bytes)?;
            let bytes = if *format == Format::Text {
                anstream::adapter::strip_bytes(&bytes).into_vec()
            } else {
                bytes
            };
            output::write_file(path, &bytes, 0o666)?;
        }
        if let Some(url) = self.webhook.as_ref().filter(|_| has_news) {
            notify::post(url, args.notify_format, &report)
                .context("the webhook did not take the news, so it is still news next time")?;
            is_delivered = true;
        }
        // The state comes last: whatever stops the run before this leaves the news to the next one.
        if let Some((file, next)) = self.state.zip(next_state).filter(|_| is_delivered) {
            file.save(&next)?;
        }
        Ok(report.exit_code())
    }
}
