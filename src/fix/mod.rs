//! Writes, and never runs, a shell script of AWS CLI calls that restores what is declared.

mod iam;
mod order;
mod organization;
mod resources;
mod script;

use std::collections::BTreeMap;

use self::script::Steps;
use crate::compare::{Comparer, Settings};
use crate::finding::mask::Secrets;
use crate::finding::{Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::{Content, Entry, Target, TargetType};
use crate::util::text::shell_quoted;

const HEADER: &str = "#!/bin/sh
# Restores what is declared. Written by poldrift, which never runs it: read it first.
set -eu
export AWS_PAGER=''
";

pub struct Fixer<'a> {
    pub comparer: &'a Comparer<'a>,
    /// Declared, and live.
    pub inventories: [&'a Inventory; 2],
    pub settings: &'a Settings,
    /// Whether to remove what no source declares.
    pub prune: bool,
    /// `None` if they may be shown.
    pub secrets: Option<&'a Secrets>,
}

struct Pair<'a> {
    target: &'a Target,
    arn: &'a str,
    declared: &'a Entry,
    live: &'a Entry,
}

impl Fixer<'_> {
    fn quota(&self, of: TargetType) -> usize {
        self.settings.quota(of)
    }

    pub fn script(&self, findings: &[Finding]) -> String {
        let mut open: Vec<_> = findings
            .iter()
            .filter(|finding| finding.is_open())
            .filter_map(|finding| Some((finding.subject.as_ref()?, finding)))
            .collect();
        // Types are declared so that a policy comes before what it is attached to. So must a group.
        open.sort_by_key(|(target, _)| {
            (
                if target.target_type == TargetType::Group {
                    TargetType::Role
                } else {
                    target.target_type
                },
                *target,
            )
        });
        let mut sections = BTreeMap::<Option<&str>, Steps>::new();
        for (target, finding) in open {
            let Steps { lines, active } = self.steps(target, finding);
            let section = sections.entry(target.owner()).or_default();
            section.lines.push(String::new());
            section.lines.extend(lines);
            section.active += active;
        }
        let mut script = HEADER.to_owned();
        if sections.is_empty() {
            script.push_str("\n# There is nothing to restore.\n");
        }
        let is_guarded =
            |account: &Option<&str>, section: &Steps| account.is_some() && section.active > 0;
        let has_guards = sections.iter().any(|(account, section)| is_guarded(account, section));
        if has_guards {
            script.push_str(
                "account=$(aws sts get-caller-identity --query Account --output text)\nskipped=0\n",
            );
        }
        for (account, section) in &sections {
            let body = section.lines.join("\n");
            script.push_str(&match account.filter(|_| is_guarded(account, section)) {
                // Names repeat across accounts, so a step must not run in another.
                Some(id) => {
                    let notice = shell_quoted(&format!(
                        "Skipped account {id}: run this again with credentials for it."
                    ));
                    format!(
                        "\nif [ \"$account\" = {} ]; then\n{body}\n\nelse\necho {notice} \
                         >&2\nskipped=1\nfi\n",
                        shell_quoted(id)
                    )
                }
                None => body + "\n",
            });
        }
        script + if has_guards { "\nexit \"$skipped\"\n" } else { "" }
    }

    fn steps(&self, target: &Target, finding: &Finding) -> Steps {
        let mut steps = Steps::default();
        steps.comment(&format!("{} ({}): {}", finding.target, finding.kind, finding.status.name()));
        let [declared, live] = self.inventories.map(|inventory| inventory.aws.lookup(target));
        match finding.status {
            Status::Error | Status::Unknown => steps.comment("What to restore is not known."),
            Status::Unmanaged => {
                steps.comment("It is declared nowhere. Declare it, or remove it by hand.")
            }
            _ => self.restore(
                &Pair { target, arn: &finding.target, declared: &declared, live: &live },
                &mut steps,
            ),
        }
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

    fn restore(&self, pair: &Pair<'_>, steps: &mut Steps) {
        match (pair.target.target_type, &pair.declared.content, &pair.live.content) {
            (TargetType::ManagedPolicy | TargetType::Trust, Content::Policy(document), _) => {
                Self::iam_document(pair, &document.text, steps)
            }
            (
                TargetType::Scp | TargetType::Rcp | TargetType::OrgPolicy,
                Content::Policy(document),
                _,
            ) => self.organization_policy(pair, &document.text, steps),
            (_, Content::Identity(declared), _) => self.identity(pair, declared, steps),
            (of, _, Content::Missing) => {
                steps.comment(&format!("The {} is not there; create it first.", of.row().noun))
            }
            (_, Content::Guardrails(declared), Content::Guardrails(live)) => {
                self.level(pair, [declared, live], steps)
            }
            (_, Content::BucketAccess(declared), Content::BucketAccess(live)) => {
                Self::bucket_access(pair, [declared, live], steps)
            }
            (_, Content::OidcClients(declared), Content::OidcClients(live)) => {
                self.oidc_provider(pair, [declared, live], steps)
            }
            (TargetType::Function, ..) => self.function(pair, steps),
            (of, ..)
                if of != TargetType::Trust
                    && of.row().policy.is_some_and(|kind| kind.service().is_some()) =>
            {
                self.resource(pair, steps)
            }
            _ => steps.comment("No call restores this; do it by hand."),
        }
    }
}
