//! The SCPs and RCPs that are attached to the levels of an organization.

use super::names::Time;
use super::view::{Builder, View};
use crate::inventory::organization::full_access;
use crate::inventory::{Content, Guardrails, Set, Type};

impl Builder<'_, '_> {
    pub fn add_guardrail(&mut self, index: usize) {
        let exists = self.values(index).is_some();
        let (instance, now) = (self.instance(index), self.time());
        let times = [
            (Time::Before, instance.before.is_some() || instance.applied.is_some()),
            (Time::After, instance.after.is_some()),
        ];
        // A level must be on both sides of a plan, even if only one side attaches anything.
        let has_two_sides = self.view != View::Declared;
        for (time, _) in times
            .into_iter()
            .filter(|&(time, known)| if time == now { exists } else { known && has_two_sides })
        {
            let (Some(policy), Some(mut level)) = (
                self.resolve(index, time, Type::Scp, "policy_id"),
                self.resolve(index, time, Type::ScpTarget, "target_id"),
            ) else {
                continue;
            };
            let policy_target = match policy.target.name.as_str() {
                "p-FullAWSAccess" => full_access(Type::Scp).0,
                "p-RCPFullAWSAccess" => full_access(Type::Rcp).0,
                _ => policy.target,
            };
            level.target.of = match policy_target.of {
                Type::Scp => Type::ScpTarget,
                Type::Rcp => Type::RcpTarget,
                _ => continue,
            };
            let attached = Set { exact: self.is_exclusive_by_default(), ..Set::default() };
            let root_arn = self.names.root_arn(&level.target.name).map(str::to_owned);
            let Some(entry) = self.holder(index, &level, || {
                Content::Guardrails(Guardrails {
                    attached,
                    implies_full_access: true,
                    unknown: Vec::new(),
                })
            }) else {
                continue;
            };
            entry.arn = entry.arn.take().or(root_arn);
            if let (Content::Guardrails(guardrails), true) = (&mut entry.content, time == now) {
                if policy.unnamed && policy.parent.is_none() {
                    guardrails
                        .unknown
                        .push(format!("{}.policy_id is known only after apply", instance.address));
                } else {
                    guardrails.attached.items.insert(policy_target, ());
                }
            }
        }
    }
}
