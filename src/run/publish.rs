//! The end of every comparing command: findings through the gate, and the report to its readers.

use std::path::{Path, PathBuf};

use anstream::StripStream;
use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use super::config::Config;
use super::files::write_streamed;
use super::notify;
use super::overwrite::{Clash, ensure_inputs_survive};
use super::state_file::StateFile;
use crate::finding::mask::Secrets;
use crate::finding::state::State;
use crate::finding::{Command, Status};
use crate::finding::{FailOn, Finding, Gate, Report, accept};
use crate::report::{Format, RenderOptions};

/// How many changes the text format shows, unless all are asked for.
const MAX_SHOWN: usize = 50;

pub struct PublishOptions {
    /// The files to write the report to.
    pub outputs: Vec<(Format, PathBuf)>,
    /// With none, the command's default applies.
    pub fail_on: Vec<FailOn>,
    pub warn_on: Vec<FailOn>,
    pub allow_unknown: bool,
    /// Whether a gain passes the gate if another layer is proved to stop it.
    pub ignore_masked: bool,
    pub show_spelling: bool,
    pub show_sensitive: bool,
    /// Whether a clean run prints nothing.
    pub quiet: bool,
    pub state: Option<PathBuf>,
    /// Whether only what the state does not hold fails and is printed.
    pub only_new: bool,
    /// A webhook's URL. An empty one stands for that in `POLDRIFT_WEBHOOK`.
    pub notify: Option<String>,
    pub notify_format: Option<notify::Style>,
    /// The news that is worth a post, as `fail_on` names it. With none, all is.
    pub notify_on: Vec<FailOn>,
    /// Whether the text format shows every finding, however many there are.
    pub all: bool,
}

/// A report that has been through the gate, and is not masked yet.
pub struct Outcome {
    pub report: Report,
    pub secrets: Secrets,
}

pub struct Publisher<'a> {
    pub options: PublishOptions,
    config: &'a Config,
    state: Option<StateFile>,
    webhook: Option<String>,
    now: Timestamp,
}

impl<'a> Publisher<'a> {
    /// Comes before the work, so that a bad flag is found out at once.
    pub fn new(options: PublishOptions, config: &'a Config) -> Result<Self> {
        let webhook = options.notify.clone().map(|url| {
            if url.is_empty() { std::env::var("POLDRIFT_WEBHOOK").unwrap_or_default() } else { url }
        });
        anyhow::ensure!(
            webhook.as_ref().is_none_or(|url| !url.is_empty()),
            "--notify has no URL, and POLDRIFT_WEBHOOK is not set\nhint: export it with your webhook's URL"
        );
        webhook.as_deref().map(notify::url).transpose()?;
        Ok(Self { options, config, state: None, webhook, now: Timestamp::now() })
    }

    /// Runs a pipeline. If that fails as a whole, the output files and the webhook say so, since
    /// otherwise a dead job would look like a quiet week.
    pub fn run(
        &mut self,
        command: Command,
        pipeline: impl FnOnce(&Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let state = self.options.state.as_deref().map(StateFile::open).transpose();
        // Without the state's lock, the output files may be those of a run that is still going.
        let owns_outputs = state.is_ok();
        let error = match state.and_then(|state| {
            self.state = state;
            pipeline(self)
        }) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        if error.is::<Clash>() {
            return Err(error);
        }
        let failure = Finding::error("poldrift run", "run", &format!("{error:#}"));
        let mut report = Report::new(command, vec![failure], Vec::new());
        self.complete(&mut report);
        let written = if owns_outputs { self.write_outputs(&report) } else { Ok(()) };
        let posted = self.webhook.as_ref().map_or(Ok(()), |url| {
            notify::post(url, self.options.notify_format, &report)
                .context("the webhook did not take this")
        });
        match written.and(posted) {
            Ok(()) => Err(error),
            Err(also) => Err(anyhow!("{error:#}; also, {also:#}")),
        }
    }

    /// What earlier runs have reported, with `--state`.
    pub fn state(&self) -> Option<&State> {
        self.state.as_ref().map(|file| &file.state)
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Call this before the work, with the files and folders that the command reads.
    pub fn protect<'p>(
        &self,
        inputs: impl IntoIterator<Item = &'p PathBuf>,
        fix_script: Option<&Path>,
    ) -> Result<()> {
        let mut outputs: Vec<_> =
            self.options.outputs.iter().map(|(_, path)| ("--output", path.as_path())).collect();
        outputs.extend(fix_script.map(|path| ("--fix-script", path)));
        outputs.extend(self.options.state.as_deref().map(|path| ("--state", path)));
        let inputs: Vec<_> = inputs.into_iter().map(PathBuf::as_path).collect();
        ensure_inputs_survive(&outputs, &inputs, self.config)
    }

    /// For a saved report, whose own gate stands unless another is given.
    pub fn judge_again(&self, report: &mut Report) {
        if !self.options.fail_on.is_empty()
            || self.options.allow_unknown
            || self.options.ignore_masked
        {
            return self.judge(report);
        }
        accept::apply(&self.config.accept, &mut report.findings, self.today());
        for finding in report.findings.iter_mut() {
            if finding.accepted.is_some() {
                finding.fails = false;
            }
        }
        self.mark_warnings(report);
    }

    fn today(&self) -> jiff::civil::Date {
        self.now.to_zoned(jiff::tz::TimeZone::UTC).date()
    }

    /// Marks what is accepted and what fails.
    pub fn judge(&self, report: &mut Report) {
        report.findings.sort();
        report.warnings.extend(accept::apply(
            &self.config.accept,
            &mut report.findings,
            self.today(),
        ));
        let default = if report.command == Command::Plan { FailOn::Wider } else { FailOn::Any };
        let fail_on = if self.options.fail_on.is_empty() {
            vec![default]
        } else {
            self.options.fail_on.clone()
        };
        let gate = Gate { fail_on, allow_unknown: self.options.allow_unknown };
        for finding in report.findings.iter_mut() {
            finding.fails = if self.options.ignore_masked {
                gate.fails_unless_masked(finding)
            } else {
                gate.fails(finding)
            };
        }
        self.mark_warnings(report);
    }

    /// A saved report keeps its own marks unless `--warn-on` is given.
    fn mark_warnings(&self, report: &mut Report) {
        let gate = Gate {
            fail_on: self.options.warn_on.clone(),
            allow_unknown: self.options.allow_unknown,
        };
        for finding in report.findings.iter_mut() {
            let is_picked =
                if gate.fail_on.is_empty() { finding.warns } else { gate.fails(finding) };
            finding.warns = is_picked && !finding.fails && finding.accepted.is_none();
        }
    }

    /// Returns the report as published. `show` prints it, and returns whether the reader took it all.
    pub fn publish(
        self,
        Outcome { mut report, secrets }: Outcome,
        show: impl FnOnce(&Report, &RenderOptions) -> Result<bool>,
    ) -> Result<Report> {
        if !self.options.show_sensitive {
            secrets.mask(&mut report);
        }
        self.complete(&mut report);
        let now = format!("{:.0}", self.now);
        let next_state = self.state.as_ref().map(|file| file.state.advance(&mut report, &now));
        for finding in report.findings.iter_mut() {
            if self.options.only_new && finding.is_known() {
                finding.fails = false;
            }
        }
        let mut is_delivered = self.is_silent(&report) || show(&report, &self.render_options())?;
        self.write_outputs(&report)?;
        if let Some(url) = &self.webhook
            && let Some(news) = self.news(&report)
        {
            notify::post(url, self.options.notify_format, &news)
                .context("the webhook did not take the news, so it is still news next time")?;
            is_delivered = true;
        }
        // The state comes last: whatever stops the run before this leaves the news to the next one.
        if let Some((file, next)) = self.state.zip(next_state)
            && is_delivered
        {
            file.save(&next)?;
        }
        Ok(report)
    }

    /// Adds the totals and, unless the report is a saved one, its time and headlines.
    fn complete(&self, report: &mut Report) {
        report.sum_up();
        if report.is_saved {
            return;
        }
        // This is how builds ask for output that is the same at every run.
        let fixed = std::env::var("SOURCE_DATE_EPOCH")
            .ok()
            .and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
        report.time = Some(format!("{:.0}", fixed.unwrap_or(self.now)));
        for position in 0..report.findings.len() {
            if report.findings[position].status != Status::Equivalent {
                report.findings[position].headline =
                    Some(crate::report::headline(&report.findings[position], report).text());
            }
        }
    }

    fn render_options(&self) -> RenderOptions {
        RenderOptions {
            width: None,
            only_new: self.options.only_new,
            max_shown: (!self.options.all).then_some(MAX_SHOWN),
            anchor: self.config.path.as_ref().map(|path| path.display().to_string()),
            root: std::env::current_dir().ok(),
        }
    }

    fn write_outputs(&self, report: &Report) -> Result<()> {
        for (format, path) in &self.options.outputs {
            write_streamed(path, 0o666, |file| {
                let look = self.render_options();
                if *format == Format::Text {
                    return crate::report::write(
                        report,
                        *format,
                        &look,
                        &mut StripStream::new(file),
                    );
                }
                crate::report::write(report, *format, &look, file)
            })?;
        }
        Ok(())
    }

    /// The report cut down to what is worth a post. `None` if nothing is.
    fn news(&self, report: &Report) -> Option<Report> {
        let gate = Gate {
            fail_on: self.options.notify_on.clone(),
            allow_unknown: self.options.allow_unknown,
        };
        let is_serious = |finding: &&Finding| {
            gate.fail_on.is_empty() || finding.status == Status::Error || gate.fails(finding)
        };
        // A run that read nothing at all says so every time.
        let read_nothing = report.findings.in_sync.is_empty()
            && report.findings.iter().all(|finding| finding.status == Status::Error);
        let findings: Vec<_> = if read_nothing {
            report.findings.to_vec()
        } else {
            report.news().filter(is_serious).cloned().collect()
        };
        if findings.is_empty() && (report.resolved.is_empty() || !gate.fail_on.is_empty()) {
            return None;
        }
        let mut news = Report { findings: findings.into(), ..report.clone() };
        news.sum_up();
        Some(news)
    }

    fn is_silent(&self, report: &Report) -> bool {
        if self.options.only_new {
            !report.has_news() && !report.has_error()
        } else {
            self.options.quiet
                && !report.findings.iter().any(Finding::is_open)
                && report.resolved.is_empty()
        }
    }
}
