//! The search over formulas.
//!
//! The search always holds one candidate request, and looks only at the goals that the candidate breaks.
//! So a statement costs nothing until it gets in the way, and classes of values are never listed.

use super::assign::{Assignment, Chooser, Model};
use super::dimension::DimensionId;
use super::formula::{Atom, Formula, Literal};
use super::query::Query;
use super::reading::Reading;
use crate::decide::budget::{Exhausted, Metered};
use crate::policy::aws::{Matcher, Truth};

/// Keeps the recursion well inside the smallest thread stack.
const MAX_DEPTH: usize = 1000;

/// A formula, and whether it must hold or fail.
type Goal<'s> = (&'s Formula<'s>, bool);

enum Undo<'s> {
    Literal(DimensionId),
    Assignment(DimensionId, Assignment<'s>),
    Choice,
    Made(usize),
}

/// The dimensions whose constraints caused a dead end, as bits.
struct Conflict(u128);

struct Search<'s> {
    chooser: Chooser<'s>,
    model: Model<'s>,
    literals: Vec<Vec<Literal<'s>>>,
    /// Disjunctions that must hold, and whether one of their options has been taken.
    choices: Vec<(Goal<'s>, bool)>,
    trail: Vec<Undo<'s>>,
}

pub fn run<'s>(query: &'s Query<'s>, reading: &'s Reading<'s>) -> Metered<Option<Model<'s>>> {
    let chooser = Chooser { query, reading };
    query.context.budget.spend(20 + 10 * (query.dimensions.len() + query.tested.len()))?;
    let mut search = Search {
        model: chooser.first_model(),
        chooser,
        literals: vec![Vec::new(); query.dimensions.len()],
        choices: Vec::new(),
        trail: Vec::new(),
    };
    for goal in &query.goals {
        if !search.assume((goal, true))? {
            return Ok(None);
        }
    }
    Ok(search.complete(0)?.is_none().then_some(search.model))
}

fn options<'s>((formula, wanted): Goal<'s>) -> impl Iterator<Item = Goal<'s>> {
    let parts = match formula {
        Formula::All(parts) | Formula::Any(parts) => &parts[..],
        Formula::Atom { .. } => std::slice::from_ref(formula),
    };
    parts.iter().map(move |part| (part, wanted))
}

impl<'s> Search<'s> {
    /// Adds a goal. `false` if it contradicts what is assumed in some dimension.
    fn assume(&mut self, goal: Goal<'s>) -> Metered<bool> {
        match goal {
            (&Formula::Atom { dimension, atom, holds }, wanted) => {
                self.assert(dimension, (atom, holds == wanted))
            }
            (Formula::All(_), true) | (Formula::Any(_), false) => {
                for part in options(goal) {
                    if !self.assume(part)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Formula::All(parts) | Formula::Any(parts), _) => {
                self.choices.push((goal, false));
                self.trail.push(Undo::Choice);
                Ok(!parts.is_empty())
            }
        }
    }

    fn assert(&mut self, dimension: DimensionId, literal: Literal<'s>) -> Metered<bool> {
        self.literals[dimension].push(literal);
        self.trail.push(Undo::Literal(dimension));
        if self.chooser.truth(&self.model.0[dimension], literal)? == Truth::Yes {
            return Ok(true);
        }
        let Some(chosen) = self.chooser.choose(dimension, &self.literals[dimension])? else {
            return Ok(false);
        };
        let before = std::mem::replace(&mut self.model.0[dimension], chosen);
        self.trail.push(Undo::Assignment(dimension, before));
        Ok(true)
    }

    fn undo_to(&mut self, mark: usize) {
        for step in self.trail.drain(mark..).rev() {
            match step {
                Undo::Literal(dimension) => drop(self.literals[dimension].pop()),
                Undo::Assignment(dimension, before) => self.model.0[dimension] = before,
                Undo::Choice => drop(self.choices.pop()),
                Undo::Made(choice) => self.choices[choice].1 = false,
            }
        }
    }

    fn holds(&self, goal: Goal<'s>) -> Metered<bool> {
        let needs_all = match goal {
            (&Formula::Atom { dimension, atom, holds }, wanted) => {
                return Ok(self
                    .chooser
                    .truth(&self.model.0[dimension], (atom, holds == wanted))?
                    == Truth::Yes);
            }
            (Formula::All(_), wanted) => wanted,
            (Formula::Any(_), wanted) => !wanted,
        };
        for part in options(goal) {
            if self.holds(part)? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all)
    }

    /// The options that do not fail at once, up to `enough` of them.
    fn open_options(&mut self, goal: Goal<'s>, enough: usize) -> Metered<Vec<Goal<'s>>> {
        let mut open = Vec::new();
        for option in options(goal) {
            let mark = self.trail.len();
            if self.assume(option)? {
                open.push(option);
            }
            self.undo_to(mark);
            if open.len() == enough {
                break;
            }
        }
        Ok(open)
    }

    /// How much `goal` adds to dimensions that are constrained already. One text that must match
    /// many wildcard patterns is costly to find, so options that ask for that are tried last.
    fn strain(&self, goal: Goal<'s>) -> usize {
        match goal {
            (&Formula::Atom { dimension, atom: Atom::Value { set, inside }, holds }, wanted) => {
                let has_wildcard =
                    set.iter().filter_map(Matcher::pattern).any(|own| !own.is_literal());
                let must_match = inside == (holds == wanted);
                if has_wildcard && must_match { self.literals[dimension].len() } else { 0 }
            }
            (Formula::Atom { .. }, _) => 0,
            (Formula::All(_) | Formula::Any(_), _) => {
                options(goal).map(|part| self.strain(part)).sum()
            }
        }
    }

    fn make(&mut self, choice: usize) {
        self.choices[choice].1 = true;
        self.trail.push(Undo::Made(choice));
    }

    /// Mends the candidate until it breaks no goal, or says why that cannot be done.
    fn complete(&mut self, depth: usize) -> Metered<Option<Conflict>> {
        if depth > MAX_DEPTH {
            return Err(Exhausted);
        }
        let mut forced: Vec<(Goal<'s>, Goal<'s>)> = Vec::new();
        let Conflict(mut blame) = 'propagate: loop {
            let forced_before = forced.len();
            let mut tightest: Option<(usize, Vec<Goal<'s>>)> = None;
            for choice in 0..self.choices.len() {
                let (goal, made) = self.choices[choice];
                if made || self.holds(goal)? {
                    continue;
                }
                let to_beat = tightest.as_ref().map_or(usize::MAX, |(_, open)| open.len());
                let open = self.open_options(goal, to_beat)?;
                match open[..] {
                    [] => break 'propagate Conflict(goal.0.dimensions()),
                    [only] => {
                        self.make(choice);
                        self.assume(only)?;
                        forced.push((only, goal));
                    }
                    _ if open.len() < to_beat => tightest = Some((choice, open)),
                    _ => {}
                }
            }
            if forced.len() == forced_before {
                let Some((choice, mut open)) = tightest else { return Ok(None) };
                open.sort_by_cached_key(|&option| self.strain(option));
                let Some(conflict) = self.branch(choice, &open, depth)? else { return Ok(None) };
                break conflict;
            }
        };
        for (option, goal) in forced.iter().rev() {
            if option.0.dimensions() & blame != 0 {
                blame |= goal.0.dimensions();
            }
        }
        Ok(Some(Conflict(blame)))
    }

    fn branch(
        &mut self,
        choice: usize,
        open: &[Goal<'s>],
        depth: usize,
    ) -> Metered<Option<Conflict>> {
        let own = self.choices[choice].0.0.dimensions();
        let mut blame = own;
        self.make(choice);
        for &(option, wanted) in open {
            let mark = self.trail.len();
            if self.assume((option, wanted))? {
                match self.complete(depth + 1)? {
                    None => return Ok(None),
                    // This choice had no part in the dead end, so its other options lead there too.
                    Some(Conflict(bits)) if bits & own == 0 => return Ok(Some(Conflict(bits))),
                    Some(Conflict(bits)) => blame |= bits,
                }
            }
            self.undo_to(mark);
            // Under a strict reading, a formula that does not hold need not fail.
            if !self.chooser.reading.is_strict && !self.assume((option, !wanted))? {
                break;
            }
        }
        Ok(Some(Conflict(blame)))
    }
}
