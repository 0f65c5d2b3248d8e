//! Counts the known actions that a change touches, and names the worst of them.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::action_groups::NamedAction;
use super::one_way::Gains;
use crate::policy::aws::Outcome;
use crate::verdict::Tally;

const MAX_NAMES: usize = 6;

pub fn tally(gains: &Gains<'_>) -> Tally {
    let mut groups: Vec<_> = gains.proved().collect();
    // An action that is newly allowed in some request counts as that, and not as a lifted Deny.
    groups.sort_by_key(|(_, proof)| Reverse(proof.new));
    let mut seen = HashSet::default();
    let (mut allowed, mut undenied) = (Vec::<NamedAction<'_>>::new(), Vec::new());
    for (group, proof) in groups {
        let list = if proof.new == Outcome::None { &mut undenied } else { &mut allowed };
        list.extend(group.named_actions().iter().filter(|action| seen.insert(action.name)));
    }
    Tally {
        actions: allowed.len(),
        permissions_management: allowed
            .iter()
            .filter(|action| action.manages_permissions())
            .count(),
        denies: undenied.len(),
        action_names: worst(allowed),
        deny_names: worst(undenied),
        partial: gains.doubt.is_some(),
    }
}

/// By access level. Within a level IAM's actions come first, since they govern all others.
fn worst(mut actions: Vec<NamedAction<'_>>) -> Vec<String> {
    let rank = |action: &NamedAction<'_>| {
        Reverse((action.known.map(|known| known.level), action.name.starts_with("iam:")))
    };
    actions.sort_by_key(rank);
    let names = actions
        .iter()
        .take(MAX_NAMES)
        .map(|action| action.known.map_or(action.name, |known| known.name));
    names.map(str::to_owned).collect()
}
