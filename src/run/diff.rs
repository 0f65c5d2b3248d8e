//! `poldrift diff`: two files, or two folders.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::config::Config;
use super::publish::{Outcome, Publisher};
use super::scope::Attachment;
use super::sift::{self, Sieve, Sifted};
use super::stacks::StackOptions;
use crate::compare::aws::compare_documents;
use crate::compare::{Comparer, Pairing, Settings};
use crate::finding::Finding;
use crate::finding::mask::Secrets;
use crate::finding::{Command, Report};
use crate::inventory::aws::{AwsInventory, Content, Excused, Home};
use crate::inventory::{Inventory, Selection};
use crate::policy::aws::{Kind, Policy};
use crate::source;
use crate::source::aws::policy_file;
use crate::source::cloudformation::App;
use crate::source::detect::{self, Format};
use crate::source::input::Input;
use crate::source::template::{self, Placeholder};
use crate::util::Which;

enum Side {
    File(Input),
    /// What git passes for a file that is added or deleted.
    Nothing,
    /// A file with one Azure policy object, which is paired whatever its name.
    Azure(Box<Inventory>),
    Many(Box<Inventory>),
    Stacks(App),
}

pub struct Request {
    pub first: PathBuf,
    pub second: PathBuf,
    pub attachment: Attachment,
    /// Whether an explicit Deny counts as no answer.
    pub grants_only: bool,
    /// A folder of CloudTrail's files, which tell who made each change.
    pub trail: Option<PathBuf>,
    /// Filters for two folders.
    pub target: Vec<String>,
    pub region: Vec<String>,
    pub stacks: StackOptions,
}

pub fn run(request: &Request, config: &Config, publisher: &Publisher<'_>) -> Result<Outcome> {
    publisher.protect([&request.first, &request.second], None)?;
    source::input::ensure_one_stdin([&request.first, &request.second])?;
    let settings = Settings {
        grants_only: request.grants_only,
        ..config.settings(publisher.options.show_spelling)
    };
    let options = config.source_options();
    let mut secrets = Secrets::default();
    if sift::has_accounts(&request.first) && sift::has_accounts(&request.second) {
        request.stacks.ensure_unused()?;
        let settings = Settings { selection: selection(request), ..settings };
        let options = folder_options(&options);
        let sieve = Sieve {
            paths: [&request.first, &request.second],
            options: [&options; 2],
            others: &AwsInventory::default(),
            home: Home::default(),
            settings: &settings,
            pairing: Pairing::Diff,
        };
        let mut report = inventories(request, sieve.sift()?, settings, &mut secrets)?;
        publisher.judge(&mut report);
        return Ok(Outcome { report, secrets });
    }
    let sides = [side(&request.first, &options)?, side(&request.second, &options)?];
    if !sides.iter().any(|side| matches!(side, Side::Stacks(_))) {
        request.stacks.ensure_unused()?;
    }
    let mut report = match sides {
        sides @ ([Side::Stacks(_), _] | [_, Side::Stacks(_)]) => {
            templates(request, sides, settings, &mut secrets)?
        }
        [Side::Many(first) | Side::Azure(first), Side::Many(second)]
        | [Side::Many(first), Side::Azure(second)] => inventories(
            request,
            Sifted { sides: [*first, *second], in_sync: Vec::new() },
            settings,
            &mut secrets,
        )?,
        [Side::Many(_), _] | [_, Side::Many(_)] => bail!(
            "one side is a single policy and the other is not\nhint: pass two files or two folders, or \
             use `check FILE --resource ARN --against DIR`"
        ),
        [Side::Azure(_), Side::File(Input { label, .. })]
        | [Side::File(Input { label, .. }), Side::Azure(_)] => {
            bail!(
                "{label} is not an Azure policy object, and the other side is\nhint: check the files"
            )
        }
        files if files.iter().any(|side| matches!(side, Side::Azure(_))) => {
            azure_objects(&files, &settings)
        }
        files => documents(request, files, &options, &settings, &mut secrets),
    };
    publisher.judge(&mut report);
    Ok(Outcome { report, secrets })
}

fn folder_options(options: &source::Options) -> source::Options {
    source::Options { mappings: Vec::new(), trust: source::Trust::Either, ..options.clone() }
}

fn side(path: &Path, options: &source::Options) -> Result<Side> {
    if path.as_os_str() == "/dev/null" {
        return Ok(Side::Nothing);
    }
    if path.is_dir() {
        if let Some(app) = source::stacks::in_folder(path)? {
            return Ok(Side::Stacks(app));
        }
        return Ok(Side::Many(Box::new(source::folder::read(path, &folder_options(options))?)));
    }
    let input = Input::read(path)?;
    let format = detect::format(&input);
    if matches!(format, Format::Template) {
        return Ok(Side::Stacks(App::of_template(&input, path)?));
    }
    if matches!(format, Format::Azure) {
        let inventory = Box::new(source::azure::read(&input, None, &options.azure)?);
        return Ok(if inventory.azure.is_one_object() {
            Side::Azure(inventory)
        } else {
            Side::Many(inventory)
        });
    }
    Ok(source::many_targets(&input, &format, options)
        .transpose()?
        .map_or(Side::File(input), |many| Side::Many(Box::new(many))))
}

/// Two versions of some stacks are judged as the deployment of the second over the first.
fn templates(
    request: &Request,
    sides: [Side; 2],
    settings: Settings,
    secrets: &mut Secrets,
) -> Result<Report> {
    let [first, second] = sides.map(|side| match side {
        Side::Stacks(app) => Ok(app),
        Side::Nothing => Ok(App::new("/dev/null")),
        Side::File(Input { label, text }) => match detect::format(&Input { label: label.clone(), text }) {
            Format::Unparsed(problem) => Err(problem.into()),
            _ => bail!("{label} is not a CloudFormation template, and the other side is\nhint: check the files"),
        },
        Side::Azure(_) | Side::Many(_) => bail!(
            "only one side is a CloudFormation template or assembly\nhint: pass two of those, or use `check TEMPLATE --against DIR`"
        ),
    });
    let selection = selection(request);
    let home = Home {
        account: selection.only_account(),
        region: request.region.first().cloned(),
        partition: None,
    };
    let mut timeline = request.stacks.between([first?, second?], &home)?;
    selection.narrow(&mut [&mut timeline.before, &mut timeline.after]);
    let settings = Settings { selection: selection.clone(), ..settings };
    let mut findings = timeline.findings(&settings, None);
    findings.retain(|finding| {
        finding.subject.is_some()
            || (selection.has_kind(&finding.kind)
                && selection.has_any_name([finding.target.as_str()]))
    });
    let mut report =
        Report::new(Command::Diff, findings, std::mem::take(&mut timeline.after.warnings));
    report.coverage.describe(&selection, &Inventory::default(), false);
    for side in timeline.sides() {
        secrets.add_inventory(side);
    }
    Ok(report)
}

fn selection(request: &Request) -> Selection {
    let Attachment { kind, resource, account } = &request.attachment;
    Selection {
        kinds: kind.iter().map(|kind| kind.name().to_owned()).collect(),
        patterns: request.target.iter().chain(resource).cloned().collect(),
        accounts: account.iter().cloned().collect(),
        regions: request.region.clone(),
        ..Selection::default()
    }
}

fn inventories(
    request: &Request,
    Sifted { sides: [mut first, mut second], in_sync }: Sifted,
    settings: Settings,
    secrets: &mut Secrets,
) -> Result<Report> {
    let selection = selection(request);
    let home = second.aws.home.clone().or(&first.aws.home);
    first.aws.locate(&home, &second.aws);
    second.aws.locate(&home, &first.aws);
    first.azure.place_by_name(&second.azure);
    second.azure.place_by_name(&first.azure);
    selection.narrow(&mut [&mut first, &mut second]);
    if selection.kinds.is_empty() {
        let excused = Excused::between([&first.aws, &second.aws]);
        excused.remove_from(&mut first.aws);
        excused.remove_from(&mut second.aws);
        first.warnings.extend(excused.warnings());
    }
    let settings = Settings { selection: selection.clone(), ..settings };
    let mut findings = Comparer::new(&settings, Pairing::Diff, [&first, &second], None).findings();
    crate::access::weigh_drift([&first.aws, &second.aws], &settings, &mut findings);
    ensure!(
        !findings.is_empty() || !in_sync.is_empty(),
        "there is no policy to compare\nhint: a folder holds files such as s3/<bucket>.json"
    );
    secrets.add_inventory(&first);
    secrets.add_inventory(&second);
    let mut report =
        Report::new(Command::Diff, findings, [&first.warnings[..], &second.warnings[..]].concat());
    report.findings.in_sync = in_sync;
    report.coverage.describe(&selection, &second, true);
    report.coverage.note_gaps(&selection, &first.aws, &second.aws);
    report.warnings.extend(super::cloud::what_snapshot_lacks(
        &request.second,
        &report.coverage,
        [&first, &second],
        &selection,
    ));
    if let Some(folder) = &request.trail {
        super::who::attribute_from_files(folder, &mut report, [&first.aws, &second.aws], None);
    }
    Ok(report)
}

fn azure_objects(sides: &[Side; 2], settings: &Settings) -> Report {
    let files =
        sides.each_ref().map(|side| if let Side::Azure(file) = side { Some(file) } else { None });
    let items = files.map(|file| file?.azure.items.values().next());
    let warnings = files.iter().flatten().flat_map(|file| file.warnings.clone()).collect();
    let nothing = Inventory::default();
    let mut finding =
        Comparer::new(settings, Pairing::Plan, [&nothing, &nothing], None).azure().pair("", items);
    if finding.target.is_empty() {
        finding.target = finding.origin.to_string();
    }
    Report::new(Command::Diff, vec![finding], warnings)
}

fn documents(
    request: &Request,
    sides: [Side; 2],
    options: &source::Options,
    settings: &Settings,
    secrets: &mut Secrets,
) -> Report {
    // A difftool is handed temporary files, and the real name in BASE.
    let real_name = std::env::var_os("GIT_DIFF_PATH_TOTAL").and(std::env::var("BASE").ok());
    let label = real_name.unwrap_or_else(|| {
        source::input::label(if matches!(sides[1], Side::Nothing) {
            &request.first
        } else {
            &request.second
        })
    });
    let name = request.attachment.resource.as_deref().unwrap_or(&label);
    let (contents, warnings) = contents(sides, options);
    let mut policies = Vec::new();
    for content in &contents {
        content.each_document(&mut |document| {
            secrets.add_document(document);
            policies.extend(
                Policy::parse(&document.text, None)
                    .ok()
                    .filter(|policy| !policy.statements.is_empty()),
            );
        });
    }
    let scope = request.attachment.scope(policies.iter().any(Policy::names_principals));
    let nothing = Inventory::default();
    let mut finding = match &policies[..] {
        [first, second]
            if scope.kind().is_none() && first.names_principals() != second.names_principals() =>
        {
            Finding::error(
                name,
                "identity",
                "only one of the two names principals, so they are policies of different kinds\n\
                 hint: check the files, or pass --kind",
            )
        }
        _ => compare_documents(
            &Comparer::new(settings, Pairing::Diff, [&nothing, &nothing], None).aws,
            name,
            contents.each_ref(),
            &scope,
        ),
    };
    finding.origin.file = Some(label);
    if scope.kind().is_none()
        && let Some(policy) = policies.last().filter(|policy| policy.names_principals())
    {
        finding.kind = likely_kind(policy).name().to_owned();
    }
    Report::new(Command::Diff, vec![finding], warnings)
}

/// The two files' contents, and warnings. A placeholder that both templates have stands for the
/// same value on both sides, so it is compared as it is written.
fn contents(sides: [Side; 2], options: &source::Options) -> ([Content; 2], Vec<String>) {
    let mut inputs =
        sides.map(|side| if let Side::File(input) = side { Some(input) } else { None });
    let left = inputs.each_mut().map(|input| {
        input.as_mut().map(|input| template::fill(input, &options.variables)).unwrap_or_default()
    });
    let is_shared = |own: &&Placeholder| {
        left.iter().all(|side| side.iter().any(|other| other.written == own.written))
    };
    let warnings = left[Which::First].iter().filter(is_shared).map(|shared| {
        format!(
            "the {} {} is not filled on either side\nhint: {}",
            shared.noun(),
            shared.written,
            shared.hint()
        )
    });
    let contents = Which::BOTH.map(|which| {
        let Some(input) = &inputs[which] else { return Content::NoPolicy };
        match left[which].iter().find(|own| !is_shared(own)) {
            Some(own) => own.clone().into_problem(&input.label).into(),
            None => policy_file::content(input).unwrap_or_else(Content::from),
        }
    });
    (contents, warnings.collect())
}

/// For the report only: the comparison assumes nothing that it was not told.
fn likely_kind(policy: &Policy) -> Kind {
    let actions = policy.statements.iter().flat_map(|statement| statement.single_service_actions());
    actions
        .filter_map(|action| str::from_utf8(action.service()?).ok())
        .find_map(|service| {
            if service == "sts" {
                Some(Kind::Trust)
            } else {
                crate::service::policy_kind_of_actions(service)
            }
        })
        .unwrap_or(Kind::S3)
}
