//! The statements of both sides, seen from one direction: what could let more through than before.

use std::sync::LazyLock;

use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::{Effect, Layer, Matcher, Ruleset, Scope, Statement};

static ALLOW_ALL: LazyLock<Statement> = LazyLock::new(Statement::allow_all);

/// Names a limit of the new side, and the limit of the old side that it is held against, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitId(usize);

/// The side that a rule is on, and what it does there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// An Allow in a grant.
    OldAllow,
    /// A Deny in any layer.
    OldDeny,
    /// An Allow in a limit.
    OldLimit(LimitId),
    NewAllow,
    NewDeny,
    NewLimit(LimitId),
}

/// The requests that a rule is kept to by the scope of its layer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent<'a> {
    Everywhere,
    Inside(&'a Scope),
    /// A limit lets through whatever it is not asked about.
    Outside(&'a Scope),
}

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub statement: &'a Statement,
    pub kind: RuleKind,
    pub extent: Extent<'a>,
}

/// A rule that is new, or gone, in a way that may let more through. Every gain lies inside some
/// anchor.
pub struct Anchor<'a> {
    pub rule: Rule<'a>,
    /// The statements of the other side that differ from the rule's in their actions only.
    twins: Vec<&'a Statement>,
}

impl<'a> Anchor<'a> {
    /// Those of its action entries that name one service, and that no twin repeats. They are sorted.
    pub fn uncancelled(&self, budget: &Budget) -> Metered<Vec<&'a Matcher>> {
        let mut left = Vec::from_iter(self.rule.statement.single_service_actions());
        for twin in &self.twins {
            budget.spend(4 + left.len() / 4)?;
            let mut theirs = twin.single_service_actions();
            // Both lists are sorted, and most of a twin's entries are the very next one.
            left.retain(|&entry| {
                if theirs.first() != Some(entry) {
                    theirs = &theirs[theirs.partition_point(|own| own < entry)..];
                    if theirs.first() != Some(entry) {
                        return true;
                    }
                }
                theirs = &theirs[1..];
                false
            });
        }
        Ok(left)
    }
}

pub struct Rules<'a> {
    pub all: Vec<Rule<'a>>,
    old_limit_count: usize,
    /// At least `old_limit_count`, since a limit that is gone counts as one that allows all.
    new_limit_count: usize,
    /// Whether some layer has a scope of its own.
    pub has_scoped_layer: bool,
}

impl<'a> Rules<'a> {
    pub fn new(old: &Ruleset<'a>, new: &Ruleset<'a>) -> Self {
        let new_limits = in_order_of(&old.limits, &new.limits);
        let mut rules = Self {
            all: Vec::new(),
            old_limit_count: old.limits.len(),
            new_limit_count: new_limits.len(),
            has_scoped_layer: false,
        };
        for grant in &old.grants {
            rules.add_layer(grant, RuleKind::OldAllow, RuleKind::OldDeny);
        }
        for (index, limit) in old.limits.iter().enumerate() {
            rules.add_limit(limit, RuleKind::OldLimit(LimitId(index)), RuleKind::OldDeny);
        }
        for grant in &new.grants {
            rules.add_layer(grant, RuleKind::NewAllow, RuleKind::NewDeny);
        }
        for (index, limit) in new_limits.into_iter().enumerate() {
            let allow = RuleKind::NewLimit(LimitId(index));
            match limit {
                Some(limit) => rules.add_limit(limit, allow, RuleKind::NewDeny),
                None => rules.add_limit(&Layer::new([&*ALLOW_ALL]), allow, RuleKind::NewDeny),
            }
        }
        rules
    }

    fn add_layer(&mut self, layer: &Layer<'a>, allow: RuleKind, deny: RuleKind) {
        self.has_scoped_layer |= layer.scope.is_some();
        let extent = layer.scope.map_or(Extent::Everywhere, Extent::Inside);
        self.all.extend(layer.statements.iter().map(|&statement| {
            let kind = if statement.effect == Effect::Allow { allow } else { deny };
            Rule { statement, kind, extent }
        }));
    }

    fn add_limit(&mut self, limit: &Layer<'a>, allow: RuleKind, deny: RuleKind) {
        self.add_layer(limit, allow, deny);
        if let Some(scope) = limit.scope {
            let extent = Extent::Outside(scope);
            self.all.push(Rule { statement: &ALLOW_ALL, kind: allow, extent });
        }
    }

    pub fn new_limits(&self) -> impl Iterator<Item = LimitId> {
        (0..self.new_limit_count).map(LimitId)
    }

    /// For a kind of rule that can let more through, the kind on the other side that cancels it.
    fn counterpart(&self, kind: RuleKind) -> Option<RuleKind> {
        match kind {
            RuleKind::NewAllow => Some(RuleKind::OldAllow),
            RuleKind::OldDeny => Some(RuleKind::NewDeny),
            RuleKind::NewLimit(id) if id.0 < self.old_limit_count => Some(RuleKind::OldLimit(id)),
            RuleKind::NewLimit(_)
            | RuleKind::OldAllow
            | RuleKind::OldLimit(_)
            | RuleKind::NewDeny => None,
        }
    }

    /// The rule as an anchor. `None` if the rule cannot let more through, or the other side has
    /// the same statement.
    pub fn anchor(&self, rule: Rule<'a>, budget: &Budget) -> Metered<Option<Anchor<'a>>> {
        let Some(counterpart) = self.counterpart(rule.kind) else { return Ok(None) };
        budget.spend(self.all.len() / 16)?;
        let hash = rule.statement.rest_hash();
        let alike = self.all.iter().filter(|other| {
            other.kind == counterpart
                && other.statement.rest_hash() == hash
                && other.extent == rule.extent
        });
        let mut twins = Vec::new();
        for &Rule { statement, .. } in alike {
            budget.spend(1)?;
            if !statement.is_twin_of(rule.statement) {
                continue;
            } else if statement.action == rule.statement.action {
                return Ok(None);
            } else if !statement.action.negated {
                twins.push(statement);
            }
        }
        Ok(Some(Anchor { rule, twins }))
    }
}

/// For each old limit, the new one that is most like it, or `None` once those run out; then the
/// new limits that are left. Any pairing is sound, and a good one leaves less to search.
fn in_order_of<'l, 'a>(old: &[Layer<'a>], new: &'l [Layer<'a>]) -> Vec<Option<&'l Layer<'a>>> {
    let mut left: Vec<_> = new.iter().collect();
    let mut ordered = Vec::new();
    for limit in old {
        let not_in_old = |&index: &usize| {
            let statements = left[index].statements.iter();
            statements.filter(|statement| !limit.statements.contains(statement)).count()
        };
        let nearest = (0..left.len()).min_by_key(not_in_old);
        ordered.push(nearest.map(|index| left.remove(index)));
    }
    ordered.extend(left.into_iter().map(Some));
    ordered
}
