//! The SCPs and RCPs that are attached to the levels of an organization.

use super::builder::InventoryBuilder;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, DeclaredSet, Guardrails, TargetType};
use crate::source::terraform::plan::{InstanceId, Time};
use crate::source::terraform::stage::PlanStage;

impl InventoryBuilder<'_, '_> {
    pub fn add_guardrail(&mut self, id: InstanceId) {
        let exists = self.plan.values(id).is_some();
        let (instance, now) = (self.plan.instance(id), self.plan.time());
        let times = [
            (Time::Before, instance.before.is_some() || instance.applied.is_some()),
            (Time::After, instance.after.is_some()),
        ];
        // A level must be on both sides of a plan, even if only one side attaches anything.
        let has_two_sides = self.plan.stage != PlanStage::Declared;
        for (time, _) in times
            .into_iter()
            .filter(|&(time, known)| if time == now { exists } else { known && has_two_sides })
        {
            let (Some(policy), Some(mut level)) = (
                self.resolve(id, time, TargetType::Scp, "policy_id"),
                self.resolve(id, time, TargetType::ScpTarget, "target_id"),
            ) else {
                continue;
            };
            let policy_target = match policy.target.name.as_str() {
                "p-FullAWSAccess" => full_access(TargetType::Scp).0,
                "p-RCPFullAWSAccess" => full_access(TargetType::Rcp).0,
                _ => policy.target,
            };
            let Some(level_type) = policy_target.target_type.level() else { continue };
            level.target.target_type = level_type;
            let attached =
                DeclaredSet { exact: self.is_exclusive_by_default(), ..DeclaredSet::default() };
            let root_arn = self.names.root_arn(&level.target.name).map(str::to_owned);
            let Some(entry) = self.holder(id, &level, || {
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
