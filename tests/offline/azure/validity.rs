//! Properties of the wrong type, and other differences that the rules alone do not show.

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::{Room, Run};

fn diff(first: &Value, second: &Value) -> Run {
    let room = Room::new();
    room.write("a.json", first);
    room.write("b.json", second);
    room.json("diff a.json b.json")
}

fn status(first: &Value, second: &Value) -> Value {
    diff(first, second).findings()[0]["status"].clone()
}

#[test]
fn a_property_of_the_wrong_type_is_an_error_and_never_absent() {
    let assignment = assigned(SUBSCRIPTION, &denial("", "ip"));
    let definition = denial(SUBSCRIPTION, "ip");
    let waiver = exemption(SUBSCRIPTION, "e", &assignment);
    let selectors = json!([{ "selectors": [{ "kind": "resourceLocation", "in": "a" }] }]);
    for (object, name, value, message) in [
        (&assignment, "notScopes", json!(SUBSCRIPTION), "notScopes has a type"),
        (&assignment, "enforcementMode", json!(false), "enforcementMode has a type"),
        (&assignment, "parameters", json!({ "effect": "Audit" }), "parameters.effect has a type"),
        (&assignment, "overrides", json!({ "value": "Disabled" }), "overrides has a type"),
        (&assignment, "resourceSelectors", selectors, "resourceSelectors.*.selectors.*.in has"),
        (&assignment, "parameters", json!({ "effect": "@{value=Audit}" }), "-Depth 100"),
        (&assignment, "policyDefinitionId", Value::Null, "has no policyDefinitionId"),
        (&definition, "mode", json!("Indexed "), "unknown mode"),
        (&waiver, "expiresOn", json!(1), "expiresOn has a type"),
        (&waiver, "policyDefinitionReferenceIds", json!("a"), "ReferenceIds has a type"),
    ] {
        let mut wrong = object.clone();
        wrong["type"] = json!("Microsoft.Authorization/any");
        wrong["properties"][name] = value;
        diff(object, &wrong).exits(2).says("b.json: ").says(message);
    }
}

#[test]
fn a_parameter_counts_in_an_expression_that_cannot_be_read() {
    let definition = |default: &str| {
        json!({
            "parameters": { "p": { "defaultValue": default } },
            "policyRule": {
                "if": { "field": "name", "equals": "[concat(parameters('p'), \"x\")]" },
                "then": { "effect": "deny" },
            },
        })
    };
    assert_eq!(status(&definition("a"), &definition("a")), "equivalent");
    assert_eq!(status(&definition("a"), &definition("b")), "undecided");
}

#[test]
fn a_stronger_effect_does_not_hide_what_a_kubernetes_rule_leaves_out() {
    let definition = |effect: &str, excluded: &str| {
        let mut rule = rule("x/cluster", effect);
        rule["then"]["details"] = json!({ "excludedNamespaces": [excluded] });
        json!({ "mode": "Microsoft.Kubernetes.Data", "policyRule": rule })
    };
    assert_eq!(status(&definition("audit", "a"), &definition("deny", "a")), "narrower");
    assert_eq!(status(&definition("audit", "a"), &definition("deny", "b")), "undecided");
}

#[test]
fn the_text_of_a_grants_condition_counts() {
    let grant = |condition: &str| {
        let mut grant = granted(MONITORING_CONTRIBUTOR);
        grant["properties"]["condition"] = json!(condition);
        grant
    };
    assert_eq!(status(&grant("a"), &grant("b")), "changed");
    assert_eq!(status(&grant("(not kept)"), &grant("b")), "equivalent");
}

#[test]
fn a_move_under_an_exemption_is_not_narrower() {
    let shared = assigned(&group("top"), &denial("", "ip"));
    let estate = |parent: &str, has_exemption: bool| {
        let mut objects = vec![
            placed_group("a", Some("top")),
            placed_group("b", Some("top")),
            placed_subscription(parent),
            shared.clone(),
            assigned(&group("b"), &denial("", "disk")),
        ];
        if has_exemption {
            objects.push(exemption(&group("b"), "e", &shared));
        }
        json!(objects)
    };
    for (has_exemption, expected) in [(false, "narrower"), (true, "undecided")] {
        let run = diff(&estate("a", has_exemption), &estate("b", has_exemption));
        assert_eq!(run.finding("azure-hierarchy", SUBSCRIPTION)["status"], expected);
    }
}
