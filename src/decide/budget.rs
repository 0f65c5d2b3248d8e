//! A limit on work, counted in steps so that every machine gives the same answer.

use std::cell::Cell;

use crate::policy::aws::Matcher;

/// For the search in one direction, and again for the tags and witnesses.
const STEPS_PER_PHASE: u64 = 12_000_000;
/// One hard question may not starve the others, which may still yield a witness.
const STEPS_PER_QUESTION: u64 = STEPS_PER_PHASE / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

pub type Metered<T> = Result<T, Exhausted>;

#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<u64>,
    limit: Cell<u64>,
}

impl Budget {
    pub fn start_phase(&self) {
        self.spent.set(0);
        self.limit.set(STEPS_PER_PHASE);
    }

    pub fn question<T>(&self, ask: impl FnOnce() -> T) -> T {
        let phase_limit = self.limit.get();
        self.limit.set(phase_limit.min(self.spent.get() + STEPS_PER_QUESTION));
        let answer = ask();
        self.limit.set(phase_limit);
        answer
    }

    pub fn spend(&self, steps: usize) -> Metered<()> {
        self.spent.set(self.spent.get() + steps as u64);
        if self.spent.get() > self.limit.get() { Err(Exhausted) } else { Ok(()) }
    }

    /// Runs a match that counts the bytes it looks at.
    pub fn matching<T>(&self, run: impl FnOnce(&mut u64) -> T) -> Metered<T> {
        let mut bytes = 0;
        let result = run(&mut bytes);
        self.spend(1 + (bytes / 8) as usize).map(|()| result)
    }

    pub fn any_accepts<'m>(
        &self,
        set: impl IntoIterator<Item = &'m Matcher>,
        text: &str,
    ) -> Metered<bool> {
        self.any(set, |matcher, bytes| matcher.accepts_text(text, bytes))
    }

    pub fn any_includes<'m>(
        &self,
        set: impl IntoIterator<Item = &'m Matcher>,
        inner: &Matcher,
    ) -> Metered<bool> {
        self.any(set, |outer, bytes| outer.includes(inner, bytes))
    }

    fn any<'m>(
        &self,
        set: impl IntoIterator<Item = &'m Matcher>,
        test: impl Fn(&Matcher, &mut u64) -> bool,
    ) -> Metered<bool> {
        for matcher in set {
            if self.matching(|bytes| test(matcher, bytes))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
