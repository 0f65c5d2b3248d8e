//! `poldrift adopt`: takes the live side of some findings into the policy folder, and no other drift.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::accept::the_one;
use super::check;
use super::config::Config;
use super::pull::FileChange;
use super::pull::folder::Folder;
use crate::compare::{Comparer, Pairing, Settings};
use crate::finding::mask::Secrets;
use crate::finding::{Command, Finding, LinkKind, Report, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::{AwsInventory, Content, Entry, Target, TargetType};
use crate::source::folder::adoption::{Edits, Obstacle, PolicyFolder};
use crate::source::folder::manifest::{FileRecord, checksum};
use crate::source::layout;
use crate::util::json::pretty;
use crate::util::{Pair, Which};

pub struct Request {
    /// The check that finds the findings. Its one source is the folder.
    pub check: check::Request,
    /// Fingerprints, or their starts.
    pub prefixes: Vec<String>,
    /// Whether to add the findings that have the same shared cause.
    pub same_cause: bool,
    pub show_sensitive: bool,
}

pub struct Adopted {
    /// By path within the folder.
    pub changes: BTreeMap<String, FileChange>,
    /// The findings that must be taken in by hand, masked, each with the reason.
    pub by_hand: Vec<(Finding, String)>,
}

pub fn run(mut request: Request, source: &Path, config: &Config) -> Result<Adopted> {
    let settings =
        Settings { selection: request.check.selection.clone(), ..config.settings(false) };
    let mut sides = check::sides(&request.check, config)?;
    let mut findings = open_findings(&settings, &request, &sides);
    if choose(&request, &findings).is_err() {
        // Listing takes more time and more permissions, so it is done only when it must be.
        request.check.unmanaged = true;
        sides = check::sides(&request.check, config)?;
        findings = open_findings(&settings, &request, &sides);
    }
    let chosen = choose(&request, &findings)?;
    let mut secrets = Secrets::default();
    for side in &sides {
        secrets.add_inventory(side);
    }

    let [declared, found] = &sides;
    let mut adopted = declared.clone();
    let (mut edits, mut written, mut by_hand) = (Edits::new(), Vec::new(), Vec::new());
    let variables = config.source_options().variables;
    let folder = if source.is_dir() {
        Some(PolicyFolder::open(source, &variables, &declared.aws.home)?)
    } else {
        None
    };
    for finding in chosen {
        match take_in(finding, folder.as_ref(), [&declared.aws, &found.aws], &mut adopted.aws) {
            Ok(own) => {
                edits.extend(own);
                written.push(finding);
            }
            Err(obstacle) => by_hand.push((finding.clone(), obstacle.to_string())),
        }
    }
    if adopted.aws.tree != declared.aws.tree {
        edits.insert(layout::TREE.to_owned(), Some(pretty(&adopted.aws.tree)));
    }
    let mut changes = BTreeMap::new();
    if !written.is_empty() {
        sides[Which::First] = adopted;
        ensure_only_these(
            &written,
            &findings,
            &open_findings(&settings, &request, &sides),
            &edits,
            &secrets,
        )?;
        changes = write(source, &edits, &sides[Which::Second].aws)?;
    }
    if !request.show_sensitive {
        let (findings, reasons): (_, Vec<_>) = by_hand.into_iter().unzip();
        let mut report = Report::new(Command::Check, findings, Vec::new());
        secrets.mask(&mut report);
        by_hand = report.findings.in_full.into_iter().zip(reasons).collect();
    }
    Ok(Adopted { changes, by_hand })
}

fn open_findings(settings: &Settings, request: &Request, sides: &Pair<Inventory>) -> Vec<Finding> {
    let pairing = Pairing::Check { unmanaged: request.check.unmanaged };
    let mut findings = Comparer::new(settings, pairing, sides.each_ref(), None).findings();
    findings.retain(Finding::is_open);
    findings
}

fn choose<'a>(request: &Request, findings: &'a [Finding]) -> Result<Vec<&'a Finding>> {
    let mut fingerprints = BTreeSet::new();
    for prefix in &request.prefixes {
        fingerprints
            .insert(the_one(prefix, findings.iter().map(|finding| finding.fingerprint.as_str()))?);
    }
    let is_named = |finding: &&Finding| fingerprints.contains(finding.fingerprint.as_str());
    let causes: BTreeSet<_> =
        findings.iter().filter(is_named).filter_map(Finding::cause_key).collect();
    let shares_cause = |finding: &Finding| {
        request.same_cause && finding.cause_key().is_some_and(|cause| causes.contains(&cause))
    };
    let chosen: Vec<_> =
        findings.iter().filter(|finding| is_named(finding) || shares_cause(finding)).collect();
    if let Some(error) = chosen.iter().find(|finding| finding.status == Status::Error) {
        bail!(
            "{} could not be read, so there is nothing to adopt\nhint: mend that error first",
            error.target
        );
    }
    Ok(chosen)
}

/// The edits that settle one finding. They are also made to `adopted`, to see what else they settle.
fn take_in(
    finding: &Finding,
    folder: Option<&PolicyFolder<'_>>,
    [declared, found]: Pair<&AwsInventory>,
    adopted: &mut AwsInventory,
) -> Result<Edits, Obstacle> {
    let (Some(subject), Some(folder)) = (&finding.subject, folder) else {
        return Err(Obstacle::Elsewhere(finding.origin.to_string()));
    };
    let differs = |target: &Target| {
        declared
            .entries
            .get(target)
            .is_some_and(|own| !own.content.is_alike(&found.lookup(target).content))
    };
    let mut targets: BTreeSet<_> =
        shared_targets(finding, subject).into_iter().filter(differs).collect();
    if finding.moved.is_none() || differs(subject) {
        targets.insert(subject.clone());
    }
    let mut edits = Edits::new();
    for target in &targets {
        edits.extend(folder.edits(target, declared.get(target), &found.lookup(target).content)?);
    }
    for target in targets {
        match found.lookup(&target).into_owned() {
            Entry { content: Content::Missing, .. } => drop(adopted.entries.remove(&target)),
            live => adopted.set(target, live),
        }
    }
    if let Some(moved) = &finding.moved {
        adopted.tree.take_place_from(&found.tree, &moved.account);
    }
    Ok(edits)
}

/// The policies and groups that the differences of a finding lie in.
fn shared_targets(finding: &Finding, subject: &Target) -> Vec<Target> {
    let mut targets = Vec::new();
    for difference in &finding.differences {
        targets.extend(difference.policy(subject));
        let group = if difference.kind == LinkKind::Membership {
            Some(&difference.name)
        } else {
            difference.group.as_ref()
        };
        // An edit to a group's managed policy leaves the group's own files as they are.
        if !(difference.is_edit && difference.kind == LinkKind::Managed) {
            targets.extend(
                group.map(|group| Target::new(TargetType::Group, group, subject.owner(), None)),
            );
        }
    }
    targets
}

/// Refuses edits that would settle or change any other finding, or not settle the chosen ones.
fn ensure_only_these(
    chosen: &[&Finding],
    before: &[Finding],
    after: &[Finding],
    edits: &Edits,
    secrets: &Secrets,
) -> Result<()> {
    let is_same_target =
        |one: &Finding, other: &Finding| (&one.target, &one.kind) == (&other.target, &other.kind);
    let is_chosen = |finding: &Finding| chosen.iter().any(|one| is_same_target(one, finding));
    let [old, new] = [before, after].map(|findings| {
        findings.iter().map(|finding| &finding.fingerprint).collect::<BTreeSet<_>>()
    });
    let settled =
        before.iter().filter(|finding| !new.contains(&finding.fingerprint) && !is_chosen(finding));
    let others: Vec<_> = settled
        .map(|finding| {
            format!("{} {} ({})", finding.short_fingerprint(), finding.target, finding.kind)
        })
        .collect();
    let files = Vec::from_iter(edits.keys().map(String::as_str)).join(", ");
    let mut refusal = if !others.is_empty() {
        format!(
            "nothing was written, since changing {files} would also settle or change these \
             findings: {}\nhint: name their fingerprints too, or pass --same-cause",
            others.join(", ")
        )
    } else if let Some(left) =
        after.iter().find(|finding| is_chosen(finding) || !old.contains(&finding.fingerprint))
    {
        format!(
            "nothing was written, since {} ({}) would still be {} after that\nhint: edit the folder by hand, \
             or take everything in with `poldrift pull`",
            left.target,
            left.kind,
            left.status.name()
        )
    } else {
        ensure!(
            !edits.is_empty(),
            "no file of the folder differs from what is live\nhint: accept the finding instead"
        );
        return Ok(());
    };
    secrets.masker().text(&mut refusal);
    bail!(refusal)
}

/// A snapshot's manifest takes in the edits too, so that the next pull does not stop at them.
fn write(path: &Path, edits: &Edits, found: &AwsInventory) -> Result<BTreeMap<String, FileChange>> {
    let folder = Folder::lock(path)?;
    let mut manifest = folder.earlier.clone();
    let (mut files, mut removals, mut changes) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    for (relative, text) in edits {
        let change = match text {
            Some(_) if folder.has(relative) => FileChange::Changed,
            Some(_) => FileChange::Added,
            None => FileChange::Removed,
        };
        changes.insert(relative.clone(), change);
        let records = manifest.as_mut().map(|manifest| &mut manifest.files);
        let Some(text) = text else {
            removals.push(relative.clone());
            if let Some(records) = records {
                records.remove(relative);
            }
            continue;
        };
        if let Some(records) = records {
            let arn = layout::parse(relative)
                .and_then(|(target, _)| found.entries.get(&target)?.arn.clone());
            records
                .entry(relative.clone())
                .or_insert(FileRecord { arn, ..FileRecord::default() })
                .sha256 = checksum(text);
        }
        files.insert(relative.clone(), text.clone());
    }
    folder.write(&files, &removals, manifest.as_ref())?;
    Ok(changes)
}
