//! Puts the steps of all repairs together as one script.

use super::layout::{self, Block, Owner};
use super::repair::Repair;
use super::script::Steps;
use super::{
    azure, bucket_access, iam, lambda, openings, organization, permission_set, resources, waves,
};
use crate::compare::{Comparer, Settings};
use crate::finding::Move;
use crate::finding::mask::Masker;
use crate::finding::{Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::{Content, Extent, Target, TargetType};
use crate::policy::aws::arn::Arn;
use crate::service::Restore;
use crate::util::text::shell_quoted;
use crate::util::{Pair, Which};

pub struct Fixer<'a> {
    pub comparer: &'a Comparer<'a>,
    /// Declared, and live.
    pub inventories: Pair<&'a Inventory>,
    pub settings: &'a Settings,
    /// Whether to remove what no source declares.
    pub prune: bool,
    /// `None` if they may be shown.
    pub secrets: Option<&'a Masker>,
}

impl Fixer<'_> {
    pub fn script(&self, findings: &[Finding]) -> String {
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
        let sides = self.inventories.map(|inventory| &inventory.aws);
        let repairs: Vec<_> =
            open.iter().map(|(target, finding)| (*target, &*finding.target)).collect();
        let waves = waves::assign(&repairs, sides);
        let block = |finding: &Finding, steps, wave, owner| {
            let mut heading =
                format!("{} ({}): {}", finding.target, finding.kind, finding.status.name());
            if let Some(secrets) = self.secrets {
                secrets.text(&mut heading);
            }
            Block { wave, owner, heading, steps: self.masked(steps, finding) }
        };
        let mut blocks = Vec::new();
        for (target, finding) in open {
            blocks.push(block(
                finding,
                self.steps(target, finding),
                waves[target],
                self.owner(target),
            ));
        }
        for (finding, steps) in azure::repairs(&self.comparer.azure(), findings, self.prune) {
            blocks.push(block(finding, steps, 0, Owner::Unknown));
        }
        layout::script(blocks, sides[Which::Second])
    }

    fn owner(&self, target: &Target) -> Owner {
        if target.target_type.row().extent != Extent::Organization {
            return target.owner().map_or(Owner::Unknown, |id| Owner::Account(id.to_owned()));
        }
        // The ARN of each root, OU, account and policy names the management account.
        let live = &self.inventories[Which::Second].aws;
        let arns = live.entries.values().filter_map(|entry| Arn::parse(entry.arn.as_deref()?));
        let mut of_organization = arns.filter(|arn| arn.service == "organizations");
        let management = of_organization.find(|arn| arn.account != "aws").map(|arn| arn.account);
        let id = management.or(live.home.account.as_deref());
        id.map_or(Owner::Unknown, |id| Owner::Organization(id.to_owned()))
    }

    fn steps(&self, target: &Target, finding: &Finding) -> Steps {
        let mut steps = Steps::default();
        if let Some(Move { account, from, to }) = &finding.moved {
            let [account, from, to] = [account, from, to].map(|id| shell_quoted(id));
            // Other things hang on an OU, such as StackSets, so a person decides.
            steps.comment("The account has moved. If that was not intended, this moves it back:");
            steps.comment(&format!(
                "aws organizations move-account --account-id {account} --source-parent-id {to} \
                 --destination-parent-id {from}"
            ));
            if !self.inventories[Which::First].aws.entries.contains_key(target) {
                return steps;
            }
        }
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

    /// Leaves out steps that hold a sensitive value.
    fn masked(&self, steps: Steps, finding: &Finding) -> Steps {
        let Some(secrets) = self.secrets else { return steps };
        let unquoted = steps.lines.join("\n").replace(r"'\''", "'");
        let mut masked = unquoted.clone();
        secrets.text(&mut masked);
        if masked == unquoted && !finding.sensitive {
            return steps;
        }
        let mut steps = Steps::default();
        steps.comment("Left out, since it holds a sensitive value; --show-sensitive puts it in.");
        steps
    }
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
        Restore::Commands(commands) => resources::by_commands(repair, commands, steps),
        Restore::PutOnly(put) => resources::put_only(repair, put, steps),
        Restore::ByHand(reason) => steps.comment(&format!("Restore this by hand: {reason}.")),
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
