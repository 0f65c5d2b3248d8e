//! Restores an organization's policies, and the sets attached to its levels.

use super::order::{Effects, Move, moves};
use super::repair::Repair;
use super::script::{Call, Steps, one_line};
use crate::compare::aws::guardrails;
use crate::inventory::aws::organization::full_access;
use crate::inventory::aws::{Content, Target, TargetType};
use crate::policy::aws::Effect;
use crate::util::Which;

/// The shell variable that holds the id of a policy that the script creates.
fn variable(repair: &Repair<'_>, policy: &Target) -> Option<String> {
    let mut declared = repair.inventories[Which::First].aws.entries.iter();
    let place = declared
        .position(|(own, entry)| own == policy && matches!(entry.content, Content::Policy(_)))?;
    Some(format!("policy_{place}"))
}

fn live_id(repair: &Repair<'_>, policy: &Target) -> Option<String> {
    let live = repair.inventories[Which::Second].aws.guardrail(policy);
    if let Some(arn) = live.and_then(|(_, entry)| entry.arn.as_deref()) {
        return arn.rsplit('/').next().map(str::to_owned);
    }
    (*policy == full_access(policy.target_type).0).then(|| format!("p-{}", policy.name))
}

pub fn policy(repair: &Repair<'_>, steps: &mut Steps) {
    let Content::Policy(document) = &repair.declared.content else { return steps.by_hand() };
    let (target, content) = (repair.target, one_line(&document.text));
    if let Some(id) = live_id(repair, target) {
        let update = Call::new("organizations update-policy").with("policy-id", &id);
        return steps.call(update.with("content", &content));
    }
    let creatable =
        [(TargetType::Scp, "SERVICE_CONTROL_POLICY"), (TargetType::Rcp, "RESOURCE_CONTROL_POLICY")];
    let policy_type = creatable.into_iter().find(|(own, _)| *own == target.target_type);
    let (Some((_, policy_type)), Some(variable)) = (policy_type, variable(repair, target)) else {
        return steps.comment("It is not there; create it by hand.");
    };
    let create = Call::new("organizations create-policy")
        .with("name", &target.name)
        .with("type", policy_type)
        .with("description", "")
        .with("content", &content)
        .raw("--query Policy.PolicySummary.Id --output text");
    steps.call(create.into_variable(&variable));
}

pub fn level(repair: &Repair<'_>, steps: &mut Steps) {
    let (Some(declared), Some(live), Some(policy_type)) = (
        repair.declared.content.as_guardrails(),
        repair.live.content.as_guardrails(),
        repair.target.target_type.guardrail(),
    ) else {
        return steps.by_hand();
    };
    let context = &repair.comparer.aws;
    let [wanted, live] = guardrails::expected_policies(context, policy_type, [declared, live]);
    let attach: Vec<_> = wanted.difference(&live).collect();
    let extra: Vec<_> = live.difference(&wanted).collect();
    // Terraform cannot declare every attachment, so only a file's list is exact.
    let (detach, kept) = if repair.prune || !declared.implies_full_access {
        (extra, Vec::new())
    } else {
        (Vec::new(), extra)
    };
    let staying: Vec<_> = live.iter().filter(|policy| !detach.contains(policy)).collect();
    let effects = |policies: &[&Target], which: Which| -> Vec<_> {
        let of_one = |policy: &&Target| {
            let has = |effect| guardrails::has_effect(context, which, policy, effect);
            Effects {
                allows: has(Effect::Allow).unwrap_or(false),
                denies: has(Effect::Deny).unwrap_or(true),
            }
        };
        policies.iter().map(of_one).collect()
    };
    let quota = repair.settings.quota(policy_type);
    let Some(moves) = moves(
        &effects(&staying, Which::First),
        &effects(&attach, Which::First),
        &effects(&detach, Which::Second),
        quota,
    ) else {
        let way_out = if kept.is_empty() { "declare another set" } else { "--prune makes room" };
        return steps.comment(&format!(
            "Not run: no order keeps between 1 and {quota} policies attached; {way_out}."
        ));
    };
    let calls = moves.iter().map(|step| {
        let (words, policy) = match *step {
            Move::Attach(index) => ("organizations attach-policy", attach[index]),
            Move::Detach(index) => ("organizations detach-policy", detach[index]),
        };
        Some((policy, attachment(repair, words, policy)?))
    });
    // The order is safe only as a whole.
    let Some(calls) = calls.collect::<Option<Vec<_>>>() else {
        return steps.comment(
            "Not run: it needs a policy that is neither there nor declared; declare that first.",
        );
    };
    for policy in attach.iter().filter(|policy| live_id(repair, policy).is_none()) {
        if let Some(variable) = variable(repair, policy) {
            steps.call(Call::requiring(&variable));
        }
    }
    let held = kept.into_iter().filter_map(|policy| {
        Some((policy, repair.removal(attachment(repair, "organizations detach-policy", policy)?)))
    });
    for (policy, call) in calls.into_iter().chain(held) {
        steps.comment(&policy.name);
        steps.call(call);
    }
}

/// `None` if the policy is neither there nor created by the script.
fn attachment(repair: &Repair<'_>, words: &str, policy: &Target) -> Option<Call> {
    let call = Call::new(words).with("target-id", &repair.target.name);
    Some(match live_id(repair, policy) {
        Some(id) => call.with("policy-id", &id),
        None => call.raw(&format!("--policy-id \"${}\"", variable(repair, policy)?)),
    })
}
