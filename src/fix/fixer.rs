//! Puts the steps of all repairs together as one script.

use std::collections::BTreeMap;

use super::repair::Repair;
use super::script::Steps;
use super::{bucket_access, iam, lambda, openings, organization, permission_set, resources};
use crate::compare::{Comparer, Settings};
use crate::finding::mask::Secrets;
use crate::finding::{Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::{Content, Target, TargetType};
use crate::service::Restore;
use crate::util::Pair;
use crate::util::text::shell_quoted;

const HEADER: &str = "#!/bin/sh
# Restores what is declared. Written by poldrift, which never runs it: read it first.
set -eu
export AWS_PAGER=''
";

pub struct Fixer<'a> {
    pub comparer: &'a Comparer<'a>,
    /// Declared, and live.
    pub inventories: Pair<&'a Inventory>,
    pub settings: &'a Settings,
    /// Whether to remove what no source declares.
    pub prune: bool,
    /// `None` if they may be shown.
    pub secrets: Option<&'a Secrets>,
}

impl Fixer<'_> {
    pub fn script(&self, findings: &[Finding]) -> String {
        let sections = self.steps_by_account(findings);
        let mut body = String::new();
        let mut has_guards = false;
        for (account, section) in &sections {
            let lines = section.lines.join("\n");
            match account {
                Some(account) if section.active > 0 => {
                    has_guards = true;
                    body += &only_in_account(account, &lines);
                }
                _ => body += &format!("{lines}\n"),
            }
        }
        if sections.is_empty() {
            format!("{HEADER}\n# There is nothing to restore.\n")
        } else if has_guards {
            format!(
                "{HEADER}account=$(aws sts get-caller-identity --query Account --output text)\n\
                 skipped=0\n{body}\nexit \"$skipped\"\n"
            )
        } else {
            format!("{HEADER}{body}")
        }
    }

    fn steps_by_account<'f>(&self, findings: &'f [Finding]) -> BTreeMap<Option<&'f str>, Steps> {
        let mut open: Vec<_> = findings
            .iter()
            .filter(|finding| finding.is_open())
            .filter_map(|finding| Some((finding.subject.as_ref()?, finding)))
            .collect();
        // The registry lists a policy before what it is attached to. A group must also come before
        // its users.
        let rank = |target: &Target| {
            if target.target_type == TargetType::Group {
                TargetType::Role
            } else {
                target.target_type
            }
        };
        open.sort_by_key(|(target, _)| (rank(target), *target));
        let mut sections = BTreeMap::<_, Steps>::new();
        for (target, finding) in open {
            let Steps { lines, active } = self.masked(self.steps(target, finding), finding);
            let section = sections.entry(target.owner()).or_default();
            section.lines.push(String::new());
            section.lines.extend(lines);
            section.active += active;
        }
        sections
    }

    fn steps(&self, target: &Target, finding: &Finding) -> Steps {
        let mut steps = Steps::default();
        steps.comment(&format!("{} ({}): {}", finding.target, finding.kind, finding.status.name()));
        if matches!(finding.status, Status::Error | Status::Unknown) {
            steps.comment("What to restore is not known.");
        } else if finding.status == Status::Unmanaged {
            steps.comment("It is declared nowhere. Declare it, or remove it by hand.");
        } else {
            let Self { comparer, inventories, settings, prune, .. } = *self;
            let [declared, live] = &inventories.map(|inventory| inventory.aws.lookup(target));
            let arn = &finding.target;
            let repair =
                Repair { target, arn, declared, live, prune, inventories, comparer, settings };
            restore(&repair, &mut steps);
        }
        steps
    }

    /// Leaves out steps that hold a sensitive value, but for their heading.
    fn masked(&self, steps: Steps, finding: &Finding) -> Steps {
        let Some(secrets) = self.secrets else { return steps };
        let unquoted = steps.lines.join("\n").replace(r"'\''", "'");
        let mut masked = unquoted.clone();
        secrets.mask_text(&mut masked);
        if masked == unquoted && !finding.sensitive {
            return steps;
        }
        let mut steps =
            Steps { lines: masked.lines().take(1).map(str::to_owned).collect(), active: 0 };
        steps.comment("Left out, since it holds a sensitive value; --show-sensitive puts it in.");
        steps
    }
}

/// Names repeat across accounts, so a step must not run in another.
fn only_in_account(account: &str, lines: &str) -> String {
    let notice = shell_quoted(&format!(
        "Skipped account {account}: run this again with credentials for it."
    ));
    let account = shell_quoted(account);
    format!(
        "\nif [ \"$account\" = {account} ]; then\n{lines}\n\nelse\necho {notice} >&2\nskipped=1\nfi\n"
    )
}

fn restore(repair: &Repair<'_>, steps: &mut Steps) {
    let row = repair.target.target_type.row();
    match row.restore {
        // The script can create these three, and nothing else.
        Restore::IamDocument => iam::document(repair, steps),
        Restore::Identity => iam::identity(repair, steps),
        Restore::OrganizationPolicy => organization::policy(repair, steps),
        _ if repair.live.content == Content::Missing => {
            steps.comment(&format!("The {} is not there; create it first.", row.noun));
        }
        Restore::Policy { put, delete } => resources::policy(repair, put, delete, steps),
        Restore::PolicyOrDefault { put, resource } => {
            resources::policy_or_default(repair, put, resource, steps);
        }
        Restore::Openings { open, close } => openings::one_by_one(repair, open, close, steps),
        Restore::AllOpenings(set) => openings::all_at_once(repair, set, steps),
        Restore::PermissionSet => permission_set::restore(repair, steps),
        Restore::Queue => resources::queue(repair, steps),
        Restore::Function => lambda::function(repair, steps),
        Restore::BucketAccess => bucket_access::restore(repair, steps),
        Restore::OidcClients => iam::oidc_clients(repair, steps),
        Restore::Guardrails => organization::level(repair, steps),
    }
}
