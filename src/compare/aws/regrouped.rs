//! A quick proof of equivalence for the commonest rewriting: the same statements, with their
//! actions grouped in another way. It needs no search.

use super::side::ParsedSide;
use crate::policy::aws::Statement;

/// The proof is quadratic. Beyond this many pairs of statements, the solver is quicker.
const MAX_PAIRS: usize = 250_000;

/// A statement with its layer: `None` for a grant. The limits of one level are one layer.
type Layered<'a> = (Option<Option<&'a String>>, &'a Statement);

pub fn are_regrouped([first, second]: [&ParsedSide<'_>; 2]) -> bool {
    let (old, new) = (layered(first), layered(second));
    old.len().saturating_mul(new.len()) <= MAX_PAIRS
        && first.side.is_bounded == second.side.is_bounded
        && first.side.only_limits == second.side.only_limits
        && is_restated(&new, &old)
        && is_restated(&old, &new)
}

fn layered<'a>(side: &'a ParsedSide<'_>) -> Vec<Layered<'a>> {
    let each = side.statements().map(|(source, statement)| {
        let limit = source.link.as_ref().filter(|link| link.is_limit());
        (limit.map(|link| link.level.as_ref()), statement)
    });
    each.collect()
}

/// Whether `other` says, in the same layer, what each statement of `side` says of each action.
fn is_restated(side: &[Layered<'_>], other: &[Layered<'_>]) -> bool {
    let mut twins: Vec<&Statement> = Vec::new();
    side.iter().all(|(layer, statement)| {
        twins.clear();
        for (their_layer, theirs) in other {
            if theirs.is_twin_of(statement) && their_layer == layer {
                if theirs.action == statement.action {
                    return true;
                } else if !theirs.action.negated {
                    twins.push(theirs);
                }
            }
        }
        let is_listed = |entry| twins.iter().any(|twin| twin.lists_action(entry));
        !statement.action.negated && statement.action.entries.iter().all(is_listed)
    })
}
