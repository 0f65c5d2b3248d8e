//! Pairs the targets of two inventories, and hands each pair to the comparator for its type.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::access::{compare_bucket_access, compare_oidc_provider};
use super::context::Context;
use super::endpoint::compare_endpoint;
use super::guardrails::{accounts_under_policy, compare_level, example_member};
use super::identity::compare_identity;
use super::moves::{account_for_leaving, compare_move, moved_targets};
use super::openings::compare_openings;
use super::organization_blocks::compare_organization_policy;
use super::resource::compare_resource;
use super::strength::weigh_role;
use crate::compare::Pairing;
use crate::compare::comparison::{Comparison, Evidence};
use crate::finding::SharedCause;
use crate::finding::{Cause, Direction, Finding, Status};
use crate::inventory::Origin;
use crate::inventory::aws::{
    Area, AwsInventory, Claim, Content, DeclaredSet, Entry, Guardrails, Holds, Target, TargetType,
};
use crate::policy::aws::{Kind, Scope, defaults};
use crate::util::{Pair, Which, threads};

const TARGETS_PER_TASK: usize = 128;

/// A finding for each declared target, each unmanaged one if asked for, and each failed listing.
pub fn findings(cx: &Context<'_>) -> Vec<Finding> {
    let [first, second] = cx.inventories;
    let lists_extras = cx.pairing != Pairing::Check { unmanaged: false };
    let mut targets: Vec<_> = first.declared().map(|(target, _)| target).collect();
    if lists_extras {
        let extras = second.declared().filter(|(_, entry)| !entry.aws_owned && !entry.is_settled);
        targets.extend(extras.map(|(target, _)| target));
    }
    // The identities of an account share policies, so one thread's parser should meet them together.
    targets.sort_by_key(|target| (&target.account, *target));
    targets.dedup();
    let copy = cx.copier();
    let batches = threads::map(targets.chunks(TARGETS_PER_TASK).collect(), |targets| {
        let cx = &copy();
        let mut shown = Vec::with_capacity(targets.len());
        for target in targets {
            let finding = finding(cx, target);
            if finding.status != Status::Equivalent || !is_undeclared(cx, target) {
                shown.push(finding);
            }
        }
        shown
    });
    let mut findings = Vec::with_capacity(batches.iter().map(Vec::len).sum());
    for batch in batches {
        findings.extend(batch);
    }
    add_moves(cx, &mut findings);
    findings.extend(failed_listings(first));
    if lists_extras {
        findings.extend(failed_listings(second));
    }
    findings
}

/// Listings that fail alike in one account and region, as when the region is closed, are one error.
fn failed_listings(side: &AwsInventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut by_region = BTreeMap::<_, Vec<&Area>>::new();
    let error_of = |area: &Area, error: &str| {
        Finding::error(&area.to_string(), area.target_type.row().kind, error)
    };
    for (area, error) in side.listed.iter().flatten() {
        let Some(error) = error else { continue };
        match (&area.account, &area.region) {
            (Some(account), Some(region)) => {
                by_region.entry((account, region, error)).or_default().push(area)
            }
            _ => findings.push(error_of(area, error)),
        }
    }
    for ((account, region, error), areas) in by_region {
        let mut finding = error_of(areas[0], error);
        if areas.len() > 1 {
            let whole = Finding::error(&format!("{account}/*/{region}/*"), &finding.kind, error);
            finding =
                Finding { account: Some(account.clone()), region: Some(region.clone()), ..whole };
        }
        findings.push(finding);
    }
    findings
}

/// Whether only the second side has the target. In a plan that means "created" instead.
fn is_undeclared(cx: &Context<'_>, target: &Target) -> bool {
    let declared = cx.inventories[Which::First].entries.get(target);
    cx.pairing != Pairing::Plan && declared.is_none_or(|entry| entry.claim == Claim::Reference)
}

pub fn finding(cx: &Context<'_>, target: &Target) -> Finding {
    let [first, second] = cx.inventories.map(|inventory| inventory.lookup(target));
    finding_between(cx, target, [&first, &second], is_undeclared(cx, target))
}

/// The finding on a target whose entries are at hand.
pub(super) fn finding_between(
    cx: &Context<'_>,
    target: &Target,
    [first, second]: Pair<&Entry>,
    is_undeclared: bool,
) -> Finding {
    let subject = Subject::new(cx, target, [first, second]);
    let mut comparison = match (&first.content, &second.content) {
        (Content::ReadFailed(error), _) if is_undeclared && cx.pairing == Pairing::Diff => {
            Comparison::error(error)
        }
        (_, found) if is_undeclared => compare_unmanaged(cx, &subject, found),
        // Snapshots and images come and go, and one that is gone is as closed as it was declared.
        (Content::Openings(declared), Content::Missing) if declared.is_empty() => {
            Comparison::new(Status::Equivalent)
        }
        (_, Content::Missing) if cx.pairing != Pairing::Plan => {
            let mut comparison = compare_missing(cx, &subject, first);
            account_for_leaving(cx, target, &mut comparison);
            comparison
        }
        (before, after) => compare_contents(cx, &subject, [before, after]),
    };
    if matches!(target.target_type, TargetType::Scp | TargetType::Rcp) && comparison.differs() {
        comparison.evidence.notes.extend(accounts_under_policy(cx, target));
    }
    let notes: BTreeSet<_> = first.notes.iter().chain(&second.notes).cloned().collect();
    comparison.evidence.notes.extend(notes);
    let mut finding = subject.finding(comparison);
    if finding.is_open() {
        finding.name = second.known_as.clone().or_else(|| first.known_as.clone());
        if finding.shared_cause.is_none() {
            finding.shared_cause = SharedCause::of_target(target);
        }
    }
    finding
}

/// Adds a finding for each account that has moved. It covers all that is in force on the account,
/// and so replaces the finding on the account's own attachments.
pub fn add_moves(cx: &Context<'_>, findings: &mut Vec<Finding>) {
    for target in moved_targets(cx) {
        let [first, second] = cx.inventories.map(|inventory| inventory.lookup(&target));
        let subject = Subject::new(cx, &target, [&first, &second]);
        if let Some(comparison) = compare_move(cx, &target, &subject.scope) {
            findings.retain(|finding| finding.subject.as_ref() != Some(&target));
            findings.push(Finding {
                cause: (cx.pairing == Pairing::Plan).then_some(Cause::Code),
                ..subject.finding(comparison)
            });
        }
    }
}

/// Compares two bare documents, which are in no inventory.
pub fn compare_documents(
    cx: &Context<'_>,
    name: &str,
    pair: Pair<&Content>,
    scope: &Scope,
) -> Finding {
    let kind = scope.kind().map_or("identity", |kind| kind.name());
    Finding {
        origin: Origin::file(name),
        ..compare_policy(cx, None, pair, scope).into_finding(name, kind)
    }
}

/// A target, with what both sides together tell about it.
struct Subject<'a> {
    target: &'a Target,
    /// Its name in the report: its ARN, or failing that its address or its path in a folder.
    name: String,
    origin: Origin,
    scope: Scope,
}

impl<'a> Subject<'a> {
    fn finding(self, comparison: Comparison) -> Finding {
        let Self { target, name, origin, .. } = self;
        Finding {
            account: target.owner().map(str::to_owned),
            region: target.region.as_deref().map(str::to_owned),
            origin,
            subject: Some(target.clone()),
            ..comparison.into_finding(name, target.target_type.row().kind)
        }
    }

    fn new(cx: &Context<'_>, target: &'a Target, [first, second]: Pair<&Entry>) -> Self {
        let row = target.target_type.row();
        // A plan points at its new code; other commands at what is declared.
        let (preferred, fallback) = match cx.pairing {
            Pairing::Plan => (&second.origin, &first.origin),
            Pairing::Check { .. } | Pairing::Diff => (&first.origin, &second.origin),
        };
        let origin = if *preferred == Origin::default() { fallback } else { preferred }.clone();
        if second.unnamed || (first.unnamed && second.content == Content::Missing) {
            let scope = Scope::new(row.policy, None, target.owner());
            return Self { target, name: target.name.to_string(), origin, scope };
        }
        let partition =
            cx.inventories.iter().find_map(|side| side.home.partition.as_deref()).unwrap_or("aws");
        let arn =
            second.arn.clone().or_else(|| first.arn.clone()).or_else(|| target.arn(partition));
        let owner = example_member(cx, target, arn.as_deref()).or(target.owner());
        let scope = Scope::new(row.policy, arn.as_deref(), owner);
        let goes_by_address =
            cx.pairing == Pairing::Plan && target.target_type.guardrail().is_none();
        let name = match (arn, &origin.address) {
            (Some(arn), _) => arn,
            (None, Some(address)) if goes_by_address => address.clone(),
            (None, _) => {
                let parts = [
                    target.account.as_deref(),
                    Some(row.folder),
                    target.region.as_deref(),
                    Some(&target.name),
                ];
                parts.into_iter().flatten().collect::<Vec<_>>().join("/")
            }
        };
        Self { target, name, origin, scope }
    }
}

/// A target that is declared, and that the second side does not have.
fn compare_missing(cx: &Context<'_>, subject: &Subject<'_>, declared: &Entry) -> Comparison {
    // The comparison with nothing still finds faults in what is declared.
    let Comparison { status, evidence, canonical } =
        compare_contents(cx, subject, [&declared.content, &Content::Missing]);
    let (status, mut notes) = match status {
        Status::Error | Status::Unknown => (status, evidence.notes),
        _ if declared.unnamed => {
            (Status::Unknown, vec!["its name is known only after apply".to_owned()])
        }
        _ => (Status::Missing, Vec::new()),
    };
    let noun = subject.target.target_type.row().noun;
    notes.push(format!("{} has no such {noun}", cx.side_name(Which::Second)));
    let Evidence { documents, sensitive, .. } = evidence;
    Comparison {
        status,
        evidence: Evidence { notes, documents, sensitive, ..Evidence::default() },
        canonical,
    }
}

/// Compares a target that nobody declares with what it would be if nobody had touched it.
fn compare_unmanaged(cx: &Context<'_>, subject: &Subject<'_>, found: &Content) -> Comparison {
    let target_type = subject.target.target_type;
    let untouched = if target_type.guardrail().is_some() {
        Content::Guardrails(Guardrails {
            attached: DeclaredSet::exactly([]),
            implies_full_access: true,
            unknown: Vec::new(),
        })
    } else if matches!(target_type, TargetType::Topic | TargetType::Key) {
        Content::NoPolicy
    } else {
        Content::Missing
    };
    let mut comparison = compare_contents(cx, subject, [&untouched, found]);
    let row = target_type.row();
    let has_default = untouched != Content::Missing
        || matches!(row.holds, Holds::BucketAccess | Holds::Openings(_))
        || row.policy == Some(Kind::Endpoint);
    if matches!(found, Content::NoPolicy | Content::Missing)
        || (has_default && comparison.status == Status::Equivalent)
    {
        comparison.status = Status::Equivalent;
    } else if comparison.status != Status::Error {
        comparison.status = Status::Unmanaged;
        if target_type.guardrail().is_none() {
            comparison.evidence.witnesses.retain(|witness| witness.direction == Direction::Wider);
        }
    }
    comparison
}

fn compare_contents(cx: &Context<'_>, subject: &Subject<'_>, pair: Pair<&Content>) -> Comparison {
    let Subject { target, name, scope, .. } = subject;
    match target.target_type.row().holds {
        Holds::BucketAccess => through_guesses(pair, |pair| {
            compare_bucket_access(cx, target, name, pair.map(Content::as_bucket_access), scope)
        }),
        Holds::OidcClients => through_guesses(pair, |pair| {
            compare_oidc_provider(target, name, pair.map(Content::as_oidc_clients))
        }),
        Holds::PlainJson => through_guesses(pair, compare_organization_policy),
        Holds::Guardrails => through_guesses(pair, |pair| {
            let untouched = Guardrails { implies_full_access: true, ..Guardrails::default() };
            compare_level(
                cx,
                target,
                pair.map(|content| content.as_guardrails().unwrap_or(&untouched)),
                scope,
            )
        }),
        Holds::Identity => through_guesses(pair, |pair| {
            compare_identity(cx, pair.map(Content::as_identity), scope)
        }),
        Holds::Openings(share) => through_guesses(pair, |pair| {
            compare_openings(cx, target, share, pair.map(Content::as_openings), scope)
        }),
        Holds::Policy => compare_policy(cx, Some(target), pair, scope),
    }
}

/// `target` is `None` for bare documents.
fn compare_policy(
    cx: &Context<'_>,
    target: Option<&Target>,
    pair: Pair<&Content>,
    scope: &Scope,
) -> Comparison {
    if scope.kind() == Some(Kind::Endpoint) {
        return compare_endpoint(cx, pair, scope);
    }
    let written_out = pair.map(|content| with_short_form_written_out(content, scope));
    let mut comparison =
        compare_resource(cx, written_out.each_ref().map(|content| &**content), scope);
    if scope.kind() == Some(Kind::Trust) {
        let role = target.map(|trust| trust.as_type(TargetType::Role));
        weigh_role(cx, role.as_ref(), &mut comparison.evidence);
    }
    comparison
}

/// API Gateway stores `execute-api:/stage/…` as the API's own ARN followed by `/stage/…`.
fn with_short_form_written_out<'a>(content: &'a Content, scope: &Scope) -> Cow<'a, Content> {
    if scope.service() != Some("execute-api") {
        return Cow::Borrowed(content);
    }
    let arn = defaults::api_arn(scope);
    let mut content = content.clone();
    let policy = match &mut content {
        Content::Unknown { guess: Some(guess), .. } => &mut guess.content,
        known => known,
    };
    if let Content::Policy(document) = policy {
        document.text = document.text.replace("\"execute-api:/", &format!("\"{arn}/")).into();
    }
    Cow::Owned(content)
}

/// Runs a comparator that needs known content. A guess stands in for content that is known only
/// after apply, and the result is then `unknown`.
fn through_guesses(
    pair: Pair<&Content>,
    compare: impl FnOnce(Pair<&Content>) -> Comparison,
) -> Comparison {
    for content in pair {
        if let Content::ReadFailed(error) = content {
            return Comparison::error(error);
        }
    }
    let mut unknown = Vec::new();
    let known = pair.map(|content| match content {
        Content::Unknown { reason, guess, .. } => {
            unknown.push(reason.clone());
            guess.as_ref().map(|guess| &guess.content)
        }
        other => Some(other),
    });
    let mut comparison = match known {
        [Some(first), Some(second)] => compare([first, second]),
        _ => Comparison::new(Status::Unknown),
    };
    if !unknown.is_empty() && comparison.status != Status::Error {
        comparison.status = Status::Unknown;
        comparison.evidence.notes.splice(0..0, unknown);
    }
    comparison
}
