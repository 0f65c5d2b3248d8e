//! One half of a comparison: which requests fare better under the new side than under the old.

use std::sync::LazyLock;

use super::action_groups;
use super::action_groups::{ActionGroup, ChangedActions, NamedAction, Subject};
use super::rules::{Anchor, Extent, Rule, RuleKind, Rules};
use super::solve::{Actions, Answer, Formula, OUT_OF_STEPS, Query, SearchContext};
use crate::decide::budget::{Exhausted, Metered};
use crate::policy::aws::{
    Matcher, Outcome, Pattern, Principal, Reach, Request, Ruleset, Scope, Statement, Test,
};

/// A request, and the outcomes that the plain evaluator gives it on each side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub request: Request,
    pub old: Outcome,
    pub new: Outcome,
}

/// An action group in which the new side lets more through, or may.
pub struct Gain<'a> {
    pub group: ActionGroup<'a>,
    /// A request with the highest new outcome found; `None` if the group is undecided.
    pub proof: Option<Proof>,
}

#[derive(Default)]
pub struct Gains<'a> {
    pub action_groups: Vec<Gain<'a>>,
    /// Why some group is undecided.
    pub doubt: Option<String>,
    /// Whether the budget ran out before all groups were listed.
    pub cut_short: bool,
}

impl<'a> Gains<'a> {
    fn gather(search: impl FnOnce(&mut Self) -> Metered<()>) -> Self {
        let mut gains = Self::default();
        if search(&mut gains) == Err(Exhausted) {
            gains.cut_short = true;
            gains.doubt = Some(OUT_OF_STEPS.to_owned());
        }
        gains
    }

    pub fn proved(&self) -> impl Iterator<Item = (&ActionGroup<'a>, &Proof)> {
        self.action_groups.iter().filter_map(|gain| Some((&gain.group, gain.proof.as_ref()?)))
    }
}

pub struct OneWaySearch<'a> {
    pub context: &'a SearchContext<'a>,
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
        context: &'a SearchContext<'a>,
        old: &'a Ruleset<'a>,
        new: &'a Ruleset<'a>,
        grants_only: bool,
    ) -> Self {
        let rules = Rules::new(old, new);
        let entries: usize = rules.all.iter().map(|rule| size(rule.statement)).sum();
        let floor = if grants_only { Outcome::Delegated } else { Outcome::None };
        Self { context, old, new, rules, floor, pass_cost: 20 + entries / 4 }
    }

    pub fn gains(&self) -> Gains<'a> {
        self.context.budget.start_phase();
        Gains::gather(|gains| self.search_anchors(gains))
    }

    /// The gains that new Allows bring in `actions` alone, within the current phase of the budget.
    pub fn gains_in(&self, actions: &[NamedAction<'a>]) -> Gains<'a> {
        let budget = &self.context.budget;
        Gains::gather(|gains| {
            for &rule in self.rules.all.iter().filter(|rule| rule.kind == RuleKind::NewAllow) {
                let named = action_groups::named_by(rule.statement, actions, budget)?;
                for group in action_groups::group(rule, &named, &self.rules, budget)? {
                    self.settle(group, gains);
                }
            }
            Ok(())
        })
    }

    fn search_anchors(&self, gains: &mut Gains<'a>) -> Metered<()> {
        for &rule in &self.rules.all {
            if let Some(anchor) = self.rules.anchor(rule, &self.context.budget)? {
                self.search_anchor(&anchor, gains)?;
            }
        }
        Ok(())
    }

    fn search_anchor(&self, anchor: &Anchor<'a>, gains: &mut Gains<'a>) -> Metered<()> {
        let budget = &self.context.budget;
        let mut actions = Vec::new();
        for changed in ChangedActions::all_of(anchor, self.context.scope, budget)? {
            actions.extend(changed.literals());
            // Most wildcards gain nothing, and that is proved without listing what they match.
            if let Some(open) = changed.open_group(anchor.rule, &self.rules, budget)?
                && self.settle(open, gains)
            {
                actions.extend(changed.expansion(anchor.rule.statement, budget)?);
            }
        }
        for group in action_groups::group(anchor.rule, &actions, &self.rules, budget)? {
            budget.spend(group.live.len())?;
            self.settle(group, gains);
        }
        Ok(())
    }

    /// Records what the group gains. `false` if it is proved to gain nothing.
    fn settle(&self, group: ActionGroup<'a>, gains: &mut Gains<'a>) -> bool {
        let is_allow = group.anchor.kind == RuleKind::NewAllow;
        if !is_allow && self.query(&group, self.floor).is_impossible() {
            return false;
        }
        let delegates = group.live.iter().any(|rule| names_an_account(rule.statement));
        let mut doubt = None;
        for outcome in [Outcome::Allow, Outcome::Delegated, Outcome::None] {
            let can_occur = match outcome {
                Outcome::Allow => true,
                Outcome::Delegated => delegates,
                Outcome::None => !is_allow && self.floor <= outcome,
                Outcome::Deny => false,
            };
            if !can_occur {
                continue;
            }
            match self.ask(&self.query(&group, outcome), group.any_action(), outcome) {
                Answer::Found(proof) => {
                    gains.action_groups.push(Gain { group, proof: Some(proof) });
                    return true;
                }
                Answer::Unsure(reason) => doubt = Some(reason),
                Answer::Impossible => {}
            }
        }
        let Some(reason) = doubt else { return false };
        gains.doubt.get_or_insert(reason);
        gains.action_groups.push(Gain { group, proof: None });
        true
    }

    /// The requests in `group` that gain, and whose new outcome is at least `outcome`.
    pub fn query<'p>(&self, group: &'p ActionGroup<'a>, outcome: Outcome) -> Query<'p> {
        let mut query = Query::new(self.context);
        let actions = group.confine(&mut query);
        let granted = if outcome == Outcome::Allow {
            Reach::Granted { owner: self.context.scope.owner() }
        } else {
            Reach::Members
        };
        let ActionGroup { anchor, live, .. } = group;
        let applies = |query: &mut Query<'p>, rule: &Rule<'a>, reach| {
            let statement = query.statement(rule.statement, actions, reach);
            match rule.extent {
                Extent::Everywhere => statement,
                Extent::Inside(scope) => Formula::all([statement, group.lies_in(scope)]),
                Extent::Outside(scope) => Formula::all([statement, !group.lies_in(scope)]),
            }
        };
        let require_some = |query: &mut Query<'p>, kind: RuleKind, reach| {
            let rules = live.iter().filter(|rule| rule.kind == kind);
            let some = Formula::any(rules.map(|rule| applies(query, rule, reach)));
            query.require(some);
        };
        let require_none = |query: &mut Query<'p>, kind: RuleKind, reach| {
            let rules = live.iter().filter(|rule| rule.kind == kind);
            let some = Formula::any(rules.map(|rule| applies(query, rule, reach)));
            query.require(!some);
        };
        let reach = if anchor.kind == RuleKind::NewAllow { granted } else { Reach::Members };
        let anchor_applies = applies(&mut query, anchor, reach);
        query.require(anchor_applies);
        if anchor.kind == RuleKind::NewAllow {
            require_none(&mut query, RuleKind::OldAllow, granted);
        } else if let RuleKind::NewLimit(id) = anchor.kind {
            require_none(&mut query, RuleKind::OldLimit(id), Reach::Members);
        }
        require_none(&mut query, RuleKind::NewDeny, Reach::Members);
        for limit in self.rules.new_limits().map(RuleKind::NewLimit) {
            if limit != anchor.kind {
                require_some(&mut query, limit, Reach::Members);
            }
        }
        if anchor.kind != RuleKind::NewAllow && outcome > Outcome::None {
            require_some(&mut query, RuleKind::NewAllow, granted);
        }
        query
    }

    /// `action` is `None` for an open group, where the search chooses it.
    pub fn ask(
        &self,
        query: &Query<'_>,
        action: Option<NamedAction<'_>>,
        outcome: Outcome,
    ) -> Answer<Proof> {
        query.solve(|mut request| {
            if let Some(action) = action {
                action.name.clone_into(&mut request.action);
            }
            Ok(self.replay(request)?.filter(|proof| proof.new >= outcome))
        })
    }

    pub fn charge_passes(&self, passes: usize) -> Metered<()> {
        self.context.budget.spend(passes * self.pass_cost)
    }

    /// `Some` if the request gains under every reading of the undocumented rules.
    pub fn replay(&self, request: Request) -> Metered<Option<Proof>> {
        self.charge_passes(1)?;
        let old = *self.old.evaluate(&request, self.context.scope).end();
        let new = *self.new.evaluate(&request, self.context.scope).start();
        let gains = new > old && new >= self.floor;
        Ok(if gains { Some(Proof { request, old, new }) } else { None })
    }
}

/// A measure of the work that reading a statement through takes.
fn size(statement: &Statement) -> usize {
    let values = statement.conditions.iter().map(|condition| match &condition.test {
        Test::Values { values, .. } => 8 + values.len(),
        Test::Null { .. } | Test::Unknown { .. } => 8,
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

impl<'a> ActionGroup<'a> {
    pub fn named_actions(&self) -> &[NamedAction<'a>] {
        if let Subject::Named(actions, _) = &self.subject { actions } else { &[] }
    }

    pub fn any_action(&self) -> Option<NamedAction<'a>> {
        self.named_actions().first().copied()
    }

    pub fn is_open_to_all_services(&self) -> bool {
        matches!(self.subject, Subject::Open(None))
    }

    /// Holds for the requests of this group that `scope` sees.
    fn lies_in<'p>(&self, scope: &'p Scope) -> Formula<'p> {
        let action = match (scope.actions(), self.any_action()) {
            (None, _) => Formula::TRUE,
            (Some(seen), None) => Formula::action_in(seen),
            // Where a layer has a scope, the actions of one group are all of one service.
            (Some(seen), Some(action)) => {
                let name = action.name.to_ascii_lowercase();
                Formula::TRUE.negated_if(!seen.iter().any(|own| own.accepts_text(&name, &mut 0)))
            }
        };
        Formula::all([action, scope.resources().map_or(Formula::TRUE, Formula::resource_in)])
    }

    /// Keeps `query` to the requests that can occur in this group.
    fn confine<'p>(&'p self, query: &mut Query<'p>) -> Actions<'p> {
        static WELL_FORMED: LazyLock<[Matcher; 1]> =
            LazyLock::new(|| [Matcher::Like(Pattern::action("?*:?*"))]);
        let service = match &self.subject {
            Subject::Named(_, level) => {
                query.require(level.map_or(Formula::TRUE, Formula::resource_suits));
                return Actions::Settled;
            }
            Subject::Open(service) => service.as_ref(),
        };
        let prefix = service.and_then(Matcher::pattern).map(Pattern::prefix);
        query.require(Formula::action_in(&*WELL_FORMED));
        query.require(Formula::all(
            service.map(|own| Formula::action_in(std::slice::from_ref(own))),
        ));
        if prefix.is_none_or(|prefix| prefix == b"s3:") {
            query.require(Formula::s3_levels_agree());
        }
        prefix.map_or(Actions::All, Actions::Of)
    }
}
