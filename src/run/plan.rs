//! `poldrift plan`: before against after.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::cloud;
use super::cloud::CloudOptions;
use super::config::Config;
use super::publish::{Outcome, Publisher};
use super::stacks::{self, StackOptions};
use crate::compare::Settings;
use crate::compare::aws::levels_around_moves;
use crate::compare::plan::mark_stale;
use crate::fetch::FetchRequest;
use crate::fetch::azure::Extent;
use crate::finding::mask::Secrets;
use crate::finding::{Command, Finding, Report};
use crate::inventory::Selection;
use crate::inventory::aws::{AwsInventory, Claim, Excused};
use crate::inventory::{Inventory, Timeline};
use crate::policy::aws::Policy;
use crate::source;
use crate::source::cloudformation::App;
use crate::source::detect;
use crate::source::input::Input;
use crate::source::terraform;
use crate::source::terraform::Module;

/// One run over any number of plans. Each is read, judged and dropped before the next.
struct Run<'a> {
    request: &'a Request,
    config: &'a Config,
    settings: Settings,
    options: terraform::Options,
    /// Connected when the first plan needs it.
    aws: Option<cloud::Aws>,
    snapshot: Option<Inventory>,
    report: Report,
    secrets: Secrets,
}

pub struct Request {
    pub plans: Vec<PathBuf>,
    /// Whether to read from the cloud what the plans do not hold.
    pub live: bool,
    /// A snapshot to read that from instead.
    pub against: Option<PathBuf>,
    /// The ceiling: a policy inside which wider grants may pass.
    pub within: Option<PathBuf>,
    /// The `.tf` files, which tell what a plan does not know.
    pub module: Option<Module>,
    pub selection: Selection,
    pub cloud: CloudOptions,
    pub stacks: StackOptions,
}

pub fn run(request: &Request, config: &Config, publisher: &Publisher<'_>) -> Result<Outcome> {
    publisher.protect(request.plans.iter().chain(&request.against).chain(&request.within), None)?;
    source::input::ensure_one_stdin(request.plans.iter().chain(&request.within))?;
    let snapshot = request
        .against
        .as_deref()
        .map(|folder| cloud::snapshot(folder, &request.selection, config))
        .transpose()?;
    let account =
        request.selection.only_account().or_else(|| snapshot.as_ref()?.aws.home.account.clone());
    let mut run = Run {
        request,
        settings: Settings {
            selection: request.selection.clone(),
            ceiling: request.within.as_deref().map(ceiling).transpose()?,
            ..request.cloud.settings(config, publisher.options.show_spelling)?
        },
        options: terraform::Options {
            account,
            module: request.module.clone(),
            ..config.source_options().terraform
        },
        config,
        aws: None,
        snapshot,
        report: Report::new(Command::Plan, Vec::new(), Vec::new()),
        secrets: Secrets::default(),
    };
    for path in &request.plans {
        if path.is_dir() {
            match source::stacks::in_folder(path)? {
                Some(app) => run.add_stacks(app)?,
                None => run.add_folder(path)?,
            }
        } else {
            let outcome =
                Input::read(path).map_err(Into::into).and_then(|input| run.add_file(input, path));
            // One bad plan among many does not hide what the others do.
            if request.plans.len() == 1 { outcome? } else { run.keep_error(path, outcome) }
        }
    }
    run.report.coverage.describe(
        &request.selection,
        run.snapshot.as_ref().unwrap_or(&Inventory::default()),
        false,
    );
    publisher.judge(&mut run.report);
    Ok(Outcome { report: run.report, secrets: run.secrets })
}

fn ceiling(path: &Path) -> Result<Policy> {
    let document = source::aws::policy_file::open(path)?.ok_or_else(|| {
        anyhow!("{} holds no policy\nhint: write the ceiling as an IAM policy", path.display())
    })?;
    Policy::parse(&document.text, None).map_err(|error| anyhow!(error.in_place(&document.place)))
}

/// Whether a file in a folder of plans is one. A failed `terraform show` leaves an empty file.
fn is_meant_as_plan(input: &Input) -> bool {
    input.text.trim().is_empty() || matches!(detect::format(input), detect::Format::Plan)
}

impl Run<'_> {
    fn keep_error(&mut self, path: &Path, outcome: Result<()>) {
        if let Err(error) = outcome {
            let file = source::input::label(path);
            self.report.findings.push(Finding::file_error(&file, &format!("{error:#}")));
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let mut plans = 0;
        for (path, _) in source::walk::files(folder)? {
            let outcome = match Input::read(&path) {
                Ok(input) if !is_meant_as_plan(&input) => continue,
                input => input.map_err(Into::into).and_then(|input| self.add_plan(input)),
            };
            self.keep_error(&path, outcome);
            plans += 1;
        }
        ensure!(
            plans > 0,
            "{} holds no plan in JSON\nhint: {}",
            folder.display(),
            terraform::HOW_TO_PLAN
        );
        Ok(())
    }

    fn add_file(&mut self, input: Input, path: &Path) -> Result<()> {
        if matches!(detect::format(&input), detect::Format::Template) {
            return self.add_stacks(App::of_template(&input, path)?);
        }
        if self.request.plans.len() == 1 {
            self.request.stacks.ensure_unused()?;
        }
        self.add_plan(input)
    }

    fn add_stacks(&mut self, app: App) -> Result<()> {
        let Request { selection, live, cloud, .. } = self.request;
        ensure!(
            *live,
            "{} holds CloudFormation templates, which do not say what is there now\n\
             hint: pass --live, or use `poldrift diff OLD NEW`",
            app.label
        );
        let aws = match &self.aws {
            Some(aws) => aws,
            None => self.aws.insert(cloud.connect(selection, self.config)?),
        };
        let mut timeline = self.request.stacks.over_deployed(app, aws, selection)?;
        selection.narrow(&mut [&mut timeline.before, &mut timeline.after]);
        let live = aws.read(&FetchRequest {
            sources: &[&stacks::lacking(&timeline)],
            listing: None,
            regions: &[],
        })?;
        // The cloud was asked only for what is lacking, so its silence on a target proves nothing.
        let live = Inventory { aws: AwsInventory { listed: None, ..live.aws }, ..live };
        let mut findings = timeline.findings(&self.settings, Some(&live));
        findings.retain(|finding| {
            selection.has_kind(&finding.kind)
                && (finding.subject.is_some() || selection.has_any_name([finding.target.as_str()]))
        });
        self.report.findings.extend(findings);
        self.report.warnings.append(&mut timeline.after.warnings);
        for side in [&timeline.before, &timeline.after, &live] {
            self.secrets.add_inventory(side);
        }
        Ok(())
    }

    fn add_plan(&mut self, input: Input) -> Result<()> {
        if self.request.live && self.aws.is_none() && input.text.contains("\"aws_") {
            let aws =
                self.aws.insert(self.request.cloud.connect(&self.request.selection, self.config)?);
            self.options.account =
                self.options.account.take().or_else(|| aws.home().account.clone());
        }
        let (mut timeline, mut current) =
            terraform::timeline(&input, &self.options, self.request.live)?;
        drop(input);
        let selection = &self.request.selection;
        let nothing = Inventory::default();
        let home = self
            .aws
            .as_ref()
            .map(cloud::Aws::home)
            .or(self.snapshot.as_ref().map(|snapshot| &snapshot.aws.home));
        let mut sides: Vec<_> = timeline.sides().chain(&mut current).collect();
        if let Some(home) = home {
            for side in &mut sides {
                side.aws.locate(home, &self.snapshot.as_ref().unwrap_or(&nothing).aws);
            }
        }
        selection.narrow(&mut sides);
        timeline.other_changes.retain(|change| {
            selection.has_kind(&change.resource_type)
                && selection.has_any_name(change.origin.address.as_deref())
        });
        let findings = self.judge(&mut timeline, current.as_ref())?;
        self.report
            .findings
            .extend(findings.into_iter().filter(|finding| selection.has_kind(&finding.kind)));
        self.report.coverage.tree.unite(timeline.after.azure.tree.clone());
        self.report.warnings.append(&mut timeline.after.warnings);
        for side in timeline.sides() {
            self.secrets.add_inventory(side);
        }
        Ok(())
    }

    fn judge(
        &mut self,
        timeline: &mut Timeline,
        current: Option<&Inventory>,
    ) -> Result<Vec<Finding>> {
        let Some(current) = current else {
            let mut findings = timeline.findings(&self.settings, self.snapshot.as_ref());
            if let Some(snapshot) = &self.snapshot {
                crate::access::weigh_plan(timeline, &snapshot.aws, &self.settings, &mut findings);
            }
            return Ok(findings);
        };
        // A plan knows only a part of the tree, and the levels above that part count too.
        let mut trees = [timeline.before.aws.tree.clone(), timeline.after.aws.tree.clone()];
        if let Some(aws) = &self.aws
            && !trees[0].moved_accounts(&trees[1]).is_empty()
        {
            let live = aws.tree()?;
            for tree in &mut trees {
                tree.unite(live.clone());
            }
        }
        let levels = levels_around_moves(trees.each_ref(), &self.request.selection);
        let order = FetchRequest {
            sources: &[current, &timeline.before, &timeline.after, &levels],
            listing: None,
            regions: &[],
        };
        let mut live =
            self.aws.as_ref().map(|aws| aws.read(&order)).transpose()?.unwrap_or_default();
        if order.sources.iter().any(|side| side.azure.has_something_to_read()) {
            live.azure = self.request.cloud.read_azure(
                self.config,
                &[&current.azure, &timeline.after.azure],
                Extent::Declared,
            )?;
            // Grants that another state keeps hold before and after the apply.
            let elsewhere = &live.azure.grants - &timeline.before.azure.grants;
            for side in [&mut timeline.before, &mut timeline.after] {
                side.azure.grants.extend(elsewhere.iter().cloned());
            }
        }
        // A copy that the provider made of a policy does not ask for its kind to be read.
        let sources = [&current.aws, &timeline.after.aws];
        let excused = Excused::new(&live.aws, &sources, Claim::Explicit, &[]);
        let mut current = current.clone();
        excused.forgive(&mut live.aws);
        excused.withdraw(&mut current.aws, &live.aws);
        self.report.warnings.append(&mut live.warnings);
        self.report.warnings.extend(excused.warnings());
        let mut findings = timeline.findings(&self.settings, Some(&live));
        crate::access::weigh_plan(timeline, &live.aws, &self.settings, &mut findings);
        mark_stale(&mut findings, &current, &live, &self.settings);
        self.secrets.add_inventory(&live);
        self.report.coverage.tree.unite(live.aws.tree);
        Ok(findings)
    }
}
