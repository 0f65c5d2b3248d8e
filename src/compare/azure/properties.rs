//! Seeded property tests: rule verdicts against brute force, through an evaluator of the JSON itself.

use fastrand::Rng;
use serde_json::{Value, json};

use super::meaning::Versions;
use crate::finding::Status;
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::Object;

/// These tell apart all tests that `condition` makes of each field.
const NAMES: [&str; 14] =
    ["a", "A", "b", "ab", "aB", "Ab", "a1", "A1", "az", "Az", "abz", "zb", "z", "bz"];
const KINDS: [Option<&str>; 4] = [None, Some("a"), Some("b"), Some("z")];

fn condition(rng: &mut Rng, depth: usize) -> Value {
    let leaves = [
        ("name", "equals", json!("A")),
        ("name", "notEquals", json!("ab")),
        ("name", "like", json!("a*")),
        ("name", "notLike", json!("*b")),
        ("name", "match", json!("a#")),
        ("name", "match", json!("a?")),
        ("name", "contains", json!("b")),
        ("name", "in", json!(["a", "b"])),
        ("kind", "equals", json!("a")),
        ("kind", "notIn", json!(["a", "b"])),
        ("kind", "exists", json!("true")),
        ("kind", "exists", json!(false)),
        ("x/list[*]", "equals", json!("a")),
        ("x/list[*]", "notEquals", json!("a")),
        ("x/list[*]", "in", json!(["a", "b"])),
    ];
    match rng.usize(..if depth == 0 { 5 } else { 10 }) {
        0 => {
            json!({
                "count": { "field": "x/other[*]" },
                ["greater", "lessOrEquals", "equals", "notEquals"][rng.usize(..4)]: rng.usize(..3),
            })
        }
        1..5 => {
            let (field, operator, value) = &leaves[rng.usize(..leaves.len())];
            json!({ "field": field, *operator: value })
        }
        5 => json!({ "not": condition(rng, depth - 1) }),
        choice => {
            json!({
                ["allOf", "anyOf"][choice % 2]: [condition(rng, depth - 1), condition(rng, depth - 1)],
            })
        }
    }
}

fn holds(condition: &Value, resource: &Value) -> bool {
    let (operator, operand) = condition.as_object().unwrap().iter().next_back().unwrap();
    let passes = |value: &Value| {
        let (exact, text) = (value.as_str(), value.as_str().map(str::to_lowercase));
        let is = |operand: &Value| text == Some(operand.as_str().unwrap().to_lowercase());
        let name = operator.to_lowercase();
        let positive = match (name.trim_start_matches("not"), operand.as_str()) {
            ("equals", _) => is(operand),
            ("in", _) => operand.as_array().unwrap().iter().any(is),
            ("exists", _) => exact.is_some() == (operand == "true"),
            ("like", Some("a*")) => text.unwrap().starts_with('a'),
            ("like", _) => text.unwrap().ends_with('b'),
            ("contains", _) => text.unwrap().contains('b'),
            (_, pattern) => {
                matches!(exact.unwrap().as_bytes(), [b'a', last] if last.is_ascii_digit() == (pattern == Some("a#")))
            }
        };
        positive != name.starts_with("not")
    };
    let parts = || operand.as_array().unwrap().iter().map(|part| holds(part, resource));
    match (operator.as_str(), condition["field"].as_str().map(|field| &resource[field])) {
        ("allOf", _) => parts().all(|holds| holds),
        ("anyOf", _) => parts().any(|holds| holds),
        ("not", _) => !holds(operand, resource),
        ("greater", _) => resource["count"].as_u64() > operand.as_u64(),
        ("lessOrEquals", _) => resource["count"].as_u64() <= operand.as_u64(),
        (_, None) => (resource["count"] == *operand) == (operator == "equals"),
        (_, Some(Value::Array(elements))) => elements.iter().all(passes),
        (_, Some(value)) => passes(value),
    }
}

#[test]
fn verdicts_equal_brute_force() {
    let lists = (0..8).map(|chosen: usize| {
        ["a", "b", "z"]
            .into_iter()
            .enumerate()
            .filter(|(bit, _)| chosen >> bit & 1 == 1)
            .map(|(_, value)| value)
            .collect::<Vec<_>>()
    });
    let mut resources = Vec::new();
    for list in lists {
        for (name, kind, count) in NAMES.iter().flat_map(|name| {
            KINDS.iter().flat_map(move |kind| (0..4).map(move |count| (name, kind, count)))
        }) {
            resources
                .push(json!({ "name": name, "kind": kind, "x/list[*]": list, "count": count }));
        }
    }
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let first = condition(&mut rng, 2);
        let second = if rng.bool() {
            json!({ ["allOf", "anyOf"][rng.usize(..2)]: [first, condition(&mut rng, 1)] })
        } else {
            condition(&mut rng, 2)
        };
        let sides = [first, second].map(|condition| (condition, rng.usize(..8).min(2)));
        let (mut weaker, mut stricter) = (false, false);
        for resource in &resources {
            let [old, new] = sides
                .each_ref()
                .map(|(condition, rank)| if holds(condition, resource) { *rank } else { 0 });
            (weaker, stricter) = (weaker || new < old, stricter || new > old);
        }
        let objects = sides.each_ref().map(|(condition, rank)| {
            Object::read(json!({
                "if": condition,
                "then": { "effect": (["Disabled", "Audit", "Deny"][*rank]) },
            }))
        });
        let pair = Versions {
            objects: objects.each_ref().map(Option::as_ref),
            libraries: [&|_, _| None, &|_, _| None],
            hierarchy: &AzureInventory::default(),
            now: 0,
        };
        let expected = match (weaker, stricter) {
            (false, false) => Status::Equivalent,
            (false, true) => Status::Narrower,
            (true, false) => Status::Wider,
            (true, true) => Status::Incomparable,
        };
        assert_eq!(pair.decide().unwrap().status(), expected, "seed {seed}: {sides:?}");
        seen.insert(expected);
    }
    assert_eq!(seen.len(), 4);
}
