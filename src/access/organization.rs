//! The levels above an account, and the SCPs or RCPs at each.

use std::rc::Rc;

use foldhash::HashMap;

use super::estate::{Estate, Found, Level};
use super::policies::Held;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Document, Target, TargetType};

impl Estate<'_> {
    pub(super) fn has_tree(&self) -> bool {
        self.inventories().any(|side| !side.tree.is_empty())
    }

    /// Whether any source holds an organization, or tried to read one.
    pub(super) fn has_organization(&self) -> bool {
        self.has_tree() || self.covers_levels(TargetType::ScpTarget)
    }

    pub(super) fn is_member(&self, account: &str) -> bool {
        self.members().contains_key(account)
    }

    fn members(&self) -> &HashMap<String, String> {
        self.outline.members.get_or_init(|| {
            let mut names = HashMap::<String, String>::default();
            for member in self.inventories().flat_map(|side| &side.tree.0) {
                let name = names.entry(member.id.clone()).or_default();
                if name.is_empty() && member.name != member.id {
                    name.clone_from(&member.name);
                }
            }
            names
        })
    }

    /// The account, and each level above it up to the root. A plan holds only a part of the tree.
    pub(super) fn path_to_root(&self, account: &str) -> Vec<String> {
        let mut path = vec![account.to_owned()];
        for side in self.inventories() {
            for id in side.tree.above(&path[path.len() - 1]) {
                if !path.iter().any(|level| level == id) {
                    path.push(id.to_owned());
                }
            }
        }
        path
    }

    /// Whether any source tried to read the levels of this type.
    pub(super) fn covers_levels(&self, level_type: TargetType) -> bool {
        !matches!(self.find(&Target::new(level_type, "", None, None)), Found::NotCovered)
            || self.inventories().any(|side| side.of_type(level_type).next().is_some())
    }

    /// The levels that bind `account`. There are none outside an organization, and none where the
    /// organization has not enabled this type of policy.
    pub(super) fn levels(&self, level_type: TargetType, account: &str) -> Rc<[Level]> {
        let key = Target::new(level_type, account, None, None);
        let mut known = self.outline.levels.borrow_mut();
        Rc::clone(
            known.entry(key).or_insert_with(|| self.gather_levels(level_type, account).into()),
        )
    }

    fn gather_levels(&self, level_type: TargetType, account: &str) -> Vec<Level> {
        let is_outside = self.has_tree() && !self.is_member(account);
        // Snapshots from before RCPs, and those of organizations without them, do not cover them.
        let is_expected = level_type == TargetType::ScpTarget && self.has_tree();
        if is_outside || !(is_expected || self.covers_levels(level_type)) {
            return Vec::new();
        }
        let path = self.path_to_root(account);
        let mut levels: Vec<_> = path.iter().rev().map(|id| self.level(level_type, id)).collect();
        if levels.iter().all(|level| level.policies.is_empty()) {
            return Vec::new();
        }
        if !levels[0].id.starts_with("r-") {
            let name = format!("the levels above {}", levels[0].name);
            let policies =
                vec![Held::unread(format!("what is attached to {name}"), "was not read")];
            levels.push(Level { id: String::new(), name, policies });
        }
        levels
    }

    fn level(&self, level_type: TargetType, id: &str) -> Level {
        let target = Target::new(level_type, id, None, None);
        let policy_type = level_type.guardrail().unwrap_or(TargetType::Scp);
        let noun = if policy_type == TargetType::Scp { "SCP" } else { "RCP" };
        let name = self.level_name(id);
        let unread = |why: &str| Held::unread(format!("the list of {noun}s on {name}"), why);
        let found = self.find(&target);
        let mut policies = Vec::new();
        if let Some(guardrails) = found.content().and_then(Content::as_guardrails) {
            let attached =
                self.completed(&target, |content| Some(&content.as_guardrails()?.attached));
            for policy in attached.items.keys() {
                let (policy, content) = self.guardrail(policy);
                policies.push(Held {
                    label: format!("{noun} {} on {name}", policy.name),
                    text: self.library.text(content.as_ref(), policy_type.row().policy),
                    through: vec![target.clone(), policy],
                });
            }
            // Terraform cannot declare the policy that AWS attaches.
            let may_lack_one =
                !attached.exact || (guardrails.attached.exact && guardrails.implies_full_access);
            if !guardrails.unknown.is_empty() {
                policies.push(unread("is known only after apply"));
            } else if may_lack_one {
                policies.push(unread("is not known in full"));
            }
        } else if !matches!(found, Found::Absent) {
            policies.push(unread(&found.why_unread()));
        }
        Level { id: id.to_owned(), name, policies }
    }

    /// An SCP or RCP by its name or id: its name, and its content.
    fn guardrail(&self, policy: &Target) -> (Target, Option<Content>) {
        let (everything, text) = full_access(policy.target_type);
        if *policy == everything {
            return (everything, Some(Content::Policy(Document::new(text, policy.name.as_str()))));
        }
        let name = self.inventories().find_map(|side| side.guardrail(policy));
        let name = name.map_or(policy, |(name, _)| name);
        (name.clone(), self.find(name).content().cloned())
    }

    /// Such as `prod (111122223333)`.
    pub(super) fn level_name(&self, id: &str) -> String {
        match self.members().get(id).filter(|name| !name.is_empty()) {
            Some(name) => format!("{name} ({id})"),
            None => id.to_owned(),
        }
    }
}
