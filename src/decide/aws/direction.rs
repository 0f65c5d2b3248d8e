//! One half of a comparison: which requests fare better under the new side than under the old.

use std::sync::LazyLock;

use super::action_groups;
use super::action_groups::{Cell, ChangedActions, NamedAction, Subject};
use super::rules::{Anchor, Role, Rules};
use super::solve::{Actions, Answer, Formula, OUT_OF_STEPS, Problem, SearchContext};
use crate::decide::budget::{Exhausted, Metered};
use crate::policy::aws::{
    Matcher, Outcome, Pattern, Principal, Reach, Request, Ruleset, S3Level, Statement, Test,
};

/// A request, and the outcomes that the plain evaluator gives it on each side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub request: Request,
    pub old: Outcome,
    pub new: Outcome,
}

/// A cell in which the new side lets more through, or may.
pub struct Gain<'a> {
    pub cell: Cell<'a>,
    /// A request with the highest new outcome found; `None` if the cell is undecided.
    pub proof: Option<Proof>,
}

#[derive(Default)]
pub struct Gains<'a> {
    pub cells: Vec<Gain<'a>>,
    /// Why some cell is undecided.
    pub doubt: Option<String>,
    /// Whether the budget ran out before all cells were listed.
    pub cut_short: bool,
}

impl<'a> Gains<'a> {
    pub fn proved(&self) -> impl Iterator<Item = (&Cell<'a>, &Proof)> {
        self.cells.iter().filter_map(|gain| Some((&gain.cell, gain.proof.as_ref()?)))
    }
}

pub struct OneWaySearch<'a> {
    pub setting: &'a SearchContext<'a>,
    pub old: &'a Ruleset<'a>,
    pub new: &'a Ruleset<'a>,
    rules: Rules<'a>,
    /// The lowest new outcome that counts as a gain.
    floor: Outcome,
    /// The steps that one pass over all rules is charged.
    pass_cost: usize,
}

impl<'a> OneWaySearch<'a> {
    pub fn new(
        setting: &'a SearchContext<'a>,
        old: &'a Ruleset<'a>,
        new: &'a Ruleset<'a>,
        grants_only: bool,
    ) -> Self {
        let rules = Rules::new(old, new);
        let entries: usize = rules.all.iter().map(|rule| size(rule.statement)).sum();
        let floor = if grants_only { Outcome::Delegated } else { Outcome::None };
        Self { setting, old, new, rules, floor, pass_cost: 20 + entries / 4 }
    }

    pub fn gains(&self) -> Gains<'a> {
        self.setting.budget.start_phase();
        let mut gains = Gains::default();
        let searched = self.rules.all.iter().try_for_each(|&rule| {
            match self.rules.anchor(rule, &self.setting.budget)? {
                Some(anchor) => self.search_anchor(&anchor, &mut gains),
                None => Ok(()),
            }
        });
        if searched == Err(Exhausted) {
            gains.cut_short = true;
            gains.doubt = Some(OUT_OF_STEPS.to_owned());
        }
        gains
    }

    fn search_anchor(&self, anchor: &Anchor<'a>, gains: &mut Gains<'a>) -> Metered<()> {
        let budget = &self.setting.budget;
        let mut actions = Vec::new();
        for stretch in ChangedActions::all_of(anchor, self.setting.scope, budget)? {
            actions.extend(stretch.literals());
            // Most wildcards gain nothing, and that is proved without listing what they match.
            if let Some(open) = stretch.open_cell(anchor.rule, &self.rules, budget)?
                && self.settle(open, gains)
            {
                actions.extend(stretch.expansion(anchor.rule.statement, budget)?);
            }
        }
        for cell in action_groups::group(anchor.rule, &actions, &self.rules, budget)? {
            budget.spend(cell.live.len())?;
            self.settle(cell, gains);
        }
        Ok(())
    }

    /// Records what the cell gains. `false` if it is proved to gain nothing.
    fn settle(&self, cell: Cell<'a>, gains: &mut Gains<'a>) -> bool {
        let is_allow = cell.anchor.role == Role::NewAllow;
        if !is_allow && self.problem(&cell, self.floor).is_impossible() {
            return false;
        }
        let delegates = cell.live.iter().any(|rule| names_an_account(rule.statement));
        let mut doubt = None;
        for outcome in [Outcome::Allow, Outcome::Delegated, Outcome::None] {
            match outcome {
                Outcome::Delegated if !delegates => continue,
                Outcome::None if is_allow || self.floor > outcome => continue,
                _ => {}
            }
            match self.ask(&self.problem(&cell, outcome), cell.any_action(), outcome) {
                Answer::Found(proof) => {
                    gains.cells.push(Gain { cell, proof: Some(proof) });
                    return true;
                }
                Answer::Unsure(reason) => doubt = Some(reason),
                Answer::Impossible => {}
            }
        }
        let Some(reason) = doubt else { return false };
        gains.doubt.get_or_insert(reason);
        gains.cells.push(Gain { cell, proof: None });
        true
    }

    /// The requests in `cell` that gain, and whose new outcome is at least `outcome`.
    pub fn problem<'p>(&self, cell: &'p Cell<'a>, outcome: Outcome) -> Problem<'p> {
        let mut problem = Problem::new(self.setting);
        let actions = cell.confine(&mut problem);
        let granted = match outcome {
            Outcome::Allow => Reach::Granted { owner: self.setting.scope.owner() },
            _ => Reach::Members,
        };
        let Cell { anchor, live, .. } = cell;
        let reach = if anchor.role == Role::NewAllow { granted } else { Reach::Members };
        let applies = problem.statement(anchor.statement, actions, reach);
        problem.require(applies);
        let mut require = |role: Role, reach: Reach<'p>, wanted: bool| {
            let rules = live.iter().filter(|rule| rule.role == role);
            let any =
                Formula::any(rules.map(|rule| problem.statement(rule.statement, actions, reach)));
            problem.require(any.negated_if(!wanted));
        };
        match anchor.role {
            Role::NewAllow => require(Role::OldAllow, granted, false),
            Role::NewBound => require(Role::OldBound, Reach::Members, false),
            _ => {}
        }
        require(Role::NewDeny, Reach::Members, false);
        if self.rules.new_is_bounded && anchor.role != Role::NewBound {
            require(Role::NewBound, Reach::Members, true);
        }
        if anchor.role != Role::NewAllow && outcome > Outcome::None {
            require(Role::NewAllow, granted, true);
        }
        problem
    }

    /// `action` is `None` for an open cell, where the search chooses it.
    pub fn ask(
        &self,
        problem: &Problem<'_>,
        action: Option<NamedAction<'_>>,
        outcome: Outcome,
    ) -> Answer<Proof> {
        problem.solve(|mut request| {
            if let Some(action) = action {
                action.name.clone_into(&mut request.action);
            }
            Ok(self.replay(request)?.filter(|proof| proof.new >= outcome))
        })
    }

    pub fn charge_passes(&self, passes: usize) -> Metered<()> {
        self.setting.budget.spend(passes * self.pass_cost)
    }

    /// `Some` if the request gains under every reading of the undocumented rules.
    pub fn replay(&self, request: Request) -> Metered<Option<Proof>> {
        self.charge_passes(1)?;
        let old = *self.old.evaluate(&request, self.setting.scope).end();
        let new = *self.new.evaluate(&request, self.setting.scope).start();
        Ok((new > old && new >= self.floor).then_some(Proof { request, old, new }))
    }
}

/// A measure of the work that reading a statement through takes.
fn size(statement: &Statement) -> usize {
    let values = statement.conditions.iter().map(|condition| match &condition.test {
        Test::Values { values, .. } => 8 + values.len(),
        _ => 8,
    });
    4 + statement.action.entries.len()
        + statement.principal.as_ref().map_or(0, |principal| principal.entries.len())
        + statement.resource.as_ref().map_or(0, |resource| resource.entries.len())
        + values.sum::<usize>()
}

fn names_an_account(statement: &Statement) -> bool {
    let mut entries = statement.principal.iter().flat_map(|principal| &principal.entries);
    entries.any(|entry| matches!(entry, Principal::Account(_)))
}

impl<'a> Cell<'a> {
    pub fn named_actions(&self) -> &[NamedAction<'a>] {
        if let Subject::Named(actions, _) = &self.subject { actions } else { &[] }
    }

    pub fn any_action(&self) -> Option<NamedAction<'a>> {
        self.named_actions().first().copied()
    }

    pub fn is_open_to_all_services(&self) -> bool {
        matches!(self.subject, Subject::Open(None))
    }

    /// Keeps `problem` to the requests that can occur in this cell.
    fn confine<'p>(&'p self, problem: &mut Problem<'p>) -> Actions<'p> {
        static WELL_FORMED: LazyLock<[Matcher; 1]> =
            LazyLock::new(|| [Matcher::Like(Pattern::action("?*:?*"))]);
        let fits = |level: S3Level| {
            let (buckets_and_objects, objects) = S3Level::resources();
            let is_object = Formula::resource_in(objects).negated_if(level == S3Level::Bucket);
            Formula::any([is_object, !Formula::resource_in(buckets_and_objects)])
        };
        let service = match &self.subject {
            Subject::Named(_, level) => {
                problem.require(level.map_or(Formula::TRUE, fits));
                return Actions::Settled;
            }
            Subject::Open(service) => service.as_ref(),
        };
        let prefix = service.and_then(Matcher::pattern).map(Pattern::prefix);
        problem.require(Formula::action_in(&*WELL_FORMED));
        problem.require(Formula::all(
            service.map(|own| Formula::action_in(std::slice::from_ref(own))),
        ));
        if prefix.is_none_or(|prefix| prefix == b"s3:") {
            for level in [S3Level::Bucket, S3Level::Object] {
                problem.require(Formula::any([!Formula::action_in(level.actions()), fits(level)]));
            }
        }
        prefix.map_or(Actions::All, Actions::Of)
    }
}
