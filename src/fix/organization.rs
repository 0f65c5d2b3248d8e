//! Restores an organization's policies, and the sets attached to its levels.

use super::order::{Move, Role, moves};
use super::script::{Call, PRUNE, Steps, one_line};
use super::{Fixer, Pair};
use crate::compare::aws::guardrails;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Guardrails, Target, TargetType};
use crate::policy::aws::Effect;
use crate::util::Which;

impl Fixer<'_> {
    /// The shell variable that holds the id of a policy that the script creates.
    fn variable(&self, policy: &Target) -> Option<String> {
        let place = self.inventories[0].aws.entries.iter().position(|(own, entry)| {
            own == policy && matches!(entry.content, Content::Policy(_))
        })?;
        Some(format!("policy_{place}"))
    }

    fn live_id(&self, policy: &Target) -> Option<String> {
        let known = self.inventories[1]
            .aws
            .guardrail(policy)
            .and_then(|(_, entry)| Some(entry.arn.as_deref()?.rsplit('/').next()?.to_owned()));
        known.or_else(|| {
            (*policy == full_access(policy.target_type).0).then(|| format!("p-{}", policy.name))
        })
    }

    pub(super) fn organization_policy(&self, pair: &Pair<'_>, text: &str, steps: &mut Steps) {
        let Pair { target, .. } = pair;
        let content = one_line(text);
        match (self.live_id(target), self.variable(target)) {
            (Some(id), _) => steps.call(
                Call::new("organizations update-policy")
                    .with("policy-id", &id)
                    .with("content", &content),
            ),
            (None, Some(variable)) if target.target_type != TargetType::OrgPolicy => {
                let of = if target.target_type == TargetType::Rcp {
                    "RESOURCE_CONTROL_POLICY"
                } else {
                    "SERVICE_CONTROL_POLICY"
                };
                let create = Call::new("organizations create-policy")
                    .with("name", &target.name)
                    .with("type", of)
                    .with("description", "")
                    .with("content", &content);
                steps.call(
                    create
                        .raw("--query Policy.PolicySummary.Id --output text")
                        .into_variable(&variable),
                );
            }
            _ => steps.comment("It is not there; create it by hand."),
        }
    }

    pub(super) fn level(&self, pair: &Pair<'_>, sets: [&Guardrails; 2], steps: &mut Steps) {
        let of = pair.target.target_type.guardrail().unwrap_or(TargetType::Scp);
        let [wanted, live] = guardrails::expected_policies(&self.comparer.aws, of, sets);
        let call = |command: &str, policy: &Target| {
            let call = Call::new(command).with("target-id", &pair.target.name);
            match (self.live_id(policy), self.variable(policy)) {
                (Some(id), _) => Some(call.with("policy-id", &id)),
                (None, variable) => Some(call.raw(&format!("--policy-id \"${}\"", variable?))),
            }
        };
        // Terraform cannot declare every attachment, so only a file's list is exact.
        let removes = self.prune || !sets[0].implies_full_access;
        let attach: Vec<_> = wanted.difference(&live).collect();
        let (detach, kept): (Vec<_>, Vec<_>) = live.difference(&wanted).partition(|_| removes);
        let staying: Vec<_> = live.iter().filter(|policy| !detach.contains(policy)).collect();
        let roles = |policies: &[&Target], which: Which| -> Vec<_> {
            let role = |policy: &&Target| {
                let has =
                    |effect| guardrails::has_effect(&self.comparer.aws, which, policy, effect);
                Role {
                    allows: has(Effect::Allow).unwrap_or(false),
                    denies: has(Effect::Deny).unwrap_or(true),
                }
            };
            policies.iter().map(role).collect()
        };
        let quota = self.quota(of);
        let Some(moves) = moves(
            &roles(&staying, Which::First),
            &roles(&attach, Which::First),
            &roles(&detach, Which::Second),
            quota,
        ) else {
            let way_out =
                if kept.is_empty() { "declare another set" } else { "--prune makes room" };
            return steps.comment(&format!(
                "Not run: no order keeps between 1 and {quota} policies attached; {way_out}."
            ));
        };
        let calls = moves.iter().map(|step| match *step {
            Move::Attach(index) => {
                Some((attach[index], call("organizations attach-policy", attach[index])?))
            }
            Move::Detach(index) => {
                Some((detach[index], call("organizations detach-policy", detach[index])?))
            }
        });
        // The order is safe only as a whole.
        let Some(calls) = calls.collect::<Option<Vec<_>>>() else {
            return steps.comment(
                "Not run: it needs a policy that is neither there nor declared; declare that \
                 first.",
            );
        };
        let held = kept.into_iter().filter_map(|policy| {
            Some((policy, call("organizations detach-policy", policy)?.held_if(true, PRUNE)))
        });
        for (policy, call) in calls.into_iter().chain(held) {
            steps.comment(&policy.name);
            steps.call(call);
        }
    }
}
