//! The order in which to attach and detach the policies of one root, OU or account.

/// What a policy does. One whose text is not known counts as a guardrail that allows nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub allows: bool,
    pub denies: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// An index into the policies to attach.
    Attach(usize),
    /// An index into the policies to detach.
    Detach(usize),
}

/// The level never has fewer than one policy or more than `quota`. An Allow stays in force wherever
/// some order can keep one, and an old guardrail goes only when nothing else makes room.
/// `None` if no order keeps to the limits.
pub fn moves(
    staying: &[Effects],
    attach: &[Effects],
    detach: &[Effects],
    quota: usize,
) -> Option<Vec<Move>> {
    let (mut pending, mut leaving): (Vec<_>, Vec<_>) =
        ((0..attach.len()).collect(), (0..detach.len()).collect());
    let mut held = staying.len() + detach.len();
    let mut has_lasting_allow = staying.iter().any(|policy| policy.allows);
    let mut moves = Vec::new();
    while !(pending.is_empty() && leaving.is_empty()) {
        let leaving_allows =
            leaving.iter().filter(|&&index| detach[index].allows).collect::<Vec<_>>();
        // Guardrails come first, unless an Allow is what makes room, or this is its last chance.
        let needs_allow = !has_lasting_allow
            && match leaving_allows[..] {
                [] => true,
                [&only] => !detach[only].denies || (leaving.len() == 1 && held + 1 == quota),
                _ => false,
            };
        let urgency = |&index: &usize| {
            (needs_allow && !attach[index].allows, !attach[index].denies, !attach[index].allows)
        };
        if held < quota
            && let Some(place) = (0..pending.len()).min_by_key(|&place| urgency(&pending[place]))
        {
            has_lasting_allow |= attach[pending[place]].allows;
            moves.push(Move::Attach(pending.remove(place)));
            held += 1;
            continue;
        }
        let allows_leaving = leaving_allows.len();
        let cost = |&index: &usize| {
            (
                detach[index].allows && !has_lasting_allow && allows_leaving == 1,
                detach[index].denies,
            )
        };
        if held <= 1 {
            return None;
        }
        let place = (0..leaving.len()).min_by_key(|&place| cost(&leaving[place]))?;
        moves.push(Move::Detach(leaving.remove(place)));
        held -= 1;
    }
    Some(moves)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Level {
        staying: Vec<Effects>,
        attach: Vec<Effects>,
        detach: Vec<Effects>,
        quota: usize,
    }

    impl Level {
        /// Whether the order keeps to the limits; if so, whether it keeps an Allow throughout, and
        /// whether every old guardrail outlasts the attaching of every new one.
        fn judge(&self, moves: &[Move]) -> Option<(bool, bool)> {
            let mut held: Vec<_> = self.staying.iter().map(|&effects| (None, effects)).collect();
            held.extend(
                self.detach.iter().enumerate().map(|(index, &effects)| (Some(index), effects)),
            );
            let (mut keeps_allow, mut keeps_guardrails, mut has_gap) = (true, true, false);
            for &step in moves {
                match step {
                    Move::Attach(index) => {
                        keeps_guardrails &= !(has_gap && self.attach[index].denies);
                        held.push((None, self.attach[index]));
                    }
                    Move::Detach(index) => {
                        has_gap |= self.detach[index].denies;
                        held.retain(|(own, _)| *own != Some(index));
                    }
                }
                if !(1..=self.quota).contains(&held.len()) {
                    return None;
                }
                keeps_allow &= held.iter().any(|(_, effects)| effects.allows);
            }
            Some((keeps_allow, keeps_guardrails))
        }

        fn best(&self, done: &mut Vec<Move>, left: &[Move]) -> Option<(bool, bool)> {
            let verdict = self.judge(done)?;
            let each = (0..left.len()).map(|next| {
                done.push(left[next]);
                let best = self.best(done, &[&left[..next], &left[next + 1..]].concat());
                done.pop();
                best
            });
            if left.is_empty() { Some(verdict) } else { each.max().flatten() }
        }
    }

    #[test]
    fn no_order_does_better() {
        let mut rng = fastrand::Rng::with_seed(7);
        for round in 0..4000 {
            let quota = rng.usize(1..=5);
            let mut policies = |number: usize| -> Vec<_> {
                (0..number)
                    .map(|_| {
                        [(true, false), (false, true), (false, true), (true, true)][rng.usize(..4)]
                    })
                    .map(|(allows, denies)| Effects { allows, denies })
                    .collect()
            };
            let mut sizes = fastrand::Rng::with_seed(round);
            let staying = policies(sizes.usize(..quota));
            let room = (quota - staying.len()).min(3);
            let level = Level {
                attach: policies(sizes.usize(..=room)),
                detach: policies(sizes.usize(..=room)),
                staying,
                quota,
            };

            let has_allow =
                |more: &[Effects]| level.staying.iter().chain(more).any(|effects| effects.allows);
            let all: Vec<_> = (0..level.attach.len())
                .map(Move::Attach)
                .chain((0..level.detach.len()).map(Move::Detach))
                .collect();
            let ours = moves(&level.staying, &level.attach, &level.detach, quota);
            assert!(ours.as_ref().is_none_or(
                |ours| ours.len() == all.len() && all.iter().all(|step| ours.contains(step))
            ));
            let (ours, best) = (
                ours.map(|ours| level.judge(&ours).expect("it keeps to the limits")),
                level.best(&mut Vec::new(), &all),
            );
            let facts = (&level.staying, &level.attach, &level.detach, quota);
            assert_eq!(ours.is_some(), best.is_some(), "{facts:?}");
            if has_allow(&level.attach) && has_allow(&level.detach) {
                assert_eq!(ours, best, "{facts:?}");
            }
        }
    }

    #[test]
    fn swaps_a_full_set() {
        let set: Vec<_> =
            (0..10).map(|index| Effects { allows: index == 4, denies: index != 4 }).collect();
        let level = Level { staying: Vec::new(), attach: set.clone(), detach: set, quota: 10 };
        let moves = moves(&[], &level.attach, &level.detach, 10).unwrap();
        assert_eq!(
            (moves.len(), level.judge(&moves).map(|(keeps_allow, _)| keeps_allow)),
            (20, Some(true))
        );
    }
}
