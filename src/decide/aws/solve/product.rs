//! The exact fallback for texts: a lazy product of the patterns' automata.
//!
//! A wanted pattern is at one position at a time; unwanted ones are at all they could be. A letter
//! that no pattern names avoids at least as much as any other, so only that letter, the colon and
//! the letters that wanted patterns ask for are ever tried.

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::{Matcher, Token, fold_char};

/// Patterns laid end to end. `None` follows each one, and a position there has matched.
#[derive(Default)]
struct Automata {
    tokens: Vec<Option<(Token, bool)>>,
    starts: Vec<u32>,
}

impl Automata {
    fn new(entries: &[&Matcher]) -> Self {
        let mut automata = Self::default();
        for (pattern, folded) in entries.iter().filter_map(|entry| entry.template()) {
            automata.starts.push(automata.tokens.len() as u32);
            automata.tokens.extend(pattern.tokens().into_iter().map(|token| Some((token, folded))));
            automata.tokens.push(None);
        }
        automata
    }

    fn token(&self, at: u32) -> Option<Token> {
        self.tokens[at as usize].map(|(token, _)| token)
    }

    fn is_star(&self, at: u32) -> bool {
        matches!(self.token(at), Some(Token::Star { .. }))
    }

    fn step(&self, at: u32, letter: char) -> Option<u32> {
        match self.tokens[at as usize]? {
            (Token::Char(own), folded) => {
                (own == if folded { fold_char(letter) } else { letter }).then_some(at + 1)
            }
            (Token::One { colon }, _) => (colon || letter != ':').then_some(at + 1),
            (Token::Star { colon }, _) => (colon || letter != ':').then_some(at),
        }
    }

    /// Adds the positions behind stars. `None` if a pattern now matches whatever follows.
    fn close(&self, positions: impl Iterator<Item = u32>) -> Option<Vec<u32>> {
        let mut closed = Vec::new();
        for mut at in positions {
            closed.push(at);
            while let Some(Token::Star { colon }) = self.token(at) {
                at += 1;
                if colon && self.token(at).is_none() {
                    return None;
                }
                closed.push(at);
            }
        }
        closed.sort_unstable();
        closed.dedup();
        Some(closed)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    wanted: Vec<u32>,
    unwanted: Vec<u32>,
}

/// A shortest text that all of `wanted` accept and none of `unwanted`.
pub fn find(
    wanted: &[&Matcher],
    unwanted: &[&Matcher],
    budget: &Budget,
) -> Metered<Option<String>> {
    let (wanted, unwanted) = (Automata::new(wanted), Automata::new(unwanted));
    budget.spend(40 + wanted.tokens.len() + unwanted.tokens.len())?;
    let fresh = unused_letter(&unwanted);
    let Some(first) = unwanted.close(unwanted.starts.iter().copied()) else { return Ok(None) };
    let mut queue =
        VecDeque::from([(State { wanted: wanted.starts.clone(), unwanted: first }, None)]);
    let mut seen = HashSet::default();
    // Each letter read, and the one before it.
    let mut letters: Vec<(char, Option<usize>)> = Vec::new();
    while let Some((state, last_letter)) = queue.pop_front() {
        if !seen.insert(state.clone()) {
            continue;
        }
        let size = 16 + state.wanted.len() + state.unwanted.len();
        let finished = state.wanted.iter().all(|&at| wanted.token(at).is_none());
        if finished && state.unwanted.iter().all(|&at| unwanted.token(at).is_some()) {
            let path = std::iter::successors(last_letter, |&index: &usize| letters[index].1);
            let backwards: Vec<_> = path.map(|index| letters[index].0).collect();
            return Ok(Some(backwards.iter().rev().collect()));
        }
        for index in (0..state.wanted.len()).filter(|&index| wanted.is_star(state.wanted[index])) {
            budget.spend(size)?;
            let mut skipped = state.clone();
            skipped.wanted[index] += 1;
            queue.push_front((skipped, last_letter));
        }
        for letter in letters_to_try(&wanted, &state.wanted, fresh) {
            budget.spend(size)?;
            let next = state.wanted.iter().map(|&at| wanted.step(at, letter)).collect();
            let alive = state.unwanted.iter().filter_map(|&at| unwanted.step(at, letter));
            if let Some(wanted) = next
                && let Some(unwanted) = unwanted.close(alive)
            {
                letters.push((letter, last_letter));
                queue.push_back((State { wanted, unwanted }, Some(letters.len() - 1)));
            }
        }
    }
    Ok(None)
}

fn letters_to_try(wanted: &Automata, positions: &[u32], fresh: char) -> Vec<char> {
    let asked = positions.iter().find_map(|&at| match wanted.tokens[at as usize] {
        Some((Token::Char(letter), folded)) => Some((letter, folded)),
        _ => None,
    });
    match asked {
        None => vec![fresh, ':'],
        Some((letter, false)) => vec![letter],
        Some((letter, true)) => {
            std::iter::once(letter).chain(letter.to_uppercase().take(1)).collect()
        }
    }
}

fn unused_letter(unwanted: &Automata) -> char {
    let used = unwanted.tokens.iter().filter_map(|token| match token {
        Some((Token::Char(letter), _)) => Some(fold_char(*letter)),
        _ => None,
    });
    let used: HashSet<char> = used.collect();
    let mut candidates = "xqzjkwy7890_".chars().chain('à'..=char::MAX);
    candidates
        .find(|letter| fold_char(*letter) == *letter && !used.contains(letter))
        .unwrap_or(char::MAX)
}
