//! The solver against the plain evaluator, on millions of pairs.
//!
//! The evaluator's answers to all of a world's requests are worked out once for each policy, so a
//! pair costs little more than the solver's time. `POLDRIFT_WORLDS=250` gives ten million pairs.

use std::collections::BTreeMap;

use super::world::World;
use super::{expected, outcome, parse, scope, verdict};
use crate::policy::aws::{Layer, Ruleset};

const STATEMENTS: usize = 16;

#[test]
fn no_verdict_differs_from_the_plain_evaluators() {
    let (worlds, most_policies) = match std::env::var("POLDRIFT_WORLDS") {
        Ok(worlds) => (worlds.parse().unwrap(), 300),
        Err(_) => (6, 20),
    };
    let mut seen = BTreeMap::<_, usize>::new();
    for seed in 0..worlds {
        let mut world = World::new(1_000_000 + seed);
        world.is_one_service = seed % 10 != 1;
        let policies = if world.is_one_service { most_policies } else { most_policies / 10 };
        // Policies that share statements are often comparable, and unrelated ones hardly ever.
        let pool: Vec<_> = (0..STATEMENTS).map(|_| world.statement()).collect();
        let written: Vec<Vec<_>> = (0..policies)
            .map(|_| {
                let count = world.rng.usize(1..=4);
                (0..count).map(|_| pool[world.rng.usize(..STATEMENTS)].clone()).collect()
            })
            .collect();
        let parsed: Vec<_> = written.iter().map(|statements| parse(statements)).collect();
        let mut rulesets: Vec<_> = parsed.iter().map(Ruleset::of).collect();
        if !world.has_principals && !world.is_one_service {
            // Every fifth has the next one as its boundary, which bears on every action of AWS.
            for (ruleset, next) in rulesets.iter_mut().zip(&parsed[1..]).step_by(5) {
                ruleset.limits.push(Layer::new(&next.statements));
            }
        }
        let (requests, scope, grants_only) = (world.requests(), scope(), seed % 3 == 0);
        let answers = |ruleset| -> Vec<_> {
            requests.iter().map(|request| outcome(ruleset, request, &scope, grants_only)).collect()
        };
        let answers: Vec<_> = rulesets.iter().map(answers).collect();
        for old in 0..policies {
            for new in 0..old {
                let both = answers[old].iter().zip(&answers[new]);
                let (gains, loses) = both.fold((false, false), |(gains, loses), (old, new)| {
                    (gains | (new > old), loses | (new < old))
                });
                let status = verdict(&rulesets[old], &rulesets[new], grants_only);
                let facts = (seed, old, new, &written[old], &written[new]);
                assert_eq!(status, expected(gains, loses), "{facts:?}");
                *seen.entry(status).or_default() += 1;
            }
        }
        println!("{} pairs: {seen:?}", seen.values().sum::<usize>());
    }
    assert_eq!(seen.len(), 4);
}
