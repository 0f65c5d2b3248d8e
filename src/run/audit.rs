//! `poldrift audit`: what is open now, with nothing declared.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::access::list_cloud;
use super::cloud::{self, CloudOptions};
use super::config::Config;
use super::publish::{Outcome, Publisher};
use crate::access;
use crate::compare::Settings;
use crate::finding::mask::Secrets;
use crate::finding::{Command, EffectState, Finding, Report, Status, Tag};
use crate::inventory::aws::AwsInventory;
use crate::inventory::{Inventory, Selection};

pub struct Request {
    /// Snapshots, policy folders, plans or states. With none, the cloud is read.
    pub sources: Vec<PathBuf>,
    pub selection: Selection,
    pub cloud: CloudOptions,
}

pub fn run(request: &Request, config: &Config, publisher: &Publisher<'_>) -> Result<Outcome> {
    publisher.protect(&request.sources, None)?;
    crate::source::input::ensure_one_stdin(&request.sources)?;
    let selection = &request.selection;
    let mut found = Inventory::default();
    if request.sources.is_empty() {
        found = list_cloud(&request.cloud, selection, config)?;
    }
    for path in &request.sources {
        let mut source = cloud::snapshot(path, selection, config)?;
        let home = source.aws.home.clone();
        source.aws.locate(&home, &AwsInventory::default());
        found.unite(source);
    }
    ensure!(
        !found.aws.entries.is_empty()
            || found.aws.listed.as_ref().is_some_and(|all| !all.is_empty())
            || !found.faults.is_empty(),
        "there is no AWS policy to audit\n\
         hint: name a folder that `poldrift pull` wrote, or name no source to read the cloud"
    );
    selection.narrow(&mut [&mut found]);

    let settings = Settings { selection: selection.clone(), ..config.settings(false) };
    let mut report = Report::new(
        Command::Audit,
        access::audit::findings(&found, &settings),
        found.warnings.clone(),
    );
    report.warnings.extend(what_is_left_out(&found));
    report.coverage.describe(selection, &found, true);
    report.coverage.note_gaps(selection, &AwsInventory::default(), &found.aws);
    if !report.coverage.unlisted.is_empty() {
        let gaps: Vec<_> = report.coverage.unlisted.iter().map(ToString::to_string).collect();
        report.warnings.push(format!(
            "these targets were not read, and so not audited: {}",
            crate::util::text::some_of(&gaps)
        ));
    }
    publisher.judge(&mut report);
    let mut secrets = Secrets::default();
    secrets.add_inventory(&found);
    Ok(Outcome { report, secrets })
}

fn what_is_left_out(found: &Inventory) -> Vec<String> {
    let mut warnings = Vec::new();
    if found.azure.declared().next().is_some() {
        warnings.push("an audit covers AWS only, so the Azure policies were left out".to_owned());
    }
    if found
        .aws
        .declared()
        .any(|(target, _)| target.target_type.is_identity() && target.owner().is_none())
    {
        warnings.push(
            "the source names no account, so its users and roles were left out\n\
             hint: pass --account"
                .to_owned(),
        );
    }
    warnings
}

/// How many findings of each sort an audit has.
#[derive(Default)]
pub struct Preview {
    pub public: usize,
    pub external: usize,
    /// The users and roles that are administrators, or can become one. `None` if no identity was read.
    pub administrators: Option<usize>,
}

/// What an audit of `found` would show. A resource that a block or RCP closes is not counted.
pub fn preview(found: &Inventory, config: &Config) -> Preview {
    let is_open = |finding: &Finding, tag| {
        let is_masked = finding.effect.as_ref().is_some_and(|effect| {
            effect.state == EffectState::Masked || effect.masked_tags.contains(&tag)
        });
        finding.tags.contains(&tag) && !is_masked
    };
    let (mut preview, mut administrators) = (Preview::default(), 0);
    for finding in access::audit::findings(found, &config.settings(false)) {
        if is_open(&finding, Tag::Public) {
            preview.public += 1;
        } else if is_open(&finding, Tag::External) {
            preview.external += 1;
        } else if finding.status == Status::Wider
            && finding.subject.is_some_and(|own| own.target_type.is_identity())
        {
            administrators += 1;
        }
    }
    let mut areas = found.aws.listed.iter().flatten();
    let lists_identities = areas.any(|(area, _)| area.target_type.is_identity());
    preview.administrators = lists_identities.then_some(administrators);
    preview
}
