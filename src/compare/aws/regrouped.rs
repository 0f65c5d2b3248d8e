//! A quick proof of equivalence for the commonest rewriting: the same statements, with their
//! actions grouped in another way. It needs no search.

use super::side::{ParsedSide, Source};
use crate::policy::aws::Statement;

/// The proof is quadratic. Beyond this many pairs of statements, the solver is quicker.
const MAX_PAIRS: usize = 250_000;

pub fn are_regrouped([first, second]: [&ParsedSide<'_>; 2]) -> bool {
    let pairs = first.statements().count().saturating_mul(second.statements().count());
    pairs <= MAX_PAIRS
        && first.side.is_bounded == second.side.is_bounded
        && first.side.only_limits == second.side.only_limits
        && is_restated(second, first)
        && is_restated(first, second)
}

/// Whether `other` says, in the same layer, what each statement of `side` says of each action.
fn is_restated(side: &ParsedSide<'_>, other: &ParsedSide<'_>) -> bool {
    let mut twins: Vec<&Statement> = Vec::new();
    side.statements().all(|(source, statement)| {
        twins.clear();
        for (other_source, theirs) in other.statements() {
            if theirs.is_twin_of(statement) && layer(other_source) == layer(source) {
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

/// `None` for a grant. The limits of one level are one layer.
fn layer(source: &Source) -> Option<Option<&String>> {
    source.link.as_ref().filter(|link| link.is_limit()).map(|link| link.level.as_ref())
}
