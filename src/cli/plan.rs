//! `poldrift plan`: before against after.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::ValueHint;

use super::args::Filters;
use super::config::Config;
use super::publish::Publisher;
use super::{live, publish};
use crate::compare::Settings;
use crate::compare::plan::mark_stale;
use crate::fetch::FetchRequest;
use crate::finding::mask::Secrets;
use crate::finding::{Command, Finding, Report};
use crate::inventory::{Inventory, Timeline};
use crate::policy::aws::Policy;
use crate::source;
use crate::source::input::Input;
use crate::source::terraform;

#[derive(clap::Args)]
pub struct Args {
    /// The output of `terraform show -json PLANFILE`, or a folder of them; `-` is standard input
    #[arg(value_name = "PLAN", required = true, value_hint = ValueHint::AnyPath)]
    plans: Vec<PathBuf>,
    /// Read from the cloud what the plan does not hold, and fail where the cloud has moved since
    #[arg(long)]
    live: bool,
    /// Read from this snapshot what the plan does not hold
    #[arg(long, alias = "snapshot", value_name = "DIR", conflicts_with = "live", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Let a wider policy pass if all that it grants lies inside this one
    #[arg(long, value_name = "CEILING.json", value_hint = ValueHint::FilePath)]
    within: Option<PathBuf>,
    #[command(flatten)]
    source: super::args::Source,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: live::Args,
    #[command(flatten)]
    report: publish::Args,
}

/// One run over any number of plans. Each is read, judged and dropped before the next.
struct Run<'a> {
    args: &'a Args,
    config: &'a Config,
    settings: Settings,
    options: source::Options,
    /// Connected when the first plan needs it.
    aws: Option<live::Aws>,
    snapshot: Option<Inventory>,
    report: Report,
    secrets: Secrets,
}

pub fn run(args: &Args, config: &Config) -> Result<u8> {
    source::input::ensure_one_stdin(args.plans.iter().chain(&args.within))?;
    let publisher = Publisher::new(&args.report, config)?;
    let snapshot = args
        .against
        .as_deref()
        .map(|folder| live::snapshot(folder, &args.filters, config))
        .transpose()?;
    let account =
        args.filters.only_account().or_else(|| snapshot.as_ref()?.aws.home.account.clone());
    let mut run = Run {
        args,
        settings: Settings {
            ceiling: args.within.as_deref().map(ceiling).transpose()?,
            ..config.settings(args.report.show_spelling)
        },
        options: source::Options {
            account,
            module: args.source.module(),
            ..config.source_options()
        },
        config,
        aws: None,
        snapshot,
        report: Report::new(Command::Plan, Vec::new(), Vec::new()),
        secrets: Secrets::default(),
    };
    for path in &args.plans {
        if path.is_dir() {
            run.add_folder(path)?;
        } else {
            let outcome = Input::read(path).and_then(|input| run.add_plan(input));
            // One bad plan among many does not hide what the others do.
            if args.plans.len() == 1 { outcome? } else { run.keep_error(path, outcome) }
        }
    }
    run.report.coverage.describe(
        &args.filters.selection(),
        run.snapshot.as_ref().unwrap_or(&Inventory::default()),
        false,
    );
    publisher.judge(&mut run.report);
    publisher.publish(run.report, run.secrets)
}

fn ceiling(path: &Path) -> Result<Policy> {
    let document = source::aws::policy_file::open(path)?
        .ok_or_else(|| anyhow!("{} holds no policy; write the ceiling as one", path.display()))?;
    Policy::parse(&document.text, None).map_err(|error| anyhow!(error.in_place(&document.place)))
}

impl Run<'_> {
    fn keep_error(&mut self, path: &Path, outcome: Result<()>) {
        self.report.findings.extend(
            outcome.err().map(|error| {
                Finding::file_error(&source::input::label(path), &format!("{error:#}"))
            }),
        );
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut plans = 0;
        for (path, _) in source::folder::files(folder)? {
            let outcome = match Input::read(&path) {
                Ok(input) if !terraform::is_meant_as_plan(&input.text) => continue,
                input => input.and_then(|input| self.add_plan(input)),
            };
            self.keep_error(&path, outcome);
            plans += 1;
        }
        ensure!(
            plans > 0,
            "{} holds no plan in JSON; {}",
            folder.display(),
            terraform::HOW_TO_PLAN
        );
        Ok(())
    }

    fn add_plan(&mut self, input: Input) -> Result<()> {
        if self.args.live && self.aws.is_none() && input.text.contains("\"aws_") {
            let aws = self.aws.insert(self.args.cloud.connect(&self.args.filters, self.config)?);
            self.options.account =
                self.options.account.take().or_else(|| aws.home().account.clone());
        }
        let (mut timeline, mut current) =
            terraform::timeline(&input, &self.options, self.args.live)?;
        drop(input);
        let selection = self.args.filters.selection();
        let nothing = Inventory::default();
        let home = self
            .aws
            .as_ref()
            .map(live::Aws::home)
            .or(self.snapshot.as_ref().map(|snapshot| &snapshot.aws.home));
        let mut sides: Vec<_> = timeline.sides().chain(&mut current).collect();
        for side in sides.iter_mut().filter(|_| home.is_some()) {
            side.aws.locate(
                home.unwrap_or(&nothing.aws.home),
                &self.snapshot.as_ref().unwrap_or(&nothing).aws,
            );
        }
        selection.narrow(&mut sides);
        timeline.unchecked.retain(|change| {
            selection.has_kind(&change.of) && selection.has_any_name([change.address.as_str()])
        });
        let findings = self.judge(&mut timeline, current.as_ref())?;
        self.report
            .findings
            .extend(findings.into_iter().filter(|finding| selection.has_kind(&finding.kind)));
        self.report.coverage.tree.unite(timeline.after.azure.tree.clone());
        self.report.warnings.append(&mut timeline.after.warnings);
        timeline.sides().for_each(|side| self.secrets.add_inventory(side));
        Ok(())
    }

    fn judge(
        &mut self,
        timeline: &mut Timeline,
        current: Option<&Inventory>,
    ) -> Result<Vec<Finding>> {
        let Some(current) = current else {
            return Ok(timeline.findings(&self.settings, self.snapshot.as_ref()));
        };
        let order = FetchRequest {
            sources: &[current, &timeline.before, &timeline.after],
            listing: None,
            regions: &[],
        };
        let mut live =
            self.aws.as_ref().map(|aws| aws.read(&order)).transpose()?.unwrap_or_default();
        if order.sources.iter().any(|side| side.azure.declared().next().is_some()) {
            live.azure = self.args.cloud.read_azure(
                self.config,
                &[&current.azure, &timeline.after.azure],
                false,
            )?;
            // Grants that another state keeps hold before and after the apply.
            let elsewhere = &live.azure.grants - &timeline.before.azure.grants;
            [&mut timeline.before, &mut timeline.after]
                .into_iter()
                .for_each(|side| side.azure.grants.extend(elsewhere.iter().cloned()));
        }
        let mut findings = timeline.findings(&self.settings, Some(&live));
        mark_stale(&mut findings, current, &live, &self.settings);
        self.secrets.add_inventory(&live);
        self.report.coverage.tree.unite(live.aws.tree);
        Ok(findings)
    }
}
