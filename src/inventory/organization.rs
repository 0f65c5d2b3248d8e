//! The tree of an AWS organization, and the policies that AWS itself attaches in it.

use serde::{Deserialize, Serialize};

use super::{Content, Entry, Guardrails, Inventory, Origin, Set, Target, Type};

/// A root, OU or account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

impl Member {
    pub fn is_account(&self) -> bool {
        crate::policy::aws::arn::is_account_id(&self.id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tree(pub Vec<Member>);

impl Tree {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn unite(&mut self, other: Self) {
        if self.is_empty() {
            *self = other
        } else {
            other.0.into_iter().for_each(|member| self.place(member))
        }
    }

    /// Adds a member, or what is new about one that is there.
    pub fn place(&mut self, member: Member) {
        match self.0.iter_mut().find(|held| held.id.eq_ignore_ascii_case(&member.id)) {
            Some(held) => {
                held.parent = held.parent.take().or(member.parent);
                held.name = Some(std::mem::take(&mut held.name))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(member.name);
            }
            None => self.0.push(member),
        }
    }

    /// `id` itself and everything below it.
    pub fn below(&self, id: &str) -> Vec<&Member> {
        let mut found: Vec<_> = self.0.iter().filter(|member| member.id == id).collect();
        let mut next = 0;
        // The length check ends the walk if a hand-edited tree has a cycle.
        while let Some(&parent) = found.get(next).filter(|_| found.len() < self.0.len()) {
            found.extend(self.0.iter().filter(|member| member.parent.as_ref() == Some(&parent.id)));
            next += 1;
        }
        found
    }
}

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

impl Inventory {
    /// A level's own file outranks the rules, and the rule of the nearest parent the others. What
    /// Terraform attaches is added to the rule's set.
    pub fn apply_rules(&mut self, rules: &[Rule], tree: &Tree) {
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
                    self.faults.push((
                        "poldrift.toml".to_owned(),
                        format!(
                            "the guardrails under {:?} cannot be placed: {problem}; write the id",
                            rule.under
                        ),
                    ));
                }
            }
        }
        placed.sort_by_key(|(_, below)| below.len());
        for (rule, below) in placed {
            let (of, level) = if rule.kind == Family::Rcp {
                (Type::Rcp, Type::RcpTarget)
            } else {
                (Type::Scp, Type::ScpTarget)
            };
            for member in below
                .into_iter()
                .skip(1)
                .filter(|member| member.is_account() == (rule.each == Level::Account))
            {
                let target = Target::new(level, &member.id, None, None);
                let is_settled = |entry: &Entry| {
                    entry.content.as_guardrails().is_none_or(|own| !own.implies_full_access)
                };
                if !self.entries.get(&target).is_some_and(is_settled) {
                    let attached = Set::exactly(
                        rule.policies.iter().map(|name| (Target::new(of, name, None, None), ())),
                    );
                    let content =
                        Content::Guardrails(Guardrails { attached, ..Guardrails::default() });
                    self.declare(
                        target,
                        Entry { origin: Origin::file("poldrift.toml"), ..content.into() },
                    );
                }
            }
        }
    }
}

pub const FULL_ACCESS_SCP: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}"#;
const FULL_ACCESS_RCP: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"*","Resource":"*"}]}"#;

/// The policy of type `of` that allows everything, and its text.
pub fn full_access(of: Type) -> (Target, &'static str) {
    let (name, text) = if of == Type::Rcp {
        ("RCPFullAWSAccess", FULL_ACCESS_RCP)
    } else {
        ("FullAWSAccess", FULL_ACCESS_SCP)
    };
    (Target::new(of, name, None, None), text)
}
