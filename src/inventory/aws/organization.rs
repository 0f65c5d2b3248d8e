//! The `[[guardrails]]` rules, and the policies that AWS itself attaches in an organization.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::AwsInventory;
use super::Claim;
use super::{Content, DeclaredSet, Entry, Guardrails, Target, TargetType};
use crate::inventory::OrgTree;
use crate::inventory::Origin;

/// States the exact set of policies for every account or OU below a parent.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    kind: Family,
    /// The id or name of a root or OU.
    under: String,
    each: Level,
    policies: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Family {
    #[default]
    Scp,
    Rcp,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Account,
    Ou,
}

/// What there is to say about the rules, once they are applied.
#[derive(Default)]
pub struct RuleRemarks {
    /// The rules that cannot be placed: where, and why.
    pub faults: Vec<(String, String)>,
    /// A warning for each file that overrides a rule with another list.
    pub overrides: Vec<String>,
}

impl AwsInventory {
    /// A level's own file outranks the rules, unless `pull` wrote it. The rule of the nearest parent
    /// outranks the others. What Terraform attaches is added to the rule's set.
    pub fn apply_rules(&mut self, rules: &[Rule], tree: &OrgTree) -> RuleRemarks {
        let mut remarks = RuleRemarks::default();
        let mut placed = Vec::new();
        for rule in rules {
            let parents: Vec<_> = tree
                .0
                .iter()
                .filter(|member| {
                    !member.is_account() && (member.id == rule.under || member.name == rule.under)
                })
                .collect();
            match parents[..] {
                [parent] => placed.push((rule, tree.below(&parent.id))),
                _ => {
                    let problem = if parents.is_empty() {
                        "no root or OU has that id or name"
                    } else {
                        "several OUs have that name"
                    };
                    remarks.faults.push((
                        "poldrift.toml".to_owned(),
                        format!(
                            "the guardrails under {:?} cannot be placed: {problem}\n\
                             hint: write the id",
                            rule.under
                        ),
                    ));
                }
            }
        }
        placed.sort_by_key(|(_, below)| below.len());
        let mut ruled = BTreeSet::new();
        for (rule, below) in placed {
            let (policy_type, level) = if rule.kind == Family::Rcp {
                (TargetType::Rcp, TargetType::RcpTarget)
            } else {
                (TargetType::Scp, TargetType::ScpTarget)
            };
            for member in below
                .into_iter()
                .skip(1)
                .filter(|member| member.is_account() == (rule.each == Level::Account))
            {
                let target = Target::new(level, &member.id, None, None);
                if ruled.insert(target.clone()) {
                    let names = rule
                        .policies
                        .iter()
                        .map(|name| (Target::new(policy_type, name, None, None), ()));
                    remarks.overrides.extend(self.apply_rule(
                        rule,
                        target,
                        DeclaredSet::exactly(names),
                    ));
                }
            }
        }
        remarks
    }

    /// Returns a warning if the level's own file says otherwise, and so stands.
    fn apply_rule(
        &mut self,
        rule: &Rule,
        level: Target,
        attached: DeclaredSet<Target>,
    ) -> Option<String> {
        if let Some(entry) = self.entries.get(&level) {
            let own = entry.content.as_guardrails()?;
            if entry.claim == Claim::Inline {
                self.entries.remove(&level);
            } else if !own.implies_full_access {
                return (own.attached.items != attached.items).then(|| {
                    format!(
                        "{} overrides the [[guardrails]] rule under {:?} with another list\n\
                         hint: remove the file to hold {} to the rule",
                        entry.origin, rule.under, level.name
                    )
                });
            }
        }
        let content = Content::Guardrails(Guardrails { attached, ..Guardrails::default() });
        self.declare(level, Entry { origin: Origin::file("poldrift.toml"), ..content.into() });
        None
    }
}

pub const FULL_ACCESS_SCP: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}"#;
const FULL_ACCESS_RCP: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"*","Resource":"*"}]}"#;

/// The policy that AWS attaches to allow everything, and its text.
pub fn full_access(policy_type: TargetType) -> (Target, &'static str) {
    let (name, text) = if policy_type == TargetType::Rcp {
        ("RCPFullAWSAccess", FULL_ACCESS_RCP)
    } else {
        ("FullAWSAccess", FULL_ACCESS_SCP)
    };
    (Target::new(policy_type, name, None, None), text)
}
