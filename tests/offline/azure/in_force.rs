//! The governance in force: the tree, scopes, exemptions, versions and reference ids.

use serde_json::{Value, json};

use crate::support::azure_estate::*;
use crate::support::plans::{Change, judge, kept};
use crate::support::{Room, Run};

fn diff(first: Value, second: Value, definitions: Value) -> Run {
    let room = Room::new();
    room.write("a.json", first);
    room.write("b.json", second);
    room.write("definitions/all.json", definitions);
    room.json("diff a.json b.json --definitions definitions")
}

fn status(run: Run) -> Value {
    run.findings()[0]["status"].take()
}

fn with(mut object: Value, property: &str, value: Value) -> Value {
    object["properties"][property] = value;
    object
}

#[test]
fn a_moved_subscription_is_judged_by_what_it_inherits() {
    let [ip, disk] = ["ip", "disk"].map(|name| denial(&group("top"), name));
    let tenant = |parent: &str| {
        let groups =
            ["corp", "twin", "online", "sandbox"].map(|name| placed_group(name, Some("top")));
        let assignments = [
            assigned(&group("corp"), &ip),
            assigned(&group("twin"), &ip),
            assigned(&group("online"), &disk),
        ];
        json!(
            [&groups[..], &assignments, &[ip.clone(), disk.clone(), placed_subscription(parent)]]
                .concat()
        )
    };
    for (from, to, expected) in [
        ("corp", "sandbox", "wider"),
        ("sandbox", "corp", "narrower"),
        ("corp", "online", "incomparable"),
        ("corp", "twin", "changed"),
    ] {
        let run = diff(tenant(from), tenant(to), json!([])).exits(1);
        assert_eq!(run.verdicts().len(), 1);
        assert_eq!(
            run.finding("azure-hierarchy", SUBSCRIPTION)["status"],
            expected,
            "{from} to {to}"
        );
    }
    diff(tenant("corp"), tenant("sandbox"), json!([])).says("no longer inherits 1 assignment: ip");
    diff(tenant("corp"), tenant("corp"), json!([])).exits(0);
}

#[test]
fn a_plan_judges_a_move_where_it_holds_the_assignments() {
    let managed = |name: &str| json!({ "id": group(name), "name": name, "parent_management_group_id": group("top") });
    let placed = |parent: &str| json!({ "type": "Microsoft.Management/managementGroups/subscriptions@2023-04-01", "name": "s", "parent_id": group(parent) });
    let plan = |from: &str, to: &str| -> Vec<Change> {
        let assignment = json!({ "name": "ip", "management_group_id": group("corp"), "policy_definition_id": id("", "policyDefinitions", "ip") });
        vec![
            kept("azurerm_management_group.corp", managed("corp")),
            kept("azurerm_management_group.sandbox", managed("sandbox")),
            kept("azurerm_management_group_policy_assignment.ip", assignment),
            ("azapi_resource.place", placed(from), placed(to)),
        ]
    };
    judge(&Room::new(), &plan("corp", "sandbox"), "").finds(&["azure-hierarchy s wider"]).exits(1);
    judge(&Room::new(), &plan("sandbox", "corp"), "")
        .finds(&["azure-hierarchy s narrower"])
        .exits(0);
    let from_elsewhere = judge(&Room::new(), &plan("unmanaged", "corp"), "").exits(1);
    assert_eq!(from_elsewhere.finding("azapi_resource", "place")["status"], "unchecked");
}

#[test]
fn the_scope_of_two_files_has_a_direction_where_their_nesting_is_known() {
    let definition = denial("", "ip");
    let team = format!("{SUBSCRIPTION}/resourceGroups/team");
    let tree = json!([definition, placed_subscription("corp")]);
    let moved = |from: &str, to: &str, definitions: &Value| {
        status(diff(assigned(from, &definition), assigned(to, &definition), definitions.clone()))
    };
    assert_eq!(moved(SUBSCRIPTION, &team, &tree), "wider");
    assert_eq!(moved(&team, SUBSCRIPTION, &tree), "narrower");
    assert_eq!(moved(&group("corp"), SUBSCRIPTION, &tree), "wider");
    assert_eq!(moved(&group("corp"), SUBSCRIPTION, &json!([definition])), "undecided");
    let assignment = assigned(SUBSCRIPTION, &definition);
    let [narrow, wide] = [&team, SUBSCRIPTION].map(|scope| exemption(scope, "e", &assignment));
    assert_eq!(status(diff(narrow, wide, json!([]))), "wider");
}

#[test]
fn only_a_current_exemption_of_a_declared_assignment_is_owned() {
    let [own, other] = ["own", "other"].map(|name| assigned(SUBSCRIPTION, &denial("", name)));
    let expired = with(exemption(SUBSCRIPTION, "expired", &own), "expiresOn", json!("2001-01-01"));
    let room = Room::new();
    room.write("declared.json", &own);
    room.write(
        "live.json",
        json!([
            own,
            other,
            expired,
            exemption(SUBSCRIPTION, "ours", &own),
            exemption(SUBSCRIPTION, "theirs", &other)
        ]),
    );
    for flags in ["", "--target own"] {
        room.json(&format!("check declared.json --against live.json {flags}"))
            .finds(&["azure-exemption ours unmanaged"]);
    }
}

#[test]
fn a_version_pin_counts_on_custom_definitions_and_in_overrides() {
    let current = with(denial(SUBSCRIPTION, "d"), "version", json!("1.1.0"));
    let older = json!({
        "id": format!("{}/versions/1.0.0", current["id"].as_str().unwrap()),
        "properties": { "version": "1.0.0", "policyRule": rule("x/d", "audit") },
    });
    let following = with(assigned(SUBSCRIPTION, &current), "definitionVersion", json!("1.*.*"));
    let pinned = with(following.clone(), "definitionVersion", json!("1.0.*"));
    let overridden = with(
        following.clone(),
        "overrides",
        json!([{ "kind": "policyVersion", "value": "1.0.*" }]),
    );
    for second in [pinned, overridden] {
        assert_eq!(
            status(diff(following.clone(), second.clone(), json!([current, older]))),
            "wider"
        );
        assert_eq!(status(diff(following.clone(), second, json!([current]))), "changed");
    }
}

#[test]
fn a_reference_id_that_was_given_must_keep_its_member() {
    let initiative = |ids: [&str; 2]| {
        let members = ids.iter().zip(["a", "b"]).map(|(reference, name)| {
            json!({ "policyDefinitionReferenceId": reference, "policyDefinitionId": id("", "policyDefinitions", name) })
        });
        json!({ "properties": { "policyDefinitions": members.collect::<Value>() } })
    };
    for (first, second, expected) in [
        (["x", "y"], ["y", "x"], "changed"),
        (["x", "y"], ["z", "y"], "changed"),
        (["x", "y"], ["", "y"], "changed"),
        (["x", "y"], ["X", "y"], "equivalent"),
        (["", "y"], ["8962248013108632307", "y"], "equivalent"),
        (["8962248013108632307", "y"], ["", "y"], "equivalent"),
    ] {
        assert_eq!(
            status(diff(initiative(first), initiative(second), json!([]))),
            expected,
            "{second:?}"
        );
    }
}

#[test]
fn an_override_counts_even_where_no_source_holds_the_initiative() {
    let plain = assigned(SUBSCRIPTION, &json!({ "id": id("", "policySetDefinitions", "unread") }));
    let selectors = json!([{ "kind": "policyDefinitionReferenceId", "in": ["tls"] }]);
    let disabled = with(
        plain.clone(),
        "overrides",
        json!([{ "kind": "policyEffect", "value": "disabled", "selectors": selectors }]),
    );
    assert_eq!(status(diff(plain, disabled, json!([]))), "wider");
}

#[test]
fn a_large_initiative_is_decided_whatever_its_assignment_changes() {
    let member = |number: usize| {
        let tests = (0..6).map(|field| json!({ "field": format!("x/f{}", (number + field) % 40), "like": format!("*{number}-{field}*") }));
        json!({ "id": id("", "policyDefinitions", &format!("d{number}")), "properties": { "policyRule": { "if": { "anyOf": tests.collect::<Value>() }, "then": { "effect": "deny" } } } })
    };
    let mut definitions: Vec<_> = (0..300).map(member).collect();
    let references: Value =
        definitions.iter().map(|one| json!({ "policyDefinitionId": one["id"] })).collect();
    let initiative = json!({ "id": id("", "policySetDefinitions", "large"), "properties": { "policyDefinitions": references } });
    let plain = assigned(SUBSCRIPTION, &initiative);
    definitions.push(initiative);
    for (property, value) in [
        ("enforcementMode", json!("DoNotEnforce")),
        ("notScopes", json!([format!("{SUBSCRIPTION}/resourceGroups/old")])),
        (
            "resourceSelectors",
            json!([{ "selectors": [{ "kind": "resourceLocation", "in": ["westeurope"] }] }]),
        ),
    ] {
        let changed = with(plain.clone(), property, value);
        assert_eq!(status(diff(plain.clone(), changed, json!(definitions))), "wider", "{property}");
    }
}

#[test]
fn the_fix_script_moves_groups_back_from_the_top_down() {
    let tree = |upper: &str, lower: &str| {
        let groups = [placed_group(upper, Some("top")), placed_group(lower, Some(upper))];
        json!([&groups[..], &[denial(&group("top"), "ip")]].concat())
    };
    let room = Room::new();
    room.write("declared.json", tree("z", "b"));
    room.write("live.json", tree("b", "z"));
    room.run("check declared.json --against live.json --fix-script fix.sh").exits(1);
    let script = room.read("fix.sh");
    let place = |name: &str| script.find(&format!("update --name '{name}'")).unwrap();
    assert!(place("z") < place("b"), "{script}");
}
