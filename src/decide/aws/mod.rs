//! Decides how one set of AWS policies stands to another. `docs/concepts/how-it-decides.md` has the method.
//!
//! - A *gain* is a request whose outcome is higher on the new side than on the old. A *one-way
//!   search* looks for gains. A comparison runs two, the second with the sides swapped.
//! - A *rule* is a statement together with its side and layer.
//! - An *anchor* is a rule that may cause a gain: an Allow that is new, or a Deny that is gone.
//! - An *action group* is a set of an anchor's actions that the same rules name. Those are its
//!   *live* rules.
//! - A *query* asks for one request that satisfies a formula. `solve/` answers queries.
//! - A *proof* is a gain that the plain evaluator has confirmed. Reports call it a witness.
//! - An *external principal* is an account, organization or token holder that is not trusted. A
//!   *caller condition* is one that keeps strangers out, as `aws:SourceAccount` does.
//!
//! For example, the old side allows `s3:GetObject`, and the new side allows `s3:GetObject` and
//! `s3:PutObject`. The new Allow is the only anchor. Both sides have `s3:GetObject`, which leaves
//! one action group, `s3:PutObject`. Its query finds a request, and the plain evaluator gives that
//! `none` and then `allow`. The search the other way finds nothing, so the status is `wider`.

mod action_groups;
mod one_way;
#[cfg(test)]
mod properties;
mod rules;
pub mod sight;
mod solve;
mod tags;
mod tally;

use foldhash::HashSet;

pub use one_way::Proof;
pub use solve::Predicate;
pub use solve::STRANGER_ACCOUNT;
pub use tags::launchers;
pub use tags::{Surroundings, Tagged, Trusted, is_strong};

use self::one_way::{Gains, OneWaySearch};
use self::solve::SearchContext;
use self::tags::Asker;
use self::tally::tally;
use crate::policy::aws::{Ruleset, Scope, Statement};
use crate::verdict::{Status, Tally};

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Treats an explicit Deny as no answer.
    pub grants_only: bool,
    pub surroundings: Surroundings<'a>,
}

/// What one side lets through and the other does not.
#[derive(Default)]
pub struct Excess<'a> {
    /// Empty if nothing was proved.
    pub proofs: Vec<Proof>,
    /// Why there may be an excess although nothing was proved.
    pub doubt: Option<String>,
    pub tally: Tally,
    /// The statements, of either side, that the excess comes from.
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
    /// Whether it could come out otherwise for another role or user with the same policies.
    pub rests_on_holder: bool,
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
    let context = SearchContext::new(scope, first.all().chain(second.all()));
    let statements = || first.all().chain(second.all());

    let search = OneWaySearch::new(&context, first, second, options.grants_only);
    let gains = search.gains();
    let mut tagged = Tagged::default();
    if gains.doubt.is_some() || !gains.action_groups.is_empty() {
        tagged = tags::tag(Asker { search: &search, gains: &gains }, options.surroundings);
    }
    let wider = excess(&gains, std::mem::take(&mut tagged.proofs), statements());

    let search = OneWaySearch::new(&context, second, first, options.grants_only);
    let losses = search.gains();
    let proofs = tags::witness(Asker { search: &search, gains: &losses }).into_iter().collect();
    let narrower = excess(&losses, proofs, statements());
    Decision { wider, narrower, tagged, rests_on_holder: context.rests_on_holder.get() }
}

fn excess<'a>(
    gains: &Gains<'_>,
    proofs: Vec<Proof>,
    statements: impl Iterator<Item = &'a Statement>,
) -> Excess<'a> {
    if gains.action_groups.is_empty() && !gains.cut_short {
        return Excess::default();
    }
    let anchors: HashSet<_> = gains
        .action_groups
        .iter()
        .map(|gain| std::ptr::from_ref(gain.group.anchor.statement))
        .collect();
    Excess {
        doubt: if proofs.is_empty() { gains.doubt.clone() } else { None },
        proofs,
        tally: tally(gains),
        causes: statements
            .filter(|&statement| {
                gains.cut_short || anchors.contains(&std::ptr::from_ref(statement))
            })
            .collect(),
    }
}
