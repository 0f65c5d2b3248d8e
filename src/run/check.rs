//! `poldrift check`: declared against live.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::cloud::CloudOptions;
use super::config::Config;
use super::publish::{Outcome, Publisher};
use super::sift::{self, Sieve, Sifted};
use super::stacks::StackOptions;
use super::who::{self, Who};
use super::{azure, cloud};
use crate::compare::Settings;
use crate::compare::aws::{LEVEL_TYPES, levels_around_moves};
use crate::compare::{Comparer, Pairing};
use crate::fetch::FetchRequest;
use crate::fetch::azure::Extent;
use crate::finding::Rerun;
use crate::finding::mask::Secrets;
use crate::finding::{Command, FailOn, InSync, Report};
use crate::fix::Fixer;
use crate::inventory::OrgTree;
use crate::inventory::aws::{Claim, Excused};
use crate::inventory::{Inventory, Selection};
use crate::source;
use crate::source::cloudformation::App;
use crate::source::layout;
use crate::source::terraform::Module;
use crate::util::{Pair, Which};

#[derive(Debug, thiserror::Error)]
pub enum NothingToCheck {
    #[error(
        "there is nothing to check\nhint: name a policy folder or a plan, as in `poldrift check \
         policies/`"
    )]
    NoSources,
    /// The sources' warnings may say why, and there is no report to hold them.
    #[error(
        "the sources declare no policy, so nothing was checked\nhint: a folder holds files such as \
         s3/<bucket>.json, and `poldrift pull DIR` writes one"
    )]
    NoPolicies { warnings: Vec<String> },
}

pub struct Request {
    pub sources: Vec<PathBuf>,
    /// What a single policy file is attached to.
    pub resource: Option<String>,
    /// A snapshot that stands in for the cloud.
    pub against: Option<PathBuf>,
    pub unmanaged: bool,
    pub fix_script: Option<PathBuf>,
    /// Whether the script may remove what no source declares.
    pub prune: bool,
    /// Where to look for who made each change.
    pub who: Option<Who>,
    /// The `.tf` files, which tell what a plan does not know.
    pub module: Option<Module>,
    pub selection: Selection,
    pub cloud: CloudOptions,
    pub stacks: StackOptions,
}

impl Request {
    /// A check with no other flag.
    pub fn of(sources: Vec<PathBuf>, selection: Selection, cloud: CloudOptions) -> Self {
        Self {
            sources,
            resource: None,
            against: None,
            unmanaged: false,
            fix_script: None,
            prune: false,
            who: None,
            stacks: StackOptions::default(),
            module: None,
            selection,
            cloud,
        }
    }
}

pub fn run(request: &Request, config: &Config, publisher: &Publisher<'_>) -> Result<Outcome> {
    publisher
        .protect(request.sources.iter().chain(&request.against), request.fix_script.as_deref())?;
    let selection = &request.selection;

    let settings = Settings {
        selection: selection.clone(),
        ..request.cloud.settings(config, publisher.options.show_spelling)?
    };
    let Sifted { sides: [declared, found], in_sync } =
        read_sides(request, config, Some(&settings))?;
    let comparer = Comparer::new(
        &settings,
        Pairing::Check { unmanaged: request.unmanaged },
        [&declared, &found],
        None,
    );
    let mut report = Report::new(
        Command::Check,
        comparer.findings(),
        [&declared.warnings[..], &found.warnings[..]].concat(),
    );
    report.findings.in_sync = in_sync;
    ensure!(
        !report.findings.has_none() || selection.shard.is_some() || request.unmanaged,
        "the filters leave nothing to check\nhint: loosen them"
    );
    report.findings.retain(|finding| finding.is_file_error() || selection.has_kind(&finding.kind));
    crate::access::weigh_drift([&declared.aws, &found.aws], &settings, &mut report.findings);
    report.coverage.describe(selection, &found, request.unmanaged);
    if request.unmanaged {
        report.coverage.note_gaps(selection, &declared.aws, &found.aws);
    }
    if request.unmanaged && request.against.is_none() {
        report.regions_listed = Vec::from_iter(cloud::regions_listed(&found));
    }
    if let Some(snapshot) = &request.against {
        report.warnings.extend(cloud::what_snapshot_lacks(
            snapshot,
            &report.coverage,
            [&declared, &found],
            selection,
        ));
    }
    if publisher.options.fail_on.iter().any(|rule| matches!(rule, FailOn::Tag(_) | FailOn::Risky)) {
        for plan in &declared.pending_plans {
            report.warnings.push(format!(
                "{plan} has changes pending, and `check` tags only what the cloud allows beyond it: \
                 a grant that the apply adds reads as `narrower` here, and passes\nhint: gate the apply \
                 with `poldrift plan {plan}`"
            ));
        }
    }
    publisher.judge(&mut report);
    report.rerun = rerun(request);
    if let Some(source) = &request.who {
        let connect = || request.cloud.connect(selection, config);
        who::attribute(
            source,
            connect,
            &mut report,
            [&declared.aws, &found.aws],
            &config.regions,
            publisher,
        );
    }
    let mut secrets = Secrets::default();
    secrets.add_inventory(&declared);
    secrets.add_inventory(&found);
    if let Some(path) = &request.fix_script {
        let masker = if publisher.options.show_sensitive { None } else { Some(secrets.masker()) };
        let fixer = Fixer {
            comparer: &comparer,
            inventories: [&declared, &found],
            settings: &settings,
            prune: request.prune,
            secrets: masker.as_ref(),
        };
        super::files::write_file(path, fixer.script(&report.findings).as_bytes(), 0o700)?;
    }
    Ok(Outcome { report, secrets })
}

/// What is declared, and what is found in the cloud or the snapshot.
pub fn sides(request: &Request, config: &Config) -> Result<Pair<Inventory>> {
    Ok(read_sides(request, config, None)?.sides)
}

/// With `settings`, what is plainly in sync may be set aside as it is read.
fn read_sides(request: &Request, config: &Config, settings: Option<&Settings>) -> Result<Sifted> {
    let selection = &request.selection;
    let Sources { mut declared, apps, snapshot, in_sync } =
        read_sources(request, config, settings)?;
    let has_stacks = !apps.is_empty() || !request.stacks.names.is_empty();
    if !has_stacks {
        request.stacks.ensure_unused()?;
        let is_cut_by_filters =
            snapshot.is_some() && !(selection.has_every_account() && selection.has_every_target());
        if in_sync.is_empty() && !is_cut_by_filters {
            ensure_declares(request, config, &declared)?;
        }
    }
    let mut found = match &request.against {
        Some(folder) => {
            let mut found = match snapshot {
                Some(found) => found,
                None => cloud::snapshot(folder, selection, config)?,
            };
            if has_stacks {
                declared.unite(request.stacks.declared_for_snapshot(apps, &found)?);
                ensure_declares(request, config, &declared)?;
            }
            let home = found.aws.home.clone();
            declared.apply_rules(&config.guardrails, &found.aws.tree);
            declared.aws.locate(&home, &found.aws);
            found.aws.locate(&home, &declared.aws);
            declared.azure.place_by_name(&found.azure);
            found
        }
        None if has_stacks => {
            let aws = request.cloud.connect(selection, config)?;
            declared.unite(request.stacks.declared_for_cloud(apps, &aws, selection)?);
            // A shard's share of the accounts may have no stack.
            if selection.shard.is_none() {
                ensure_declares(request, config, &declared)?;
            }
            read_cloud(&aws, request, config, &mut declared)?
        }
        // Files that cannot be read are worth a report even where the cloud cannot be reached.
        None if declared.aws.entries.is_empty()
            && declared.aws.tree.is_empty()
            && config.guardrails.is_empty() =>
        {
            Inventory::default()
        }
        None => {
            read_cloud(&request.cloud.connect(selection, config)?, request, config, &mut declared)?
        }
    };
    selection.narrow(&mut [&mut declared, &mut found]);
    let excused = Excused::new(&found.aws, &[&declared.aws], Claim::Inline, &selection.kinds);
    excused.forgive(&mut found.aws);
    excused.withdraw(&mut declared.aws, &found.aws);
    found.warnings.extend(excused.warnings());
    if request.against.is_none() && declared.azure.declared().next().is_some() {
        let extent = if request.unmanaged { Extent::Everything } else { Extent::WithExemptions };
        found.azure = request.cloud.read_azure(config, &[&declared.azure], extent)?;
        found.azure.narrow(selection);
    }

    Ok(Sifted { sides: [declared, found], in_sync })
}

struct Sources {
    declared: Inventory,
    /// The CloudFormation sources, which need to know their stacks first.
    apps: Vec<App>,
    /// The folder of `--against`, if it was read side by side with the first source.
    snapshot: Option<Inventory>,
    in_sync: Vec<InSync>,
}

fn read_sources(
    request: &Request,
    config: &Config,
    settings: Option<&Settings>,
) -> Result<Sources> {
    source::input::ensure_one_stdin(&request.sources)?;
    let mut options = config.source_options();
    options.terraform.all_bucket_access = request.unmanaged;
    options.terraform.module.clone_from(&request.module);
    options.azure = request.cloud.azure.source_options(&config.azure);
    let (libraries, mut paths) = azure::take_libraries(&request.sources, &options.azure)?;
    let mut to_sift = None;
    if let (Some(&first), Some(against), Some(settings)) =
        (paths.first(), &request.against, settings)
        && request.stacks.names.is_empty()
        && sift::has_accounts(first)
        && sift::has_accounts(against)
    {
        to_sift = Some(([paths.remove(0), against], settings));
    }
    let (mut declared, mut apps) = (Inventory::default(), Vec::new());
    for path in paths {
        match source::read(path, request.resource.as_deref(), &options)? {
            source::Source::Declared(inventory) => declared.unite(*inventory),
            source::Source::Stacks(app) => apps.push(app),
        }
    }
    if request.resource.is_none() {
        for mapping in &config.files {
            declared.unite(source::read_mapped(mapping, &options)?);
        }
    }
    let (mut snapshot, mut in_sync) = (None, Vec::new());
    if let Some((paths, settings)) = to_sift {
        // What a template declares is known only once the snapshot has been read.
        let mut first = if apps.is_empty() {
            let home = cloud::home_by_flags(&request.selection);
            let sieve = Sieve {
                paths,
                options: [&options, &cloud::snapshot_options(config)],
                others: &declared.aws,
                home: home.clone(),
                settings,
                pairing: Pairing::Check { unmanaged: request.unmanaged },
            };
            let Sifted { sides: [first, mut second], in_sync: settled } = sieve.sift()?;
            second.aws.home = home.or(&second.aws.home);
            (snapshot, in_sync) = (Some(second), settled);
            first
        } else {
            source::folder::read(paths[Which::First], &options)?
        };
        first.unite(declared);
        declared = first;
    }
    azure::finish_declared(&mut declared, libraries);
    Ok(Sources { declared, apps, snapshot, in_sync })
}

fn ensure_declares(request: &Request, config: &Config, declared: &Inventory) -> Result<()> {
    if declared.aws.declared().next().is_none()
        && declared.azure.declared().next().is_none()
        && declared.aws.tree.is_empty()
        && declared.faults.is_empty()
        && config.guardrails.is_empty()
    {
        let warnings = declared.warnings.clone();
        bail!(if request.sources.is_empty() && request.stacks.names.is_empty() {
            NothingToCheck::NoSources
        } else {
            NothingToCheck::NoPolicies { warnings }
        });
    }
    Ok(())
}

fn read_cloud(
    aws: &cloud::Aws,
    request: &Request,
    config: &Config,
    declared: &mut Inventory,
) -> Result<Inventory> {
    let selection = &request.selection;
    if !config.guardrails.is_empty() && selection.has_account(None) {
        declared.apply_rules(&config.guardrails, &aws.tree()?);
    }
    let home = crate::inventory::aws::Home {
        account: request.selection.only_account(),
        ..Default::default()
    }
    .or(aws.home());
    declared.aws.locate(&home, &Inventory::default().aws);
    selection.narrow(&mut [declared]);
    let has_levels =
        selection.has_account(None) && LEVEL_TYPES.iter().any(|&level| selection.has_type(level));
    let mut tree = OrgTree::default();
    if has_levels && !declared.aws.tree.is_empty() {
        match aws.tree() {
            Ok(live) => tree = live,
            Err(error) => declared.faults.push((layout::TREE.to_owned(), format!("{error:#}"))),
        }
    }
    let levels = levels_around_moves([&declared.aws.tree, &tree], selection);
    let mut found = aws.read(&FetchRequest {
        sources: &[declared, &levels],
        listing: request.unmanaged.then_some(selection),
        regions: cloud::regions(&request.selection, config),
    })?;
    found.aws.tree.unite(tree);
    // Only now can a policy that is given by id be paired by name.
    declared.aws.locate(&home, &found.aws);
    Ok(found)
}

/// The arguments with which `adopt` finds the same findings. Standard input cannot be read again.
fn rerun(request: &Request) -> Option<Rerun> {
    if request.resource.is_some()
        || request.sources.iter().any(|source| source::input::is_stdin(source))
    {
        return None;
    }
    let Request { cloud, selection, .. } = request;
    let against = request.against.as_ref().map(|folder| folder.display().to_string());
    let values = [
        ("--against", Vec::from_iter(against)),
        ("--account", selection.accounts.clone()),
        ("--region", selection.regions.clone()),
        ("--profile", cloud.profiles.clone()),
        ("--assume-role", Vec::from_iter(cloud.assume_role.clone())),
    ];
    let given = values.into_iter().filter(|(_, values)| !values.is_empty());
    let mut flags: Vec<_> =
        given.flat_map(|(flag, values)| [flag.to_owned(), values.join(",")]).collect();
    if cloud.organization {
        flags.push("--organization".to_owned());
    }
    Some(Rerun {
        sources: request.sources.iter().map(|source| source.display().to_string()).collect(),
        flags,
    })
}
