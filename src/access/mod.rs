//! Effective access: what a caller can really do, once every layer of AWS's evaluation is counted.
//!
//! - An *estate* is the accounts, identities, resources and organization of one side.
//! - A *caller* is one principal, or a class of them, such as "any role of an outside account".
//! - A *place* is the resource that a request acts on, with its owner and its own policy.
//! - A *case* is a caller, a place, and what is *given* of the rest of a request. Whatever is not
//!   given is *open*.
//! - *Weighing* a case gives a predicate over what is open. If nothing is open, that is the answer.
//! - A *barrier* is one layer that can stop a request: an SCP level, an RCP, a boundary, a Deny or
//!   a public access block. A request is allowed if it is granted and passes every barrier.
//!
//! For example, a role may do `s3:*`, and an SCP denies S3 outside `eu-west-1`. Weighing the role's
//! `s3:GetObject` with an open context leaves one condition, on `aws:RequestedRegion`. `who-can`
//! prints that condition. `can` gives the key a value, and the predicate folds to true or false.

pub mod audit;
mod bucket;
mod caller;
pub mod can;
mod case;

mod effect;
mod estate;
mod hops;
mod identity;
mod organization;
mod outsiders;
mod parties;
mod paths;
mod place;
mod policies;
#[cfg(test)]
mod properties;
mod raising;
mod residue;
mod routes;
mod shares;
mod sharing;
mod skim;
mod weigh;
pub mod who_can;

pub use estate::Estate;
pub use place::targets_at;
pub use policies::Library;

use crate::compare::Settings;
use crate::finding::Finding;
use crate::inventory::Timeline;
use crate::inventory::aws::AwsInventory;
use crate::util::Pair;

/// Adds effects and paths to the findings of `check` or `diff`. What the first side does not
/// declare is taken to be as on the second.
pub fn weigh_drift(
    [first, second]: Pair<&AwsInventory>,
    settings: &Settings,
    findings: &mut [Finding],
) {
    let library = Library::new([first, second]);
    let old = Estate::new(&library, first).over(second);
    weigh_changes([&old, &Estate::new(&library, second)], settings, findings);
}

/// Adds effects and paths to the findings of a plan. `rest` holds what the plan does not.
pub fn weigh_plan(
    timeline: &Timeline,
    rest: &AwsInventory,
    settings: &Settings,
    findings: &mut [Finding],
) {
    let (before, after) = (&timeline.before.aws, &timeline.after.aws);
    let library = Library::new([before, after, rest]);
    let old = Estate::new(&library, before).over(rest);
    let new = Estate::new(&library, after).over(rest).after(before);
    weigh_changes([&old, &new], settings, findings);
}

fn weigh_changes(estates: Pair<&Estate<'_>>, settings: &Settings, findings: &mut [Finding]) {
    effect::add_effects(estates, &settings.trusted.accounts, findings);
    paths::add_paths(estates, findings);
}
