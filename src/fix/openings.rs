//! Restores shares, grants, access entries and blocks.

use super::repair::Repair;
use super::script::Steps;
use crate::compare::aws::is_exact;
use crate::inventory::aws::{Holds, Openings};
use crate::service::{Command, Opening, Subject};

fn sides<'a>(repair: &'a Repair<'_>) -> Option<[&'a Openings; 2]> {
    Some([repair.declared.content.as_openings()?, repair.live.content.as_openings()?])
}

pub fn one_by_one(
    repair: &Repair<'_>,
    open: fn(&Subject<'_>, &Opening) -> Option<Command>,
    close: fn(&Subject<'_>, &Opening, Option<&str>) -> Option<Command>,
    steps: &mut Steps,
) {
    let (Some([declared, live]), Holds::Openings(share)) =
        (sides(repair), repair.target.target_type.row().holds)
    else {
        return steps.by_hand();
    };
    let subject = repair.subject();
    // Closing comes first, and in reverse, so that a part goes before what it belongs to.
    if is_exact(&repair.comparer.aws, declared) {
        for (opening, ids) in
            live.set.lacking_in(&declared.set).collect::<Vec<_>>().into_iter().rev()
        {
            let mut ids: Vec<_> = ids.iter().map(|id| Some(id.as_str())).collect();
            if ids.is_empty() {
                ids.push(None);
            }
            for id in ids {
                match close(&subject, opening, id) {
                    Some(command) => steps.call(repair.removal(repair.command(&command))),
                    None => steps.comment(&format!("Remove this by hand: {opening}.")),
                }
            }
        }
    }
    for (opening, _) in declared.set.lacking_in(&live.set) {
        if (share.is_automatic)(opening, subject.account) {
            continue;
        }
        match open(&subject, opening) {
            Some(command) => steps.call(repair.command(&command)),
            None => steps.comment(&format!("Add this by hand: {opening}.")),
        }
    }
}

pub fn all_at_once(
    repair: &Repair<'_>,
    set: fn(&Subject<'_>, &[&Opening], &[&Opening]) -> Option<Command>,
    steps: &mut Steps,
) {
    let Some(sides) = sides(repair) else { return steps.by_hand() };
    let [declared, live] = sides.map(|side| side.set.items.keys().collect::<Vec<_>>());
    match set(&repair.subject(), &declared, &live) {
        Some(command) => steps.call(repair.command(&command)),
        None => steps.comment(
            "What is declared is too little for a call, such as a key's digest without the \
             metadata; restore this by hand.",
        ),
    }
}
