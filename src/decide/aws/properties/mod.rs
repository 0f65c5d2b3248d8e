//! Seeded property tests: the comparator against brute force through the plain evaluator.

mod many_pairs;
mod world;

use fastrand::Rng;
use serde_json::{Value, json};

use self::world::{OWNER, World};
use super::{Options, decide};
use crate::policy::aws::{
    ContextValue, Key, Kind, Layer, Outcome, Policy, Principal, Request, Ruleset, Scope,
};
use crate::verdict::Status;

fn parse(statements: &[Value]) -> Policy {
    Policy::parse(&json!({ "Version": "2012-10-17", "Statement": statements }).to_string(), None)
        .unwrap()
}

fn scope() -> Scope {
    Scope::new(None::<Kind>, None, Some(OWNER))
}

fn outcome(policy: &Ruleset<'_>, request: &Request, scope: &Scope, grants_only: bool) -> Outcome {
    let (lowest, highest) = policy.evaluate(request, scope).into_inner();
    assert_eq!(lowest, highest, "{request:?}");
    if grants_only { lowest.max(Outcome::None) } else { lowest }
}

/// Also replays every witness.
fn verdict(first: &Ruleset<'_>, second: &Ruleset<'_>, grants_only: bool) -> Status {
    let scope = scope();
    let decision = decide(first, second, &scope, Options { grants_only, ..Options::default() });
    for (excess, lower, higher) in
        [(&decision.wider, first, second), (&decision.narrower, second, first)]
    {
        for proof in &excess.proofs {
            let [lower, higher] =
                [lower, higher].map(|side| outcome(side, &proof.request, &scope, grants_only));
            assert!(lower < higher, "{:?} does not replay", proof.request);
        }
    }
    decision.status()
}

fn expected(gains: bool, loses: bool) -> Status {
    match (gains, loses) {
        (false, false) => Status::Equivalent,
        (true, false) => Status::Wider,
        (false, true) => Status::Narrower,
        (true, true) => Status::Incomparable,
    }
}

fn rounds(usual: u64) -> u64 {
    std::env::var("POLDRIFT_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[test]
fn verdicts_equal_brute_force_and_mirror() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..rounds(60) {
        let mut world = World::new(seed);
        let first = world.statements();
        let second = world.edited(first.clone());
        let (grants_only, boundary) =
            (seed % 3 == 0, (seed % 5 == 0 && !world.has_principals).then(|| world.statements()));
        let (policies, bound) =
            ([&first, &second].map(|statements| parse(statements)), boundary.as_deref().map(parse));
        let [old, mut new] = policies.each_ref().map(Ruleset::of);
        new.limits.extend(bound.as_ref().map(|policy| Layer::new(&policy.statements)));
        let (scope, mut gains, mut loses) = (scope(), false, false);
        for request in world.requests() {
            let [old, new] = [&old, &new].map(|side| outcome(side, &request, &scope, grants_only));
            (gains, loses) = (gains || new > old, loses || new < old);
            if gains && loses {
                break;
            }
        }
        let facts = format!(
            "seed {seed}: {} against {} within {}",
            json!(first),
            json!(second),
            json!(boundary)
        );
        assert_eq!(verdict(&old, &new, grants_only), expected(gains, loses), "{facts}");
        assert_eq!(verdict(&new, &old, grants_only), expected(loses, gains), "{facts}");
        seen.insert(expected(gains, loses));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn several_limits_and_scoped_layers_equal_brute_force() {
    let queue = Scope::new(None, Some("arn:aws:sqs:r:111111111111:a"), None);
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..rounds(48) {
        let mut rng = Rng::with_seed(seed);
        let mut statement = || {
            let actions = ["*", "*", "sqs:*", "sqs:a", "x:a", "x:*"];
            let resources = ["*", "*", "arn:aws:sqs:r:111111111111:a", "arn:aws:x:::a"];
            json!({
                "Effect": if rng.usize(..5) == 0 { "Deny" } else { "Allow" },
                "Action": actions[rng.usize(..actions.len())],
                "Resource": resources[rng.usize(..resources.len())],
            })
        };
        let policies = [(); 5].map(|()| parse(&[statement(), statement()]));
        let mut layers = |count: usize| -> Vec<Layer<'_>> {
            let mut layer = || Layer {
                scope: if rng.usize(..3) == 0 { Some(&queue) } else { None },
                ..Layer::new(&policies[rng.usize(..policies.len())].statements)
            };
            (0..count).map(|_| layer()).collect()
        };
        let old = Ruleset { grants: layers(2), limits: layers(seed as usize % 4) };
        let new = Ruleset { grants: layers(2), limits: layers(seed as usize / 4 % 4) };
        let grants_only = seed % 3 == 0;
        let (mut gains, mut loses) = (false, false);
        for action in ["sqs:a", "sqs:z", "x:a", "x:z", "y:z"] {
            for resource in ["arn:aws:sqs:r:111111111111:a", "arn:aws:x:::a", "arn:aws:x:::z"] {
                let request = Request {
                    principal: Principal::Anyone,
                    action: action.to_owned(),
                    resource: resource.to_owned(),
                    context: Default::default(),
                };
                let [old, new] =
                    [&old, &new].map(|side| outcome(side, &request, &scope(), grants_only));
                (gains, loses) = (gains || new > old, loses || new < old);
            }
        }
        assert_eq!(verdict(&old, &new, grants_only), expected(gains, loses), "seed {seed}");
        seen.insert(expected(gains, loses));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn rewrites_are_equivalent() {
    for seed in 0..rounds(1000) {
        let mut world = World::new(seed);
        let written = world.statements();
        let respelled = world.respelled(&written);
        let [first, second] = [parse(&written), parse(&respelled)];
        assert_eq!(
            verdict(&Ruleset::of(&first), &Ruleset::of(&second), false),
            Status::Equivalent,
            "{} against {}",
            json!(written),
            json!(respelled)
        );
    }
}

#[test]
fn formatting_keeps_the_meaning_and_is_idempotent() {
    for seed in 0..rounds(500) {
        let mut world = World::new(seed);
        let written = world.statements();
        let text =
            json!({ "Version": "2012-10-17", "Statement": world.respelled(&written) }).to_string();
        let once = crate::policy::aws::format::canonical(&text).unwrap().to_string();
        assert_eq!(crate::policy::aws::format::canonical(&once).unwrap().to_string(), once);
        assert_eq!(
            Policy::parse(&once, None).unwrap().digest(),
            Policy::parse(&text, None).unwrap().digest(),
            "{text}"
        );
    }
}

/// Few requests are tried, so brute force can only refute: what it finds must not be ruled out.
#[test]
fn no_difference_under_variables_is_proved_away() {
    const TEXTS: [&str; 9] = [
        "a",
        "a*",
        "${k:u}",
        "${k:u, 'a'}",
        "${k:u, 'b'}*",
        "${k:u}*",
        "${k:v}",
        "${k:u, 'a'}${k:v}",
        "${k:u, 'a'}${k:v, 'b'}",
    ];
    let values = [None, Some("a"), Some("b"), Some("ab"), Some("aa")];
    let mut requests = Vec::new();
    for resource in ["a", "b", "z", "aa", "ab", "ba", "bb", "abb"] {
        for (u, v) in values.iter().flat_map(|u| values.iter().map(move |v| (u, v))) {
            let context = [("k:u", u), ("k:v", v)].into_iter().filter_map(|(key, value)| {
                Some((Key::new(key), ContextValue::One((*value)?.to_owned())))
            });
            requests.push(Request {
                principal: Principal::Anyone,
                action: "x:a".to_owned(),
                resource: format!("arn:aws:x:::{resource}"),
                context: context.collect(),
            });
        }
    }
    let mut proved = 0;
    for seed in 0..rounds(300) {
        let mut rng = Rng::with_seed(seed);
        let mut statement = || {
            let [resource, value] = [(); 2].map(|()| TEXTS[rng.usize(..TEXTS.len())]);
            let key = ["k:u", "k:v"][rng.usize(..2)];
            let condition = match rng.usize(..5) {
                0 => json!({ "Null": { key: rng.bool() } }),
                1 => json!({ "StringLike": { key: value } }),
                2 => json!({ "StringNotLike": { key: value } }),
                _ => json!({}),
            };
            json!({
                "Effect": if rng.usize(..4) == 0 { "Deny" } else { "Allow" },
                "Action": "x:a",
                "Resource": format!("arn:aws:x:::{resource}"),
                "Condition": condition,
            })
        };
        let shared = statement();
        let written = [(); 2].map(|()| [shared.clone(), statement()]);
        let policies = written.each_ref().map(|statements| parse(statements));
        let ([old, new], scope) = (policies.each_ref().map(Ruleset::of), scope());
        if matches!(verdict(&old, &new, false), Status::Equivalent | Status::Narrower) {
            proved += 1;
            let gained = requests.iter().find(|request| {
                outcome(&new, request, &scope, false) > outcome(&old, request, &scope, false)
            });
            assert_eq!(gained, None, "seed {seed}: {}", json!(written));
        }
    }
    assert!(proved > 0);
}
