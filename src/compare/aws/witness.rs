//! Turns the solver's proofs into the witnesses of a report.

use super::side::{ParsedSide, Source};
use crate::decide::aws::Proof;
use crate::finding::{Direction, Witness};
use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Effect, Outcome, Reach, Scope, Truth};

/// The role, user or permission set that has the policies, and so makes every request.
pub fn holder(scope: &Scope) -> Option<Arn<'_>> {
    let starts = ["role/", "user/", "permissionSet/"];
    scope.arn().filter(|arn| {
        scope.service().is_none() && starts.iter().any(|start| arn.resource.starts_with(start))
    })
}

/// A witness that does not say which document is behind it.
pub fn plain_witness(proof: &Proof, direction: Direction, scope: &Scope) -> Witness {
    let Proof { request, old, new } = proof;
    let (from, to) = if direction == Direction::Wider { (*old, *new) } else { (*new, *old) };
    Witness {
        direction,
        principal: holder(scope)
            .map_or_else(|| request.principal.spell(scope.partition()), |arn| arn.to_string()),
        action: request.action.clone(),
        resource: request.resource.clone(),
        context: request
            .context
            .iter()
            .map(|(key, value)| (key.spelling().to_owned(), value.clone()))
            .collect(),
        from: from.name().to_owned(),
        to: to.name().to_owned(),
        scope: None,
        source: None,
    }
}

/// A witness that names the document behind it. `lower` is the side that gives the request the
/// lower outcome.
pub fn witness(
    proof: &Proof,
    direction: Direction,
    lower: &ParsedSide<'_>,
    higher: &ParsedSide<'_>,
    scope: &Scope,
) -> Witness {
    let action = proof.request.action.to_ascii_lowercase();
    let deciding = |side: &ParsedSide<'_>, effect: Effect, is_candidate: fn(&Source) -> bool| {
        let mut statements = side.statements();
        let (source, _) = statements.find(|(source, statement)| {
            source.link.is_some()
                && is_candidate(source)
                && statement.effect == effect
                && statement.applies(&proof.request, &action, Reach::Members) == Truth::Yes
        })?;
        source.label()
    };
    let source = if proof.old == Outcome::Deny {
        deciding(lower, Effect::Deny, |_| true)
            .or_else(|| deciding(higher, Effect::Allow, Source::is_limit))
            .or_else(|| lower.side.sources.iter().find(|source| source.is_limit())?.label())
    } else {
        deciding(higher, Effect::Allow, |source| !source.is_limit())
    };
    let texts = [lower, higher]
        .into_iter()
        .flat_map(|side| &side.side.sources)
        .map(|source| &*source.document.text);
    Witness {
        source,
        action: authors_spelling(&proof.request.action, texts),
        ..plain_witness(proof, direction, scope)
    }
}

/// An action that the catalog lacks comes back in lower case; the documents have its spelling.
fn authors_spelling<'a>(action: &str, texts: impl Iterator<Item = &'a str>) -> String {
    if action.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return action.to_owned();
    }
    let (stem, invented) =
        action.strip_suffix("example").map_or((action, ""), |stem| (stem, "Example"));
    let mut starts =
        texts.flat_map(|text| text.split('"')).filter_map(|piece| piece.get(..stem.len()));
    format!("{}{invented}", starts.find(|start| start.eq_ignore_ascii_case(stem)).unwrap_or(stem))
}
