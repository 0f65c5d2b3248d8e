//! Whether a change matters once every layer is counted.
//!
//! - The *gain* of a change is the requests to which the changed target alone gives a better answer.
//! - A change is *masked* if it is proved that barriers stop all of its gain, for every caller.
//! - It is *in force* if some request of its gain was denied by all layers together, and is now
//!   allowed. That *example* is found by the solver, and replayed through the plain rules.
//!
//! For example, a role gains `ec2:*`, and an SCP denies `ec2:*`. No request of the gain passes that
//! barrier, so the change is masked. When the SCP is detached, that change is in force, and its
//! example is a request of this role.

mod gain;
mod search;
mod trial;

use self::gain::{Change, Subject};
use self::search::Search;
use super::caller::Who;
use super::case::{Case, Given};
use super::estate::Estate;
use super::place::resource_types;
use crate::compare::aws::SAME_ACCESS;
use crate::decide::aws::STRANGER_ACCOUNT;
use crate::finding::{Direction, Effect, Finding, Status, Tag, Witness, witnessed_status};
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::Principal;
use crate::policy::aws::arn::Arn;
use crate::util::Pair;

/// Gives each widening AWS finding its effect. `trusted` are the accounts that the settings trust.
pub fn add_effects([old, new]: Pair<&Estate<'_>>, trusted: &[String], findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| may_have_effect(finding)) {
        let Some(effect) = effect([old, new], trusted, finding) else { continue };
        let is_outsider = |example: &Witness| {
            Arn::parse(&example.principal).is_some_and(|Arn { account, .. }| {
                !new.accounts().contains(account) && !trusted.iter().any(|own| own == account)
            })
        };
        if !widens(finding) || is_release([old, new], finding, &effect) {
            let Some(example) = &effect.example else { continue };
            count_release(finding, example, is_outsider(example));
        } else if let Some(example) = effect.example.as_ref().filter(|_| guards_resources(finding))
        {
            tag_whom_it_lets_in(finding, example, is_outsider(example));
        }
        finding.effect = Some(effect);
    }
}

/// Whether a finding is about an RCP or a block of a whole account. What those held back is in
/// other targets' policies, so only the effect can tell whom it lets in.
fn guards_resources(finding: &Finding) -> bool {
    [TargetType::Rcp, TargetType::AccountBlock, TargetType::EbsBlock]
        .iter()
        .any(|own| own.row().kind == finding.kind)
}

fn tag_whom_it_lets_in(finding: &mut Finding, example: &Witness, is_outsider: bool) {
    // A condition may confine the caller to the organization or to its networks.
    if !example.context.is_empty() {
        return;
    }
    let account = Arn::parse(&example.principal).map(|arn| arn.account);
    let is_public = example.principal == "*" || account == Some(STRANGER_ACCOUNT);
    if is_public {
        finding.tag(Tag::Public);
    }
    if is_public || is_outsider {
        finding.tag(Tag::External);
    }
}

/// Whether the effect's example is a caller that a block of public access has stopped shutting out.
fn is_release(estates: Pair<&Estate<'_>>, finding: &Finding, effect: &Effect) -> bool {
    let bucket = finding.subject.as_ref().filter(|own| own.target_type == TargetType::Bucket);
    let (Some(bucket), Some(example)) = (bucket, &effect.example) else { return false };
    let [was_shut_out, is_shut_out] = estates.map(|estate| {
        let caller = estate.caller(Who::Named(Principal::caller(&example.principal)));
        let (place, given) =
            (estate.place(bucket), Given::doing(&example.action, &example.resource));
        let case = Case { estate, caller: &caller, place: &place, given: &given };
        case.restrictions().iter().any(|(_, applies)| applies.is_true())
    });
    was_shut_out && !is_shut_out
}

/// Marks a finding that lets `example` through, although its own policies allowed that before.
fn count_release(finding: &mut Finding, example: &Witness, is_outsider: bool) {
    if finding.moved.is_some() {
        finding.witnesses.insert(0, example.clone());
        finding.status = witnessed_status(&finding.witnesses);
        finding.not_wider = false;
        finding.notes.retain(|note| note != SAME_ACCESS);
        finding.notes.push("a policy tests the account's path in the organization".to_owned());
    }
    if is_outsider {
        finding.tag(Tag::External);
    }
}

fn widens(finding: &Finding) -> bool {
    finding.has_witness(Direction::Wider)
        || (finding.status == Status::Undecided && !finding.not_wider)
}

/// Whether the other layers can bear on a finding.
fn may_have_effect(finding: &Finding) -> bool {
    // A bucket policy that stops being public slips out from under `RestrictPublicBuckets`.
    let may_release = finding.status == Status::Narrower
        && finding.subject.as_ref().is_some_and(|own| own.target_type == TargetType::Bucket);
    // An account that moves may come to match a condition on its path in the organization.
    let may_match = finding.moved.is_some()
        && finding.kind == TargetType::ScpTarget.row().kind
        && matches!(finding.status, Status::Changed | Status::Narrower);
    (finding.subject.is_some() || finding.moved.is_some())
        && (widens(finding) || may_release || may_match)
}

/// `None` for a finding that is not about AWS.
pub(super) fn effect(
    [old, new]: Pair<&Estate<'_>>,
    trusted: &[String],
    finding: &Finding,
) -> Option<Effect> {
    old.trim();
    new.trim();
    let subject = match (&finding.subject, &finding.moved) {
        (_, Some(moved)) => {
            let is_rcp = finding.kind == TargetType::RcpTarget.row().kind;
            let level_type = if is_rcp { TargetType::RcpTarget } else { TargetType::ScpTarget };
            Some(Subject::Move { level_type, account: moved.account.clone() })
        }
        (Some(target), None) => subject_of(target),
        (None, None) => return None,
    };
    let Some(subject) = subject else {
        return Some(Effect::unknown(
            "this kind of access is not followed through the other layers",
        ));
    };
    let entry = finding.subject.as_ref().and_then(|target| new.find(target).entry());
    if finding.status == Status::Unknown || entry.is_some_and(|entry| entry.unnamed) {
        return Some(Effect::unknown("a part of the change is known only after apply"));
    }
    let without = finding.subject.as_ref().filter(|_| finding.status == Status::Unmanaged);
    let without = without.map(|target| old.lacking(target));
    let change = Change { estates: [without.as_ref().unwrap_or(old), new], subject };
    Some(Search::new(&change, trusted, finding).effect())
}

fn subject_of(target: &Target) -> Option<Subject> {
    let own = target.target_type;
    let target = target.clone();
    if own.is_identity() || own == TargetType::ManagedPolicy {
        Some(Subject::Identity(target))
    } else if matches!(
        own,
        TargetType::BucketAccess | TargetType::AccountBlock | TargetType::EbsBlock
    ) {
        Some(Subject::Block(target))
    } else if matches!(own, TargetType::Scp | TargetType::ScpTarget) {
        Some(Subject::Guardrail { level_type: TargetType::ScpTarget, target })
    } else if matches!(own, TargetType::Rcp | TargetType::RcpTarget) {
        Some(Subject::Guardrail { level_type: TargetType::RcpTarget, target })
    } else if own == TargetType::KeyGrants || resource_types().any(|other| other == own) {
        Some(Subject::Resource(target))
    } else {
        None
    }
}
