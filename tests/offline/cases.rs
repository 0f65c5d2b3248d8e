//! The model-labelled pairs of AWS policies, through `diff`, with every witness replayed by `eval`.

use serde_json::{Value, json};

use crate::support::{Room, fixture, policy, read_lines};

fn mirrored(status: &str) -> &str {
    match status {
        "wider" => "narrower",
        "narrower" => "wider",
        other => other,
    }
}

fn hold(case: &Value) -> Result<(), String> {
    let room = Room::new();
    room.write("a.json", &case["a"]);
    room.write("b.json", &case["b"]);
    let flags = ["kind", "resource", "account"]
        .map(|name| {
            case[name].as_str().map(|value| format!("--{name} '{value}'")).unwrap_or_default()
        })
        .join(" ");
    let expected = case["expect"].as_str().unwrap();
    for (first, second, expected) in [("a", "b", expected), ("b", "a", mirrored(expected))] {
        let run = room.json(&format!("diff {first}.json {second}.json {flags} --show-sensitive"));
        let finding = run.findings().remove(0);
        if finding["status"] != expected
            && !(finding["status"] == "undecided" && case["realistic"] == false)
        {
            return Err(format!(
                "{} ({first} to {second}): {}, not {expected}: {}",
                case["id"], finding["status"], finding["notes"]
            ));
        }
        run.exits((finding["status"] != "equivalent").into());
        for witness in finding["witnesses"].as_array().unwrap() {
            room.write("request.json", witness);
            for (file, side) in [(first, "from"), (second, "to")] {
                let outcome =
                    room.json(&format!("eval {file}.json --request request.json {flags}")).report();
                assert_eq!(outcome["outcome"], witness[side], "{}: {witness}", case["id"]);
            }
        }
    }
    Ok(())
}

fn hold_all(file: &str, number: usize) {
    let cases = read_lines(fixture(file));
    assert_eq!(cases.len(), number);
    assert_eq!(cases.iter().filter_map(|case| hold(case).err()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn pairs_from_bug_reports() {
    hold_all("cases/aws.jsonl", 156);
}

#[test]
fn pairs_that_defeat_a_simple_comparison() {
    hold_all("cases/aws-hard.jsonl", 9);
}

/// Eleven pigeons in ten holes: every request is denied, and no short proof shows it.
#[test]
fn a_pair_built_to_explode_is_undecided() {
    let key = |pigeon: usize, hole: usize| format!("aws:PrincipalTag/p{pigeon}h{hole}");
    let deny = |keys: Vec<String>, value: &str| {
        let tests: serde_json::Map<_, _> =
            keys.into_iter().map(|key| (key, json!(value))).collect();
        json!({ "Effect": "Deny", "Action": "*", "Resource": "*", "Condition": { "Null": tests } })
    };
    let homeless =
        (0..11).map(|pigeon| deny((0..10).map(|hole| key(pigeon, hole)).collect(), "true"));
    let crowded = (0..10).flat_map(|hole| {
        (0..11).flat_map(move |one| {
            (0..one).map(move |other| deny(vec![key(one, hole), key(other, hole)], "false"))
        })
    });
    let room = Room::new();
    room.write("a.json", crate::support::deny("*"));
    room.write("b.json", policy(homeless.chain(crowded).collect()));
    room.run("diff a.json b.json --fail-on wider").exits(1).says("UNDECIDED").says("budget");
}

#[test]
fn an_unknown_operator_is_undecided_unless_it_is_the_same_on_both_sides() {
    let room = Room::new();
    let with = |value: &str, actions: Value| {
        policy(
            json!([{ "Effect": "Allow", "Action": actions, "Resource": "*", "Condition": { "QuantumResembles": { "aws:x": value } } }]),
        )
    };
    room.write("a.json", with("one", json!(["s3:GetObject", "s3:ListBucket"])));
    room.write("b.json", with("one", json!(["s3:listbucket", "s3:GetObject"])));
    room.write("c.json", with("two", json!(["s3:GetObject", "s3:ListBucket"])));
    room.run("diff a.json b.json").exits(0);
    room.run("diff a.json c.json --fail-on public").exits(0);
    room.run("diff a.json c.json --fail-on broad-data")
        .exits(1)
        .says("UNDECIDED")
        .says("QuantumResembles");
}

#[test]
fn a_variables_default_counts_only_while_its_key_is_absent() {
    let read = |path: &str, condition: Value| {
        let resource = format!("arn:aws:s3:::b/{path}/*");
        json!({ "Effect": "Allow", "Action": "s3:GetObject", "Resource": resource, "Condition": condition })
    };
    let [bare, defaulted, other] = ["", ", 'x'", ", 'y'"].map(|default| {
        read(&format!("${{aws:PrincipalTag/t{default}}}/${{aws:username}}"), json!({}))
    });
    let untagged = read("x/${aws:username}", json!({ "Null": { "aws:PrincipalTag/t": "true" } }));
    for (first, expect) in [
        (json!([bare]), "wider"),
        (json!([other]), "incomparable"),
        (json!([bare, untagged]), "equivalent"),
    ] {
        let case = json!({ "a": policy(first), "b": policy(json!([defaulted])), "expect": expect });
        assert_eq!(hold(&case), Ok(()));
    }
}

fn team_role(team: usize) -> String {
    format!("arn:aws:iam::*:role/aws-reserved/sso.amazonaws.com/*/AWSReservedSSO_Team{team}_*")
}

/// Thirty Denies, each of which exempts one team's Identity Center role.
fn denies(further_condition: impl Fn(usize) -> Value) -> Vec<Value> {
    let deny = |team| {
        let mut condition = further_condition(team);
        condition["ArnNotLike"] = json!({ "aws:PrincipalArn": [team_role(team)] });
        json!({ "Effect": "Deny", "Action": "ec2:RunInstances", "Resource": "*", "Condition": condition })
    };
    (0..30).map(deny).collect()
}

#[test]
fn removing_or_loosening_one_of_thirty_denies_is_wider() {
    let untagged = denies(|team| json!({ "Null": { format!("aws:RequestTag/{team}"): "true" } }));
    for first in [untagged, denies(|_| json!({}))] {
        let mut loosened = first.clone();
        loosened[3]["Condition"]["ArnNotLike"]["aws:PrincipalArn"] =
            json!([team_role(3), team_role(77)]);
        for second in [&first[1..], &loosened] {
            let room = Room::new();
            room.write("a.json", policy(json!(first)));
            room.write("b.json", policy(json!(second)));
            let run =
                room.json("diff a.json b.json --kind scp").finds(&["scp b.json wider deny-lifted"]);
            assert_eq!(run.findings()[0]["possible_tags"], Value::Null);
        }
    }
}
