//! Decides how one set of AWS policies stands to another. `docs/how-it-decides.md` has the method.

mod action_groups;
mod caller_conditions;
mod direction;
mod external_principals;
#[cfg(test)]
mod properties;
mod rules;
mod solve;
mod tags;
mod witness;

use foldhash::HashSet;

pub use direction::Proof;
pub use external_principals::Trusted;
pub use solve::STRANGER_ACCOUNT;
pub use tags::Tagged;

use self::direction::{Gains, OneWaySearch};
use self::solve::SearchContext;
use self::tags::Tagger;
use crate::policy::aws::{Outcome, Ruleset, Scope, Statement};
use crate::verdict::{Status, Tally};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Treats an explicit Deny as no answer.
    pub grants_only: bool,
    pub trusted: &'a Trusted,
}

/// What one side lets through and the other does not.
#[derive(Default)]
pub struct Excess<'a> {
    /// Empty if nothing was proved.
    pub proofs: Vec<Proof>,
    /// Why there may be some although nothing was proved.
    pub doubt: Option<String>,
    pub tally: Tally,
    /// The statements, of either side, that it comes from.
    pub causes: Vec<&'a Statement>,
}

impl Excess<'_> {
    pub fn is_ruled_out(&self) -> bool {
        self.proofs.is_empty() && self.doubt.is_none()
    }
}

pub struct Decision<'a> {
    pub wider: Excess<'a>,
    pub narrower: Excess<'a>,
    /// The tags of `wider`, whose proofs have been moved there.
    pub tagged: Tagged,
}

impl Decision<'_> {
    pub fn status(&self) -> Status {
        match (self.wider.proofs.is_empty(), self.narrower.proofs.is_empty()) {
            _ if self.wider.doubt.is_some() || self.narrower.doubt.is_some() => Status::Undecided,
            (true, true) => Status::Equivalent,
            (false, true) => Status::Wider,
            (true, false) => Status::Narrower,
            (false, false) => Status::Incomparable,
        }
    }
}

pub fn decide<'a>(
    first: &Ruleset<'a>,
    second: &Ruleset<'a>,
    scope: &Scope,
    options: Options<'_>,
) -> Decision<'a> {
    let setting = SearchContext::new(scope, first.all().chain(second.all()));
    let statements = || first.all().chain(second.all());

    let direction = OneWaySearch::new(&setting, first, second, options.grants_only);
    let gains = direction.gains();
    let mut tagged = Tagged::default();
    if gains.doubt.is_some() || !gains.cells.is_empty() {
        tagged = Tagger { direction: &direction, gains: &gains }.tag(options.trusted);
    }
    let wider = excess(&gains, std::mem::take(&mut tagged.proofs), statements());

    let direction = OneWaySearch::new(&setting, second, first, options.grants_only);
    let losses = direction.gains();
    let proofs = Tagger { direction: &direction, gains: &losses }.witness().into_iter().collect();
    Decision { wider, narrower: excess(&losses, proofs, statements()), tagged }
}

fn excess<'a>(
    gains: &Gains<'_>,
    proofs: Vec<Proof>,
    statements: impl Iterator<Item = &'a Statement>,
) -> Excess<'a> {
    if gains.cells.is_empty() && !gains.cut_short {
        return Excess::default();
    }
    let anchors: HashSet<_> =
        gains.cells.iter().map(|gain| std::ptr::from_ref(gain.cell.anchor.statement)).collect();
    Excess {
        doubt: gains.doubt.clone().filter(|_| proofs.is_empty()),
        proofs,
        tally: tally(gains),
        causes: statements
            .filter(|&statement| {
                gains.cut_short || anchors.contains(&std::ptr::from_ref(statement))
            })
            .collect(),
    }
}

fn tally(gains: &Gains<'_>) -> Tally {
    let mut tally = Tally { partial: gains.doubt.is_some(), ..Tally::default() };
    let mut seen = HashSet::default();
    let mut cells: Vec<_> = gains.proved().collect();
    cells.sort_by_key(|(_, proof)| std::cmp::Reverse(proof.new));
    for (cell, proof) in cells {
        for action in cell.named_actions().iter().filter(|action| seen.insert(action.name)) {
            if proof.new == Outcome::None {
                tally.denies += 1;
            } else {
                tally.actions += 1;
                tally.permissions_management += usize::from(action.manages_permissions());
            }
        }
    }
    tally
}
