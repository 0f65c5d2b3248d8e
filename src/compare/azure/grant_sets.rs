//! Compares the role assignments of two folders or snapshots, as sets.

use super::context::{Context, finding};
use super::fingerprint::role_label;
use crate::compare::comparison::Comparison;
use crate::finding::{Change, Finding, Status};
use crate::inventory::Origin;
use crate::inventory::azure::{Grant, ROLES_KIND};
use crate::util::{Pair, Which};

/// Returns `None` if neither side has a role assignment.
pub fn compare(cx: &Context<'_>) -> Option<Finding> {
    let sides = cx.inventories.map(|inventory| &inventory.grants);
    if sides.iter().all(|grants| grants.is_empty()) {
        return None;
    }
    // A request's body does not say where it was sent.
    let is_same = |a: &Grant, b: &Grant| {
        let placed = |own: &Grant, other: &Grant| Grant {
            scope: own.scope.clone().or(other.scope.clone()),
            condition: if own.condition == Grant::CONDITION_NOT_KEPT && other.is_conditional() {
                other.condition.clone()
            } else {
                own.condition.clone()
            },
            ..own.clone()
        };
        placed(a, b) == placed(b, a)
    };
    let own: Pair<Vec<_>> = Which::BOTH.map(|side| {
        let others = sides[side.other()];
        let own = sides[side]
            .difference(others)
            .filter(|grant| !others.iter().any(|other| is_same(grant, other)));
        own.collect()
    });
    let in_words = |grant: &Grant, role: &str| {
        let place = grant.scope.as_deref().unwrap_or("some scope");
        format!("{role} at {place} for {}", grant.principal.as_deref().unwrap_or("some principal"))
    };
    let is_same = own.iter().all(Vec::is_empty);
    let mut comparison =
        Comparison::new(if is_same { Status::Equivalent } else { Status::Changed });
    for (side, change) in
        [(Which::First, Change::removed as fn(_) -> _), (Which::Second, Change::added)]
    {
        let mut lines = Vec::new();
        for grant in &own[side] {
            let role = grant.role.as_deref();
            let mut shown = in_words(grant, &cx.role_name(side, role));
            let mut line = in_words(grant, role.map_or("a role", role_label));
            if grant.is_conditional() {
                shown += &format!(", if {}", grant.condition);
                // The fingerprint has a condition only where the condition is what changed.
                let is_twin = |other: &&Grant| {
                    other.is_conditional()
                        && Grant { condition: grant.condition.clone(), ..(*other).clone() }
                            == **grant
                };
                if own[side.other()].iter().any(is_twin) {
                    line += &grant.condition;
                }
            }
            comparison.evidence.changes.push(change(shown));
            lines.push(line);
        }
        comparison.canonical[side] = lines.join("\n").into_bytes();
    }
    Some(finding(comparison, "role assignments", ROLES_KIND, &Origin::default()))
}
