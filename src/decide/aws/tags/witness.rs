//! Turns a gain into a witness that a person believes: the most dangerous real action, a resource
//! that it acts on, and no context that does not matter.

use crate::decide::aws::action_groups::{ActionGroup, NamedAction};
use crate::decide::aws::one_way::{OneWaySearch, Proof};
use crate::decide::aws::solve::{Formula, Query, STRANGER_ACCOUNT};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::catalog::Level;
use crate::policy::aws::{
    ContextValue, Matcher, Outcome, Pattern, Principal, Request, Scope, catalog,
};
use crate::util::text::split_at_first;

/// Among actions of one access level, readers know these best. Earlier is better.
const FAMOUS: [&str; 22] = [
    "iam:AttachRolePolicy",
    "iam:PutRolePolicy",
    "iam:PassRole",
    "s3:PutBucketPolicy",
    "kms:PutKeyPolicy",
    "sns:AddPermission",
    "sqs:AddPermission",
    "sts:AssumeRole",
    "sts:AssumeRoleWithWebIdentity",
    "s3:DeleteObject",
    "s3:PutObject",
    "elasticfilesystem:ClientRootAccess",
    "elasticfilesystem:ClientWrite",
    "kms:Decrypt",
    "sns:Publish",
    "sqs:SendMessage",
    "lambda:InvokeFunction",
    "ec2:TerminateInstances",
    "secretsmanager:GetSecretValue",
    "s3:GetObject",
    "elasticfilesystem:ClientMount",
    "s3:ListBucket",
];

/// How good a witness an action makes. Fields count in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// False for an action that only a wildcard names.
    is_named: bool,
    outcome: Outcome,
    /// Whether the action can act on what the statement names.
    fits: bool,
    level: Level,
    fame: usize,
    destroys: bool,
    takes_resource: bool,
}

/// The best action of `group` among those that pass `eligible`, for a gain up to `outcome`.
pub fn best_action<'a>(
    group: &ActionGroup<'a>,
    outcome: Outcome,
    scope: &Scope,
    eligible: impl Fn(&NamedAction<'_>) -> bool,
) -> (Rank, Option<NamedAction<'a>>) {
    let unnamed = Rank {
        is_named: false,
        outcome,
        fits: false,
        level: Level::List,
        fame: 0,
        destroys: false,
        takes_resource: false,
    };
    let mut best = (unnamed, None);
    for action in group.named_actions().iter().filter(|action| eligible(action)) {
        let level = if action.is_admin() {
            Some(Level::PermissionsManagement)
        } else {
            action.known.map(|known| known.level)
        };
        let at_best = Rank {
            is_named: true,
            fits: true,
            level: level.unwrap_or(Level::List),
            fame: FAMOUS
                .iter()
                .rev()
                .position(|name| *name == action.name)
                .map_or(0, |place| place + 1),
            destroys: split_at_first(action.name, b':')
                .is_some_and(|(_, own)| own.starts_with("Delete")),
            takes_resource: action.known.is_some_and(|known| known.takes_resource()),
            ..unnamed
        };
        if at_best > best.0 {
            let rank = Rank {
                fits: action.known.is_some_and(|known| fits(known, group, scope)),
                ..at_best
            };
            if rank > best.0 {
                best = (rank, Some(*action));
            }
        }
    }
    best
}

fn fits(action: catalog::Action, group: &ActionGroup<'_>, scope: &Scope) -> bool {
    let named = group.anchor.statement.resource.as_ref().filter(|resource| !resource.negated);
    let named = named
        .map(|resource| &resource.entries[..])
        .filter(|entries| !entries.iter().filter_map(Matcher::pattern).any(Pattern::is_everything));
    let Some(entries) = scope.resources().or(named) else { return true };
    let Some(usual) = action.resource_pattern() else { return false };
    let service = usual.split([':']).nth(2).unwrap_or_default();
    entries.iter().filter_map(Matcher::template).any(|(pattern, _)| {
        let mut parts = pattern.bytes().split(|&byte| byte == b':').skip(2);
        let same_service =
            parts.next().is_some_and(|own| own == service.as_bytes() || !own.is_ascii());
        // Most of S3's other actions cannot act on a bucket or an object.
        let names_bucket = service == "s3" && parts.next().is_some_and(<[u8]>::is_empty);
        same_service && (!names_bucket || action.s3_level().is_some())
    })
}

/// Finds the gain again, for `action` and on a resource that suits it if there is one.
pub fn polish<'p, 'a: 'p>(
    search: &OneWaySearch<'a>,
    query: impl Fn() -> Query<'p>,
    action: Option<NamedAction<'_>>,
    mut proof: Proof,
) -> Proof {
    let name = action.map_or(proof.request.action.clone(), |action| action.name.to_owned());
    let usual = match action.and_then(|action| action.known) {
        Some(known) if !known.takes_resource() => Some(Matcher::exactly("*")),
        known => known
            .and_then(|known| known.resource_pattern())
            .map(|text| Matcher::Like(Pattern::arn(text))),
    };
    let service = name.split(':').next().unwrap_or_default();
    let any_of_service =
        std::iter::once_with(|| Matcher::Like(Pattern::arn(&format!("arn:*:{service}:*:*:?*"))));
    let natural = usual.into_iter().chain(any_of_service).find_map(|resources| {
        let mut query: Query<'_> = query();
        query.require(Formula::resource_in(std::slice::from_ref(&resources)));
        search.ask(&query, action, proof.new).found()
    });
    proof.request.action = name;
    tidy(search, natural.unwrap_or(proof))
}

/// Applies each edit that leaves both outcomes as they are.
fn tidy(search: &OneWaySearch<'_>, mut proof: Proof) -> Proof {
    let attempt = |proof: &mut Proof, edit: &dyn Fn(&mut Request)| {
        let mut request = proof.request.clone();
        edit(&mut request);
        if request != proof.request
            && let Ok(Some(edited)) = search.replay(request)
            && (edited.old, edited.new) == (proof.old, proof.new)
        {
            *proof = edited;
        }
    };
    // Dropping one key can make another needless, as with a variable and the key compared to it.
    let mut size = 0;
    while size != proof.request.context.len() {
        size = proof.request.context.len();
        let keys: Vec<_> = proof.request.context.keys().cloned().collect();
        for key in keys {
            if search.context.budget.spend(size).is_err() {
                break;
            }
            attempt(&mut proof, &|request| drop(request.context.remove(&key)));
        }
    }
    for (key, value) in &mut proof.request.context {
        // A key that AWS does not list as multi-valued reads better, and replays more widely, bare.
        if let [only] = value.as_slice()
            && catalog::is_multi_valued(key.id()) == Some(false)
        {
            *value = ContextValue::One(only.clone());
        }
    }
    if proof.request.principal == Principal::Anyone
        && search.new.all().any(|statement| statement.principal.is_some())
    {
        let caller = implied_caller(&proof.request, search.context.scope);
        // A caller of the own account may have been `delegated` where a stranger had `none`.
        let shown = |proof: &Proof| (proof.old == Outcome::Deny, proof.new);
        if caller != Principal::Anyone
            && let Ok(Some(signed)) =
                search.replay(Request { principal: caller, ..proof.request.clone() })
            && shown(&signed) == shown(&proof)
        {
            proof = signed;
        }
    }
    proof
}

/// Who sends the context's keys: AWS sets most of them for signed requests only.
fn implied_caller(request: &Request, scope: &Scope) -> Principal {
    let first = |key| request.values(key).first();
    if let Some(name) = first("aws:principalarn")
        .filter(|arn| Arn::parse(arn).is_some())
        .or(first("aws:principalservicename"))
    {
        return Principal::caller(name);
    }
    let is_signed = request.context.keys().any(|key| {
        ["aws:principal", "aws:user", "aws:multifactor", "kms:calleraccount"]
            .iter()
            .any(|start| key.id().starts_with(start))
            && key.id() != "aws:useragent"
    });
    let account = first("aws:principalaccount")
        .or(first("kms:calleraccount"))
        .map_or(STRANGER_ACCOUNT, String::as_str);
    if is_signed {
        Principal::example_role(scope.partition(), account, "example")
    } else {
        Principal::Anyone
    }
}
