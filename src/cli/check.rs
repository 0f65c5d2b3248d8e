//! `poldrift check`: declared against live.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueHint;

use super::args::Filters;
use super::config::Config;
use super::publish::Publisher;
use super::{live, output, publish};
use crate::compare::{Comparer, Pairing};
use crate::fetch::FetchRequest;
use crate::finding::mask::Secrets;
use crate::finding::{Command, Report};
use crate::fix::Fixer;
use crate::inventory::{Inventory, Selection};
use crate::source;
use crate::source::azure::landing_zones;

#[derive(clap::Args)]
pub struct Args {
    /// Policy folders, Terraform plans or states as JSON, landing zones libraries, or one policy file; `-` is standard input
    #[arg(value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    /// What a single policy file is attached to
    #[arg(long, value_name = "ARN", value_parser = super::args::arn_or_azure_id)]
    resource: Option<String>,
    /// Compare with this snapshot, and do not read the cloud
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Also list what is declared nowhere
    #[arg(long)]
    unmanaged: bool,
    /// Write, and do not run, a script of AWS CLI calls that restores what is declared
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    fix_script: Option<PathBuf>,
    /// Let the script remove what no source declares
    #[arg(long, requires = "fix_script")]
    prune: bool,
    #[command(flatten)]
    source: super::args::Source,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    cloud: live::Args,
    #[command(flatten)]
    report: publish::Args,
}

pub fn run(args: &Args, config: &Config) -> Result<u8> {
    let publisher = Publisher::new(&args.report, config)?;
    let selection = args.filters.selection();
    let mut declared = read_sources(args, config)?;
    let mut found = match &args.against {
        Some(folder) => {
            let mut found = live::snapshot(folder, &args.filters, config)?;
            let home = found.aws.home.clone();
            declared.faults.extend(declared.aws.apply_rules(&config.guardrails, &found.aws.tree));
            declared.aws.locate(&home, &found.aws);
            found.aws.locate(&home, &declared.aws);
            found
        }
        // Files that cannot be read are worth a report even where the cloud cannot be reached.
        None if declared.aws.entries.is_empty() && config.guardrails.is_empty() => {
            Inventory::default()
        }
        None => read_cloud(args, config, &selection, &mut declared)?,
    };
    selection.narrow(&mut [&mut declared, &mut found]);
    if args.against.is_none() && declared.azure.declared().next().is_some() {
        found.azure = args.cloud.read_azure(config, &[&declared.azure], args.unmanaged)?;
        found.azure.narrow(&selection);
    }

    let settings = config.settings(args.report.show_spelling);
    let comparer = Comparer::new(
        &settings,
        Pairing::Check { unmanaged: args.unmanaged },
        [&declared, &found],
        None,
    );
    let mut report = Report::new(
        Command::Check,
        comparer.findings(),
        [&declared.warnings[..], &found.warnings[..]].concat(),
    );
    ensure!(
        !report.findings.is_empty() || selection.shard.is_some() || args.unmanaged,
        "the filters leave nothing to check; loosen them"
    );
    report.findings.retain(|finding| finding.is_file_error() || selection.has_kind(&finding.kind));
    report.coverage.describe(&selection, &found, args.unmanaged);
    publisher.judge(&mut report);
    let mut secrets = Secrets::default();
    [&declared, &found].into_iter().for_each(|side| secrets.add_inventory(side));
    if let Some(path) = &args.fix_script {
        let hidden = (!args.report.show_sensitive).then_some(&secrets);
        let fixer = Fixer {
            comparer: &comparer,
            inventories: [&declared, &found],
            settings: &settings,
            prune: args.prune,
            secrets: hidden,
        };
        output::write_file(path, fixer.script(&report.findings).as_bytes(), 0o700)?;
    }
    publisher.publish(report, secrets)
}

fn read_sources(args: &Args, config: &Config) -> Result<Inventory> {
    source::input::ensure_one_stdin(&args.sources)?;
    let options = source::Options {
        all_bucket_access: args.unmanaged,
        module: args.source.module(),
        ..config.source_options()
    };
    let mut declared = Inventory::default();
    // Libraries build on each other, so they are expanded as one.
    let (libraries, others): (Vec<_>, Vec<_>) =
        args.sources.iter().map(PathBuf::as_path).partition(|path| landing_zones::is_library(path));
    if !libraries.is_empty() {
        declared.azure = landing_zones::expand(&libraries, &options.landing_zones)?;
    }
    for path in others {
        declared.unite(source::read(path, args.resource.as_deref(), &options)?);
    }
    for mapping in config.files.iter().filter(|_| args.resource.is_none()) {
        declared.unite(source::read_mapped(mapping, &options)?);
    }
    if declared.aws.declared().next().is_none()
        && declared.azure.declared().next().is_none()
        && declared.faults.is_empty()
        && config.guardrails.is_empty()
    {
        declared.warnings.iter().for_each(|warning| output::warning(warning));
        if args.sources.is_empty() {
            bail!(
                "there is nothing to check; name a policy folder or a plan, as in `poldrift check \
                 policies/`"
            );
        }
        bail!(
            "the sources declare no policy, so nothing was checked; a folder holds files such as \
             s3/<bucket>.json, and `poldrift pull DIR` writes one"
        );
    }
    Ok(declared)
}

fn read_cloud(
    args: &Args,
    config: &Config,
    selection: &Selection,
    declared: &mut Inventory,
) -> Result<Inventory> {
    let aws = args.cloud.connect(&args.filters, config)?;
    if !config.guardrails.is_empty() && selection.has_account(None) {
        declared.faults.extend(declared.aws.apply_rules(&config.guardrails, &aws.tree()?));
    }
    let home =
        crate::inventory::aws::Home { account: args.filters.only_account(), ..Default::default() }
            .or(aws.home());
    declared.aws.locate(&home, &Inventory::default().aws);
    selection.narrow(&mut [declared]);
    let found = aws.read(&FetchRequest {
        sources: &[declared],
        listing: args.unmanaged.then_some(selection),
        regions: live::regions(&args.filters, config),
    })?;
    // Only now can a policy that is given by id be paired by name.
    declared.aws.locate(&home, &found.aws);
    Ok(found)
}
